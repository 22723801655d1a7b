import itertools
import random

from patsel.smt.splitting import is_never_true
from patsel.terms import FALSE, Program, any_of, ite, var

X, Y = var("x", 2), var("y", 2)


def _value(rng, depth):
    if depth <= 0:
        return rng.choice([X, Y, X.like(rng.randrange(4))])
    return ite(_truth(rng, depth - 1), _value(rng, depth - 1), _value(rng, depth - 1))


def _truth(rng, depth):
    roll = rng.random()
    if depth <= 0 or roll < 0.2:
        return any_of(rng.choice([X, X, Y]).eq(rng.randrange(4)) for _ in range(rng.randint(1, 3)))
    if roll < 0.5:
        return _value(rng, depth - 1).ne(_value(rng, depth - 1))
    a, b = _truth(rng, depth - 1), _truth(rng, depth - 1)
    return rng.choice([a & b, a & ~b, a | b])


def test_what_is_false_by_cases_is_false_everywhere():
    shown = 0
    for seed in range(1500):
        term = _truth(random.Random(seed), 3)
        if term is not FALSE and is_never_true(term):
            shown += 1
            run = Program([term]).run
            assert not any(run({"x": x, "y": y})[0] for x, y in itertools.product(range(4), repeat=2)), seed
    assert shown > 40
