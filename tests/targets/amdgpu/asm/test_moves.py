"""The moves that the assembly does without, and pairs of operations."""

import random

import pytest

from oracles.amdgpu import reference
from oracles.amdgpu.asm import assemblers
from oracles.amdgpu.dags import Builder
from oracles.random_terms import edge_value
from patsel.targets.amdgpu import asm
from patsel.targets.amdgpu.asm import dual_issue
from patsel.targets.amdgpu.asm.code import MachineInstr, Program, Register
from patsel.targets.amdgpu.asm.forms import forms
from patsel.terms import const
from tests.targets.amdgpu.asm import machine

GLOBAL = {"addrspace": 1}


def moves(dag, mcpu="gfx900"):
    return [op for op in assemblers.assigned(dag, mcpu).ops if "_MOV_" in op.real.pseudo]


def texts(dag, mcpu="gfx900"):
    return [line.text for line in assemblers.listing(dag, mcpu).lines]


def test_gfx9_takes_a_literal_in_a_short_form():
    build = Builder()
    low = build.node("sub", build.node("and", build.node("arg"), build.imm(0xFFF)), build.imm(1000))
    wide = build.node("add", build.node("arg", type="i64"), build.imm(5000, "i64"), type="i64")
    assert moves(build.dag(low, wide)) == []


def test_each_short_form_gives_what_the_long_one_does():
    isa, rng, count = assemblers.isa("gfx90a"), random.Random(0), 0
    wave = machine.Wave("gfx90a", False, 0, None)
    registers = {"src0": Register("v", 0), "src1": Register("v", 1), "vdst": Register("v", 2), "sdst": "VCC"}
    for real in (each for each in isa.reals.values() if each.pseudo.endswith("_e64")):
        ways = list(forms(isa, real, {name: registers[name] for name in ("src0", "src1")}, True))
        for _ in range(4 * (len(ways) > 1)):
            # Of two NaNs, the order of the sources picks one. A literal is taken to be a number.
            values, results = (edge_value(rng, 32), edge_value(rng, 32) & 0xBFFF_BFFF), set()
            for form, inputs in ways:
                wave.cells |= {("v", 0): values[0], ("v", 1): values[1], "VCC_LO": 0, "VCC_HI": 0}
                given = {desc.name: (registers | inputs).get(desc.name, 0) for desc in form.all_operands}
                wave.run(MachineInstr(form, given, None))
                bits = 16 if "16_" in real.pseudo else 32
                results.add((wave.cells["v", 2] % 2**bits, wave.cells["VCC_LO"], wave.cells["VCC_HI"]))
            assert len(results) == 1, (real.pseudo, values)
            count += 1
    assert count > 100


def test_words_are_computed_in_their_tuple_and_a_dying_vector_takes_an_insert():
    build = Builder()
    vector, pointer = build.node("arg", type="v4i32"), build.node("arg", type="i64")
    element = build.node("sub", build.node("extractelt", vector, build.imm(2)), build.node("arg"))
    changed = build.node("insertelt", vector, element, build.imm(2), type="v4i32")
    address = build.node("sub", pointer, build.node("arg", type="i64"), type="i64")
    build.node("store", changed, address, type=None, mem=GLOBAL)
    assert moves(build.dag()) == []
    assert len(moves(build.dag(vector))) == 3


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx90a", "gfx1100"])
def test_shuffled_vectors_keep_their_values(mcpu):
    for seed in range(25):
        rng, build = random.Random(seed), Builder()
        vectors = [build.node("arg", type="v4i32", divergent=rng.random() < 0.7) for _ in range(2)]
        scalars = [build.node("arg"), build.imm(0), build.imm(1000)]
        for _ in range(12):
            index, a, b = build.imm(rng.randrange(4)), rng.choice(scalars), rng.choice(scalars)
            scalars += [build.node("extractelt", rng.choice(vectors), index), build.node("sub", a, b)]
            if rng.random() < 0.5:
                vectors.append(build.node("insertelt", rng.choice(vectors), a, index, type="v4i32"))
            else:
                vectors.append(build.node("build_vector", *rng.choices(scalars, k=4), type="v4i32"))
        dag = build.dag(*rng.sample(vectors, 4), scalars[-1])
        args = {n["id"]: rng.getrandbits(128 if "v" in n["type"] else 32) for n in dag["nodes"][:3]}
        assert machine.run(dag, assemblers.assigned(dag, mcpu), args, mcpu) == reference.evaluate(dag, args)


def test_of_two_scalars_the_one_that_is_read_again_is_moved_once():
    build = Builder()
    shared, *others = (build.node("arg", type="f32", divergent=False) for _ in range(4))
    assert len(moves(build.dag(*(build.node("fsub", shared, each, type="f32") for each in others)))) == 1


def test_half_of_a_sum_that_nobody_reads_is_dropped():
    build = Builder()
    total = build.node("add", build.node("arg", type="i64"), build.node("arg", type="i64"), type="i64")
    assert [text.split()[0] for text in texts(build.dag(build.node("trunc", total)))] == ["v_add_co_u32_e64"]


def test_an_undefined_word_is_set_only_where_two_readers_must_agree():
    build = Builder()
    x, undefined = build.node("arg"), build.node("undef")
    loose = build.node("build_vector", x, undefined, undefined, undefined, type="v4i32")
    assert texts(build.dag(loose)) == [] and assemblers.listing(build.dag(loose), "gfx900").inherited == ()
    frozen = build.node("freeze", undefined)
    dag = build.dag(build.node("build_vector", frozen, x, frozen, x, type="v4i32"), frozen)
    vector, scalar = machine.run(dag, assemblers.assigned(dag, "gfx900"), {x: 5}, "gfx900").values()
    assert vector == (scalar | 5 << 32) * (1 + (1 << 64))


def test_copies_are_not_kept_where_the_registers_would_run_out():
    build = Builder()
    x, constants = build.node("arg"), [build.imm(0x1234567 + 2 * n) for n in range(400)]
    for constant in constants * 2:
        x = build.node("mulhu", x, constant)
    assert len(moves(build.dag(x))) == 800


@pytest.mark.parametrize("mcpu", ["gfx1100", "gfx1200"])
def test_pairs_have_the_bytes_of_llvm_mc_and_do_what_their_halves_did(mcpu):
    isa, rng, lines = assemblers.isa(mcpu), random.Random(mcpu), []
    names = "FMA_F32 MUL_F32 ADD_F32 SUB_F32 MOV_B32 CNDMASK_B32 MAX_F32 MIN_F32 ADD_U32 LSHLREV_B32 AND_B32"
    reals = [isa.reals[f"V_{name}_e64"] for name in names.split()]

    def operand(desc):
        vector = Register("v", rng.randrange(6))
        scalars = [Register("s", rng.randrange(2)), 2, 0x4049_0000 + rng.randrange(2)]
        return "VCC_LO" if not desc.words else rng.choice([vector] * 7 + scalars * len(desc.banks[1:]))

    for seed in range(30):
        ops = []
        for real in rng.choices(reals, k=12):
            given = {desc.name: operand(desc) if desc.banks else 0 for desc in real.all_operands}
            given |= {"src2": given["vdst"]} if "FMA" in real.pseudo and rng.random() < 0.8 else {}
            op = MachineInstr(real, given, None)
            ops += [op] * (not asm.sources.excess(isa, op))
        ends = []
        for each in (ops, dual_issue.paired(isa, ops)):
            wave = machine.Wave(mcpu, False, seed, None)
            wave.write("VCC", const(-(seed % 2), 64))
            wave.cells |= {(bank, n): 0x3F80_1234 + (n << 20) + ord(bank) for bank in "sv" for n in range(6)}
            for op in each:
                wave.run(op)
            ends.append([wave.cells["v", n] for n in range(6)])
        assert ends[0] == ends[1], seed
        lines += asm.listing(isa, Program({}, ops, {})).lines
    assert assemblers.disagreements(lines, mcpu) == []
    assert len({line.text.split()[0] for line in lines if "::" in line.text}) >= 8


def test_the_halves_of_a_wide_select_are_one_instruction():
    build = Builder()
    condition = build.node("setcc", build.node("arg"), build.node("arg"), "SETULT", type="i1")
    dag = build.dag(
        build.node("select", condition, *(build.node("arg", type="i64") for _ in "ab"), type="i64")
    )
    assert [text.split()[0] for text in texts(dag, "gfx1100")] == ["v_cmp_lt_u32_e64", "v_dual_cndmask_b32"]
