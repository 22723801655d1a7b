from patsel.semantics.choice_dependence import ChoiceDependence
from patsel.terms import TRUE, var, variables


def test_a_limit_brings_in_the_limits_on_the_choices_that_it_ties():
    a, b, c, apart = choices = [var(name, 8) for name in ("a", "b", "c", "apart")]
    pending = ChoiceDependence(lambda _: TRUE)
    for limit in (c.eq(0), b.eq(c), apart.eq(0), a.eq(b)):
        pending.restrict(limit, "")
    assert set(variables(pending.resolve([a], choices).excluded)) == {a, b, c}
