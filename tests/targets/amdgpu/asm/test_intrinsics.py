"""Images and matrices, whose proofs check only the wiring: llc gives the same instruction and modifiers."""

import re
import subprocess
from functools import cache

import pytest

from oracles.amdgpu.asm import assemblers
from oracles.amdgpu.dags import PROCESSORS, Builder
from oracles.tools import tool
from patsel import api
from patsel.matcher import CannotSelect
from tests.targets.amdgpu.asm.intrinsics import COORDINATES, SPARSE, image, sparse

_UPDATES = "swap cmpswap add sub smin umin smax umax and or xor inc dec"
# The operation, the shape, the type, dmask, the cache bits, and whether the result is used.
IMAGES = [
    ("load", "1d", "f32", 4, 0, True),
    ("load", "2d", "v4f32", 15, 1, True),
    ("load", "3d", "v3f32", 11, 2, True),
    ("load", "2darray", "v2f32", 9, 0, True),
    ("load_mip", "2d", "v4f32", 15, 0, True),
    ("store", "1d", "v2f32", 3, 3, False),
    ("store", "2darray", "v4f32", 15, 0, False),
    ("store_mip", "2d", "f32", 1, 0, False),
    *((f"atomic_{op}", "2d", "i32", None, 2, True) for op in _UPDATES.split()),
    ("atomic_add", "1d", "i32", None, 0, False),
    ("atomic_cmpswap", "1d", "i32", None, 0, False),
]


@cache
def _library():
    return api.load()


def _ir_type(type):
    count, element = re.fullmatch(r"(?:v(\d+))?(\w+)", type).groups()
    element = {"f32": "float", "f16": "half"}.get(element, element)
    return f"<{count} x {element}>" if count else element


def _function(number, dag):
    """The DAG in LLVM IR. Its root is stored, so that it counts as used."""
    nodes = {node["id"]: node for node in dag["nodes"]}

    def value(name):
        return f"{_ir_type(nodes[name]['type'])} {nodes[name].get('value', f'%{name}')}"

    args = [node for node in nodes.values() if node["op"] == "arg"]
    head = ", ".join(
        value(n["id"]).replace(" %", " %" if n.get("divergent", True) else " inreg %") for n in args
    )
    body = []
    for name, node in nodes.items():
        if node["op"] == "srl":
            body.append(f"%{name} = lshr {value(node['operands'][0])}, {nodes[node['operands'][1]]['value']}")
        elif node["op"].startswith("int_"):
            callee = "llvm." + node["op"].removeprefix("int_").replace("_", ".")
            result = f"%{name} = call {_ir_type(node['type'])}" if "type" in node else "call void"
            body.append(f"{result} @{callee}({', '.join(map(value, node['operands']))})")
    body += [f"store {value(root)}, ptr addrspace(1) %out" for root in dag["roots"]]
    lines = "\n".join([*body, "ret void"])
    return f"define amdgpu_ps void @f{number}({head}, ptr addrspace(1) %out) {{\n{lines}\n}}\n"


def _shapes(text):
    """Return each image or matrix instruction, with its registers reduced to their bank and size."""
    text = re.sub(r"\[v\d+(, v\d+)+\]", lambda m: f"v[0:{m[0].count(',')}]", text)
    text = re.sub(r"\b([vs])\[(\d+):(\d+)\]", lambda m: f"{m[1]}x{int(m[3]) - int(m[2]) + 1}", text)
    return re.findall(r"^\s*((?:image_|v_swmmac)[^;\n]*?)\s*(?:;.*)?$", re.sub(r"\bv\d+\b", "v", text), re.M)


def _compare_with_llc(dags, mcpu, wave64=False):
    command = [
        tool("llc-22"),
        "-mtriple=amdgcn--amdpal",
        f"-mcpu={mcpu}",
        *["-mattr=+wavefrontsize64"] * wave64,
    ]
    module = "".join(_function(number, dag) for number, dag in enumerate(dags))
    theirs = _shapes(subprocess.run(command, input=module, capture_output=True, text=True, check=True).stdout)
    lines = [line for dag in dags for line in assemblers.listing(dag, mcpu, wave64).lines]
    assert _shapes("\n".join(line.text for line in lines)) == theirs and len(theirs) == len(dags)
    assert assemblers.disagreements(lines, mcpu, wave64) == []


@pytest.mark.parametrize("mcpu", PROCESSORS)
def test_image_accesses_are_those_of_llc(mcpu):
    _compare_with_llc([image(*each) for each in IMAGES], mcpu)


@pytest.mark.parametrize("wave", [32, 64])
def test_sparse_multiplies_and_their_keys_are_those_of_llc(wave):
    dags = [sparse(name, wave, shift) for name in SPARSE for shift in (0, 4, 8, 16, 24)]
    dags += [sparse("i32_16x16x32_iu8", wave, 16, flags) for flags in ((1, 0, 0), (0, 1, 0), (1, 1, 1))]
    _compare_with_llc(dags, "gfx1200", wave == 64)


@pytest.mark.parametrize(
    ("mcpu", "suffix"), [*zip(PROCESSORS, ["", "_gfx90a", "_gfx10", "_gfx11", "_gfx12"], strict=True)]
)
def test_the_variant_follows_the_widths_and_the_processor(mcpu, suffix):
    for shape, type, dmask in (("1d", "v4f32", 15), ("3d", "v2f32", 5)):
        last = assemblers.assigned(image("load", shape, type, dmask), mcpu).ops[-1]
        assert last.real.pseudo == f"IMAGE_LOAD_V{type[1]}_V{COORDINATES[shape]}{suffix}"


@pytest.mark.parametrize("dmask", [0, 1, 7, 0x11])
def test_a_mask_that_does_not_fit_the_data_is_not_selected(dmask):
    with pytest.raises(CannotSelect, match="dmask_has_2_of_4_bits"):
        assemblers.assigned(image("load", "2d", "v2f32", dmask), "gfx900")


@pytest.mark.parametrize(("mcpu", "bits"), [("gfx900", 8), ("gfx1100", 32), ("gfx1200", 64)])
def test_a_bit_that_is_no_cache_bit_is_not_dropped(mcpu, bits):
    with pytest.raises(CannotSelect, match="only_cache_bits"):
        assemblers.assigned(image("load", "1d", "f32", 1, bits), mcpu)


def test_a_tied_input_starts_in_the_even_register_that_a_reader_of_the_result_needs():
    build = Builder()
    kept, data, zero = build.node("arg"), build.node("arg"), build.imm(0)
    descriptor = build.node("arg", type="v8i32", divergent=False)
    old = build.node("int_amdgcn_image_atomic_add_1d", data, kept, descriptor, zero, zero)
    texel = build.node("int_amdgcn_image_load_1d", build.imm(1), old, descriptor, zero, zero, type="f32")
    lines = assemblers.listing(build.dag(texel, kept), "gfx90a").lines
    assert [line.text.split(",")[:2] for line in lines][::2] == [
        ["image_atomic_add v2", " v0"],
        ["image_load v1", " v2"],
    ]


@pytest.mark.parametrize(
    "dag",
    [
        image("load", "cube", "f32", 1),
        image("store_mip", "3d", "f32", 1),
        image("atomic_add", "3d", "i32"),
        image("atomic_cmpswap", "2d", "i64"),
        api.Expression("(f32 (int_amdgcn_image_load_1darray 1, i32:$s, i32:$t, v8i32:$d, 0, 0))"),
    ],
)
def test_an_image_access_that_is_left_out_names_the_switch(dag):
    with pytest.raises(api.PatselError, match="left out without -D ALL_IMAGES"):
        _library().select(dag)


@pytest.mark.parametrize(("keep_sum", "moves"), [(False, 0), (True, 8)])
def test_a_tied_sum_is_copied_only_if_it_is_needed_later(keep_sum, moves):
    program = assemblers.assigned(sparse("f32_16x16x32_f16", 32, keep_sum=keep_sum), "gfx1200")
    *copies, multiply = program.ops
    result, given = multiply.operands["vdst"], program.arguments["sum"]
    assert result == multiply.operands["srcTiedDef"] and (result == given) != keep_sum
    pairs = [(each.operands["vdst"].first, each.operands["src0"].first) for each in copies]
    assert pairs == list(zip(result.numbers, given.numbers, strict=True))[:moves]


def test_the_other_image_shapes_are_proved_and_assemble():
    patterns = api.load(api.LIBRARY / "images.td", defines=["ALL_IMAGES"])
    dags = [image("load", "2darraymsaa", "v4f32", 15), image("store_mip", "cube", "v3f32", 7)]
    dags += [image("atomic_cmpswap", "3d", "i64"), image("atomic_umax", "cube", "i64", used=False)]
    for mcpu in PROCESSORS:
        selected = [patterns.select(dag, mcpu=mcpu, checks=api.Checks(require_proved=True)) for dag in dags]
        lines = [line for each in selected for line in assemblers.assembled(patterns, each).lines]
        assert assemblers.disagreements(lines, mcpu) == []
        mnemonics = [line.text.split()[0] for line in lines if line.text.startswith("image_")]
        assert (
            mnemonics[:3] == ["image_load", "image_store_mip", "image_atomic_cmpswap"] and len(mnemonics) == 4
        )
