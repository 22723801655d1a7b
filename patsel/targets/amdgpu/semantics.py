"""Joins the areas of AMDGPU's ISA into its meanings, its memory model and its register model."""

import functools
import re
from collections.abc import Sequence

from patsel.rules.model import Instruction, Operator, ValueType
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.context import ProofContext
from patsel.semantics.interfaces import BuiltInMeanings, MemoryModel, Modifiers, RegisterModel
from patsel.semantics.registers import Execution, Immediate, InstructionMeaning
from patsel.semantics.values import Value
from patsel.targets.amdgpu import (
    ballots,
    bare_operations,
    divergence,
    floats,
    guards,
    integer,
    lanes,
    memory,
    physical,
    uninterpreted,
)
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.memory import spaces
from patsel.targets.amdgpu.memory.nodes import HALF_LOADS
from patsel.targets.amdgpu.preconditions import UNALIGNED_MODE, needs_unaligned_mode
from patsel.targets.amdgpu.uninterpreted import accesses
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
    float_modes = MODES
    node = staticmethod(_node)
    instruction = staticmethod(_instruction)

    def modifiers(self, run: Execution, named: Sequence[str]) -> Modifiers:
        return bare_operations.VectorModifiers(run, named)

    def unmodified(self, instruction: Instruction, name: str) -> Immediate:
        return bare_operations.unmodified([each.name for each in instruction.inputs], name)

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
    locate = staticmethod(spaces.locate)
    is_constant = staticmethod(spaces.is_constant)

    def access_size(self, opcode: str, type: ValueType) -> int:
        return HALF_LOADS.get(opcode) or accesses.access_size(opcode) or super().access_size(opcode, type)

    @property
    def ordering_pass(self) -> str:
        return "SIMemoryLegalizer"


class AMDGPURegisters(RegisterModel):
    is_built_in = True
    physical = staticmethod(physical.register)
    run_alone = staticmethod(lanes.run_alone)
    write_truth = staticmethod(lanes.mask_of)
    read_truth = staticmethod(lanes.own_bit)

    def is_scalar(self, instruction: str) -> bool:
        return divergence.LANES.is_scalar(instruction)
