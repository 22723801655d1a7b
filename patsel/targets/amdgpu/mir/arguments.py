"""Fetches a function's arguments from where its calling convention puts them."""

import re
from collections.abc import Iterator

from patsel.dag.assembly import CannotAssemble
from patsel.dag.code import Instruction
from patsel.dag.function import Function, Parameter
from patsel.dag.model import Memory
from patsel.dag.parts import Part
from patsel.targets.amdgpu.asm.code import MachineInstr, MachineOperand, Slice, Words
from patsel.targets.amdgpu.asm.isa import Bank
from patsel.targets.amdgpu.asm.lower import Lowering
from patsel.targets.amdgpu.conventions import DISPATCH, GRAPHICS, IMPLICIT_ARGUMENTS
from patsel.targets.amdgpu.memory.spaces import PRIVATE
from patsel.targets.amdgpu.mir.frame import Frame, input_name
from patsel.targets.amdgpu.mir.signature import Leaf, Signature, registers
from patsel.targets.amdgpu.subtargets import GFX12

PROLOGUE = "argument"  # Stands for a rule's name in the instructions that fetch one.
_EXTENDED = re.compile(r"i(\d+) .*(zero|sign)ext")
_PIXEL_INPUTS = 16
# Bits of a pixel shader's input mask.
_PERSPECTIVE, _INTERPOLATED, _POSITION_W = 0xF, 0x7F, 1 << 11


def fetching(name: str, mem: Memory | None = None) -> Instruction:
    return Instruction("", (), (), 0, PROLOGUE, (name,), mem=mem)


def is_read(lowering: Lowering, part: Part) -> bool:
    return f"${part.name}" in lowering.readers


def bind(lowering: Lowering, part: Part, value: Words) -> None:
    """Give the code an argument. An i1 becomes a lane mask."""
    build = lowering.build
    if part.type == "i1":
        bit = build.compute("V_AND_B32_e64", src0=1, src1=value)
        value = build.compute("V_CMP_NE_U32_e64", src0=0, src1=bit)
    lowering.values[f"${part.name}"] = value


def bind_item_ids(lowering: Lowering, frame: Frame, axes: list[int]) -> None:
    """The rules name the registers that a kernel's ids start in. A callee gets them packed in v31."""
    if axes and frame.is_graphics:
        raise CannotAssemble(f"a function with the convention `{frame.convention}` has no work-item ids")
    for axis in () if frame.is_kernel else axes:
        lowering.build.origin = fetching(f"work-item id {'xyz'[axis]}")
        ids = lowering.entering("v", 31, divergent=True)
        if not frame.has_packed_ids:
            ids = lowering.build.compute("V_BFE_U32_e64", src0=ids, src1=10 * axis, src2=10)
        lowering.values[f"VGPR{axis}"] = ids


def bind_hidden(lowering: Lowering, frame: Frame, function: Function, offset: int) -> None:
    """`offset` is that of a kernel's implicit arguments in its segment."""
    for name, id in function.implicit:
        lowering.build.origin = fetching(id)
        if name in (DISPATCH, IMPLICIT_ARGUMENTS):
            value = _pointer(lowering, frame, name, offset if name == IMPLICIT_ARGUMENTS else 0)
        elif frame.is_graphics or frame.isa.level >= GFX12:
            raise CannotAssemble(f"machine IR has `llvm.{name}` only in compute code, before gfx1200")
        else:
            value = lowering.entering("s", frame.group_ids[name[-1]])
        lowering.values[f"${id}"] = value


def _pointer(lowering: Lowering, frame: Frame, name: str, offset: int) -> Words:
    if (
        frame.is_graphics
        or frame.system not in ("amdhsa", "mesa3d")
        or input_name(name) not in frame.pointers
    ):
        raise CannotAssemble(f"machine IR has `llvm.{name}` only in compute code for HSA or Mesa")
    base, build = lowering.entering("s", frame.pointers[input_name(name)], 2), lowering.build
    if not offset:
        return base
    low = build.compute("S_ADD_U32", src0=base[:1], src1=offset)
    return low + build.compute("S_ADDC_U32", src0=base[1:], src1=0)


def _needs_interpolation(inputs: int) -> bool:
    """The hardware hangs without one."""
    return not inputs & (_PERSPECTIVE if inputs & _POSITION_W else _INTERPOLATED)


class RegisterArguments:
    """For a callable function or a shader: each word takes the next register, and then the stack."""

    def __init__(self, lowering: Lowering, frame: Frame, signature: Signature) -> None:
        self._lowering, self._frame, self._signature = lowering, frame, signature
        self._stack = 0
        scalars, vectors = (range(44), range(136)) if frame.is_shader else (range(30), range(32))
        self._files = {"s": range(4, 30) if frame.convention == GRAPHICS else scalars, "v": vectors}

    def result_address(self) -> Words:
        """The hidden first argument of a function that returns through memory."""
        self._frame.taken["v"].add(0)
        return self._lowering.entering("v", 0, divergent=True)

    def run(self) -> None:
        listed = [(each, leaf) for each, leaves in self._signature.parameters for leaf in leaves]
        if self._frame.convention == "amdgpu_ps":
            listed = [*self._pixel_inputs()]
        for parameter, leaf in listed:
            for part in leaf.parts:
                self._part(parameter, leaf, part)
        self._frame.info |= {"bytesInStackArgArea": self._stack} if self._stack else {}

    def _pixel_inputs(self) -> Iterator[tuple[Parameter, Leaf]]:
        """The hardware packs the inputs that are enabled, so one that isn't read takes no register."""
        frame, number, enabled = self._frame, 0, 0
        placed = frame.number("InitialPSInputAddr")
        for parameter, leaves in self._signature.parameters:
            is_used = any(is_read(self._lowering, part) for leaf in leaves for part in leaf.parts)
            for leaf in leaves:
                bit = 1 << number if not parameter.in_register and number < _PIXEL_INPUTS else 0
                number, placed, enabled = number + bool(bit), placed | bit * is_used, enabled | bit * is_used
                if not bit or placed & bit:
                    yield parameter, leaf
        if _needs_interpolation(placed):
            frame.taken["v"] |= {0, 1}
            placed, enabled = placed | 1, enabled | 1
        if frame.system == "amdpal" and _needs_interpolation(enabled):
            enabled |= placed & -placed
        frame.info |= {"psInputAddr": placed, "psInputEnable": enabled}

    def _banks(self, parameter: Parameter, leaf: Leaf) -> tuple[Bank, ...]:
        frame = self._frame
        if frame.convention == GRAPHICS and (leaf.type == "i1" or parameter.text.startswith("i1 ")):
            return ()
        return ("v",) if not parameter.in_register else ("s",) if frame.is_graphics else ("s", "v")

    def _place(self, banks: tuple[Bank, ...]) -> tuple[Bank | None, int]:
        """The next register, or with no bank the next offset on the stack."""
        frame = self._frame
        for bank in banks:
            if (number := frame.first_free(bank, self._files[bank].start)) in self._files[bank]:
                frame.taken[bank].add(number)
                return bank, number
        if frame.is_shader:
            raise CannotAssemble("the shader's arguments don't fit in its registers")
        self._stack += 4
        return None, self._stack - 4

    def _part(self, parameter: Parameter, leaf: Leaf, part: Part) -> None:
        lowering, build = self._lowering, self._lowering.build
        places = [self._place(self._banks(parameter, leaf)) for _ in range(registers(part))]
        if not is_read(lowering, part):
            return
        build.origin, divergent = fetching(part.name), not parameter.in_register
        value: Words = ()
        for bank, number in places:
            value += lowering.entering(bank, number, 1, divergent) if bank else self._load(number, divergent)
        # A caller extends a narrow integer to a whole word only in a register, and only under C's convention.
        narrow = _EXTENDED.match(parameter.text)
        if narrow and int(narrow[1]) <= 16 and (self._frame.is_graphics or not places[0][0]):
            opcode = "V_BFE_U32_e64" if narrow[2] == "zero" else "V_BFE_I32_e64"
            value = build.compute(opcode, src0=value, src1=0, src2=int(narrow[1]))
        bind(lowering, part, value)

    def _load(self, offset: int, divergent: bool) -> Words:
        frame, build = self._frame, self._lowering.build
        slot, made = f"%fixed-stack.{len(frame.stack_slots)}", build.new("v", 1, divergent)
        frame.stack_slots.append(offset)
        operands: dict[str, MachineOperand] = {"vdst": made, "saddr": slot}
        real = build.real("SCRATCH_LOAD_DWORD_SADDR" if frame.has_flat_scratch else "BUFFER_LOAD_DWORD_OFFEN")
        if not frame.has_flat_scratch:
            descriptor = self._lowering.entering("s", 0, 4)[0]
            assert isinstance(descriptor, Slice)
            operands = {"vdata": made, "vaddr": slot, "srsrc": Slice(descriptor.vreg, descriptor.start, 4)}
        assert build.origin
        origin = build.origin._replace(mem=Memory(PRIVATE, 4, "i32"))
        build.ops.append(MachineInstr(real, {desc.name: 0 for desc in real.inputs} | operands, origin))
        return made.words
