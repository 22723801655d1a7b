"""What the rule form holds beyond llvm-tblgen's comments."""

from patsel.rules.model import Dropped, Kind, Operand, RegisterClass, SubRegIndex, ValueType
from patsel.rules.show import show
from tests.frontend.support import TARGETS, entries, on_llvm, on_toy, rule, shown


def feature(name):
    return on_llvm(TARGETS / f"{name}.td")


def test_a_rule_reads_as_written_with_plain_fragments_inlined():
    rules = feature("fragments")
    assert rule(rules, "Swapped").source == "(sub (mul $y, $y), $x)"
    assert rule(rules, "Swapped").result == "(OP2 $x, (OP2 (OP1 $y), (OP1 $y)))"
    assert rule(rules, "TwoShifts").source == "(shift_right (shift_right (xor $x, -1), $y), $z)"
    assert len(entries(rules, "TwoShifts")) == 4


def test_guards_sit_on_their_nodes():
    rules = feature("fragments")
    assert shown(rules, "KnownDivisor", types=True)[0][0] == "(sdiv:i32 $x:i32, $y<Known>:i32)"
    assert entries(rules, "SingleUse")[0].source.operands[0].guards[0].name == "OneUse<shl>"
    assert rules.guards["OneUse<shl>"].code.strip() == "return N->hasOneUse();"
    assert rules.guards["Small"].node_class == "ConstantSDNode"
    assert "Imm >= 0" in rules.guards["Small"].span.text
    assert dict(rules.guards["aligned_load"].fields) == {
        "IsLoad": 1,
        "AddressSpaces": (1, 3),
        "MinAlignment": 4,
    }


def test_a_guards_operands_follow_the_variant():
    paths = [entry.source.guards[0].operands for entry in entries(feature("fragments"), "ShiftAdd")]
    assert paths == [((0, 0), (0, 1), (1,)), ((1, 0), (1, 1), (0,))]


def test_a_fragments_transform_becomes_a_node():
    rules = feature("fragments")
    assert shown(rules, "AddNegated") == [("(add $x, imm:$k)", "(OPI $x, (Negate $k))")]
    assert rules.transforms["Negate"].node_class == "ConstantSDNode"


def test_aliases_are_unguarded_renamings():
    aliases = feature("fragments").aliases
    assert (aliases["plain_udiv"], aliases["any_fadd"]) == ("udiv", "fadd")
    assert not {"swapped_sub", "shift_right", "aligned_load", "square"} & aliases.keys()


def test_a_rule_without_entries_says_why():
    assert rule(feature("fragments"), "Off").switched_off == "null_frag"
    assert "UNUSED" not in [each.name for each in feature("operands").rules]
    for name, bad, reason in [("variants", "ConstantLeft", "last operand"), ("inference", "Untyped", "type")]:
        assert not entries(feature(name), bad)
        assert reason in rule(feature(name), bad).unmatchable
        assert any(f"def {bad}" in message for message in feature(name).messages)


def test_a_complex_pattern_without_a_function_is_for_globalisel():
    rules = on_toy('def Only : ComplexPattern<i32, 1, "">; def R : Pat<(sub Only:$x, 1), (NEG $x)>;')
    assert (rules.rules[0].switched_off, rules.entries) == ("GlobalISel only", [])


def test_operands_line_up_with_inputs():
    rules = feature("operands")
    assert shown(rules, "Defaults")[0][1] == "(CLAMPED $x, 14, zero_reg, $y, 0)"
    assert shown(rules, "Overridden")[0][1] == "(CLAMPED $x, 14, zero_reg, $y, 1)"
    assert shown(rules, "LOADM") == [("(ld (Address $m.0, $m.1):$m)", "(LOADM $m.0, $m.1)")]
    assert rules.instructions["LOADM"].inputs == (
        Operand("m.base", "GPR", "GPR"),
        Operand("m.offset", "i32imm"),
    )
    assert rules.instructions["CLAMPED"].inputs[3] == Operand("b", "Source", "GPR")
    for entry in rules.entries:
        instruction = rules.instructions[entry.result.op]
        assert instruction.variadic or len(entry.result.operands) == len(instruction.inputs)


def test_several_results_and_physical_registers():
    rules = feature("operands")
    assert entries(rules, "DIVREM")[0].output_order == (1, 0)
    (carry,) = entries(rules, "ADDC")
    assert (carry.result.types, carry.result_registers) == (("i32", "i1"), ("FLAGS",))
    assert rules.instructions["ADDC"].implicit_defs == ("FLAGS",)
    assert entries(rules, "Physical")[0].source.operands[1].kind is Kind.REGISTER


def test_unset_effects_come_from_the_first_rule():
    instructions = feature("operands").instructions
    assert (instructions["LOADM"].may_load, instructions["LOADM"].may_store) == (True, False)
    assert (instructions["STOREM"].may_load, instructions["STOREM"].may_store) == (False, True)


def test_tables():
    rules = feature("inference")
    assert rules.target == "Toy"
    assert rules.types["v8i16"] == ValueType("v8i16", "int", 128, 8, "i16")
    assert rules.register_classes["Wide"] == RegisterClass("Wide", 64, ("i64", "f64"))
    assert rules.subregisters["hi"] == SubRegIndex("hi", 32, 32)
    assert rules.operators["int_toy_peek"].properties == {"SDNPHasChain", "SDNPMayLoad"}
    assert ("SDTCisSameAs", (0, 1), "") in rules.operators["add"].constraints
    assert "int_toy_unused" in rules.intrinsics
    assert "SETULT" in rules.condition_codes


def test_priority():
    rules = feature("variants")
    names = [rules.rules[entry.rule].name for entry in rules.entries]
    rivals = ["ByComplexity", "ByPlace", "Later", "BySize", "ByCount", "ByInserter"]
    assert [name for name in names if name in rivals] == rivals
    assert names[-2:] == ["FloatLater", "VectorLast"]


def test_what_is_left_out_as_a_duplicate_is_kept_aside():
    rules = feature("variants")
    first, second = (rules.rules.index(rule(rules, name)) for name in ("MulFirst", "MulSecond"))
    assert Dropped(first, "(add $z, (mul $x, $y))", second) in rules.dropped
    assert [rules.rules[entry.rule].name for entry in rules.repeats] == ["Again"]
    assert [entry.predicates for entry in entries(rules, "MulFast")] == [("HasWide", "HasFast")] * 2


def test_modes_become_predicates():
    rules = feature("modes")
    assert [(e.source.types, e.predicates) for e in entries(rules, "LongOnly")] == [(("i64",), ("Long",))]
    assert [(e.source.types, e.predicates) for e in entries(rules, "ShortOnly")] == [(("i32",), ("!Long",))]
    assert rules.predicates["!Long"].code == "!((Subtarget->is64Bit()))"


GUARDED = """
class Guarded<SDNode op, code test> : PatFrag<(ops node:$a), (op $a, 1)> { code PredicateCode = test; }
def : Pat<(Guarded<sub, [{ return first(N); }]> i32:$x), (NEG $x)>;
"""


def test_an_id_follows_content_and_not_place():
    def identity(text):
        return on_toy(text).rules[-1].id

    moved = "def : Pat<(fneg f32:$x), (NEG $x)>;\n\n" + GUARDED
    assert identity(GUARDED) == identity(moved) == identity(GUARDED.replace("def :", "def Named :"))
    edits = [
        ("first", "second"),
        ("<sub", "<add"),
        ("$a, 1", "$a, 2"),
        ("(NEG $x)>", '(NEG $x)>, Trusted<"r">'),
    ]
    assert len({identity(GUARDED), *(identity(GUARDED.replace(*edit)) for edit in edits)}) == 5


def test_equal_rules_get_distinct_ids():
    rules = on_toy("foreach i = 1-3 in def : Pat<(fneg f32:$x), (NEG $x)>;").rules
    assert len({each.id for each in rules}) == 3
    assert {(each.name, len(each.id)) for each in rules} == {("<stdin>:2", 12)}


def test_anonymous_records_are_named_by_their_arguments():
    long = "return someLongFunctionName(N) && anotherLongFunctionName(N) && %s(N);"
    extra = "".join(f"def : Pat<(Guarded<sub, [{{{long % f}}}]> i32:$x), (NEG $x)>;" for f in "fg")
    first, *others = on_toy(GUARDED + extra).guards
    assert first == 'Guarded<sub, " return first(N); ">'
    assert [name.startswith("Guarded<sub, ") and len(name) < 60 for name in others] == [True, True]


def test_meanings():
    rules = on_toy("""
        def : Meaning<(NEG i32:$a), (sub 0, $a)>;
        def : Meaning<(NEG f32:$a), (fneg $a)>;
        def : Meaning<(ADD i32:$a, i32:$b), (zext (i8 imm))>;
        def twice : SDNode<"ToyISD::TWICE", SDTIntBinOp>;
        def : Meaning<(twice i8:$a, i8:$b), (add $a, (add $b, 1))>;
    """)
    texts = {
        name: [(show(m.head, True), show(m.body, True)) for m in each]
        for name, each in rules.meanings.items()
    }
    assert texts == {
        "NEG": [("(NEG:i32 $a:i32)", "(sub:i32 0:i32, $a:i32)"), ("(NEG:f32 $a:f32)", "(fneg:f32 $a:f32)")],
        "ADD": [("(ADD:i32 $a:i32, $b:i32)", "(zext:i32 imm:i8)")],
        "ToyISD::TWICE": [("(twice:i8 $a:i8, $b:i8)", "(add:i8 $a:i8, (add:i8 $b:i8, 1:i8))")],
    }
    assert rules.instructions.keys() == {"NEG", "ADD"}


def test_trusted():
    rules = on_toy(
        'def : Pat<(fneg f32:$x), (NEG $x)>, Trusted<"measured">; def : Pat<(sub i32:$x, 1), (NEG $x)>;'
    )
    assert [each.trusted for each in rules.rules] == ["measured", None]
