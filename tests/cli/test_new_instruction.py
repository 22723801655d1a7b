"""`--meanings`: a patch that adds an instruction, and the side file that says what it does."""

import json
import re
from pathlib import Path

import pytest

from patsel import api
from tests.cli.test_commands import RIGHT
from tests.cli.test_patches import git

PATCH = """
class Pure<LLVMType type, list<IntrinsicProperty> more = []>
    : Intrinsic<[type], [type, type], [IntrNoMem] # more>;
def int_mix : Pure<llvm_i32_ty>;
def int_gap : Pure<llvm_float_ty>;
defm V_ : VOP2Family<["MIX_U32"], Saturates>;
def V_GAP_F32_e64 : FloatVALU<Result32, [f32, f32]>;
def V_GAP_F32_e32 : VALU<Result32, [VSrc_f32, VGPR_32]>;
def Mix : GCNPat<(int_mix i32:$a, i32:$b), (V_MIX_U32_e32 $a, $b)>;
def Gap : GCNPat<(int_gap (VOP3Mods f32:$a, i32:$m), (VOP3Mods f32:$b, i32:$n)),
                 (V_GAP_F32_e64 $m, $a, $n, $b)>;
"""
WIRING = """
def : Meaning<(int_mix i32:$x, i32:$y), (V_MIX_U32_e64 $x, $y)>;
def : Meaning<(int_gap f32:$x, f32:$y), (V_GAP_F32_e64 $x, $y)>;
"""
REVERSED = """
def : Meaning<(V_MIX_U32_e64 i32:$x, i32:$y), (int_mix $x, $y)>;
def : Meaning<(V_GAP_F32_e64 f32:$x, f32:$y), (int_gap $x, $y)>;
"""
VALUES = """
def : Meaning<(V_MIX_U32_e64 i32:$x, i32:$y), (sub (not $x), (add $y, $y))>, ForIntrinsic<(int_mix $x, $y)>;
def : Meaning<(V_GAP_F32_e64 f32:$x, f32:$y), (fsub (fabs $x), $y)>, ForIntrinsic<(int_gap $x, $y)>;
"""
# Each rule's verdict with only the wiring, and with values.
RULES = {
    "(int_mix i32:$a, i32:$b), (V_MIX_U32_e64 $b, $a)": "refuted refuted",
    "(int_gap f32:$a, f32:$b), (V_GAP_F32_e32 $a, $b)": "proved proved",
    "(int_gap f32:$a, f32:$b), (V_GAP_F32_e32 $b, $a)": "refuted refuted",
    "(int_gap f32:$a, (fneg f32:$b)), (V_GAP_F32_e64 0, $a, 1, $b)": "proved proved",
    "(int_gap f32:$a, (fneg f32:$b)), (V_GAP_F32_e64 0, $a, 0, $b)": "refuted refuted",
    "(f32 (AMDGPUclamp (int_gap f32:$a, f32:$b))), (V_GAP_F32_e64 0, $a, 0, $b, 1)": "proved proved",
    "(f32 (AMDGPUclamp (int_gap f32:$a, f32:$b))), (V_GAP_F32_e64 0, $a, 0, $b, 0)": "refuted refuted",
    "(int_gap f32:$a, f32:$b), (V_GAP_F32_e64 0, $a, 0, $b, 0, 1)": "refuted refuted",
    "(int_mix i32:$a, i32:$b), (V_MIX_U32_e64 $a, $b, 1)": "unknown unknown",
    "(not i32:$a), (V_MIX_U32_e32 $a, (V_MOV_B32_e32 (i32 0)))": "unsupported proved",
    "(int_mix i32:$a, 0), (V_NOT_B32_e32 $a)": "unsupported proved",
    "(fsub (fabs f32:$a), f32:$b), (V_GAP_F32_e32 $a, $b)": "unsupported proved",
    "(fsub f32:$a, f32:$b), (V_GAP_F32_e32 $a, $b)": "unsupported refuted",
}


def verdicts(tmp_path, rules, meanings, declared=PATCH):
    listed = "".join(f"def R{number} : GCNPat<{rule}>;\n" for number, rule in enumerate(rules))
    (tmp_path / "a.td").write_text('include "AMDGPU.td"\n' + declared + listed)
    (tmp_path / "side.td").write_text(meanings)
    report = api.load(tmp_path / "a.td", meanings=[tmp_path / "side.td"]).verify(hints=False, jobs=1)
    return {verdict.rule.name: verdict for verdict in report.rules}


@pytest.mark.parametrize(
    ("meanings", "column"), [(WIRING, 0), (REVERSED, 0), (VALUES, 1)], ids=["wiring", "reversed", "values"]
)
def test_a_bare_operation_gets_its_modifiers_in_each_encoding(tmp_path, meanings, column):
    found = verdicts(tmp_path, RULES, meanings)
    assert {rule: found[f"R{number}"].status for number, rule in enumerate(RULES)} == {
        rule: expected.split()[column] for rule, expected in RULES.items()
    }
    assert all(
        found[name].status == "proved" and "wiring only" in found[name].assumptions for name in ("Mix", "Gap")
    )


def test_halves_and_pairs_follow_op_sel(tmp_path):
    declared = """
    def V_GAP_F16_fake16_e64 : FloatVALU<Result32, [f16, f16], (ins Clamp0:$clamp, op_sel0:$op_sel)>;
    def V_GAP_F16_t16_e64 : FloatVALU<Result32, [f16, f16], (ins Clamp0:$clamp, op_sel0:$op_sel)>;
    def V_PK_GAP_U16 : FloatVALU<Result32, [i32, i32], (ins op_sel0:$op_sel, op_sel_hi0:$op_sel_hi)>;
    def high : PatFrag<(ops node:$x), (f16 (bitconvert (i16 (trunc (srl $x, (i32 16))))))>;
    """
    meanings = """
    def : Meaning<(V_GAP_F16_t16_e64 f16:$x, f16:$y), (fcopysign $x, $y)>;
    def : Meaning<(V_PK_GAP_U16 v2i16:$x, v2i16:$y), (sub $x, $y)>;
    """
    rules = {
        "(fcopysign (high i32:$a), f16:$b), (V_GAP_F16_fake16_e64 4, $a, 0, $b)": "proved",
        "(fcopysign (high i32:$a), f16:$b), (V_GAP_F16_fake16_e64 0, $a, 0, $b)": "refuted",
        "(fcopysign f16:$a, f16:$b), (V_GAP_F16_fake16_e64 8, $a, 0, $b)": "refuted",
        "(sub v2i16:$a, v2i16:$b), (V_PK_GAP_U16 8, $a, 8, $b)": "proved",
        "(sub v2i16:$a, v2i16:$b), (V_PK_GAP_U16 8, $a, 0, $b)": "refuted",
    }
    assert [each.status for each in verdicts(tmp_path, rules, meanings, declared).values()] == [
        *rules.values()
    ]


def test_an_intrinsic_may_commute_be_a_built_in_instruction_or_have_a_clamp(tmp_path):
    declared = PATCH.partition("def Mix")[0] + "def int_any : Pure<llvm_i32_ty, [Commutative]>;\n"
    declared += 'defm V_ : VOP2Family<["SUM_U32"], Saturates>;\n'
    meanings = """
    def : Meaning<(int_any i32:$x, i32:$y), (V_MIX_U32_e64 $x, $y)>;
    def : Meaning<(int_gap f32:$x, f32:$y), (V_SUB_F32_e64 $y, $x)>;
    def : Meaning<(V_SUM_U32_e64 i32:$x, i32:$y, i1:$c), (select $c, (uaddsat $x, $y), (add $x, $y))>;
    """
    rules = {
        "(int_any i32:$a, i32:$b), (V_MIX_U32_e32 $b, $a)": "proved",
        "(int_gap f32:$a, f32:$b), (V_SUB_F32_e32 $b, $a)": "proved",
        "(int_gap f32:$a, f32:$b), (V_SUB_F32_e32 $a, $b)": "refuted",
        "(fsub f32:$a, f32:$b), (V_SUB_F32_e32 $a, $b)": "proved",
        "(uaddsat i32:$a, i32:$b), (V_SUM_U32_e64 $a, $b, 1)": "proved",
        "(uaddsat i32:$a, i32:$b), (V_SUM_U32_e32 $a, $b)": "refuted",
    }
    assert [each.status for each in verdicts(tmp_path, rules, meanings, declared).values()] == [
        *rules.values()
    ]


@pytest.fixture
def patched(patsel, tmp_path, monkeypatch):
    (tmp_path / "tree").mkdir()
    monkeypatch.chdir(tmp_path / "tree")
    Path("a.td").write_text('include "AMDGPU.td"\n' + RIGHT)
    for command in ("init", "add .", "commit -m first"):
        git(*command.split())
    Path("a.td").write_text(Path("a.td").read_text() + PATCH)
    return patsel


def test_the_stub_takes_a_patch_from_3_to_0(patched):
    side = "../side.td"  # Outside the repository.
    code, text, _ = patched("verify a.td --changed HEAD")
    stubs = [
        each["stub"] for each in json.loads(patched("verify a.td --changed HEAD --format json")[1])["rules"]
    ]
    assert code == 3
    assert all(line in text for stub in stubs for line in stub.splitlines())
    Path(side).write_text(
        stubs[0].replace("(...)", "(sub $src0, $src1)") + "\n" + stubs[1].rpartition("//")[2]
    )
    assert patched(f"verify a.td --changed HEAD --meanings {side}")[::2] == (0, "")
    Path("a.td").write_text(Path("a.td").read_text().replace("$m, $a, $n", "$n, $a, $m"))
    assert patched(f"verify a.td --changed HEAD --no-hints --meanings {side}")[0] == 1


def test_an_edit_to_the_side_file_is_a_change(patched):
    Path("side.td").write_text(WIRING)
    for command in ("add .", "commit -m second"):
        git(*command.split())
    line = "verify a.td --changed HEAD --no-hints --meanings side.td"
    code, output, told = patched(line)
    assert (code, output) == (0, "0 rules; 3 unchanged\n") and "name its base" in told
    for edited, code in ((WIRING.replace("_e64 $x, $y", "_e64 $y, $x", 1), 1), ("", 3)):
        Path("side.td").write_text(edited)
        assert patched(line)[0] == code


def test_a_side_file_with_no_history_excuses_nothing(patched):
    git("commit", "-am", "second")
    Path("side.td").write_text("def : Meaning<(V_MIX_U32_e64 i32:$x, i32:$y), (sub $x, $y)>;")
    code, text, _ = patched("verify a.td --changed HEAD --meanings side.td")
    assert (code, text.splitlines()[-1]) == (3, "1 rule: 1 unsupported; 2 unchanged")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "can't read 'side.td'"),
        ("def : Meaning<(V_GAP_F32_e64 f32:$x), (fabs $x)>;", r"or 2 without its modifiers \(src0, src1\)"),
        (
            "def : Meaning<(int_mix i32:$x, i32:$y), (V_MIX_U32_e64 $x, $x)>;",
            "each operand of `int_mix` once",
        ),
        (VALUES.replace("(int_mix $x, $y)", "(V_MIX_U32_e32 $x, $y)"), "applies one intrinsic"),
        (VALUES + WIRING.replace("_e64 $x, $y", "_e64 $y, $x"), "int_mix already has a meaning"),
    ],
    ids=["missing", "count", "operands", "no intrinsic", "twice"],
)
def test_a_bad_side_file_is_named(patsel, text, cause):
    if text:
        Path("side.td").write_text(text)
    code, _, errors = patsel("rules a.td --meanings side.td", a_td=PATCH)
    assert code == 2
    assert re.search(cause, errors)
