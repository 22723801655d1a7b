"""`select` against the naive matcher."""

import pytest

from patsel.matcher import CannotSelect
from tests.matcher.naive import Naive, trace
from tests.matcher.random_dags import RandomDags
from tests.matcher.targets import library, read, toy


@pytest.mark.parametrize(
    ("target", "count", "registers", "moves"),
    [(library, 900, (), ()), (toy, 2000, ("FLAGS", "MODE", "OVERFLOW"), ("COPY", "GETFLAG", "SETFLAG"))],
)
def test_select_picks_what_trying_the_entries_in_order_picks(target, count, registers, moves):
    matcher = target()
    rules = matcher.rules
    naive = Naive(rules, matcher.selection)
    dags = RandomDags(matcher, skip={rule for rule, _ in matcher.left_out})
    fired, selected = set(), 0
    for seed in range(count):
        data, mcpu = dags.make(seed)
        dag = read(matcher, data)
        expected = naive.select(dag, mcpu, registers)
        try:
            code = matcher.select(dag, mcpu)
        except CannotSelect as error:
            assert error.node == expected or "glued" in error.message, seed
            continue
        made, roots, happened = trace(dag, code, registers, moves)
        assert (made, roots) == expected[:2], seed
        acting = [(rules.instructions[opcode], names) for opcode, names in happened]
        effects = [n for i, names in acting if i.may_load or i.may_store or i.has_side_effects for n in names]
        assert effects == expected[2], seed
        fired |= code.rules
        selected += 1
    assert selected > 0.8 * count
    assert len(fired) > 0.85 * len(dags.sources)
