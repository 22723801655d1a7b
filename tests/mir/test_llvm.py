"""The table of generic opcodes and the inheritance of flags, against LLVM 22's own."""

import re
import subprocess

import pytest

from oracles.tools import llvm_includes, tool
from patsel import api

_BINARY = "ADD SUB MUL AND OR XOR SHL LSHR ASHR UDIV SDIV UREM SREM SMIN SMAX UMIN UMAX"
_PAIRS = [(-100, 3), (5, 7), (6, 6)]
_COMPARES = {"eq": 32, "ne": 33, "ugt": 34, "uge": 35, "ult": 36, "ule": 37, "sgt": 38, "sge": 39, "slt": 40}
# An opcode, its result's width, and its operands: 8-bit constants, and then an immediate or a predicate.
_FOLDS = [(f"G_{name}", 8, pair, "") for name in _BINARY.split() for pair in _PAIRS]
_FOLDS += [("G_ICMP", 1, pair, name) for name in _COMPARES for pair in _PAIRS]
_FOLDS += [("G_SEXT", 16, (-100,), ""), ("G_ZEXT", 16, (-100,), ""), ("G_TRUNC", 1, (7,), "")]


def _combined(bodies):
    """Each function's body after AMDGPU's first combiner."""
    text = "".join(
        f"---\nname: f{n}\nbody: |\n  bb.0:\n"
        + "".join(f"    {line}\n" for line in [*body, "S_ENDPGM 0, implicit %r"])
        for n, body in enumerate(bodies)
    )
    command = [
        tool("llc-22"),
        "-x",
        "mir",
        "-mtriple=amdgcn",
        "-run-pass=amdgpu-prelegalizer-combiner",
        "-o",
        "-",
    ]
    output = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    return re.findall(r"bb\.0:\n(.*?S_ENDPGM[^\n]*)", output, re.DOTALL)


def _folding_rules():
    """For each constant instruction, a combine that gives the constant which llc folds it to."""
    bodies = []
    for opcode, bits, operands, predicate in _FOLDS:
        uses = [f"intpred({predicate})"] * bool(predicate) + [f"%c{n}" for n in range(len(operands))]
        constants = [f"%c{n}:_(s8) = G_CONSTANT i8 {value}" for n, value in enumerate(operands)]
        bodies.append([*constants, f"%r:_(s{bits}) = {opcode} {', '.join(uses)}"])
    for (opcode, bits, operands, predicate), body in zip(_FOLDS, _combined(bodies), strict=True):
        result = re.search(r"implicit (%\w+)", body)[1]
        folded = re.search(rf"{result}:_\(s{bits}\) = G_CONSTANT i{bits} (\S+)", body)[1]
        uses = [str(_COMPARES[predicate])] if predicate else []
        match = f"({opcode} i{bits}:$r, {', '.join([*uses, *(f'(i8 {each})' for each in operands)])})"
        apply = f"(G_CONSTANT $r, (i{bits} {folded}))"
        yield f"def : GICombineRule<(defs root:$r), (match {match}), (apply {apply})>;"


@pytest.fixture(scope="module")
def patterns(tmp_path_factory):
    """A back end that has LLVM's generic equivalences, two of its combines, and the folds."""
    directory = tmp_path_factory.mktemp("Own")
    (directory / "OwnInstructionSelector.cpp").write_text('#include "OwnGenGlobalISel.inc"\n')
    (directory / "OwnISelDAGToDAG.cpp").write_text('#include "OwnGenDAGISel.inc"\n')
    lines = [
        'include "llvm/Target/Target.td"',
        'include "llvm/Target/GlobalISel/Combine.td"',
        "def Instructions : InstrInfo;",
        "def Own : Target { let InstructionSet = Instructions; }",
        'def Combiner : GICombiner<"Combiner", [mul_by_neg_one, fneg_fneg_fold, copy_prop]>;',
        *_folding_rules(),
    ]
    (directory / "Own.td").write_text("\n".join(lines))
    return api.load(directory / "Own.td", include_dirs=[llvm_includes(22)])


def test_opcodes_give_what_llvm_folds_them_to(patterns):
    verdicts = patterns.verify(only=["Own.td"], jobs=1).rules
    assert len(verdicts) == len(_FOLDS)
    assert not [(v.rule.source, v.rule.result, v.reason) for v in verdicts if v.status != "proved"]


def test_llvms_generic_equivalences_hold(patterns):
    verdicts = patterns.verify(only=["SelectionDAGCompat.td"], jobs=1, timeout=120).rules
    assert len(verdicts) > 150
    assert not [(v.rule.source, v.reason) for v in verdicts if v.status != "proved"]


def test_llc_builds_the_poison_that_a_refutation_predicts(patterns):
    report = patterns.verify(only=["Combine.td"], jobs=1)
    assert {v.rule.name: v.status for v in report.rules} == {
        "mul_by_neg_one": "refuted",
        "fneg_fneg_fold": "proved",
    }
    assert [rule.name for rule in report.cxx_combines] == ["copy_prop"]
    (body,) = _combined(
        [["%x:_(s32) = COPY $vgpr0", "%c:_(s32) = G_CONSTANT i32 -1", "%r:_(s32) = nuw G_MUL %x, %c"]]
    )
    assert "nuw G_SUB" in body
