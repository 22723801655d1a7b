"""Rules that give an operand a register of the wrong size or bank, or name a subregister that it lacks."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from patsel.cxx.facts import Ask, Fact
from patsel.legality.matching import Fault, Matching
from patsel.rules.model import Kind, SubRegIndex, Tree
from patsel.rules.walk import Path
from patsel.semantics.legality import Facts, Storage, Violation
from patsel.terms import TRUE


class _Placement(NamedTuple):
    """One kind of register in which a value of the result may be held."""

    storage: Storage
    origin: str  # How a message names the value.
    path: Path | None = None  # The path of the source's value whose divergence decides the storage.


def faults(matching: Matching) -> Iterator[Fault]:
    machines = matching.context.machines
    for found, mask in machines.partition(functools.partial(_trace, matching), matching.present):
        yield from (fault._replace(machines=mask) for fault in found)


def _trace(matching: Matching, facts: Facts) -> tuple[Fault, ...]:
    tracer = _Tracer(matching, facts)
    tracer.root(matching.entry.result, matching.written.source.types)
    return tuple(tracer.faults)


class _Tracer:
    """Follows each value through a rule's result, and collects the faults on one machine."""

    def __init__(self, matching: Matching, facts: Facts) -> None:
        self.faults: list[Fault] = []
        self._matching = matching
        self._facts = facts
        self._rules = matching.context.rules
        self._legality = matching.context.legality

    def root(self, result: Tree, types: Sequence[str]) -> None:
        """Checks that the result ends up in the registers of its type, where other rules expect it."""
        held = self._value(result)
        wanted = self._of_type(types[0]) if types and not self._matching.entry.output_order else ()
        for each in held if wanted else ():
            # A copy may change the bank, so compare with the size that the type has in the result's bank.
            own = next((way for way in wanted if set(way.banks) & set(each.storage.banks)), wanted[0])
            slot = Storage(own.bits, own.banks if len(wanted) == 1 else "")
            if misfit := self._legality.result_violation(each.storage, slot):
                self._fault("result", f"leaves its {types[0]} result in {each.origin}", each, misfit)

    def _fault(self, subject: str, message: str, held: _Placement | None, misfit: Violation) -> None:
        condition = TRUE
        if held and held.path is not None and held.storage.divergent is not None:
            condition = Fact(Ask.DIVERGENT, held.path).term.eq(int(held.storage.divergent))
        message = f"{message}{{on}}: {misfit.words}"
        self.faults.append(Fault(subject, message, 0, misfit.words, condition, misfit.repair))

    def _of_type(self, type: str) -> tuple[Storage, ...]:
        return self._legality.storage_of_type(self._rules.types[type], self._facts)

    def _of_class(self, name: str) -> Storage | None:
        registers = self._rules.register_classes.get(name)
        return self._legality.storage_of_class(registers, self._facts) if registers else None

    def _part(self, tree: Tree) -> SubRegIndex | None:
        part = self._rules.subregisters.get(tree.op) if tree.kind is Kind.SYMBOL else None
        return part if part and part.bits > 0 and part.offset >= 0 else None

    def _give(self, held: Iterable[_Placement], wanted: Storage | None, subject: str, place: str) -> None:
        for each in held:
            if wanted and (misfit := self._legality.copy_violation(each.storage, wanted)):
                self._fault(subject, f"gives {each.origin} to {place}", each, misfit)

    def _value(self, tree: Tree) -> list[_Placement]:
        """The registers that a tree's value may be in. Empty for an immediate, or if they are unknown."""
        if tree.kind is Kind.REGISTER:
            storage = self._legality.storage_of_register(tree.op)
            return [_Placement(storage, tree.op)] if storage else []
        if tree.kind is Kind.VALUE:
            return self._of_source(tree)
        if tree.kind is not Kind.INSTRUCTION:
            return []
        match tree.op, tree.operands:
            case "COPY", (value,):
                return self._value(value)
            case "COPY_TO_REGCLASS", (value, registers):
                storage = self._of_class(registers.op)
                self._give(self._value(value), storage, tree.op, f"a copy to {registers.op}")
                return [_Placement(storage, f"a {registers.op}")] if storage else []
            case "EXTRACT_SUBREG", (value, index):
                return self._extract(self._value(value), self._part(index))
            case "INSERT_SUBREG", (whole, value, index):
                return self._insert(tree, self._value(whole), [(value, index)])
            case "SUBREG_TO_REG", (*_, value, index):
                return self._insert(tree, [], [(value, index)])
            case "REG_SEQUENCE", (registers, *rest):
                storage = self._of_class(registers.op)
                held = [_Placement(storage, f"a {registers.op}")] if storage else []
                return self._insert(tree, held, [*zip(rest[::2], rest[1::2], strict=False)])
        instruction = self._rules.instructions[tree.op]
        for operand, value in zip(instruction.inputs, tree.operands, strict=False):
            if value.kind is not Kind.INT:
                wanted, held = self._of_class(operand.register_class), self._value(value)
                if wanted and wanted.banks == "S":  # A divergent value there is a finding of its own.
                    held = [each for each in held if not each.storage.divergent]
                place = f"operand `{operand.name}` of {tree.op}"
                self._give(held, wanted, f"{tree.op} {operand.name}", place)
                if self._is_outside(value, operand.register_class):
                    misfit = Violation(f"{operand.register_class} doesn't hold it")
                    self._fault(f"{tree.op} {operand.name}", f"gives {value.op} to {place}", None, misfit)
        made = next((each.register_class for each in instruction.outputs), "")
        return [_Placement(storage, f"the {made} of {tree.op}")] if (storage := self._of_class(made)) else []

    def _is_outside(self, value: Tree, registers: str) -> bool:
        """No copy is made of a hard-wired register. In another class, its number means another one."""
        classes = self._rules.hardwired.get(value.op) if value.kind is Kind.REGISTER else None
        return bool(classes and registers and registers not in classes)

    def _of_source(self, tree: Tree) -> list[_Placement]:
        matching = self._matching
        path = matching.path_of(tree)
        if path is None or (part := matching.nodes.get(path)) is None or matching.context.is_constant(part):
            return []
        if part.kind is Kind.NODE and self._rules.operators[part.op].opcode.startswith("ISD::Target"):
            return []  # A symbol, which goes into the instruction as it is.
        # LLVM doesn't check the type written on a ComplexPattern's output, so trust only the matched type.
        if not part.types or (matching.is_output(path) and part.types != matching.nodes[path[:-1]].types):
            return []
        return [_Placement(each, f"`${tree.names[0]}`", path) for each in self._of_type(part.types[0])]

    def _extract(self, held: list[_Placement], part: SubRegIndex | None) -> list[_Placement]:
        if part is None:
            return []
        found = []
        for each in held:
            origin = f"the {part.name} of {each.origin}"
            if self._has(each, part, "EXTRACT_SUBREG", f"takes {origin}"):
                storage = self._legality.storage_of_part(each.storage, part)
                found.append(each._replace(storage=storage, origin=origin))
        return found

    def _has(self, held: _Placement, part: SubRegIndex, instruction: str, message: str) -> bool:
        if reason := self._legality.why_no_subregister(held.storage, part):
            self._fault(f"{instruction} {part.name}", message, held, Violation(reason))
        return not reason

    def _insert(
        self, tree: Tree, whole: list[_Placement], parts: list[tuple[Tree, Tree]]
    ) -> list[_Placement]:
        if not whole and tree.types:  # With no known class, the result has its type's size, in any bank.
            sizes = {each.bits for each in self._of_type(tree.types[0])}
            whole = [_Placement(Storage(max(sizes)), f"a value of {tree.types[0]}")] if sizes else []
        taken = 0
        for value, index in parts:
            part, wanted = self._part(index), None
            for each in whole if part else ():
                assert part
                if self._has(each, part, tree.op, f"sets the {part.name} of {each.origin}"):
                    # A value of the source takes the bank of whatever is inserted, so any bank will do.
                    wanted = Storage(part.bits, "" if each.path is not None else each.storage.banks)
            held = self._value(value)
            if tree.op == "INSERT_SUBREG":  # LLVM's machine verifier lets it insert a 16-bit register.
                held = [each for each in held if each.storage.bits != 16]
            subject, place = f"{tree.op} {index.op}", f"the {index.op} of {tree.op}"
            self._give(held, wanted, subject, place)
            if part and self._is_wider(value, part):
                misfit = Violation(f"that part has only {part.bits} bits")
                self._fault(subject, f"gives a value of {value.types[0]} to {place}", None, misfit)
            bits = (1 << part.bits) - 1 << part.offset if part else 0
            if taken & bits:
                self._fault(subject, f"sets {index.op}", None, Violation("its parts overlap"))
            taken |= bits
        return whole

    def _is_wider(self, value: Tree, part: SubRegIndex) -> bool:
        """Where the target doesn't say which registers hold a type, they have at least its bits."""
        type = self._rules.types.get(next(iter(value.types), ""))
        if type is None or self._of_type(type.name) or part.word not in ("", self._matching.entry.word):
            return False
        return type.bits > part.bits
