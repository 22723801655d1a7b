"""Finds the loads of a kernel that read what memory held at its start, which a scalar load may serve."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from patsel.dag.builder import Value
from patsel.dag.ir.emitter import Emitter
from patsel.dag.model import ARG

_MOST_WRITES = 1000  # Each load is compared with each, so more than these count as writing everything.


class Extent(NamedTuple):
    space: int
    base: int | None  # The node that the address is a constant away from. None if it is a constant.
    offset: int
    size: int
    argument: int | None  # The `arg` that the address is based on, if that is known.


class Clobbers:
    def __init__(self, emit: Emitter, may_overlap: Callable[[int, int], bool]) -> None:
        """`may_overlap` takes two address spaces."""
        self._emit, self._may_overlap = emit, may_overlap
        self.noalias: set[int] = set()  # The nodes of the arguments with this attribute.
        self.readonly: set[int] = set()
        self._writes: list[Extent] = []
        self._everything = False
        self._roots: dict[int, int] = {}  # For a `ptradd`, the pointer that its chain of them starts from.

    def extent(self, pointer: Value, space: int, size: int) -> Extent:
        nodes, (base, offset) = self._emit.nodes, self._emit.base_and_offset(pointer)
        root, passed = pointer.node, []
        while nodes[root].op == "ptradd":
            passed.append(root)
            root = self._roots[root] if root in self._roots else self._emit.operand(root, 0).node
        self._roots |= dict.fromkeys(passed, root)
        argument = root if nodes[root].opcode == ARG else None
        return Extent(space, None if base is None else base.node, offset, size, argument)

    def write(self, extent: Extent) -> None:
        self._writes.append(extent)
        self._everything |= len(self._writes) > _MOST_WRITES

    def write_everything(self) -> None:
        """For an unknown effect, and for an acquire, after which other threads' stores must be seen."""
        self._everything = True

    def is_unwritten(self, read: Extent) -> bool:
        if read.argument in self.noalias and read.argument in self.readonly:
            return True
        return not self._everything and not any(
            self._may_overlap(read.space, each.space) and not _are_apart(read, each, self.noalias)
            for each in self._writes
        )


def _are_apart(a: Extent, b: Extent, noalias: Collection[int]) -> bool:
    if (a.base, a.space) == (b.base, b.space):
        # Offsets this small don't wrap in any address space.
        return a.size <= b.offset - a.offset < 1 << 30 or b.size <= a.offset - b.offset < 1 << 30
    arguments = {a.argument, b.argument}
    return len(arguments) == 2 and None not in arguments and not arguments.isdisjoint(noalias)
