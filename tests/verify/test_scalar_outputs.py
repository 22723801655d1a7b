"""An edit must keep a ComplexPattern's tests that a scalar operand's value is uniform."""

import pytest
from msgspec.structs import replace

from patsel import api
from patsel.cache import Cache
from patsel.cxx.facts import Ask, Fact
from patsel.rules.model import Kind, Tree
from patsel.semantics.forms.model import Form
from patsel.targets import target_for
from patsel.terms import TRUE
from patsel.verify.scalar_outputs import loosened

BASE, OFFSET = (Tree(Kind.VALUE, types=("i32",), names=(name,)) for name in ("base", "offset"))
SUM = Tree(Kind.NODE, "add", ("i32",), (BASE, OFFSET))


def form(guard):
    return Form(SUM, (BASE, Tree(Kind.INT)), (), (), guard)


def uniform(*path):
    return ~Fact(Ask.DIVERGENT, path).term


@pytest.mark.parametrize(
    ("old", "new", "is_loosened"),
    [
        (uniform(0), TRUE, True),
        (uniform(0), ~uniform(0), True),
        (uniform(0), uniform(1), True),
        (uniform(0), uniform(0) | uniform(1), True),
        (uniform(0), uniform(), False),
        (uniform(0), uniform(0) & uniform(1), False),
        (TRUE, uniform(1), False),
    ],
)
def test_a_dropped_test_is_found(old, new, is_loosened):
    target = target_for(api.load().rule_set, Cache(None))
    found = [operand for _, operand in loosened(target, "ScratchSAddr", [form(old)], [form(new)])]
    assert ["`saddr`" in each for each in found] == [True] * is_loosened


def test_each_value_that_an_output_is_built_from_keeps_its_test():
    target = target_for(api.load().rule_set, Cache(None))
    added = Tree(Kind.INSTRUCTION, "S_ADD_I32", operands=(BASE, OFFSET))
    old, new = (Form(SUM, (added, Tree(Kind.INT)), (), (), guard) for guard in (uniform(1), TRUE))
    assert [*loosened(target, "ScratchSAddr", [form(uniform(0)), old], [new])]
    assert not [*loosened(target, "ScratchSAddr", [form(uniform(0)), old], [old])]


def test_a_frame_index_in_the_same_form_does_not_hide_a_test():
    target = target_for(api.load().rule_set, Cache(None))
    old = replace(form(TRUE), matches=Fact(Ask.OPCODE, (0,), "ISD::FrameIndex").term | uniform(0))
    assert [*loosened(target, "ScratchSAddr", [old], [form(TRUE)])]
    assert not [*loosened(target, "ScratchSAddr", [old], [old])]
