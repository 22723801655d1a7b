"""Checks a sample of the errors in LLVM's AMDGPU back end with `llc -verify-machineinstrs` and `llvm-mc`.

Each rule's result is printed as machine IR for the first processor that its finding names. That shows that
the code is illegal there, and not that some IR leads to the rule.
"""

import argparse
import random
import sys
from pathlib import Path

from msgspec.structs import replace

from benchmarks.mutation import llvm
from benchmarks.mutation.lowering import Lowering
from patsel import api
from patsel.analysis.legality.checker import Checker
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.targets import target_for

_HALF_MOVE = "V_MOV_B16_t16_e64"
_ZERO = Tree(Kind.INT)


class _Alone(Lowering):
    """Takes a rule as findings do: whether or not an earlier one outranks it."""

    def _reached(self, entry: Entry) -> set[str]:
        return {machine.name for machine in self._subtargets.enabled(entry)}


def _read_as_half(rules: RuleSet, entry: Entry) -> Entry:
    """The verifier doesn't compare the sizes in a copy, so an instruction must read a 16-bit result."""
    types = entry.source.types
    if not types or rules.types[types[0]].bits != 16 or _HALF_MOVE not in rules.instructions:
        return entry
    return replace(entry, result=Tree(Kind.INSTRUCTION, _HALF_MOVE, types[:1], (_ZERO, entry.result, _ZERO)))


def _given(rules: RuleSet, tree: Tree, subject: str, value: int) -> Tree:
    """With this constant as the operand that `subject` names. The printer would give it 0."""
    if tree.kind is not Kind.INSTRUCTION:
        return tree
    names = [f"{tree.op} {each.name}" for each in rules.instructions[tree.op].inputs]
    operands = [_given(rules, each, subject, value) for each in tree.operands]
    if subject in names:
        operands[names.index(subject)] = Tree(Kind.INT, value=value)
    return replace(tree, operands=tuple(operands))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", type=Path, help="llvm/lib/Target/AMDGPU")
    parser.add_argument("tools", type=Path, help="the directory with that version's llc and llvm-mc")
    parser.add_argument("--count", type=int, default=30, help="errors to pick, each from another line")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rules = api.load(arguments.backend).rule_set
    target = target_for(rules)
    checker = Checker(target)
    witnessed = Checker(target, lints=["operand-range"], witnesses=True)
    by_line: dict[tuple[str, int], list[tuple[int, api.Finding]]] = {}
    for index in range(len(rules.rules)):
        for each in checker.findings(index):
            if each.level == "error":
                by_line.setdefault((each.span.file, each.span.line), []).append((index, each))
    pick = random.Random(arguments.seed)
    sample = [
        pick.choice(by_line[line])
        for line in pick.sample(sorted(by_line), min(arguments.count, len(by_line)))
    ]
    tools = llvm.Tools(str(arguments.tools / "llc"), str(arguments.tools / "llvm-mc"))
    confirmed = 0
    for index, finding in sample:
        cause = finding.causes[0]
        subtargets = llvm.Subtargets(target, cause.processors[:1])
        entries = [entry for entry in (*rules.entries, *rules.repeats) if entry.rule == index][:1]
        if cause.subject == "result" and "16-bit one" in finding.message:
            entries = [_read_as_half(rules, entry) for entry in entries]
            subtargets.machines = [each for each in subtargets.machines if each.name.endswith("true16")]
        if "out of range" in finding.message and (witness := witnessed.findings(index)[0].witness):
            constants = [int(node["value"], 16) for node in witness.dag["nodes"] if "value" in node]
            first = entries[0]
            entries = [
                replace(first, result=_given(rules, first.result, cause.subject, k)) for k in constants
            ]
        complaint = next(filter(None, _Alone(rules, subtargets, tools)(entries)), None)
        confirmed += complaint is not None
        print(f"{finding.message}\n  {complaint or 'NOT CONFIRMED'}", flush=True)
    print(f"{confirmed} of {len(sample)} errors are confirmed, picked from {len(by_line)} lines")
    return int(10 * confirmed < 9 * len(sample))


if __name__ == "__main__":
    sys.exit(main())
