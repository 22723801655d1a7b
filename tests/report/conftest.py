import pytest
from msgspec.structs import replace

from patsel import api
from patsel.diagnostics import Span
from patsel.refine.verdict import Difference

RULES = """include "AMDGPU.td"
def Good : GCNPat<(and i32:$a, i32:$b), (V_AND_B32_e64 $a, $b)>;
multiclass Low {
  def Bits : GCNPat<(srl (shl i32:$x, (sub 32, i32:$w)), (sub 32, i32:$w)), (V_BFE_U32_e64 $x, (i32 0), $w)>;
}
defm Low : Low;
def Mystery : SDNode<"AMDGPUISD::MYSTERY", SDTIntBinOp>;
def Lacking : GCNPat<(Mystery i32:$a, i32:$b), (V_OR_B32_e64 $a, $b)>;
def OnTrust : GCNPat<(Mystery i32:$a, 1), (V_OR_B32_e64 $a, $a)>, Trusted<"the manual says so">;
def Never : ImmLeaf<i32, [{ return false; }]>;
def Off : GCNPat<(or i32:$a, Never:$b), (V_OR_B32_e64 $a, $b)>;
include "store.td"
"""
STORE = "def Narrow : GCNPat<(store_local i32:$v, i32:$p), (DS_WRITE_B16_gfx9 $p, $v, 0, 0)>;\n"

HOSTILE = "</script><img src=x onerror='window.hacked=1'><!--]]>&amp;\"\\N\x00\x1b\x0c\ufffe\udc80"
SHOWN = "</script><img src=x onerror='window.hacked=1'><!--]]>&amp;\"\\N\\x00\\x1b\\x0c\\ufffe\\udc80"


@pytest.fixture(scope="session")
def directory(tmp_path_factory):
    made = tmp_path_factory.mktemp("rules")
    (made / "my rules.td").write_text(RULES)
    (made / "store.td").write_text(STORE)
    return made


@pytest.fixture(scope="session")
def patterns(directory):
    return api.load(directory / "my rules.td")


@pytest.fixture(scope="session")
def report(patterns):
    return patterns.verify(jobs=1)


@pytest.fixture(scope="session")
def verdicts(report):
    return {verdict.rule.name: verdict for verdict in report.rules}


@pytest.fixture(scope="session")
def hostile(verdicts):
    """A report in which every text that a user can set is markup."""
    verdict, span = verdicts["LowBits"], Span(f"{HOSTILE}/{HOSTILE}", 1, 1, HOSTILE)
    found = verdict.counterexample
    steps = tuple(replace(step, op=HOSTILE) for step in found.source_steps)
    found = replace(
        found, state={HOSTILE: "0x1"}, source_steps=steps, result_effects=(HOSTILE,), machine=HOSTILE
    )
    found = replace(found, difference=Difference(HOSTILE, HOSTILE))
    rule = replace(
        verdict.rule, name=HOSTILE, span=span, instantiated_at=(span,), source=HOSTILE, result=HOSTILE
    )
    texts = {"reason": HOSTILE, "hint": HOSTILE, "assumptions": (HOSTILE,)}
    verdict = replace(verdict, rule=rule, counterexample=found, **texts)
    lacking = replace(verdict, status=api.Status.UNSUPPORTED, missing=HOSTILE, counterexample=None)
    return api.Report([verdict, lacking], [verdict], warnings=(HOSTILE,))
