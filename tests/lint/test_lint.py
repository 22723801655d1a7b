"""Each lint has rules on which it fires, and similar rules on which it doesn't."""

import json

import pytest

from oracles.tools import ROOT
from patsel import api
from patsel.lint import LINTS
from patsel.matcher import CannotSelect
from patsel.report import lint as spelled
from tests.report.test_sarif import checked

XY = "i32:$x, i32:$y"
AND = f"def First : GCNPat<(and {XY}), (V_AND_B32_e64 $x, $y)>;"
BELOW = "def below{0} : ImmLeaf<i32, [{{ return Imm >= 0 && Imm < {0}; }}]>;"
SHIFT = "def {} : GCNPat<(shl i32:$x, below{}:$n), (V_LSHLREV_B32_e64 imm:$n, $x)>;"
NOT = "(xor i32:$x, -1)"
READ = "def Bad : GCNPat<(i32 (load_local (add i32:$x, below{}:$n))), (DS_READ_B32 $x, imm:$n, 0)>;"
GLOBAL_LOAD = "(i32 (load_global (i64 (GlobalOffset i64:$base, i32:$offset))))"
NEWER = "let SubtargetPredicate = isGFX11Plus in "
HALF = (
    "def Half : Instruction { let OutOperandList = (outs VGPR_32:$d); let InOperandList = (ins VGPR_32:$a);"
)
HALF += "let Predicates = [isGFX11Plus]; }"


def shifts(first, second):
    fragments = BELOW.format(first) + BELOW.format(second)
    return (
        f"{fragments} let AddedComplexity = 1 in {SHIFT.format('First', first)}{SHIFT.format('Bad', second)}"
    )


def rule(source, result, name="Bad"):
    return f"def {name} : GCNPat<{source}, {result}>;"


def divergent(op):
    return f"(DivergentBinFrag<{op}> {XY})"


def uniform(op):
    return f"(UniformBinFrag<{op}> {XY})"


def widening(*refused):
    copies = (*refused, "ISD::FREEZE", "ISD::AssertSext", "ISD::AssertZext", "ISD::AssertAlign")
    test = " && ".join(f"N->getOpcode() != {each}" for each in copies)
    leaf = f"def Written : PatLeaf<(i32 VGPR_32:$x), [{{ return {test}; }}]>;"
    return leaf + rule("(i64 (zext Written:$x))", "(SUBREG_TO_REG (i64 0), $x, sub0)")


# By lint: pairs of rules that have the fault, and rules that don't.
CASES = {
    "shadowed": [
        (shifts(32, 16), shifts(16, 32)),
        (
            f"let AddedComplexity = 9 in {AND}" + rule("(and i32:$x, i32:$x)", "(COPY $x)"),
            f"let AddedComplexity = 9 in {rule('(and i32:$x, i32:$x)', '(COPY $x)', 'First')}"
            + rule(f"(and {XY})", "(V_AND_B32_e64 $x, $y)"),
        ),
        (
            # Two earlier rules shadow the last together, though neither does alone.
            rule(divergent("sub"), "(V_SUB_U32_e64 $x, $y)", "First")
            + rule(uniform("sub"), "(S_SUB_I32 $x, $y)", "Second")
            + rule(f"(sub {XY})", "(V_SUB_U32_e64 $x, $y)"),
            rule(uniform("sub"), "(S_SUB_I32 $x, $y)", "Second")
            + rule(f"(sub {XY})", "(V_SUB_U32_e64 $x, $y)"),
        ),
        (
            AND + NEWER + rule(f"(and {XY})", "(V_AND_B32_e64 $y, $x)"),
            NEWER + AND + rule(f"(and {XY})", "(V_AND_B32_e64 $y, $x)"),
        ),
    ],
    "ambiguous": [
        (
            rule(f"(sub {NOT}, i32:$y)", "(V_XOR_B32_e64 $x, $y)", "First")
            + rule(f"(sub i32:$y, {NOT})", "(V_AND_B32_e64 $x, $y)"),
            rule(f"(sub {NOT}, i32:$y)", "(V_XOR_B32_e64 $x, $y)", "First")
            + rule("(sub (and i32:$x, -2), i32:$y)", "(V_AND_B32_e64 $x, $y)"),
        )
    ],
    "dropped-variant": [
        (
            rule(f"(and {NOT}, i32:$y)", "(V_XOR_B32_e64 $x, $y)")
            + rule(f"(and i32:$y, {NOT})", "(V_AND_B32_e64 $x, $y)", "Other"),
            rule(f"(and {NOT}, i32:$y)", "(V_XOR_B32_e64 $x, $y)"),
        )
    ],
    "unmatchable-literal": [
        (
            rule("(xor i32:$x, 0xffffffff)", "(V_NOT_B32_e64 $x)"),
            rule(NOT, "(V_NOT_B32_e64 $x)") + rule("(and i32:$x, 0xffff0000)", "(COPY $x)", "Mask"),
        ),
        (AND + rule("(add 1, i32:$x)", "(i32 (COPY $x))"), AND + rule("(sub 1, i32:$x)", "(i32 (COPY $x))")),
    ],
    "unmatchable-rule": [
        (
            AND + "def none : PatFrags<(ops), []>;" + rule("(i32 (none))", "(S_MOV_B32 0)"),
            AND + rule("(i32 (null_frag i32:$x))", "(COPY $x)"),
        )
    ],
    "divergent-scalar": [
        (rule(f"(and {XY})", "(S_AND_B32 $x, $y)"), rule(uniform("and"), "(S_AND_B32 $x, $y)")),
        (
            rule(f"(and {XY})", "(S_AND_B32 (COPY $x), (COPY $y))"),
            rule("(and i1:$x, i1:$y)", "(S_AND_B64 $x, $y)"),
        ),
    ],
    "missing-instruction": [
        (
            HALF + rule("(i32 (ctpop i32:$x))", "(Half $x)"),
            HALF + NEWER + rule("(i32 (ctpop i32:$x))", "(Half $x)"),
        )
    ],
    "operand-range": [
        (
            rule(f"(sub {XY})", "(V_SUB_U32_e64 $x, (DS_READ_B32 $y, 65536, 0))"),
            rule(f"(sub {XY})", "(V_SUB_U32_e64 $x, (DS_READ_B32 $y, 65535, 0))"),
        ),
        (BELOW.format(65537) + READ.format(65537), BELOW.format(65536) + READ.format(65536)),
        (
            rule(GLOBAL_LOAD, "(FLAT_LOAD_DWORD $base, $offset)"),
            rule(GLOBAL_LOAD, "(GLOBAL_LOAD_DWORD $base, $offset)"),
        ),
    ],
    "register-class": [
        (
            rule("(and i1:$x, i1:$y)", "(S_AND_B64 $x, $y)"),
            "let WaveSizePredicate = isWave64 in " + rule("(and i1:$x, i1:$y)", "(S_AND_B64 $x, $y)"),
        )
    ],
    "upper-bits": [(widening("ISD::TRUNCATE"), widening("ISD::CopyFromReg", "ISD::TRUNCATE"))],
    "unused-fragment": [(BELOW.format(8) + AND, BELOW.format(8) + SHIFT.format("Good", 8))],
    "coverage-gap": [
        (
            rule(uniform("and"), "(S_AND_B32 $x, $y)"),
            rule(uniform("and"), "(S_AND_B32 $x, $y)")
            + rule(divergent("and"), "(V_AND_B32_e64 $x, $y)", "V"),
        ),
        (
            BELOW.format(8) + SHIFT.format("Bad", 8),
            BELOW.format(8) + NEWER + SHIFT.format("Absent", 8) + AND,
        ),
    ],
}
PAIRS = [pytest.param(name, *pair, id=f"{name}-{n}") for name in CASES for n, pair in enumerate(CASES[name])]


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (tmp_path / "rules.td").write_text('include "AMDGPU.td"\n' + text.replace(">;", ">;\n"))
        return api.load(tmp_path / "rules.td")

    return loaded


def only(patterns, name):
    return patterns.lint(mcpu="gfx900" if name == "coverage-gap" else None, disable={*LINTS} - {name})


def picked(patterns, witness):
    try:
        code = patterns.select(witness.dag, mcpu=witness.mcpu, checks=api.Checks(verify=False)).code
    except CannotSelect:
        return {
            each.winner and each.winner.name
            for each in patterns.explain(witness.dag, "root", mcpu=witness.mcpu)
        }
    return {each.rule_name for each in code.instructions if "root" in each.covers}


def test_every_lint_has_a_case():
    assert CASES.keys() == LINTS.keys()


@pytest.mark.parametrize(("name", "faulty", "sound"), PAIRS)
def test_it_fires_on_the_fault_and_not_on_its_twin(load, name, faulty, sound):
    found = only(load(faulty), name)
    assert {each.lint for each in found} == {name}
    assert name == "unused-fragment" or "Bad" in [each.rule.name for each in found]
    assert only(load(sound), name) == []


@pytest.mark.parametrize(
    ("name", "winners"),
    [
        ("shadowed", {"First", "Second"}),
        ("ambiguous", {"First"}),
        ("coverage-gap", {None}),
    ],
)
def test_select_does_with_a_witness_what_the_finding_says(load, name, winners):
    for faulty, _ in CASES[name]:
        (found,) = only(patterns := load(faulty), name)
        (winner,) = picked(patterns, found.witness)
        assert winner in winners


def test_select_refuses_the_witness_of_a_divergent_scalar(load):
    for faulty, _ in CASES["divergent-scalar"]:
        (found,) = only(patterns := load(faulty), "divergent-scalar")
        with pytest.raises(CannotSelect, match="divergent value in a scalar register"):
            patterns.select(found.witness.dag, mcpu=found.witness.mcpu, checks=api.Checks(verify=False))


def test_a_shadowed_rule_names_the_rules_that_hide_it(load):
    (found,) = only(load(CASES["shadowed"][2][0]), "shadowed")
    assert [note.message for note in found.notes] == ["`First` is tried first", "`Second` is tried first"]


def test_a_fragment_that_a_neighbouring_file_names_is_used(load, tmp_path):
    (tmp_path / "other.td").write_text(SHIFT.format("Theirs", 8))
    assert only(load(BELOW.format(8) + AND), "unused-fragment") == []


def test_the_library_is_clean():
    assert api.load().lint() == []


def test_a_second_process_and_other_questions_change_no_finding_or_witness(load, tmp_path, monkeypatch):
    patterns = load(shifts(32, 16) + BELOW.format(8) + rule(f"(and {XY})", "(S_AND_B32 $x, $y)", "Scalar"))
    found = patterns.lint()
    assert {each.lint for each in found} == {"shadowed", "unused-fragment", "divergent-scalar"}
    assert patterns.lint(only=["Bad"]) == [each for each in found if each.lint == "shadowed"]
    monkeypatch.setattr("patsel.lint_driver._MANY_RULES", 1)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    assert api.load(tmp_path / "rules.td", cache=False).lint() == found


def test_the_formats_agree(load):
    found = load(shifts(32, 16) + BELOW.format(8)).lint()
    names = ["shadowed", "unused-fragment"]
    assert [result["ruleId"] for result in checked(spelled.as_sarif(found))["results"]] == names
    assert [each["lint"] for each in json.loads(spelled.as_json(found))["findings"]] == names
    assert spelled.as_text(found).endswith("2 findings: 1 shadowed, 1 unused-fragment\n")


@pytest.mark.parametrize(
    ("first", "second", "overlap"),
    [
        ("(sub (shl i32:$x, i32:$y), i32:$z)", "(sub i32:$x, (shl i32:$y, i32:$z))", True),
        ("(sub (shl i32:$x, i32:$y), i32:$z)", "(sub (shl i32:$x, i32:$y), i32:$y)", True),
        ("(sub (shl i32:$x, i32:$z), i32:$y)", "(sub i32:$x, (shl i32:$x, i32:$y))", True),
        # Only a value that is its own operand would match both.
        ("(sub i32:$x, (shl i32:$x, i32:$y))", "(sub (shl i32:$x, i32:$y), i32:$x)", False),
    ],
)
def test_repeated_operands_count_for_ambiguity_in_either_order(load, first, second, overlap):
    def written(source, opcode):
        last = "$z" if "$z" in source else "$x"
        return rule(source, f"({opcode}_U32_e64 $x, $y, {last})", opcode)

    rules = [written(first, "V_MIN3"), written(second, "V_MAX3")]
    for order in rules, rules[::-1]:
        assert bool(only(load("".join(order)), "ambiguous")) == overlap


def test_an_ambiguity_says_when_the_order_in_the_files_is_not_what_decides(load):
    rules = (
        rule(f"(mul ({op} {XY}), i32:$z)", "(V_MIN3_U32_e64 $x, $y, $z)", op.title()) for op in ("shl", "srl")
    )
    found = only(load("".join(rules)), "ambiguous")
    assert found and all("before a variant" in each.notes[0].message for each in found)


@pytest.mark.parametrize(("requires", "count"), [("", 1), (", Requires<[HasZbb]>", 0)])
def test_an_instruction_may_be_missing_in_a_target_of_ones_own(tmp_path, requires, count):
    bad = f"def Bad : Pat<(i32 (ctlz_zero_undef GPR:$a)), (CLZ $a)>{requires};"
    (path := tmp_path / "own.td").write_text(f'include "rv32.td"\n{bad}')
    found = only(api.load(path, include_dirs=[ROOT / "examples/rv32"]), "missing-instruction")
    assert [each.message for each in found] == ["`Bad` is enabled on rv32im, which has no CLZ"] * count


def test_the_scalar_instruction_that_is_named_is_the_one_with_the_divergent_value(load):
    bad = rule(f"(or {uniform('xor')}, i32:$z)", "(S_OR_B32 (S_XOR_B32 $x, $y), $z)")
    (found,) = only(load(bad), "divergent-scalar")
    assert "gives S_OR_B32" in found.message
