"""`--changed`, `--baseline` and `--only`, on an invented back end."""

import json
import subprocess

import pytest

from patsel import api

CLASSES = """
include "llvm/Target/Target.td"
def defs; def match; def apply; def root;
def type0;
class Generic : Instruction {
  let OutOperandList = (outs type0:$d);
  let InOperandList = (ins type0:$a, type0:$b);
}
def G_ADD : Generic; def G_SUB : Generic;
class GIBuiltinInst; def GIReplaceReg : GIBuiltinInst;
class GINodeEquiv<Instruction i, SDNode node> { Instruction I = i; SDNode Node = node; }
class GICombineRule<dag d, dag m, dag a> { dag Defs = d; dag Action0 = m; dag Action1 = a; }
def Instructions : InstrInfo;
def Own : Target { let InstructionSet = Instructions; }
"""
_RULES = """
def : GINodeEquiv<G_ADD, add>;
def : GINodeEquiv<G_SUB, sub>;
def Right : GICombineRule<(defs root:$r), (match (G_ADD $r, $x, 0), [{ return isCheap(); }]),
                          (apply (GIReplaceReg $r, $x))>;
def Wrong : GICombineRule<(defs root:$r), (match (G_SUB $r, 0, $x)), (apply (GIReplaceReg $r, $x))>;
def InCxx : GICombineRule<(defs root:$r), (match (G_ADD $d, $x, $y):$r), (apply [{ applyFold(*${r}); }])>;
"""
_CXX = """
static int amount() { return 1; }
bool isCheap() { return true; }
void applyFold(MachineInstr &MI) { shift(MI, amount()); }
int unrelated() { return 2; }
"""


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "Own.td").write_text(CLASSES + _RULES)
    (tmp_path / "OwnISelDAGToDAG.cpp").write_text('#include "OwnGenDAGISel.inc"\n')
    (tmp_path / "OwnCombiner.cpp").write_text(_CXX)
    git = ["git", "-C", str(tmp_path), "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in ("init -q", "add .", "commit -q -m first"):
        subprocess.run([*git, *words.split()], check=True)
    return tmp_path


def _edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def _counted(checkout, **options):
    report = api.load(checkout / "Own.td").verify(jobs=1, **options)
    return [(v.rule.name if v.kind == "combine" else v.rule.source, v.status) for v in report.counted]


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("Own.td", "def Wrong", "\n// Moved.\ndef Wrong", []),
        ("Own.td", "applyFold(*", "applyFold( /* it */ *", []),
        ("Own.td", "$x, 0)", "$x, 1)", [("Right", "unknown")]),
        ("Own.td", "(G_SUB $r, 0, $x)", "(G_SUB $r, 1, $x)", [("Wrong", "refuted")]),
        ("Own.td", "G_ADD, add", "G_ADD, sub", [("G_ADD", "refuted")]),
        ("Own.td", "applyFold", "applyOther", [("InCxx", "unsupported")]),
        ("OwnCombiner.cpp", "return 1", "return 3", [("InCxx", "unknown")]),
        ("OwnCombiner.cpp", "return 2", "return 3", []),
        ("OwnCombiner.cpp", "return true", "return false", []),
    ],
)
def test_only_what_an_edit_touches_counts(checkout, file, old, new, expected):
    _edit(checkout / file, old, new)
    assert _counted(checkout, changed="HEAD") == expected


def test_a_combine_in_cxx_is_only_counted_until_it_changes_or_is_named(checkout):
    report = api.load(checkout / "Own.td").verify(jobs=1)
    assert [v.status for v in report.rules] == ["proved", "proved", "proved", "refuted"]
    assert "1 in C++ among the combines" in api.format_report(report)
    baseline = checkout / "baseline.json"
    baseline.write_text(api.format_report(report, "json"))
    assert [each["name"] for each in json.loads(baseline.read_text())["cxx_combines"]] == ["InCxx"]
    assert _counted(checkout, baseline=baseline) == []
    assert _counted(checkout, only=["InCxx"]) == [("InCxx", "unsupported")]
    _edit(checkout / "Own.td", "applyFold", "applyOther")
    assert _counted(checkout, baseline=baseline) == [("InCxx", "unsupported")]


def test_no_matcher_gets_a_combine(checkout):
    with pytest.raises(api.InputError, match="no selection patterns"):
        api.load(checkout / "Own.td").generate("python")


def test_a_node_that_a_record_calls_uninterpreted_equals_its_own_opcode_alone():
    text = """
    include "patsel/Meaning.td"
    def stop : SDNode<"ISD::TRAP", SDTypeProfile<0, 0, []>, [SDNPHasChain]>;
    def : Uninterpreted<(stop)>;
    foreach name = ["G_TRAP", "G_DEBUGTRAP"] in
      def name : Instruction { let OutOperandList = (outs); let InOperandList = (ins); }
    def : GINodeEquiv<G_TRAP, stop>;
    def : GINodeEquiv<G_DEBUGTRAP, stop>;
    """
    report = api.loads(CLASSES + text).verify(jobs=1)
    assert [each.status for each in report.rules] == ["proved", "refuted"]
