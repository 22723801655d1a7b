"""The satisfier against the evaluator, on random conditions that are narrow enough to enumerate."""

import functools
import itertools
import random

import pytest

from patsel.smt.satisfier import Satisfier
from patsel.smt.solver import Solver, Undecided
from patsel.smt.value_sets import ValueSets, is_blasted
from patsel.terms import Program, Term, all_of, concat, const, ite, postorder, substitute, var

X, Y, FLAG, CPU = var("x", 5), var("y", 2), var("flag", 1), var("cpu", 2)
WORLDS = (0, 1, 3, None)  # The value of `CPU` in each.
ROWS = [
    dict(zip(("x", "y", "flag", "cpu"), row, strict=True))
    for row in itertools.product(range(32), range(4), range(2), range(4))
]
_BINARY = [
    "__and__",
    "__or__",
    "__xor__",
    "__add__",
    "__sub__",
    "__mul__",
    "__lshift__",
    "lshr",
    "ashr",
    "urem",
]
_UNARY = [Term.__invert__, Term.clz, Term.ctz, Term.popcount, Term.reverse]
_UNARY += [lambda a: a.extract(1, 3).sext(5), lambda a: concat(a.zext(2), a.extract(2, 3))]


def word(rng, leaves, depth):
    if not depth:
        return rng.choice([*leaves, const(rng.randrange(32), 5)])
    a, b = word(rng, leaves, depth - 1), word(rng, leaves, rng.randrange(depth))
    return rng.choice([rng.choice(_UNARY)(a), ite(a.slt(b), a, b), *[getattr(a, rng.choice(_BINARY))(b)] * 3])


def condition(rng, leaves, depth):
    if not depth:
        a, b = word(rng, leaves, rng.randrange(3)), word(rng, leaves, 0)
        return rng.choice([a.eq(b), a.ult(b), a.slt(b), a.bit(2)])
    a, b, c = (condition(rng, leaves, rng.randrange(depth)) for _ in range(3))
    return rng.choice([a & b, a & ~b, a & b & c, a | b, ~a, a ^ b, a.eq(b), ite(a, b, c)])


def residues(term):
    found = {}
    for number, value in enumerate(WORLDS):
        left = term if value is None else substitute(term, {CPU: CPU.like(value)})
        found[left] = found.get(left, 0) | 1 << number
    return [*found.items()]


def conditions(count):
    rng = random.Random(19)
    leaves = [X, X, X, Y.zext(5), FLAG.zext(5), CPU.zext(5)]
    return [condition(rng, leaves, 3) & condition(rng, leaves, 2) for _ in range(count)]


def test_a_set_has_the_values_that_satisfy_its_condition():
    rng, sets = random.Random(0), ValueSets()
    for _ in range(300):
        term = condition(rng, [X], 1)
        if all(map(is_blasted, {*postorder([term])} - {X})):
            (truth,) = Program([term]).run_all([{"x": value} for value in range(32)])
            found = sets.where(term, X)
            assert [sets.contains(found, value) for value in range(32)] == truth, term
            assert 1 not in truth or sets.least(found) == truth.index(1)


def test_it_finds_a_model_in_just_the_worlds_that_have_one():
    satisfier = Satisfier((), 0b1111, residues)
    for term in conditions(60):
        program = Program([term])
        possible = {row["cpu"] for row in itertools.compress(ROWS, program.run_all(ROWS)[0])}
        expected = [bool(possible) if value is None else value in possible for value in WORLDS]
        assert satisfier.where(term, 0b1111) == sum(each << n for n, each in enumerate(expected)), term
        for number, value in enumerate(WORLDS):
            model = satisfier.solve(term, 1 << number)
            assert (model is not None) == expected[number]
            for rest in (ROWS[0], ROWS[-1]) if model is not None else ():
                assert program.run({**rest, **model} | ({} if value is None else {"cpu": value})) == [1]


def test_a_model_does_not_depend_on_earlier_questions():
    terms, seasoned = conditions(30), Satisfier()
    in_turn = [seasoned.solve(each) for each in reversed(terms)]
    assert [Satisfier().solve(each) for each in terms] == in_turn[::-1]


@pytest.mark.parametrize(
    "limit", ["value_sets._MOST_STEPS", "case_split._MOST_CASES", "formulas._DEEPEST", "formulas._MOST_NODES"]
)
def test_the_solver_answers_what_is_beyond_a_limit(monkeypatch, limit):
    terms = conditions(15)
    expected = [Satisfier().may_hold(each) for each in terms]
    monkeypatch.setattr(f"patsel.smt.{limit}", 1)
    assert [Satisfier().may_hold(each) for each in terms] == expected
    assert len({*expected}) == 2


def test_a_long_chain_of_conditions_needs_no_deep_recursion():
    wide = var("wide", 32)
    chain = functools.reduce(lambda rest, n: ite(wide.eq(n), FLAG, rest & Y.ne(n)), range(400), FLAG)
    assert Satisfier().solve(chain)["flag"] == 1


def test_what_the_solver_leaves_open_may_hold_and_has_no_model(monkeypatch):
    def give_up(*_):
        raise Undecided

    monkeypatch.setattr(Solver, "find", give_up)
    satisfier, term = Satisfier(), (X * X).eq(2)
    assert satisfier.may_hold(term) and satisfier.solve(term) is None and satisfier.gave_up


def test_tests_of_one_term_for_different_constants_exclude_each_other_without_the_solver():
    a, b = var("a", 32), var("b", 32)
    for term in (a ^ a.lshr(16)) & 0xFFFF, a + b:
        assert not Satisfier().roughly_where(term.eq(5) & (term.eq(6) | term.eq(7)), 1)


def test_a_constant_of_the_question_spares_the_solver(monkeypatch):
    monkeypatch.delattr(Solver, "find")
    x = var("x", 32).sext(64)
    others = all_of(x.srem(each).ne(0) for each in (3, 5, 7, 11, 13, 17))
    assert Satisfier().solve(x.srem(19).eq(0) & others) == {"x": 19}
