"""The shortcuts that spare the solver work hide no fault."""

import pytest

from patsel.refine.decide import _with_own_choices, decide
from patsel.refine.effects import _writes_differ
from patsel.refine.obligation import Answer, Obligation
from patsel.semantics.effects import Access, Place
from patsel.smt.limits import DEFAULT_WORK
from patsel.smt.solver import Solver
from patsel.terms import FALSE, TRUE, any_of, const, floats, ite, var
from patsel.terms.ieee import Format


@pytest.mark.parametrize("faulty", [None, *range(8)])
def test_a_fault_in_any_element_with_its_own_choice_is_found(faulty):
    choices, differs = tuple(var(f"choice {n}", 1) for n in range(8)), []
    for n, choice in enumerate(choices):
        a, b = var(f"a{n}", 8), var(f"b{n}", 8)
        total = floats.add(Format(8, 4), a, b)
        result = ite(a.eq(5), ~total, total) if n == faulty else total
        differs.append(ite(choice, total, 0).ne(result))
    goal = Obligation(TRUE, TRUE, any_of(differs), choices, ((FALSE,) * 8,))
    assert {each.wrong for each in _with_own_choices(goal)} == {*differs}
    outcome = decide(goal.pack(), DEFAULT_WORK, sampling=False)
    assert outcome.answer is (Answer.HOLDS if faulty is None else Answer.FAILS)


@pytest.mark.parametrize(
    ("parts", "is_right"),
    [
        ([(0, 0), (2, 2)], True),
        ([(2, 2), (0, 0)], True),
        ([(0, 2), (2, 0)], False),
        ([(0, 0), (3, 2)], False),
    ],
    ids=["in order", "last first", "halves swapped", "a gap"],
)
def test_a_split_store_must_put_each_half_in_its_place(parts, is_right):
    place, value = Place(const(0, 4), var("address", 64)), var("value", 32)
    halves = [Access(place.after(to), 2, written=value.extract(8 * byte, 16)) for to, byte in parts]
    assert (Solver().find(_writes_differ([Access(place, 4, written=value)], halves)) is None) == is_right
