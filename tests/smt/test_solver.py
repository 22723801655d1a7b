from patsel.smt.solver import Solver
from patsel.terms import evaluate, floats, var


def test_a_float_query_that_samples_miss_is_still_solved():
    x, y = var("x", 16), var("y", 16)
    a, b = floats.number(floats.F16, 3.1328125), floats.number(floats.F16, -77.3125)
    wanted = floats.add(floats.F16, x, y).eq(floats.add(floats.F16, a, b))
    wanted &= floats.multiply(floats.F16, x, y).eq(floats.multiply(floats.F16, a, b))
    assert not Solver().is_plainly_false(wanted)
    found = Solver().find(wanted)
    assert evaluate(wanted, found)
