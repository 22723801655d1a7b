"""Small changes to a rule's result: two operands swapped, another opcode, or another literal."""

import difflib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from patsel.hints.fields import held
from patsel.rules.model import Entry, Instruction, Kind, Operand, Tree
from patsel.rules.show import show
from patsel.rules.walk import Path, walk
from patsel.semantics import pseudo
from patsel.semantics.target import Target
from patsel.terms import mask

_OPCODES = 20  # How many other opcodes are tried in place of one.


@dataclass(frozen=True)
class Edit:
    text: str
    # Each change names the node of the result that it applies to by its path.
    opcodes: tuple[tuple[Path, str], ...] = ()
    swaps: tuple[tuple[Path, int, int], ...] = ()
    literals: tuple[tuple[Path, int], ...] = ()

    def apply(self, entry: Entry) -> Entry:
        return replace(entry, result=self._changed(entry.result, ()))

    def _changed(self, tree: Tree, path: Path) -> Tree:
        operands = [self._changed(operand, (*path, n)) for n, operand in enumerate(tree.operands)]
        for a, b in (swap[1:] for swap in self.swaps if swap[0] == path):
            operands[a], operands[b] = operands[b], operands[a]
        op, value = dict(self.opcodes).get(path, tree.op), dict(self.literals).get(path, tree.value)
        return replace(tree, op=op, value=value, operands=tuple(operands))

    def hint(self, entry: Entry) -> str:
        return f"holds with {self.text}: {show(_as_written(self.apply(entry).result))}"


def _as_written(tree: Tree) -> Tree:
    return replace(tree, operands=tuple(_as_written(each) for each in tree.operands if not each.default))


def _brief(tree: Tree) -> str:
    return f"`({tree.op} ...)`" if tree.kind is Kind.INSTRUCTION and tree.operands else f"`{show(tree)}`"


def _signature(instruction: Instruction) -> object:
    """A key that is equal for instructions that can replace each other in a result."""
    sides = instruction.outputs, instruction.inputs
    slots = (tuple(slot.register_class or slot.record for slot in side) for side in sides)
    effects = instruction.may_load, instruction.may_store, instruction.has_side_effects
    return *slots, instruction.variadic, instruction.implicit_defs, effects


def _distance(name: str, other: str) -> tuple[int, float]:
    ours, theirs = name.split("_"), other.split("_")
    return len(set(ours) ^ set(theirs)), -difflib.SequenceMatcher(None, name, other).ratio()


class Edits:
    def __init__(self, target: Target) -> None:
        self._rules = target.rules
        self._alike: dict[object, list[str]] = defaultdict(list)
        for name, instruction in target.rules.instructions.items():
            if name not in pseudo.INSTRUCTIONS:
                self._alike[_signature(instruction)].append(name)

    def of(self, entries: Sequence[Entry]) -> Iterator[Edit]:
        """The single edits of the rule that has these entries, likeliest first."""
        entry = entries[0]
        if any(show(other.result) != show(entry.result) for other in entries):
            return
        before = self._cut_literals(entry.result)
        yield from (
            edit for edit in self._of(entry) if self._cut_literals(edit.apply(entry).result) <= before
        )

    def _cut_literals(self, result: Tree) -> set[tuple[str, int, int]]:
        """The literals that their fields can't hold, each with its instruction and its place there."""
        return {
            (tree.op, index, operand.value)
            for _, tree in walk(result)
            for index, operand in enumerate(tree.operands if tree.kind is Kind.INSTRUCTION else ())
            if operand.kind is Kind.INT and self._fitted(tree.op, index, operand.value) != operand.value
        }

    def _fitted(self, instruction: str, index: int, value: int) -> int:
        """What the operand's field keeps of a constant."""
        field = held(self._rules, instruction, index)
        if field is None or value in field:
            return value
        size = 1 << (field.stop - field.start).bit_length() - 1
        return (value - field.start) % size + field.start

    def _of(self, entry: Entry) -> Iterator[Edit]:
        instructions = {path: tree for path, tree in walk(entry.result) if tree.kind is Kind.INSTRUCTION}
        leaves = (tree for _, tree in walk(entry.source) if tree.kind is Kind.NODE and not tree.operands)
        constants = {name for tree in leaves for name in tree.names}
        for path, tree in instructions.items():
            yield from self._swaps(path, tree, constants)
        yield from self._opcodes(instructions)
        written = [tree.value for _, tree in walk(entry.source) if tree.kind is Kind.INT]
        for path, tree in instructions.items():
            yield from self._literals(path, tree, written)

    def _swaps(self, path: Path, tree: Tree, constants: set[str]) -> Iterator[Edit]:
        instruction = self._rules.instructions[tree.op]
        slots = dict(enumerate(() if instruction.variadic else instruction.inputs))
        names = [slot.name for slot in slots.values()]

        def fits(index: int, to: int) -> bool:
            operand, other = tree.operands[index], tree.operands[to]
            if operand.default or Kind.SYMBOL in (operand.kind, other.kind):
                return False
            if index not in slots or to not in slots:
                return operand.types == other.types
            if not slots[to].register_class and operand.types != other.types:
                return False
            is_constant = operand.kind in (Kind.INT, Kind.TRANSFORM) or bool(constants & set(operand.names))
            return self._takes(slots[to], slots[index], is_constant)

        for a, b in itertools.combinations(range(len(tree.operands)), 2):
            if not (fits(a, b) and fits(b, a)) or tree.operands[a] == tree.operands[b]:
                continue
            text = f"{_brief(tree.operands[a])} and {_brief(tree.operands[b])} swapped"
            # Swap an operand's companions with it, such as `src0_modifiers` with `src0`.
            companions = [
                (n, names.index(twin))
                for n, name in enumerate(names if b < len(names) else ())
                if name.startswith(f"{names[a]}_") and (twin := names[b] + name[len(names[a]) :]) in names
            ]
            if companions and all(fits(m, n) and fits(n, m) for m, n in companions):
                yield Edit(text, swaps=((path, a, b), *((path, m, n) for m, n in companions)))
            yield Edit(text, swaps=((path, a, b),))

    def _takes(self, slot: Operand, former: Operand, is_constant: bool) -> bool:
        """Whether a value can move from `former` to `slot`. Other types could give unproved entries."""
        if not slot.register_class or not former.register_class:
            return slot.register_class == former.register_class
        if is_constant and slot.record == slot.register_class and former.record != former.register_class:
            return False
        new, old = (self._rules.register_classes[each.register_class] for each in (slot, former))
        return new.bits == old.bits and set(new.types) == set(old.types)

    def _opcodes(self, instructions: Mapping[Path, Tree]) -> Iterator[Edit]:
        names = dict.fromkeys(tree.op for tree in instructions.values() if tree.op not in pseudo.INSTRUCTIONS)
        for name in names:
            paths = [path for path, tree in instructions.items() if tree.op == name]
            alike = (each for each in self._alike[_signature(self._rules.instructions[name])] if each != name)
            for other in sorted(alike, key=lambda other: _distance(name, other))[:_OPCODES]:
                yield Edit(f"`{other}` for `{name}`", opcodes=tuple((path, other) for path in paths))
                for path in paths if len(paths) > 1 else ():
                    yield Edit(f"`{other}` for one `{name}`", opcodes=((path, other),))

    def _literals(self, path: Path, tree: Tree, written: Sequence[int]) -> Iterator[Edit]:
        slots = self._rules.instructions[tree.op].inputs
        for index, operand in enumerate(tree.operands):
            if operand.kind is not Kind.INT or operand.default or tree.op in pseudo.INSTRUCTIONS:
                continue
            bits = (self._rules.types[operand.types[0]].bits if operand.types else 0) or 32
            old, seen = operand.value, {operand.value & mask(bits)}
            near = (0, 1, old - 1, old + 1, *written, old * 2, old // 2, old ^ 2, old ^ 4, old ^ 8, -old)
            for wanted in (*near, (old ^ 1 << bits - 1) & mask(bits), -1):
                new = self._fitted(tree.op, index, wanted)
                if -(1 << bits - 1) <= new <= mask(bits) and new & mask(bits) not in seen:
                    seen.add(new & mask(bits))
                    what = f"`{slots[index].name}`" if index < len(slots) else f"operand {index}"
                    text = f"{new if abs(new) < 256 else hex(new)} as {what} of `{tree.op}`"
                    yield Edit(text, literals=(((*path, index), new),))
