"""Waits, cache bits, fences and hazards, against llc."""

from functools import cache

import pytest

from oracles.amdgpu.asm import assemblers, llc_model, llc_passes, sequences, weakenings
from oracles.amdgpu.dags import PROCESSORS, Builder
from patsel.dag.assembly import CannotAssemble
from patsel.dag.code import Instruction
from patsel.dag.model import Memory
from patsel.targets.amdgpu import asm
from patsel.targets.amdgpu.asm.code import MachineInstr, Program, Register
from tests.targets.amdgpu.asm.test_operands import op

# benchmarks/compare_waits.py runs these comparisons on more seeds.
DAGS, SEQUENCES = 30, 60
MACHINES = [*((mcpu, False) for mcpu in PROCESSORS), ("gfx1100", True)]
GUARDS = {
    ("gfx90a", False): "vmcnt lgkmcnt s_nop",
    ("gfx1100", True): "vmcnt lgkmcnt expcnt waitvdst vm_vsrc va_vdst sa_sdst va_sdst va_vcc",
    ("gfx1200", False): "loadcnt dscnt kmcnt expcnt waitvdst waitvsrc v_nop sa_sdst va_sdst va_vcc",
}


@cache
def compiled(mcpu):
    dags = [llc_model.random_dag(seed, mcpu) for seed in range(DAGS)]
    blocks = [asm.synchronized(assemblers.isa(mcpu), assemblers.assigned(dag, mcpu)) for dag in dags]
    listings = [[asm.line(assemblers.isa(mcpu), op) for op in ops] for ops in blocks]
    return blocks, listings, llc_model.required(dags, mcpu)


@cache
def joined(mcpu, wave64):
    return [sequences.two_blocks(seed, mcpu, wave64) for seed in range(SEQUENCES)]


def texts(dag, mcpu):
    return [line.text for line in assemblers.listing(dag, mcpu).lines]


@pytest.mark.parametrize("mcpu", PROCESSORS)
def test_accesses_have_the_cache_bits_and_fences_of_llc(mcpu):
    blocks, listings, wanted = compiled(mcpu)
    for seed, (lines, steps) in enumerate(zip(listings, wanted, strict=True)):
        assert llc_model.differences(lines, steps, mcpu) == ([], []), seed
    assert not any(llc_passes.missing(assemblers.isa(mcpu), blocks))
    assert assemblers.disagreements([line for lines in listings for line in lines], mcpu) == []


@pytest.mark.parametrize("mcpu", PROCESSORS)
def test_the_comparison_notices_each_lost_cache_bit_and_fence(mcpu):
    _, listings, wanted = compiled(mcpu)
    planted = weakenings.of_the_model(listings, wanted, mcpu)
    assert len(planted) > DAGS / 2 and [kind for kind, noticed in planted if not noticed] == []
    # With the waits removed, the memory model's comparison alone rejects most programs.
    bare = [[line for line in lines if not line.text.startswith("s_wait")] for lines in listings]
    assert (
        sum(bool(llc_model.differences(*each, mcpu)[0]) for each in zip(bare, wanted, strict=True)) > DAGS / 2
    )


@pytest.mark.parametrize(("mcpu", "wave64"), MACHINES)
def test_llc_adds_no_wait_or_nop_within_a_block_or_between_two(mcpu, wave64):
    added = llc_passes.missing(assemblers.isa(mcpu, wave64), joined(mcpu, wave64))
    assert {seed: each for seed, each in enumerate(added) if each} == {}


@pytest.mark.parametrize(("mcpu", "wave64"), GUARDS)
def test_the_comparison_notices_each_kind_of_weakened_wait(mcpu, wave64):
    most = 100 if wave64 else 40  # Few of the waits for a mask's register are needed.
    planted = weakenings.of_the_waits(assemblers.isa(mcpu, wave64), joined(mcpu, wave64), most=most)
    assert {kind for kind, noticed in planted if noticed} == set(GUARDS[mcpu, wave64].split())


@pytest.mark.parametrize(
    ("mcpu", "space", "first"),
    [
        ("gfx900", 1, "s_waitcnt vmcnt(62)"),
        ("gfx900", 3, "s_waitcnt lgkmcnt(14)"),
        ("gfx1030", 3, "s_waitcnt lgkmcnt(62)"),
        ("gfx1200", 1, "s_wait_loadcnt 0x3e"),
    ],
)
def test_a_wait_is_below_the_maximum_of_its_counter(mcpu, space, first):
    build = Builder()
    pointers = [build.node("arg", type="i64" if space == 1 else "i32") for _ in range(70)]
    loads = [build.node("load", pointer, mem={"addrspace": space}) for pointer in pointers]
    build.node("store", loads[0], pointers[0], type=None, mem={"addrspace": space})
    dag = build.dag(*loads, *pointers)
    assert next(text for text in texts(dag, mcpu) if text.startswith("s_wait")) == first
    isa = assemblers.isa(mcpu)
    assert llc_passes.missing(isa, [asm.synchronized(isa, assemblers.assigned(dag, mcpu))]) == [[]]


def test_a_release_waits_for_what_came_before_the_block_and_only_once():
    build = Builder()
    pointer, value = build.node("arg"), build.node("arg")
    for _ in range(2):
        build.node("atomic_store", value, pointer, type=None, mem={"addrspace": 3, "ordering": "release"})
    store = "ds_store_b32 v0, v1"
    waits = ["s_waitcnt vmcnt(0) lgkmcnt(0)", "s_waitcnt_vscnt null, 0x0"]
    assert texts(build.dag(), "gfx1100") == [
        *waits,
        store,
        "s_waitcnt lgkmcnt(0)",
        store,
        "s_waitcnt lgkmcnt(0)",
    ]


def test_code_without_memory_or_hazards_gets_nothing():
    build = Builder()
    dag = build.dag(build.node("sub", build.node("arg"), build.node("arg")))
    assert all(len(texts(dag, mcpu)) == 1 for mcpu in PROCESSORS)


def _op(mcpu, name, mem=None, **operands):
    real = assemblers.isa(mcpu).reals[name]
    origin = Instruction(name, (), (), 0, "Rule", ("n",), mem=mem)
    return MachineInstr(real, {desc.name: 0 for desc in real.all_operands} | operands, origin)


def _finished(mcpu, *ops):
    return [line.text for line in asm.listing(assemblers.isa(mcpu), Program({}, list(ops), {})).lines]


@pytest.mark.parametrize(
    ("mcpu", "count", "moved"), [("gfx90a", 7, True), ("gfx90a", 6, False), ("gfx900", 7, False)]
)
def test_the_count_of_a_wide_shift_is_not_in_the_last_register_of_gfx90a(mcpu, count, moved):
    pairs = {"vdst": Register("v", 0, 2), "src1": Register("v", 2, 2)}
    found = _finished(mcpu, _op(mcpu, "V_LSHLREV_B64_e64", src0=Register("v", count), **pairs))
    shift = f"v_lshlrev_b64 v[0:1], v{0 if moved else count}, v[2:3]"
    assert found == ["v_mov_b32_e32 v0, v7"] * moved + [shift]


def _scalar_load(mem):
    return _op("gfx1030", "S_LOAD_DWORD_IMM", mem, sdst=Register("s", 2), sbase=Register("s", 0, 2))


@pytest.mark.parametrize("invariant", [False, True])
@pytest.mark.parametrize(("space", "waits"), [(1, True), (4, False)])
def test_a_store_waits_for_a_scalar_load_of_memory_that_may_change(space, waits, invariant):
    store = _op("gfx1030", "GLOBAL_STORE_DWORD", vaddr=Register("v", 0, 2), vdata=Register("v", 2))
    found = _finished("gfx1030", _scalar_load(Memory(space, 4, "i32", invariant=invariant)), store)
    assert (found[1] == "s_waitcnt lgkmcnt(0)") == waits


@pytest.mark.parametrize("fields", [{"ordering": "acquire"}, {"volatile": True}])
def test_a_scalar_load_is_never_atomic_or_volatile(fields):
    with pytest.raises(CannotAssemble, match="stores don't update the scalar cache"):
        _finished("gfx1030", _scalar_load(Memory(1, 4, "i32", **fields)))


@pytest.mark.parametrize(("mcpu", "start"), [("gfx90a", "V_LSHLREV_B64"), ("gfx900", "S_LOAD_DWORDX2")])
def test_a_wide_result_overlaps_no_source_though_that_dies(mcpu, start):
    build = Builder()
    if start == "V_LSHLREV_B64":
        dag = build.dag(build.node("shl", build.node("arg", type="i64"), build.node("arg"), type="i64"))
    else:
        pointer = build.node("arg", type="i64", divergent=False)
        dag = build.dag(build.node("load", pointer, type="i64", mem={"addrspace": 4}))
    [op] = [op for op in assemblers.assigned(dag, mcpu).ops if op.real.pseudo.startswith(start)]
    result = op.operands[op.real.outputs[0].name]
    assert not any(result.overlaps(op.operands[desc.name]) for desc in op.real.inputs)


def test_gfx9_waits_for_the_flag_of_a_division():
    isa = assemblers.isa("gfx900")
    scale, finish = (op(isa, name) for name in ("V_DIV_SCALE_F32_e32", "V_DIV_FMAS_F32_e64"))
    scale = scale.with_fields(src1=scale.operands["src0"])
    fixed = asm.synchronized(isa, Program({}, [scale, finish], {}))
    assert [asm.line(isa, each).text for each in fixed[1:-1]] == ["s_nop 3"]
    assert llc_passes.missing(isa, [fixed, [scale, finish]]) == [[], [(asm.line(isa, finish).text, "s_nop")]]
