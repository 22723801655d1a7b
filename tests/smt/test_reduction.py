import itertools
import operator
import random

import pytest
import z3

from oracles.z3_terms import lower
from patsel.smt.normal_forms import rebuilt
from patsel.smt.reduction import reduced
from patsel.smt.solver import Solver
from patsel.terms import FALSE, Program, Term, all_of, evaluate, ite, postorder, var

X, Y, BIT = var("x", 4), var("y", 3), var("bit", 1)
_WITH_CONSTANT = (operator.and_, operator.or_, operator.add, operator.lshift, Term.lshr, Term.ashr, Term.urem)


def _value(rng, depth):
    if depth <= 0:
        return rng.choice([X, X, Y.zext(4), Y.sext(4)])
    a, number = _value(rng, depth - 1), rng.choice([rng.randrange(16), rng.randrange(5), 3, 7])
    match rng.randrange(8):
        case 0:
            test = _truth(rng, depth - 2)
            inner = ite(rng.choice([test, ~test]), a, _value(rng, 0))
            return ite(test, *rng.sample([inner, _value(rng, depth - 1)], 2))
        case 1:
            part = a.extract(low := rng.choice([0, 0, 1, 2]), rng.randint(1, 4 - low))
            return rng.choice([part.zext, part.sext])(4)
        case 2:
            return rng.choice([a.clz, a.ctz, a.popcount])()
        case 3:
            return (a << number).ashr(rng.choice([number, 1]))
    return rng.choice(_WITH_CONSTANT)(a, number)


def _truth(rng, depth):
    if depth <= 0 or rng.random() < 0.2:
        a = _value(rng, rng.randint(0, max(depth, 0) + 1))
        b = rng.choice([0, rng.randrange(5), rng.randrange(16), X, _value(rng, 1)])
        return rng.choice([a.eq(b), a.eq(b), a.ne(b), a.ult(b), a.uge(b), BIT])
    a, b = _truth(rng, depth - 1), _truth(rng, depth - 1)
    return rng.choice([a & b, a & ~b, a | b, ~(a | b), a & b | a & _truth(rng, 0), ite(a, b, ~b)])


def _columns(*terms):
    program = Program(terms)
    names = [each.name for each in program.variables]
    rows = itertools.product(*(range(1 << each.width) for each in program.variables))
    return program.run_all([dict(zip(names, row, strict=True)) for row in rows])


@pytest.fixture(scope="module")
def formulas():
    return [all_of(_truth(rng, 2) for _ in range(3)) for rng in map(random.Random, range(600))]


def core(term):
    """The parts that no values satisfy."""
    return [shape for shape, _ in reduced(term).parts if Solver().find(shape) is None]


def test_the_solver_finds_a_model_exactly_when_there_is_one(formulas):
    for seed, formula in enumerate(formulas):
        found = Solver().find(formula)
        assert (found is not None) == any(_columns(formula)[0]), seed
        assert found is None or evaluate(formula, found), seed
    assert sum(core(each) == [FALSE] and each is not FALSE for each in formulas) > 30


def test_a_normal_form_has_the_same_value(formulas):
    pairs = [(each, rebuilt(each, each.args)) for each in postorder(formulas)]
    changed = [(old, new) for old, new in pairs if old is not new]
    assert len(changed) > 500
    for old, new in changed:
        assert operator.eq(*_columns(old, new)), old


def test_z3_agrees_with_the_normal_forms_of_words():
    x, y = var("x", 64), var("y", 12)
    terms = [x & 63, y.zext(64) & 0xFFF, x.urem(32), (x << 52).ashr(52), x.lshr(5).eq(0), (x & 63).ult(64)]
    terms += [(x & 0xFF0).extract(4, 8), (x | 0xFF0).extract(4, 8), y.zext(64).ult(9), x - (x - x.clz())]
    terms += [count.zext(32).eq(zeros) for count in (x.clz(), x.ctz()) for zeros in (0, 29, 63, 64, 65)]
    solver = z3.SolverFor("QF_BV")
    for term in terms:
        assert (new := rebuilt(term, term.args)) is not term
        assert solver.check(lower(term) != lower(new)) == z3.unsat, term


def test_predicates_and_names_leave_one_core():
    def wrong(name, feature):
        a = var(name, 64)
        return var(feature, 32).ne(0) & (a + a).ne(a << 1)

    assert core(wrong("rs1", "HasF")) == core(wrong("src", "HasZfinx")) not in ([], [FALSE])


def test_a_value_that_a_guard_implies_needs_no_solver():
    is_64, amount, x = var("is 64", 1), var("amount", 64), var("x", 64)
    guard = (is_64 & var("a", 1) | is_64 & var("b", 1)) & amount.lshr(6).eq(0)
    cut = amount.urem(ite(is_64, x.like(64), 32))
    assert core(guard & (x << amount).ne(x << cut)) == [FALSE]
    assert not core(guard & (x << amount).eq(x << cut))


def test_tests_of_all_of_a_variables_fields_make_it_a_constant():
    zero, x = var("zero", 64), var("x", 64)
    fields = [zero.sign, zero.extract(52, 11).eq(0), zero.extract(0, 52).eq(0)]
    is_large = (zero * x).ugt(1 << 63)
    assert reduced(all_of([*fields, is_large])).substitutions[0] == {zero: zero.like(1 << 63)}
    assert reduced(all_of([~zero.sign, *fields[1:], is_large])).substitutions[0] == {zero: zero.like(0)}
    for some in itertools.combinations(fields, 2):
        assert not reduced(all_of([*some, is_large])).substitutions
