"""Physical registers that a result may name, and the flag that a matcher must bridge."""

from functools import partial

from patsel.diagnostics import Span
from patsel.rules.model import Instruction, Operand
from patsel.semantics.call import NodeCall
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Register
from patsel.semantics.selection import Bridge, Build, Physical
from patsel.semantics.values import Unsupported, Value
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.isa_area import IsaArea
from patsel.targets.amdgpu.memory import spaces
from patsel.targets.amdgpu.subtargets import WAVE_SIZE, subtarget
from patsel.terms import Term, concat, const


def _work_item(context: ProofContext, axis: int) -> Term:
    return context.shared_input(f"work-item id {'xyz'[axis]}", 10)


def register(context: ProofContext, name: str) -> Register:
    if name in ("SGPR_NULL", "SGPR_NULL64"):
        return Register(context, name, const(0, 64))
    if name.endswith("getScratchRSrcReg()"):  # What it holds is part of the contracts that name it.
        return Register(context, "the scratch descriptor", None)
    if name in ("EXEC", "EXEC_LO"):
        mask = lanes.exec_mask(context)
        return Register(context, name, mask if name == "EXEC" else mask.zext(32))
    if name not in ("VGPR0", "VGPR1", "VGPR2"):
        raise Unsupported(f"register {name}")
    context.assume(
        f"{name} holds what it did at the kernel's entry (SITargetLowering::allocateSpecialEntryInputVGPRs)"
    )
    if not context.fact("hasPackedTID()"):
        return Register(context, name, _work_item(context, int(name[-1])).zext(32))
    packed = concat(*(_work_item(context, axis) for axis in (2, 1, 0)))
    return Register(context, name, packed if name == "VGPR0" else None)


def _work_item_id(axis: int, call: NodeCall) -> list[Value]:
    return [Value.of(call.type, _work_item(call.context, axis).zext(32))]


def _bridge(size: int) -> Bridge:
    def scalar(name: str, defs: tuple[str, ...] = (), uses: tuple[str, ...] = ()) -> Instruction:
        result, *sources = (
            Operand(each, f"SReg_{size}", f"SReg_{size}") for each in ("sdst", "src0", "src1")
        )
        return Instruction(f"S_{name}_B{size}", Span("", 0), (result,), tuple(sources), defs, uses)

    return Bridge(
        "SCC",
        read=Build(scalar("CSELECT", uses=("SCC",)), (const(-1, size), const(0, size))),
        # The bits of inactive lanes are arbitrary, so they are masked off.
        write=Build(scalar("AND", defs=("SCC",)), ("value", Physical("EXEC" if size == 64 else "EXEC_LO"))),
        guard=subtarget(WAVE_SIZE).eq(size),
    )


# Before gfx9, M0 bounds a local access, and LLVM sets it to -1. For a region access the host sets M0.
SETTINGS = {"M0": {spaces.LOCAL: -1}}
BRIDGES = (_bridge(64), _bridge(32))

AREA = IsaArea(
    nodes={f"int_amdgcn_workitem_id_{name}": partial(_work_item_id, axis) for axis, name in enumerate("xyz")},
    builds=[build.instruction for bridge in BRIDGES for build in (bridge.read, bridge.write)],
)
