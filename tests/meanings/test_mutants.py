"""The mutation benchmark, on a few small rules."""

from benchmarks.mutants import KINDS
from benchmarks.mutate import Experiment
from patsel import api
from patsel.targets import amdgpu
from patsel.targets.amdgpu import integer
from patsel.verify.verdict import Status

RULES = """
include "AMDGPU.td"
def Byte : ImmLeaf<i32, [{ return Imm == 255; }]>;
def Shift : Pat<(srl i32:$x, i32:$n), (V_LSHRREV_B32_e64 $n, $x)>;
def Field : Pat<(and i32:$x, Byte), (V_BFE_U32_e64 $x, (i32 0), (i32 8))>;
def Least : Pat<(umin i32:$x, i32:$y), (V_MIN_U32_e64 $x, $y)>;
"""


def run(tmp_path, rules=RULES):
    (tmp_path / "rules.td").write_text(rules)
    return list(Experiment(api.load(tmp_path / "rules.td").rule_set, seed=0, timeout=120, jobs=1).run(3))


def test_the_solver_refutes_exactly_the_mutants_that_the_pseudocode_tells_apart(tmp_path):
    rows = run(tmp_path)
    assert {row.kind for row in rows} == {"none", *KINDS}
    assert {(row.status, row.told_apart) for row in rows} == {(Status.REFUTED, True), (Status.PROVED, False)}


def test_a_wrong_meaning_shows_as_a_proved_mutant_that_is_told_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(amdgpu.AMDGPU, "instruction", lambda *_: integer.ALU["V_MIN_U32"])
    unsound = [
        (row.rule, row.kind) for row in run(tmp_path) if row.status is Status.PROVED and row.told_apart
    ]
    assert unsound == [("Least", "opcode")]


def test_a_right_rule_for_an_uninterpreted_function_is_not_told_apart(tmp_path):
    rule = "def : Pat<(AMDGPUrcp f32:$x), (V_RCP_F32_e64 0, $x, 0, 0)>;"
    rows = run(tmp_path, f'include "AMDGPU.td"\n{rule}')
    assert [row.told_apart for row in rows if row.kind == "none"] == [False]
