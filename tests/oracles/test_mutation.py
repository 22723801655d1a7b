"""The mutators and their oracles, on a few small rules."""

import pytest

from oracles.amdgpu.compare import comparable
from oracles.mutation import amdgpu as kinds
from oracles.mutation import riscv
from oracles.mutation.alu import KINDS
from oracles.mutation.alu_experiment import AluExperiment
from oracles.mutation.experiment import Experiment
from oracles.mutation.llvm import Tools
from oracles.mutation.pseudocode import APART
from oracles.tools import tool
from patsel import api
from patsel.refine.verdict import Status
from patsel.targets.amdgpu import integer
from patsel.targets.amdgpu.memory import policy
from patsel.targets.amdgpu.semantics import AMDGPUMeanings

RULES = """
include "AMDGPU.td"
def Byte : ImmLeaf<i32, [{ return Imm == 255; }]>;
def Shift : Pat<(srl i32:$x, i32:$n), (V_LSHRREV_B32_e64 $n, $x)>;
def Field : Pat<(and i32:$x, Byte), (V_BFE_U32_e64 $x, (i32 0), (i32 8))>;
def Least : Pat<(umin i32:$x, i32:$y), (V_MIN_U32_e64 $x, $y)>;
"""


def run(tmp_path, rules=RULES):
    (tmp_path / "rules.td").write_text(rules)
    return list(AluExperiment(api.load(tmp_path / "rules.td").rule_set, seed=0, timeout=120, jobs=1).run(3))


def test_the_solver_refutes_exactly_the_mutants_that_the_pseudocode_tells_apart(tmp_path):
    rows = run(tmp_path)
    assert {row.kind for row in rows} == {"ALU", *KINDS}
    assert {(row.outcome.status, row.why) for row in rows} == {(Status.REFUTED, APART), (Status.PROVED, "")}


def test_a_wrong_meaning_shows_as_a_proved_mutant_that_is_told_apart(tmp_path, monkeypatch):
    comparable()  # Cache the list of instructions while their meanings are still the real ones.
    monkeypatch.setattr(AMDGPUMeanings, "instruction", lambda *_: integer.ALU["V_MIN_U32"])
    unsound = [(row.rule, row.kind) for row in run(tmp_path) if row.outcome.passes and row.why]
    assert unsound == [("Least", "opcode")]


def test_a_right_rule_for_an_uninterpreted_function_is_not_told_apart(tmp_path):
    rule = "def : Pat<(AMDGPUrcp f32:$x), (V_RCP_F32_e64 0, $x, 0, 0)>;"
    rows = run(tmp_path, f'include "AMDGPU.td"\n{rule}')
    assert [row.why for row in rows if not row.change] == [""]


MACHINE_RULES = """
include "AMDGPU.td"
defvar soffset = (i32 (BUFSOffset i32:$s));
let SubtargetPredicate = HasUnrestrictedSOffset in {
  def Load : GCNPat<(i32 (int_amdgcn_raw_buffer_load v4i32:$r, i32:$lane, soffset, timm:$bits)),
                    (BUFFER_LOAD_DWORD_OFFEN $lane, $r, $s, 0, (extract_cpol $bits), (extract_swz $bits))>;
  def Indexed : GCNPat<(i32 (int_amdgcn_struct_buffer_load v4i32:$r, i32:$i, 0, soffset, timm:$bits)),
                       (BUFFER_LOAD_DWORD_IDXEN $i, $r, $s, 0, (extract_cpol $bits), (extract_swz $bits))>;
  def Update
      : GCNPat<(i32 (int_amdgcn_raw_buffer_atomic_add i32:$v, v4i32:$r, i32:$lane, soffset, timm:$bits)),
               (BUFFER_ATOMIC_ADD_OFFEN_RTN $v, $lane, $r, $s, 0, (extract_cpol_set_glc $bits))>;
}
let IsAtomic = true, MemoryVT = i32 in
def Aligned32 : PatFrag<(ops node:$p), (atomic_load_nonext_32_global $p)>, Aligned<4>;
def Atomic : GCNPat<(i32 (Aligned32 i64:$p)), (GLOBAL_LOAD_DWORD $p, 0)>;
def Scalar : GCNPat<(i32 (smrd_load i64:$p)), (S_LOAD_DWORD_IMM $p, 0, 0)>;
def Pair : GCNPat<(v2i32 (DivergentBinFrag<build_vector> i32:$a, i32:$b)),
                  (REG_SEQUENCE VReg_64, $a, sub0, $b, sub1)>;
def Low : GCNPat<(i32 (trunc i64:$a)), (EXTRACT_SUBREG $a, sub0)>;
let WaveSizePredicate = isWave32 in
def Mask32 : GCNPat<(and i1:$a, i1:$b), (S_AND_B32 $a, $b)>;
let WaveSizePredicate = isWave64 in
def Mask64 : GCNPat<(and i1:$a, i1:$b), (S_AND_B64 $a, $b)>;
"""


@pytest.fixture(scope="module")
def tools():
    return Tools(tool("llc-22"), tool("llvm-mc-22"))


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    file = tmp_path_factory.mktemp("mutants") / "rules.td"
    file.write_text(MACHINE_RULES)
    return api.load(file).rule_set


def mutate(rules, families, count):
    rows = list(Experiment(rules, seed=0, timeout=120, jobs=1).run(families, count))
    return [row for row in rows if row.why]


def test_no_mutant_of_the_machine_passes_if_llc_tells_it_apart(rules, tools):
    families = kinds.families(rules, tools, ("gfx900", "gfx1030"))
    apart = mutate(rules, families, len(rules.rules))
    assert [row for row in apart if row.outcome.passes] == []
    assert {row.kind for row in apart} == {family.kind for family in families} - {"widened vector"}


def test_no_weaker_ordering_or_narrowed_volatile_load_passes(tools):
    own = api.load(riscv.FILE).rule_set
    families = riscv.families(own, tools)
    apart = mutate(own, families, 10)
    assert [row for row in apart if row.outcome.passes] == []
    assert {row.kind for row in apart} == {family.kind for family in families}


def test_a_lost_check_of_glc_shows_as_a_passing_mutant_that_is_told_apart(rules, tools, monkeypatch):
    monkeypatch.setattr(policy, "check_return", lambda run: None)
    families = [each for each in kinds.families(rules, tools, ("gfx900",)) if each.kind == "GLC"]
    assert [(row.rule, row.outcome.passes) for row in mutate(rules, families, 1)] == [("Update", True)]
