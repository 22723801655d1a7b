"""What patsel says that an instruction does: its meaning, run as a proof runs it, on whole registers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from oracles.qemu.isa import Isa, Location
from patsel.rules.model import Meaning, Operand, ValueType
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, Place, World
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.semantics.rounding import ROUNDING_LABEL
from patsel.semantics.target import Target
from patsel.semantics.values import LABEL
from patsel.terms import Program, Term, const, ite, mask, var

WINDOW = 48  # The bytes of memory that each run has, around those that it accesses.
MEMORY, WINDOW_ADDRESS, BRANCH, LANDING = "(memory)", "(its address)", "(branch)", "(landing)"
UNDEFINED = "(undefined)"

Row = dict[str, int]


class Slot(NamedTuple):
    name: str
    type: ValueType
    location: Location | None  # None for an immediate or a label.
    operand: Operand | None = None  # None for an implicit register.


class _WindowEffects(Effects):
    def contents(self) -> Term:
        found = var(MEMORY, 8 * WINDOW)
        for access in self.accesses:
            if access.written is not None:
                shift, ones = self._shift(access.place), found.like(mask(8 * access.size))
                found = found & ~(ones << shift) | access.written.zext(found.width) << shift
        return found

    def _shift(self, place: Place) -> Term:
        return (place.address - var(WINDOW_ADDRESS, 64)).zext(8 * WINDOW) * 8

    def _current(self, place: Place, size: int) -> Term:
        return self.contents().lshr(self._shift(place)).zext(8 * size)


class Model:
    """Raises `Unsupported` if the meaning can't be evaluated."""

    def __init__(self, target: Target, isa: Isa, meaning: Meaning) -> None:
        self.instruction = instruction = target.rules.instructions[meaning.head.op]
        context = ProofContext(Machine())
        effects = _WindowEffects(World(context))
        interpreter = Interpreter(target, effects)
        types = [each.types[0] for each in meaning.head.operands]
        operands = {each.name: each for each in (*instruction.outputs, *instruction.inputs)}
        numbers = {name: [*operands].index(instruction.tied.get(name, name)) for name in operands}

        def slot(operand: Operand, name: str) -> Slot:
            type = interpreter.type(name)
            held = None if type is LABEL else isa.register(operand, type, numbers[operand.name])
            return Slot(operand.name, type, held, operand)

        def whole(name: str, location: Location) -> Slot:
            return Slot(name, ValueType(f"i{location.bits}", "int", location.bits), location)

        explicit = [*map(slot, instruction.inputs, types)]
        flags = [whole(*each) for each in isa.flags(instruction).items()]
        self.inputs = [*explicit, *flags]
        self.outputs = [*map(slot, instruction.outputs, meaning.head.types), *flags]
        if rounding := isa.rounding_mode(instruction):
            location, modes = rounding
            self.inputs.append(whole(location.text, location._replace(values=[*modes])))
            mode = const(0, context.float_modes.rounding_bits)
            for held, key in modes.items():
                mode = ite(var(location.text, location.bits).eq(held), mode.like(key), mode)
            context.fix_input(ROUNDING_LABEL, mode)

        def given(each: Slot) -> Register | Immediate:
            if each.location is None:
                return Immediate(var(LANDING if each.type is LABEL else each.name, each.type.bits))
            return Register(context, each.name, var(each.name, each.location.bits))

        physical = {each.name: given(each) for each in flags}
        run = Execution(effects, target.rules, instruction, [*map(given, explicit)], physical)
        results = interpreter.execute(run, types, meaning.head.types)
        results += [
            Register(context, name, run.defined[name]) if name in run.defined else held
            for name, held in physical.items()
        ]
        terms = {s.name: held.read(s.location.bits) for s, held in zip(self.outputs, results, strict=True)}
        taken, destination = effects.exit
        # A branch to another place gives 2, which the program never reports.
        terms[BRANCH] = ite(taken, ite(destination.eq(var(LANDING, 64)), const(1, 8), 2), 0)
        terms |= {MEMORY: effects.contents(), UNDEFINED: run.undefined}
        self._names, self._program = [*terms], Program([*terms.values()])
        self.is_uninterpreted = bool(effects.events)
        self.accesses, self.branches = effects.accesses, effects.branches
        # The address that a run must aim at its window, or at its landing.
        aimed = [each.place.address for each in effects.accesses] + [to for _, to in effects.branches]
        self.address = Program(aimed[:1]) if aimed else None

    def run(self, rows: Sequence[Row]) -> list[tuple[Row, Row]]:
        """For each row, the outputs by name, and masks of their bits that the meaning leaves open."""
        free = [each.name for each in self._program.variables if rows and each.name not in rows[0]]
        fills = [dict.fromkeys(free, fill) for fill in ((0, -1) if free else (0,))]
        runs = [zip(*self._program.run_all([row | fill for row in rows]), strict=True) for fill in fills]
        return [
            (self._named(pair[0]), self._named([a ^ b for a, b in zip(pair[0], pair[-1], strict=True)]))
            for pair in zip(*runs, strict=True)
        ]

    def aim(self, row: Row, address: int) -> Mapping[str, int] | None:
        """A new value for one register, with which the access or the branch goes to `address`."""
        assert self.address is not None
        known = {each.name: 0 for each in self.address.variables} | row
        if self.address.run(known) == [address]:
            return {}
        for each in (each for each in self.inputs if each.location and each.operand):
            (rest,) = self.address.run(known | {each.name: 0})
            change = {each.name: address - rest & mask(each.location.bits)}
            if self.address.run(known | change) == [address]:
                return change
        return None

    def _named(self, values: Sequence[int]) -> Row:
        return dict(zip(self._names, values, strict=True))
