"""`--changed` on edits to the C++ that selects by hand."""

from pathlib import Path

import pytest

from tests.backend.conftest import RECORDS, SELECTOR

BY_HAND = """
static unsigned opcodeFor(bool Negate) { return Negate ? Toy::SUB : Toy::ADD; }
static void unused() { report(1); }
void ToyDAGToDAGISel::PreprocessISelDAG() { prepare(); }

void ToyDAGToDAGISel::Select(SDNode *N) {
  switch (N->getOpcode()) {
  default:
    break;
  case ISD::ADDC:
    N = withCarry(N);
  case ISD::SUBC:
    return replace(N, opcodeFor(N->getOpcode() == ISD::SUBC));
  case ISD::UNDEF:
  case ISD::AND:
  case ISD::FREEZE: {
    auto Whole = constantOf(N->getOperand(0));
    if (Whole)
      return replace(N, Toy::LI);
    break;
  }
  }
  SelectCode(N);
}

static std::pair"""
EDITS = {
    "a callee": ("? Toy::SUB", "? Toy::AND", ["opcodeFor"]),
    "a new case": ("  case ISD::UNDEF:", "  case ISD::POISON:\n  case ISD::UNDEF:", ["Select"]),
    "a dropped break": ("    return replace(N, opcodeFor", "    replace(N, opcodeFor", ["Select"]),
    "a dropped case that another falls into": (
        "  case ISD::SUBC:\n    return replace(N, opcodeFor(N->getOpcode() == ISD::SUBC));\n",
        "",
        ["Select"],
    ),
    "a case left to no rule": ("  case ISD::ADDC:\n    N = withCarry(N);\n", "", ["Select"]),
    "a label left to an old rule": ("  case ISD::AND:\n", "", ["Select"]),
    "a deleted hook": ("void ToyDAGToDAGISel::PreprocessISelDAG() { prepare(); }", "", ["PreprocessISelDAG"]),
    "a renamed function": ("opcodeFor", "pick", []),
    "a comment": ("  SelectCode(N);", "  SelectCode(N); // The rules.", []),
    "code that nothing calls": ("report(1)", "report(2)", []),
    "a helper that a proof reads": ("return std::nullopt;", "return {};", []),
}


@pytest.mark.parametrize(("old", "new", "functions"), EDITS.values(), ids=EDITS)
def test_an_edit_that_may_select_other_code_is_unknown(toy, old, new, functions):
    toy.commit((SELECTOR, "static std::pair", BY_HAND))
    toy.edit((SELECTOR, old, new))
    code, report = toy.verify("--changed", "HEAD")
    unknown = [each["name"] for each in report["rules"] if each["verdict"] == "unknown"]
    assert (code, unknown) == (3 if functions else 0, functions)


def test_a_case_may_give_way_to_a_new_rule(toy):
    toy.commit((SELECTOR, "static std::pair", BY_HAND), (RECORDS, "def And :", "// def And :"))
    toy.edit((SELECTOR, "  case ISD::AND:\n", ""), (RECORDS, "// def And :", "def And :"))
    assert toy.verify("--changed", "HEAD")[0] == 0


def test_a_builder_that_a_rule_shares_is_still_unknown(toy):
    builder = "static void build(int K) { if (K) CurDAG->getMachineNode(Toy::LI, K); }\n"
    toy.commit(
        (SELECTOR, "static std::optional", builder + "static std::optional"),
        (SELECTOR, "static std::pair", BY_HAND.replace("N = withCarry(N)", "build(1)")),
        (SELECTOR, "    auto Taken =", "    build(0);\n    auto Taken ="),
    )
    toy.edit((SELECTOR, "Toy::LI, K)", "Toy::LI, -K)"))
    assert "unknown: build: this C++ selects by hand" in toy.run("verify", ".", "--changed", "HEAD")[1]


def test_a_baseline_accepts_the_edit_that_it_lists_and_no_other(toy):
    toy.commit((SELECTOR, "static std::pair", BY_HAND))
    toy.edit((SELECTOR, "? Toy::SUB", "? Toy::AND"))
    code, text = toy.run("verify", ".", "--changed", "HEAD")
    assert code == 3 and f"{SELECTOR}:{toy.line_of('unsigned opcodeFor')}:1: unknown: opcodeFor" in text
    Path("known.json").write_text(toy.run("verify", ".", "--changed", "HEAD", "--format", "json")[1])
    assert toy.verify("--changed", "HEAD", "--baseline", "known.json")[0] == 0
    toy.edit((SELECTOR, "? Toy::AND", "? Toy::SLL"))
    assert toy.verify("--changed", "HEAD", "--baseline", "known.json")[0] == 3
