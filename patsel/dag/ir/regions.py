"""Memory that no address of a DAG reaches, such as an `alloca`. A pointer into it is kept as an offset."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from patsel.dag.builder import Value
from patsel.dag.ir.emitter import Emitter
from patsel.dag.vocabulary import Mistake

OFFSET = "i32"
_MOST_INDEXED = 64


class Region(Protocol):
    """`mem` has the keys of the JSON's."""

    name: str  # For messages.
    is_shared: bool  # Whether another thread or another pointer may reach it.

    def load(self, type: str, offset: Value, mem: Mapping[str, Any]) -> Value: ...

    def store(self, value: Value, offset: Value, mem: Mapping[str, Any]) -> None: ...


def split(emit: Emitter, value: Value, size: int) -> list[Value]:
    """The value as integers of `size` bytes each, in the order of their addresses."""
    count, cell = emit.type(value.type).bits // (8 * size), f"i{8 * size}"
    return emit.elements(emit.cast(value, f"v{count}{cell}")) if count > 1 else [emit.cast(value, cell)]


def joined(emit: Emitter, cells: Sequence[Value], type: str) -> Value:
    return emit.cast(emit.vector(cells) if len(cells) > 1 else cells[0], type)


class Slot:
    """An object of one lane, held in values. Its cells are as small as the smallest element accessed."""

    is_shared = False

    def __init__(self, emit: Emitter, name: str, size: int, align: int) -> None:
        self.name = name
        self._emit, self._size, self._align = emit, size, align
        self._cell = 8
        self._cells: dict[int, Value] = {}  # By their index. Any other is `undef`.

    def load(self, type: str, offset: Value, mem: Mapping[str, Any]) -> Value:
        emit, indices = self._emit, self._indices(type, offset, mem)
        cells = [
            self._at(each)
            if isinstance(each, int)
            else emit.node("extractelt", self._all(), each, type=self._type)
            for each in indices
        ]
        return emit.resize(cells[0], type) if type == "i1" else joined(emit, cells, type)

    def store(self, value: Value, offset: Value, mem: Mapping[str, Any]) -> None:
        emit, indices = self._emit, self._indices(value.type, offset, mem)
        cells = split(emit, emit.resize(value, "i8") if value.type == "i1" else value, self._cell)
        for index, cell in zip(indices, cells, strict=True):
            if isinstance(index, int):
                self._cells[index] = cell
            else:
                self._cells = dict(enumerate(emit.elements(emit.node("insertelt", self._all(), cell, index))))

    @property
    def _type(self) -> str:
        return f"i{8 * self._cell}"

    def _at(self, index: int) -> Value:
        return self._cells.get(index) or self._emit.bits(None, self._type)

    def _all(self) -> Value:
        count = max(2, self._size // self._cell)
        if count > _MOST_INDEXED:
            raise Mistake(
                f"{self.name} has a variable index, so it may have at most {_MOST_INDEXED} elements"
            )
        return self._emit.vector([*map(self._at, range(count))])

    def _indices(self, type: str, offset: Value, mem: Mapping[str, Any]) -> Sequence[int | Value]:
        """The cells that an access covers, once they are small enough that it covers each whole."""
        if mem.get("volatile"):
            raise Mistake(f"a volatile access needs {self.name} in memory, and a DAG has no frame")
        emit, (base, start) = self._emit, self._emit.base_and_offset(offset)
        size, element = (-(-bits // 8) for bits in (emit.type(type).bits, emit.width(type)))
        cell = math.gcd(
            self._cell, self._size, element, *([start] if base is None else [self._align, mem["align"]])
        )
        if cell < self._cell:
            count, self._cell = self._cell // cell, cell
            pieces = ((index, split(emit, value, cell)) for index, value in self._cells.items())
            self._cells = {index * count + n: each for index, some in pieces for n, each in enumerate(some)}
        if base is None:
            return range(start // cell, (start + size) // cell)
        first = emit.node("srl", offset, emit.bits(cell.bit_length() - 1, OFFSET)) if cell > 1 else offset
        return [emit.node("add", first, emit.bits(n, OFFSET)) if n else first for n in range(size // cell)]
