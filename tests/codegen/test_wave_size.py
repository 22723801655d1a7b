"""A wave size reaches `select`, its checks, the assembler and both generated matchers."""

from dataclasses import replace

import pytest

from oracles.matchers import encode, node
from patsel import api

TRUE = encode([node("t", "imm", type="i1", value=1)], ["t"])


@pytest.mark.parametrize(
    ("mcpu", "wave_size", "opcode"),
    [("gfx1030", None, "S_MOV_B32"), ("gfx1030", 64, "S_MOV_B64"), (None, 64, "S_MOV_B64")],
)
def test_a_lane_mask_has_the_wave_size(library, mcpu, wave_size, opcode):
    _, code = library.agreed(TRUE, mcpu, wave_size)
    assert [each["opcode"] for each in code["instructions"]] == [opcode]


def test_a_size_that_the_processor_lacks_is_refused(library, toy):
    assert library.agreed(TRUE, "gfx900", 32)[0] == 2
    assert toy.agreed(encode([node("x", "arg")], ["x"]), None, 64)[0] == 2


def test_the_option_overrides_the_input_which_overrides_the_processor():
    patterns, checks = api.load(), api.Checks(jobs=1)
    given = replace(patterns.read_dag(api.Expression("(setcc i32:$x, i32:$y, SETULT)")), wave_size=64)
    for wave_size, expected, mask in ((None, 64, "s[0:1]"), (32, 32, "s0")):
        selected = patterns.select(given, mcpu="gfx1100", wave_size=wave_size, checks=checks, check=True)
        assert (selected.wave_size, selected.checked.status) == (expected, api.Status.PROVED)
        assert [*patterns.assemble(selected).roots.values()] == [mask]
    with pytest.raises(api.InputError, match="gfx900 has no wave size 32; it has 64") as refused:
        patterns.explain(replace(given, wave_size=32))
    assert "the input asks for" in refused.value.notes[0].message
