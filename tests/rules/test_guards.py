"""Conditions and immediates of entries: which facts the pattern decides, and which remain to be tested."""

import itertools

import pytest

from patsel.cxx.environment import Environment
from patsel.cxx.facts import EXTENSIONS, ORDERINGS, Ask, Fact, Opaque
from patsel.diagnostics import Span
from patsel.rules import model
from patsel.rules.guards import Guards
from patsel.rules.model import GuardCall, Kind, Operator, Tree, ValueType
from patsel.terms import FALSE, TRUE, Program, variables

SPAN = Span("test.td", 1)
TYPES = [ValueType(f"i{bits}", "int", bits) for bits in (1, 8, 16, 32, 64, 128)]
TYPES += [
    ValueType("f32", "float", 32),
    ValueType("v2i8", "int", 16, 2, "i8"),
    ValueType("v2i16", "int", 32, 2, "i16"),
]
ACCESS = frozenset({"SDNPHasChain", "SDNPMemOperand"})
OPERATORS = [
    *(Operator(name, f"ISD::{name.upper()}", 1, 2, frozenset()) for name in ("add", "fadd", "or", "srl")),
    Operator("imm", "ISD::Constant", 1, 0, frozenset()),
    Operator("fpimm", "ISD::ConstantFP", 1, 0, frozenset()),
    Operator("setcc", "ISD::SETCC", 1, 3, frozenset()),
    Operator("sext_inreg", "ISD::SIGN_EXTEND_INREG", 1, 2, frozenset()),
    Operator("ld", "ISD::LOAD", 1, 1, ACCESS),
    Operator("st", "ISD::STORE", 0, 2, ACCESS),
    Operator("atomic_load", "ISD::ATOMIC_LOAD", 1, 1, ACCESS),
    Operator("int_pure", "int_pure", 1, 1, frozenset()),
    Operator("int_effect", "int_effect", 1, 1, frozenset({"SDNPHasChain"})),
    Operator("immAllOnesV", "immAllOnesV", 1, 0, frozenset()),
]
ENVIRONMENT = Environment({"AS::LOCAL": 3, "Gen::NINE": 9}, "bool T::isSmall(int64_t V) { return V < 4; }")
GUARDED = (GuardCall("g"),)


def value(name="x", type="i32"):
    return Tree(Kind.VALUE, "", (type,), names=(name,))


def node(op, *operands, type="i32", name=None, guards=()):
    return Tree(Kind.NODE, op, (type,) if type else (), operands, (name,) if name else (), guards)


def literal(number, type="i32"):
    return Tree(Kind.INT, "", (type,), value=number)


def guarded(op, *operands, **rest):
    return node(op, *operands, guards=GUARDED, **rest)


def guards_of(guards=None, transforms=None, predicates=None):
    rules = model.RuleSet(
        target="",
        rules=[],
        entries=[],
        types={type.name: type for type in TYPES},
        operators={operator.name: operator for operator in OPERATORS},
        aliases={},
        condition_codes=("SETULT", "SETLT"),
        instructions={},
        guards=guards or {},
        transforms=transforms or {},
        predicates=predicates or {},
        complex_patterns={"Address": model.ComplexPattern("Address", SPAN, "select", 2, (), frozenset())},
        register_classes={},
        subregisters={},
        meanings={},
    )
    return Guards(rules, ENVIRONMENT)


def entry(source, predicates=()):
    return model.Entry(0, source, value(), predicates, 0, ())


def conditions(source, code="", **rest):
    return guards_of({"g": model.Guard("g", SPAN, code, **rest)}).conditions(entry(source))


def meaning(source, code="", **rest):
    (condition,) = conditions(source, code, **rest)
    return condition.meaning


def fact(ask, *path, detail=""):
    return Fact(ask, path, detail).term


def run(translation, answers):
    """Evaluate a translation, or return None where it is undefined. A fact that isn't given is 0."""
    program = Program([translation.value, translation.defined])
    result, defined = program.run({term.name: answers.get(term, 0) for term in program.variables})
    return result if defined else None


ADD = guarded("add", value(), value("y"))
LOAD = guarded("ld", value("p", "i64"))
ADDRESS = Tree(Kind.COMPLEX, "Address", ("i64",), (value("base", "i64"), value("offset", "i16")))


def test_paths_are_from_the_root():
    source = node("or", value(), node("srl", value("y"), ADD))
    (condition,) = conditions(source, "return N->getOperand(1)->isDivergent();")
    assert (condition.name, condition.kind, condition.path) == ("g", "guard", (1, 1))
    assert condition.meaning.value is fact(Ask.DIVERGENT, 1, 1, 1)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("N->hasOneUse()", fact(Ask.NODE_ONE_USE)),
        ("Op->hasOneUse()", fact(Ask.NODE_ONE_USE)),
        ("Op.hasOneUse()", fact(Ask.ONE_USE)),
        ("N->hasNUsesOfValue(1, 0)", fact(Ask.ONE_USE)),
        ("SDValue(N, 0).use_empty()", fact(Ask.NO_USE)),
        ("N->hasAnyUseOfValue(0)", ~fact(Ask.NO_USE)),
        ("N->getFlags().hasNoSignedWrap()", fact(Ask.FLAG, detail="nsw")),
        ("N->getOperand(0).getOpcode() != ISD::SRL", ~fact(Ask.OPCODE, 0, detail="ISD::SRL")),
        ("isa<ConstantSDNode>(N->getOperand(1))", fact(Ask.CONSTANT, 1)),
        ("dyn_cast<ConstantSDNode>(N->getOperand(1)) != nullptr", fact(Ask.CONSTANT, 1)),
        ("isa<LoadSDNode>(N->getOperand(1))", fact(Ask.OPCODE, 1, detail="ISD::LOAD")),
        ("CurDAG->isBaseWithConstantOffset(Op)", fact(Ask.CONSTANT, 1)),
        ("CurDAG->SignBitIsZero(Op)", fact(Ask.KNOWN_ZERO).bit(31)),
        ("CurDAG->ComputeNumSignBits(N->getOperand(0)) > 8", fact(Ask.SIGN_BITS, 0).ugt(8)),
        ("Subtarget -> hasFoo ( )", fact(Ask.SUBTARGET, detail="hasFoo()").ne(0)),
        ("TM.Options.NoNaNsFPMath", fact(Ask.SUBTARGET, detail="TM.Options.NoNaNsFPMath").ne(0)),
        ("N->getOpcode() == ISD::OR", FALSE),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_a_question_becomes_its_fact(code, expected):
    translation = meaning(ADD, f"return {code};")
    assert translation.value is expected
    assert translation.defined is TRUE


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (ADD, "N->getOpcode() == ISD::ADD && !isa<MemSDNode>(N)"),
        (ADD, "N->getValueType(0) == MVT::i32 && Op.getValueSizeInBits() == 32"),
        (guarded("add", value(), literal(-1)), "N->getConstantOperandVal(1) == 0xffffffff"),
        (guarded("add", value(), literal(-1)), "isAllOnesConstant(N->getOperand(1)) && !isNullConstant(Op)"),
        (guarded("add", value(), node("imm")), "!N->getOperand(1)->isDivergent()"),
        (guarded("add", type="v2i16"), "Op.getValueType().getScalarType() == MVT::i16"),
        (guarded("int_effect", value()), "N->getOpcode() == ISD::INTRINSIC_W_CHAIN"),
        (
            guarded("setcc", value(), value("y"), Tree(Kind.SYMBOL, "SETULT")),
            "cast<CondCodeSDNode>(N->getOperand(2))->get() == ISD::SETULT",
        ),
        (
            guarded("sext_inreg", value(), Tree(Kind.SYMBOL, "i8")),
            "cast<VTSDNode>(N->getOperand(1))->getVT().bitsLT(MVT::i16)",
        ),
    ],
)
def test_what_the_pattern_settles_is_left_out(source, code):
    assert conditions(source, f"return {code};") == []
    assert meaning(source, f"return !({code});").value is FALSE


@pytest.mark.parametrize(("op", "index"), [("add", 0), ("ld", 1), ("int_pure", 1), ("int_effect", 2)])
def test_cxx_counts_the_chain_and_an_intrinsics_number(op, index):
    source = guarded(op, value())
    assert meaning(source, f"return N->getOperand({index})->isDivergent();").value is fact(Ask.DIVERGENT, 0)
    for outside in (index - 1, index + 1):
        assert isinstance(meaning(source, f"return N->getOperand({outside})->isDivergent();"), Opaque)


def test_an_unknown_node_is_entered_only_after_a_test_of_its_opcode():
    code = """SDValue X = N->getOperand(0);
      if (X.getOpcode() != ISD::%s) return false;
      if (const auto *C = dyn_cast<ConstantSDNode>(X.getOperand(1))) return C->getSExtValue() == -2;
      return false;"""
    translation = meaning(ADD, code % "SRL")
    answers = {
        fact(Ask.OPCODE, 0, detail="ISD::SRL"): 1,
        fact(Ask.CONSTANT, 0, 1): 1,
        fact(Ask.VALUE, 0, 1): 0xFE,
    }
    assert run(translation, answers | {fact(Ask.TYPE, 0, 1, detail="i8"): 1}) == 1
    assert run(translation, answers | {fact(Ask.TYPE, 0, 1, detail="i32"): 1}) == 0
    assert run(translation, {}) == 0
    assert "may have a chain" in meaning(ADD, code % "LOAD").reason
    assert "may have a chain" in meaning(ADD, (code % "SRL").replace("!=", "==")).reason


def test_a_wrong_cast_and_a_null_pointer_are_undefined():
    for cast in ("cast", "dyn_cast"):
        translation = meaning(ADD, f"return {cast}<ConstantSDNode>(N->getOperand(1))->isOne();")
        assert translation.defined is fact(Ask.CONSTANT, 1)
    checked = meaning(ADD, "auto *C = dyn_cast<ConstantSDNode>(N->getOperand(1)); return C && C->isOne();")
    assert checked.defined is TRUE


@pytest.mark.parametrize(
    ("source", "code", "reason"),
    [
        (guarded("ld", ADDRESS), "N->getOperand(1).getOperand(0).hasOneUse()", "ComplexPattern"),
        (ADD, "N->getOperand(0) == N->getOperand(1)", "are the same"),
        (ADD, "SDValue(N, 1).use_empty()", "result 1"),
        (ADD, "isa<MemSDNode>(N->getOperand(0))", "doesn't settle"),
        (ADD, "N->getOpcode() > ISD::SUB", "no known integer value"),
        (guarded("add", type="v2i16"), "CurDAG->SignBitIsZero(Op)", "only scalars"),
        (guarded("imm", type="i128"), "cast<ConstantSDNode>(N)->isOne()", "up to 64 bits"),
    ],
)
def test_what_cant_be_told_is_opaque(source, code, reason):
    assert reason in meaning(source, f"return {code};").reason


def test_a_splat_has_no_one_opcode():
    translation = meaning(guarded("immAllOnesV"), "return N->getOpcode() == ISD::BUILD_VECTOR;")
    assert translation.value is fact(Ask.OPCODE, detail="ISD::BUILD_VECTOR")


def test_operands_of_a_fragment():
    source = node(
        "or", node("add", value(), value("y")), value("z"), guards=(GuardCall("g", ((0, 1), (1,))),)
    )
    code = "for (unsigned i = 0; i < 2; ++i) if (Operands[i]->isDivergent()) return true; return false;"
    translation, asked = meaning(source, code), (fact(Ask.DIVERGENT, 0, 1), fact(Ask.DIVERGENT, 1))
    for a, b in itertools.product((0, 1), repeat=2):
        assert run(translation, dict(zip(asked, (a, b), strict=True))) == a | b
    assert isinstance(meaning(source, code.replace("< 2", "< 3")), Opaque)


def test_immediates_of_each_type():
    def holds(code, bits, op="imm", type="i16", **rest):
        return run(meaning(guarded(op, type=type), immediate_code=code, **rest), {fact(Ask.VALUE): bits})

    assert [holds("return T::isSmall(Imm);", bits) for bits in (3, 4, 0x8000)] == [1, 0, 1]
    assert [holds("return Imm.ult(4);", bits, immediate_type="APInt") for bits in (3, 0x8000)] == [1, 0]
    half = {"op": "fpimm", "type": "f32", "immediate_type": "APFloat"}
    assert [holds("return Imm.isExactlyValue(0.5);", bits, **half) for bits in (0x3F000000, 0xBF000000)] == [
        1,
        0,
    ]


def test_known_bits():
    masked = meaning(ADD, "return CurDAG->MaskedValueIsZero(Op, APInt::getHighBitsSet(32, 8));")
    assert [run(masked, {fact(Ask.KNOWN_ZERO): zero}) for zero in (0xFF000000, 0xFE00FFFF)] == [1, 0]
    disjoint = meaning(ADD, "return CurDAG->haveNoCommonBitsSet(N->getOperand(0), N->getOperand(1));")
    low = {fact(Ask.KNOWN_ZERO, 0): 0xFFFF0000}
    assert [run(disjoint, low | {fact(Ask.KNOWN_ZERO, 1): zero}) for zero in (0xFFFF, 0xFFFE)] == [1, 0]
    number = meaning(guarded("add", type="f32"), "return CurDAG->isKnownNeverNaN(Op);")
    zeros = (0x00800000, 0x007FFFFF, 0x807FFFFE)
    assert [run(number, {fact(Ask.KNOWN_ZERO): zero}) for zero in zeros] == [1, 1, 0]
    promised = meaning(guarded("fadd", type="f32"), "return CurDAG->isKnownNeverNaN(Op);")
    assert [run(promised, {fact(Ask.FLAG, detail="nnan"): flag}) for flag in (0, 1)] == [0, 1]


def test_memory():
    code = """auto *L = cast<LoadSDNode>(N);
      return L->getAddressSpace() == AS::LOCAL && L->isSimple() && L->getExtensionType() != ISD::SEXTLOAD &&
             L->getAlign().value() >= L->getMemoryVT().getStoreSize();"""
    translation = meaning(LOAD, code)
    good = {fact(Ask.ADDRESS_SPACE): 3, fact(Ask.ALIGNMENT): 2, fact(Ask.MEMORY_TYPE, detail="i16"): 1}
    assert run(translation, good) == 1
    faults = {Ask.ADDRESS_SPACE: 1, Ask.ALIGNMENT: 1, Ask.VOLATILE: 1, Ask.ORDERING: 1, Ask.EXTENSION: 2}
    assert [run(translation, good | {fact(ask): bad}) for ask, bad in faults.items()] == [0] * 5
    assert run(translation, good | {fact(Ask.MEMORY_TYPE, detail="i16"): 0}) is None
    assert meaning(LOAD, "return cast<StoreSDNode>(N)->isVolatile();").defined is FALSE


def test_orderings_have_llvms_numbers():
    code = "return cast<AtomicSDNode>(N)->getMergedOrdering() == AtomicOrdering::Release;"
    translation = meaning(guarded("atomic_load", value()), code)
    assert [name for n, name in enumerate(ORDERINGS) if run(translation, {fact(Ask.ORDERING): n})] == [
        "release"
    ]


@pytest.mark.parametrize(
    ("fields", "ask", "accepted"),
    [
        ({"IsLoad": 1, "AddressSpaces": (1, 3)}, Ask.ADDRESS_SPACE, [1, 3]),
        ({"IsLoad": 1, "MinAlignment": 4}, Ask.ALIGNMENT, [4, 5, 6]),
        ({"IsLoad": 1, "IsNonExtLoad": 1}, Ask.EXTENSION, ["none"]),
        ({"IsLoad": 1, "IsAnyExtLoad": 1, "IsNonExtLoad": 0}, Ask.EXTENSION, ["anyext"]),
        ({"IsLoad": 1, "IsSignExtLoad": 1}, Ask.EXTENSION, ["sext"]),
        ({"IsAtomic": 1, "IsZeroExtLoad": 1}, Ask.EXTENSION, ["zext"]),
        ({"IsStore": 1, "IsTruncStore": 0}, Ask.EXTENSION, ["none"]),
        ({"IsStore": 1, "IsTruncStore": 1}, Ask.EXTENSION, ["anyext", "sext", "zext"]),
        ({"IsAtomic": 1, "IsAtomicOrderingAcquire": 1}, Ask.ORDERING, ["acquire"]),
        (
            {"IsAtomic": 1, "IsAtomicOrderingAcquireOrStronger": 1},
            Ask.ORDERING,
            ["acquire", "acq_rel", "seq_cst"],
        ),
        (
            {"IsAtomic": 1, "IsAtomicOrderingReleaseOrStronger": 0},
            Ask.ORDERING,
            ["none", "unordered", "monotonic", "acquire"],
        ),
        ({"HasOneUse": 1}, Ask.ONE_USE, [1]),
        ({"HasNoUse": 1}, Ask.NO_USE, [1]),
    ],
)
def test_fields(fields, ask, accepted):
    translation = meaning(LOAD, fields=tuple(fields.items()))
    answers = {Ask.EXTENSION: EXTENSIONS, Ask.ORDERING: ORDERINGS}.get(
        ask, range(min(7, 1 << fact(ask).width))
    )
    assert [answer for n, answer in enumerate(answers) if run(translation, {fact(ask): n})] == accepted


def test_memory_type_fields():
    vector = guarded("st", value(type="v2i16"), value("p"), type=None)
    for field in (("MemoryVT", "v2i8"), ("ScalarMemoryVT", "i8")):
        assert meaning(vector, fields=(("IsStore", 1), field)).value is fact(Ask.MEMORY_TYPE, detail="v2i8")


def test_fields_that_llvm_doesnt_test():
    assert conditions(LOAD, fields=(("IsLoad", 1), ("IsUnindexed", 1))) == []
    assert conditions(LOAD, fields=(("AddressSpaces", (1,)),)) == []
    assert "`IsLucky`" in meaning(LOAD, fields=(("IsLucky", 1),)).reason


def test_opaque_code_doesnt_hide_the_fields():
    fields, code = conditions(LOAD, "return isUniform(N);", fields=(("HasOneUse", 1),))
    assert fields.meaning.value is fact(Ask.ONE_USE)
    assert isinstance(code.meaning, Opaque)


def test_never_is_only_a_plain_return_false():
    codes = ("(void)N; return false; // Off.", "return N->getOpcode() == ISD::OR;")
    assert [conditions(ADD, code)[0].never for code in codes] == [True, False]


def predicate(code):
    guards = guards_of(predicates={"P": model.Predicate("P", SPAN, code)})
    return guards.conditions(entry(value(), ("P",)))


def subtarget(detail):
    return fact(Ask.SUBTARGET, detail=detail)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("!Subtarget->a() && getSubtarget()->b()", subtarget("a()").eq(0) & subtarget("b()").ne(0)),
        ("Subtarget->getGeneration() >= Gen::NINE", subtarget("getGeneration()").sge(9)),
        ("Subtarget->hasFeature(T::FeatureX)", subtarget("hasFeature(T::FeatureX)").ne(0)),
        (
            "MF->getInfo<Info>()->mode != Mode::get()",
            subtarget("MF->getInfo<Info>()->mode").ne(subtarget("Mode::get()")),
        ),
        ('check("+a, b") || Fast', subtarget('check("+a, b")').ne(0) | subtarget("Fast").ne(0)),
        ("(Subtarget->bits() >> 40) & 1", subtarget("(Subtarget->bits()>>40)&1").ne(0)),
        ("Size == 0x100000000", subtarget("Size==0x100000000").ne(0)),
        ("Size > -1", subtarget("Size>-1").ne(0)),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_predicates(code, expected):
    (condition,) = predicate(code)
    assert (condition.kind, condition.path, condition.never) == ("predicate", (), False)
    assert condition.meaning.value is expected


def test_constant_and_malformed_predicates():
    assert predicate("") == predicate("true") == []
    assert predicate("false")[0].never
    assert isinstance(predicate("Subtarget->a(")[0].meaning, Opaque)


TRANSFORMS = {
    "negate": "return CurDAG->getSignedConstant(-N->getSExtValue(), SDLoc(N), MVT::i32);",
    "byte": "SDLoc DL(N); return CurDAG->getTargetConstant(N->getZExtValue(), DL, MVT::i8);",
    "count": "return CurDAG->getTargetConstant(popcount(N->getZExtValue()), SDLoc(N), V.getValueType());",
    "same": "return SDValue(N, 0);",
    "pick": """if (N->isZero()) return CurDAG->getTargetConstant(7, SDLoc(N), MVT::i16);
        return CurDAG->getTargetConstant(N->getAPIntValue().trunc(16), SDLoc(N), MVT::i16);""",
    "unknown": "return encode(N);",
}
SOURCE = node("add", node("ld", ADDRESS), node("or", value(), node("imm", name="c")))


def immediate(operand, *names):
    for name in names:
        operand = Tree(Kind.TRANSFORM, name, ("i32",), (operand,))
    transforms = {
        name: model.Transform(name, SPAN, code, "ConstantSDNode") for name, code in TRANSFORMS.items()
    }
    return guards_of(transforms=transforms).immediate(entry(SOURCE), operand)


def results(condition, inputs):
    return [run(condition.meaning, {fact(Ask.VALUE, *condition.path): bits}) for bits in inputs]


def test_a_transform_is_as_wide_as_its_cxx_says_and_must_fit():
    byte = immediate(value("c"), "byte")
    assert (byte.kind, byte.path, byte.meaning.value.width) == ("transform", (1, 1), 8)
    assert results(byte, [255, 256]) == [255, None]
    negate = immediate(value("c"), "negate")
    assert results(negate, [1, 0x80000000]) == [0xFFFFFFFF, None]
    assert (byte.meaning.target_constant, negate.meaning.target_constant) == (True, False)
    assert results(immediate(value("c"), "pick"), [0, 0x12345]) == [7, 0x2345]


def test_transforms_compose():
    assert results(immediate(value("c"), "negate", "count"), [1, 0x80000000]) == [32, None]
    assert immediate(value("c"), "byte", "count").meaning.value.width == 8
    assert results(immediate(literal(-2), "count"), [0]) == [31]
    assert "in `unknown`" in immediate(value("c"), "unknown", "count").meaning.reason


def test_a_transform_that_returns_its_operand():
    same = immediate(Tree(Kind.VALUE, "imm", ("i32",), names=("c",)), "same")
    assert results(same, [0x1234]) == [0x1234]
    assert same.meaning.target_constant
    assert not immediate(value("c"), "same").meaning.target_constant


def test_a_transform_of_a_value_needs_it_to_be_constant():
    translation = immediate(value("x"), "byte").meaning
    assert [run(translation, {fact(Ask.CONSTANT, 1, 0): is_constant}) for is_constant in (0, 1)] == [None, 0]


def test_a_transform_of_a_complex_patterns_output():
    translation = immediate(value("offset"), "byte").meaning
    assert variables(translation.value, translation.defined) == [fact(Ask.VALUE, 0, 0, 1)]
