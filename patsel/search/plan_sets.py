"""Sets of plans as bit masks, so that a test rules out all the plans that fail it in one step."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from patsel.matcher.plan import Check, Outcome, Path, Plan, Test, is_output

PlanSet: TypeAlias = int  # A bit for each plan of a list.

_OF_ONE_NODE = (Check.OPCODE, Check.COUNT, Check.TYPE, Check.SYMBOL)


def before(number: int) -> PlanSet:
    return (1 << number) - 1


def first(plans: PlanSet) -> int:
    return (plans & -plans).bit_length() - 1


def members(plans: PlanSet) -> Iterator[int]:
    while plans:
        yield first(plans)
        plans &= plans - 1


def halves(plans: PlanSet) -> tuple[PlanSet, PlanSet]:
    """Splits two plans or more. Sets that differ a little split alike, and so share most of their parts."""
    last = plans.bit_length() - 1
    shift = (first(plans) ^ last).bit_length() - 1
    earlier = plans & before(last >> shift << shift)
    return earlier, plans ^ earlier


def sifted(plans: PlanSet, has_any: Callable[[PlanSet], bool]) -> Iterator[int]:
    """The plans that pass a test, in order. One question rules out a whole set."""
    if plans and has_any(plans):
        if plans & plans - 1:
            for half in halves(plans):
                yield from sifted(half, has_any)
        else:
            yield first(plans)


class PlanIndex:
    def __init__(self, plans: Sequence[Plan]) -> None:
        self.plans = plans
        self.all = before(len(plans))
        self.of_rule: dict[int, PlanSet] = defaultdict(int)
        self._expecting: dict[Test, dict[Outcome, PlanSet]] = defaultdict(dict)
        for number, plan in enumerate(plans):
            bit = 1 << number
            self.of_rule[plan.entry.rule] |= bit
            for test, outcome in plan.tests.items():
                outcomes = self._expecting[test]
                outcomes[outcome] = outcomes.get(outcome, 0) | bit
        self._running = {test: sum(each.values()) for test, each in self._expecting.items()}
        # By the path of a node, the tests of its shape. A plan tests a node's opcode before its operands.
        self.shape_tests: dict[Path, list[Test]] = defaultdict(list)
        for test in self._running:
            if test.check in _OF_ONE_NODE and not is_output(test.paths[0]):
                self.shape_tests[test.paths[0]].append(test)
        self.compatible = functools.cache(self._compatible)

    def failing(self, test: Test, outcome: Outcome) -> PlanSet:
        """The plans that fail if the test has this outcome."""
        return self._running[test] ^ self._expecting[test].get(outcome, 0)

    def _compatible(self, number: int) -> PlanSet:
        """The plans that need no other outcome of any test of this one's."""
        conflicting = 0
        for test, outcome in self.plans[number].tests.items():
            conflicting |= self.failing(test, outcome)
        return self.all ^ conflicting

    def passing(self, plans: PlanSet, run: Callable[[Test], Outcome]) -> Iterator[int]:
        """Those of the plans that pass all their tests, in order."""
        while plans:
            for test, outcome in self.plans[first(plans)].tests.items():
                if (found := run(test)) != outcome:
                    plans &= ~self.failing(test, found)
                    break
            else:
                yield first(plans)
                plans &= plans - 1
