"""Each solver, reading patsel's SMT-LIB, agrees with the evaluator."""

import itertools
import random

import pytest
import z3

from oracles.random_terms import WIDTHS, edge_value, random_term
from patsel.smt import bitwuzla_backend, z3_backend
from patsel.smt.limits import DEFAULT_WORK, WorkLimitReached
from patsel.smt.smtlib import script
from patsel.terms import Op, all_of, any_of, const, evaluate, floats, var, variables
from patsel.terms.floats import BF16, F16, F32
from patsel.terms.ieee import Format, Rounding
from patsel.terms.term import intern
from tests.terms.float_values import OPERATIONS, edge_float


def at(term, inputs):
    """That the variables have these values, and that the term has the evaluator's. Nothing is folded."""
    given = all_of(intern(Op.EQ, 1, (v, const(inputs[v.name], v.width))) for v in variables(term))
    return given, intern(Op.EQ, 1, (term, const(evaluate(term, inputs), term.width)))


def test_bitwuzla_gives_integer_terms_the_evaluators_value_and_no_other():
    rng = random.Random(3)
    for _ in range(250):
        term = random_term(rng, rng.choice(WIDTHS), 2)
        inputs = {v.name: edge_value(rng, v.width) for v in variables(term)}
        given, right = at(term, inputs)
        assert bitwuzla_backend.model(given & ~right, DEFAULT_WORK) is None, term
        assert bitwuzla_backend.model(given & right, DEFAULT_WORK) == inputs, term


def float_terms(formats):
    for f, (count, build) in itertools.product(formats, OPERATIONS.values()):
        yield f, build(f, *(var(letter, f.width) for letter in "abc"[:count]))
    for (f, source), mode in itertools.product(itertools.permutations(formats, 2), Rounding):
        yield source, floats.convert(f, source, var("a", source.width), mode)


@pytest.mark.parametrize(("formats", "count"), [((F16, BF16, F32), 1), ((Format(8, 4), Format(9, 5)), 30)])
def test_bitwuzla_gives_floats_the_evaluators_value(formats, count):
    """One row is folded, and many are solved, which takes other code."""
    rng = random.Random(4)
    for f, term in float_terms([*formats]):
        rows = [at(term, {v.name: edge_float(rng, f) for v in variables(term)}) for _ in range(count)]
        assert (
            bitwuzla_backend.model(any_of(given & ~right for given, right in rows), DEFAULT_WORK) is None
        ), term
        assert bitwuzla_backend.model(all_of(rows[0]), DEFAULT_WORK) is not None, term


def test_a_standard_script_quantifies_over_floats():
    f, a, b = Format(6, 3), var("a", 6), var("b", 6)
    is_nan = floats.is_nan(F16, floats.convert(F16, f, a | b))
    for term, answer in ((is_nan, z3.sat), (~is_nan, z3.unsat)):
        solver = z3.Solver()
        solver.from_string(script(term, [b], also=floats.convert(F16, f, a).ne(0)).text)
        assert solver.check() == answer


@pytest.mark.parametrize("backend", [bitwuzla_backend, z3_backend])
def test_a_limit_of_work_stops_a_hard_query(backend):
    x, y = var("x", 32), var("y", 32)
    with pytest.raises(WorkLimitReached):
        backend.model(((x | y) * (x & y) + (x & ~y) * (~x & y)).ne(x * y), 20)
