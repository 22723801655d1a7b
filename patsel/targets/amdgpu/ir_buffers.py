"""A buffer that IR reaches by casting its descriptor to a fat pointer, in address space 7."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from patsel.dag.builder import Value
from patsel.dag.ir.emitter import Emitter
from patsel.dag.ir.regions import OFFSET, joined, split
from patsel.dag.vocabulary import Mistake

FAT_POINTER, RESOURCE = 7, 8
_TYPES = {16: "v4i32", 12: "v3i32", 8: "v2i32", 4: "i32", 2: "i16", 1: "i8"}


class Buffer:
    """An access is split as `llc` splits it, since the range is checked for each instruction."""

    name = "a buffer"
    is_shared = True

    def __init__(self, emit: Emitter, resource: Value) -> None:
        self._emit, self._resource = emit, emit.cast(resource, "v4i32")

    def load(self, type: str, offset: Value, mem: Mapping[str, Any]) -> Value:
        emit, size = self._emit, -(-self._emit.type(type).bits // 8)
        op, cell = self._operator("load", mem), math.gcd(size, 4)
        pieces = [emit.node(op, *address, type=_TYPES[each]) for each, address in self._pieces(size, offset)]
        if len(pieces) == 1:
            return emit.resize(pieces[0], type) if type == "i1" else emit.cast(pieces[0], type)
        return joined(emit, [each for piece in pieces for each in split(emit, piece, cell)], type)

    def store(self, value: Value, offset: Value, mem: Mapping[str, Any]) -> None:
        emit, op = self._emit, self._operator("store", mem)
        if value.type == "i1":
            value = emit.resize(value, "i8")
        elif emit.type(value.type).vector_length and emit.width(value.type) % 32:
            value = emit.node("freeze", value)  # Or a poison element would spread over its word.
        size = emit.type(value.type).bits // 8
        cell = math.gcd(size, 4)
        cells = iter(split(emit, value, cell))
        for each, address in self._pieces(size, offset):
            emit.results(op, joined(emit, [next(cells) for _ in range(each // cell)], _TYPES[each]), *address)

    def _operator(self, kind: str, mem: Mapping[str, Any]) -> str:
        if mem["volatile"] or "ordering" in mem:
            raise Mistake("patsel knows no volatile or atomic access through a buffer fat pointer")
        if (op := f"int_amdgcn_raw_buffer_{kind}") not in self._emit.vocabulary.operators:
            raise Mistake(self._emit.vocabulary.unused(op))
        return op

    def _pieces(self, size: int, offset: Value) -> Iterator[tuple[int, tuple[Value, ...]]]:
        """The size of each instruction's access, and its operands after the data."""
        emit, done = self._emit, 0
        while done < size:
            each = next(each for each in _TYPES if each <= size - done)
            base, start = emit.base_and_offset(offset)
            moved = emit.bits(start + done, OFFSET)
            if base is not None:
                moved = emit.node("add", base, moved) if start + done else base
            yield each, (self._resource, moved, emit.bits(0, "i32"), emit.constant(0, "i32", target=True))
            done += each
