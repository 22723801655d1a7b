"""Where a name stands again, LLVM's matcher tests that it is the same value, and nothing written there."""

from functools import lru_cache

from msgspec.structs import replace

from patsel.rules.model import Entry, Kind, Tree


def as_llvm_matches(entry: Entry) -> Entry:
    """The entry without the guards and operands that LLVM ignores."""
    source = _tested(entry.source)
    return entry if source == entry.source else replace(entry, source=source)


@lru_cache(maxsize=1 << 6)
def _tested(source: Tree) -> Tree:
    first: dict[str, Tree] = {}

    def visit(tree: Tree) -> Tree:
        if earlier := next((first[name] for name in tree.names if name in first), None):
            return replace(earlier, names=tree.names)
        if tree.operands and tree.kind is not Kind.COMPLEX:
            tree = replace(tree, operands=tuple(map(visit, tree.operands)))
        first.update(dict.fromkeys(tree.names, tree))
        return tree

    return visit(source)
