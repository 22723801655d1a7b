"""Emits real instructions, in the form and with the moves that make their operands legal most cheaply."""

import itertools
from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

from patsel.dag.assembly import CannotAssemble, IllegalOperand
from patsel.dag.code import Instruction
from patsel.targets.amdgpu.asm import code, sources
from patsel.targets.amdgpu.asm.code import (
    SPECIAL,
    MachineInstr,
    MachineOperand,
    Slice,
    Virtual,
    Words,
    is_divergent,
)
from patsel.targets.amdgpu.asm.copies import Copies, Place, move
from patsel.targets.amdgpu.asm.forms import forms
from patsel.targets.amdgpu.asm.isa import Bank, Isa, Real, RealOperand
from patsel.targets.amdgpu.asm.modifiers import scattered
from patsel.targets.amdgpu.subtargets import GFX10

# A string is a special register, and a number an immediate.
BuilderInput = Words | str | int


class _Choice(NamedTuple):
    """One way to give a source to an instruction."""

    operand: MachineOperand  # If the value must be moved first, a register that stands for the copy.
    place: Place | None = None
    cost: int = 0


def _splits_a_value(picked: Sequence[_Choice]) -> bool:
    """LLVM wants the first source of a division's scaling to be the same operand as one of the others."""
    return len({each.operand for each in picked}) > len({each.place and each.place.value for each in picked})


class Builder:
    def __init__(self, isa: Isa, reuse: bool = True) -> None:
        self.isa = isa
        self.ops: list[MachineInstr] = []
        self.copies = Copies(isa, self.ops, reuse)
        self.origin: Instruction | None = None
        self.divergent: Container[str] = ()  # The ids of the divergent nodes, while those are being lowered.
        self.read_again: Callable[[Words], int] = lambda value: 0  # How often later instructions read it.
        self._immediates: dict[tuple[object, ...], tuple[int, bool] | None] = {}

    def new(self, bank: Bank, size: int, divergent: bool = False) -> Slice:
        return Slice(Virtual(bank, size, self.isa.alignment(bank, size), divergent), 0, size)

    def real(self, opcode: str) -> Real:
        isa = self.isa
        real = isa.reals.get(opcode)
        if real is None:
            raise CannotAssemble(f"the library has no encoding of {opcode} for {isa.processor}", self.origin)
        if real.wave not in (0, isa.wave):
            raise CannotAssemble(f"{opcode} needs waves of {real.wave}, not of {isa.wave}", self.origin)
        return real

    def value(self, given: BuilderInput, size: int) -> Words:
        """An input as `size` words. A special register may be overwritten later, so it is copied now."""
        if isinstance(given, int) or given == "SGPR_NULL":
            return code.constant(given if isinstance(given, int) else 0, size)
        if isinstance(given, str):
            names = SPECIAL[given][:size]
            copy = self.new("s", len(names)).words
            self.ops += [move(self.isa, to, "s", n, self.origin) for to, n in zip(copy, names, strict=True)]
            given = copy
        return code.resized(given, size)

    def source(self, real: Real, desc: RealOperand, given: BuilderInput) -> Words:
        """The words that `real` reads for this input."""
        read = sources.extended(real, desc, given) if isinstance(given, int) else given
        return self.value(read, self.isa.size(desc))

    def placed(self, value: Words, bank: Bank) -> Slice:
        return self.copies.placed(Place(value, bank, self.isa.alignment(bank, len(value))), self.origin)

    def check_uniform(self, value: Words, opcode: str, name: str) -> None:
        if is_divergent(value):
            fault = "is divergent, but must be in scalar registers, which takes a loop over the lanes"
            raise IllegalOperand(opcode, name, fault, self.origin)

    def compute(self, opcode: str, **inputs: BuilderInput) -> Words:
        """Emit an instruction, and return its first result."""
        return code.words_of(self.emit(self.real(opcode), inputs)[0])

    def emit(
        self,
        real: Real,
        inputs: Mapping[str, BuilderInput],
        results: Sequence[Slice | str] = (),
        may_write_vcc: bool = False,
    ) -> list[Slice | str]:
        """Emit `real`. The first outputs go to `results`, the rest to new registers. Unset fields are 0.

        With `may_write_vcc`, a carry may come back in VCC.
        """
        op = self._unmoved(real, inputs) or self._with_moves(real, inputs, may_write_vcc)
        made = [*results]
        for number, desc in enumerate(op.real.outputs):
            if number >= len(results):
                made.append(self.new(desc.banks[0], self.isa.size(desc)))
            op.operands[desc.name] = result = made[number]
            if isinstance(result, Slice) and result.vreg.bank == "v" and self._diverges(inputs):
                result.vreg.divergent = True
        self.ops.append(op)
        return made if op.real is real else made + [self.isa.vcc] * (len(real.outputs) - len(op.real.outputs))

    def _diverges(self, inputs: Mapping[str, BuilderInput]) -> bool:
        for given in inputs.values():
            if isinstance(given, tuple) and is_divergent(given):
                return True
        return self.origin is not None and any(node in self.divergent for node in self.origin.covers[:1])

    def _unmoved(self, real: Real, inputs: Mapping[str, BuilderInput]) -> MachineInstr | None:
        """The usual case, in which `_cheapest` would take its first choice: each source can stay as it is."""
        op, isa = self._with_fields(real, inputs), self.isa
        operands, tuples, scalars = op.operands, [], int("VCC" in real.implicit_uses)
        if real.pseudo.startswith(("V_DIV_SCALE", "IMAGE_")):
            return None
        for desc in real.sources:
            given = inputs.get(desc.name, 0)
            if isinstance(given, tuple) and given and isinstance(first := given[0], Slice):
                if (bank := first.vreg.bank) not in desc.banks:
                    return None
                scalars += bank == "s"
                if len(given) == desc.words == 1 and not desc.even:
                    operands[desc.name] = first
                    continue
                place = Place(code.resized(given, isa.size(desc)), bank, isa.alignment_in(real, desc, bank))
                if (bank == "s" and code.in_vector(place.value)) or not (
                    found := self.copies.existing(place)
                ):
                    return None
                operands[desc.name] = found
                tuples.append(place)
            elif immediate := self._immediate(op, desc, given):
                operands[desc.name], is_literal = immediate
                scalars += is_literal
            else:
                return None
        if scalars > 1 and sources.excess(isa, op):
            return None
        for place in tuples:
            self.copies.placed(place, self.origin)
        return op

    def _immediate(self, op: MachineInstr, desc: RealOperand, given: BuilderInput) -> tuple[int, bool] | None:
        """The constant that the operand takes for this input, and whether it is a literal."""
        key = op.real.pseudo, desc.name, given, scattered(op).operands.get(f"{desc.name}_modifiers")
        if key not in self._immediates:
            found = None
            if isinstance(given, int) or all(isinstance(word, int) for word in given):
                number = code.number_of(self.source(op.real, desc, given))
                if number is not None and sources.takes(self.isa, scattered(op), desc, number):
                    found = number, not sources.inline(desc, number)
            self._immediates[key] = found
        return self._immediates[key]

    def _with_moves(
        self, real: Real, inputs: Mapping[str, BuilderInput], may_write_vcc: bool
    ) -> MachineInstr:
        op, choices = self._cheapest(real, inputs, may_write_vcc)
        for name, (operand, place, _) in choices.items():
            if place and isinstance(operand, int):
                self.copies.note_zero(place.value)
            elif place:
                if place.bank == "s":
                    self.check_uniform(place.value, real.pseudo, name)
                operand = self.copies.placed(place, self.origin)
            op.operands[name] = operand
        return op

    def _cheapest(
        self, real: Real, inputs: Mapping[str, BuilderInput], may_write_vcc: bool
    ) -> tuple[MachineInstr, dict[str, _Choice]]:
        """The form, with its fields set, and the choice for each source."""
        best: tuple[tuple[int, ...], MachineInstr, dict[str, _Choice]] | None = None
        breach, copies = None, dict[Place, Slice]()
        for form, given in forms(self.isa, real, inputs, may_write_vcc):
            op = self._with_fields(form, given)
            descs = {desc.name: desc for desc in form.sources}
            options = [self._choices(op, desc, given.get(name, 0), copies) for name, desc in descs.items()]
            for picked in itertools.product(*options):
                rank = self._rank(picked)
                if best and rank >= best[0]:
                    continue
                choices = dict(zip(descs, picked, strict=True))
                if form.pseudo.startswith("V_DIV_SCALE") and _splits_a_value(picked):
                    continue
                trial = op.with_fields(**{name: choice.operand for name, choice in choices.items()})
                if too_many := sources.excess(self.isa, trial):
                    breach = op.breach(too_many[0].name, too_many[1])
                elif rank[0] == 0:
                    return op, choices
                else:
                    best = rank, op, choices
        if best:
            return best[1:]
        assert breach
        raise breach

    def _rank(self, picked: Sequence[_Choice]) -> tuple[int, int, int]:
        """Fewest moves first. A vector copy serves any later reader, but those registers are dearer."""
        moves = {choice.place: choice.cost for choice in picked if choice.place and choice.cost}
        vector = [place.value for place in moves if place.bank == "v"]
        return sum(moves.values()), -sum(map(self.read_again, vector)), len(vector)

    def _with_fields(self, real: Real, inputs: Mapping[str, BuilderInput]) -> MachineInstr:
        op = MachineInstr(real, {}, self.origin)
        for desc in real.fields:
            given = inputs.get(desc.name, 0)
            if not isinstance(given, int):
                raise op.breach(desc.name, "must be an immediate, but is a register")
            op.operands[desc.name] = given
        return op

    def _choices(
        self, op: MachineInstr, desc: RealOperand, given: BuilderInput, copies: dict[Place, Slice]
    ) -> list[_Choice]:
        isa, found = self.isa, []
        if given == "SGPR_NULL":
            if desc.name == "soffset" and isa.level >= GFX10:
                return [_Choice("SGPR_NULL")]
        elif isinstance(given, str):
            is_carry = given == isa.vcc and not desc.words
            if is_carry or (desc.constants and len(SPECIAL[given]) == isa.size(desc)):
                found.append(_Choice(given))
        value = self.source(op.real, desc, given)
        number = code.number_of(value)
        if number is not None and sources.takes(isa, scattered(op), desc, number):
            found.append(_Choice(number, Place(value, "s")))
        for bank in desc.banks[:1] if code.in_vector(value) else sorted(desc.banks):
            place = Place(value, bank, isa.alignment_in(op.real, desc, bank))
            register = self.copies.existing(place) or copies.setdefault(place, self.new(bank, len(value)))
            found.append(_Choice(register, place, self.copies.cost(place)))
        return found
