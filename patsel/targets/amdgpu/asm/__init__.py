"""From selected code to assembly: lower the pseudos, make operands legal, assign registers,
add fences, waits and no-ops, check, print.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from patsel.dag.assembly import Assembly, CannotAssemble, Line
from patsel.dag.model import FloatMode
from patsel.semantics.assembly_job import AssemblyJob, ReadLibrary
from patsel.semantics.target import Target
from patsel.targets.amdgpu.asm.allocate import Allocator
from patsel.targets.amdgpu.asm.check import check
from patsel.targets.amdgpu.asm.code import Cell, MachineInstr, Program, Register, cells, reads, writes
from patsel.targets.amdgpu.asm.encode import encode
from patsel.targets.amdgpu.asm.hazards import fix_hazards
from patsel.targets.amdgpu.asm.isa import Isa, Real
from patsel.targets.amdgpu.asm.lower import Lowering
from patsel.targets.amdgpu.asm.memory_model import apply_memory_model
from patsel.targets.amdgpu.asm.modifiers import scattered
from patsel.targets.amdgpu.asm.syntax import statement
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
    return Allocator(isa, Lowering(target, isa, job).run()).run()


def synchronized(isa: Isa, program: Program) -> list[MachineInstr]:
    """In this order, since a wait can end a hazard."""
    ops = insert_waits(isa, apply_memory_model(isa, program.ops))
    return fix_hazards(isa, ops, cells(program.roots.values()))


def line(isa: Isa, op: MachineInstr) -> Line:
    op = scattered(op)
    check(isa, op)
    return Line(statement(isa, op), encode(isa, op), op.origin)


def _inherited(isa: Isa, program: Program) -> tuple[str, ...]:
    """Such as a work-item id, or the M0 of a region access."""
    known = cells(program.arguments.values())
    found: set[Cell] = set()
    for op in program.ops:
        found |= reads(isa, op) - known
        known |= writes(isa, op)
    found |= cells(program.roots.values()) - known
    return tuple(sorted(cell.lower() if isinstance(cell, str) else str(Register(*cell)) for cell in found))


def _mode(isa: Isa, mode: FloatMode) -> str:
    """gfx12 has no bits for the last two."""
    flushes = {"f32": mode.flush_f32, "f64 and f16": mode.flush_f64_f16}
    bits = {"ieee": mode.ieee, "dx10_clamp": mode.dx10_clamp} if isa.level < GFX12 else {}
    parts = [f"{types} denormals {'flushed' if flush else 'kept'}" for types, flush in flushes.items()]
    return ", ".join(parts + [f"{name} {'on' if on else 'off'}" for name, on in bits.items()])


def listing(isa: Isa, program: Program) -> Assembly:
    return Assembly(
        f"{isa.processor}, wave{isa.wave}",
        {name: str(registers) for name, registers in program.arguments.items()},
        [line(isa, op) for op in synchronized(isa, program)],
        {name: str(registers) for name, registers in program.roots.items()},
        _inherited(isa, program),
        _mode(isa, program.mode),
    )
