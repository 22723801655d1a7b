"""C++ that asks whether a fold pays is proved for each answer."""

from patsel import api
from tests.backend.conftest import SELECTOR

START = "  if (Address.getOpcode() == ISD::SUB) {"


def faults(toy, code):
    toy.edit((SELECTOR, START, code + START))
    return api.load(".").verify(only=["Address"], jobs=1, hints=False).models


def test_a_loop_over_users_may_end_either_way(toy):
    (fault,) = faults(
        toy,
        """
        for (SDNode *User : Address->users())
          if (!isa<MemSDNode>(User))
            return false;
        if (Address.getOpcode() == ISD::OR &&
            any_of(Address->users(), [](SDNode *U) { return U->isUndef(); }))
          return Finish(Address.getOperand(0), 0);
        """,
    )
    assert fault.status == "refuted" and fault.rule.source.startswith("(or")


def test_a_loop_over_users_that_may_change_a_variable_is_not_translated(toy):
    (fault,) = faults(toy, "for (SDNode *User : Address->users()) Address = User->getOperand(0);")
    assert fault.status == "unknown" and "uses `Address` while it looks at a node's users" in fault.reason


def test_no_node_shifts_by_a_constant_0(toy):
    code = """
        if (Address.getOpcode() == ISD::SHL && constantOf(Address.getOperand(1)).value_or(9) < LIMIT)
          return Finish(CurDAG->getRegister(Toy::R0, MVT::i32), 0);
    """
    assert faults(toy, code.replace("LIMIT", "1")) == []
    assert [each.status for each in faults(toy, code.replace("LIMIT", "2"))] == ["refuted"]
