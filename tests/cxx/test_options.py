"""A getter that the target answers itself, whatever its C++ is."""

import pytest

from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.facts import Fact
from patsel.cxx.integers import BOOL
from patsel.cxx.run import Run
from patsel.cxx.statements import Interpreter
from patsel.cxx.syntax import parse_body
from patsel.cxx.values import Untranslatable
from patsel.terms import variables

HIDING = """
struct Base { bool useShort() const { return false; } };
struct Own : Base, GenSubtargetInfo { bool useShort() const { return true; } };
"""


def asked(options):
    run = Run(SnippetContext(Environment(functions=HIDING, options=options), {}, {}))
    run.declare("ST", "auto", run.context.environment.program.subtarget)
    value = Interpreter(run).body(parse_body("return ST.useShort();"), BOOL)
    return [Fact.of(each).detail for each in variables(value.term)]


def test_an_option_may_hide_the_getter_of_a_base_class():
    assert asked({"useShort()"}) == ["useShort()"]
    with pytest.raises(Untranslatable, match="isn't virtual"):
        asked(())
