import itertools
import random
from dataclasses import replace

import pytest

from oracles.matchers import library
from patsel import api
from patsel.matcher import plan, tree
from patsel.matcher.plan import Check, Outputs, Plan
from patsel.matcher.tree import Block, Switch, TreeBuilder
from patsel.validate.tree import WrongTree, prove, prove_matcher
from tests.matcher.test_tree import TESTS, run_tree
from tests.matcher.toy import toy


@pytest.mark.parametrize("target", [library, toy])
def test_real_trees_are_proved(target):
    assert prove_matcher(target()) > len(target().rules.rules) // 2


def _without(block, number):
    return replace(block, switches=block.switches[:number] + block.switches[number + 1 :])


def _with(block, number, switch):
    return replace(block, switches=(*block.switches[:number], switch, *block.switches[number + 1 :]))


def corruptions(block):
    """Yield each tree that differs from `block` by one mistake, with the kind of mistake."""
    if block.leaf is not None:
        yield "another leaf", replace(block, leaf=Outputs("another", (), ()))
        yield "a lost leaf", replace(block, leaf=None)
    for number, switch in enumerate(block.switches):
        yield "a lost switch", _without(block, number)
        if number:
            yield "a change of order", replace(block, switches=(switch, *_without(block, number).switches))
        for outcome, case in switch.cases.items():
            others = {key: each for key, each in switch.cases.items() if key != outcome}
            yield "another outcome", _with(block, number, Switch(switch.test, {**others, 99: case}))
            yield "a lost test", Block((*block.switches[:number], *case.switches), case.leaf)
            for kind, inner in corruptions(case):
                yield kind, _with(block, number, Switch(switch.test, {**switch.cases, outcome: inner}))


def test_no_corruption_that_changes_a_pick_is_proved():
    caught = set()
    for seed in range(12):
        rng = random.Random(seed)
        plans = [
            Plan({t: rng.randrange(2) for t in TESTS if rng.random() < 0.6}, Outputs(str(n), (), ()), {})
            for n in range(8)
        ]
        right = TreeBuilder().build(plans)
        prove(right, plans, {})
        worlds = [dict(zip(TESTS, values, strict=True)) for values in itertools.product(range(3), repeat=5)]
        picks = [run_tree(right, world) for world in worlds]
        for kind, wrong in corruptions(right):
            if any(run_tree(wrong, world) != pick for world, pick in zip(worlds, picks, strict=True)):
                with pytest.raises(WrongTree):
                    prove(wrong, plans, {})
                caught.add(kind)
    assert len(caught) == 6


def test_an_operand_may_not_be_tested_before_its_parent():
    outer, inner = (plan.Test(Check.OPCODE, (path,)) for path in ((0,), (0, 1)))
    only = Plan({outer: "a", inner: "b"}, Outputs("x", (), ()), {})
    backwards = Block((Switch(inner, {"b": Block((Switch(outer, {"a": Block((), only.leaf)}),))}),))
    with pytest.raises(WrongTree, match="before it is known to exist"):
        prove(backwards, [only], {})


def test_gen_refuses_the_tree_of_a_faulty_builder(monkeypatch, tmp_path):
    # The third rule shares a test with the first, but must still be tried after the second.
    (rules := tmp_path / "rules.td").write_text(
        'include "AMDGPU.td"\n'
        "def : GCNPat<(sub (i32 (ctpop i32:$a)), (ctpop i32:$b)), (S_SUB_I32 $a, $b)>;\n"
        "def : GCNPat<(sub i32:$a, (ctpop i32:$b)), (S_SUB_I32 $a, $b)>;\n"
        "def : GCNPat<(sub (ctpop i32:$a), i32:$b), (S_SUB_I32 $a, $b)>;\n"
    )
    monkeypatch.setattr(tree, "_exclusive", lambda *_: True)
    with pytest.raises(WrongTree, match="outranks"):
        api.load(rules).generate("python", tmp_path / "out", checks=api.Checks(verify=False))
    assert not (tmp_path / "out").exists()
