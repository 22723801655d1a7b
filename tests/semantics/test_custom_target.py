"""Memory, immediate fields, hard-wired registers and features, as a target's own files describe them."""

import pytest

from patsel import api
from patsel.rules import fingerprint
from tests.semantics.custom_target import ADDRESS, LOAD, MACHINE, loaded, verdict, written
from tests.verify.helpers import verdicts

ALIGNED = """
let IsLoad = 1, MinAlignment = 4 in def load4 : PatFrag<(ops node:$p), (load $p)>;
let IsLoad = 1, MinAlignment = 2 in def load2 : PatFrag<(ops node:$p), (load $p)>;
"""
DIFFERS, STRAYS, TEARS = "values differ", "reads a byte that the source doesn't", "less atomic"
FENCES = 'def : OrderingPass<"InsertFences">;'


def assert_verdict(found, fault):
    assert found.status == ("refuted" if fault else "proved"), found.reason
    assert fault in found.reason


@pytest.mark.parametrize(
    ("node", "body", "fault"),
    [
        *((name, f"({name} $p)", "") for name in ("load", "sextloadi8", "zextloadi8", "sextloadi16")),
        ("extloadi16", "(sextloadi16 $p)", ""),
        ("sextloadi8", "(sext_inreg (i32 (extloadi8 $p)), i8)", ""),
        ("zextloadi16", "(or (zextloadi8 $p), (shl (zextloadi8 (add $p, 1)), (i32 8)))", ""),
        ("zextloadi16", "(or (zextloadi8 (add $p, 1)), (shl (zextloadi8 $p), (i32 8)))", DIFFERS),
        ("sextloadi8", "(zextloadi8 $p)", DIFFERS),
        ("zextloadi8", "(extloadi8 $p)", DIFFERS),
        ("zextloadi8", "(and (zextloadi16 $p), 255)", STRAYS),
        ("load", "(load (add $p, 1))", STRAYS),
        ("load", "(load (and $p, -4))", STRAYS),
        ("load4", "(load (and $p, -4))", ""),
        ("load4", "(load4 $p)", ""),
        ("load2", "(load4 $p)", "undefined behaviour"),
        ("atomic_load_nonext_32", "(load $p)", TEARS),
        ("atomic_load_nonext_32", "(atomic_load_nonext_32 $p)", ""),
        ("atomic_load_zext_8", "(atomic_load_8 $p)", DIFFERS),
        ("load", "(atomic_load_32 $p)", ""),
    ],
)
def test_loads(tmp_path, node, body, fault):
    text = f"""{ALIGNED} {FENCES} def L : Op<(ins GPR:$p)>; def : Meaning<(L i32:$p), (i32 {body})>;
               def R : Pat<(i32 ({node} i32:$p)), (L $p)>;"""
    assert_verdict(verdict(tmp_path, text), fault)


@pytest.mark.parametrize(
    ("source", "body", "fault"),
    [
        *((f"({n} i32:$v, i32:$p)", f"({n} $v, $p)", "") for n in ("store", "truncstorei8", "truncstorei16")),
        ("(truncstorei8 (and i32:$v, 255), i32:$p)", "(truncstorei8 $v, $p)", ""),
        ("(truncstorei16 (and i32:$v, 255), i32:$p)", "(truncstorei16 $v, $p)", "writes differ"),
        ("(truncstorei8 i32:$v, i32:$p)", "(truncstorei16 $v, $p)", "writes differ"),
        ("(store i32:$v, i32:$p)", "(store $p, $v)", "writes differ"),
        # Where an instruction's meaning is poison or unspecified, the hardware may produce any value.
        ("(store (and i32:$v, 0), i32:$p)", "(store (shl $v, (i32 32)), $p)", "writes differ"),
        ("(store i32:$v, i32:$p)", "(store (i32 (anyext (i16 (trunc $v)))), $p)", "writes differ"),
        ("(store i32:$v, i32:$p)", "(loose $v, $p)", "writes differ"),
        ("(loose i32:$v, i32:$p)", "(store $v, $p)", ""),
        ("(loose i32:$v, i32:$p)", "(store $v, (add $p, 4))", "writes differ"),
        ("(atomic_store_32 i32:$v, i32:$p)", "(store $v, $p)", TEARS),
        ("(atomic_store_32 i32:$v, i32:$p)", "(atomic_store_32 $v, $p)", ""),
    ],
)
def test_stores(tmp_path, source, body, fault):
    text = f"""{FENCES} def loose : SDNode<"Toy::LOOSE", SDTStore, [SDNPHasChain, SDNPMayStore]>;
               def : Meaning<(loose i32:$v, i32:$p), (store (i32 (anyext (i16 (trunc $v)))), $p)>;
               def S : Store<(ins GPR:$v, GPR:$p)>; def : Meaning<(S i32:$v, i32:$p), {body}>;
               def R : Pat<{source}, (S $v, $p)>;"""
    assert_verdict(verdict(tmp_path, text), fault)


@pytest.mark.parametrize(("update", "fault"), [("add", ""), ("or", "writes differ")])
def test_atomic_updates(tmp_path, update, fault):
    text = f"""{FENCES} def AMO : Op2; def : Meaning<(AMO i32:$p, i32:$v), (atomic_load_{update}_i32 $p, $v)>;
               def R : Pat<(atomic_load_add_i32 i32:$p, i32:$v), (AMO $p, $v)>;"""
    assert_verdict(verdict(tmp_path, text), fault)


@pytest.mark.parametrize(
    ("source", "result", "status"),
    [
        ('(add i32:$a, Fits<"isInt<12>(Imm)">:$k)', "(ADDI $a, imm:$k)", "proved"),
        ('(add i32:$a, Fits<"Imm >= -2048 && Imm <= 2048">:$k)', "(ADDI $a, imm:$k)", "refuted"),
        ('(add i32:$a, Fits<"isUInt<12>(Imm)">:$k)', "(ADDI $a, imm:$k)", "refuted"),
        ('(sub i32:$a, Fits<"isInt<12>(-Imm)">:$k)', '(ADDI $a, (Make<"-Imm"> imm:$k))', "proved"),
        ("(sub i32:$a, Short:$k)", '(ADDI $a, (Make<"-Imm"> imm:$k))', "refuted"),
        ('(rotl (and i32:$a, 1), Fits<"isUInt<6>(Imm)">:$k)', "(SLLI (SLLI $a, 0), imm:$k)", "refuted"),
        ("(mul i32:$a, 0x10000)", "(SLLI $a, 48)", "proved"),
        ("(and i32:$a, 0)", "(SLLI $a, 32)", "refuted"),
        ('(Fits<"(Imm & 4095) == 0">:$k)', '(LUI (Make<"Imm >> 12"> imm:$k))', "proved"),
        ('(Fits<"(Imm & 2047) == 0">:$k)', '(LUI (Make<"Imm >> 12"> imm:$k))', "refuted"),
        ("(i32 imm:$k)", '(ADDI (LUI (Make<"(Imm + 2048) >> 12"> imm:$k)), imm:$k)', "proved"),
        ("(i32 imm:$k)", '(ADDI (LUI (Make<"Imm >> 12"> imm:$k)), imm:$k)', "refuted"),
        ("(add i32:$a, i32:$b)", "(ADDI $a, $b)", "unsupported"),
        ("(i32 0)", "(i32 R0)", "proved"),
        ("(i32 1)", "(i32 R0)", "refuted"),
        ("(i32 0)", "(i32 R1)", "unsupported"),
        ("(Short:$k)", "(ADDI (i32 R0), imm:$k)", "proved"),
        # In a source, a register stands for any value.
        ("(add i32:$a, R0)", "(ADD $a, (i32 R0))", "refuted"),
    ],
)
def test_fields_and_registers(tmp_path, source, result, status):
    assert verdict(tmp_path, f"def R : Pat<{source}, {result}>;").status == status


def test_a_register_whose_meaning_is_poison_holds_anything(tmp_path):
    text = "def : Meaning<(R1), (i32 (shl (i32 0), (i32 32)))>; def R : Pat<(i32 0), (i32 R1)>;"
    assert verdict(tmp_path, text).status == "refuted"


def test_a_wrong_rule_is_refuted_on_the_processors_that_have_its_feature(tmp_path):
    text = "def R : Pat<(or i32:$a, i32:$b), (ADD $a, $b)>, Requires<[HasFast]>;"
    found = [verdict(tmp_path, text, mcpu=mcpu).status for mcpu in (None, "fast", "slow")]
    assert found == ["refuted", "refuted", "vacuous"]


BASE_ONLY = "def : ComplexAlternative<(i32 GPR:$base), (Address $base, 0)>;\n"
NEAR = "def : ComplexAlternative<(Short:$k), (Address R0, imm:$k)>;\n"
WHOLE = f"""{MACHINE}{ADDRESS}{NEAR}{BASE_ONLY}{LOAD}
def Shift : Pat<(shl i32:$a, (i32 imm:$k)), (SLLI $a, imm:$k)>;
def Zero : Pat<(i32 0), (i32 R0)>;
def Add : Pat<(add i32:$a, i32:$b), (ADD $a, $b)>;
"""


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("def s12", "\n\ndef s12", ""),
        ("UnsignedField<5>", "UnsignedField<4>", "Shift"),
        ("SignedField<12>", "UnsignedField<12>", "Load"),
        ("(R0), (i32 0)", "(R0), (i32 1)", "Load Zero"),
        ("(i32 (load (add", "(i32 (sextloadi16 (add", "Load"),
        ("(add $base, $offset)", "(sub $base, $offset)", "Load"),
        ("isInt<12>", "isInt<13>", "Load"),
        ("(Address $base, 0)>", "(Address $base, 1)>", "Load"),
        ("(Address $base, 0)>", "(Address $base, 0)>, Requires<[HasFast]>", "Load"),
    ],
)
def test_a_change_to_a_description_changes_the_rules_that_rest_on_it(tmp_path, old, new, changed):
    (tmp_path / "old.td").write_text(WHOLE)
    (tmp_path / "new.td").write_text(WHOLE.replace(old, new))
    before, after = (api.load(tmp_path / name).rule_set for name in ("old.td", "new.td"))
    assert {after.rules[index].name for index in fingerprint.changed(before, after)} == set(changed.split())


def test_paths_must_describe_alike(tmp_path):
    first = written(tmp_path, ADDRESS + BASE_ONLY + LOAD, "first.td")
    same = api.load(first, written(tmp_path, "\n" + ADDRESS + BASE_ONLY + LOAD)).rule_set
    assert len(same.alternatives["Address"]) == 1 and same.immediate_fields["u5"].bits == 5
    with pytest.raises(api.InputError, match="alternatives of Address in different ways"):
        _ = api.load(first, written(tmp_path, ADDRESS + NEAR + LOAD)).rule_set
    (tmp_path / "wide.td").write_text(first.read_text().replace("SignedField<12>", "SignedField<13>"))
    with pytest.raises(api.InputError, match="field of s12 in different ways"):
        _ = api.load(first, tmp_path / "wide.td").rule_set


def alternative(source, outputs, more=""):
    return f"{ADDRESS} def A : ComplexAlternative<{source}, {outputs}>{more};"


def body(text):
    return f"def X : Op2; def : Meaning<(X i32:$a, i32:$b), {text}>;"


PAIR = 'def Pair : ComplexPattern<i32, 2, "selectPair">;'
MISTAKES = {
    body("(i32 (ld $a))"): "needs a fragment that gives its type in memory",
    body("(i32 (sextload $a))"): "needs a fragment that gives its type in memory",
    body("(i32 (sextloadi32 $a))"): "of i32 can't have i32 in memory",
    "def mine : PatFrag<(ops node:$p), (load $p), [{ return true; }]>;"
    + body("(i32 (mine $a))"): "has a C\\+\\+ guard",
    "let IsAtomic = 1, IsAtomicOrderingAcquireOrStronger = 1 in"
    " def some : PatFrag<(ops node:$p, node:$v), (atomic_load_add_i32 $p, $v)>;"
    + body("(some $a, $b)"): "describes no single access",
    "let IsLoad = 1, MemoryVT = i16 in def both : PatFrag<(ops node:$p), (zextloadi8 $p)>;"
    + body("(i32 (both $a))"): "disagree on its type in memory",
    body("(select $a, (i32 (load $b)), 0)"): "an arm of a `select`",
    body("(i32 (load (store $a, $b)))"): "has no result",
    "def mine : PatFrag<(ops node:$p), (not $p), [{ return true; }]>;" + body("(mine $a)"): "has a guard",
    "def mine : PatFrags<(ops node:$p), [(not $p), (ineg $p)]>;"
    + body("(mine $a)"): "plainer than the others",
    body("(add $a, srcvalue)"): "`srcvalue` can't stand in a meaning",
    'def peek : SDNode<"Toy::PEEK", SDTIntUnaryOp>; def : Meaning<(peek i32:$p), (load $p)>;': (
        "needs SDNPHasChain and SDNPMayLoad"
    ),
    "def : Meaning<(R1 i32:$a), (i32 0)>;": "takes no operands",
    "def : Meaning<(R0), (i32 1)>;": "already has a meaning",
    "def : Meaning<(R1), (i32 (load (i32 0)))>;": "can't access memory",
    "def f : Operand<i32>, SignedField<0>;": "between 1 and 64",
    'def f : Fits<"true">, SignedField<8>;': "must be an `Operand`",
    "def f : Operand<i32>, SignedField<8> { let MIOperandInfo = (ops i32imm); }": "has sub-operands",
    PAIR + "def : Meaning<(Pair i32:$a), (i32 $a)>;": "has 2 outputs, but this meaning names 1",
    PAIR + "def : Meaning<(Pair i32:$a, s12:$k), (add $a, $k)>;": "must be written `type:\\$name`, or",
    PAIR + "def : Meaning<(Pair i32:$a, (i1 imm:$k)), (i32 $a)>;": "must be wider than i1",
    PAIR + "def : Meaning<(Pair i32:$a, i32:$b), (load $a)>;": "can't access memory",
    PAIR + 'def : Meaning<(Pair i32:$a, Fits<"odd(Imm)">:$k), (add $a, $k)>;': "can't use `Fits",
    PAIR + "def : ComplexAlternative<(add i32:$a, i32:$b), (Pair $a, $b)>;"
    "def : Pat<(sub (Pair i32:$a, i32:$b), 0), (ADD $a, $b)>;": "no `Meaning<>` to prove",
    ADDRESS + "def : Meaning<(Address i32:$a, i32:$b), (add $a, $b)>;": "already has a meaning",
    alternative("(i32 GPR:$a)", "(ADD $a, $a)"): "must apply a ComplexPattern",
    alternative("(i32 GPR:$a)", "(Address $a)"): "takes 2 operands",
    alternative("(i32 GPR:$a)", "(Address $b, 0)"): "the source doesn't name it",
    alternative("(i32 GPR:$a)", "(Address $a, (i16 0))"): "i16",
    alternative("(i32 GPR:$a)", "(Address $a, sub0)").replace(
        "def A ", "def sub0 : SubRegIndex<8>; def A "
    ): ("is no value"),
    alternative("(add i32:$a, i32:$b)", "(Address $a, $b)"): "is an immediate, but this gives a register",
    alternative("(i32 imm:$k)", "(Address $k, 0)"): "is a register, but this gives an immediate",
    alternative("(i32 (load i32:$a))", "(Address $a, 0)"): "has a chain or glue",
    alternative("(udivrem i32:$a, i32:$a)", "(Address $a, 0)"): "matches one value, not 2",
    alternative("(Address i32:$a, i32:$k)", "(Address $a, $k)"): "can't stand in an alternative's source",
    alternative('(add i32:$a, Fits<"odd(Imm)">:$k)', "(Address $a, $k)"): "can't use `Fits",
    alternative("(add i32:$a, imm:$k)", '(Address $a, (Make<"odd(Imm)"> $k))'): "can't use `Make",
    alternative("(i32 GPR:$a)", "(Address $a, 0)", ', Requires<[Predicate<"Subtarget->hasMore()">]>'): (
        "no processor's features answer `hasMore"
    ),
}


@pytest.mark.parametrize("text", MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_is_located(tmp_path, text):
    with pytest.raises(api.InputError, match=MISTAKES[text]) as raised:
        loaded(tmp_path, f"{text}\ndef R : Pat<(i32 0), (i32 R0)>;").verify(jobs=1)
    assert raised.value.span.text.strip() in text


@pytest.mark.parametrize(
    "text",
    [
        "def : Meaning<(M0), (i32 0)>;",
        'def Own : ComplexPattern<i32, 2, "SelectDS1Addr1Offset">;'
        "def : Meaning<(Own i32:$a, i32:$b), (i32 $a)>;",
    ],
)
def test_what_a_built_in_target_knows_cannot_be_changed(tmp_path, text):
    with pytest.raises(api.InputError, match="has a meaning already"):
        verdicts(tmp_path, f"{text} def R : GCNPat<(i32 0), (S_MOV_B32 (i32 0))>;")
