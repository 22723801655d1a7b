"""The alternatives of the library's ComplexPatterns are proved, and a faulty one is left out."""

from dataclasses import replace

import pytest

from oracles.amdgpu import reference
from oracles.amdgpu.dags import Builder
from patsel import api
from patsel.cache import Cache
from patsel.cxx.facts import Ask, Fact
from patsel.targets import AMDGPU
from patsel.verify.prover import Budget, Prover
from tests.patterns import machine
from tests.verify.helpers import verdicts


def prover(target, cache=None):
    return Prover(target, cache or Cache(None), Budget(120, 2))


def test_every_alternative_is_proved(rules):
    target = AMDGPU(rules)
    found = prover(target, Cache.default()).alternatives(rules.complex_patterns)
    listed = {
        (name, each.name)
        for name, types in target.complex_models.uses.items()
        for type in types
        for each in target.selection.alternatives(name, type) or ()
    }
    assert set(found) == listed and {name for name, _ in listed} == set(rules.complex_patterns)
    assert not {subject: verdict.status for subject, verdict in found.items() if verdict.status != "proved"}


@pytest.mark.parametrize(
    ("pattern", "type", "planted"),
    [
        ("DS1Addr1Offset", "i32", lambda offset: {"guard": offset.ule(0x10000)}),
        ("DS1Addr1Offset", "i32", lambda offset: {"outputs": ("base", offset.zext(32) & ~1)}),
        ("DS64Bit4ByteAligned", "i32", lambda offset: {"guard": offset.ule(1016)}),
        ("GlobalOffset", "i64", lambda offset: {"guard": offset.ult(4096)}),
        ("SMRDImm", "i64", lambda offset: {"guard": offset.ule(1 << 20)}),
    ],
    ids=["one too far", "low bit lost", "not a multiple", "too far for gfx10", "into the sign"],
)
def test_a_planted_fault_makes_an_alternative_unusable(rules, pattern, type, planted):
    target = AMDGPU(rules)
    first, *others = target.selection.alternatives(pattern, type)
    offset = Fact(Ask.VALUE, (1,)).term.zext(rules.types[type].bits).sext(64)
    alternatives = {(pattern, type): (replace(first, **planted(offset)), others[-1])}
    target.complex_models.alternatives = lambda *key: alternatives.get(key)
    assert prover(target).unusable([pattern]) == {(pattern, f"{pattern}_Add")}


def test_a_record_of_your_own_for_a_function_gets_the_library_s_alternatives(tmp_path):
    (tmp_path / "own.td").write_text("""
    include "AMDGPU.td"
    def Mods : ComplexPattern<untyped, 2, "SelectVOP3Mods">;
    def Floor : GCNPat<(ffloor (f32 (Mods f32:$x, i32:$m))), (V_FLOOR_F32_e64 $m, $x)>;
    """)
    build = Builder()
    negated = build.node("fneg", build.node("arg", type="f32", id="x"), type="f32")
    patterns = api.load(tmp_path / "own.td")
    [floor] = patterns.select(build.dag(build.node("ffloor", negated, type="f32"))).code.instructions
    assert floor.operands[:2] == (1, "$x")
    assert "VOP3Mods" not in patterns.rule_set.alternatives


def test_the_alternatives_that_no_rule_of_the_library_needs_are_proved(tmp_path):
    (tmp_path / "uses.td").write_text("""
    include "AMDGPU.td"
    foreach type = Types32 # [i64, f64, v2f32] in {
      def : GCNPat<(type (freeze (type (VOP3Mods type:$x)))), (COPY $x)>;
      def : GCNPat<(type (freeze (type (VOP3Mods0 type:$x)))), (COPY $x)>;
      def : GCNPat<(type (freeze (type (VOP3ModsNonCanonicalizing type:$x)))), (COPY $x)>;
      def : GCNPat<(type (freeze (type (VOP3NoMods type:$x)))), (COPY $x)>;
    }
    """)
    rules = api.load(tmp_path / "uses.td").rule_set
    found = prover(AMDGPU(rules)).alternatives(rules.complex_patterns)
    assert {"VOP3Mods0_f32_SubAbs", "VOP3Mods_v2f16_Neg", "VOP3NoMods_i64"} <= {name for _, name in found}
    assert {verdict.status for verdict in found.values()} == {"proved"}


def test_select_leaves_out_the_fold_that_would_reach_the_wrong_memory(rules):
    build = Builder()
    pointer = build.node("add", build.node("arg", type="i64", id="p"), build.imm(16, "i64"), type="i64")
    dag = build.dag(build.node("load", pointer, mem={"addrspace": 0}))
    # The base lies just below the window of local memory.
    args = {"p": (reference.WINDOWS["local"] << 32) - 8}

    def reached(code):
        machine.run(rules, dag, code, args, memory=(memory := reference.Memory()))
        return memory.log

    code = api.load().select(dag).code.to_json()
    assert reached(code) == [("read", "local", 8, 4)]
    faulty = {"opcode": "FLAT_LOAD_DWORD", "defs": ["%0"], "operands": ["$p", 16, 0]}
    assert reached({"instructions": [faulty], "roots": {}})[0][1] == "global"


def test_a_rule_that_folds_a_flat_offset_by_itself_is_refuted(tmp_path):
    text = """
    def InBounds : BinaryFragment<add, [{ return N->getFlags().hasInBounds(); }]>;
    def Anywhere : GCNPat<(i32 (load_flat (add i64:$p, (i64 16)))), (FLAT_LOAD_DWORD $p, 16)>;
    def Inside : GCNPat<(i32 (load_flat (InBounds i64:$p, (i64 16)))), (FLAT_LOAD_DWORD $p, 16)>;
    """
    found = verdicts(tmp_path, text)
    assert {name: verdict.status for name, verdict in found.items()} == {
        "Anywhere": "refuted",
        "Inside": "proved",
    }
