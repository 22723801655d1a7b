"""An easier formula may be unsatisfiable only if the real one is."""

import random

import pytest
import z3

from oracles.random_terms import edge_value, random_term
from oracles.z3_terms import lower
from patsel.smt import limbs
from patsel.smt.abstraction import without_products
from patsel.terms import Op, Term, all_of, const, evaluate, var, variables
from patsel.terms.term import intern


def at_a_point(rng, term):
    """A true statement: the term's value at some inputs. Nothing is folded."""
    point = {each: edge_value(rng, each.width) for each in variables(term)}
    value = evaluate(term, {each.name: number for each, number in point.items()})
    equal = [intern(Op.EQ, 1, (a, const(b, a.width))) for a, b in (*point.items(), (term, value))]
    return all_of(equal)


def test_the_integer_form_keeps_every_solution():
    rng, solver = random.Random(0), z3.Solver()
    for _ in range(80):
        term = random_term(rng, width := rng.choice((8, 32, 33, 64)), 3)
        op = rng.choice((Op.UDIV, Op.UREM, Op.SDIV, Op.SREM, Op.MUL, Op.ASHR, Op.AND))
        term = intern(op, width, (term, const(edge_value(rng, width), width)))
        assert solver.check(limbs.as_integers(at_a_point(rng, term))) == z3.sat, term


@pytest.mark.parametrize("divide", [Term.udiv, Term.sdiv])
def test_a_remainder_that_is_written_out_keeps_its_value(divide):
    a, b = var("a", 4), var("b", 4)
    simplified, plain = a - b * divide(a, b), intern(Op.SUB, 4, (a, b * divide(a, b)))
    assert simplified.op in (Op.UREM, Op.SREM)
    assert z3.Solver().check(lower(simplified) != lower(plain)) == z3.unsat


def test_uninterpreted_divisions_keep_every_solution():
    rng, solver = random.Random(0), z3.Solver()
    a, b = var("a", 12), var("b", 12)
    for _ in range(60):
        extend = rng.choice((Op.ZEXT, Op.SEXT))
        first, second = (rng.choice((Op.UDIV, Op.UREM, Op.SDIV, Op.SREM)) for _ in range(2))
        wide = intern(second, 16, (intern(extend, 16, (a,)), intern(extend, 16, (b,))))
        both = intern(Op.CONCAT, 28, (intern(first, 12, (a, b)), wide))
        both = intern(Op.CONCAT, 40, (intern(Op.MUL, 12, (intern(Op.SDIV, 12, (a, b)), b)), both))
        assert solver.check(lower(without_products(at_a_point(rng, both))) == 1) == z3.sat
