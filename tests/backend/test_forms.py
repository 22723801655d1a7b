"""`verify` on a back end's own C++."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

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
    by_name,
)

BLAMED = "if (Taken && "


def refuted(report):
    return [each["name"] for each in (*report["rules"], *report["models"]) if each["verdict"] == "refuted"]


def test_every_form_is_found_and_proved(toy):
    code, report = toy.verify()
    assert (code, report["models"], report["findings"], report["unchecked"]) == (0, [], [], 0)
    assert {each["verdict"] for each in report["rules"]} == {"proved"}
    counts = {"refuted": 0, "undecided": 0, "skipped": 0, "bound": None, "untranslated": [], "file": SELECTOR}
    assert report["complex_patterns"] == [
        {
            "name": name,
            "function": f"select{name}",
            "proved": proved,
            "line": toy.line_of(f"::select{name}"),
            **counts,
        }
        for name, proved in (("Address", 5), ("Inverted", 2))
    ]


def test_a_wrong_form_is_refuted_once_at_its_line(toy):
    toy.edit(SWAPPED)
    code, report = toy.verify()
    [form], line = report["models"], toy.line_of(BLAMED)
    assert (code, form["verdict"], form["file"], form["line"]) == (1, "refuted", SELECTOR, line)
    taken = [toy.line_of(text) for text in ("ISD::SUB", "dyn_cast", BLAMED)]
    assert [each["line"] for each in form["branches"]] == taken
    x, c = (int(form["counterexample"]["inputs"][name], 16) for name in "xc")
    assert (
        int(form["counterexample"]["source"], 16)
        == (x - c) % 2**32
        != int(form["counterexample"]["result"], 16)
    )
    assert {each["verdict"] for each in report["rules"]} == {"proved"}
    pointing = [each["name"] for each in report["rules"] if f"{SELECTOR}:{line}" in str(each["assumptions"])]
    assert pointing == ["Load"]


def test_every_format_shows_it(toy):
    toy.edit(SWAPPED)
    line, shown = toy.line_of(BLAMED), {}
    for format in ("text", "sarif", "junit", "html"):
        code, shown[format] = toy.run("verify", ".", "--format", format)
        assert code == 1
    assert shown["text"].count(f"{SELECTOR}:{line}:1: refuted: Address, (sub ") == 1
    assert "forms: 6 proved, 1 refuted" in shown["text"]
    [result] = json.loads(shown["sarif"])["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        "error",
        SELECTOR,
        line,
    )
    [failed] = ElementTree.fromstring(shown["junit"]).findall(".//testcase[failure]")
    assert (failed.get("file"), failed.get("line")) == (SELECTOR, str(line))
    assert "Address, (sub " in shown["html"]
    assert [format for format, text in shown.items() if "==ISD::SUB" not in text] == []


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ((HELPERS, "getOffsetBits()", "getOffsetBits() + 1"), ["Address, (add", "Address, (sub"]),
        ((SUBTARGET, "? 12", "? 13"), ["Address, (add", "Address, (sub"]),
        ((SELECTOR, "*Whole - Low", "*Whole + Low"), ["Address, imm"]),
        ((SELECTOR, "isAllOnesConstant", "isOneConstant"), ["Inverted, (xor"]),
        ((CONSTANTS, "NONE, INVERT", "NONE, SPARE, INVERT"), ["Inverted, (xor"]),
        ((HELPERS, "Value < (1", "Value <= (1"), ["AddSmall"]),
        ((CONSTANTS, "SmallBits = 4", "SmallBits = 5"), ["AddSmall"]),
        ((HEADER, "(Imm & 31) == 31", "(Imm & 15) == 15"), ["Shift"]),
    ],
    ids=["helper", "getter", "machine node", "opcode", "enum", "guard's helper", "constant", "method"],
)
def test_a_fault_is_found_in_whichever_file_it_is(toy, edit, expected):
    toy.edit(edit)
    code, report = toy.verify()
    assert code == 1 and len(refuted(report)) == len(expected)
    assert all(map(str.startswith, sorted(refuted(report)), expected))


def test_a_register_with_no_meaning_is_no_proved_output(toy):
    toy.edit((SELECTOR, "Toy::R0", "Toy::R1"))
    report = toy.verify()[1]
    assert len(report["models"]) == 1 and by_name(report["complex_patterns"])["Address"]["proved"] == 4


def test_generated_getters_say_on_which_processor_a_form_is_wrong(toy):
    toy.edit((SUBTARGET, "12 : 8", "12 : 13"))
    assert [toy.verify("--mcpu", processor)[0] for processor in ("small", "big")] == [1, 0]


def test_a_virtual_method_is_that_of_the_derived_class(toy):
    base = """class Base {
      virtual unsigned bits(int Unused) const { return 12; }
      unsigned hidden() const { return 0; }
      unsigned getOffsetBits() const { return bits(0) + hidden(); }
    };
    class ToySubtarget : public Base,"""
    toy.edit(
        (
            SUBTARGET,
            "unsigned getOffsetBits() const",
            "unsigned hidden() const { return 9; }\nunsigned bits(int) const override",
        ),
        (SUBTARGET, "class ToySubtarget :", base),
    )
    assert toy.verify()[0] == 0
    toy.edit((SUBTARGET, "? 12", "? 13"))
    assert toy.verify()[0] == 1


def test_a_static_function_of_another_file_is_no_overload(toy):
    Path("Other.cpp").write_text(
        "namespace llvm::Toy {\nstatic bool fitsField(int V, int Bits) { return false; } }"
    )
    toy.edit(
        (HEADER, "(Imm & 31) == 31", "Toy::fitsField(int(Imm), 4)"),
        (HEADER, "namespace", '#include "Utils/ToyBaseInfo.h"\nnamespace'),
    )
    assert refuted(toy.verify()[1]) == ["Shift"]


STRIPPED = {
    "recursion": """if (In.getOpcode() == ISD::BSWAP && In.getOperand(0).getOpcode() == ISD::BSWAP)
      return withoutInversion(In.getOperand(0).getOperand(0));""",
    "loop": """while (In.getOpcode() == ISD::BSWAP && In.getOperand(0).getOpcode() == ISD::BSWAP)
      In = In.getOperand(0).getOperand(0);""",
}


@pytest.mark.parametrize("code", STRIPPED.values(), ids=STRIPPED)
def test_a_walk_with_no_end_is_followed_to_a_stated_bound(toy, code):
    toy.edit((SELECTOR, "withoutInversion(SDValue In) {", f"withoutInversion(SDValue In) {{ {code}"))
    status, report = toy.verify("--only", "Multiply", "--only", "Inverted")
    [pattern], [rule] = report["complex_patterns"], report["rules"]
    assert (status, report["models"], pattern["untranslated"]) == (0, [], []) and pattern["proved"] > 8
    assert any("10 nodes deep" in each for each in rule["assumptions"])
    toy.edit((SELECTOR, "getOperand(0).getOperand(0)", "getOperand(0)"))
    assert toy.verify("--only", "Inverted")[0] == 1


def test_an_untranslated_path_is_named_and_counted(toy):
    toy.edit(COLD, UNREADABLE)
    _, report = toy.verify()
    [path], address = report["models"], by_name(report["complex_patterns"])["Address"]
    assert (path["verdict"], path["line"]) == ("unknown", toy.line_of("goto"))
    assert "unsupported goto statement" in path["reason"] and path["source"].startswith("(sub")
    assert (address["proved"], len(address["untranslated"]), report["unchecked"]) == (4, 1, 1)
    assert "goto" in str(by_name(report["rules"])["Load"]["assumptions"])
    _, text = toy.run("verify", ".")
    assert "2 ComplexPatterns: 1 with every path translated" in text
    assert "1 proved with something not checked against the C++" in text


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("return Finish(Address, 0);", "Base = Address; return true;", "leaves an output unset"),
        ("Added && ", "", "reads an empty optional"),
    ],
)
def test_a_path_that_crashes_is_reported(toy, old, new, reason):
    toy.edit((SELECTOR, old, new))
    assert any(reason in each["reason"] for each in toy.verify()[1]["models"])


@pytest.mark.parametrize(
    ("only", "code", "patterns"),
    [
        ("Address", 1, ["Address"]),
        ("Inverted", 0, ["Inverted"]),
        (SELECTOR, 1, ["Address", "Inverted"]),
        ("Add", 0, []),
    ],
)
def test_only_takes_a_pattern_or_its_file(toy, only, code, patterns):
    toy.edit(SWAPPED)
    status, report = toy.verify("--only", only)
    assert (status, [*by_name(report["complex_patterns"])]) == (code, patterns)


def test_a_baseline_excuses_its_own_forms_only(toy):
    toy.edit(SWAPPED)
    Path("old.json").write_text(json.dumps(toy.verify()[1]))
    toy.edit((SELECTOR, "using namespace", "\n\nusing namespace"), (SELECTOR, "Taken", "Subtracted"))
    assert toy.verify("--baseline", "old.json")[0] == 0
    toy.edit((SELECTOR, "isAllOnesConstant", "isOneConstant"))
    code, report = toy.verify("--baseline", "old.json")
    assert (code, [each["change"] for each in report["models"]]) == (1, ["known", "new"])


def test_a_baseline_from_before_forms_were_proved_excuses_them_but_no_rule(toy):
    report = toy.verify()[1]
    del report["complex_patterns"]
    Path("old.json").write_text(json.dumps(report))
    toy.edit(SWAPPED)
    assert toy.verify("--baseline", "old.json")[0] == 0
    toy.edit((RECORDS, "(SUB $a, $b)", "(SUB $b, $a)"))
    assert toy.verify("--baseline", "old.json")[0] == 1


AMOUNT = """
def Amount : ComplexPattern<i32, 1, "selectAmount">;
def : Meaning<(Amount i32:$n), (or (and $n, 31), (and (i32 undef), -32))>;
def %s : Pat<(%s GPR:$a, (Amount GPR:$n)), (%s $a, $n)>;
def ToyInstrInfo :"""
SELECT_AMOUNT = """
  bool selectAmount(SDValue N, SDValue &Out) {
    bool IsTurn = N.getOpcode() == ISD::ADD && isa<ConstantSDNode>(N.getOperand(1)) &&
                  N.getConstantOperandAPInt(1).urem(%d) == 0;
    Out = IsTurn ? N.getOperand(0) : N;
    return true;
  }
  bool isSmall("""


@pytest.mark.parametrize(
    ("rule", "modulus", "wrong"),
    [
        (("Turn", "shl", "SLL"), 32, []),
        (("Turn", "shl", "SLL"), 16, ["Amount, (add $x, imm:$c)"]),
        (("Difference", "sub", "SUB"), 32, ["Difference"]),
    ],
)
def test_a_contract_may_give_only_some_bits(toy, rule, modulus, wrong):
    toy.edit(
        (RECORDS, "\ndef ToyInstrInfo :", AMOUNT % rule),
        (HEADER, "\n  bool isSmall(", SELECT_AMOUNT % modulus),
    )
    code, report = toy.verify()
    assert (code, refuted(report)) == (int(bool(wrong)), wrong)
    assert by_name(report["complex_patterns"])["Amount"]["proved"]


WIDE = """
include "llvm/Target/Target.td"
include "patsel/Meaning.td"
def : LittleEndian;
def R0 : Register<"r0">;
def GPR : RegisterClass<"Toy", [i64], 64, (add R0)>;
def LD : Instruction {
  let OutOperandList = (outs GPR:$d);
  let InOperandList = (ins GPR:$base, i64imm:$k);
  let mayLoad = true;
}
def : Meaning<(LD i64:$base, i64:$k), (i64 (load (add $base, $k)))>;
def Address : ComplexPattern<iPTR, 2, "selectAddress">;
def : Meaning<(Address i64:$base, (i64 imm:$k)), (add $base, $k)>;
def Load : Pat<(i64 (load (Address GPR:$base, i64:$k))), (LD $base, $k)>;
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
"""
SELECT_WIDE = """
#include "ToyISelDAGToDAG.h"
bool ToyDAGToDAGISel::selectAddress(SDValue Address, SDValue &Base, SDValue &Offset) {
  Base = Address;
  Offset = CurDAG->getTargetConstant(%d, SDLoc(Address), MVT::i64);
  return true;
}
"""


@pytest.mark.parametrize(("offset", "wrong"), [(0, []), (1, ["Address, $x"])])
def test_the_forms_of_a_pointer_with_a_64_bit_offset_are_proved(toy, offset, wrong):
    Path(RECORDS).write_text(WIDE)
    Path(SELECTOR).write_text(SELECT_WIDE % offset)
    code, report = toy.verify()
    assert (code, refuted(report)) == (offset, wrong)
