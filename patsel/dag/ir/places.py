"""Where an instruction reads or writes: at an address of the DAG, or in a `Region`."""

import re
from dataclasses import dataclass, replace
from typing import Any

from patsel.dag.builder import Value
from patsel.dag.ir import printed
from patsel.dag.ir.addresses import check_integral, offset_by
from patsel.dag.ir.clobbers import Extent
from patsel.dag.ir.context import Step
from patsel.dag.ir.regions import Region
from patsel.dag.memory import merged_ordering
from patsel.dag.model import ORDERINGS
from patsel.dag.vocabulary import Mistake, unknown


def scope_of(step: Step) -> str:
    named = next(filter(None, (re.fullmatch(r"syncscope\((.*)\)", word) for word in step.words)), None)
    if (scope := printed.string(named[1]) if named else "") not in step.target.scopes:
        raise Mistake(unknown("syncscope", scope, list(step.target.scopes)))
    return step.target.scopes[scope]


@dataclass(frozen=True)
class Place:
    step: Step
    pointer: Value
    region: Region | None
    mem: dict[str, Any]  # With the keys of the JSON's.

    @staticmethod
    def at(step: Step, operand: int, align: int, volatile: bool) -> "Place":
        """A plain access through the operand with this number."""
        (pointer, region), space = step.pointer(operand), step.instruction.operands[operand].type.space
        if region is None:
            check_integral(step, space)
        mem = {"addrspace": space, "align": align, "volatile": volatile}
        step.target.check_space(step.function, space)
        return Place(step, pointer, region, mem)

    @staticmethod
    def of(step: Step, operand: int) -> "Place":
        """The access of a load, a store or an atomic update. One that no other thread can see is plain."""
        words = step.words
        place = Place.at(step, operand, int(words[words.index("align") + 1]), "volatile" in words)
        if not (orderings := [word for word in words if word in ORDERINGS[1:]]):
            return place
        ordering, scope = merged_ordering(orderings[0], orderings[-1]), scope_of(step)
        if place.region and not place.region.is_shared:
            return place
        if step.target.is_private(place.mem["addrspace"], step.refuse):
            return place
        step.target.check_ordered(step.function)
        if ordering in ("acquire", "acq_rel", "seq_cst") and step.instruction.opcode != "store":
            step.clobbers.write_everything()
        return replace(place, mem=place.mem | {"ordering": ordering, "scope": scope})

    @property
    def is_atomic(self) -> bool:
        return "ordering" in self.mem

    def after(self, offset: int) -> "Place":
        if not offset:
            return self
        emit = self.step.emit
        flags = [] if self.region else ["inbounds", "nuw"]
        pointer = offset_by(emit, self.pointer, emit.bits(offset, self.pointer.type), flags)
        return replace(
            self, pointer=pointer, mem=self.mem | {"align": min(self.mem["align"], offset & -offset)}
        )

    def extent(self, type: str) -> Extent:
        size = -(-self.step.emit.type(type).bits // 8)
        return self.step.clobbers.extent(self.pointer, self.mem["addrspace"], size)

    def load(self, type: str) -> Value:
        if self.region:
            return self.region.load(type, self.pointer, self.mem)
        return self.step.emit.load(type, self.pointer, **self.mem, invariant=self._is_invariant(type))

    def _is_invariant(self, type: str) -> bool:
        step = self.step
        if self.is_atomic or self.mem["volatile"]:
            return False
        if any(mark in step.attached for mark in step.target.invariant_marks):
            return True
        is_tracked = step.target.starts_coherent(step.function, self.mem["addrspace"])
        return is_tracked and step.clobbers.is_unwritten(self.extent(type))

    def store(self, value: Value) -> None:
        if self.region:
            self.region.store(value, self.pointer, self.mem)
            if self.region.is_shared:
                self.step.clobbers.write_everything()
        else:
            self.step.emit.store(value, self.pointer, **self.mem)
            self.step.clobbers.write(self.extent(value.type))
