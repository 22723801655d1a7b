"""For `select --explain`: why each node got its rule, or got none."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from patsel.dag.model import Dag
from patsel.dag.vocabulary import counted, unknown
from patsel.diagnostics import InputError
from patsel.gc_pause import paused_gc
from patsel.matcher import Matcher
from patsel.matcher.interpreter import OutcomeMemo, TreeRun
from patsel.matcher.mismatch import Miss, nearest_misses
from patsel.matcher.plan import Plan
from patsel.matcher.runtime.tables import Stuck
from patsel.matcher.runtime.vertex import Vertex
from patsel.rules.model import Entry, Rule


class Remark(NamedTuple):
    rule: Rule
    why: str


class Explanation(NamedTuple):
    node: str
    shape: str  # The node's operator and types.
    outcome: str
    winner: Rule | None = None
    runner_up: Remark | None = None  # The next rule that matches, and why it ranks lower.
    misses: tuple[Remark, ...] = ()  # Each with the first test that it failed, the nearest first.


class _Contest(NamedTuple):
    """The part of an `Explanation` that follows from which tests pass."""

    outcome: str
    winner: Rule | None
    runner_up: Remark | None
    misses: list[Miss]


@paused_gc()
def explain(
    matcher: Matcher, dag: Dag, mcpu: str | None, only: str = "", wave_size: int | None = None
) -> list[Explanation]:
    """Explains every node that is matched, or only the node with the id `only`."""
    ids = [node.id for node in dag.nodes]
    if only and only not in ids:
        raise InputError(f"--explain: {unknown('node', only, ids)}")
    selector = matcher.selector(dag, mcpu, wave_size)
    explainer, rules = matcher.explainer(selector, mcpu), matcher.rules.rules
    found, stuck = {}, ""

    @cache
    def contests(opcode: str) -> OutcomeMemo[_Contest]:
        plans = matcher.plans(opcode)
        wanted = ((test, (outcome,)) for plan in plans for test, outcome in plan.tests.items())
        return OutcomeMemo(partial(_contest, rules, plans, 8 if only else 3), wanted)

    def visit(node: Vertex) -> None:
        if not only or only == node.id:
            run = TreeRun(selector, node)
            outcome, winner, runner_up, misses = contests(node.opcode).at(selector, node, run.bound)
            why = tuple([Remark(rules[miss.rule], explainer.describe(miss, run)) for miss in misses])
            found[node.id] = Explanation(node.id, matcher.shape(dag, node), outcome, winner, runner_up, why)

    try:
        matcher.watch(selector, visit)
    except Stuck as error:
        stuck = error.node.id
    if not only or only in found:
        return [found[node.id] for node in selector.graph.order if node.id in found]
    node = selector.graph.nodes.get(only)
    root = next((each for each in selector.graph.order if node in each.covers and each.rule >= 0), None)
    if node is None:
        outcome = "nothing uses it"
    elif root:
        outcome = f"it is part of the match at `{root.id}`"
    elif stuck and node.operand is None:
        outcome = f"selection stopped at `{stuck}`"
    else:
        outcome = "it needs no instruction of its own"
    shape = matcher.shape(dag, node) if node else dag.nodes[ids.index(only)].op
    return [
        Explanation(only, shape, outcome),
        *(explain(matcher, dag, mcpu, root.id, wave_size) if root else ()),
    ]


def _contest(rules: Sequence[Rule], plans: Sequence[Plan], most: int, run: TreeRun) -> _Contest:
    matching = [number for number, plan in enumerate(plans) if run.passes(plan.tests)]
    fired = {plans[number].entry.rule for number in matching}
    # Only a rule that outranks the winner would have made a difference.
    rivals = [plan for plan in plans[: matching[0] if matching else None] if plan.entry.rule not in fired]
    found = nearest_misses(rivals, run)
    near = [miss for miss in found if not matching or not miss.in_shape or miss.passed > 2][:most]
    if not matching:
        return _Contest(
            "no rule matches" if plans else "no rule has this operator at its root", None, None, near
        )
    won = plans[matching[0]].entry
    second = next((plans[n].entry for n in matching if plans[n].entry.rule != won.rule), None)
    behind = Remark(rules[second.rule], _outranks(won, second)) if second else None
    outcome = "it outranks the others that match" if second else "no other rule matches"
    return _Contest(outcome, rules[won.rule], behind, near)


def _outranks(first: Entry, second: Entry) -> str:
    """Why `second` ranks below `first`. The reasons are in the order of `Entry.rank`."""
    reasons = (
        "its result is a vector",
        "its result is a float",
        f"its complexity is {second.complexity}, against {first.complexity}",
        f"its result costs {counted(second.rank[3], 'instruction')}, against {first.rank[3]}",
        f"its code has {second.rank[4]} bytes, against {first.rank[4]}",
        "they rank alike, and this form of it is a variant",
    )
    differing = (reason for reason, a, b in zip(reasons, first.rank, second.rank, strict=True) if a != b)
    return next(differing, "they rank alike, and it comes later in the files")
