import random

import pytest
import z3

from patsel.terms import Program, concat, const, evaluate, postorder, substitute, var, variables
from patsel.terms.program import pack, unpack
from patsel.terms.smt import lower
from patsel.terms.term import make
from tests.terms.random_terms import WIDTHS, edge_value, random_term


def simplified(root):
    new = {}
    for t in postorder([root]):
        new[t] = make(t.op, t.width, tuple(new[arg] for arg in t.args), t.value, t.name) if t.args else t
    return new[root]


def random_inputs(rng, term):
    return {v.name: edge_value(rng, v.width) for v in variables(term)}


def test_simplifying_keeps_the_value():
    rng = random.Random(1)
    changed = 0
    for _ in range(8000):
        term = random_term(rng, rng.choice(WIDTHS), 3)
        simpler = simplified(term)
        changed += simpler is not term
        both = Program([term, simpler])
        for _ in range(6):
            before, after = both.run(random_inputs(rng, term))
            assert before == after, (term, simpler)
        assert simpler.width == term.width
    assert changed > 4000


def test_z3_agrees_with_the_evaluator():
    rng = random.Random(2)
    for _ in range(500):
        term = random_term(rng, rng.choice(WIDTHS), 2)
        expression = lower(term)
        for _ in range(3):
            inputs = random_inputs(rng, term)
            pairs = [(lower(v), z3.BitVecVal(inputs[v.name], v.width)) for v in variables(term)]
            assert z3.simplify(z3.substitute(expression, *pairs)).as_long() == evaluate(term, inputs), term


def test_equal_terms_are_one_object():
    x, y = var("x", 32), var("y", 32)
    assert (x & y) + 1 is const(1, 32) + (y & x)
    assert concat(x.extract(16, 16), x.extract(0, 16)) is x
    assert unpack(pack([x * y, y])) == [x * y, y]
    assert substitute(x + y, {x: y, y: const(0, 32)}) is y


def test_misuse_is_refused():
    with pytest.raises(TypeError, match="widths differ"):
        var("x", 32) + var("y", 16)
    with pytest.raises(TypeError, match="no truth value"):
        bool(var("x", 1))


def test_a_deep_term_needs_no_recursion():
    term = x = var("x", 32)
    for _ in range(20_000):
        term = term + x
    assert evaluate(term, {"x": 3}) == 60_003
