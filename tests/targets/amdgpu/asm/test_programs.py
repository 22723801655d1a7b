"""Whole DAGs: llvm-mc takes their assembly, and the assigned code computes what they do."""

import contextlib
import hashlib
import random
import re
import struct
from collections import Counter

import pytest

from oracles.amdgpu import dags, reference
from oracles.amdgpu.asm import assemblers
from oracles.amdgpu.dags import PROCESSORS
from oracles.amdgpu.memory_dags import random_program
from oracles.random_terms import edge_value
from patsel.matcher import CannotSelect
from patsel.search.dag_search import DagSearch
from patsel.targets.amdgpu import asm
from tests.targets.amdgpu.asm import machine

MACHINES = [*((mcpu, False) for mcpu in PROCESSORS), ("gfx1100", True)]
COUNT = 60


def _seeds(mcpu, wave64):
    """Return a range of seeds that no other machine uses."""
    first = COUNT * MACHINES.index((mcpu, wave64))
    return range(first, first + COUNT)


@pytest.mark.parametrize(("mcpu", "wave64"), MACHINES)
def test_random_dags(mcpu, wave64):
    lines = []
    for seed in _seeds(mcpu, wave64):
        dag, rng = dags.random_dag(seed), random.Random(seed)
        program = assemblers.assigned(dag, mcpu, wave64)
        args = {n["id"]: edge_value(rng, dags.BITS[n["type"]]) for n in dag["nodes"] if n["op"] == "arg"}
        assert machine.run(dag, program, args, mcpu, wave64, seed) == reference.evaluate(dag, args), seed
        lines += asm.listing(assemblers.isa(mcpu, wave64), program).lines
    assert assemblers.disagreements(lines, mcpu, wave64) == []
    assert {"v_readfirstlane_b32", "v_mov_b32_e32", "s_mov_b32"} <= {line.text.split()[0] for line in lines}


@pytest.mark.parametrize(("mcpu", "wave64"), MACHINES)
def test_random_programs_with_memory(mcpu, wave64):
    lines, done = [], 0
    for seed in _seeds(mcpu, wave64):
        dag, args, made_for = random_program(seed)
        try:
            program = assemblers.assigned(dag, mcpu, wave64)
        except CannotSelect:
            assert made_for != mcpu  # The DAG has a region access or a D16 load that `mcpu` lacks.
            continue
        ours, theirs = reference.Memory(), reference.Memory()
        values = machine.run(dag, program, args, mcpu, wave64, seed, ours)
        assert values == reference.evaluate(dag, args, theirs), seed
        assert ours.written == theirs.written, seed
        lines += asm.listing(assemblers.isa(mcpu, wave64), program).lines
        done += 1
    assert assemblers.disagreements(lines, mcpu, wave64) == []
    assert done > COUNT * 0.6


def test_a_constant_that_the_bus_has_no_room_for_is_moved_once():
    build = dags.Builder()
    wide = build.node("arg", type="i64", divergent=False)
    dag = build.dag(build.node("setcc", wide, build.imm(1 << 40, "i64"), "SETULT", type="i1"))
    mnemonics = [op.real.mnemonic for op in assemblers.assigned(dag, "gfx900").ops]
    assert mnemonics == [*["v_mov_b32_e32"] * 2, "v_cmp_lt_u64_e64"]


@pytest.mark.parametrize(("mcpu", "divergent"), [("gfx900", True), ("gfx1200", False)])
def test_sha256_fits_the_registers_and_gives_the_digest_of_hashlib(mcpu, divergent):
    dag = dags.sha256(divergent)
    program = assemblers.assigned(dag, mcpu)
    block = b"abc\x80".ljust(56, b"\0") + struct.pack(">Q", 24)
    args = {f"w{i}": word for i, word in enumerate(struct.unpack(">16I", block))}
    args |= {f"h{i}": word for i, word in enumerate(dags.SHA256_START)}
    state = machine.run(dag, program, args, mcpu)
    assert struct.pack(">8I", *(state[root] for root in dag["roots"])) == hashlib.sha256(b"abc").digest()
    assert Counter(op.real.mnemonic for op in program.ops)["v_bfi_b32"] == (128 if divergent else 0)


@pytest.mark.parametrize(("mcpu", "start"), [("gfx90a", 0), ("gfx1200", 1)])
def test_a_sample_of_all_rules_assembles(mcpu, start):
    """Covers float arithmetic and intrinsics, which the random programs lack."""
    matcher, lines = assemblers.matcher(), []
    search = DagSearch(matcher, [], mcpu)
    places = [
        (opcode, number)
        for opcode in matcher.opcodes
        for number, plan in enumerate(matcher.plans(opcode))
        if search.enabled_on(plan) and not re.search("LOAD|STORE|ATOMIC", opcode)
    ]
    for opcode, number in places[start::4]:
        if witness := search.matching(opcode, number):
            # A descriptor, a scalar offset and M0 must be uniform.
            for node in witness.dag["nodes"] if opcode.startswith("int_") else ():
                node.update({"divergent": False} if node["op"] == "arg" else {})
            with contextlib.suppress(CannotSelect):
                lines += assemblers.listing(witness.dag, mcpu).lines
    assert assemblers.disagreements(lines, mcpu) == []
    assert len({line.text.split()[0] for line in lines}) > 100
