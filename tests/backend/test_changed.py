"""`--changed` on edits to a back end's C++."""

from pathlib import Path

import pytest

from patsel import api
from patsel.targets import target_for
from tests.backend.conftest import (
    COLD,
    CONSTANTS,
    HEADER,
    HELPERS,
    RECORDS,
    SELECTOR,
    SUBTARGET,
    SWAPPED,
    UNREADABLE,
    UNREADABLE_GUARD,
)
from tests.cli.test_patches import git

LAST = "  return Finish(Address, 0);"
WRONG = {
    "an output": [SWAPPED],
    "a machine node": [(SELECTOR, "*Whole - Low", "*Whole")],
    "a dropped test": [(SELECTOR, " && isAllOnesConstant(In.getOperand(1))", "")],
    "a new form": [(SELECTOR, "== ISD::ADD", "== ISD::ADD || Address.getOpcode() == ISD::OR")],
    "a helper": [(HELPERS, "isIntN", "isUIntN")],
    "a getter": [(SUBTARGET, "? 12", "? 13")],
    "an enum": [(CONSTANTS, "NONE, INVERT", "INVERT, NONE")],
    "a guard's helper": [(HELPERS, "Value >= 0", "Value >= -1")],
    "a guard's method": [(HEADER, "== 31", ">= 30")],
    "a default argument": [(CONSTANTS, "= SmallBits", "= SmallBits + 1")],
    "a constant": [(CONSTANTS, "SmallBits = 4", "SmallBits = 5")],
    "a contract": [(RECORDS, "isInt<12>(Imm)", "isInt<11>(Imm)")],
    "another function": [(RECORDS, '"selectAddress"', '"selectInverted"')],
}
HARMLESS = {
    "a narrower form": [(SELECTOR, "Added && ", "Added && *Added > 0 && ")],
    "a dropped form": [(SELECTOR, "Address.getOpcode() == ISD::ADD", "false")],
    "a right new form": [
        (
            SELECTOR,
            "  return Finish(Address, 0);",
            "  if (Address.getOpcode() == ISD::XOR && isNullConstant(Address.getOperand(1)))\n"
            "    return Finish(Address.getOperand(0), 0);\n  return Finish(Address, 0);",
        )
    ],
    "a narrower getter": [(SUBTARGET, ": 8", ": 7")],
    "a narrower guard": [(HELPERS, "Value >= 0", "Value > 0")],
    "comments": [(SELECTOR, "SDLoc DL", '// Why {\n/* " */ SDLoc DL'), (HELPERS, "return", "/**/ return")],
    "locals": [(SELECTOR, "Taken", "Subtracted"), (SELECTOR, "Finish", "Done"), (HELPERS, "Value", "V")],
    "functions": [
        (SELECTOR, "constantOf", "asNumber"),
        *((file, "isLegalOffset", "fits") for file in (SELECTOR, HELPERS, CONSTANTS)),
    ],
    "the pattern's function": [
        (file, "selectAddress", "matchAddress") for file in (SELECTOR, HEADER, RECORDS)
    ],
    "an equivalent guard": [(HELPERS, "Value >= 0 && Value < (1 << Bits)", "isUIntN(Bits, Value)")],
    "an equivalent form": [
        (SELECTOR, "Low == *Whole", "isInt<8>(*Whole)"),
        (SELECTOR, "-*Taken))", "0 - *Taken))"),
    ],
    "hints, logs and statistics": [
        (SELECTOR, "static std::optional", 'STATISTIC(NumPlain, "Plain");\nstatic std::optional'),
        (SELECTOR, "(Low == *Whole)", "(LLVM_LIKELY(Low == *Whole))"),
        (SELECTOR, "  SDLoc DL(Address);", "  [[maybe_unused]] SDLoc DL(Address);"),
        (SELECTOR, LAST, f"  ++NumPlain;\n  LLVM_DEBUG({{ Address.dump(); }});\n{LAST}"),
    ],
    "a refusal that no DAG takes": [
        (SELECTOR, LAST, f"  if (Address.getValueType() != MVT::i32)\n    return false;\n{LAST}")
    ],
    "a switch": [
        (
            SELECTOR,
            "if (In.getOpcode() == ISD::XOR && ",
            "switch (In.getOpcode()) { default: break; case ISD::XOR: if (",
        ),
        (SELECTOR, "INVERT};", "INVERT}; }"),
    ],
    "unused code": [(HELPERS, "return 16", "return 8")],
}


def changed(toy):
    return toy.verify("--changed", "HEAD")


def new_reasons(report):
    return {
        each["name"]: each["reason"]
        for each in report["rules"]
        if each.get("change") != "known" and each["verdict"] != "proved"
    }


@pytest.mark.parametrize("edits", WRONG.values(), ids=WRONG)
def test_a_wrong_edit_fails(toy, edits):
    toy.commit()
    toy.edit(*edits)
    assert changed(toy)[0] == 1


@pytest.mark.parametrize("edits", HARMLESS.values(), ids=HARMLESS)
def test_a_harmless_edit_passes_beside_an_old_fault(toy, edits):
    toy.commit(SWAPPED)
    toy.edit(*edits)
    assert changed(toy)[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("*Taken / 2", "*Taken / 4", 1),
        ("Taken && Toy::isLegalOffset(*Subtarget, -*Taken)", "Taken && isInt<12>(*Taken)", 1),
        ("Taken && ", "Taken && *Taken > 4 && ", 0),
        ("*Taken / 2", "-*Taken", 0),
    ],
    ids=["wrong in another way", "wider", "narrower", "repaired"],
)
def test_an_edit_within_a_refuted_form(toy, old, new, code):
    toy.commit(SWAPPED)
    toy.edit((SELECTOR, old, new))
    assert changed(toy)[0] == code


@pytest.mark.parametrize(
    ("edit", "function"),
    [
        ((SELECTOR, "1 > 2", "1 < 2"), "isCold"),
        (SWAPPED, "selectAddress"),
        ((HELPERS, "isIntN", "isUIntN"), None),
    ],
    ids=["untranslated", "unreached", "also reached elsewhere"],
)
def test_an_edit_that_no_path_shows_is_not_passed(toy, edit, function):
    toy.commit(COLD, UNREADABLE)
    toy.edit(edit)
    code, report = changed(toy)
    if function:
        assert (
            code == 3
            and [*new_reasons(report)] == ["Load"]
            and f"`{function}`" in new_reasons(report)["Load"]
        )
    else:
        assert code == 1


@pytest.mark.parametrize(
    ("bits", "code"), [("11", 1), ("13", 1), ("6 + 6", 0)], ids=["form", "rule", "neither"]
)
def test_an_edit_to_a_function_that_a_contract_calls(toy, bits, code):
    declared = "  bool isOffset(int64_t Imm) const { return isIntN(12, Imm); }\n  bool isSmall"
    toy.commit((RECORDS, "isInt<12>(Imm)", "isOffset(Imm)"), (HEADER, "  bool isSmall", declared))
    toy.edit((HEADER, "12", bits))
    assert changed(toy)[0] == code


# Definitions of `ZERO`, an edit after which it is no longer 0, and the exit code.
INDIRECT = {
    "macro": ("#define ZERO 0", "0", "1", 1),
    "alias": ("using T = int8_t; const int ZERO = T(256);", "8_t", "16_t", 1),
    "another enumerator": (
        "enum { ONE = 1, TWO = 2 }; const int ZERO = ONE - 2 > 0;",
        "= 2",
        "= 1u << 31",
        1,
    ),
    "using": (
        "namespace A { enum { ZERO }; } namespace B { enum { ZERO = 1 }; } using namespace A;",
        "A;",
        "B;",
        1,
    ),
    "an overload by using": (
        "namespace A { int f(int) { return 0; } } using A::f; int f(long) { return 0; } "
        "const int ZERO = f(0);",
        "(int) { return 0",
        "(int) { return 1",
        1,
    ),
    "a macro over a function": ("int f() { return 0; }\nconst int ZERO = f();", "\n", "\n#define f() 1\n", 3),
    "a macro over a constant": ("const int ZERO = 0;", ";", ";\n#define ZERO 1", 3),
    "a function in an argument's namespace": (
        "namespace A { enum E { ONE = 1 }; }\nint f(long) { return 0; } const int ZERO = f(A::ONE);",
        "}\nint",
        "int f(E) { return 1; } }\nint",
        3,
    ),
    "a moved overload": (
        "int f(long) { return 1; } int f(int) { return 0; } int g() { return f(0); } const int ZERO = g();",
        "int f(int) { return 0; } int g() { return f(0); }",
        "int g() { return f(0); } int f(int) { return 0; }",
        1,
    ),
    "#if": ("#if A\nconst int ZERO = 0;\n#else\nconst int ZERO = 1;\n#endif", "#if A", "#if B", 3),
}


def with_zero(definitions):
    return (SELECTOR, "namespace llvm;", f"namespace llvm;\n{definitions}"), (
        SELECTOR,
        "(Address, 0)",
        "(Address, ZERO)",
    )


@pytest.mark.parametrize(("definitions", "old", "new", "code"), INDIRECT.values(), ids=INDIRECT)
def test_an_edit_to_what_a_name_means(toy, definitions, old, new, code):
    toy.commit(*with_zero(definitions))
    toy.edit((SELECTOR, definitions, definitions.replace(old, new)))
    assert changed(toy)[0] == code


def test_an_edit_to_the_included_rows_of_a_table(toy):
    Path("Rows.def").write_text("0, 0")
    toy.commit(*with_zero('const int Rows[] = {\n#include "Rows.def"\n};\nconst int ZERO = Rows[0];'))
    toy.edit(("Rows.def", "0,", "1,"))
    assert changed(toy)[0] == 3


def test_an_edit_that_makes_a_path_untranslated_is_not_passed(toy):
    toy.commit()
    toy.edit(COLD, UNREADABLE)
    assert changed(toy)[0] == 3


def test_an_edit_that_makes_a_path_crash_is_not_passed(toy):
    toy.commit()
    toy.edit((SELECTOR, "Added && ", ""))
    assert changed(toy)[0] != 0


ROOT_CAST = (
    "  unsigned Bits;",
    "  if (cast<ConstantSDNode>(In)->isZero())\n    return false;\n  unsigned Bits;",
)
SHIFTED = "    if (Added && ", "    if (Added && !(1u << *Added))\n      return false;\n    if (Added && "
WITH_USER = [
    (file, "selectAddress(SDValue", "selectAddress(SDNode *User, SDValue") for file in (SELECTOR, HEADER)
]


def before_the_address(test):
    return (
        SELECTOR,
        "  if (Address.getOpcode() == ISD::ADD)",
        f"  if ({test})\n    return Finish(Address, 1);\n  if (Address.getOpcode() == ISD::ADD)",
    )


UNJUDGED = {
    "now crashes unless the matched node is": [(SELECTOR, *ROOT_CAST)],
    "undefined behaviour on a path that returns false": [(SELECTOR, *SHIFTED)],
    "takes result 0": [(SELECTOR, "(Address, 0)", "(SDValue(Address.getNode(), 0), 0)")],
    "compares nodes": [
        (
            SELECTOR,
            "if (Taken && ",
            "if (Address.getOperand(0).getNode() != Address.getOperand(1).getNode() && Taken && ",
        )
    ],
    "the opcode of the matched node's user": [
        *WITH_USER,
        before_the_address("User->getOpcode() == ISD::LOAD"),
    ],
    "user is a `LoadSDNode`": [*WITH_USER, before_the_address("isa<LoadSDNode>(User)")],
    "which in some rule is no access": [
        *WITH_USER,
        (RECORDS, "def Address :", "let WantsRoot = true in def Address :"),
        (
            RECORDS,
            "def Average :",
            "def : Pat<(and (load (Address GPR:$p, i32:$k)), -1), (LW $p, $k)>;\ndef Average :",
        ),
        before_the_address("!isa<MemSDNode>(User)"),
    ],
    "with `getConstant`": [(SELECTOR, "getTargetConstant(Bits", "getConstant(Bits")],
    "as output 2, which is an immediate": [
        (
            SELECTOR,
            "return Finish(Address.getOperand(0), *Added);",
            "return Base = Address.getOperand(0), Offset = Address.getOperand(1), true;",
        )
    ],
    "as the immediate `k` of LI": [(SELECTOR, "MVT::i32, High), 0), Low)", "MVT::i32, Address), 0), 0)")],
    "as `a` of AND, which is a register": [
        (SELECTOR, "Toy::LI, DL, MVT::i32, High", "Toy::AND, DL, MVT::i32, High, High")
    ],
    "a computed immediate as output 1": [
        (SELECTOR, "SDValue(CurDAG->getMachineNode(Toy::LI, DL, MVT::i32, High), 0)", "High")
    ],
    "a register as output 2": [
        (SELECTOR, LAST, "return Base = Address, Offset = CurDAG->getRegister(Toy::R0, MVT::i32), true;")
    ],
    "what may be a register as output 2": [
        (
            SELECTOR,
            "    if (Added && ",
            "    if (!Added && CurDAG->computeKnownBits(Address.getOperand(1)).isZero())\n"
            "      return Base = Address.getOperand(0), Offset = Address.getOperand(1), true;\n"
            "    if (Added && ",
        )
    ],
    "the number of `R0`": [(SELECTOR, "getTargetConstant(Bits", "getTargetConstant(Toy::R0")],
    "`LI` for a register": [(SELECTOR, "Toy::R0", "Toy::LI")],
    "which is no value": [(SELECTOR, "Toy::LI, DL, MVT::i32", "Toy::LI, DL, MVT::Other")],
    "a new `or` that nothing selects": [
        (SELECTOR, "(Address, 0)", "(CurDAG->getNode(ISD::OR, DL, MVT::i32, Address, Address), 0)")
    ],
}


@pytest.mark.parametrize("reason", UNJUDGED)
def test_an_edit_whose_effect_no_form_shows_is_not_passed(toy, reason):
    toy.commit()
    toy.edit(*UNJUDGED[reason])
    code, report = changed(toy)
    assert code == 3 and any(reason in each["reason"] for each in report["models"])


def test_an_old_cast_and_old_undefined_behaviour_are_not_new(toy):
    toy.commit((SELECTOR, *ROOT_CAST), (SELECTOR, *SHIFTED))
    toy.edit((SELECTOR, "Taken && ", "Taken && *Taken > 0 && "), (SELECTOR, "isZero", "isOne"))
    assert changed(toy)[0] == 0


def test_the_getter_of_another_field_is_no_renaming(toy):
    fields = "".join(f"bool {each} = false; bool is{each}() const {{ return {each}; }}\n" for each in "AB")
    toy.commit(
        (RECORDS, "(LW $base, $k)>;", '(LW $base, $k)>, Requires<[Predicate<"!Subtarget->isA()">]>;'),
        (SUBTARGET, "  unsigned getOffsetBits", f"{fields}  unsigned getOffsetBits"),
        (SUBTARGET, "hasLongOffsets() ? 12", "isA() ? 13"),
    )
    assert toy.verify()[0] == 0
    toy.edit((SUBTARGET, "isA() ?", "isB() ?"))
    assert changed(toy)[0] == 1


def test_a_field_of_the_subtarget_follows_its_initializer_and_its_assignments(toy):
    def fields():
        return target_for(api.load(".", cache=False).rule_set).backend.fields

    assert fields()["small"]["HasAverage"] == 0 and fields()["big"]["HasLongOffsets"] == 1
    toy.edit((SUBTARGET, "public:", "  bool HasAverage = true;\npublic:"))
    Path("ToySubtarget.cpp").write_text("void ToySubtarget::set() { if (isOld()) HasLongOffsets = false; }")
    assert fields() == {"small": {"HasAverage": 1}, "big": {"HasAverage": 1}}


@pytest.mark.parametrize(
    ("first", "statement", "code"),
    [
        (0, "if (Bits == 0) Bits = 13;", 0),
        (0, "if (Bits == 12) Bits = 13;", 1),
        (0, "++Bits;", 1),
        (13, "", 1),
    ],
)
def test_the_subtargets_code_may_overrule_a_number(toy, first, statement, code):
    toy.commit(
        (RECORDS, '"HasLongOffsets", "true"', '"Bits", "12"'),
        (SUBTARGET, "hasLongOffsets() ? 12 : 8; }", "Bits; }\n  unsigned Bits = 0; void set() { }"),
    )
    toy.edit((SUBTARGET, "= 0; void set() {", f"= {first}; void set() {{ {statement}"))
    assert toy.verify("--changed", "HEAD", "--mcpu", "big")[0] == code


def test_an_inherited_getter_is_not_taken_for_a_boolean(toy):
    toy.commit()
    toy.edit((SUBTARGET, "return hasLong", "return getHwMode() == 2 ? 13 : hasLong"))
    assert changed(toy)[0] == 1


def test_names_and_comments_in_untranslated_code_pass(toy):
    toy.commit(COLD, UNREADABLE)
    toy.edit(
        (SELECTOR, "isCold", "isRare"), (SELECTOR, "Taken", "Less"), (SELECTOR, "goto", "/* Why. */ goto")
    )
    assert changed(toy)[0] == 0


def test_an_edit_to_an_untranslated_guard_is_not_passed(toy):
    toy.commit(UNREADABLE_GUARD)
    toy.edit((HELPERS, ">= 0", ">= -1"))
    code, report = changed(toy)
    assert code == 3 and "`fitsField`" in new_reasons(report)["AddSmall"]


@pytest.mark.parametrize("file", [HELPERS, CONSTANTS, SUBTARGET, HEADER, SELECTOR])
def test_a_deleted_file_is_not_passed(toy, file):
    toy.commit()
    Path(file).unlink()
    assert changed(toy)[0] != 0


def test_an_edit_to_a_file_with_no_history_is_not_passed(toy):
    toy.commit()
    Path(".gitignore").write_text(HELPERS)
    git("rm", "--cached", HELPERS)
    toy.commit()
    assert changed(toy)[0] == 0
    toy.edit((HELPERS, "isIntN", "isUIntN"))
    assert changed(toy)[0] == 1


def test_the_search_stops_at_the_first_refuted_form_unless_patterns_are_named(toy):
    toy.commit()
    toy.edit(*WRONG["an output"], *WRONG["an enum"])

    def refuted(report):
        return {each["name"] for each in report["complex_patterns"] if each["refuted"]}

    code, report = changed(toy)
    assert (code, len(refuted(report))) == (1, 1)
    code, report = toy.verify("--changed", "HEAD", "--only", SELECTOR)
    assert (code, len(refuted(report))) == (1, 2)


@pytest.mark.parametrize(("test", "expected"), [("Value >= -1", 3), ("Value > 0", 0)])
def test_an_undecided_rule_excuses_only_a_narrower_guard(toy, test, expected):
    toy.commit((RECORDS, "def : Meaning<(ADDS i32:$a, i32:$k), (add $a, $k)>;", ""))
    toy.edit((HELPERS, "Value >= 0", test), (RECORDS, "uimm4:$k)>;", "i32imm:$k)>;"))
    assert changed(toy)[0] == expected


def test_an_edit_to_code_for_a_type_that_no_register_holds_is_not_passed(toy):
    start = "  unsigned Bits;\n  std::tie"
    toy.commit(
        (SELECTOR, start, f"  if (In.getValueType() == MVT::i64)\n    return In.hasOneUse();\n{start}")
    )
    toy.edit((SELECTOR, "return In.hasOneUse();", "return true;"))
    code, report = changed(toy)
    assert (code, [*new_reasons(report)]) == (3, ["Multiply"])


def test_an_edit_to_a_case_that_no_dag_takes_is_not_passed(toy):
    switch = "  switch (In.getValueSizeInBits()) { case 32: break; case 64: return In.hasOneUse(); }\n"
    toy.commit((SELECTOR, "  unsigned Bits;", f"{switch}  unsigned Bits;"))
    toy.edit((SELECTOR, "In.hasOneUse()", "true"))
    assert changed(toy)[0] == 3


def test_dropping_a_test_that_no_dag_takes_is_not_passed(toy):
    test = "  if (In.getValueType() == MVT::i64)\n    return false;\n"
    toy.commit((SELECTOR, "  unsigned Bits;", f"{test}  unsigned Bits;"))
    toy.edit((SELECTOR, test, ""))
    code, report = changed(toy)
    assert (code, [*new_reasons(report)]) == (3, ["Multiply"])


@pytest.mark.parametrize(("test", "code"), [("true", 3), ("Subtarget->hasAverage()", 0)])
def test_a_new_form_may_build_an_instruction_only_where_it_exists(toy, test, code):
    built = "SDValue(CurDAG->getMachineNode(Toy::AVG, DL, MVT::i32, Address, Address), 0)"
    toy.commit()
    toy.edit((SELECTOR, LAST, f"  if ({test})\n    return Finish({built}, 0);\n{LAST}"))
    assert changed(toy)[0] == code


def test_dropping_the_test_that_keeps_a_rule_from_a_missing_instruction_is_not_passed(toy):
    test = "  if (!Subtarget->hasAverage())\n    return false;\n"
    toy.commit(
        (SELECTOR, "  unsigned Bits;", f"{test}  unsigned Bits;"),
        (RECORDS, "def MULN", "let Predicates = [HasAverage] in def MULN"),
    )
    toy.edit((SELECTOR, test, ""))
    code, report = changed(toy)
    assert code == 3 and "a rule's instruction" in report["models"][0]["reason"]


@pytest.mark.parametrize(("new", "code"), [("Value + 0", 0), ("Value + 1", 1)])
def test_code_that_one_pattern_skips_is_judged_by_another_that_runs_it(toy, new, code):
    helper = "static int kept(int Value, bool Keeps) { if (Keeps) return Value; return 0; }\n"
    toy.commit(
        (SELECTOR, "static std::optional", f"{helper}static std::optional"),
        (SELECTOR, "(Address, 0)", "(Address, kept(5, false))"),
        (SELECTOR, "Constant(Bits,", "Constant(kept(Bits, true),"),
    )
    toy.edit((SELECTOR, "return Value;", f"return {new};"))
    assert changed(toy)[0] == code
