"""Small changes to a rule's result: two operands swapped, another opcode, or another literal."""

import difflib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from patsel.rules.model import Entry, Instruction, Kind, Operand, Tree
from patsel.rules.show import show
from patsel.rules.walk import Path, walk
from patsel.semantics import pseudo
from patsel.semantics.target import Target
from patsel.terms import mask

_OPCODES = 20  # How many others are tried in the place of one.


@dataclass(frozen=True)
class Edit:
    words: str
    # Each applies to one instruction of the result, by its path.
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
        return f"holds with {self.words}: {show(_as_written(self.apply(entry).result))}"


def _as_written(tree: Tree) -> Tree:
    return replace(tree, operands=tuple(_as_written(each) for each in tree.operands if not each.default))


def _brief(tree: Tree) -> str:
    return f"`({tree.op} ...)`" if tree.kind is Kind.INSTRUCTION and tree.operands else f"`{show(tree)}`"


def _signature(instruction: Instruction) -> object:
    """Instructions that share it fit the same places in a result."""
    ports = (
        tuple(port.register_class or port.record for port in side)
        for side in (instruction.outputs, instruction.inputs)
    )
    effects = instruction.may_load, instruction.may_store, instruction.has_side_effects
    return *ports, instruction.variadic, instruction.implicit_defs, effects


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
        """Each is one change to the text of the rule that has these entries, the likeliest first."""
        entry = entries[0]
        if any(show(other.result) != show(entry.result) for other in entries):
            return
        placed = {path: tree for path, tree in walk(entry.result) if tree.kind is Kind.INSTRUCTION}
        constants = {
            name
            for _, tree in walk(entry.source)
            if tree.kind is Kind.NODE and not tree.operands
            for name in tree.names
        }
        for path, tree in placed.items():
            yield from self._swaps(path, tree, constants)
        yield from self._opcodes(placed)
        written = [tree.value for _, tree in walk(entry.source) if tree.kind is Kind.INT]
        for path, tree in placed.items():
            yield from self._literals(path, tree, written)

    def _swaps(self, path: Path, tree: Tree, constants: set[str]) -> Iterator[Edit]:
        instruction = self._rules.instructions[tree.op]
        ports = dict(enumerate(() if instruction.variadic else instruction.inputs))
        names = [port.name for port in ports.values()]

        def fits(index: int, to: int) -> bool:
            operand, other = tree.operands[index], tree.operands[to]
            if operand.default or Kind.SYMBOL in (operand.kind, other.kind):
                return False
            if index not in ports or to not in ports:
                return operand.types == other.types
            if not ports[to].register_class and operand.types != other.types:
                return False
            is_constant = operand.kind in (Kind.INT, Kind.TRANSFORM) or bool(constants & set(operand.names))
            return self._takes(ports[to], ports[index], is_constant)

        for a, b in itertools.combinations(range(len(tree.operands)), 2):
            if not (fits(a, b) and fits(b, a)) or tree.operands[a] == tree.operands[b]:
                continue
            words = f"{_brief(tree.operands[a])} and {_brief(tree.operands[b])} swapped"
            # An operand such as `src0_modifiers` belongs to `src0`.
            companions = [
                (n, names.index(twin))
                for n, name in enumerate(names if b < len(names) else ())
                if name.startswith(f"{names[a]}_") and (twin := names[b] + name[len(names[a]) :]) in names
            ]
            if companions and all(fits(m, n) and fits(n, m) for m, n in companions):
                yield Edit(words, swaps=((path, a, b), *((path, m, n) for m, n in companions)))
            yield Edit(words, swaps=((path, a, b),))

    def _takes(self, port: Operand, former: Operand, is_constant: bool) -> bool:
        """Both must hold the same types, or TableGen might give the rule forms that weren't proved."""
        if not port.register_class or not former.register_class:
            return port.register_class == former.register_class
        if is_constant and port.record == port.register_class and former.record != former.register_class:
            return False
        new, old = (self._rules.register_classes[each.register_class] for each in (port, former))
        return new.bits == old.bits and set(new.types) == set(old.types)

    def _opcodes(self, placed: Mapping[Path, Tree]) -> Iterator[Edit]:
        for name in dict.fromkeys(tree.op for tree in placed.values() if tree.op not in pseudo.INSTRUCTIONS):
            paths = [path for path, tree in placed.items() if tree.op == name]
            alike = (each for each in self._alike[_signature(self._rules.instructions[name])] if each != name)
            for other in sorted(alike, key=lambda other: _distance(name, other))[:_OPCODES]:
                yield Edit(f"`{other}` for `{name}`", opcodes=tuple((path, other) for path in paths))
                for path in paths if len(paths) > 1 else ():
                    yield Edit(f"`{other}` for one `{name}`", opcodes=((path, other),))

    def _literals(self, path: Path, tree: Tree, written: Sequence[int]) -> Iterator[Edit]:
        ports = self._rules.instructions[tree.op].inputs
        for index, operand in enumerate(tree.operands):
            if operand.kind is not Kind.INT or operand.default or tree.op in pseudo.INSTRUCTIONS:
                continue
            bits = (self._rules.types[operand.types[0]].bits if operand.types else 0) or 32
            old, seen = operand.value, {operand.value & mask(bits)}
            near = (0, 1, old - 1, old + 1, *written, old * 2, old // 2, old ^ 2, old ^ 4, old ^ 8, -old)
            for new in (*near, (old ^ 1 << bits - 1) & mask(bits), -1):
                if -(1 << bits - 1) <= new <= mask(bits) and new & mask(bits) not in seen:
                    seen.add(new & mask(bits))
                    what = f"`{ports[index].name}`" if index < len(ports) else f"operand {index}"
                    words = f"{new if abs(new) < 256 else hex(new)} as {what} of `{tree.op}`"
                    yield Edit(words, literals=(((*path, index), new),))
