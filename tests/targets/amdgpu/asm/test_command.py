"""`select --format asm`, as a user runs it."""

import json
import re

import pytest

from oracles.amdgpu.asm import assemblers
from oracles.amdgpu.dags import PROCESSORS, Builder
from oracles.tools import ROOT
from tests.cli.conftest import patsel  # noqa: F401 (a fixture)
from tests.targets.amdgpu.asm.intrinsics import sparse

EXAMPLES = sorted((ROOT / "examples").glob("*.json"))
KEYED = """def Keyed : GCNPat<
  (v8f32 (int_amdgcn_swmmac_f32_16x16x32_f16 v8f16:$a, v16f16:$b, v8f32:$c, i32:$i)),
  (V_SWMMAC_F32_16X16X32_F16_w32_twoaddr 8, $a, 8, $b, $c, $i, {})>;"""


@pytest.fixture
def run(patsel):  # noqa: F811
    return patsel


@pytest.mark.parametrize("mcpu", PROCESSORS)
def test_llvm_mc_gives_every_example_the_bytes_that_are_shown(run, mcpu):
    text = ""
    for example in EXAMPLES:
        line = f"select dag.json --mcpu {mcpu} --format asm --show-encoding --no-verify"
        code, out, _ = run(line, dag_json=example.read_text())
        assert code == 0 and assemblers.encodings(out)
        text += out
    assert assemblers.llvm_mc(text, mcpu) == assemblers.encodings(text)


def test_a_node_id_stays_in_its_comment(run):
    build = Builder()
    name = "x\n s_endpgm\r\u2028 /*"
    dag = build.dag(build.node("sub", build.node("arg", id=name), name, id=name + "!"))
    code, out, _ = run("select dag.json --format asm", dag_json=json.dumps(dag))
    assert code == 0 and "encoding" not in out and "; arg x\\n s_endpgm\\r\\u2028 /* = v0\n" in out
    assert len(assemblers.llvm_mc(out, "gfx900")) == 1


@pytest.mark.parametrize("format", ["json", "asm"])
@pytest.mark.parametrize(
    ("operands", "fault"),
    [
        ("2", "`index_key_16bit` of V_SWMMAC.* is 2, but must be 0 or 1"),
        ("0, 4", "`neg_lo` of V_SWMMAC.* is 4"),
    ],
)
def test_a_breach_names_its_operand_and_writes_nothing(run, tmp_path, format, operands, fault):
    files = {"rules_td": KEYED.format(operands), "dag_json": json.dumps(sparse("f32_16x16x32_f16", 32))}
    code, out, err = run(
        f"select dag.json -p rules.td --mcpu gfx1200 --no-verify --format {format} -o out", **files
    )
    assert (code, out) == (1, "") and not (tmp_path / "out").exists()
    assert re.search(f"by rule `Keyed`: operand {fault}", err)


def test_lint_finds_a_bad_key_in_either_wave_size(run):
    wide = KEYED.replace("Keyed", "Wide").replace("w32", "w64").replace("v8f32", "v4f32")
    wide = "let WaveSizePredicate = isWave64 in " + wide.replace("v8f16", "v4f16").replace("v16f16", "v8f16")
    for keys, found in (((1, 3), 0), ((2, 4), 2)):
        rules = (
            "let SubtargetPredicate = isGFX12Plus, WaveSizePredicate = isWave32 in {"
            + KEYED.format(keys[0])
            + wide.format(keys[1])
            + "}"
        )
        code, out, _ = run("lint rules.td --format json", rules_td=rules)
        messages = [
            each["message"] for each in json.loads(out)["findings"] if each["lint"] == "operand-range"
        ]
        assert (code, len(messages)) == (bool(found), found)
    assert "can give 4 to operand `index_key_8bit`" in messages[1]


def test_cache_bits_past_their_field_are_a_breach_for_lint_too(run):
    rules = "def : GCNPat<(i32 (load_private i32:$p)), (SCRATCH_LOAD_DWORD $p, 0, 32)>;"
    code, out, _ = run("lint rules.td", rules_td=rules)
    assert code == 1 and "can give 32 to operand `cpol`" in out


def test_an_instruction_of_the_users_own_has_no_encoding(run):
    rules = "def MINE : VALU<Result32, [VSrc_b32]>; def : GCNPat<(i32 (ctpop i32:$x)), (MINE $x)>;"
    build = Builder()
    dag = json.dumps(build.dag(build.node("ctpop", build.node("arg"))))
    code, out, err = run("select dag.json -p rules.td --no-verify --format asm", rules_td=rules, dag_json=dag)
    assert (code, out) == (1, "") and "no encoding of MINE for gfx900" in err


def test_other_targets_and_formats_are_refused(run):
    build = Builder()
    dag = json.dumps(build.dag(build.node("arg")))
    assert run("select dag.json --show-encoding", dag_json=dag)[0] == 2
    code, _, err = run(
        "select dag.json -p toy.inc --format asm", toy_inc=(ROOT / "examples/toy.td").read_text()
    )
    assert code == 2 and "writes no assembly" in err


def test_the_header_says_what_the_code_needs_and_an_acquire_load_is_fenced(run):
    build = Builder()
    pointer = build.node("arg", type="i64", id="p")
    mem = {"addrspace": 1, "ordering": "acquire", "scope": "agent"}
    offset = build.node("atomic_load", pointer, mem=mem)
    dag = build.dag(build.node("load", offset, mem={"addrspace": 2})) | {"mode": {"flush_f32": True}}
    code, out, _ = run("select dag.json --format asm", dag_json=json.dumps(dag))
    assert code == 0
    assert [line.partition("  ; ")[0].strip() for line in out.splitlines()][:7] == [
        "; gfx900, wave64",
        "; float mode: f32 denormals flushed, f64 and f16 denormals kept, ieee on, dx10_clamp on",
        "; arg p = v[0:1]",
        "; reads m0 as it is at the start",
        "global_load_dword v0, v[0:1], off glc",
        "s_waitcnt vmcnt(0)",
        "buffer_wbinvl1_vol",
    ]


@pytest.mark.parametrize(
    ("mem", "needed"),
    [({"align": 2}, True), ({"align": 4}, False), ({"align": 1, "type": "i8", "ext": "zext"}, False)],
)
def test_code_with_a_misaligned_access_says_that_it_needs_that_mode(run, mem, needed):
    build = Builder()
    dag = build.dag(build.node("load", build.node("arg", type="i64"), mem={"addrspace": 1, **mem}))
    code, out, err = run("select dag.json --format asm --check", dag_json=json.dumps(dag))
    assert code == 0
    assert ("; needs unaligned access mode" in out) == ("unaligned access is on" in err) == needed
