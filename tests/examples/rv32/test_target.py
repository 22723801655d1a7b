"""The rv32 example is proved, is valid input to LLVM, and needs no support in patsel's source."""

import json
import re
import shutil
import sys

import pytest

from oracles.tools import ROOT, llvm_includes, tool
from patsel import api
from tests.examples.rv32.machine import FEATURES, command

EXAMPLE = ROOT / "examples/rv32"


def test_every_rule_and_alternative_is_proved():
    report = api.load(EXAMPLE).verify(jobs=1)
    assert {verdict.status for verdict in report.rules} == {"proved"} and not report.models


@pytest.mark.parametrize(
    ("file", "old", "new", "only", "refuted"),
    [
        ("operands.td", "isInt<12>(Imm)", "isInt<13>(Imm)", "AddImmediate", "AddImmediate"),
        ("operands.td", "isInt<12>(-Imm)", "isInt<12>(Imm)", "LoadWord", "Address, MinusOffset"),
        ("operands.td", "(Imm + 0x800)", "(Imm + 0x7ff)", "AnyConstant", "AnyConstant"),
        ("rules.td", "<sextloadi16, LH>", "<sextloadi16, LHU>", "LoadSignedHalf", "LoadSignedHalf"),
        ("nodes.td", "(ineg $a)", "(i32 $a)", "DivideTotal", "DivideTotal"),
        ("bit-rules.td", "(SRL $a, (SUB X0", "(SRA $a, (SUB X0", "PlainRotateLeft", "PlainRotateLeft"),
    ],
)
def test_a_slip_is_refuted(tmp_path, file, old, new, only, refuted):
    copy = shutil.copytree(EXAMPLE, tmp_path / "rv32")
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    report = api.load(copy).verify(only=[only], jobs=1)
    assert [each.rule.name for each in (*report.rules, *report.faults) if each.status == "refuted"] == [
        refuted
    ]


def test_llvm_reads_it_and_patsel_reads_it_on_llvms_includes():
    includes = llvm_includes(22)
    search = [word for directory in (includes, api.LIBRARY, EXAMPLE) for word in ("-I", directory)]
    assert b"selectAddress" in command(tool("llvm-tblgen-22"), "-gen-dag-isel", *search, EXAMPLE / "rv32.td")
    report = api.load(EXAMPLE, include_dirs=[includes]).verify(jobs=1)
    assert {verdict.status for verdict in report.rules} == {"proved"} and not report.models


def load_at(*address):
    nodes = [
        {"id": "p", "op": "arg", "type": "i32"},
        {"id": "k", "op": "imm", "type": "i32", "value": address[-1]},
    ]
    nodes += [{"id": "a", "op": op, "type": "i32", "operands": ["p", "k"]} for op in address[:-1]]
    load = {"id": "v", "op": "load", "type": "i32", "operands": [nodes[-1]["id"]], "mem": {"addrspace": 0}}
    return {"nodes": [*nodes, load], "roots": ["v"]}


@pytest.fixture(scope="module")
def matcher(tmp_path_factory):
    directory = tmp_path_factory.mktemp("matcher")
    generated = api.load(EXAMPLE).generate("python", directory, checks=api.Checks(require_proved=True))
    assert not (generated.callbacks or generated.left_out or generated.dropped)
    return directory / "matcher.py"


def selected(matcher, directory, dag, mcpu=None):
    """Return the selected code, after proving it whole and checking that the generated Python agrees."""
    (file := directory / "dag.json").write_text(json.dumps(dag))
    found = api.load(EXAMPLE).select(file, mcpu=mcpu, check=True)
    assert found.checked.status == "proved"
    code = json.loads(found.code.json_text())
    assert json.loads(command(sys.executable, matcher, file, *["--mcpu", mcpu] * bool(mcpu))) == code
    return "; ".join(" ".join(map(str, [each["opcode"], *each["operands"]])) for each in code["instructions"])


@pytest.mark.parametrize(
    ("address", "code"),
    [
        (("add", 2047), "LW $p 2047"),
        (("sub", 2048), "LW $p -2048"),
        (("add", 2048), "LUI 1; ADD $p %0; LW %1 -2048"),
        ((-4,), "LW X0 -4"),
        ((0x12345678,), "LUI 74565; LW %0 1656"),
        (("xor", 1), "XORI $p 1; LW %0 0"),
    ],
)
def test_addresses(matcher, tmp_path, address, code):
    assert selected(matcher, tmp_path, load_at(*address)) == code


def test_the_processor_picks_the_rule(matcher, tmp_path):
    dag = {"nodes": load_at("rotr", 7)["nodes"][:3], "roots": ["a"]}
    plain = "SRLI $p 7; SLLI $p 25; OR %0 %1"
    assert [selected(matcher, tmp_path, dag, mcpu) for mcpu in (None, *FEATURES)] == [
        plain,
        plain,
        "RORI $p 7",
    ]


def test_patsel_never_names_the_target():
    name = re.compile(rb"rv32|risc-?v|\bzbb\b", re.IGNORECASE)
    files = [file for file in (ROOT / "patsel").rglob("*") if file.is_file() and file.suffix != ".pyc"]
    assert len(files) > 100
    assert [file for file in files if name.search(file.read_bytes())] == []
