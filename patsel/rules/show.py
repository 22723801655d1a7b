"""Trees as text, in TableGen's own notation."""

from collections.abc import Callable

from patsel.rules.model import Kind, Tree

# Enum attribute lookups would otherwise dominate the time to show a leaf.
_VALUE, _INT, _INSTRUCTION = Kind.VALUE, Kind.INT, Kind.INSTRUCTION


def show(tree: Tree, types: bool = False) -> str:
    """With `types`, every value is followed by its type, and every guarded node by its guards."""
    return _spelled(tree, ", ".join([show(operand, types) for operand in tree.operands]), types)


def printer(types: bool = False) -> Callable[[Tree], str]:
    """A `show` for many trees, which spells each shared subtree once."""
    return _Texts(types).__getitem__


class _Texts(dict[Tree, str]):
    def __init__(self, types: bool) -> None:
        self._types = types

    def __missing__(self, tree: Tree) -> str:
        text = self[tree] = _spelled(tree, ", ".join(map(self.__getitem__, tree.operands)), self._types)
        return text


def _spelled(tree: Tree, operands: str, types: bool) -> str:
    kind, names = tree.kind, ":$".join(tree.names)
    is_name = kind is _VALUE and names
    text = f"${names}" if is_name else str(tree.value) if kind is _INT else tree.op
    if types:
        if tree.guards:
            text = f"{text}<{', '.join([guard.name for guard in tree.guards])}>"
        if tree.types:
            text = f"{text}:{':'.join(tree.types)}"
    if tree.operands:
        text = f"({text} {operands})"
    elif kind is _INSTRUCTION:
        text = f"({text})"
    return f"{text}:${names}" if names and not is_name else text
