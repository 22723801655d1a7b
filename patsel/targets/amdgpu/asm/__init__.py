"""From selected code to assembly: lower the pseudos, make operands legal, assign registers,
pair operations, add fences, waits and no-ops, check, print.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from patsel.dag.assembly import Assembly, CannotAssemble, Line
from patsel.dag.model import FloatMode
from patsel.semantics.assembly_job import AssemblyJob, ReadLibrary
from patsel.semantics.target import Target
from patsel.targets.amdgpu.asm import dual_issue
from patsel.targets.amdgpu.asm.allocate import Allocator, OutOfRegisters
from patsel.targets.amdgpu.asm.code import MachineInstr, Program, Register, reg_units, special_live_ins
from patsel.targets.amdgpu.asm.hazards import fix_hazards
from patsel.targets.amdgpu.asm.isa import Isa, Real
from patsel.targets.amdgpu.asm.lower import Lowering
from patsel.targets.amdgpu.asm.memory_model import apply_memory_model
from patsel.targets.amdgpu.asm.printer import Printer
from patsel.targets.amdgpu.asm.waits import insert_waits
from patsel.targets.amdgpu.subtargets import GENERATION, GFX12, WAVE_SIZE

if TYPE_CHECKING:
    from patsel.tablegen import Records


def load_isa(read: ReadLibrary, processor: str, facts: Mapping[str, int]) -> Isa:
    def reals(records: "Records") -> dict[str, Real]:
        from patsel.targets.amdgpu.asm.tables import read_reals  # Only a miss in the cache needs it.

        return read_reals(records, processor)

    found = read("asm/encodings.td", processor, dict[str, Real], reals)
    if not found:
        raise CannotAssemble(f"the library has no encodings for {processor}")
    return Isa(processor, facts[GENERATION], facts[WAVE_SIZE], found)


def assign(target: Target, isa: Isa, job: AssemblyJob) -> Program:
    program = Lowering(target, isa, job).block()
    if dual_issue.is_available(isa):
        program = dual_issue.masks_in_vcc(isa, program)
    try:
        return Allocator(isa, program).run()
    except OutOfRegisters:
        # Saving moves keeps values in registers for longer, and needs longer runs of free ones.
        return Allocator(isa, Lowering(target, isa, job, reuse=False).block()).run(drop_moves=False)


def synchronized(isa: Isa, program: Program) -> list[MachineInstr]:
    """Add fences, then waits, then hazard fixes. Those come last because a wait can end a hazard."""
    ops = insert_waits(isa, apply_memory_model(isa, program.ops))
    return fix_hazards(isa, ops, reg_units(program.roots.values()))


def line(isa: Isa, op: MachineInstr) -> Line:
    return Printer(isa).lines([op])[0]


def _live_ins(isa: Isa, program: Program) -> tuple[str, ...]:
    """The registers other than arguments that are read before being written, such as a work-item id."""
    found = reg_units(program.inherited) | special_live_ins(isa, program.ops)
    return tuple(sorted(reg.lower() if isinstance(reg, str) else str(Register(*reg)) for reg in found))


def _mode(isa: Isa, mode: FloatMode) -> str:
    """Describe the float mode. gfx12 has no IEEE or DX10_CLAMP bit."""
    flushes = {"f32": mode.flush_f32, "f64 and f16": mode.flush_f64_f16}
    bits = {"ieee": mode.ieee, "dx10_clamp": mode.dx10_clamp} if isa.level < GFX12 else {}
    parts = [f"{types} denormals {'flushed' if flush else 'kept'}" for types, flush in flushes.items()]
    return ", ".join(parts + [f"{name} {'on' if on else 'off'}" for name, on in bits.items()])


def listing(isa: Isa, program: Program) -> Assembly:
    if dual_issue.is_available(isa):
        program = program._replace(ops=dual_issue.paired(isa, program.ops))
    return Assembly(
        f"{isa.processor}, wave{isa.wave}",
        {name: str(registers) for name, registers in program.arguments.items()},
        Printer(isa).lines(synchronized(isa, program)),
        {name: str(registers) for name, registers in program.roots.items()},
        _live_ins(isa, program),
        _mode(isa, program.mode),
    )
