"""LLVM's matcher may match any result of a node, and patsel's only the first."""

from pathlib import Path

from patsel import api
from tests.backend.conftest import RECORDS

RULES = """
class Narrow<string value>
  : PatLeaf<(i32 GPR:$x), "return CurDAG->computeKnownBits(" # value # ").countMinLeadingZeros() >= 16;">;
def narrow_first : Narrow<"SDValue(N, 0)">;
def narrow_matched : Narrow<"Op">;
def narrow_sum : PatFrag<(ops node:$a, node:$b), (add $a, $b), narrow_first.PredicateCode>;

def FirstOfLeaf : Pat<(and narrow_first:$x, 0xffff), (ADD $x, R0)>;
def MatchedLeaf : Pat<(and narrow_matched:$x, 0xffff), (ADD $x, R0)>;
def OnlyResult : Pat<(and (narrow_sum GPR:$a, GPR:$b), 0xffff), (ADD $a, $b)>;

class Pair<ValueType second>
  : SDTypeProfile<2, 2, [SDTCisVT<0, i32>, SDTCisVT<1, second>, SDTCisVT<2, i32>, SDTCisVT<3, i32>]>;
def halves : SDNode<"ISD::UMUL_LOHI", Pair<i32>>;
def with_carry : SDNode<"ISD::UADDO", Pair<i1>>;
def narrow_halves : PatFrag<(ops node:$a, node:$b), (halves $a, $b), narrow_first.PredicateCode>;
def narrow_half : PatFrag<(ops node:$a, node:$b), (halves $a, $b), narrow_matched.PredicateCode>;

def EitherHalf : Pat<(sub (halves GPR:$a, GPR:$b), GPR:$c), (SUB (MULN $a, $b, 0), $c)>;
def OtherType : Pat<(sub (with_carry GPR:$a, GPR:$b), GPR:$c), (SUB (ADD $a, $b), $c)>;
def FirstOfNode : Pat<(and (narrow_halves (i32 srcvalue), (i32 srcvalue)), -65536), (LI 0)>;
def MatchedOfNode : Pat<(and (narrow_half (i32 srcvalue), (i32 srcvalue)), -65536), (LI 0)>;
"""
BOTH = "let OutOperandList = (outs GPR:$low, GPR:$high) in def BOTH : Op<(ins GPR:$a, GPR:$b)>;"
WRONG_IN_LLVM = {"FirstOfLeaf", "EitherHalf", "FirstOfNode"}
RIGHT = {"MatchedLeaf", "OnlyResult", "OtherType", "MatchedOfNode"}


def statuses(patterns):
    report = patterns.verify(only=sorted(WRONG_IN_LLVM | RIGHT), jobs=1, hints=False)
    return {each.rule.name: each.status for each in report.rules}


def test_in_a_back_end_a_rule_must_hold_for_each_result(toy):
    Path(RECORDS).write_text(Path(RECORDS).read_text() + RULES)
    assert statuses(api.load(".")) == dict.fromkeys(WRONG_IN_LLVM, "refuted") | dict.fromkeys(RIGHT, "proved")


def test_patsels_own_matchers_take_only_the_first(toy):
    text = Path(RECORDS).read_text() + RULES
    for file in Path().glob("*.cpp"):
        file.unlink()
    Path(RECORDS).write_text(text + "def Halves : Pat<(halves GPR:$a, GPR:$b), (BOTH $a, $b)>;")
    toy.edit((RECORDS, "def LI :", BOTH + "def LI :"))
    patterns = api.load(".")
    assert set(statuses(patterns).values()) == {"proved"}
    picked = []
    for number in (0, 1):
        b = patterns.builder()
        a, c = b.arg("a", "i32"), b.arg("c", "i32")
        half = b.results("halves", a, a, types=["i32", "i32"])[number]
        code = patterns.select(b.dag(b.node("sub", half, c)), checks=api.Checks(verify=False)).code
        picked.append("MULN" in code.json_text())
    assert picked == [True, False]
