"""The decision tree: plans in priority order, with the tests that they share run once.

A block tries its switches in turn until one reaches a leaf. A switch whose case fails falls through to
the next switch, so no plan is ever copied, and a tree has at most as many tests as its plans.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from patsel.matcher.plan import Check, Leaf, Outcome, Plan, Test, stage


@dataclass(frozen=True, eq=False)
class Switch:
    test: Test
    cases: dict[Outcome, "Block"]


@dataclass(frozen=True, eq=False)
class Block:
    """Switches to try in order. `TreeBuilder` interns blocks, so equal ones are one object."""

    switches: tuple[Switch, ...]
    leaf: Leaf | None = None  # Taken when no switch reaches a leaf.


class _Row(NamedTuple):
    tests: dict[Test, Outcome]  # The tests still to run.
    leaf: Leaf


_Rows: TypeAlias = list[_Row]

# These limits bound the time to build a tree. They don't change which rule it selects.
_MAX_SKIPPED = 48
_MAX_CANDIDATES = 4


class TreeBuilder:
    def __init__(self) -> None:
        self._blocks: dict[object, Block] = {}

    def build(self, plans: Iterable[Plan], known: Test | None = None) -> Block:
        """The plans' tree, without the test `known`, which the caller runs and all plans agree on."""
        rows = [_Row({t: o for t, o in plan.tests.items() if t != known}, plan.leaf) for plan in plans]
        return self._block(rows)

    def _block(self, rows: _Rows) -> Block:
        switches = []
        while rows and rows[0].tests:
            test, taken, rows = _best_split(rows)
            groups: dict[Outcome, _Rows] = {}
            for row in taken:
                groups.setdefault(row.tests.pop(test), []).append(row)
            switches.append(Switch(test, dict(zip(groups, map(self._block, groups.values()), strict=True))))
        leaf = rows[0].leaf if rows else None
        key = (leaf, *((switch.test, *switch.cases.items()) for switch in switches))
        return self._blocks.setdefault(key, Block(tuple(switches), leaf))


def _best_split(rows: _Rows) -> tuple[Test, _Rows, _Rows]:
    """The ready test of the first row that takes the most rows, then those rows, then the others."""
    if len(rows) == 1:
        return next(iter(rows[0].tests)), rows, []
    ready = list(_ready(rows[0].tests))
    if len(ready) > _MAX_CANDIDATES:
        counts = Counter(test for row in rows for test in ready if test in row.tests)
        ready = [test for test, _ in counts.most_common(_MAX_CANDIDATES)]
    splits = [(test, *_split(rows, test)) for test in ready]
    return max(splits, key=lambda split: (len(split[1]), len({row.tests[split[0]] for row in split[1]})))


def _ready(tests: dict[Test, Outcome]) -> Iterator[Test]:
    """The tests that may run next: those of the earliest stage whose nodes are known to exist.

    From the stage of the host's callbacks on, tests keep the entry's order.
    """
    first = next(iter(tests))
    current = stage(first)
    if current >= 4:
        yield first
        return
    unknown = {test.paths[0] for test in tests if test.check <= Check.COUNT}
    for test in tests:
        if stage(test) != current:
            return
        if not any(path[:length] in unknown for path in test.paths for length in range(len(path))):
            yield test


def _split(rows: _Rows, test: Test) -> tuple[_Rows, _Rows]:
    """The rows that a switch on `test` takes, and the rest.

    To preserve priority, a row moves ahead of a skipped row only if no DAG matches both.
    """
    taken: _Rows = []
    skipped: _Rows = []
    for index, row in enumerate(rows):
        if test in row.tests and all(_exclusive(row.tests, other.tests) for other in skipped):
            taken.append(row)
        elif len(skipped) == _MAX_SKIPPED or not row.tests:
            return taken, skipped + rows[index:]
        else:
            skipped.append(row)
    return taken, skipped


def _exclusive(first: dict[Test, Outcome], second: dict[Test, Outcome]) -> bool:
    return any(second.get(test, outcome) != outcome for test, outcome in first.items())


def blocks(roots: Iterable[Block]) -> list[Block]:
    """Every distinct block that the roots reach."""
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for block in found:
        for switch in block.switches:
            for case in switch.cases.values():
                if case not in seen:
                    seen.add(case)
                    found.append(case)
    return found
