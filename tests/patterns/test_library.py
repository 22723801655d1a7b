import hashlib
import json
import random
import re
import struct
import subprocess
from collections import Counter

import pytest

from oracles.amdgpu import dags, reference
from oracles.random_terms import edge_value
from oracles.tblgen_patterns import compare
from oracles.tools import ROOT, llvm_includes, tool
from patsel import api
from tests.patterns import machine


def test_every_rule_is_proved_but_the_trusted_ones_that_the_manual_counts(monkeypatch):
    monkeypatch.chdir(ROOT)
    verdicts = api.load("patterns/").verify().rules  # As the README's command, whose verdicts CI has cached.
    trusted = {v.rule.name: "trusted" for v in verdicts if v.rule.trusted}
    assert {v.rule.name: v.status for v in verdicts if v.status != "proved"} == trusted
    section = (ROOT / "docs/library.md").read_text().partition("## Trusted rules")[2].partition("\n## ")[0]
    assert sum(map(int, re.findall(r"\| (\d+) \|$", section, re.M))) == len(trusted)


def test_a_division_computes_each_step_once(select):
    build = dags.Builder()
    quotient = build.node("fdiv", *(build.node("arg", type="f32") for _ in "ab"), type="f32")
    listed = select(build.dag(quotient))["instructions"]
    assert len(listed) == 11
    assert [each["opcode"] for each in listed if "VCC" in each.get("implicit_defs", ())] == [
        "V_DIV_SCALE_F32_e32"
    ]


@pytest.fixture(scope="module")
def tblgen_matcher(tmp_path_factory):
    unit = tmp_path_factory.mktemp("library") / "all.td"
    unit.write_text("".join(f'include "{path.name}"\n' for path in sorted(api.LIBRARY.glob("*.td"))))
    command = [tool("llvm-tblgen-22"), "-gen-dag-isel", "-I", llvm_includes(22), "-I", api.LIBRARY, unit]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("prelude", ["patsel's", "LLVM's"])
def test_llvm_tblgen_builds_the_same_entries(prelude, tblgen_matcher):
    ours = api.load(api.LIBRARY, include_dirs=[llvm_includes(22)] if prelude == "LLVM's" else []).rule_set
    comparison = compare(ours, tblgen_matcher)
    assert not comparison.differences()
    assert len(ours.entries) == tblgen_matcher.count("// Src:") > 500


def test_selected_code_computes_what_the_dag_does(rules, select):
    fired = set()
    for seed in range(400):
        dag, rng = dags.random_dag(seed), random.Random(seed)
        mcpu = rng.choice(dags.PROCESSORS)
        code = select(dag, mcpu)
        fired.update(instruction["rule"] for instruction in code["instructions"])
        for task in range(2):
            args = {n["id"]: edge_value(rng, dags.BITS[n["type"]]) for n in dag["nodes"] if n["op"] == "arg"}
            assert machine.run(rules, dag, code, args, task, mcpu) == reference.evaluate(dag, args), seed
    assert len(fired) > 120


def test_scalar_instructions_are_for_uniform_values_and_masks(select):
    has_scalar_form = {"add", "sub", "mul", "and", "or", "xor", "shl", "srl", "sra", "rotl", "rotr"}
    has_scalar_form |= {"smin", "smax", "umin", "umax", "mulhs", "mulhu", "abs", "ctpop", "bitreverse"}
    has_scalar_form |= {"select", "zext", "sext", "trunc", "sext_inreg"}
    for seed in range(300):
        dag = dags.random_dag(seed)
        nodes, divergent = {node["id"]: node for node in dag["nodes"]}, reference.divergent_nodes(dag)
        for instruction in select(dag)["instructions"]:
            root, opcode = nodes[instruction["covers"][0]], instruction["opcode"]
            if root["id"] in divergent and root["type"] != "i1":
                assert not opcode.startswith("S_") or isinstance(instruction["operands"][0], int), seed
                assert not str(instruction["operands"][:1]).startswith("['SReg"), seed
            elif root["id"] in divergent:
                assert not opcode.startswith("S_CMP"), seed
            elif root["op"] == "setcc":
                wide, condition = nodes[root["operands"][0]]["type"] == "i64", root["operands"][2]
                assert opcode.startswith("V_") == (wide and condition not in ("SETEQ", "SETNE")), seed
            elif root["op"] in has_scalar_form and "Mad24" not in instruction["rule"]:
                assert not opcode.startswith("V_"), seed


@pytest.mark.parametrize("divergent", [True, False])
def test_sha256_gives_the_digest_of_hashlib(rules, select, divergent):
    dag = dags.sha256(divergent)
    code = select(dag)
    message = b"what is proved is what runs"
    block = (message + b"\x80").ljust(56, b"\0") + struct.pack(">Q", 8 * len(message))
    args = {f"w{i}": word for i, word in enumerate(struct.unpack(">16I", block))}
    args |= {f"h{i}": word for i, word in enumerate(dags.SHA256_START)}
    state = machine.run(rules, dag, code, args)
    assert struct.pack(">8I", *(state[root] for root in dag["roots"])) == hashlib.sha256(message).digest()
    opcodes = Counter(instruction["opcode"] for instruction in code["instructions"])
    assert opcodes["V_BFI_B32_e64"] == (128 if divergent else 0)
    assert divergent or not any(opcode.startswith("V_") for opcode in opcodes)


def _field_dags():
    """Each bit-field idiom, as a function of the builder, the value and the width."""

    def spare(b, w):
        return b.node("sub", b.imm(32), w)

    def pair(op):
        return lambda b, x, w: b.node(op, b.node("shl", x, count := spare(b, w)), count)

    return {
        "(1<<w)-1": lambda b, x, w: b.node("and", x, b.node("add", b.node("shl", b.imm(1), w), b.imm(-1))),
        "~(-1<<w)": lambda b, x, w: b.node("and", x, b.node("xor", b.node("shl", b.imm(-1), w), b.imm(-1))),
        "-1>>(32-w)": lambda b, x, w: b.node("and", b.node("srl", b.imm(-1), spare(b, w)), x),
        "shl, srl": pair("srl"),
        "shl, sra": pair("sra"),
    }


@pytest.mark.parametrize("idiom", _field_dags())
@pytest.mark.parametrize("width_mask", [31, 63])
def test_a_field_is_extracted_only_where_its_width_cannot_be_32(rules, select, idiom, width_mask):
    build = dags.Builder()
    x, w = build.node("arg", id="x"), build.node("and", build.node("arg", id="w"), build.imm(width_mask))
    dag = build.dag(_field_dags()[idiom](build, x, w))
    code = select(dag)
    poison_at_32 = "<<w" in idiom
    assert code["instructions"][-1]["opcode"].startswith("V_BFE") == (width_mask == 31 or poison_at_32)
    for width in range(1, 32 if poison_at_32 or width_mask == 31 else 33):
        args = {"x": 0xA5C3_F00D, "w": width}
        assert machine.run(rules, dag, code, args) == reference.evaluate(dag, args)


def test_the_example_is_a_round_of_sha256(rules, select):
    dag = json.loads((ROOT / "examples/sha256-round.json").read_text())
    # The first round on the message "abc", from the example that NIST publishes for SHA-256.
    args = dict(zip("abcdefgh", dags.SHA256_START, strict=True)) | {"k": 0x428A2F98, "w": 0x61626380}
    assert machine.run(rules, dag, select(dag), args) == {"new_a": 0x5D6AEBCD, "new_e": 0xFA2A4622}
