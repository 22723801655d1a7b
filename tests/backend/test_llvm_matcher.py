"""What a proof must allow for because LLVM selects with the rules, and the back end's C++ makes the DAGs."""

import re
from pathlib import Path

from patsel import api
from patsel.refine.forms import FormProofs
from patsel.refine.rule_verifier import RuleVerifier
from patsel.targets import target_for
from patsel.terms import TRUE
from tests.backend.conftest import HEADER, RECORDS, by_name

FREEZES = """
def own_freeze : PatFrag<(ops node:$a), (freeze $a), [{ return N->hasOneUse(); }]>;
def Shared : Pat<(add (freeze (i32 undef)), GPR:$a), (ADD R0, $a)>;
def Own : Pat<(add (own_freeze (i32 undef)), GPR:$a), (ADD R0, $a)>;
def Kept : Pat<(sub (freeze:$f (i32 undef)), GPR:$a), (SUB $f, $a)>;
def own_and : PatFrag<(ops node:$a, node:$b), (and $a, $b), [{ return N->hasOneUse(); }]>;
def SharedUser : Pat<(sub GPR:$a, (and (own_freeze (i32 undef)), 1)), (ADD R0, $a)>;
def OwnUser : Pat<(sub GPR:$a, (own_and (own_freeze (i32 undef)), 1)), (ADD R0, $a)>;
"""
BYTE = """
def Byte : PatLeaf<(i32 GPR:$x), [{ return CurDAG->MaskedValueIsZero(Op, APInt(32, 0xffffff00)); }]>;
def own_freeze : PatFrag<(ops node:$a), (freeze $a), [{ return N->hasOneUse(); }]>;
"""
ANALYSED = """
def MaskedAfter : Pat<(and (own_freeze Byte:$x), 255), (ADD $x, R0)>;
def MaskedBefore : Pat<(freeze (and Byte:$x, 255)), (ADD $x, R0)>;
"""
REPEATED = """
def GuardFirst : Pat<(sub Byte:$x, (and GPR:$x, 255)), (SUB $x, $x)>;
def GuardSecond : Pat<(sub (and GPR:$x, 255), Byte:$x), (SUB $x, $x)>;
def ShapeSecond : Pat<(add (and:$x (i32 srcvalue), 1), (and:$x (i32 srcvalue), 2)), (SUB $x, $x)>;
def NameSecond : Pat<(sub (and:$x GPR:$a, 1), (and:$x GPR:$b, 1)), (AND (SUB $a, $b), (SUB $x, $x))>;
"""
UNUSED = """
def wide : SDNode<"ISD::UMUL_LOHI", SDTypeProfile<2, 2, !foreach(n, [0, 1, 2, 3], SDTCisVT<n, i32>)>>;
class UnusedOrZero<SDNode node> : PatFrag<(ops), (node (i32 srcvalue), (i32 srcvalue)), [{
  return !N->hasAnyUseOfValue(0) || CurDAG->MaskedValueIsZero(N->getOperand(1), APInt(32, 0xffffffff));
}]>;
def one : UnusedOrZero<mul>;
def two : UnusedOrZero<wide>;
def OneResult : Pat<(sub GPR:$a, (one)), (ADD $a, R0)>;
def TwoResults : Pat<(sub GPR:$a, (two)), (ADD $a, R0)>;
"""
ILLEGAL = """
def Immediate : Pat<(and (i32 srcvalue), 0), (i32 0)>;
def on_page : PatFrag<(ops node:$p), (load $p), [{ return cast<LoadSDNode>(N)->getAlign() >= 4096; }]>;
def Aligned : Pat<(i32 (on_page GPR:$p)), (LW (SUB $p, 0), 0)>;
"""
KINDS = """
def any32 : Operand<i32>;
def ADDI : Op<(ins GPR:$a, any32:$k)>;
class Plain<code value>
  : SDNodeXForm<imm, "return CurDAG->getSignedConstant(" # value # ", SDLoc(N), MVT::i32);">;
def Negated : Plain<"-N->getSExtValue()">;
def Same : Plain<"N->getSExtValue()">;
def by_constant : PatFrag<(ops node:$a, node:$b), (sub $a, $b),
                          [{ return isa<ConstantSDNode>(N->getOperand(1)); }]>;
def BadRoot : Pat<(i32 Small:$k), (ADD $k, R0)>;
def GoodRootSymbol : Pat<(i32 globaladdr:$g), (LI $g)>;
def BadBareName : Pat<(add GPR:$a, Small:$k), (ADDI $a, $k)>;
def GoodBareName : Pat<(sub GPR:$a, Small:$k), (SUB $a, $k)>;
def BadConverted : Pat<(and GPR:$a, GPR:$b), (AND $a, imm:$b)>;
def GoodConverted : Pat<(by_constant GPR:$a, i32:$k), (SUB $a, (LI imm:$k))>;
def BadNewConstant : Pat<(sub GPR:$a, Small:$k), (ADD $a, (Negated $k))>;
def BadSharedConstant : Pat<(sub GPR:$a, Small:$k), (ADDI $a, (Negated $k))>;
def GoodSameConstant : Pat<(sub GPR:$a, Small:$k), (SUB $a, (Same $k))>;
def BadValue : Pat<(add GPR:$a, GPR:$b), (ADDI $a, $b)>;
def BadInstruction : Pat<(add GPR:$a, GPR:$b), (ADDI $a, (ADD $b, R0))>;
def BadSymbol : Pat<(add GPR:$a, (i32 tglobaladdr:$g)), (ADD $a, tglobaladdr:$g)>;
def low : SubRegIndex<32>;
let SubRegIndices = [low] in def X0 : RegisterWithSubRegs<"x0", [R1]>;
def Wide : RegisterClass<"Toy", [i64], 32, (add X0)>;
def BadPart : Pat<(i64 (anyext (i32 (trunc Wide:$x)))), (REG_SEQUENCE Wide, $x, low)>;
def GoodPart : Pat<(i64 (anyext GPR:$x)), (REG_SEQUENCE Wide, $x, low)>;
"""
UNFLAGGED = """
let hasSideEffects = false, mayLoad = false, mayStore = false in {
  def ST : Op<(ins GPR:$a, GPR:$p)>;
  def LD : Op<(ins GPR:$p)>;
  let mayStore = true, OutOperandList = (outs) in def DROP : Op<(ins GPR:$a)>;
  let mayLoad = true in def MOVE : Op<(ins GPR:$a)>;
}
def : Meaning<(ST i32:$a, i32:$p), (outs (store $a, $p), (add $p, 4))>;
def : Meaning<(LD i32:$p), (i32 (load $p))>;
def : Meaning<(DROP i32:$a), (outs)>;
def : Meaning<(MOVE i32:$a), (i32 $a)>;
def Stores : Pat<(store GPR:$a, GPR:$p), (DROP (ST $a, $p))>;
def Loads : Pat<(i32 (load GPR:$p)), (MOVE (LD $p))>;
def Spurious : Pat<(or GPR:$p, GPR:$p), (LD $p)>;
def Flagged : Pat<(i32 (load GPR:$p)), (MOVE (LW $p, 0))>;
"""
INDEXED = """
def indexed : SDNode<"ISD::STORE",
                     SDTypeProfile<1, 3, [SDTCisVT<0, i32>, SDTCisVT<2, i32>, SDTCisVT<3, i32>]>,
                     [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;
let IsStore = true, MemoryVT = i32 in
def after : PatFrag<(ops node:$a, node:$p, node:$k), (indexed $a, $p, $k),
                    [{ return cast<StoreSDNode>(N)->getAddressingMode() >= ISD::POST_INC; }]>;
let mayStore = true in def SW : Op<(ins GPR:$a, GPR:$p, GPR:$k)>;
def : Meaning<(SW i32:$a, i32:$p, i32:$k), (outs (store $a, $p), (add $p, $k))>;
def Indexed : Pat<(after GPR:$a, GPR:$p, GPR:$k), (SW $a, $p, $k)>;
"""
LOWERING = "  bool getPostIndexedAddressParts(int &Mode) const { Mode = ISD::POST_INC; return true; }\n"
USERS = """
def Shared : ComplexPattern<i32, 1, "selectShared">;
def Anywhere : Pat<(xor (Shared GPR:$a), 1), (ADD (AND $a, $a), $a)>;
def WithAverage : Pat<(xor (Shared GPR:$a), 2), (ADD (AVG $a, $a), $a)>;
"""


def add(text):
    Path(RECORDS).write_text(Path(RECORDS).read_text() + text)


def statuses(text):
    """Adds the rules, and gives the verdict of each."""
    add(text)
    names = re.findall(r"def (\w+) : Pat<", text)
    return {
        each.rule.name: each.status for each in api.load(".").verify(only=names, jobs=1, hints=False).rules
    }


def test_an_analysis_may_be_wrong_about_poison_that_is_then_frozen(toy):
    assert statuses(BYTE + ANALYSED) == {"MaskedAfter": "refuted", "MaskedBefore": "proved"}


def test_what_is_written_where_a_name_stands_again_counts_for_nothing(toy):
    assert statuses(BYTE + REPEATED) == {
        "GuardFirst": "proved",
        "GuardSecond": "refuted",
        "ShapeSecond": "refuted",
        "NameSecond": "unsupported",
    }


def test_the_first_result_of_an_inner_node_may_be_unused_if_it_has_another(toy):
    assert statuses(UNUSED) == {"OneResult": "proved", "TwoResults": "refuted"}


def test_a_rule_picks_the_value_of_an_inner_freeze_only_if_nothing_else_uses_it(toy):
    assert statuses(FREEZES) == {
        **dict.fromkeys(("Shared", "SharedUser"), "refuted"),
        **dict.fromkeys(("Own", "OwnUser", "Kept"), "proved"),
    }


def test_an_indexed_store_has_no_meaning_once_the_back_end_may_decrement(toy):
    add(INDEXED)
    toy.commit((HEADER, "  bool isSmall", LOWERING + "  bool isSmall"))
    assert toy.verify("--only", "Indexed")[0] == 0
    toy.edit((HEADER, "POST_INC", "POST_DEC"))
    code, report = toy.verify("--changed", "HEAD")
    assert (code, by_name(report["rules"])["Indexed"]["verdict"]) == (3, "unsupported")


def test_forms_are_proved_wherever_any_rule_uses_their_pattern(toy):
    add(USERS)
    target = target_for(api.load(".").rule_set)
    assert FormProofs(target, RuleVerifier(target, target.machines)).enabled("Shared", "i32") is TRUE


def test_an_immediate_is_no_result_and_an_alignment_may_be_large(toy):
    add(ILLEGAL)
    report = api.load(".").verify(only=["Immediate", "Aligned"], jobs=1, hints=False)
    assert {(each.rule.name, each.lint) for each in report.findings} == {
        ("Immediate", "operand-range"),
        ("Aligned", "operand-range"),
    }


def test_an_operand_must_be_of_the_kind_and_size_that_its_place_takes(toy):
    add(KINDS)
    names = re.findall(r"def (\w+) : Pat<", KINDS)
    report = api.load(".").verify(only=names, jobs=1, hints=False)
    assert {each.rule.name for each in report.findings} == {each for each in names if each.startswith("Bad")}


def test_the_instruction_that_accesses_memory_must_say_so(toy):
    assert statuses(UNFLAGGED) == {
        "Stores": "unknown",
        "Loads": "unknown",
        "Flagged": "proved",
        "Spurious": "refuted",
    }
