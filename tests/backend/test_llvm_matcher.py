"""What a proof must allow for because LLVM selects with the rules, and the back end's C++ makes the DAGs."""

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


def test_a_rule_picks_the_value_of_an_inner_freeze_only_if_nothing_else_uses_it(toy):
    add(FREEZES)
    report = api.load(".").verify(only=["Shared", "Own", "Kept"], jobs=1, hints=False)
    found = {each.rule.name: each.status for each in report.rules}
    assert found == {"Shared": "refuted", "Own": "proved", "Kept": "proved"}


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
