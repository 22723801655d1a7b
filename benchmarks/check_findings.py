"""Checks a sample of the errors in LLVM's AMDGPU back end with `llc -verify-machineinstrs` and `llvm-mc`.

Each rule's result is printed as machine IR for the first processor that its finding names. This confirms that
the code is illegal there, not that some IR reaches the rule. An error from the tools counts only if it is
about the fault that the finding names.
"""

import argparse
import itertools
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from subprocess import CompletedProcess

from msgspec.structs import replace

from oracles.amdgpu import mir
from oracles.mutation import llvm
from oracles.mutation.lowering import INSTRUCTION, OPTIONS, form_of
from patsel import api
from patsel.cxx.facts import Ask, Fact, Translation
from patsel.legality.checker import Checker
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import walk
from patsel.semantics.context import Machine
from patsel.targets import target_for

_NO_ENCODING = re.compile("doesn't have a target-specific version|instruction not supported on this GPU")
_BAD_REGISTER = re.compile(r"Bad machine code: (.*(?i:reg).*) \*\*\*\n(?:- [fb].*\n)*- instruction: (.*)")
_ANY_REGISTER = Tree(Kind.VALUE, types=("iPTR",), names=("input",))  # Printed with its operand's class.
_UNPRINTABLE = "no machine IR can be printed"


def _first_error(complaint: str) -> str:
    found = re.search(r"(?:error|Bad machine code): (.*?)(?: \*\*\*)?$", complaint, re.M)
    return found[1] if found else "llc crashes"


def _find(result: Tree, instruction: str) -> Tree:
    return next(tree for _, tree in walk(result) if tree.op == instruction)


def _with_operand(rules: RuleSet, tree: Tree, subject: str, value: int) -> Tree:
    """Return `tree` with `value` in the operand that `subject` names, as "INSTRUCTION operand"."""
    if tree.kind is not Kind.INSTRUCTION:
        return tree
    names = [f"{tree.op} {each.name}" for each in rules.instructions[tree.op].inputs]
    operands = [_with_operand(rules, each, subject, value) for each in tree.operands]
    if subject in names:
        operands[names.index(subject)] = Tree(Kind.INT, value=value)
    return replace(tree, operands=tuple(operands))


class Oracle:
    def __init__(self, rules: RuleSet, tools: llvm.Tools) -> None:
        self._rules, self._tools, self._target = rules, tools, target_for(rules)
        self._guards = llvm.Subtargets(self._target).guards
        self._witnessed = Checker(self._target, lints=["operand-range"], witnesses=True)

    def confirmation(self, index: int, finding: api.Finding) -> str:
        """Return LLVM's error for the finding's first cause, or "" if it reports none."""
        cause = finding.causes[0]
        subtargets = llvm.Subtargets(self._target, cause.processors[:1])
        named = [each for each in subtargets.machines if f" on {each.name}" in finding.message][-1:]
        entries = [each for each in (*self._rules.entries, *self._rules.repeats) if each.rule == index]
        check = {"missing-instruction": self._missing, "operand-range": self._out_of_range}
        for machine in named or subtargets.machines:
            # A rule has an entry for each hardware mode.
            enabled = [each for each in entries if machine in subtargets.enabled(each)][:1]
            for entry, divergent in itertools.product(enabled, (False, True)):
                known = {Fact(Ask.DIVERGENT, path): int(divergent) for path, _ in walk(entry.source)}
                if llvm.may_hold(subtargets.own_guards(entry), machine, known):
                    found = check.get(finding.lint, self._register_mismatch)(
                        entry, cause.subject, machine, divergent
                    )
                    if complaint := next(found, ""):
                        return f"on {machine.name}: {complaint}"
        return ""

    def _missing(self, entry: Entry, subject: str, machine: Machine, divergent: bool) -> Iterator[str]:
        """Yield confirmations that `machine` lacks the instruction, which is lowered alone.

        `llc` often just crashes, which counts only if the same code passes on another processor.
        """
        pairs = zip(
            self._rules.instructions[subject].inputs, _find(entry.result, subject).operands, strict=True
        )
        operands = tuple(
            _ANY_REGISTER if operand.register_class else Tree(Kind.INT, value=spelled.value)
            for operand, spelled in pairs
        )
        result = Tree(Kind.INSTRUCTION, subject, (), operands)
        alone = replace(entry, source=_ANY_REGISTER, result=result, output_order=(0,))

        def errors_on(on: Machine) -> str:
            return self._lower(self._body(alone, on, divergent), on)

        if (complaint := errors_on(machine)) and complaint != _UNPRINTABLE:
            yield from _NO_ENCODING.findall(complaint)
            others = (each for name in reversed(llvm.PROCESSORS) for each in self._target.machines_of(name))
            yield from (
                f"{_first_error(complaint)}, and not on {each.name}" for each in others if not errors_on(each)
            )

    def _out_of_range(self, entry: Entry, subject: str, machine: Machine, divergent: bool) -> Iterator[str]:
        """Yield confirmations: the tools accept 0 in the operand, but reject or truncate the witness."""
        name, _, operand = subject.partition(" ")
        tree, inputs = _find(entry.result, name), self._rules.instructions[name].inputs
        spelled = dict(zip((each.name for each in inputs), tree.operands, strict=False)).get(operand)

        def lines(value: int) -> Sequence[str]:
            given = replace(entry, result=_with_operand(self._rules, entry.result, subject, value))
            return self._body(given, machine, divergent)

        witness = self._witnessed.findings(entry.rule)[0].witness
        if not spelled or not witness or self._lower(lines(0), machine):
            return
        constants = [int(node["value"], 16) for node in witness.dag["nodes"] if "value" in node]
        for value in [spelled.value] if spelled.kind is Kind.INT else constants:
            if spelled.kind is Kind.TRANSFORM:
                made = self._guards.immediate(entry, spelled)
                assert isinstance(made.meaning, Translation)
                value = llvm.evaluate(made.meaning.value, machine, {Fact(Ask.VALUE, made.path): value}).value
            if complaint := self._lower(lines(value), machine):
                yield f"{_first_error(complaint)}, with {value} and not with 0"
            printed = re.findall(rf" {operand}:(-?\d+)", self._llc(lines(value), machine).stdout)
            yield from (f"llc cuts {value} down to {each}" for each in printed if (int(each) - value) % 2**32)

    def _register_mismatch(
        self, entry: Entry, subject: str, machine: Machine, divergent: bool
    ) -> Iterator[str]:
        """Yield confirmations of a register mismatch.

        `llc` must name the operand's instruction or the result's copy, or succeed once the subregister is
        removed.
        """
        name, _, part = subject.partition(" ")
        lines = self._body(entry, machine, divergent)
        complaint = self._lower(lines, machine, assemble=False)
        if name == "result":
            yield from re.findall(r"illegal .*copy", complaint)
        elif name == "EXTRACT_SUBREG" and complaint:
            whole = [re.sub(rf"(COPY %\d+)\.{part}$", r"\1", line) for line in lines]
            if not self._lower(whole, machine, assemble=False):
                yield f"{_first_error(complaint)}, and not without {part}"
        else:
            found = _BAD_REGISTER.findall(complaint)
            yield from (f"{why}: {instruction}" for why, instruction in found if name in instruction)

    def _body(self, entry: Entry, machine: Machine, divergent: bool) -> Sequence[str]:
        try:
            return mir.body(self._rules, entry, form_of(machine, divergent))
        except mir.Unprintable:
            return ()

    def _llc(self, lines: Sequence[str], machine: Machine) -> CompletedProcess[str]:
        return llvm.run(llvm.llc_command(self._tools, machine, *OPTIONS), mir.function("f", tuple(lines)))

    def _lower(self, lines: Sequence[str], machine: Machine, assemble: bool = True) -> str:
        """Return the errors of `llc` and, with `assemble`, of `llvm-mc`; "" if there are none."""
        if not lines:
            return _UNPRINTABLE
        done = self._llc(lines, machine)
        if assemble and done.returncode == 0:
            chosen = [
                f"-triple={llvm.TRIPLE}",
                f"-mcpu={machine.processor}",
                f"-mattr={llvm.features(machine)}",
            ]
            done = llvm.run([self._tools.mc, *chosen], "\n".join(INSTRUCTION.findall(done.stdout)))
        return done.stderr if done.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", type=Path, help="llvm/lib/Target/AMDGPU")
    parser.add_argument("tools", type=Path, help="the directory with that version's llc and llvm-mc")
    parser.add_argument("--count", type=int, default=30, help="errors to pick, each from another line")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rules = api.load(arguments.backend).rule_set
    checker = Checker(target_for(rules))
    by_line: dict[tuple[str, int], list[tuple[int, api.Finding]]] = {}
    for index in range(len(rules.rules)):
        for each in checker.findings(index):
            if each.level == "error":
                by_line.setdefault((each.span.file, each.span.line), []).append((index, each))
    pick = random.Random(arguments.seed)
    lines = pick.sample(sorted(by_line), min(arguments.count, len(by_line)))
    oracle = Oracle(rules, llvm.Tools(str(arguments.tools / "llc"), str(arguments.tools / "llvm-mc")))
    picked: Counter[str] = Counter()
    confirmed: Counter[str] = Counter()
    for index, finding in (pick.choice(by_line[line]) for line in lines):
        complaint = oracle.confirmation(index, finding)
        picked[finding.lint] += 1
        confirmed[finding.lint] += bool(complaint)
        print(f"{finding.message}\n  {complaint or 'NOT CONFIRMED'}", flush=True)
    print(", ".join(f"{lint}: {confirmed[lint]} of {count}" for lint, count in picked.items()))
    print(f"{confirmed.total()} of {len(lines)} errors are confirmed, picked from {len(by_line)} lines")
    return int(10 * confirmed.total() < 9 * len(lines))


if __name__ == "__main__":
    sys.exit(main())
