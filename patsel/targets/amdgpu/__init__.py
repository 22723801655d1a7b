"""All that is particular to AMDGPU."""

import functools
import re
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence

from patsel.cxx.environment import Environment
from patsel.dag.assembly import Assembly
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import Entry, Instruction, Operand, Operator, RuleSet
from patsel.semantics.assembling import Assembling, ReadLibrary
from patsel.semantics.call import Call, NodeMeaning
from patsel.semantics.context import Context, Machine
from patsel.semantics.effects import Place
from patsel.semantics.legality import Legality
from patsel.semantics.limits import Limit
from patsel.semantics.registers import Immediate, InstructionMeaning, Register
from patsel.semantics.selection import Selection
from patsel.semantics.target import Target
from patsel.semantics.values import Value
from patsel.targets.amdgpu import (
    ballots,
    divergence,
    floats,
    guards,
    integer,
    lanes,
    limits,
    memory,
    opaque,
    physical,
    restrictions,
    subtargets,
)
from patsel.targets.amdgpu.backend import backend_of
from patsel.targets.amdgpu.dag_mode import mode_answers
from patsel.targets.amdgpu.dialect import AMDGPUDialect
from patsel.targets.amdgpu.legality import AMDGPULegality
from patsel.targets.amdgpu.memory import scaling, spaces
from patsel.targets.amdgpu.memory.idxen import OpenFlags
from patsel.targets.amdgpu.preconditions import (
    UNALIGNED_MODE,
    Preconditions,
    buffer_safeguards,
    needs_unaligned_mode,
)
from patsel.terms import Term

_PARTS = (integer.PART, floats.PART, memory.PART, physical.PART, ballots.PART, opaque.PART, guards.PART)
_ANALYSES = {name: truth for part in _PARTS for name, truth in part.analyses.items()}
_CROSS_LANE = re.compile(
    r"ballot|lane|permute|swizzle|dpp|wave_reduce|set_inactive|wqm_vote|amdgcn_[if]cmp|ISD::SETCC$"
)
_MATRIX = re.compile(r"amdgcn_s?(mfma|wmma)")


@functools.cache
def _node(opcode: str) -> NodeMeaning | None:
    return next(filter(None, (part.nodes.get(opcode) or part.node(opcode) for part in _PARTS)), None)


@functools.cache
def _instruction(name: str) -> InstructionMeaning | None:
    # The two encodings differ only in which operands they have, and meanings read those by name.
    stem = re.sub(r"_e(32|64)$", "", name)
    return next(filter(None, (part.instruction(stem) for part in _PARTS)), None)


class AMDGPU(Target):
    memories = spaces.MEMORIES
    float_modes = floats.MODES
    dialect = AMDGPUDialect()
    mode_guards = restrictions.MODES
    machine_guards = restrictions.MACHINES

    def __init__(self, rules: RuleSet) -> None:
        super().__init__(rules)
        self.models = {function: model for part in _PARTS for function, model in part.models.items()}
        self.models = {**self.models, **scaling.models(self.models, rules.complex_patterns.values())}
        built = {instruction.name: instruction for part in _PARTS for instruction in part.builds}
        self.backend = backend_of(rules, _PARTS)
        self.instructions = ChainMap(rules.instructions, built)

    def node(self, opcode: str) -> NodeMeaning | None:
        return _node(opcode)

    @functools.cached_property
    def machines(self) -> Sequence[Machine]:
        return list(subtargets.machines(self.rules.processors))

    def machines_of(self, processor: str) -> Sequence[Machine]:
        return [machine for machine in self.machines if machine.processor == processor]

    @functools.cached_property
    def selection(self) -> Selection:
        defaults = dict.fromkeys(subtargets.OPTIONS, 0)
        constants = dict(subtargets.CONSTANTS)
        for part in _PARTS:
            defaults |= part.defaults
            constants |= part.constants
        constants |= self.backend.constants()
        processors = {
            machine.processor: defaults | dict(machine.facts) for machine in reversed(self.machines)
        }
        opcodes = [operator.opcode for operator in self.rules.operators.values()]
        return Selection(
            environment=Environment(
                constants, "\n".join(part.functions for part in _PARTS), frozenset(_ANALYSES)
            ),
            processors=dict(sorted(processors.items())),
            default_processor=self.machines[0].processor,
            alternatives=self.alternatives(),
            bridges=physical.BRIDGES,
            always_divergent=divergence.always_divergent(opcodes),
            always_uniform=divergence.always_uniform(opcodes),
            divergent_spaces=divergence.SPACES,
            settings=physical.SETTINGS,
            lanes=divergence.LANES,
            modes=mode_answers(),
            preconditions=(Preconditions(self.rules, self.backend, next(iter(processors.values()))),),
            safeguards=(functools.partial(buffer_safeguards, self.rules),),
        )

    def instruction(self, name: str) -> InstructionMeaning | None:
        return _instruction(name)

    def answer(self, context: Context, detail: str) -> Term:
        found = (part.answers[detail] for part in _PARTS if detail in part.answers)
        return next(found, lambda context: context.answer(detail))(context)

    def analyse(self, context: Context, name: str, value: Value) -> Term:
        return _ANALYSES[name](context, value)

    def precondition(self, call: Call) -> None:
        for part in _PARTS:
            if state := part.preconditions.get(call.operator.opcode):
                state(call)
        memory = call.memory
        if (
            memory
            and memory.space.is_const
            and memory.alignment.is_const
            and needs_unaligned_mode(memory.space.value, memory.alignment.value, memory.type.bits)
        ):
            call.context.assume(UNALIGNED_MODE)

    @functools.cached_property
    def _open_flags(self) -> OpenFlags:
        return OpenFlags(self.rules, Guards(self.rules, self.selection.environment))

    def reaching(self, entry: Entry) -> Iterable[Condition]:
        return self._open_flags.conditions(entry)

    def admit(self, entry: Entry) -> None:
        ballots.admit(self.rules, entry)

    def locate(
        self, context: Context, space: Term, address: Term, size: int, writes: bool
    ) -> tuple[Place, Term]:
        return spaces.locate(context, space, address, size, writes)

    def is_constant(self, space: Term) -> Term:
        return spaces.is_constant(space)

    @property
    def ordering_pass(self) -> str:
        return "SIMemoryLegalizer"

    def physical(self, context: Context, name: str) -> Register:
        return physical.register(context, name)

    def kind(self, operator: Operator) -> str | None:
        opcode = operator.opcode
        if "buffer" in opcode.lower():
            return "buffer"
        if _MATRIX.search(opcode):
            return "other"
        return "cross-lane" if not opcode.startswith("ISD::") and _CROSS_LANE.search(opcode) else None

    def is_scalar(self, instruction: str) -> bool:
        return divergence.LANES.is_scalar(instruction)

    def limit(self, instruction: Instruction, operand: Operand, facts: Mapping[str, int]) -> Limit | None:
        registers = self.rules.register_classes.get(operand.register_class)
        return limits.limit(instruction, operand, registers.bits if registers else 0, facts)

    @functools.cached_property
    def legality(self) -> Legality:
        return AMDGPULegality(self.rules, self.backend)

    def assemble(self, job: Assembling, read: ReadLibrary) -> Assembly:
        from patsel.targets.amdgpu import asm  # No other command pays for it.

        isa = asm.load_isa(read, job.processor, self.selection.processors[job.processor])
        accesses = {each.mem for each in job.code.instructions if each.mem}
        unaligned = any(
            needs_unaligned_mode(m.addrspace, m.align, self.rules.types[m.type].bits) for m in accesses
        )
        return asm.listing(isa, asm.assign(self, isa, job))._replace(unaligned=unaligned)

    def run_alone(self, context: Context) -> None:
        lanes.run_alone(context)

    def write_truth(self, context: Context, truth: Term, label: str) -> Term:
        return lanes.mask_of(context, truth, label)

    def read_truth(self, context: Context, operand: Register | Immediate) -> Term:
        return lanes.own_bit(context, operand)
