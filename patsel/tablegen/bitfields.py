"""`bits` fields that are set piece by piece, as encodings are."""

from copy import copy
from typing import Any, Protocol

from patsel.tablegen.classes import INNER, Origin, Parent
from patsel.tablegen.closures import PENDING
from patsel.tablegen.convert import spread
from patsel.tablegen.expr import Frame
from patsel.tablegen.residual import evaluate
from patsel.tablegen.types import RecordType
from patsel.tablegen.values import Bit, Bits, Symbolic, Unresolved, show

_MOST_ROUNDS = 256


class FieldOwner(Protocol):
    """The part of `Record` that this module uses."""

    values: dict[str, Any]
    frame: Frame | None

    @property
    def type(self) -> RecordType: ...
    def origin(self, name: str, layer: int) -> tuple[Origin, int]: ...
    def frame_at(self, path: tuple[Parent, ...], layer: int) -> Frame: ...


def assemble(record: FieldOwner, name: str, origin: Origin, layer: int) -> Bits:
    """Go from the last `let` back to the first, so that one that is overridden never runs."""
    bits: list[Bit] = [PENDING] * record.type.fields[name].type.width
    while True:
        for indices, piece in [*reversed(origin.pieces), (range(len(bits)), origin)]:
            wanted = [(offset, index) for offset, index in enumerate(indices) if bits[index] is PENDING]
            if wanted and piece.expr is not INNER:
                source = _bits_of(record, piece, layer, len(indices))
                if None in source and piece.expr.op != "const":
                    source = _keep_unset(source, _bits_of(_blind(record), piece, layer, len(indices)))
                for offset, index in wanted:
                    bits[index] = source[offset]
        if origin.expr is not INNER:
            return Bits.of(bits)
        origin, layer = record.origin(name, layer - 1)


def _bits_of(record: FieldOwner, piece: Origin, layer: int, width: int) -> tuple[Bit, ...]:
    value = evaluate(piece.expr, record.frame_at(piece.path, layer))
    if type(value) is Symbolic and piece.expr.type.kind == "bit":
        return (value,)
    try:
        return spread(value, width).bits
    except Unresolved:
        return spread(Symbolic(f"!cast<bits<{width}>>({show(value)})"), width).bits


def _blind(record: FieldOwner) -> FieldOwner:
    """The record as llvm-tblgen has it before its last step, when no field can see another."""
    twin = copy(record)
    twin.values = dict.fromkeys(record.type.fields)
    twin.frame = None
    return twin


def _keep_unset(bits: tuple[Bit, ...], earlier: tuple[Bit, ...]) -> tuple[Bit, ...]:
    """A bit that only that last step finds to be `?` stays the expression that it was."""
    pairs = zip(bits, earlier, strict=True)
    return tuple([before if bit is None and type(before) is Symbolic else bit for bit, before in pairs])


def fixed_point(record: FieldOwner, name: str, origin: Origin, layer: int) -> Bits:
    """For a field that reads its own bits: start with all unset, and go round until none changes."""
    before = dict(record.values)
    guess = spread(None, record.type.fields[name].type.width)
    for _ in range(_MOST_ROUNDS):
        record.values[name] = guess
        try:
            value = assemble(record, name, origin, layer)
        finally:
            # What was computed from the guess must not outlive it.
            record.values.clear()
            record.values.update(before)
            record.frame = None
        last, guess = guess, Bits.of([None if type(bit) is Symbolic else bit for bit in value.bits])
        if guess == last:
            break
    return value
