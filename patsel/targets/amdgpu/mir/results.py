"""Puts a function's result where its calling convention wants it."""

import math
import re
from collections.abc import Iterator, Mapping

from patsel.dag.assembly import CannotAssemble
from patsel.dag.code import Instruction
from patsel.dag.model import Memory
from patsel.dag.parts import Part
from patsel.targets.amdgpu.asm.code import MachineOperand, Words
from patsel.targets.amdgpu.asm.isa import Bank
from patsel.targets.amdgpu.asm.lower import Lowering
from patsel.targets.amdgpu.conventions import GRAPHICS
from patsel.targets.amdgpu.memory.spaces import PRIVATE
from patsel.targets.amdgpu.mir.frame import Frame, register
from patsel.targets.amdgpu.mir.signature import Leaf, Signature, registers

# A shader returns any other type, a double too, in scalar registers.
_IN_VECTOR = re.compile(r"(v\d+)?f(16|32)|bf16")
_SHADER_LIMITS = {"s": 44, "v": 136}
_BUDGETS = ("amdgpu-num-vgpr", "amdgpu-waves-per-eu")
_STORES = {1: "BYTE", 2: "SHORT", 4: "DWORD"}
_REACH = 2048  # Every private store can add an offset below this.


def is_in_memory(frame: Frame, signature: Signature) -> bool:
    """Whether the caller passes an address for the result."""
    count = sum(registers(part) for leaf in signature.result for part in leaf.parts)
    if frame.is_entry or not count:
        return False
    is_graphics = frame.convention == GRAPHICS
    if count > (136 if is_graphics else 32) or (is_graphics and signature.function.result.in_register):
        return True
    if count > (24 if any(each in frame.attributes for each in _BUDGETS) else 64):
        raise CannotAssemble(
            f"whether a result of {count} words is returned in registers depends on llc's budget of them"
        )
    return False


def _returning(name: str, mem: Memory | None = None) -> Instruction:
    return Instruction("", (), (), 0, "result", (name,), mem=mem)


class Results:
    def __init__(self, lowering: Lowering, frame: Frame, signature: Signature, roots: Mapping[str, Words]):
        self._lowering, self._frame, self._signature, self._roots = lowering, frame, signature, roots
        self._build = lowering.build

    def _words(self, part: Part) -> Words:
        value, self._build.origin = self._roots[part.name], _returning(part.name)
        if part.type == "i1":
            return self._build.compute("V_CNDMASK_B32_e64", src0=0, src1=1, src2=value)
        return value[: registers(part)]

    def in_registers(self) -> dict[str, MachineOperand]:
        """By the name of each register."""
        placed: dict[str, MachineOperand] = {}
        counts = {"s": 0, "v": 0}
        for leaf in self._signature.result:
            bank: Bank = "s" if self._frame.is_shader and not _IN_VECTOR.fullmatch(leaf.type) else "v"
            for word in (word for part in leaf.parts for word in self._words(part)):
                if counts[bank] == _SHADER_LIMITS[bank]:
                    raise CannotAssemble("the shader's result doesn't fit in its registers")
                placed[register(bank, counts[bank])] = self._build.placed((word,), bank)
                counts[bank] += 1
        return placed

    def store(self, address: Words) -> None:
        build, flat = self._build, self._frame.has_flat_scratch
        descriptor = {} if flat else {"srsrc": self._lowering.entering("s", 0, 4)}
        bases = {0: address}
        for leaf in self._signature.result:
            for offset, size, value in self._pieces(leaf):
                far, near = offset - offset % _REACH, offset % _REACH
                if far not in bases:
                    bases[far] = build.compute("V_ADD_U32_e64", src0=far, src1=address)
                build.origin = _returning(leaf.parts[0].name, Memory(PRIVATE, size, f"i{8 * size}"))
                opcode = f"SCRATCH_STORE_{_STORES[size]}" if flat else f"BUFFER_STORE_{_STORES[size]}_OFFEN"
                build.emit(
                    build.real(opcode), {"vdata": value, "vaddr": bases[far], "offset": near, **descriptor}
                )

    def _pieces(self, leaf: Leaf) -> Iterator[tuple[int, int, Words]]:
        """The offset, the size and the value of each aligned store."""
        fields: list[tuple[int, int, Words]] = [
            (part.offset + 32 * n, min(32, part.bits - 32 * n), (word,))
            for part in leaf.parts
            for n, word in enumerate(self._words(part))
        ]
        done, end = 0, -(-sum(fields[-1][:2]) // 8)
        while done < end:
            aligned = math.gcd(4, self._signature.function.result.align, leaf.offset + done)
            size = min(aligned, 1 << (end - done).bit_length() - 1)
            yield leaf.offset + done, size, self._gathered(fields, 8 * done, 8 * size)
            done += size

    def _gathered(self, fields: list[tuple[int, int, Words]], low: int, bits: int) -> Words:
        """The `bits` from `low` up, given the first bit, the width and the register of each field."""
        build, found = self._build, None
        for start, width, value in fields:
            first, last = max(start, low), min(start + width, low + bits)
            if first >= last:
                continue
            if first > start or last - first < bits:
                value = build.compute("V_BFE_U32_e64", src0=value, src1=first - start, src2=last - first)
            if found:
                value = build.compute("V_LSHL_OR_B32_e64", src0=value, src1=first - low, src2=found)
            found = value
        assert found
        return found
