"""A combine past a limit is `unsupported`, or an error, with the limit."""

import pytest

from patsel import api
from patsel.refine.mir import combine
from patsel.semantics.gisel import typings
from tests.mir.test_changes import CLASSES

FRAGMENT = """
def pattern;
class GICombinePatFrag<list<dag> all> {
  dag OutOperands = (outs root:$d); dag InOperands = (ins $a); list<dag> Alternatives = all;
}
def Zero : GICombinePatFrag<[(pattern (G_ADD $d, $a, 0)), (pattern (G_SUB $d, $a, 0))]>;
"""


def verdict(match):
    rule = f"def R : GICombineRule<(defs root:$x0), {match}, (apply (GIReplaceReg $x0, $x1))>;"
    (found,) = api.loads(CLASSES + FRAGMENT + rule).verify(jobs=1).rules
    return found


def chain(form, length):
    return f"(match {', '.join(form.format(f'$x{n}, $x{n + 1}') for n in range(length))})"


@pytest.mark.parametrize(
    ("match", "message"),
    [
        (chain("(G_ADD {}, 0)", 1100), "more than 256 instructions and operands"),
        (chain("(Zero {})", 40), "more than 256 permutations"),
    ],
    ids=["instructions", "permutations"],
)
def test_a_large_match_is_unsupported(match, message):
    found = verdict(match)
    assert found.status == "unsupported" and message in found.reason


@pytest.mark.parametrize(("module", "limit"), [(typings, "_MOST_STEPS"), (combine, "_MOST_CASES")])
def test_the_typings_are_bounded(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 3)
    found = verdict(chain("(Zero {})", 1 + (module is combine)))
    assert found.status == "unsupported" and " 3 " in found.reason


def test_a_deep_dag_is_an_error():
    with pytest.raises(api.InputError, match="100 deep"):
        verdict("!foldl((match 1), !range(1100), inner, i, (match inner))")
