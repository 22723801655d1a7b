"""A cached or shared result is reused only for a query that it really answers."""

import time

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
def V_FLOOR_F32_e64 : Op<(ins i32imm:$src0_modifiers, FPR:$src0)> { let OutOperandList = (outs FPR:$d); }
def : Pat<(ffloor (f32 (Mods f32:$x, i32:$m))), (V_FLOOR_F32_e64 $m, $x)>;
"""


def test_the_faults_of_a_model_depend_on_the_nodes_that_the_files_define(tmp_path):
    file = tmp_path / "SIInstructions.td"  # Only LLVM's own back end has the faulty forms.
    file.write_text(TOY.replace("def Toy :", "def AMDGPU :") + NEGATING)
    rules = api.load(file).rule_set

    def unusable():
        return Prover(target_for(rules), Cache(tmp_path), Budget(60, 1), "gfx900").unusable(["Mods"])

    subtraction = rules.operators.pop("fsub")
    assert not unusable()
    rules.operators["fsub"] = subtraction
    assert ("Mods", "fsub +0.0, x") in unusable()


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
