"""`select` and the generated matchers run the forms that are proved, and no others."""

import pytest

from oracles.generated_matchers import Programs
from oracles.matchers import encode, load_node, node
from patsel import api
from tests.backend.conftest import COLD, SELECTOR, SWAPPED, UNREADABLE, UNREADABLE_GUARD


def constant(value):
    return node("k", "imm", value=value)


def test_three_matchers_take_the_proved_forms_only(toy, tmp_path):
    toy.edit(SWAPPED)
    programs = Programs(api.load(".").matcher(api.Checks(jobs=1)), tmp_path, flags=())

    def selected(*nodes, mcpu="small"):
        status, code = programs.agreed(encode([node("x", "arg"), *nodes], [nodes[-1]["id"]]), mcpu)
        assert status == 0
        return [" ".join(map(str, [each["opcode"], *each["operands"]])) for each in code["instructions"]]

    def load(op, value, **options):
        return selected(constant(value), node("p", op, "x", "k"), load_node("v", "p"), **options)

    assert load("add", 127) == ["LW $x 127"]
    assert load("add", 128) == ["LI 128", "ADD $x %0", "LW %1 0"]
    assert load("add", 128, mcpu="big") == ["LW $x 128"]
    assert load("sub", 6) == ["LI 6", "SUB $x %0", "LW %1 0"]
    assert selected(constant(-5), load_node("v", "k")) == ["LW R0 -5"]
    assert selected(constant(0x1180), load_node("v", "k")) == [f"LI {0x1200}", "LW %0 -128"]
    assert selected(constant(-1), node("n", "xor", "x", "k"), node("v", "mul", "x", "n")) == ["MULN $x $x 1"]


def test_select_takes_a_form_while_it_is_right(toy):
    command = "select", "-p", ".", "-e", "(i32 (load (sub i32:$x, 6)))"
    assert "LW $x, -6" in toy.run(*command)[1]
    toy.edit(SWAPPED)
    assert "LW %1, 0" in toy.run(*command)[1]


@pytest.mark.parametrize(
    "edits",
    [[(SELECTOR, "  SDLoc DL", "  goto Start;\nStart:\n  SDLoc DL")], [UNREADABLE_GUARD]],
    ids=["pattern", "guard"],
)
def test_require_proved_refuses_a_rule_that_needs_untranslated_cxx(toy, edits):
    command = "gen", ".", "--lang", "python", "-o", "out", "--require-proved"
    assert toy.run(*command)[0] == 0
    toy.edit(*edits)
    assert toy.run(*command)[0] == 1


def test_a_matcher_takes_no_form_on_an_untranslated_path(toy):
    toy.edit(COLD, UNREADABLE)
    assert "LW $x, 6" in toy.run("select", "-p", ".", "-e", "(i32 (load (add i32:$x, 6)))")[1]
    assert "LW $x, -6" not in toy.run("select", "-p", ".", "-e", "(i32 (load (sub i32:$x, 6)))")[1]
