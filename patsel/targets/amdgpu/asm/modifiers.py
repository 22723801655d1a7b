"""`neg_lo`, `neg_hi`, `op_sel` and `op_sel_hi` have a bit per source, encoded in its `srcN_modifiers`."""

from patsel.targets.amdgpu.asm.code import MachineInstr
from patsel.targets.amdgpu.halves import ABS, NEG, OP_SEL, OP_SEL_HI

GATHERED = {"neg_lo": NEG, "neg_hi": ABS, "op_sel": OP_SEL, "op_sel_hi": OP_SEL_HI}


def scattered(op: MachineInstr) -> MachineInstr:
    """`op` with the `GATHERED` operands moved into its sources' modifiers, as the assembler does."""
    if op.operands.keys().isdisjoint(GATHERED):
        return op
    op = op.with_fields()
    operands = op.operands
    for name in GATHERED.keys() & operands.keys():
        bits, operands[name] = op.field(name), 0
        for index in (index for index in range(64) if bits >> index & 1):
            modifiers, bit = f"src{index}_modifiers", GATHERED[name]
            if name == "op_sel" and index == 3 and "op_sel_hi" not in operands:
                modifiers, bit = "src0_modifiers", OP_SEL_HI
            if modifiers not in operands:
                raise op.breach(name, f"is {bits}, but isn't allowed on src{index}")
            operands[modifiers] = op.field(modifiers) | 1 << bit
    return op


def gathered(op: MachineInstr, name: str) -> list[int]:
    """A bit for each source. Where there is no `op_sel_hi`, `op_sel` ends with one for the result."""
    count = 2 if "src2" not in op.operands else 3
    bits = [op.field(f"src{index}_modifiers") >> GATHERED[name] & 1 for index in range(count)]
    if name == "op_sel" and "op_sel_hi" not in op.operands:
        bits.append(op.field("src0_modifiers") >> OP_SEL_HI & 1)
    return bits
