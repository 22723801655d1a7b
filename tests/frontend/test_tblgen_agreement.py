"""The entries equal llvm-tblgen's, for small targets and for random rules."""

import copy
import random

import pytest
from msgspec.structs import replace

from oracles.tblgen_patterns import compare
from tests.frontend.support import TARGETS, on_llvm, tblgen

FEATURES = ["fragments", "inference", "operands", "variants", "modes"]


def agreed(file, version=22):
    """Assert that patsel's entries equal llvm-tblgen's, and return their number."""
    oracle = tblgen(file, version)
    assert oracle.returncode == 0, oracle.stderr
    comparison = compare(on_llvm(file, version), oracle.stdout)
    assert comparison.differences() == []
    return comparison.expected


@pytest.mark.parametrize("feature", FEATURES)
def test_feature(feature):
    assert agreed(TARGETS / f"{feature}.td") > 5


@pytest.mark.parametrize(("version", "features"), [(14, FEATURES[:-1]), (19, FEATURES[:-1]), (19, ["modes"])])
def test_older_includes(version, features, tmp_path):
    file = tmp_path / "all.td"
    file.write_text("".join(f'include "{feature}.td"\n' for feature in features))
    assert agreed(file, version) > 5


def test_the_comparison_notices_each_kind_of_difference():
    file = TARGETS / "variants.td"
    rules, output = on_llvm(file), tblgen(file).stdout
    first, *rest = rules.entries

    def differences(entries):
        changed = copy.copy(rules)
        changed.entries = entries
        return compare(changed, output).differences()

    assert len(differences(rest)) == 1
    assert len(differences([first, first, *rest])) == 1
    assert len(differences([replace(first, complexity=0), *rest])) == 2
    assert len(differences([replace(first, predicates=("HasFast",)), *rest])) == 2
    assert len(differences([replace(first, source=replace(first.source, types=("i8",))), *rest])) == 2
    assert len(differences([replace(first, result=replace(first.result, op="OP1")), *rest])) == 2
    assert any("comes before" in difference for difference in differences(rules.entries[::-1]))


class RandomRule:
    """A rule that is well typed by construction, at i32."""

    BINARY = ("add", "and", "or", "xor", "mul", "sub", "smin", "OneUse<add>", "OneUse<and>", "swapped_sub")

    def __init__(self, chance):
        self.chance = chance
        self.spellings = {}

    def leaf(self):
        if self.chance.random() < 0.15:
            return f"(i32 {self.chance.choice([0, 1, 3, -1, 255])})"
        name = f"${self.chance.choice('abcde')}"
        spelling = self.chance.choice(["GPR", "GPR", "i32", "Source", "Known", "Small", "imm"])
        return f"(i32 {self.spellings.setdefault(name, spelling)}:{name})"

    def source(self, depth):
        match self.chance.choice(["binary"] * 6 + ["shift", "unary", "three"]):
            case "binary":
                op, count = self.chance.choice(self.BINARY), 2
            case "shift":
                op, count = self.chance.choice(["shl", "shift_right"]), 2
            case "unary":
                op, count = self.chance.choice(["not", "ineg", "ctpop"]), 1
            case _:
                op, count = "select", 3
        deeper = [depth > 0 and self.chance.random() < 0.5 for _ in range(count)]
        operands = ", ".join(self.source(depth - 1) if each else self.leaf() for each in deeper)
        return f"(i32 (ctpop {operands}))" if op == "ctpop" else f"({op} {operands})"

    def __str__(self):
        source = self.source(2)
        result, *others = self.chance.sample(sorted(self.spellings), len(self.spellings)) or ["(MOVI 0)"]
        for name in others:
            result = f"({self.chance.choice(['OP2', 'ALT2'])} {result}, {name})"
        predicates = self.chance.choice(["", "", "HasFast", "HasFast, HasWide"])
        settings = (
            f"Predicates = [{predicates}]<Predicate>, AddedComplexity = {self.chance.choice([0, 0, 0, 3])}"
        )
        return f"let {settings} in def : Pat<{source}, (OP1 {result})>;"


@pytest.mark.parametrize("seed", [1, 2])
def test_random_rules(seed, tmp_path):
    chance = random.Random(seed)
    file = tmp_path / "random.td"
    file.write_text(
        "\n".join(['include "fragments.td"', *(str(RandomRule(chance)) for _ in range(300))]) + "\n"
    )
    assert agreed(file) > 600
