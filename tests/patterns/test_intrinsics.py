"""Intrinsics, whose proofs check only the wiring, and the flags that the matcher moves."""

import json

import pytest

from oracles.amdgpu.dags import PROCESSORS
from oracles.matchers import node, uniform
from oracles.tools import ROOT
from patsel import api
from patsel.matcher import CannotSelect


@pytest.fixture
def listing(select):
    def lines(nodes, roots=(), mcpu=None):
        instructions = select({"nodes": nodes, "roots": list(roots)}, mcpu)["instructions"]
        return [" ".join(map(str, [*i["defs"], i["opcode"], *i["operands"]])) for i in instructions]

    return lines


def imm(id, value):
    return node(id, "imm", value=value)


def buffer(op, *data, bits=0, offset=16, type="i32"):
    return [
        *uniform("d", type="v4i32"),
        *uniform("s"),
        *(node(name, "arg") for name in ("v", "w", "i", "o")),
        imm("k", offset),
        imm("bits", bits),
        node("sum", "add", "o", "k"),
        node(
            "r",
            f"int_amdgcn_{op}",
            *data,
            "d",
            *["i"] * op.startswith("struct"),
            "sum",
            "s",
            "bits",
            type=type,
        ),
    ]


@pytest.mark.parametrize(("bits", "used", "unused"), [(0, 1, 0), (1, 1, 0), (2, 3, 2), (3, 3, 2)])
def test_a_buffer_atomic_has_glc_only_if_its_result_is_used(listing, bits, used, unused):
    nodes = buffer("raw_buffer_atomic_add", "v", bits=bits)
    assert listing(nodes, ["r"]) == [f"%0 BUFFER_ATOMIC_ADD_OFFEN_RTN $v $o $d $s 16 {used}"]
    assert listing(nodes) == [f"BUFFER_ATOMIC_ADD_OFFEN $v $o $d $s 16 {unused}"]


def test_a_struct_compare_and_swap_packs_its_data_and_its_address(listing):
    assert listing(buffer("struct_buffer_atomic_cmpswap", "v", "w"), ["r"]) == [
        "%0 REG_SEQUENCE VReg_64 $v sub0 $w sub1",
        "%1 REG_SEQUENCE VReg_64 $i sub0 $o sub1",
        "%2 BUFFER_ATOMIC_CMPSWAP_BOTHEN_RTN %0 %1 $d $s 16 1",
        "%3 EXTRACT_SUBREG %2 sub0",
    ]


@pytest.mark.parametrize(
    ("mcpu", "bits", "offset", "expected"),
    [
        ("gfx900", 8 | 2, 4095, "%0 BUFFER_LOAD_DWORD_OFFEN $o $d $s 4095 2 1"),
        ("gfx1100", 64, 4096, "%1 BUFFER_LOAD_DWORD_OFFEN %0 $d $s 0 0 0"),
        ("gfx1200", 8 | 2, 4096, "%0 BUFFER_LOAD_DWORD_VBUFFER_OFFEN $o $d $s 4096 10 0"),
        ("gfx1200", 64, 0x7FFFFF, "%0 BUFFER_LOAD_DWORD_VBUFFER_OFFEN $o $d $s 8388607 0 1"),
    ],
)
def test_the_processor_decides_a_buffers_offset_range_and_swizzle_bit(listing, mcpu, bits, offset, expected):
    assert listing(buffer("raw_buffer_load", bits=bits, offset=offset), ["r"], mcpu)[-1] == expected


def test_gfx12_takes_a_scalar_offset_of_zero_from_the_null_register(listing):
    nodes = [
        *uniform("d", type="v4i32"),
        imm("z", 0),
        node("r", "int_amdgcn_raw_buffer_load", "d", "z", "z", "z"),
    ]
    assert listing(nodes, ["r"], "gfx1200") == ["%0 BUFFER_LOAD_DWORD_VBUFFER_OFFSET $d SGPR_NULL 0 0 0"]


def test_each_load_by_m0_gets_its_own_copy(listing):
    nodes = [*uniform("a", "b"), imm("channel", 1), imm("attribute", 7)]
    nodes.append(node("p", "int_amdgcn_lds_param_load", "channel", "attribute", "a", type="f32"))
    nodes.append(node("q", "int_amdgcn_lds_direct_load", "b", type="f32"))
    assert listing(nodes, ["p", "q"], "gfx1100") == [
        "M0 COPY $b",
        "%0 LDS_DIRECT_LOAD 0",
        "M0 COPY $a",
        "%1 LDS_PARAM_LOAD 7 1 0",
    ]
    assert listing(nodes, ["p"], "gfx1200")[1::2] == ["%0 DS_DIRECT_LOAD 0 1", "%1 DS_PARAM_LOAD 7 1 0 1"]
    with pytest.raises(CannotSelect, match="lds_param_load"):
        listing(nodes, ["p"], "gfx1030")


@pytest.mark.parametrize("mcpu", PROCESSORS)
def test_a_work_item_id_is_divergent(listing, mcpu):
    nodes = [node("y", "int_amdgcn_workitem_id_y"), *uniform("u"), node("r", "add", "y", "u")]
    first = "%0 COPY VGPR1" if mcpu in ("gfx900", "gfx1030") else "%0 V_BFE_U32_e64 VGPR0 10 10"
    assert listing(nodes, ["r"], mcpu) == [first, "%1 V_ADD_U32_e64 %0 $u 0"]


def test_scc_is_computed_again_for_each_reader_and_becomes_a_mask_for_a_vector_one(listing):
    nodes = [*uniform("a", "b"), node("v", "arg"), node("c", "setcc", "a", "b", "SETULT", type="i1")]
    nodes += [
        node("sum", "add", "a", "b"),
        node("s", "select", "c", "sum", "b"),
        node("t", "select", "c", "v", "s"),
    ]
    assert listing(nodes, ["t"], "gfx1030") == [
        "S_CMP_LT_U32 $a $b",
        "%0 S_CSELECT_B32 -1 0",
        "%1 S_ADD_I32 $a $b",
        "S_CMP_LT_U32 $a $b",
        "%2 S_CSELECT_B32 %1 $b",
        "%3 V_CNDMASK_B32_e64 0 %2 0 $v %0",
    ]


def test_both_results_of_an_instruction_reach_their_users(listing):
    nodes = [node(name, "arg") for name in "abcd"]
    nodes += [node("low", "uaddo", "a", "b", type=["i32", "i1"])]
    nodes += [node("high", "uaddo_carry", "c", "d", "low:1", type=["i32", "i1"])]
    assert listing(nodes, ["low", "high"]) == [
        "%0 %1 V_ADD_CO_U32_e64 $a $b 0",
        "%2 %3 V_ADDC_U32_e64 $c $d %1 0",
    ]


@pytest.mark.parametrize(
    ("example", "opcodes"),
    [
        ("load-mask-store", "DS_READ_B32_gfx9 V_AND_B32_e32 DS_WRITE_B8_gfx9"),
        (
            "histogram",
            "COPY V_LSHLREV_B32_e64 S_LOAD_DWORDX2_IMM GLOBAL_LOAD_UBYTE_SADDR"
            " S_MOV_B32 V_LSHLREV_B32_e64 DS_ADD_U32_gfx9",
        ),
    ],
)
def test_the_examples_select(example, opcodes):
    selected = api.load().select(json.loads((ROOT / f"examples/{example}.json").read_text()))
    assert sorted(each.opcode for each in selected.code.instructions) == sorted(opcodes.split())
    assert not selected.unproved and not selected.left_out
