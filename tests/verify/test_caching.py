"""A cached or shared result is reused only for a query that it really answers."""

import time

import pytest

from patsel import api
from patsel.cache import Cache
from patsel.refine import decide
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.targets import target_for
from patsel.terms import TRUE, var
from patsel.verify.prover import Budget, Prover
from patsel.verify.scheduler import run_tasks
from tests.verify.helpers import TOY

NEGATING = """
def FPR : RegisterClass<"Toy", [f32], 32, (add R0)>;
def Mods : ComplexPattern<untyped, 2, "SelectVOP3Mods">;
def Zero : PatLeaf<(fpimm), [{ return N->getValueAPF().isNegZero(); }]>;
def Negated : ComplexAlternative<(fsub Zero, f32:$x), (Mods $x, 1)>;
def V_FLOOR_F32_e64 : Op<(ins i32imm:$src0_modifiers, FPR:$src0)> { let OutOperandList = (outs FPR:$d); }
def : Pat<(ffloor (f32 (Mods f32:$x, i32:$m))), (V_FLOOR_F32_e64 $m, $x)>;
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [("isNegZero", "isZero"), ("(Mods $x, 1)", "(Mods $x, 3)"), ("(fsub Zero", "(fdiv Zero")],
    ids=["guard", "output", "node"],
)
def test_an_edit_to_an_alternative_is_not_hidden_by_the_cached_faults(tmp_path, old, new):
    def unusable(text):
        (tmp_path / "mods.td").write_text(TOY.replace("def Toy :", "def AMDGPU :") + text)
        target = target_for(api.load(tmp_path / "mods.td").rule_set)
        return Prover(target, Cache(tmp_path), Budget(60, 1), "gfx900").unusable(["Mods"])

    assert not unusable(NEGATING)
    assert unusable(NEGATING.replace(old, new)) == {("Mods", "Negated")}


def test_a_rule_with_time_left_does_not_inherit_a_time_out(monkeypatch):
    def slow(packed, seconds):
        if "'first'" in repr(packed):
            time.sleep(0.3)
        return Outcome(Answer.HOLDS if seconds > 0.4 else Answer.UNDECIDED)

    def task(*names):
        for name in names:
            outcome = yield Obligation(TRUE, TRUE, var(name, 1))
        return outcome.answer

    def tasks():
        yield "hurried", task("first", "shared")
        # Fill the queue, so that the last task starts only after the first has ended.
        yield from ((number, task(f"filler {number}")) for number in range(40))
        yield "fresh", task("shared")

    monkeypatch.setattr(decide, "decide", slow)
    found = dict(run_tasks(tasks(), cache=Cache(None), timeout=0.5, jobs=1))
    assert (found["hurried"], found["fresh"]) == (Answer.UNDECIDED, Answer.HOLDS)
