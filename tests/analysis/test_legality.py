"""Each kind of illegal code, beside a legal twin. The rules of a test share one file, and don't compete."""

import re
import subprocess

import pytest

from patsel import api
from patsel.analysis.legality.checker import Checker
from patsel.targets import target_for
from patsel.targets.amdgpu import literals
from patsel.targets.amdgpu.subtargets import GENERATION, GFX9
from tests.tools import ROOT, tool

UNIFORM = "(i32 (UniformUnaryFrag<ctpop> i32:$x))"
DIVERGENT = "(i32 (DivergentUnaryFrag<ctpop> i32:$x))"
PAIR = "(v2i32 (DivergentBinFrag<build_vector> i32:$x, i32:$y))"
LOAD = "(i32 (load_local i32:$p))"
GFX10 = "isGFX10Plus"
# The lint that fires, or ""; the rule's source and result; and its predicate.
LIBRARY = [
    ("operand-range", DIVERGENT, "(V_AND_B32_e64 $x, (i32 65))"),
    ("", DIVERGENT, "(V_AND_B32_e64 $x, (i32 64))"),
    ("", DIVERGENT, "(V_AND_B32_e64 $x, (i32 0x3f800000))"),
    ("", DIVERGENT, "(V_AND_B32_e64 $x, (i32 65))", GFX10),
    ("", DIVERGENT, "(V_AND_B32_e64 $x, (S_MOV_B32 (i32 65)))"),
    ("operand-range", "(and i32:$x, imm:$k)", "(V_AND_B32_e64 $x, imm:$k)"),
    ("operand-range", DIVERGENT, "(V_BFI_B32_e64 (i32 65), (i32 66), $x)", GFX10),
    ("", DIVERGENT, "(V_BFI_B32_e64 (i32 65), (i32 65), $x)", GFX10),
    ("operand-range", UNIFORM, "(S_OR_B32 $x, (S_AND_B32 (i32 65), (i32 66)))"),
    ("operand-range", LOAD, "(V_OR_B32_e64 $p, (DS_READ_B32 (i32 0), 0, 0))"),
    ("operand-range", "(i32 (load_local (add i32:$p, i32:$k)))", "(DS_READ_B32 $p, $k, 0)"),
    ("operand-range", "(i64 (zext i32:$x))", "(REG_SEQUENCE VReg_64, $x, sub0, (i32 0), sub1)"),
    ("operand-range", "(i32 (load_global i64:$p))", "(GLOBAL_LOAD_DWORD $p, 0, 4)"),
    ("", "(i32 (load_global i64:$p))", "(GLOBAL_LOAD_DWORD $p, 0, 4)", GFX10),
    ("operand-range", "(i32 (load_local i32:$p))", "(DS_READ_B32 $p, 0, 1)"),
    ("", "(i32 (load_local i32:$p))", "(DS_READ_B32 $p, 0, 1)", "HasGDS"),
    ("", PAIR, "(REG_SEQUENCE VReg_64, $x, sub0, $y, sub1)"),
    ("register-class", PAIR, "(REG_SEQUENCE VReg_64, $x, sub0, $y, sub2)"),
    ("register-class", PAIR, "(REG_SEQUENCE VReg_64, $x, sub0, $y, sub0)"),
    ("register-class", PAIR, "(REG_SEQUENCE SReg_64, (V_MOV_B32_e32 $x), sub0, $y, sub1)"),
    ("register-class", PAIR, "(REG_SEQUENCE SReg_64, $x, sub0, $y, sub1)"),
    ("register-class", "(i32 (trunc i64:$x))", "(EXTRACT_SUBREG $x, sub2)"),
    ("", "(i32 (trunc i64:$x))", "(EXTRACT_SUBREG $x, sub0)"),
    ("register-class", "(i64 (anyext i32:$x))", "(COPY_TO_REGCLASS $x, VReg_64)"),
    ("register-class", "(i64 (anyext i32:$x))", "(COPY $x)"),
    ("", "(i64 (anyext i32:$x))", "(INSERT_SUBREG (i64 (IMPLICIT_DEF)), $x, sub0)"),
    ("register-class", "(i64 (anyext i32:$x))", "(INSERT_SUBREG (i64 (IMPLICIT_DEF)), $x, sub0_sub1)"),
    ("register-class", "(or i1:$x, i1:$y)", "(S_OR_B32 $x, $y)"),
    ("", "(or i1:$x, i1:$y)", "(S_OR_B32 $x, $y)", "isWave32"),
    ("register-class", UNIFORM, "(S_NOT_B32 (V_MOV_B32_e32 $x))"),
    ("divergent-scalar register-class", DIVERGENT, "(S_NOT_B32 (V_MOV_B32_e32 $x))"),
    ("", DIVERGENT, "(V_AND_B32_e64 (S_NOT_B32 (i32 1)), $x)"),
    ("divergent-scalar", "(i32 (load_constant i64:$p))", "(S_LOAD_DWORD_IMM $p, 0, 0)"),
    ("divergent-scalar", "(i32 (load_global (GlobalOffset i64:$p, i32:$k)))", "(S_LOAD_DWORD_IMM $p, $k, 0)"),
    ("", "(i32 (smrd_load i64:$p))", "(S_LOAD_DWORD_IMM $p, 0, 0)"),
]


def findings(tmp_path, text, *include_dirs):
    (path := tmp_path / "rules.td").write_text(text)
    target = target_for(api.load(path, include_dirs=include_dirs).rule_set)
    checker = Checker(target)
    return {rule.name: checker.findings(index) for index, rule in enumerate(target.rules.rules)}


def test_each_rule_on_the_library_has_just_its_fault(tmp_path, monkeypatch):
    monkeypatch.setattr("patsel.analysis.legality.matching.Matching.outranked", lambda *_: 0)
    lines = (
        f"let SubtargetPredicate = {''.join(predicate) or 'TruePredicate'} in"
        f" def R{number} : GCNPat<{source}, {result}>;"
        for number, (_, source, result, *predicate) in enumerate(LIBRARY)
    )
    found = findings(tmp_path, "\n".join(['include "AMDGPU.td"', *lines]))
    lints = [(" ".join(each.lint for each in found[f"R{n}"]), *row[1:]) for n, row in enumerate(LIBRARY)]
    assert lints == LIBRARY
    assert {each.level for listed in found.values() for each in listed} == {"error"}


def test_a_fallback_is_excused_but_a_rule_that_is_never_picked_is_not(tmp_path):
    found = findings(
        tmp_path,
        f"""include "AMDGPU.td"
        def Vector : GCNPat<{DIVERGENT}, (V_BCNT_U32_B32_e64 $x, (i32 0))>;
        def Fallback : GCNPat<(i32 (ctpop i32:$x)), (S_BCNT1_I32_B32 $x)>;
        def Hidden : GCNPat<{DIVERGENT}, (S_NOT_B32 $x)>;""",
    )
    assert [name for name, listed in found.items() if listed] == ["Hidden"]


def test_a_field_of_ones_own_target_limits_its_immediates(tmp_path):
    found = findings(
        tmp_path,
        """include "rv32.td"
        def Wide : Pat<(sub GPR:$a, -2048), (ADDI $a, 2048)>;
        def Fits : Pat<(sub GPR:$a, -2047), (ADDI $a, 2047)>;""",
        ROOT / "examples/rv32",
    )
    assert [name for name, listed in found.items() if listed] == ["Wide"]
    assert "must be -2048 to 2047" in found["Wide"][0].message


# In the manner of LLVM's files, where pseudos have real encodings.
TREE = """include "AMDGPU.td"
def SIEncodingFamily { int NONE = -1; int VI = 1; int GFX10 = 6; int GFX12 = 11; }
class SIMCInstr<string pseudo, int family> { string PseudoInstr = pseudo; int Subtarget = family; }
def all_of;
def WithDL : Predicate<"false"> {
  bit AssemblerMatcherPredicate = 1;
  dag AssemblerCondDag = (all_of FeatureDLInsts);
}
class Binary<string row, int family> : VALU<Result32, [VSrc_b32, VSrc_b32]>, SIMCInstr<row, family>;
let Predicates = [isGFX10Only] in def PLAIN : Binary<"plain", -1>;
let Predicates = [WithDL] in def PLAIN_vi : Binary<"plain", 1>;
def PLAIN_gfx12 : Binary<"plain", 11>;
def UNENCODED : Binary<"unencoded", -1>;
let usesCustomInserter = 1, Predicates = [isGFX10Only] in def EXPANDED : Binary<"expanded", -1>;
foreach each = [PLAIN, UNENCODED, EXPANDED] in def : Meaning<(each i32:$a, i32:$b), (and $a, $b)>;
def Everywhere : GCNPat<(and i32:$x, i32:$y), (PLAIN $x, $y)>;
let SubtargetPredicate = isGFX12Only in def Wrong : GCNPat<(or i32:$x, i32:$y), (PLAIN $x, $y)>;
def Nowhere : GCNPat<(and i32:$x, 1), (UNENCODED $x, (i32 1))>;
def Later : GCNPat<(and i32:$x, 2), (EXPANDED $x, (i32 2))>;
def Repaired : GCNPat<(xor i32:$x, i32:$y), (S_XOR_B32 $x, $y)>;
"""


def test_real_encodings_say_who_has_a_pseudo(tmp_path):
    (path := tmp_path / "SIInstructions.td").write_text(TREE)
    report = api.load(path).verify(jobs=1, hints=False)
    assert [each.rule.name for each in report.rules if each.status != "proved"] == ["Wrong"]
    assert report.rules[1].status is api.Status.REFUTED
    everywhere, nowhere, repaired = report.findings
    assert everywhere.causes[0].processors == ("gfx900", "gfx1030", "gfx1100")
    assert (nowhere.rule.name, nowhere.level) == ("Nowhere", "error")
    assert (repaired.rule.name, repaired.level) == (
        "Repaired",
        "warning",
    ) and "moveToVALU" in repaired.message


@pytest.mark.parametrize(
    ("kind", "line", "bits"),
    [
        ("FP16", "v_add_f16_e64 v0, {}, v1", 16),
        ("FP32", "v_add_f32_e64 v0, {}, v1", 32),
        ("INT32", "v_and_b32_e64 v0, {}, v1", 32),
        ("INT64", "v_lshlrev_b64 v[0:1], v2, {}", 64),
    ],
)
def test_inline_constants_are_those_that_llvm_mc_takes_in_a_long_encoding(kind, line, bits):
    instruction = api.load().rule_set.instructions["V_AND_B32_e64"]
    limit = literals.limit(
        instruction, f"OPERAND_REG_IMM_{kind}", {GENERATION: GFX9, "hasInv2PiInlineImm()": 1}
    )
    floats = [
        0x3118,
        0x3800,
        0x3C00,
        0x3C01,
        0x4400,
        0x4800,
        0xC400,
        0x3E22F983,
        0x3F000000,
        0x40400000,
        0x40800000,
    ]
    values = [
        -17,
        -16,
        0,
        64,
        65,
        *(each for each in (*floats, 0x3FF0 << 48, 0x4008 << 48) if each >> bits == 0),
    ]
    command = [tool("llvm-mc-22"), "-triple=amdgcn", "-mcpu=gfx900"]
    run = subprocess.run(
        command, input="\n".join(map(line.format, values)), capture_output=True, text=True, check=False
    )
    refused = {values[int(number) - 1] for number in re.findall(r"<stdin>:(\d+):\d+: error", run.stderr)}
    assert refused == {value for value in values if not limit.allows(value)}
