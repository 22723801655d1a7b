"""The library's loads, stores and atomics."""

import pytest

from oracles.amdgpu import reference
from oracles.amdgpu.dags import PROCESSORS, Builder
from oracles.amdgpu.memory_dags import CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION, random_program
from patsel.matcher import CannotSelect
from tests.patterns import machine


def _bytes(log):
    """Split a log of accesses into bytes, since an instruction may access a value as two halves."""
    return [(way, name, start + index) for way, name, start, size in log for index in range(size)]


def test_selected_code_leaves_the_memory_and_the_values_that_the_dag_does(rules, select):
    fired, rereads = set(), 0
    for seed in range(500):
        dag, args, mcpu = random_program(seed)
        code = select(dag, mcpu)
        ours, theirs = reference.Memory(), reference.Memory()
        values = machine.run(rules, dag, code, args, seed, mcpu, ours)
        assert values == reference.evaluate(dag, args, theirs), seed
        assert ours.written == theirs.written, seed
        assert _bytes(ours.log) == _bytes(theirs.log), seed
        fired.update(instruction["rule"] for instruction in code["instructions"])
        touched = _bytes(theirs.log)
        rereads += any(
            way == "read" and ("write", *at) in touched[:n] for n, (way, *at) in enumerate(touched)
        )
    assert len(fired) > 500 and rereads > 250


def test_only_uniform_values_get_scalar_instructions(select):
    for seed in range(200):
        dag, _, mcpu = random_program(seed)
        nodes, divergent = {node["id"]: node for node in dag["nodes"]}, reference.divergent_nodes(dag)
        for instruction in select(dag, mcpu)["instructions"]:
            root, opcode = nodes[instruction["covers"][0]], instruction["opcode"]
            if root["id"] in divergent:
                assert not opcode.startswith("S_"), seed
            elif root["op"] == "load" and root["mem"] == {"addrspace": CONSTANT} and root["type"] == "i32":
                assert opcode.startswith("S_LOAD"), seed


def access(select, space, offset=0, mcpu=None, type="i32", divergent=True, op="load", flags=(), **mem):
    """The last instruction for a load from `$p` plus a constant."""
    build = Builder()
    wide = "i64" if space in (FLAT, GLOBAL, CONSTANT) else "i32"
    pointer = build.node("arg", type=wide, id="p", divergent=divergent)
    if offset:
        pointer = build.node("add", pointer, build.imm(offset, wide), type=wide, flags=list(flags))
    operands = [pointer] if op == "load" else [pointer, build.node("arg", type=type)]
    root = build.node(op, *operands, type=type, mem={"addrspace": space, **mem})
    return select(build.dag(root), mcpu)["instructions"][-1]


# The least and the greatest offset that is folded, for each of `PROCESSORS`.
_RANGES = {
    LOCAL: [(0, 65535)] * 5,
    FLAT: [(0, 4095), (0, 4095), (0, 2047), (0, 4095), (-(2**23), 2**23 - 1)],
    GLOBAL: [(-4096, 4095), (-4096, 4095), (-2048, 2047), (-4096, 4095), (-(2**23), 2**23 - 1)],
    PRIVATE: [(0, 4095), (0, 4095), (-2048, 2047), (-4096, 4095), (-(2**23), 2**23 - 1)],
    CONSTANT: [(0, 2**20 - 4)] * 4 + [(0, 2**23 - 4)],
}


@pytest.mark.parametrize("space", _RANGES)
def test_an_offset_is_folded_within_the_processors_range(select, space):
    step = 4 if space == CONSTANT else 1
    for mcpu, (least, greatest) in zip(PROCESSORS, _RANGES[space], strict=True):
        for offset in (least - step, least, greatest, greatest + step):
            found = access(
                select, space, offset, mcpu, divergent=space != CONSTANT, flags=["nuw", "inbounds"]
            )
            base, folded = found["operands"][:2]
            fits = least <= offset <= greatest
            assert (base == "$p", folded) == (fits, offset if fits else 0), (mcpu, offset)


def test_a_scalar_load_folds_only_a_multiple_of_4(select):
    found = [access(select, CONSTANT, offset, "gfx1100", divergent=False) for offset in (1, 2, 3, 4)]
    assert [(each["opcode"], each["operands"][1]) for each in found] == [
        ("S_LOAD_DWORD_IMM", folded) for folded in (0, 0, 0, 4)
    ]


def test_a_global_load_is_scalar_only_if_nothing_writes_its_memory(select):
    found = [access(select, GLOBAL, divergent=False, invariant=each)["opcode"] for each in (False, True)]
    assert found == ["GLOBAL_LOAD_DWORD_SADDR", "S_LOAD_DWORD_IMM"]


def test_an_atomic_add_that_flushes_needs_a_mode_that_does(select):
    build = Builder()
    operands = build.node("arg", type="i64"), build.node("arg", type="f32")
    dag = build.dag(build.node("atomic_load_fadd", *operands, type="f32", mem={"addrspace": GLOBAL}))
    with pytest.raises(CannotSelect, match="flushes denormals"):
        select(dag, "gfx90a")
    (flushing,) = select(dag | {"mode": {"flush_f32": True}}, "gfx90a")["instructions"]
    assert flushing["opcode"] == "GLOBAL_ATOMIC_ADD_F32_RTN"


def test_a_flat_offset_is_folded_only_if_it_stays_in_the_bases_window(select):
    assert [
        access(select, FLAT, 16, flags=flags)["operands"][1] for flags in ([], ["nuw"], ["inbounds"])
    ] == [0, 0, 16]


def test_a_scratch_base_that_may_be_negative_keeps_its_offset_until_gfx12(select):
    assert [access(select, PRIVATE, 16, mcpu)["operands"][1] for mcpu in PROCESSORS] == [0, 0, 0, 0, 16]


@pytest.mark.parametrize(
    ("space", "type", "align", "opcode"),
    [
        (LOCAL, "i32", 2, None),
        (LOCAL, "i16", 1, None),
        (LOCAL, "i64", 8, "DS_READ_B64_gfx9"),
        (LOCAL, "i64", 4, "DS_READ2_B32_gfx9"),
        (LOCAL, "i64", 2, None),
        (LOCAL, "v3i32", 8, None),
        (LOCAL, "v4i32", 8, "DS_READ2_B64_gfx9"),
        (LOCAL, "v4i32", 4, None),
        (CONSTANT, "v4i32", 4, "S_LOAD_DWORDX4_IMM"),
        (CONSTANT, "v4i32", 2, "GLOBAL_LOAD_DWORDX4_SADDR"),
        (GLOBAL, "i32", 4, "GLOBAL_LOAD_DWORD_SADDR"),
    ],
)
def test_alignment_picks_the_instruction(select, space, type, align, opcode):
    if opcode:
        assert access(select, space, type=type, divergent=False, align=align)["opcode"] == opcode
    else:
        with pytest.raises(CannotSelect, match="load"):
            access(select, space, type=type, divergent=False, align=align)


@pytest.mark.parametrize("space", [FLAT, GLOBAL, LOCAL])
@pytest.mark.parametrize("op", ["load", "atomic_load_add"])
def test_a_misaligned_atomic_is_refused(select, space, op):
    assert access(select, space, type="i64", op=op, align=8, ordering="monotonic")["defs"]
    with pytest.raises(CannotSelect):
        access(select, space, type="i64", op=op, align=4, ordering="monotonic")


@pytest.mark.parametrize(
    ("space", "op", "type", "processors"),
    [
        (REGION, "atomic_load_add", "i32", "gfx900 gfx1030 gfx1100"),
        (GLOBAL, "atomic_load_fadd", "f32", "gfx1100 gfx1200"),
        (FLAT, "atomic_load_fadd", "f32", "gfx1100 gfx1200"),
        (LOCAL, "atomic_load_fadd", "f64", "gfx90a"),
        (GLOBAL, "atomic_load_fmin", "f64", "gfx90a gfx1030"),
    ],
)
def test_only_some_processors_have_these(select, space, op, type, processors):
    for mcpu in PROCESSORS:
        if mcpu in processors.split():
            assert access(select, space, mcpu=mcpu, type=type, op=op)["defs"]
        else:
            with pytest.raises(CannotSelect):
                access(select, space, mcpu=mcpu, type=type, op=op)
