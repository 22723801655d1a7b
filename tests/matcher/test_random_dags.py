"""`select` against the naive matcher."""

import json
from functools import cache

import pytest

from oracles.amdgpu.memory_dags import random_program
from oracles.matchers import library, read
from oracles.naive_matcher import Naive, trace
from patsel.matcher import CannotSelect
from tests.matcher.random_dags import RandomDags
from tests.matcher.toy import toy


def _library_moves(dag, instruction):
    opcode, operands = instruction.opcode, instruction.operands
    if opcode.startswith("S_CSELECT") and operands == (-1, 0):
        return next(node for node in dag.nodes if node.id == instruction.covers[0]).op not in (
            "sext",
            "select",
        )
    return "M0" in (*instruction.defs, *operands) or operands[-1:] in (("EXEC",), ("EXEC_LO",))


def _toy_moves(_, instruction):
    return instruction.opcode in ("COPY", "GETFLAG", "SETFLAG")


_PHYSICAL = {
    library: (("SCC", "VCC", "M0"), _library_moves),
    toy: (("FLAGS", "MODE", "OVERFLOW"), _toy_moves),
}
_naive = cache(lambda target: Naive(target().rules, target().selection))


def agreed(target, data, mcpu):
    """Assert that both matchers agree. Return the code, or None if both fail at the same node."""
    matcher, (registers, moves) = target(), _PHYSICAL[target]
    dag = read(matcher, data)
    expected = _naive(target).select(dag, mcpu, registers)
    try:
        code = matcher.select(dag, mcpu)
    except CannotSelect as error:
        assert error.node == expected or "glued" in error.message, (mcpu, data)
        return None
    made, roots, happened = trace(dag, code, registers, moves)
    peephole = _naive(target).peephole(dag, mcpu)
    (ours, roots), (theirs, their_roots) = (
        peephole.view(made, roots, False),
        peephole.view(*expected[:2], True),
    )
    assert (ours.keys(), roots) == (theirs.keys(), their_roots), (mcpu, data)
    assert all(origins <= theirs[tree] for tree, origins in ours.items()), (mcpu, data)
    assert not peephole.waste(code), (mcpu, data)
    acting = [(matcher.rules.instructions[opcode], names) for opcode, names in happened]
    effects = [n for i, names in acting if i.may_load or i.may_store or i.has_side_effects for n in names]
    assert effects == expected[2], (mcpu, data)
    return code


@pytest.mark.parametrize(("target", "count", "share"), [(library, 1200, 0.5), (toy, 2000, 0.85)])
def test_select_picks_what_trying_the_entries_in_order_picks(target, count, share):
    dags = RandomDags(target(), skip={rule for rule, _ in target().left_out})
    selected = list(filter(None, (agreed(target, *dags.make(seed)) for seed in range(count))))
    fired = set().union(*(code.rules for code in selected))
    assert len(selected) > 0.8 * count
    assert len(fired) > share * len(dags.sources)


def test_also_where_accesses_alias():
    for seed in range(100):
        program = random_program(seed)
        assert agreed(library, json.dumps(program.dag).encode(), program.mcpu), seed
