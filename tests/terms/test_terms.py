import itertools
import random

import pytest
import z3

from oracles.random_terms import WIDTHS, edge_value, random_term
from oracles.z3_terms import lower
from patsel.terms import Op, Program, concat, const, evaluate, postorder, signed, substitute, var, variables
from patsel.terms.conjunctions import conjuncts
from patsel.terms.ops import FLOAT_OPS
from patsel.terms.program import pack, unpack
from patsel.terms.term import intern, make

INTEGER_OPS = set(Op) - FLOAT_OPS


def simplified(root):
    new = {}
    for t in postorder([root]):
        new[t] = make(t.op, t.width, tuple(new[arg] for arg in t.args), t.value) if t.args else t
    return new[root]


def random_inputs(rng, term):
    return {v.name: edge_value(rng, v.width) for v in variables(term)}


def test_simplifying_keeps_the_value():
    rng = random.Random(1)
    changed = 0
    terms = [random_term(rng, rng.choice(WIDTHS), 3) for _ in range(8000)]
    assert {term.op for term in postorder(terms)} == INTEGER_OPS
    for term in terms:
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
    terms = [random_term(rng, rng.choice(WIDTHS), 2) for _ in range(500)]
    assert {term.op for term in postorder(terms)} == INTEGER_OPS
    for term in terms:
        expression = lower(term)
        for _ in range(3):
            inputs = random_inputs(rng, term)
            pairs = [(lower(v), z3.BitVecVal(inputs[v.name], v.width)) for v in variables(term)]
            assert z3.simplify(z3.substitute(expression, *pairs)).as_long() == evaluate(term, inputs), term


def applications(a, b):
    """Return each integer operation applied to `a` and `b`, unsimplified."""
    width = a.width
    other = {
        **dict.fromkeys((Op.NOT, Op.POPCOUNT, Op.CLZ, Op.CTZ, Op.REVERSE), (width, (a,))),
        **dict.fromkeys((Op.EQ, Op.ULT, Op.SLT), (1, (a, b))),
        **dict.fromkeys((Op.ZEXT, Op.SEXT), (width + 1, (a,))),
        Op.ITE: (width, (var("c", 1), a, b)),
        Op.CONCAT: (2 * width, (a, b)),
        Op.EXTRACT: (max(width - 1, 1), (a,), int(width > 1)),
    }
    return [intern(op, *other.get(op, (width, (a, b)))) for op in sorted(INTEGER_OPS - {Op.CONST, Op.VAR})]


def all_inputs(*terms):
    names = variables(*terms)
    rows = itertools.product(*(range(1 << v.width) for v in names))
    return [{v.name: value for v, value in zip(names, row, strict=True)} for row in rows]


@pytest.mark.parametrize("width", [1, 3])
def test_z3s_circuits_agree_on_every_input(width):
    """Proofs use Z3's circuits, which must also be deterministic for a zero divisor or a long shift."""
    for term in applications(var("a", width), var("b", width)):
        result, names = z3.BitVec("result", term.width), {v.name: lower(v) for v in variables(term)}
        wrong = [
            z3.And(*(names[name] == value for name, value in row.items()), result != evaluate(term, row))
            for row in all_inputs(term)
        ]
        solver = z3.Solver()
        solver.add(result == lower(term), z3.Or(wrong))
        assert solver.check() == z3.unsat, (term, solver.model())


def test_every_operation_on_another_and_a_constant_simplifies_to_its_equal():
    """Random terms seldom have these shapes, and most rewrites look for them."""
    a, b = var("a", 2), var("b", 2)
    constants = [const(value, 2) for value in range(4)]
    for inner in {t for right in (b, *constants) for t in applications(a, right)} | {
        intern(Op.ITE, 2, (var("c", 1), *arms)) for arms in itertools.permutations(constants, 2)
    }:
        others = [inner, a.zext(inner.width), *(const(n, inner.width) for n in (0, 1, 2, 3, 4, -1))]
        terms = [
            t for other in others for pair in ((inner, other), (other, inner)) for t in applications(*pair)
        ]
        rows = all_inputs(*terms)
        before, after = (Program(each).run_all(rows) for each in (terms, [*map(simplified, terms)]))
        assert before == after, next(t for t, x, y in zip(terms, before, after, strict=True) if x != y)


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


def test_division_by_a_power_of_two_rounds_toward_zero():
    x = var("x", 6)
    for divisor in (1, 2, 8, 16, 32):
        for value in range(-32, 32):
            quotient = int(value / signed(divisor, 6))
            assert evaluate(x.sdiv(divisor), {"x": value}) == quotient % 64
            assert evaluate(x.srem(divisor), {"x": value}) == (value - quotient * signed(divisor, 6)) % 64


def test_a_shared_conjunct_is_listed_once():
    term = var("start", 1)
    for level in range(12):
        term = (term & var(f"a{level}", 1)) & (term & var(f"b{level}", 1))
    assert sorted(each.name for each in conjuncts(term)) == sorted(each.name for each in variables(term))
