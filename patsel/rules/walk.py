"""Paths into a pattern."""

from collections.abc import Iterable, Iterator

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


def distinct_subtrees(roots: Iterable[Tree]) -> list[Tree]:
    """Every subtree, in any order. One that is shared is listed once, though equal ones may be twice."""
    found: dict[int, Tree] = {}
    level = {id(tree): tree for tree in roots}
    while level:
        found |= level
        level = {id(each): each for tree in level.values() for each in tree.operands if id(each) not in found}
    return [*found.values()]


def subtrees(*roots: Tree) -> list[Tree]:
    """Every subtree, in any order. Unlike `walk` it builds no paths, since every `select` runs it."""
    found = list(roots)
    for each in found:
        found += each.operands
    return found
