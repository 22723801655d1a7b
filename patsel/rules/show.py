"""Trees as text, in TableGen's own notation."""

from patsel.rules.model import Kind, Tree


def show(tree: Tree, types: bool = False) -> str:
    """With `types`, every value is followed by its type, and every guarded node by its guards."""
    kind, names = tree.kind, tree.names
    marks = ""
    if types:
        marks = f"<{', '.join(guard.name for guard in tree.guards)}>" if tree.guards else ""
        marks += "".join(f":{name}" for name in tree.types)
    if kind is Kind.VALUE and names:
        return "$" + ":$".join(names) + marks
    head = (str(tree.value) if kind is Kind.INT else tree.op) + marks
    if tree.operands:
        head = f"({head} {', '.join([show(operand, types) for operand in tree.operands])})"
    elif kind is Kind.INSTRUCTION:
        head = f"({head})"
    return f"{head}:${':$'.join(names)}" if names else head
