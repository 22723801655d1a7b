"""Finds the entries that llvm-tblgen merges in its matcher table.

An entry repeats an earlier one if it makes the same tests and emits the same code, up to renaming. llvm-
tblgen merges the two only if every entry between them diverges from them at a mutually exclusive test.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from patsel.rules.model import Entry, Kind, RuleSet, Tree

Test = tuple[object, ...]

# Two tests of one of these kinds, at one place, exclude each other.
_EXCLUSIVE = ("opcode", "type", "integer", "symbol")


def find_repeats(rules: RuleSet) -> dict[int, int]:
    """Map the index of each repeating entry to the index of the entry that it repeats."""
    finder = _Finder(rules)
    alike: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for index, entry in enumerate(rules.entries):
        if entry.result.kind is Kind.INSTRUCTION and entry.source.kind is not Kind.COMPLEX:
            alike[finder.skeleton(entry.source), entry.result.op, frozenset(entry.predicates)].append(index)
    repeats = {}
    for indices in alike.values():
        latest: dict[object, tuple[int, int]] = {}
        for index in indices if len(indices) > 1 else ():
            key = finder.behaviour(rules.entries[index])
            first, previous = latest.get(key, (index, index))
            if previous != index and finder.can_join(previous, index):
                repeats[index] = first
            latest[key] = repeats.get(index, index), index
    return repeats


class _Finder:
    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._numbers: dict[tuple[object, ...], int] = {}
        self._skeletons: dict[int, int] = {}  # By identity: equal trees are mostly one object.
        self._names = cache(self._names_in)
        self._tests: dict[int, list[Test]] = {}
        self._forks: dict[int, dict[Test, list[int]]] = {}
        self._by_root: dict[str, list[int]] = defaultdict(list)
        for index, entry in enumerate(rules.entries):
            self._by_root[self._operation(entry.source)].append(index)

    def _operation(self, tree: Tree) -> str:
        if tree.kind is Kind.NODE:
            return self._rules.operators[tree.op].opcode
        return "" if tree.kind is Kind.VALUE else tree.op

    def skeleton(self, tree: Tree) -> int:
        """A number for all of a source but its names. It is never 0."""
        known = self._skeletons
        number = known.get(id(tree))
        if number is None:
            operands = [known.get(id(operand)) or self.skeleton(operand) for operand in tree.operands]
            key = (self._operation(tree), tree.types, tree.value, tree.guards, *operands)
            number = known[id(tree)] = self._numbers.setdefault(key, len(self._numbers) + 1)
        return number

    def behaviour(self, entry: Entry) -> object:
        numbers: dict[str, int] = {}
        names = self._names(entry.source)
        bound = tuple([numbers.setdefault(name, len(numbers)) if name else -1 for name in names])
        return bound, _emitted(entry.result, numbers), entry.output_order, entry.result_registers

    def _names_in(self, tree: Tree) -> tuple[str, ...]:
        """The first name of each node, or "", users before their operands."""
        return sum(map(self._names, tree.operands), tree.names[:1] or ("",))

    def can_join(self, earlier: int, later: int) -> bool:
        def between(indices: list[int]) -> int:
            return bisect_left(indices, later) - bisect_right(indices, earlier)

        alike = self._by_root[self._operation(self._rules.entries[later].source)]
        for depth, test in enumerate(self._tests_of(later)):
            if not between(alike):
                break
            fork = self._fork(alike, depth)
            if between(fork[test[:2] if test[0] in _EXCLUSIVE else test]) < between(alike):
                return False
            alike = fork[test]
        return True

    def _fork(self, alike: list[int], depth: int) -> dict[Test, list[int]]:
        """Group entries that share `depth` tests by their next test, and also by its kind and path."""
        if id(alike) not in self._forks:
            fork = self._forks[id(alike)] = defaultdict(list)
            for index in alike:
                test = self._tests_of(index)[depth]
                fork[test].append(index)
                fork[test[:2]].append(index)
        return self._forks[id(alike)]

    def _tests_of(self, index: int) -> list[Test]:
        if index not in self._tests:
            entry, complex_tests = self._rules.entries[index], list[Test]()
            tests = [*self._source_tests(entry.source, (), complex_tests)]
            tests += [("predicates", (), frozenset(entry.predicates))] if entry.predicates else []
            self._tests[index] = [*tests, *complex_tests, ("emit", (), self.behaviour(entry))]
        return self._tests[index]

    def _source_tests(self, tree: Tree, path: tuple[int, ...], last: list[Test]) -> Iterator[Test]:
        """Yield a source's tests in llvm-tblgen's order. ComplexPattern tests go to `last` instead."""
        if tree.kind is Kind.NODE:
            yield "opcode", path, self._operation(tree)
            if _has_mask(tree):
                yield "mask", path, tree.operands[1].value
        if tree.names or tree.kind in (Kind.COMPLEX, Kind.REGISTER):
            yield "record", path, ""
        if tree.kind is Kind.COMPLEX:
            last.append(("complex", path, tree.op))
        elif tree.kind is Kind.INT:
            yield "integer", path, tree.value
        elif tree.kind is Kind.SYMBOL:
            yield "symbol", path, tree.op
        else:
            for number, operand in enumerate(tree.operands):
                yield from self._source_tests(operand, (*path, number), last)
        # The table tests a type before the guards, where that lets it switch on the type.
        # A pointer may be of any type, so that test excludes no other.
        yield "pointer" if tree.types in (("iPTR",), ("cPTR",)) else "type", path, tree.types
        yield from (("guard", path, guard) for guard in tree.guards)


def _has_mask(tree: Tree) -> bool:
    """Whether this is `and` or `or` with a mask. LLVM uses known bits there, so two masks can both match."""
    if tree.op not in ("and", "or") or tree.guards or len(tree.operands) != 2:
        return False
    return tree.operands[1].kind is Kind.INT and tree.operands[1].value.bit_count() != 1


def _emitted(tree: Tree, numbers: dict[str, int]) -> object:
    if tree.kind is Kind.VALUE:
        return numbers.get(tree.names[0]), tree.op in ("imm", "fpimm")
    types = () if tree.kind is Kind.TRANSFORM else tree.types
    return tree.op, types, tree.value, *[_emitted(operand, numbers) for operand in tree.operands]
