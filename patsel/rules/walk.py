"""Paths into a pattern."""

from collections.abc import Iterator

from patsel.rules.model import Tree

Path = tuple[int, ...]


def walk(tree: Tree, path: Path = ()) -> Iterator[tuple[Path, Tree]]:
    yield path, tree
    for index, operand in enumerate(tree.operands):
        yield from walk(operand, (*path, index))
