"""Paths into a pattern."""

from collections.abc import Iterator

from patsel.rules.model import Tree

Path = tuple[int, ...]


def walk(tree: Tree, path: Path = ()) -> Iterator[tuple[Path, Tree]]:
    """Each subtree with its path, users before their operands."""
    waiting = [(path, tree)]
    while waiting:
        path, tree = place = waiting.pop()
        yield place
        index = len(tree.operands)
        while index:
            index -= 1
            waiting.append(((*path, index), tree.operands[index]))
