"""Rules under GlobalISel, on the invented back end with a second selector."""

import shutil
from pathlib import Path

import pytest

from patsel import api
from patsel.rules.global_isel import for_global_isel
from tests.backend.conftest import RECORDS, TOY, by_name

MATCHERS, ROOT = "ToyInstructionSelector.cpp", "ToyGISel.td"

WRONG_RULES = {
    "Double": (RECORDS, "(doubled GPR:$a), (ADD $a, $a)", "(doubled GPR:$a), (SUB $a, $a)"),
    "DoubleOnlyHere": (ROOT, "(ADD $a, $a)", "(AND $a, $a)"),
    "TurnedShift": (MATCHERS, "Turns == 64", "Turns == 48"),
    "SubtractSmall": (MATCHERS, "addImm(-MI", "addImm(MI"),
    "Shift": (MATCHERS, "~Imm & 31", "~Imm & 15"),
}
WRONG_FORMS = {
    "an operand": ("return {Sum->getOperand(1)", "return {Sum->getOperand(0)"),
    "an opcode": ("TargetOpcode::G_ADD", "TargetOpcode::G_SUB"),
    "a built instruction": ("Whole & ~127", "Whole & ~255"),
    "a field's initializer": ("Offset = 0;", "Offset = 4;"),
    "a matcher": ("m_GXor", "m_GAnd"),
    "a matcher's constant": ("m_SpecificICst(-1)", "m_SpecificICst(1)"),
    "a named renderer": ("ToyFlags::NONE", "ToyFlags::INVERT"),
    "no register": (
        "  Parts Found;",
        "  Parts Found;\n  if (Found.Base == Toy::NoRegister)\n    Found.Offset = 4;",
    ),
    "a copy": (
        "  Register Value;",
        "  Register Value;\n  if (mi_match(Root.getReg(), *MRI, m_Copy(m_GSub(m_Reg(Value), m_Reg()))))\n"
        "    return {{[=](MachineInstrBuilder &MIB) { MIB.addReg(Value); }, addNoFlags}};",
    ),
}
# Code that crashes, or that does what the model of machine IR can't follow.
SUSPECT = {
    "a dangling capture": (
        "[=](MachineInstrBuilder &MIB) { MIB.addReg(Value)",
        "[&](MachineInstrBuilder &MIB) { MIB.addReg(Value)",
    ),
    "a dead result": ("addImm(Whole & ~127)", "addImm(Whole & ~127).setOperandDead(0)"),
    "a result among the inputs": ("MIB.addReg(Value);", "MIB.addReg(Value).addDef(Value);"),
    "a constant read as a number": ("getCImm()->getSExtValue()", "getImm()"),
    "a copy of a copy": (
        "  Register Value;",
        "  Register Value;\n"
        "  if (mi_match(Root.getReg(), *MRI, m_Copy(m_Copy(m_GSub(m_Reg(Value), m_Reg())))))\n"
        "    return {{[=](MachineInstrBuilder &MIB) { MIB.addReg(Value); }, addNoFlags}};",
    ),
    "the register of a widened constant": ("{Sum->getOperand(1).getReg(), Added", "{Added->VReg, Added"),
    "a copy constructor": (
        "Offset = 0;",
        "Offset = 0;\n    Parts() = default;\n    Parts(const Parts &P) { Base = P.Base; }",
    ),
    "another position": ("B(*Root.getParent())", "B(Root.getParent()->getParent()->end())"),
    "a use before the definition": (
        "    B.buildInstr(Toy::LI).addDef(Address.Base)",
        "    Register High = MRI->createVirtualRegister(&Toy::GPRRegClass);\n"
        "    B.buildInstr(Toy::AND).addDef(Address.Base).addReg(High).addReg(High);\n"
        "    B.buildInstr(Toy::LI).addDef(High)",
    ),
    "a use of the matched value before it": (
        "B(*Root.getParent());\n    B.buildInstr(Toy::LI).addDef(Address.Base).addImm(Whole & ~127)",
        "B(*MRI->getVRegDef(Root.getReg()));\n    Address.Offset = 0;\n"
        "    B.buildInstr(Toy::AND).addDef(Address.Base).add(Root).add(Root)",
    ),
    "an instruction after the rendered one": (
        "MIB.addReg(Value);",
        "Register R = MRI->cloneVirtualRegister(Value); MachineIRBuilder B(*Root.getParent());\n"
        "B.buildInstr(Toy::AND).addDef(R).addReg(Value).addReg(Value); MIB.addReg(R);",
    ),
    "another result": (".addDef(", ".addDef(MRI->createVirtualRegister(&Toy::GPRRegClass)).addDef("),
    "a register as an immediate": (
        "    B.buildInstr(Toy::LI).addDef(Address.Base).addImm(Whole & ~127)",
        "    Address.Offset = 0;\n    B.buildInstr(Toy::LI).addDef(Address.Base).addReg(Root.getReg())",
    ),
    "another operand": ("~127)", "~127).addImm(0)"),
    "a register read as a frame index": ("MIB.add(Root);", "MIB.addFrameIndex(Root.getIndex());"),
    "a constructor": ("Offset = 0;", "Offset = 0;\n    Parts() { Offset = 4; }"),
    "a union": ("int64_t Offset = 0;", "union { int64_t Offset = 0; int64_t Other; };"),
    "another block": (
        "  if (Sum->getOpcode() !=",
        "  if (Sum->getParent() != MRI->getVRegDef(Address)->getParent())\n"
        "    Found.Offset = 4;\n  if (Sum->getOpcode() !=",
    ),
}
HARMLESS = {
    "a name": ("Parts", "Pieces"),
    "a narrower guard": ("&& Turns == 64", "&& false"),
    "a narrower form": ("Added && ", "Added && Added->Value.getSExtValue() > 0 && "),
    "a matcher in a variable": (
        "  if (!mi_match(Root.getReg(), *MRI, m_GXor(m_Reg(Value), m_SpecificICst(-1))))",
        "  auto All = m_SpecificICst(-1);\n  if (!mi_match(Root.getReg(), *MRI, m_GXor(m_Reg(Value), All)))",
    ),
    "another split": ("127", "63"),
}


@pytest.fixture
def both(toy):
    for file in TOY.with_name("ToyGISel").iterdir():
        if file.suffix == ".added":
            Path(file.stem).write_text(Path(file.stem).read_text() + file.read_text())
        else:
            shutil.copy(file, ".")
    return toy


def imported():
    rules = for_global_isel(api.load(".", cache=False).rule_set)
    return {rules.rules[entry.rule].name for entry in rules.entries}


def test_the_back_end_is_proved_under_both_selectors(both):
    code, report = both.verify()
    rules = by_name(report["rules"])
    assert (code, report["models"]) == (0, [])
    assert {rules[name]["verdict"] for name in WRONG_RULES} == {"proved"}
    assert [rules[name]["selector"] for name in ("Double", "DoubleOnlyHere", "Add")] == ["GlobalISel"] * 2 + [
        ""
    ]
    forms = {each["function"]: each["proved"] for each in report["complex_patterns"]}
    assert forms["matchAddress"] == 3 and forms["matchInverted"] > 1


def test_a_rule_is_imported_only_if_each_of_its_parts_has_an_equivalent(both):
    assert {"Average"} == {rule.name for rule in api.load(".", cache=False).rule_set.rules} - imported()
    both.edit(
        (ROOT, 'def : GIComplexPatternEquiv<Address, "matchAddress">;', ""),
        (ROOT, 'def : GISDNodeXFormEquiv<Negated, "renderNegated">;', ""),
        (RECORDS, ", ForGlobalISel<[{ return takesTurns(MI); }]>", ""),
        (RECORDS, "(AND $a, $b)>;", "(AND $a, $b)> { bit GISelShouldIgnore = 1; }"),
    )
    assert imported().isdisjoint({"Load", "SubtractSmall", "TurnedShift", "And"})


def test_select_leaves_out_what_only_global_isel_has(both):
    rules = api.load(".", cache=False).rule_set
    assert "DoubleOnlyHere" not in {rules.rules[entry.rule].name for entry in rules.entries}


@pytest.mark.parametrize("name", WRONG_RULES)
def test_a_rule_that_only_global_isel_gets_wrong_is_refuted(both, name):
    both.commit()
    both.edit(WRONG_RULES[name])
    code, report = both.verify("--changed", "HEAD")
    verdict = by_name(report["rules"])[name]
    assert (code, verdict["verdict"], verdict["selector"]) == (1, "refuted", "GlobalISel")
    assert "under GlobalISel" in verdict["reason"]


def test_the_reason_names_both_selectors_where_they_differ(both):
    both.edit(WRONG_RULES["TurnedShift"], (RECORDS, "-N->getSExtValue()", "N->getSExtValue()"))
    rules = by_name(both.verify()[1]["rules"])
    assert rules["TurnedShift"]["reason"].endswith("(under GlobalISel; proved under SelectionDAG)")
    assert rules["SubtractSmall"]["reason"].endswith("(under SelectionDAG; proved under GlobalISel)")


@pytest.mark.parametrize("edit", WRONG_FORMS.values(), ids=WRONG_FORMS)
def test_a_wrong_matcher_has_a_refuted_form(both, edit):
    both.commit()
    both.edit((MATCHERS, *edit))
    code, report = both.verify("--changed", "HEAD")
    assert code == 1
    assert {(each["verdict"], each["selector"]) for each in report["models"]} == {("refuted", "GlobalISel")}


@pytest.mark.parametrize("edit", HARMLESS.values(), ids=HARMLESS)
def test_a_harmless_edit_passes(both, edit):
    both.commit()
    both.edit((MATCHERS, *edit))
    assert both.verify("--changed", "HEAD")[0] == 0


def test_an_edit_to_where_a_copy_is_built_is_not_passed(both):
    copy = """
static Register inRegister(Register Value, MachineOperand &Root, MachineRegisterInfo &MRI) {
  if (MRI.hasOneUse(Value))
    return Value;
  Register Copy = MRI.cloneVirtualRegister(Value);
  MachineIRBuilder(*Root.getParent()).buildInstr(TargetOpcode::COPY).addDef(Copy).addReg(Value);
  return Copy;
}
static void addNoFlags("""
    last = "  return {{[=](MachineInstrBuilder &MIB) { MIB.addReg(Value)"
    both.commit(
        (MATCHERS, "\nstatic void addNoFlags(", copy),
        (MATCHERS, last, f"  Value = inRegister(Value, Root, *MRI);\n{last}"),
    )
    assert both.verify()[0] == 0
    both.edit((MATCHERS, "if (MRI.hasOneUse", "if (!MRI.hasOneUse"))
    code, report = both.verify("--changed", "HEAD")
    assert code == 3 and "`inRegister`" in by_name(report["rules"])["Multiply"]["reason"]


def test_an_unreadable_guard_proves_nothing(both):
    both.commit()
    both.edit((MATCHERS, "return Turns % 32 == 0;", "return Sub.getAsmPrinterFlags();"))
    code, report = both.verify("--changed", "HEAD")
    assert (code, by_name(report["rules"])["TurnedShift"]["verdict"]) == (3, "unknown")


def test_a_rule_that_only_global_isel_selects_gets_findings(both):
    both.edit(
        (ROOT, "(ADD $a, $a)>;", "(ADD $a, $a)>;\ndef Wide : Pat<(doubled GPR:$a), (ADDS (ADD $a, $a), 16)>;")
    )
    assert [(each["lint"], each["rule"]) for each in both.verify()[1]["findings"]] == [
        ("operand-range", "Wide")
    ]


def test_an_undecided_rule_with_another_guard_is_new(both):
    both.commit((RECORDS, "def : Meaning<(SLL i32:$a, i32:$b), (shl $a, (and $b, (i32 31)))>;", ""))
    both.edit((RECORDS, "return takesTurns(MI);", "return true;"))
    assert both.verify("--changed", "HEAD")[0] == 3


@pytest.mark.parametrize("edit", SUSPECT.values(), ids=SUSPECT)
def test_a_suspect_edit_does_not_pass(both, edit):
    both.commit()
    both.edit((MATCHERS, *edit))
    assert both.verify("--changed", "HEAD")[0] in (1, 3)


def test_a_change_that_only_global_isel_sees_gets_findings(both):
    never = "def never : PatFrag<(ops node:$a), (shl $a, (i32 1)), [{ return false; }]>,"
    never += " ForGlobalISel<[{ return 0; }]>;"
    wide = "def Wide : Pat<(never GPR:$a), (ADDS (ADD $a, $a), 16)>;"
    both.commit((RECORDS, "def Double :", f"{never}\n{wide}\ndef Double :"))
    both.edit((RECORDS, "[{ return 0; }]", "[{ return 1; }]"))
    assert [each["rule"] for each in both.verify("--changed", "HEAD")[1]["findings"]] == ["Wide"]


@pytest.mark.parametrize(("fields", "code"), [("", 0), ("let MinAlignment = 1;", 1)])
def test_a_size_beside_an_alignment_is_not_tested(both, fields, code):
    both.edit(
        (
            RECORDS,
            "def Double :",
            "def byte : PatFrag<(ops node:$p), (zextload $p)> { let IsLoad = 1; let MemoryVT = i8; "
            + fields
            + " }\ndef Byte : Pat<(i32 (byte GPR:$p)), (LB $p)>;\ndef Double :",
        ),
        (
            RECORDS,
            "def Offset :",
            "let mayLoad = true in def LB : Op<(ins GPR:$p)>;\n"
            "def : Meaning<(LB i32:$p), (i32 (zextloadi8 $p))>;\ndef Offset :",
        ),
    )
    found, report = both.verify("--only", "Byte")
    assert (found, by_name(report["rules"])["Byte"]["verdict"]) == (code, "refuted" if code else "proved")


NARROW_LOADS = """
let IsLoad = true, IsNonExtLoad = true, AddressSpaces = [1] in
def word : PatFrag<(ops node:$p), (unindexedload $p)>;
let mayLoad = true in foreach n = [8, 16] in def LU # n : Op<(ins GPR:$base, simm12:$k)>;
def : Meaning<(LU8 i32:$base, i32:$k), (i32 (zextloadi8 (add $base, $k)))>;
def : Meaning<(LU16 i32:$base, i32:$k), (i32 (zextloadi16 (add $base, $k)))>;
def Word : Pat<(i32 (word (Address GPR:$base, i32:$k))), (LW $base, $k)>;
def Byte : Pat<(i32 (extloadi8 (Address GPR:$base, i32:$k))), (LU8 $base, $k)>;
def Half : Pat<(i32 (extloadi16 (Address GPR:$base, i32:$k))), (LU16 $base, $k)>;
def ToyInstrInfo"""


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("def Byte", "// def Byte", 3),
        ("def Word", "let AddedComplexity = 1 in def Word", 3),
        ("def Half", "let Predicates = [HasAverage] in def Half", 3),
        ("def Byte", "let AddedComplexity = 1 in def Byte", 0),
    ],
    ids=["a narrow rule goes", "the wide rule rises", "a narrow rule needs a feature", "a narrow rule rises"],
)
def test_a_load_of_untested_size_needs_earlier_rules_for_the_narrower_ones(both, old, new, code):
    both.commit((RECORDS, "def ToyInstrInfo", NARROW_LOADS))
    both.edit((RECORDS, old, new))
    found, report = both.verify("--changed", "HEAD")
    findings = [(each["lint"], each["rule"]) for each in report["findings"]]
    assert (found, findings) == (code, [("untested-size", "Word")] * bool(code))


def test_a_result_in_a_class_of_another_size_is_unknown(both):
    wide = 'def Wide : RegisterClass<"Toy", [i64], 64, (add R7)>;\ndef simm12'
    both.commit((RECORDS, "def simm12", wide))
    both.edit((MATCHERS, "GPRRegClass", "WideRegClass"))
    code, report = both.verify("--changed", "HEAD")
    assert code == 3 and "a result in Wide" in report["models"][0]["reason"]


def test_dropping_the_call_that_copies_an_output_is_not_passed(both):
    copied = """static Register copied(Register Value, MachineOperand &Root, MachineRegisterInfo &MRI) {
  Register Copy = MRI.cloneVirtualRegister(Value);
  MachineIRBuilder(*Root.getParent()).buildInstr(TargetOpcode::COPY).addDef(Copy).addReg(Value);
  return Copy;
}
static void addNoFlags"""
    call = "  Value = copied(Value, Root, *MRI);\n"
    last = "  return {{[=](MachineInstrBuilder &MIB) { MIB.addReg(Value)"
    both.commit((MATCHERS, "static void addNoFlags", copied), (MATCHERS, last, call + last))
    both.edit((MATCHERS, call, ""))
    assert both.verify("--changed", "HEAD")[0] == 3
