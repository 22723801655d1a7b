"""A change to one rule changes few lines of a generated matcher."""

import difflib

import pytest

from oracles.generated_matchers import run
from oracles.matchers import load
from oracles.tools import tool
from patsel.codegen import cpp, generate
from patsel.matcher import Matcher
from patsel.semantics.selection import Selection

HEAD = """
include "llvm/Target/Target.td"
def R0 : Register<"r0">;
def GPR : RegisterClass<"T", [i32], 32, (add R0)>;
def TInstrInfo : InstrInfo;
def T : Target { let InstructionSet = TInstrInfo; }
class Op : Instruction {
  let OutOperandList = (outs GPR:$d);
  let InOperandList = (ins GPR:$a, GPR:$b);
}
class Range<int low> : ImmLeaf<i32, "return Imm > " # low # " && Imm < 4096 || Imm == -1;">;
"""
OPERATORS = ["add", "and", "mul", "or", "sdiv", "shl", "smax", "smin", "sra", "srl", "sub", "udiv", "xor"]
RULES = [
    line
    for number, op in enumerate(OPERATORS)
    for line in (
        f"def R_{op} : Op; def I_{op} : Op; def above_{number} : Range<{number}>;",
        f"def Plain_{op} : Pat<({op} i32:$a, i32:$b), (R_{op} $a, $b)>;",
        f"def Small_{op} : Pat<({op} i32:$a, above_{number}:$b), (I_{op} $a, (R_{op} $b, (i32 {number})))>;",
    )
]
# Each is inserted before most of the rules, and sorts before most of them.
ADDED = {
    "rule": "def New : Pat<(and (sub i32:$a, i32:$b), i32:$b), (R_add $b, $a)>;",
    "guard, instruction": "def A : Op; def a : Range<99>; def New : Pat<(add a:$a, a:$b), (A $a, $b)>;",
}


def generated(path, rules):
    path.write_text(HEAD + "\n".join(rules))
    matcher = Matcher(load(path), Selection())
    return {lang: generate(matcher, lang).files for lang in ("cpp", "python")}


def changed_lines(before, after):
    assert before.keys() == after.keys()
    diffs = (difflib.unified_diff(before[n].split("\n"), after[n].split("\n"), n=0) for n in before)
    return [line for diff in diffs for line in [*diff][2:] if line[0] != "@"]


@pytest.mark.parametrize("added", ADDED)
def test_one_rule_changes_few_lines(tmp_path, monkeypatch, added):
    """Read backwards, each diff is that of removing the rule."""
    monkeypatch.setattr(cpp, "_LINES_IN_A_FILE", 300)
    before = generated(tmp_path / "rules.td", RULES)
    after = generated(tmp_path / "rules.td", [*RULES[:3], ADDED[added], *RULES[3:]])
    assert "rules_4.cpp" in before["cpp"]
    assert "guard_above_7(" in before["cpp"]["rules_1.cpp"]
    for lang in before:
        changed = changed_lines(before[lang], after[lang])
        assert 0 < len(changed) <= 40, "\n".join(changed)


def test_moving_the_rules_down_changes_nothing(tmp_path):
    assert generated(tmp_path / "rules.td", RULES) == generated(tmp_path / "rules.td", ["", *RULES])


def test_a_rule_may_have_the_name_of_a_part_of_the_api(tmp_path):
    rules = [each.replace("Plain_add", "name").replace("Plain_or", "count") for each in RULES]
    for name, text in generated(tmp_path / "rules.td", rules)["cpp"].items():
        (tmp_path / name).write_text(text)
    done = run(tool("g++"), "-std=c++17", "-fsyntax-only", tmp_path / "rules_1.cpp")
    assert done.returncode == 0, done.stderr
