"""How the selector sees a host's nodes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import Any

from patsel.dag.model import Dag, Memory


class Adapter(ABC):
    """Each method takes one of the host's nodes, which may be of any class."""

    @abstractmethod
    def id(self, node: Any) -> str:
        """A name that no other node has. Selected code calls the node by it."""

    @abstractmethod
    def opcode(self, node: Any) -> str:
        """Such as "ISD::ADD". "arg" for a value that is computed elsewhere."""

    @abstractmethod
    def types(self, node: Any) -> Sequence[str]:
        """One for each result. Neither a chain nor glue is a result."""

    @abstractmethod
    def operands(self, node: Any) -> Sequence[tuple[Any, int] | str]:
        """Each is a node with the number of its result, or the name of a condition code or a type."""

    @abstractmethod
    def value(self, node: Any) -> int:
        """The bits of a constant, signed or not."""

    def divergent(self, node: Any) -> bool:
        """Whether an `arg` may differ between lanes."""
        return True

    def flags(self, node: Any) -> Collection[str]:
        return ()

    def memory(self, node: Any) -> Memory | None:
        return None

    def chain(self, node: Any) -> Sequence[Any]:
        """Effects that must come before this one, if the order in which they are given doesn't say."""
        return ()

    def glue(self, node: Any) -> Any:
        """The node whose instruction must come directly before this one's, or None."""
        return None

    def fields(self, node: Any) -> Sequence[Any]:
        """What the selector reads of every node, in the order of `Node`'s fields."""
        head = self.id(node), None, self.opcode(node), self.types(node), self.operands(node), None, None
        return *head, self.flags(node), self.memory(node), self.chain(node), self.glue(node)

    def new_table(self) -> Any:
        """A table from each of the host's nodes to None, for the selector to fill."""
        return _TableById(self.id)


class _TableById:
    def __init__(self, id: Callable[[Any], str]) -> None:
        self._id = id
        self._values: dict[str, Any] = {}

    def __getitem__(self, node: Any) -> Any:
        return self._values.get(self._id(node))

    def __setitem__(self, node: Any, value: Any) -> None:
        self._values[self._id(node)] = value


class DagAdapter(Adapter):
    """For a `Dag`. A node is its index."""

    def __init__(self, dag: Dag) -> None:
        self.nodes = dag.nodes
        vars(self)["fields"] = dag.nodes.__getitem__  # It runs for each node, so it bypasses Python's calls.

    def new_table(self) -> list[None]:
        return [None] * len(self.nodes)

    def id(self, node: int) -> str:
        return self.nodes[node].id

    def opcode(self, node: int) -> str:
        return self.nodes[node].opcode

    def types(self, node: int) -> Sequence[str]:
        return self.nodes[node].types

    def operands(self, node: int) -> Sequence[tuple[int, int] | str]:
        return self.nodes[node].operands

    def value(self, node: int) -> int:
        return self.nodes[node].value

    def divergent(self, node: int) -> bool:
        return self.nodes[node].divergent
