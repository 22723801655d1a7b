"""Writes a combine's match as generic MIR, and finds its apply in what a combiner makes of that."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from patsel.refine.mir.combine_types import REPLACE, CombineTypes
from patsel.refine.verdict import Counterexample
from patsel.reproduce.function import NAME
from patsel.rules.mir import MirInstruction, MirOperand
from patsel.semantics.gisel.signature import size
from patsel.semantics.gisel.typings import Typing
from patsel.semantics.ir import Unspellable
from patsel.terms import mask

_LINE = re.compile(r"(?:(.*?) = )?((?:[a-z]+ )*)([A-Z]\w*) ?(.*?)(?: :: .*)?$")
_REGISTER = re.compile(r"%\w+")


class _Emitted(NamedTuple):
    position: int
    flags: Sequence[str]
    opcode: str
    operands: Sequence[str]


class MirFunction:
    """Raises `Unspellable`. Inputs are volatile loads and results volatile stores, on any target."""

    def __init__(self, types: CombineTypes, typing: Typing, found: Counterexample) -> None:
        self._types, self._typing, self._found = types, typing, found
        self._match = match = types.permutation.match
        self._lines = ["%_p:_(p0) = G_IMPLICIT_DEF"]
        self._registers: dict[str, str] = {}  # By operand.
        for instruction in match:
            self._write(instruction)
        for each in match[-1].defs:
            self._lines.append(
                f"G_STORE {self._registers[each.name]}, %_p :: (volatile store ({self._type(each)}))"
            )

    def text(self, is_legalized: bool) -> str:
        body = "".join(f"    {line}\n" for line in self._lines)
        legalized = "legalized: true\n" * is_legalized
        return f"---\nname: {NAME}\n{legalized}body: |\n  bb.0:\n{body}...\n"

    def _type(self, operand: MirOperand) -> str:
        type = self._typing[operand.name]
        return f"<{type.vector_length} x s{size(type)}>" if type.vector_length else f"s{type.bits}"

    def _define(self, operand: MirOperand) -> str:
        is_plain = re.fullmatch(r"[A-Za-z]\w*", operand.name, re.A)
        self._registers[operand.name] = f"%{operand.name}" if is_plain else f"%_t{len(self._registers)}"
        return f"{self._registers[operand.name]}:_({self._type(operand)})"

    def _flags(self, instruction: MirInstruction) -> list[str]:
        """Those that the match needs, and those that the counterexample sets."""
        label = f"${instruction.defs[0].name} is "
        free = (flag for flag in self._types.opcode(instruction).flags if label + flag in self._found.state)
        return [*dict.fromkeys([*instruction.flags, *free])]

    def _write(self, instruction: MirInstruction) -> None:
        if instruction.opcode == "G_CONSTANT":
            [result], [constant] = instruction.defs, instruction.uses
            given = int(self._found.inputs[constant.name], 16) if constant.value is None else constant.value
            self._constant(result, given)
            return
        has_registers = instruction.defs and all(each.name in self._typing for each in instruction.operands)
        if not has_registers or instruction.signature or self._types.opcode(instruction).has_effects:
            raise Unspellable(f"patsel can't write {instruction.opcode} as MIR")
        for each in instruction.uses:
            if each.name not in self._registers and each.value is not None:
                self._constant(each, each.value)
            elif each.name not in self._registers:
                self._lines.append(
                    f"{self._define(each)} = G_LOAD %_p :: (volatile load ({self._type(each)}))"
                )
        uses = ", ".join(self._registers[each.name] for each in instruction.uses)
        operation = " ".join([*self._flags(instruction), instruction.opcode, uses]).rstrip()
        self._lines.append(f"{', '.join(map(self._define, instruction.defs))} = {operation}")

    def _constant(self, operand: MirOperand, value: int) -> None:
        type = self._typing[operand.name]
        width, element = size(type), f"%_k{len(self._lines)}"
        half = 1 << (width - 1)
        text = f"G_CONSTANT i{width} {(value + half) % (2 * half) - half}"
        if type.vector_length:
            self._lines.append(f"{element}:_(s{width}) = {text}")
            text = f"G_BUILD_VECTOR {', '.join([element] * type.vector_length)}"
        self._lines.append(f"{self._define(operand)} = {text}")

    def applied(self, lines: Sequence[str]) -> list[int]:
        """The indices of the lines that the apply built, with the root's flags. Empty if it didn't run."""
        stores: list[_Emitted] = []
        makers: dict[str, _Emitted] = {}
        for index, line in enumerate(lines):
            if parts := _LINE.match(line):
                emitted = _Emitted(index, parts[2].split(), parts[3], parts[4].split(", "))
                makers |= dict.fromkeys(_REGISTER.findall(parts[1] or ""), emitted)
                stores += [emitted] * (emitted.opcode == "G_STORE")
        root, built = self._match[-1], {out.name: each for each in self._types.built for out in each.defs}
        found: set[int] = set()

        def is_same(ours: MirOperand, text: str) -> bool:
            register = next(iter(_REGISTER.findall(text)), "")
            theirs, made = makers.get(register), built.get(ours.name)
            if made and made.opcode in (REPLACE, "COPY"):
                return is_same(made.uses[0], text)
            if theirs and theirs.opcode == "COPY":
                return is_same(ours, theirs.operands[0])
            if made and made.opcode == "G_CONSTANT":
                ours, made = made.uses[0], None
            if ours.value is not None:
                return theirs is not None and is_literal(ours.value, theirs)
            if made is None:
                return register == self._registers.get(ours.name)
            if theirs is None or theirs.opcode != made.opcode or len(theirs.operands) < len(made.uses):
                return False
            found.add(theirs.position)
            has_flags = {*made.flags, *self._flags(root)} <= {*theirs.flags}
            return has_flags and all(map(is_same, made.uses, theirs.operands))

        def is_literal(value: int, theirs: _Emitted) -> bool:
            if theirs.opcode == "G_BUILD_VECTOR":
                return all(is_same(MirOperand("", value=value), each) for each in theirs.operands)
            text = theirs.operands[0].replace("true", "1").replace("false", "0")
            number = re.fullmatch(r"i(\d+) (-?\d+)", text) if theirs.opcode == "G_CONSTANT" else None
            return number is not None and not (int(number[2]) ^ value) & mask(int(number[1]))

        stored = [each.operands[0] for each in stores]
        if len(stored) != len(root.defs) or not all(map(is_same, root.defs, stored)):
            return []
        return sorted(found) or [each.position for each in stores]
