"""llc's last passes as the oracle for waits and hazards: they get patsel's register-assigned code as MIR."""

from msgspec.structs import replace

from oracles.amdgpu.asm import waits
from patsel.targets.amdgpu import asm
from patsel.targets.amdgpu.asm.code import Register
from patsel.targets.amdgpu.asm.isa import VALU
from patsel.targets.amdgpu.asm.modifiers import scattered
from patsel.targets.amdgpu.mir.body import opcode_in_llvm
from patsel.targets.amdgpu.subtargets import GFX11


def _operand(operand):
    if isinstance(operand, Register):
        return "$" + "_".join(f"{operand.bank}gpr{number}" for number in operand.numbers)
    if isinstance(operand, str):
        return f"${operand.lower()}"
    return str(
        operand - (operand >> 63 << 64) if operand >> 32 > 0 else operand - (operand >> 31 == 1) * 2**32
    )


def _memory(op):
    real, mem = op.real, op.origin and op.origin.mem
    kind = " ".join(["load"] * real.loads + ["store"] * real.stores)
    if not mem:
        space = {"flat": 0, "ds": 3, "direct": 3}.get(real.unit, 1)
        return f"{'invariant ' * (real.unit == 'smem')}{kind} (s32), addrspace {space}"
    flags = "volatile " * mem.volatile + "invariant " * (mem.addrspace == 4)
    scope = f' syncscope("{mem.scope}")' * (mem.scope != "system")
    ordering = f"{scope} {mem.ordering}" * (mem.ordering != "none")
    return f"{flags}{kind}{ordering} (s32), addrspace {mem.addrspace}"


def _stand_in(isa, op):
    """Replace an instruction whose record has other operands in llc 22 by one with the same registers."""
    name = op.real.pseudo
    if name.startswith("V_ALIGN"):
        return replace(op, real=isa.reals["V_BFI_B32_e64"])
    if name.startswith("V_DIV_SCALE") and name.endswith("_e32"):
        real = isa.reals[name.replace("_e32", "_e64")]
        operands = {desc.name: 0 for desc in real.inputs} | op.operands | {"sdst": isa.vcc}
        return replace(op, real=real, operands=operands)
    if name.startswith("S_LOAD") and name.endswith("_SGPR"):
        return replace(op, real=isa.reals[f"{name}_IMM"]).with_fields(offset=0)
    return op


def _instruction(isa, op):
    real, name = op.real, op.real.pseudo
    inputs = [_operand(op.operands[desc.name]) for desc in real.inputs]
    if name == "ATOMIC_FENCE":
        return f"{name} {', '.join(inputs)}"
    if real.unit == "control":
        immediate = int.from_bytes(asm.line(isa, op).encoding[:2], "little")
        inputs = ["undef $sgpr_null"] * (name == "S_WAITCNT_VSCNT") + [str(immediate)]
    elif real.unit == "cache":
        inputs = [str(op.field("scope") << 3)] * (name.startswith("GLOBAL") or name == "BUFFER_WBL2")
    elif real.unit in VALU:
        name = opcode_in_llvm(isa, name)
    # llc requires every implicit operand of its own record, and accepts extra ones.
    inputs += [f"implicit-def {_operand(each)}" for each in real.implicit_defs]
    inputs += [f"implicit {_operand(each)}" for each in real.implicit_uses if each in ("VCC", "SCC", "M0")]
    if real.unit in (*VALU, "salu"):
        inputs += ["implicit $mode"]
    if real.unit not in ("salu", "smem", "control"):
        inputs += ["implicit $exec"] + ["implicit $flat_scr"] * (real.unit in ("flat", "global"))
    outputs = ", ".join(_operand(op.operands[desc.name]) for desc in real.outputs)
    text = (
        f"{'early-clobber ' * real.early_clobber}{outputs}{' = ' * bool(outputs)}{name} {', '.join(inputs)}"
    )
    return f"{text} :: ({_memory(op)})" if real.loads or real.stores else text


def through_llc(isa, blocks, start):
    # LLVM numbers the scopes as it meets them, and a fence's operand is that number.
    scopes = " ".join(f'fence syncscope("{name}") acquire' for name in ("agent", "workgroup", "wavefront"))
    module = "".join(f"  define void @f{n}() {{ {scopes} unreachable }}\n" for n in range(len(blocks)))
    text = f"--- |\n{module}...\n" * bool(blocks)
    for number, ops in enumerate(blocks):
        lines = [_instruction(isa, scattered(_stand_in(isa, op))) for op in ops] + [
            "S_SETPC_B64_return undef $sgpr30_sgpr31"
        ]
        # Within a basic block, llc sinks the wait for one mask write to the next such wait, so give each
        # instruction its own block.
        if isa.level == GFX11 and isa.wave == 64:
            lines = [f"{line}\n  bb.{index}:" for index, line in enumerate(lines[:-1], 1)] + lines[-1:]
        body = "".join(f"    {line}\n" for line in lines)
        text += f"---\nname: f{number}\nbody: |\n  bb.0:\n{body}...\n"
    found = waits.from_mir(text, isa.processor, start, isa.wave == 64)
    assert len(found) == len(blocks)
    return [waits.gaps(_without_prologue(isa, lines)) for lines in found]


def _without_prologue(isa, lines):
    """Drop llc's opening waits for the caller's loads: patsel assumes that a block's arguments are ready."""
    return lines[5 if isa.processor == "gfx1200" else 1 :]


def _ours(isa, ops):
    return waits.gaps(asm.line(isa, _stand_in(isa, op)).text for op in ops)


def _stronger(these, those):
    """Return the waits and no-ops that are stronger in `these` than in `those`, of the same instructions."""
    assert [text.split()[0] for text, _ in these] == [text.split()[0] for text, _ in those]
    return [
        (text, name)
        for (text, gap), (_, other) in zip(these, those, strict=True)
        for name, strength in gap.items()
        if strength > other.get(name, 0)
    ]


def missing(isa, blocks):
    """Return the waits and no-ops that llc adds to each block, which already has patsel's."""
    theirs = through_llc(isa, blocks, "-start-after=si-memory-legalizer")
    return [_stronger(found, _ours(isa, ops)) for ops, found in zip(blocks, theirs, strict=True)]


def needless(isa, programs):
    """Return the number of patsel's waits and no-ops, and each program's that are stronger than llc's."""
    theirs = through_llc(isa, [program.ops for program in programs], "-start-before=si-memory-legalizer")
    ours = [_ours(isa, asm.synchronized(isa, program)) for program in programs]
    total = sum(len(gap) for each in ours for _, gap in each)
    return total, [_stronger(mine, found) for mine, found in zip(ours, theirs, strict=True)]
