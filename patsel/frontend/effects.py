"""Whether an instruction loads, stores or has side effects: as stated, or inferred from its first rule."""

from collections.abc import Iterable
from functools import cache

from patsel.diagnostics import InputError, Note
from patsel.frontend.infer.forms import Form
from patsel.frontend.records import fields
from patsel.frontend.records.instructions import InstructionOp
from patsel.frontend.records.ops import EFFECTS, LOADS, SIDE_EFFECTS, STORES

_FIELDS = {LOADS: "mayLoad", STORES: "mayStore", SIDE_EFFECTS: "hasSideEffects"}
_VERBS = {LOADS: "may load", STORES: "may store", SIDE_EFFECTS: "has side effects"}


class Effects:
    """`infer` must see every rule before `verify` or `of` is called."""

    def __init__(self) -> None:
        self._stated = cache(_stated_effects)
        self._inferred: dict[InstructionOp, int] = {}

    def infer(self, op: InstructionOp, needed: int) -> None:
        """For a rule whose result has no other instruction, and whose source has the `needed` effects."""
        if op in self._inferred:
            return
        stated, unset = self._stated(op)
        if unset:
            self._inferred[op] = needed
        if missing := needed & ~stated & ~unset:
            raise _lacking(missing & -missing, [op])
        if stated & STORES & ~needed:
            raise InputError(f"{op.name} may store, but the source doesn't", None, _defined([op]))

    def is_inferred(self, op: InstructionOp) -> bool:
        return op in self._inferred

    def of(self, op: InstructionOp) -> int:
        stated, unset = self._stated(op)
        return stated | self._inferred.get(op, unset & SIDE_EFFECTS)

    def verify(self, source: Form, result: Form) -> None:
        needed = source.flags & EFFECTS
        if needed and result.instructions:
            # A storing node is often marked as loading too, and one with side effects as storing. Don't
            # require that.
            if needed & STORES:
                needed &= ~LOADS
            if needed & SIDE_EFFECTS:
                needed &= ~STORES
            for op in result.instructions:
                needed &= ~self.of(op)
            if needed:
                raise _lacking(needed & -needed, result.instructions)


def _stated_effects(op: InstructionOp) -> tuple[int, int]:
    """Return the masks of the effect fields that are 1, and of those that are `?`."""
    stated = unset = 0
    for bit, field in _FIELDS.items():
        if fields.raw(op.record, field) is None:
            unset |= bit
        elif fields.flag(op.record, field):
            stated |= bit
    return stated, unset


def _defined(ops: Iterable[InstructionOp]) -> list[Note]:
    return [Note(f"{op.name} is defined here", op.record.span) for op in dict.fromkeys(ops)]


def _lacking(effect: int, ops: Iterable[InstructionOp]) -> InputError:
    message = f"the source {_VERBS[effect]}, but no instruction of the result has `{_FIELDS[effect]}`"
    return InputError(message, None, _defined(ops))
