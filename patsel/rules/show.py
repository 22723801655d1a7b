"""Trees as text, in TableGen's own notation."""

from patsel.rules.model import Kind, Tree

# Enum attribute lookups would otherwise dominate the time to show a leaf.
_VALUE, _INT, _INSTRUCTION = Kind.VALUE, Kind.INT, Kind.INSTRUCTION


def show(tree: Tree, types: bool = False) -> str:
    """With `types`, every value is followed by its type, and every guarded node by its guards."""
    kind, names = tree.kind, ":$".join(tree.names)
    is_name = kind is _VALUE and names
    text = f"${names}" if is_name else str(tree.value) if kind is _INT else tree.op
    if types:
        if tree.guards:
            text = f"{text}<{', '.join([guard.name for guard in tree.guards])}>"
        if tree.types:
            text = f"{text}:{':'.join(tree.types)}"
    if tree.operands:
        text = f"({text} {', '.join([show(operand, types) for operand in tree.operands])})"
    elif kind is _INSTRUCTION:
        text = f"({text})"
    return f"{text}:${names}" if names and not is_name else text
