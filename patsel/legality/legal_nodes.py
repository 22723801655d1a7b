"""Infers on which machines a node is legal, for a back end whose legalizer patsel doesn't model."""

import functools
from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import walk
from patsel.search.machines import Mask
from patsel.semantics import pseudo


class LegalNodes:
    """A node is taken to be legal where some rule selects it with instructions that the processor has."""

    def __init__(self, rules: RuleSet, selects_on: Callable[[Entry, tuple[str, ...]], Mask]) -> None:
        """`selects_on` says where an entry can be used, given that these predicates hold."""
        self._by_root: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
        for entry in filter(_selects_any, rules.entries):
            self._by_root[_key(entry.source)].append(entry)
        self._guards = rules.guards
        self._selects_on = selects_on
        self._where = functools.cache(self._selected)

    def _selected(self, key: tuple[object, ...], given: tuple[str, ...]) -> Mask:
        mask = 0
        for entry in self._by_root.get(key, ()):
            mask |= self._selects_on(entry, given)
        return mask

    def where(self, entry: Entry, mask: Mask) -> Mask:
        """The machines of `mask` on which every operation of the entry's source is legal."""
        for path, tree in walk(entry.source):
            if not path or (tree.kind is Kind.NODE and tree.operands):
                # A guard that is only C++ picks among legal nodes. One with fields may name a kind of access.
                plain = replace(
                    tree, guards=tuple(each for each in tree.guards if self._guards[each.name].fields)
                )
                mask &= self._where(_key(tree), entry.predicates) | self._where(_key(plain), entry.predicates)
        return mask


def _selects_any(entry: Entry) -> bool:
    """Whether the entry selects a real instruction for its root node, whatever the operands are."""
    operands, result = entry.source.operands, entry.result
    is_general = all(each.kind in (Kind.VALUE, Kind.COMPLEX) for each in operands)
    is_real = result.kind is Kind.INSTRUCTION and result.op not in pseudo.INSTRUCTIONS
    return is_general and is_real and len({*operands}) == len(operands)


def _key(node: Tree) -> tuple[object, ...]:
    return node.op, node.types, node.guards, *(operand.types for operand in node.operands)
