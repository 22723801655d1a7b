"""A guard such as X86's `def32` rests on how every other rule writes its result."""

from patsel import api
from tests.semantics.test_flags import CASES

RULES = """
def Written : PatLeaf<(i32 W:$x), [{
  unsigned Opcode = N->getOpcode();
  return Opcode != ISD::TRUNCATE && Opcode != TargetOpcode::EXTRACT_SUBREG && Opcode != ISD::CopyFromReg &&
         Opcode != ISD::AssertSext && Opcode != ISD::AssertZext && Opcode != ISD::AssertAlign FROZEN;
}]>;
def Widen : Pat<(i64 (zext Written:$x)), (SUBREG_TO_REG (i64 0), $x, sub_32)>;
def Truncate : Pat<(i32 (trunc X:$x)), (EXTRACT_SUBREG $x, sub_32)>;

class Deposit<dag whole, dag result> : Pat<(or whole, (i32 (zext H:$h))), result>;
def IntoAny : Deposit<(and W:$x, -65536), (INSERT_SUBREG (i32 (COPY $x)), $h, sub_16)>;
def IntoWritten : Deposit<(and Written:$x, -65536), (INSERT_SUBREG (i32 (COPY $x)), $h, sub_16)>;
def ThenWritten : Deposit<(and W:$x, -65536), (ADD (INSERT_SUBREG $x, $h, sub_16), ZERO)>;
def Dropped : Pat<(and (i32 (trunc X:$x)), -1), (EXTRACT_SUBREG $x, sub_32)>;
"""


def flagged(frozen):
    patterns = api.loads(CASES.read_text() + RULES.replace("FROZEN", frozen))
    report = patterns.verify(
        only=["Widen", "Truncate", "IntoAny", "IntoWritten", "ThenWritten", "Dropped"], jobs=1, hints=False
    )
    statuses = {each.rule.name: each.status for each in report.rules}
    assert statuses["Widen"] == "unknown" and statuses["IntoAny"] == "proved"
    return {each.rule.name for each in report.errors if each.lint == "upper-bits"}


def test_a_rule_that_ends_in_no_instruction_breaks_the_guard():
    assert flagged("&& Opcode != ISD::FREEZE") == {"IntoAny", "Dropped"}


def test_the_guard_must_refuse_the_nodes_that_become_copies():
    assert flagged("") == {"IntoAny", "Dropped", "Widen"}
