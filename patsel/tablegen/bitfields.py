"""Computes `bits` fields that are set in slices, such as `let Inst{7-0} = ...`."""

from copy import copy
from typing import Any, Protocol

from patsel.tablegen.classes import INNER, Origin, Parent
from patsel.tablegen.closures import PENDING
from patsel.tablegen.convert import as_bits
from patsel.tablegen.expr import Frame
from patsel.tablegen.residual import evaluate
from patsel.tablegen.types import RecordType
from patsel.tablegen.values import Bit, Bits, Symbolic, Unresolved, show

_MAX_ROUNDS = 256


class FieldOwner(Protocol):
    """The part of `Record` that this module uses."""

    values: dict[str, Any]
    frame: Frame | None

    @property
    def type(self) -> RecordType: ...
    def origin(self, name: str, layer: int) -> tuple[Origin, int]: ...
    def frame_at(self, path: tuple[Parent, ...], layer: int) -> Frame: ...


def assemble(record: FieldOwner, name: str, origin: Origin, layer: int) -> Bits:
    """Compute a `bits` field. The `let`s are visited last first, so an overridden one is never evaluated."""
    bits: list[Bit] = [PENDING] * record.type.fields[name].type.width
    while True:
        for indices, piece in [*reversed(origin.pieces), (range(len(bits)), origin)]:
            wanted = [(offset, index) for offset, index in enumerate(indices) if bits[index] is PENDING]
            if wanted and piece.expr is not INNER:
                source = _bits_of(record, piece, layer, len(indices))
                if None in source and piece.expr.op != "const":
                    source = _keep_unset(source, _bits_of(_unset_copy(record), piece, layer, len(indices)))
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
        return as_bits(value, width).bits
    except Unresolved:
        return as_bits(Symbolic(f"!cast<bits<{width}>>({show(value)})"), width).bits


def _unset_copy(record: FieldOwner) -> FieldOwner:
    """Copy the record with all fields `?`, as llvm-tblgen has it before resolving field references."""
    clone = copy(record)
    clone.values = dict.fromkeys(record.type.fields)
    clone.frame = None
    return clone


def _keep_unset(bits: tuple[Bit, ...], earlier: tuple[Bit, ...]) -> tuple[Bit, ...]:
    """Where resolving field references turns a symbolic bit into `?`, keep the `earlier` symbolic bit."""
    pairs = zip(bits, earlier, strict=True)
    return tuple([before if bit is None and type(before) is Symbolic else bit for bit, before in pairs])


def fixed_point(record: FieldOwner, name: str, origin: Origin, layer: int) -> Bits:
    """Compute a field that reads its own bits: start with all unset, and iterate until none changes."""
    before = dict(record.values)
    estimate = as_bits(None, record.type.fields[name].type.width)
    for _ in range(_MAX_ROUNDS):
        record.values[name] = estimate
        try:
            value = assemble(record, name, origin, layer)
        finally:
            # Discard the other fields that were computed from the estimate.
            record.values.clear()
            record.values.update(before)
            record.frame = None
        last, estimate = estimate, Bits.of([None if type(bit) is Symbolic else bit for bit in value.bits])
        if estimate == last:
            break
    return value
