"""Loads a kernel's arguments from the kernarg segment."""

import bisect
from collections.abc import Iterator, Sequence

from patsel.dag.model import Memory
from patsel.dag.parts import Part
from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand, Program, Slice, Virtual, Words
from patsel.targets.amdgpu.asm.liveness import words
from patsel.targets.amdgpu.asm.lower import Lowering
from patsel.targets.amdgpu.memory.spaces import CONSTANT
from patsel.targets.amdgpu.mir.arguments import bind, fetching, is_read
from patsel.targets.amdgpu.mir.frame import Frame
from patsel.targets.amdgpu.mir.signature import Signature, registers

_SEGMENT_ALIGN = 16
_GRID_SIZES = 36  # The bytes before the arguments, if the triple names no system.
_LOAD_SIZES = (1, 2, 4, 8, 16)


def _loads(needed: Sequence[int], end: int, sizes: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The start and the size of a few loads that cover the sorted words `needed`, and stay below `end`."""
    done = 0
    while done < len(needed):
        options = []
        for size in sizes:
            # An even start keeps 64-bit values in aligned pairs.
            start = needed[done] if size == 1 else min(needed[done], end - size) & ~1
            count = bisect.bisect_left(needed, start + size) - done
            if start >= 0 and 4 * count >= size:
                options.append((count, -size, start))
        count, size, start = max(options)
        done += count
        yield start, -size


class KernelArguments:
    """The code reads one long register that stands for the segment. Then only what it reads is loaded."""

    def __init__(self, lowering: Lowering, frame: Frame, signature: Signature, pointer: int) -> None:
        self._lowering, self._pointer = lowering, pointer
        self._base, size = 0 if frame.system else _GRID_SIZES, 0
        # A wide load may not fit in the scalar registers that such a kernel is allowed.
        self._sizes = _LOAD_SIZES[:2] if "amdgpu-num-sgpr" in frame.attributes else _LOAD_SIZES
        self._offsets: dict[Part, int] = {}
        for parameter, leaves in signature.parameters:
            size += -size % parameter.align
            self._offsets |= {p: size + leaf.offset + p.offset // 8 for leaf in leaves for p in leaf.parts}
            size += parameter.size
        align = max((parameter.align for parameter, _ in signature.parameters), default=1)
        frame.info |= {"explicitKernArgSize": size, "maxKernArgAlign": align}
        self.implicit_offset = self._base + size + -size % (8 if frame.system == "amdhsa" else 4)
        # Up to the next multiple of the segment's alignment, a load can't reach another page.
        self._segment = Virtual("s", (size + -(self._base + size) % _SEGMENT_ALIGN) // 4, 1)

    def run(self) -> None:
        for part, offset in self._offsets.items():
            if is_read(self._lowering, part):
                self._lowering.build.origin = fetching(part.name)
                sizes = (min(32, part.bits - 32 * n) for n in range(registers(part)))
                value = tuple(self._word(offset + 4 * n, bits)[0] for n, bits in enumerate(sizes))
                bind(self._lowering, part, value)

    def _word(self, offset: int, bits: int) -> Words:
        """A word whose low `bits` are those at a byte offset."""
        build, (index, shift) = self._lowering.build, divmod(8 * offset, 32)
        low: Words = (Slice(self._segment, index, 1),)
        low = build.compute("S_LSHR_B32", src0=low, src1=shift) if shift else low
        if shift + bits <= 32:
            return low
        high = build.compute("S_LSHL_B32", src0=(Slice(self._segment, index + 1, 1),), src1=32 - shift)
        return build.compute("S_OR_B32", src0=low, src1=high)

    def with_loads(self, program: Program) -> Program:
        read = words(operand for op in program.ops for operand in op.operands.values())
        needed = sorted({word.start for word in read if word.vreg is self._segment})
        pointer, loads = Slice(Virtual("s", 2, 2, fixed=self._pointer), 0, 2), []
        for start, size in _loads(needed, self._segment.size, self._sizes):
            real = self._lowering.build.real(f"S_LOAD_DWORD{f'X{size}' * (size > 1)}_IMM")
            offset = self._base + 4 * start
            align = (offset | _SEGMENT_ALIGN) & -(offset | _SEGMENT_ALIGN)
            operands: dict[str, MachineOperand] = {
                "sdst": Slice(self._segment, start, size),
                "sbase": pointer,
            }
            origin = fetching("kernarg segment", Memory(CONSTANT, align, "i32"))
            loads.append(MachineInstr(real, operands | {"offset": offset, "cpol": 0}, origin))
        return program._replace(ops=loads + program.ops)
