"""Checks the operand constraints of each finished instruction before it is printed."""

from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.allocate import FILE_SIZES
from patsel.targets.amdgpu.asm.code import SPECIAL, MachineInstr, Register, Slice, bank_of
from patsel.targets.amdgpu.asm.isa import Isa, RealOperand
from patsel.targets.amdgpu.halves import ABS, NEG, OP_SEL_HI

_LAST_ATTRIBUTE = 32


def check(isa: Isa, op: MachineInstr) -> None:
    check_fields(isa, op)
    for desc in op.real.all_operands:
        if desc.banks and (fault := _register_fault(isa, op, desc)):
            raise op.breach(desc.name, fault)
    check_together(isa, op)


def check_together(isa: Isa, op: MachineInstr) -> None:
    """The part of `check` that compares operands."""
    real = op.real
    if too_many := sources.excess(isa, op):
        raise op.breach(too_many[0].name, too_many[1])
    result = op.operands[real.outputs[0].name] if real.outputs else None
    if real.tied and op.operands[real.tied] != result:
        raise op.breach(real.tied, f"is tied to the result, so it must be {result}")
    for desc in real.inputs if real.early_clobber else ():
        each = op.operands[desc.name]
        if desc.name != real.tied and isinstance(each, Register) and each.overlaps(result):
            raise op.breach(desc.name, f"is {each}, which overlaps the result")


def check_fields(isa: Isa, op: MachineInstr) -> None:
    """The part of `check` that needs no registers."""
    for desc in op.real.fields:
        if fault := operand_fault(isa, op, desc):
            raise op.breach(desc.name, fault)


def operand_fault(isa: Isa, op: MachineInstr, desc: RealOperand) -> str:
    """Why an operand is illegal whatever the others are, its modifiers aside, or ""."""
    if desc.banks:
        return _register_fault(isa, op, desc)
    may_fail = op.operands.get(desc.name) or desc.name == "cpol"  # Any other field takes 0.
    return _field_fault(isa, op, desc) if may_fail else ""


def _register_fault(isa: Isa, op: MachineInstr, desc: RealOperand) -> str:
    operand, size = op.operands[desc.name], isa.size(desc)
    assert not isinstance(operand, Slice)
    if isinstance(operand, int):
        return "" if sources.takes(isa, op, desc, operand) else f"can't be the constant {operand:#x}"
    found = len(SPECIAL[operand]) if isinstance(operand, str) else operand.size
    if bank_of(operand) not in desc.banks or found != size:
        return f"is {operand}, but must be of class {desc.record}"
    if isinstance(operand, Register):
        if operand.first % (align := isa.alignment_in(op.real, desc, operand.bank)):
            return f"is {operand}, but on {isa.processor} it must start at a multiple of {align}"
        if operand.first + operand.size > FILE_SIZES[operand.bank]:
            return f"is {operand}, which is past the last register"
    return ""


def _field_fault(isa: Isa, op: MachineInstr, desc: RealOperand) -> str:
    """Why an immediate doesn't fit the encoding, or "". `operand_limit` was checked before this."""
    real, name = op.real, desc.name
    value = op.field(name)
    if name == "cpol" and "_ATOMIC_" in real.pseudo and value & 1 != len(real.outputs):
        return f"is {value}, but bit 0 must be {len(real.outputs)}: it makes an atomic return the old value"
    if name == "attr" and value > _LAST_ATTRIBUTE:
        return f"is {value}, but the last attribute is {_LAST_ATTRIBUTE}"
    if desc.record.startswith(("Int", "PackedI")) and value & (1 << NEG | 1 << ABS):
        return f"is {value}, but an integer takes no modifier"
    encodable = real.mask(name)
    if name == "swz" or (name == "offset" and -(encodable + 1) // 2 <= value < 0):
        return ""  # `swz` is only a compiler hint, and this offset loses only copies of its sign bit.
    if name.endswith("_modifiers") and "SWMMAC" in real.pseudo:
        encodable |= 1 << OP_SEL_HI
    lost = value & ~encodable
    lowest = (lost & -lost).bit_length() - 1
    return f"is {value}, but {isa.processor} has no place for bit {lowest}" if lost else ""
