"""Proves that a decision tree picks what trying its plans one by one would pick.

A tree picks the first leaf, in depth-first order, whose path's tests all hold. So it is enough that:

1. each path asks for exactly what some plan with that leaf does, and runs each test only once it can;
2. each plan has a path, or asks for all that an earlier plan does and so can never be picked;
3. where a path comes before that of an earlier plan, some test tells the two apart.

This shares no code with the builder, since a fault in that would otherwise hide itself.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from patsel.diagnostics import InternalError
from patsel.gc_pause import paused_gc
from patsel.matcher import Matcher
from patsel.matcher.plan import Binder, Check, Choice, Leaf, Outcome, Outputs, Plan, Test
from patsel.matcher.tree import Block

_ROOT = Test(Check.OPCODE, ((),))


class WrongTree(InternalError):
    """A fault in patsel, not in the rules."""


@paused_gc()
def prove_matcher(matcher: Matcher) -> int:
    """Returns the number of paths, or raises `WrongTree`."""
    jobs = [(op, matcher.tree(op), matcher.plans(op), {_ROOT: op}) for op in matcher.opcodes]
    tests = (test for _, _, plans, _ in jobs for plan in plans for test in plan.tests)
    binders = {t.detail: None for t in tests if t.check is Check.COMPLEX and isinstance(t.detail, Binder)}
    jobs += [(b.name, matcher.alternatives(b), [*matcher.planner.alternatives(b)], {}) for b in binders]
    for register, trees in matcher.bridges.items():
        sides = zip((False, True), trees, strict=True)
        jobs += [(register, tree, [*matcher.planner.bridges(register, write)], {}) for write, tree in sides]
    paths = 0
    for name, tree, plans, known in jobs:
        try:
            paths += prove(tree, plans, known)
        except WrongTree as wrong:
            message = f"the decision tree for `{name}` is wrong, which is a fault in patsel: {wrong.message}"
            raise WrongTree(message) from None
    return paths


def prove(tree: Block, plans: Sequence[Plan], known: Mapping[Test, Outcome]) -> int:
    """`known` holds the outcomes of the tests that the tree's caller has run."""
    wanted = [{**plan.tests, **known} for plan in plans]
    numbers: dict[object, int] = {}
    # Sets of plans, as the bits of an integer.
    running: dict[Test, int] = defaultdict(int)
    expecting: dict[tuple[Test, Outcome], int] = defaultdict(int)
    for number, (plan, tests) in enumerate(zip(plans, wanted, strict=True)):
        numbers.setdefault((plan.leaf, frozenset(tests.items())), number)
        for test, outcome in tests.items():
            running[test] |= 1 << number
            expecting[test, outcome] |= 1 << number

    order = []
    for steps, leaf in _paths(tree, tuple(known.items())):
        found = numbers.get((leaf, frozenset(steps)))
        if found is None:
            raise WrongTree(f"a path to {_name(leaf)} has tests that aren't its own")
        _check_order([test for test, _ in steps], leaf)
        order.append(found)

    reached = sum({1 << number for number in order})
    for number, tests in enumerate(wanted):
        if not reached >> number & 1 and not any(each.items() <= tests.items() for each in wanted[:number]):
            raise WrongTree(f"no path leads to {_name(plans[number].leaf)}")

    for number in order:
        rivals = reached & (1 << number) - 1
        for test, outcome in wanted[number].items():
            rivals &= expecting[test, outcome] | ~running[test]
        if rivals:
            rival = plans[rivals.bit_length() - 1].leaf
            raise WrongTree(f"{_name(plans[number].leaf)} is tried before {_name(rival)}, which outranks it")
        reached &= ~(1 << number)
    return len(order)


def _paths(
    block: Block, steps: tuple[tuple[Test, Outcome], ...]
) -> Iterator[tuple[tuple[tuple[Test, Outcome], ...], Leaf]]:
    for switch in block.switches:
        for outcome, case in switch.cases.items():
            yield from _paths(case, (*steps, (switch.test, outcome)))
    if block.leaf is not None:
        yield steps, block.leaf


def _check_order(tests: Sequence[Test], leaf: Leaf) -> None:
    """A test may read an operand only after its ancestors' opcode, count and ComplexPattern tests."""
    unsettled: set[tuple[int, ...]] = set()
    for test in reversed(tests):
        for path in test.paths:
            if any(path[:length] in unsettled for length in range(len(path))):
                raise WrongTree(f"a path to {_name(leaf)} looks at an operand before it is known to exist")
        if test.check in (Check.OPCODE, Check.COUNT):
            unsettled.add(test.paths[0])
        elif isinstance(test.detail, Binder):
            unsettled.add((*test.paths[0], test.detail.step))


def _name(leaf: Leaf) -> str:
    if isinstance(leaf, Choice):
        return f"rule {leaf.rule}"
    return f"`{leaf.name}`" if isinstance(leaf, Outputs) else f"`{leaf.action.steps[-1].instruction}`"
