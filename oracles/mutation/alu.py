"""Small changes to an ALU rule, each of which may make it wrong."""

import difflib
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from oracles.mutation.edits import Edit, in_result, instructions, with_changes
from patsel.cxx.facts import Ask, Fact, Translation
from patsel.refine.case import Claim
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import Entry, Instruction, Kind
from patsel.rules.walk import walk
from patsel.semantics.target import Target
from patsel.terms import postorder, substitute, variables

KINDS = ("opcode", "operand order", "immediate", "guard")
# A guard that tests only these facts affects speed or register banks, never a value.
_HINTS = {Ask.DIVERGENT, Ask.ONE_USE, Ask.NODE_ONE_USE, Ask.NO_USE}


class Mutant(NamedTuple):
    kind: str
    change: str
    claim: Claim


def _signature(instruction: Instruction) -> object:
    inputs = tuple(operand.name for operand in instruction.inputs)
    return instruction.name[0], len(instruction.outputs), inputs, instruction.implicit_uses


class Mutator:
    def __init__(self, target: Target, usable: Callable[[str], bool], seed: int) -> None:
        """`usable` says which instructions may replace another that has the same operands."""
        self._rules = target.rules
        self._guards = Guards(target.rules, target.selection.environment)
        self._rng = random.Random(seed)
        self._alike: dict[object, list[str]] = defaultdict(list)
        for name in sorted(filter(usable, self._rules.instructions)):
            self._alike[_signature(self._rules.instructions[name])].append(name)

    def claim(self, entry: Entry) -> Claim:
        transforms = (tree for _, tree in walk(entry.result) if tree.kind is Kind.TRANSFORM)
        return (
            entry,
            self._guards.conditions(entry),
            {t: self._guards.immediate(entry, t) for t in transforms},
        )

    def mutants(self, entry: Entry) -> Iterator[Mutant]:
        """Yield one random mutant of each kind that applies to the entry."""
        for kind, changes in zip(KINDS, (self._opcodes, self._orders, self._immediates), strict=False):
            if options := list(changes(entry)):
                change, changed = self._rng.choice(options)
                yield Mutant(kind, change, self.claim(changed))
        _, conditions, made = self.claim(entry)
        if guards := [(at, *each) for at, old in enumerate(conditions) for each in self._weakened(old)]:
            at, change, new = self._rng.choice(guards)
            yield Mutant("guard", change, (entry, [*conditions[:at], *new, *conditions[at + 1 :]], made))

    def _opcodes(self, entry: Entry) -> Iterator[Edit]:
        for path, tree, old in instructions(self._rules, entry):
            others = [name for name in self._alike[_signature(old)] if name != tree.op]
            # Prefer an instruction with the same predicates, so that some processor still has it, and with a
            # similar name, which makes the subtlest mistake.
            peers = [name for name in others if self._rules.instructions[name].predicates == old.predicates]
            for name in difflib.get_close_matches(tree.op, peers or others, n=4, cutoff=0):
                yield f"{tree.op} to {name}", in_result(entry, path, op=name)

    def _orders(self, entry: Entry) -> Iterator[Edit]:
        for path, tree, instruction in instructions(self._rules, entry):
            names = [operand.name for operand in instruction.inputs]
            sources = [names.index(name) for name in ("src0", "src1", "src2") if name in names]
            if tree.op == "REG_SEQUENCE":
                sources = list(range(1, len(tree.operands), 2))
            for a, b in ((a, b) for a in sources for b in sources if a < b):
                operands = list(tree.operands)
                operands[a], operands[b] = operands[b], operands[a]
                if operands[a] != operands[b]:
                    yield (
                        f"operands {a} and {b} of {tree.op}",
                        in_result(entry, path, operands=tuple(operands)),
                    )

    def _immediates(self, entry: Entry) -> Iterator[Edit]:
        for side in ("source", "result"):
            root = getattr(entry, side)
            for path, tree in walk(root):
                # Skip defaulted operands other than i1: most are fields that only the assembler uses.
                if tree.kind is Kind.INT and (not tree.default or tree.types == ("i1",)):
                    width = self._rules.types[tree.types[0]].bits if tree.types else 32
                    value = tree.value ^ 1 << self._rng.randrange(min(width, max(tree.value.bit_length(), 2)))
                    changed = structs.replace(entry, **{side: with_changes(root, path, value=value)})
                    yield f"{tree.value} to {value} in the {side}", changed

    def _weakened(self, old: Condition) -> Iterator[tuple[str, list[Condition]]]:
        meaning = old.meaning
        if old.kind != "guard" or not isinstance(meaning, Translation):
            return
        if {Fact.of(variable).ask for variable in variables(meaning.value)} <= _HINTS:
            return
        yield f"{old.name} dropped", []
        yield f"{old.name} negated", [replace(old, meaning=replace(meaning, value=~meaning.value))]
        if bounds := [term for term in postorder([meaning.value]) if term.is_const and term.width > 1]:
            bound = self._rng.choice(bounds)
            value = substitute(meaning.value, {bound: bound + 1})
            yield (
                f"{bound.value} in {old.name} raised by 1",
                [replace(old, meaning=replace(meaning, value=value))],
            )
