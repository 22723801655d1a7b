"""Trees as text, in TableGen's own notation."""

from collections.abc import Callable

from patsel.rules.model import Kind, Tree

# Enum attribute lookups would otherwise dominate the time to show a leaf.
_VALUE, _INT, _INSTRUCTION = Kind.VALUE, Kind.INT, Kind.INSTRUCTION


def show(tree: Tree, types: bool = False) -> str:
    """With `types`, every value is followed by its type, and every guarded node by its guards."""
    return _spelled(tree, [show(operand, types) for operand in tree.operands], types)


def printer(types: bool = False) -> Callable[[Tree], str]:
    """A `show` for many trees, which spells each shared subtree once."""
    texts: dict[Tree, str] = {}

    def text_of(tree: Tree) -> str:
        text = texts.get(tree)
        if text is None:
            operands = [texts.get(operand) or text_of(operand) for operand in tree.operands]
            text = texts[tree] = _spelled(tree, operands, types)
        return text

    return text_of


def _spelled(tree: Tree, operands: list[str], types: bool) -> str:
    kind, names = tree.kind, ":$".join(tree.names)
    is_name = kind is _VALUE and names
    text = f"${names}" if is_name else str(tree.value) if kind is _INT else tree.op
    if types:
        if tree.guards:
            text = f"{text}<{', '.join([guard.name for guard in tree.guards])}>"
        if tree.types:
            text = f"{text}:{':'.join(tree.types)}"
    if operands:
        text = f"({text} {', '.join(operands)})"
    elif kind is _INSTRUCTION:
        text = f"({text})"
    return f"{text}:${names}" if names and not is_name else text
