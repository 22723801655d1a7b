"""From selected code to assembly: lower the pseudos, make operands legal, assign registers, check, print."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from patsel.dag.assembly import Assembly, CannotAssemble, Line
from patsel.semantics.assembling import Assembling, ReadLibrary
from patsel.semantics.target import Target
from patsel.targets.amdgpu.asm.allocate import Allocator
from patsel.targets.amdgpu.asm.check import check
from patsel.targets.amdgpu.asm.code import Op, Program
from patsel.targets.amdgpu.asm.encode import encode
from patsel.targets.amdgpu.asm.isa import Isa, Real
from patsel.targets.amdgpu.asm.lower import Lowering
from patsel.targets.amdgpu.asm.modifiers import scattered
from patsel.targets.amdgpu.asm.syntax import statement
from patsel.targets.amdgpu.subtargets import GENERATION, WAVE_SIZE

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


def assign(target: Target, isa: Isa, job: Assembling) -> Program:
    return Allocator(isa, Lowering(target, isa, job).run()).run()


def line(isa: Isa, op: Op) -> Line:
    op = scattered(op)
    check(isa, op)
    return Line(statement(isa, op), encode(isa, op), op.origin)


def listing(isa: Isa, program: Program) -> Assembly:
    return Assembly(
        f"{isa.processor}, wave{isa.wave}",
        {name: str(registers) for name, registers in program.arguments.items()},
        [line(isa, op) for op in program.ops],
        {name: str(registers) for name, registers in program.roots.items()},
    )
