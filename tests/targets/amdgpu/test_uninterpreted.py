from pathlib import Path

from oracles.tools import llvm_includes
from patsel import api
from patsel.cxx.facts import UNCHECKED
from tests.verify.helpers import expectations, verdicts

FILE = Path(__file__).with_name("uninterpreted.td")


def test_ballots_and_uninterpreted_operations():
    found = {v.rule.name: v for v in api.load(FILE, include_dirs=[llvm_includes(22)]).verify().rules}
    expected = expectations(FILE)
    assert found.keys() == expected.keys()
    assert not {name: v.status for name, v in found.items() if v.status not in expected[name]}
    assert "wiring only" in found["Lane"].assumptions
    assert "wiring only" not in found["Unequal"].assumptions


GUARDS = """
def Canonical : PatLeaf<(f32 VGPR_32:$x), [{
  const SITargetLowering &Lowering = *static_cast<const SITargetLowering *>(getTargetLowering());
  return Lowering.isCanonicalized(*CurDAG, Op);
}]>;
def Kept : GCNPat<(fcanonicalize Canonical:$x), (COPY $x)>;
def Negated : GCNPat<(fcanonicalize (fneg Canonical:$x)), (COPY $x)>;
class Masked<int n> : PatFrag<(ops node:$x), (and $x, imm),
  "return isUnneededShiftMask(N, " # n # ");">;
def Five : GCNPat<(shl i32:$x, (Masked<5> i32:$n)), (S_LSHL_B32 $x, $n)>;
def Four : GCNPat<(shl i32:$x, (Masked<4> i32:$n)), (S_LSHL_B32 $x, $n)>;
def Inline : IntImmLeaf<i64, [{ return isInlineImmediate(Imm); }]>;
def Short : GCNPat<(i64 Inline:$x), (S_MOV_B64 imm:$x)>;
def Long : GCNPat<(i64 imm:$x), (S_MOV_B64 imm:$x)>;
"""


def test_the_functions_that_guards_call_are_modelled(tmp_path):
    found = {name: verdict.status for name, verdict in verdicts(tmp_path, GUARDS).items()}
    assert found == {
        **dict.fromkeys(("Kept", "Five", "Short"), "proved"),
        **dict.fromkeys(("Negated", "Four", "Long"), "refuted"),
    }


def test_a_contract_is_unchecked_in_a_back_end_that_lacks_its_cxx(tmp_path):
    text = """
    def Mods : ComplexPattern<f32, 2, "SelectVOP3Mods">;
    def Floor : GCNPat<(ffloor (Mods f32:$x, i32:$m)), (V_FLOOR_F32_e64 $m, $x)>;
    """

    def is_unchecked(file):
        (tmp_path / file).write_text(text)
        verdict = verdicts(tmp_path, f'include "{file}"')["Floor"]
        assert verdict.status == "proved"
        return any(assumption.startswith(UNCHECKED) for assumption in verdict.assumptions)

    assert not is_unchecked("mine.td")
    (tmp_path / "AMDGPUISelDAGToDAG.cpp").write_text("")
    assert is_unchecked("SIInstructions.td")
