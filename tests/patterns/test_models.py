"""The alternatives of the library's ComplexPatterns are proved, and a faulty one is left out."""

from dataclasses import replace

import pytest

from oracles.amdgpu import reference
from oracles.amdgpu.dags import Builder
from patsel import api
from patsel.cache import Cache
from patsel.targets import AMDGPU
from patsel.targets.amdgpu.memory.shapes import constant
from patsel.verify.prover import Budget, Prover
from tests.patterns import machine
from tests.verify.helpers import verdicts


def prover(target, cache=None):
    return Prover(target, cache or Cache(None), Budget(120, 2))


def test_every_alternative_is_proved(rules):
    target = AMDGPU(rules)
    found = prover(target, Cache.default()).alternatives(rules.complex_patterns)
    listed = {
        (name, each.name) for (name, _), found in target.selection.alternatives.items() for each in found
    }
    assert set(found) == listed and {name for name, _ in listed} == set(rules.complex_patterns)
    assert not {subject: verdict.status for subject, verdict in found.items() if verdict.status != "proved"}


def test_the_forms_that_only_llvm_has_are_refuted(rules, monkeypatch):
    ours, theirs = AMDGPU(rules), AMDGPU(rules)
    monkeypatch.setattr(theirs.backend, "is_llvm", True)
    common = {
        (name, each.name) for (name, _), found in ours.complex_models.alternatives().items() for each in found
    }
    found = prover(theirs, Cache.default()).alternatives(rules.complex_patterns)
    extra = {subject: verdict for subject, verdict in found.items() if subject not in common}
    assert {"VOP3Mods", "FlatOffset"} <= {name for name, _ in extra}
    # A lane's offset is signed only on gfx1250, which the library lacks.
    assert [subject for subject, verdict in extra.items() if verdict.status != "refuted"] == [
        ("GlobalSAddr", "base + index, of either sign")
    ]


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
    first, *others = target.selection.alternatives[pattern, type]
    alternatives = {(pattern, type): (replace(first, **planted(constant((1,), type))), others[-1])}
    target.selection = replace(target.selection, alternatives=alternatives)
    assert prover(target).unusable([pattern]) == {(pattern, "base + constant")}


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
