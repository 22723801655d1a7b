"""`--changed` on a ComplexPattern that keeps its name, and so its packaged meaning, but not its function."""

from pathlib import Path

import pytest

from oracles.tools import ROOT
from tests.backend.conftest import Toy, by_name

RECORDS, SELECTOR = "BPF.td", "BPFISelDAGToDAG.cpp"
RULES = """
let mayLoad = 1 in def LDD : Op<(outs GPR:$d), (ins address:$p)>;
def Load : Pat<(i64 (load ADDRri:$p)), (LDD ADDRri:$p)>;
def BPF : Target;
"""
FUNCTIONS = """
static bool isCold(SDValue Value) { goto Done; Done: return false; }

class BPFDAGToDAGISel : public SelectionDAGISel {
#include "BPFGenDAGISel.inc"

  bool SelectAddr(SDValue Address, SDValue &Base, SDValue &Offset) {
    Base = Address;
    Offset = CurDAG->getTargetConstant(0, SDLoc(Address), MVT::i64);
    return true;
  }
  bool SelectSum(SDValue Address, SDValue &Base, SDValue &Offset) {
    return Address.getOpcode() == ISD::ADD && SelectAddr(Address, Base, Offset);
  }
  bool SelectCold(SDValue Address, SDValue &Base, SDValue &Offset) {
    if (Address.getOpcode() == ISD::SUB && isCold(Address))
      return false;
    return SelectAddr(Address, Base, Offset);
  }
  bool SelectColder(SDValue Address, SDValue &Base, SDValue &Offset) {
    if (Address.getOpcode() == ISD::SUB && isCold(Address))
      return SelectAddr(Address.getOperand(0), Base, Offset);
    return SelectAddr(Address, Base, Offset);
  }
};
"""


@pytest.fixture
def bpf(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    head = (ROOT / "tests/semantics/bpf.td").read_text().partition("foreach name = [")[0]
    Path(RECORDS).write_text(head + RULES)
    Path(SELECTOR).write_text(FUNCTIONS)
    return Toy(capfd)


def test_another_function_with_an_untranslated_path_is_not_judged(bpf):
    """Both functions stop being translated on the same path, so the gap would pass as an old one."""
    bpf.commit((RECORDS, "SelectAddr", "SelectCold"))
    bpf.edit((RECORDS, "SelectCold", "SelectColder"))
    code, report = bpf.verify("--changed", "HEAD")
    load = by_name(report["rules"])["Load"]
    assert (code, load["verdict"]) == (3, "unknown") and "the function of ADDRri" in load["reason"]


def test_another_function_that_is_proved_passes(bpf):
    bpf.commit()
    bpf.edit((RECORDS, "SelectAddr", "SelectSum"))
    assert bpf.verify("--changed", "HEAD")[0] == 0


def test_a_renamed_function_passes_with_its_untranslated_path(bpf):
    bpf.commit((RECORDS, "SelectAddr", "SelectCold"))
    bpf.edit((RECORDS, "SelectCold", "SelectWarm"), (SELECTOR, "SelectCold(", "SelectWarm("))
    assert bpf.verify("--changed", "HEAD")[0] == 0
