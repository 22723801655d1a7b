"""Each kind of illegal code, beside a similar legal rule. The rules of one test never overlap."""

import re
import shutil
import subprocess

import pytest

from oracles.tools import ROOT, tool
from patsel import api
from patsel.legality.checker import Checker
from patsel.targets import target_for
from patsel.targets.amdgpu import literals
from patsel.targets.amdgpu.subtargets import GENERATION, GFX9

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
    ("missing-instruction", UNIFORM, "(S_OR_B32 $x, (i32 SGPR_NULL))"),
    ("", UNIFORM, "(S_OR_B32 $x, (i32 SGPR_NULL))", GFX10),
    ("", "(i32 (smrd_load i64:$p))", "(S_LOAD_DWORD_IMM $p, 0, 0)"),
]


def findings(tmp_path, text, *include_dirs, name="rules.td"):
    (path := tmp_path / name).write_text(text)
    target = target_for(api.load(path, include_dirs=include_dirs).rule_set)
    checker = Checker(target)
    return {rule.name: checker.findings(index) for index, rule in enumerate(target.rules.rules)}


def test_each_rule_on_the_library_has_just_its_fault(tmp_path, monkeypatch):
    monkeypatch.setattr("patsel.legality.matching.Matching.outranked", lambda *_: 0)
    lines = (
        f"let SubtargetPredicate = {''.join(predicate) or 'TruePredicate'} in"
        f" def R{number} : GCNPat<{source}, {result}>;"
        for number, (_, source, result, *predicate) in enumerate(LIBRARY)
    )
    found = findings(tmp_path, "\n".join(['include "AMDGPU.td"', *lines]))
    lints = [(" ".join(each.lint for each in found[f"R{n}"]), *row[1:]) for n, row in enumerate(LIBRARY)]
    assert lints == LIBRARY
    assert {each.level for listed in found.values() for each in listed} == {"error"}


def test_a_fallback_is_exempt_but_a_rule_that_is_never_picked_is_not(tmp_path):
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


# A target written like LLVM's, where pseudos have real encodings.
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


def test_a_true16_mix_has_the_encodings_of_the_form_that_is_printed(tmp_path):
    mix = """def V_FMA_MIX_BF16_t16 : Binary<"half", -1>;
    def V_FMA_MIXLO_BF16 : Binary<"plain", -1>;
    let SubtargetPredicate = isGFX12Only in
    def Mix : GCNPat<(mul i32:$x, i32:$y), (V_FMA_MIX_BF16_t16 $x, $y)>;"""
    assert findings(tmp_path, TREE + mix)["Mix"] == []


def levels(found):
    return {name: "undecided" if each.undecided else each.level for name in found for each in found[name]}


def test_twins_that_share_encodings_are_for_their_own_processors(tmp_path):
    found = findings(
        tmp_path,
        f"""{TREE}
        foreach name = ["DS_X_gfx9", "BUFFER_X_D16_XY_gfx80_OFFEN", "BUFFER_X_D16_XY_OFFEN"] in {{
          def name : Binary<"twin", -1>;
          let SubtargetPredicate = isGFX8GFX9 in
          def For#name : GCNPat<(or i32:$x, i32:$y), (!cast<Instruction>(name) $x, $y)>;
        }}
        def TWIN_vi : Binary<"twin", 1>;
        def FeatureUnpackedD16VMem : SubtargetFeature<"unpacked", "HasUnpackedD16VMem", "true", "">;
        def FeatureGFX8 : SubtargetFeature<"gfx8", "Gen", "GCNSubtarget::VOLCANIC_ISLANDS", "">;
        def : GCNProcessor<"gfx803", [FeatureGFX8, FeatureUnpackedD16VMem]>;
        """,
    )
    lacking = {name: each[0].causes[0].processors for name, each in found.items() if name.startswith("For")}
    assert lacking == {
        "ForDS_X_gfx9": ("gfx803",),
        "ForBUFFER_X_D16_XY_gfx80_OFFEN": ("gfx900", "gfx90a"),
        "ForBUFFER_X_D16_XY_OFFEN": ("gfx803",),
    }


def test_llvm_repairs_only_what_its_passes_handle(tmp_path, monkeypatch):
    monkeypatch.setattr("patsel.legality.matching.Matching.outranked", lambda *_: 0)
    shutil.copy(ROOT / "patterns/AMDGPU.td", tmp_path)  # The C++ is looked for beside the `Target` record.
    (tmp_path / "AMDGPUISelDAGToDAG.cpp").write_text(
        """#include "AMDGPUGenDAGISel.inc"
        class SIInstrInfo : public AMDGPUGenInstrInfo {
          int getVALUOp() { S_NOT_B32; S_BFE_U32; } void moveToVALUImpl() {} void legalizeOperands() {}
        };"""
    )
    results = {
        "Short": ("warning", "(S_NOT_B32 (S_NOT_B32 (S_NOT_B32 $x)))"),
        "Long": ("error", "(S_NOT_B32 (S_NOT_B32 (S_NOT_B32 (S_NOT_B32 $x))))"),
        "NotInThisTree": ("error", "(S_BREV_B32 $x)"),
        "Field": ("warning", "(S_BFE_U32 $x, (i32 0x80000))"),
        "FieldInRegister": ("error", "(S_BFE_U32 $x, (S_MOV_B32 (i32 0x80000)))"),
    }
    rules = "".join(f"def {name} : GCNPat<{DIVERGENT}, {result}>;" for name, (_, result) in results.items())
    found = findings(tmp_path, f'include "AMDGPU.td"\n{rules}', name="SIInstructions.td")
    assert levels(found) == {name: level for name, (level, _) in results.items()}


def test_no_pass_repairs_a_scalar_add_with_a_divergent_carry(tmp_path):
    (tmp_path / "SIInstrInfo.cpp").write_text("int getVALUOp() { S_ADDC_U32; } void moveToVALUImpl() {}")
    rule = "def Carry : GCNPat<(i32 (DivergentBinFrag<adde> i32:$x, i32:$y)), (S_ADDC_U32 $x, $y)>;"
    found = findings(tmp_path, f'include "AMDGPU.td"\n{rule}', name="SIInstructions.td")
    assert levels(found) == {"Carry": "error"}


def test_what_patsel_cant_read_leaves_a_fault_undecided(tmp_path, monkeypatch):
    monkeypatch.setattr("patsel.legality.matching.Matching.outranked", lambda *_: 0)
    found = findings(
        tmp_path,
        f"""include "AMDGPU.td"
        def Unread : Predicate<"unread(MF)">;
        def unread_imm : PatLeaf<(i32 imm), [{{ return unread(N); }}]>;
        def unread_ctpop : PatFrag<(ops node:$a), (ctpop $a), [{{ return unread(N); }}]>;
        def Literal : GCNPat<(and i32:$x, unread_imm:$k), (V_AND_B32_e64 $x, imm:$k)>;
        def Scalar : GCNPat<(i32 (unread_ctpop i32:$x)), (S_BCNT1_I32_B32 $x)>;
        def Legal : GCNPat<(i32 (unread_ctpop i32:$x)), (V_BCNT_U32_B32_e64 $x, (i32 0))>;
        let SubtargetPredicate = Unread in {{
          def OnSome : GCNPat<{DIVERGENT}, (V_AND_B32_e64 $x, (i32 65))>;
          def OnAll : GCNPat<{DIVERGENT}, (S_NOT_B32 $x)>;
        }}""",
    )
    assert levels(found) == dict.fromkeys(("Literal", "Scalar", "OnSome"), "undecided") | {"OnAll": "error"}


def test_an_unknown_legalizer_may_keep_away_what_no_other_rule_selects(tmp_path):
    text = """include "rv32.td"
    def Feature : SubtargetFeature<"wide", "HasWide", "true", "">;
    def : Processor<"narrow", NoItineraries, []>;
    def : Processor<"wide", NoItineraries, [Feature]>;
    def HasWide : Predicate<"Subtarget->hasWide()">;
    def WIDE : Instruction {
      let OutOperandList = (outs GPR:$d);
      let InOperandList = (ins GPR:$a);
      let Predicates = [HasWide];
      let hasSideEffects = 0;
    }
    def OfLegalNodes : Pat<(add GPR:$a, (xor GPR:$a, 77)), (WIDE $a)>;
    def OfAnother : Pat<(i32 (bitreverse GPR:$a)), (WIDE $a)>;"""
    text += """def Is64 : Predicate<"Subtarget->is64Bit()">; def Is32 : Predicate<"!Subtarget->is64Bit()">;
    def WORD : Instruction {
      let OutOperandList = (outs GPR:$d);
      let InOperandList = (ins GPR:$a);
      let Predicates = [Is64];
      let hasSideEffects = 0;
    }
    def MayHold : Pat<(add GPR:$a, (xor GPR:$a, 78)), (WORD $a)>;
    let Predicates = [Is32] in def Contrary : Pat<(add GPR:$a, (xor GPR:$a, 79)), (WORD $a)>;"""
    own = levels(findings(tmp_path, text, ROOT / "examples/rv32"))
    (tmp_path / "RVISelLowering.cpp").touch()
    in_llvm = levels(findings(tmp_path, text, ROOT / "examples/rv32"))
    assert own == {"OfLegalNodes": "error", "OfAnother": "error"}
    assert in_llvm == {
        "OfLegalNodes": "error",
        "OfAnother": "undecided",
        "MayHold": "undecided",
        "Contrary": "error",
    }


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
