"""MIR tests for refuted combines. LLVM 22's `mul_by_neg_one` keeps the `nuw` that makes it wrong."""

import pytest

from oracles.tools import llvm_includes, tool
from patsel import api
from patsel.report import causes
from patsel.semantics.ir import Setup
from tests.reproduce.test_reproducers import passes

RULES = """
include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"
def Negate : GICombineRule<(defs root:$r), (match (G_MUL $r, $x, -1)), (apply (G_SUB $r, 0, $x))>;
def Swapped : GICombineRule<(defs root:$r), (match (G_MUL $r, $x, -1)), (apply (G_SUB $r, $x, 0))>;
def Other : GICombineRule<(defs root:$r), (match (G_SUB $n, 0, $x), (G_ADD $r, $n, $y)),
                          (apply (G_SUB $r, $y, $x))>;
def Cases : GICombiner<"CasesImpl", [Negate, Swapped, Other]>;
def : GINodeEquiv<G_SUB, add>;
def Instructions : InstrInfo;
def Toy : Target { let InstructionSet = Instructions; }
"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    file = tmp_path_factory.mktemp("combines") / "rules.td"
    file.write_text(RULES)
    patterns = api.load(file, include_dirs=[llvm_includes(22)])
    return patterns, patterns.verify(jobs=1, only=["rules.td"])


def test_only_the_combine_that_llc_runs_is_marked_and_fails(loaded, tmp_path, monkeypatch):
    monkeypatch.setattr("patsel.semantics.ir.IrDialect.combiners", [("amdgpu-prelegalizer-combiner", False)])
    monkeypatch.setattr("patsel.semantics.ir.IrDialect.setup", lambda *_: Setup("amdgcn", "gfx900"))
    patterns, report = loaded
    made = patterns.reproducers(report, tmp_path, llc=tool("llc-22"), jobs=1)
    files = {each.verdict.rule.name: path for path, each in made.items()}
    assert "nuw G_SUB" in next(
        line for line in files["Negate"].read_text().splitlines() if "<-- wrong" in line
    )
    assert not passes(files["Negate"], 22)
    assert passes(files["Swapped"], 22) and "<--" not in files["Swapped"].read_text()
    [equivalence] = (path for path in made if path.suffix != ".mir")
    assert "patsel writes no test for a refuted equivalence" in equivalence.read_text()


def test_combines_have_one_cause_only_if_flags_make_them_fail(loaded):
    refuted = [each for each in loaded[1].rules if each.kind == "combine"]
    names = [[each.rule.name for each in group] for group in causes.of_rules(refuted)]
    assert names == [["Negate", "Other"], ["Swapped"]]
    assert "the source gives 0xff, and the result poison" in api.format_report(loaded[1])
