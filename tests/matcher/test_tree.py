"""The tree on made-up plans, which overlap far more than real rules do."""

import itertools
import random

from patsel.matcher import plan
from patsel.matcher.plan import Check, Outputs, Plan
from patsel.matcher.tree import TreeBuilder, blocks

TESTS = [plan.Test(Check.OPCODE, ((n,),)) for n in range(3)] + [
    plan.Test(Check.TERM, (), n) for n in range(2)
]


def run_tree(block, outcomes):
    for switch in block.switches:
        case = switch.cases.get(outcomes[switch.test])
        if case and (leaf := run_tree(case, outcomes)):
            return leaf
    return block.leaf


def test_the_tree_picks_the_first_plan_that_holds_and_copies_no_test():
    for seed in range(150):
        rng = random.Random(seed)
        plans = [
            Plan(
                {test: rng.randrange(3) for test in TESTS if rng.random() < 0.7},
                Outputs(str(rng.randrange(20)), (), ()),
                {},
            )
            for _ in range(rng.choice([3, 10, 120]))
        ]
        tree = TreeBuilder().build(plans)
        assert sum(len(block.switches) for block in blocks([tree])) <= sum(len(each.tests) for each in plans)
        for values in itertools.product(range(3), repeat=len(TESTS)):
            outcomes = dict(zip(TESTS, values, strict=True))
            first = next((each.leaf for each in plans if each.tests.items() <= outcomes.items()), None)
            assert run_tree(tree, outcomes) == first, seed
