"""A cached or shared result is reused only for a query that it really answers."""

import pytest

from patsel import api
from patsel.cache import Cache
from patsel.diagnostics import InputError
from patsel.refine.obligation import Answer, Obligation
from patsel.refine.verdict import Status, Verdict
from patsel.smt.limits import OUT_OF_WORK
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


def test_an_outcome_depends_on_its_limit_and_not_on_the_order_or_the_cache(tmp_path):
    x, y = var("x", 6), var("y", 6)
    harder = Obligation(TRUE, TRUE, ((x | y) * (x & y) + (x & ~y) * (~x & y)).ne(x * y))

    def answers(timeout, jobs=1):
        def task():
            outcome = yield harder
            return outcome.answer, outcome.reason

        tasks = [(number, task()) for number in range(3)]
        return {each for _, each in run_tasks(tasks, cache=Cache(tmp_path), timeout=timeout, jobs=jobs)}

    assert answers(0.01) == {(Answer.UNDECIDED, OUT_OF_WORK)}
    assert answers(30) == {(Answer.HOLDS, "")}
    assert answers(0.01, jobs=2) == {(Answer.UNDECIDED, OUT_OF_WORK)}


def test_a_short_time_out_does_not_hide_a_refutation_from_later_runs(tmp_path):
    x, y, opaque = var("x", 12), var("y", 12), var("opaque", 24)
    wrong = opaque.eq(7) | (x.zext(24) * y.zext(24)).eq(3571 * 2963)
    target = target_for(api.loads(TOY + NEGATING).rule_set)

    def task(_):
        outcome = yield Obligation(TRUE, TRUE, wrong, opaque=(opaque,))
        status = {Answer.FAILS: Status.REFUTED, Answer.FAILS_IF_OPAQUE_DOES: Status.UNKNOWN}[outcome.answer]
        return Verdict(target.rules.rules[0], "other", status)

    def status(timeout):
        [(_, verdict)] = Prover(target, Cache(tmp_path), Budget(timeout, 1)).verdicts([0], task)
        return verdict.status

    assert [status(0.01), status(30)] == [Status.UNKNOWN, Status.REFUTED]


@pytest.mark.parametrize("options", [{"timeout": float("nan")}, {"timeout": -5}, {"jobs": -1}], ids=str)
def test_a_senseless_limit_is_refused(options):
    with pytest.raises(InputError, match=f"`{next(iter(options))}` is"):
        api.Checks(**options)
