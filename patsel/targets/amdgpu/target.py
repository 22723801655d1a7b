"""The AMDGPU target: joins its semantics, its processors and what its C++ adds to selection."""

import functools
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from patsel.cache import Cache
from patsel.cxx.environment import Environment
from patsel.dag.assembly import Assembly
from patsel.dag.machine_ir import MachineFunction
from patsel.dag.model import Dag, FloatMode, Memory
from patsel.files import DISK, Disk
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import Entry, RuleSet
from patsel.semantics.assembly_job import AssemblyJob, ReadLibrary
from patsel.semantics.complex_lookup import ComplexModels
from patsel.semantics.context import Machine
from patsel.semantics.interfaces import BuiltInMeanings
from patsel.semantics.isd.commutative import COMMUTATIVE
from patsel.semantics.legality import Legality
from patsel.semantics.selection import Selection
from patsel.semantics.target import Target
from patsel.targets.amdgpu import (
    ballots,
    divergence,
    folding,
    hint_predicates,
    lanes,
    physical,
    stand_ins,
    subtargets,
)
from patsel.targets.amdgpu.dialect import AMDGPUDialect
from patsel.targets.amdgpu.floats import modes
from patsel.targets.amdgpu.generic_opcodes import GENERIC_OPCODES
from patsel.targets.amdgpu.legality import AMDGPULegality
from patsel.targets.amdgpu.lowering import GLOBAL_ISEL_LOWERING, LOWERING
from patsel.targets.amdgpu.memory import scaling, spaces
from patsel.targets.amdgpu.memory.idxen import OpenFlags, open_flags
from patsel.targets.amdgpu.preconditions import Preconditions, buffer_safeguards, needs_unaligned_mode
from patsel.targets.amdgpu.semantics import ANALYSES, AREAS, AMDGPUMeanings, AMDGPUMemory, AMDGPURegisters

if TYPE_CHECKING:
    from patsel.dag.ir.target import IrTarget

_COMMUTATIVE = {
    f"AMDGPUISD::{name}" for name in ("MUL_I24", "MUL_U24", "MULHI_I24", "MULHI_U24", "FMUL_LEGACY")
}


class AMDGPU(Target):
    meanings: BuiltInMeanings = AMDGPUMeanings()
    generic_opcodes = GENERIC_OPCODES
    dialect = AMDGPUDialect()
    backend_file = "SIInstructions.td"
    mode_guards = hint_predicates.MODES
    machine_guards = hint_predicates.MACHINES
    built_in_facts = subtargets.BUILT_IN

    def __init__(self, rules: RuleSet, cache: Cache | None = None, disk: Disk = DISK) -> None:
        super().__init__(rules, cache, disk)
        self.lowering = GLOBAL_ISEL_LOWERING if rules.is_global_isel else LOWERING
        self.memory = AMDGPUMemory(rules)
        self.registers = AMDGPURegisters(self.memory)
        built = {instruction.name: instruction for area in AREAS for instruction in area.builds}
        self.instructions = ChainMap(rules.instructions, built)

    @functools.cached_property
    def complex_models(self) -> ComplexModels:
        models = {function: model for area in AREAS for function, model in area.models.items()}
        scaled = scaling.models(models, self.rules.complex_patterns.values())
        return ComplexModels(self, self.backend, self.cache, {**models, **scaled})

    @functools.cached_property
    def machines(self) -> Sequence[Machine]:
        return list(subtargets.machines(self.rules.processors, self.backend.fields))

    def machines_of(self, processor: str) -> Sequence[Machine]:
        return [machine for machine in self.machines if machine.processor == processor]

    @functools.cached_property
    def environment(self) -> Environment:
        constants = dict(subtargets.CONSTANTS)
        for area in AREAS:
            constants |= area.constants
        if not self.backend.is_llvm:
            return Environment(constants, "\n".join(area.functions for area in AREAS), frozenset(ANALYSES))
        program = self.backend.program
        return Environment(
            {} if program else constants,
            analyses=frozenset(ANALYSES),
            backend=program,
            stand_ins=stand_ins.CODE,
            answered=frozenset.intersection(*(frozenset(machine.facts) for machine in self.machines)),
            options=subtargets.NOT_FROM_FIELDS,
        )

    @functools.cached_property
    def processors(self) -> Mapping[str, Mapping[str, int]]:
        defaults = dict.fromkeys(subtargets.OPTIONS, 0)
        for area in AREAS:
            defaults |= area.defaults
        defaults[subtargets.SCALARIZES] = int(self.backend.is_llvm)
        found = {machine.processor: defaults | dict(machine.facts) for machine in reversed(self.machines)}
        for facts in found.values():
            # As for HSA. A buffer descriptor of global memory depends on the system, so only gfx6 gets one.
            facts[subtargets.FLAT_FOR_GLOBAL] = int(facts[subtargets.GENERATION] > subtargets.GFX6)
        return found

    @functools.cached_property
    def selection(self) -> Selection:
        processors = self.processors
        opcodes = [operator.opcode for operator in self.rules.operators.values()]
        sizes = {
            name: [each.facts[subtargets.WAVE_SIZE] for each in self.machines_of(name)] for name in processors
        }
        fields = self.rules.processors.get(self.machines[0].processor, {})
        return Selection(
            environment=self.environment,
            processors=dict(sorted(processors.items())),
            default_processor=self.machines[0].processor,
            wave_sizes={name: tuple(dict.fromkeys(each)) for name, each in sizes.items()},
            wave_answers={size: subtargets.wave_answers(fields, size) for size in (32, 64)},
            alternatives=self.complex_models.alternatives,
            bridges=physical.BRIDGES,
            always_divergent=divergence.always_divergent(opcodes),
            always_uniform=divergence.always_uniform(opcodes),
            divergent_spaces=divergence.SPACES,
            settings=physical.SETTINGS,
            lanes=divergence.LANES,
            modes=modes.mode_answers(),
            preconditions=(Preconditions(self.rules, self.backend, next(iter(processors.values()))),),
            safeguards=(functools.partial(buffer_safeguards, self.rules),),
            commutative=COMMUTATIVE | _COMMUTATIVE,
            peepholes=folding.peepholes(self.rules),
        )

    @functools.cached_property
    def _open_flags(self) -> OpenFlags:
        return OpenFlags(self.rules, Guards(self.rules, self.selection.environment))

    def reach_conditions(self, entry: Entry) -> Iterable[Condition]:
        return self._open_flags.conditions(entry) if open_flags(self.rules, entry) else ()

    def check_supported(self, entry: Entry) -> None:
        super().check_supported(entry)
        ballots.check_supported(self.rules, entry)

    def state(self, mode: FloatMode) -> Mapping[str, int]:
        return {**modes.state(mode), **spaces.USUAL_STATE, lanes.INDEX_LABEL: 0}

    def implied_facts(self, dag: Dag) -> Mapping[str, int]:
        return {subtargets.UNALIGNED: 1} if self._is_unaligned(node.memory for node in dag.nodes) else {}

    def _is_unaligned(self, accesses: Iterable[Memory | None]) -> bool:
        return any(
            needs_unaligned_mode(each.addrspace, each.align, type.bits)
            for each in {*accesses}
            if each and (type := self.rules.value_type(each.type))
        )

    @property
    def ir(self) -> "IrTarget":
        from patsel.targets.amdgpu.ir_target import AMDGPUIrTarget

        return AMDGPUIrTarget(self.processors)

    @functools.cached_property
    def legality(self) -> Legality:
        return AMDGPULegality(self.rules, self.backend)

    def asm_strings(self, read: ReadLibrary) -> Mapping[str, Mapping[str, str]]:
        from patsel.targets.amdgpu.asm.strings import read_strings

        return read("asm/encodings.td", "AsmString", dict[str, dict[str, str]], read_strings)

    def assemble(self, job: AssemblyJob, read: ReadLibrary) -> Assembly:
        from patsel.targets.amdgpu import asm  # Imported here so that other commands start faster.

        isa = asm.load_isa(read, job.processor, self.selection.facts(job.processor, job.wave_size))
        unaligned = self._is_unaligned(each.mem for each in job.code.instructions)
        return asm.listing(isa, asm.assign(self, isa, job))._replace(unaligned=unaligned)

    def machine_function(self, job: AssemblyJob, read: ReadLibrary, name: str | None) -> MachineFunction:
        from patsel.targets.amdgpu import asm, mir

        isa = asm.load_isa(read, job.processor, self.selection.facts(job.processor, job.wave_size))
        return mir.machine_function(self, isa, job, name)
