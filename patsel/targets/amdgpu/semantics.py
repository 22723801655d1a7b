"""Joins the areas of AMDGPU's ISA into the meanings, memory and registers that a proof consults."""

import functools
import re

from patsel.rules.model import Operator
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Place
from patsel.semantics.interfaces import BuiltInMeanings, MemoryModel, RegisterModel
from patsel.semantics.registers import Immediate, InstructionMeaning, Register
from patsel.semantics.values import Value
from patsel.targets.amdgpu import (
    ballots,
    divergence,
    floats,
    guards,
    integer,
    lanes,
    memory,
    physical,
    uninterpreted,
)
from patsel.targets.amdgpu.memory import spaces
from patsel.targets.amdgpu.preconditions import (
    UNALIGNED_MODE,
    needs_unaligned_mode,
)
from patsel.terms import Term

AREAS = (integer.AREA, floats.AREA, memory.AREA, physical.AREA, ballots.AREA, uninterpreted.AREA, guards.AREA)
ANALYSES = {name: truth for area in AREAS for name, truth in area.analyses.items()}
_CROSS_LANE = re.compile(
    r"ballot|lane|permute|swizzle|dpp|wave_reduce|set_inactive|wqm_vote|amdgcn_[if]cmp|ISD::SETCC$"
)
_MATRIX = re.compile(r"amdgcn_s?(mfma|wmma)")


@functools.cache
def _node(opcode: str) -> NodeMeaning | None:
    return next(filter(None, (area.nodes.get(opcode) or area.node(opcode) for area in AREAS)), None)


@functools.cache
def _instruction(name: str) -> InstructionMeaning | None:
    # The two encodings differ only in which operands they have, and meanings read those by name.
    stem = re.sub(r"_e(32|64)$", "", name)
    return next(filter(None, (area.instruction(stem) for area in AREAS)), None)


class AMDGPUMeanings(BuiltInMeanings):
    float_modes = floats.MODES

    def node(self, opcode: str) -> NodeMeaning | None:
        return _node(opcode)

    def instruction(self, name: str) -> InstructionMeaning | None:
        return _instruction(name)

    def answer(self, context: ProofContext, detail: str) -> Term:
        found = (area.answers[detail] for area in AREAS if detail in area.answers)
        return next(found, lambda context: context.answer(detail))(context)

    def analyse(self, context: ProofContext, name: str, value: Value) -> Term:
        return ANALYSES[name](context, value)

    def precondition(self, call: NodeCall) -> None:
        for area in AREAS:
            if state := area.preconditions.get(call.operator.opcode):
                state(call)
        memory = call.memory
        if (
            memory
            and memory.space.is_const
            and memory.alignment.is_const
            and needs_unaligned_mode(memory.space.value, memory.alignment.value, memory.type.bits)
        ):
            call.context.assume(UNALIGNED_MODE)

    def kind(self, operator: Operator) -> str | None:
        opcode = operator.opcode
        if "buffer" in opcode.lower():
            return "buffer"
        if _MATRIX.search(opcode):
            return "other"
        return "cross-lane" if not opcode.startswith("ISD::") and _CROSS_LANE.search(opcode) else None


class AMDGPUMemory(MemoryModel):
    names = spaces.MEMORIES

    def locate(
        self, context: ProofContext, space: Term, address: Term, size: int, writes: bool
    ) -> tuple[Place, Term]:
        return spaces.locate(context, space, address, size, writes)

    def is_constant(self, space: Term) -> Term:
        return spaces.is_constant(space)

    @property
    def ordering_pass(self) -> str:
        return "SIMemoryLegalizer"


class AMDGPURegisters(RegisterModel):
    is_built_in = True

    def physical(self, context: ProofContext, name: str) -> Register:
        return physical.register(context, name)

    def is_scalar(self, instruction: str) -> bool:
        return divergence.LANES.is_scalar(instruction)

    def run_alone(self, context: ProofContext) -> None:
        lanes.run_alone(context)

    def write_truth(self, context: ProofContext, truth: Term, label: str) -> Term:
        return lanes.mask_of(context, truth, label)

    def read_truth(self, context: ProofContext, operand: Register | Immediate) -> Term:
        return lanes.own_bit(context, operand)
