"""Edits to how the subtarget computes a field, where the target answers the getter itself."""

from pathlib import Path

from patsel.cxx.program import Program
from patsel.cxx.sources import Sources
from patsel.semantics.subtarget_fields import field_code
from tests.backend.conftest import Toy
from tests.backend.standin import write_back_end

RULE = """let OtherPredicates = [Predicate<"Subtarget->getGeneration() >= 8">] in
def Own : GCNPat<(i64 (DivergentBinFrag<sub> i64:$a, i64:$b)), (V_SUB_U64_PSEUDO $a, $b)>;"""
SELECTOR = "AMDGPUISelDAGToDAG.cpp"
SUBTARGET = """struct GCNSubtarget : AMDGPUGenSubtargetInfo {
  unsigned Gen = 0;
  unsigned getGeneration() const { return Gen; }
  void initialize(bool IsOld) { int Local; Local = 1; if (IsOld) { log(); } else { Gen = 5; } }
};
"""


def test_an_edit_to_a_fields_statement_is_not_passed(tmp_path, monkeypatch, capfd):
    write_back_end(tmp_path, {"own.td": RULE})
    monkeypatch.chdir(tmp_path)
    Path("CMakeLists.txt").write_text("set(LLVM_TARGET_DEFINITIONS AMDGPU.td)")
    Path(SELECTOR).write_text(SUBTARGET + Path(SELECTOR).read_text())
    (tree := Toy(capfd)).commit()
    tree.edit((SELECTOR, "Local = 1", "Local = 2"))
    assert tree.verify("--changed", "HEAD", "--only", "Own")[0] == 0
    tree.edit((SELECTOR, "if (IsOld)", "if (!IsOld)"))
    code, report = tree.verify("--changed", "HEAD", "--only", "Own")
    assert code == 3 and "`Gen`" in report["rules"][0]["reason"]


def test_the_field_of_a_new_feature_is_no_edit_unless_it_starts_as_true():
    def code(member):
        text = f"struct Own : GenSubtargetInfo {{ {member} }};"
        sources = Sources("Own.h", lambda file: text.encode() if file == "Own.h" else b"")
        return field_code(Program(sources), {"gpu": {"HasNew": "true"}})

    assert code("") == code("bool HasNew = false;") != code("bool HasNew = true;")
