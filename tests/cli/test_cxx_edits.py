"""Proofs that rest on a model of C++, in a small stand-in for LLVM's back end."""

import json
from pathlib import Path

import pytest

from patsel.targets.amdgpu import backend, sources
from tests.cli.test_history import commit, write
from tests.cli.test_patches import git

RULES = """
def Small : PatLeaf<(imm), [{ return isInlineImmediate(N); }]>;
def Zero : ImmLeaf<i32, [{ return Imm == SISrcMods::NONE; }]>;
def Guarded : GCNPat<(i32 Small:$c), (S_MOV_B32 imm:$c)>;
def Constant : GCNPat<(add i32:$x, Zero), (V_MOV_B32_e32 $x)>;
def Complex : GCNPat<(fadd (f32 (VOP3Mods f32:$a, i32:$m)), (VOP3Mods f32:$b, i32:$n)),
                     (V_ADD_F32_e64 $m, $a, $n, $b, 0, 0)>;
"""
NAMED = "--only Guarded --only Constant --only Complex"  # Leaves out the refuted form of VOP3Mods.
CODE = {
    "AMDGPUISelDAGToDAG.cpp": "bool S::SelectVOP3Mods() { return helper(1); }\n"
    "bool S::isInlineImmediate(N) { return TII->isInlineConstant(N); }\nvoid S::other() { f(2); }",
    "Utils/AMDGPUBaseInfo.cpp": "bool helper(int x) { return x > 3; }",
    "SIInstrInfo.cpp": "bool SIInstrInfo::isInlineConstant(N) { return N < 64; }",
    "SIDefines.h": "namespace llvm { namespace SISrcMods { enum { NONE = 0 }; } }",
}


@pytest.fixture
def verify(patsel, monkeypatch):
    for name in sources.FILES:
        write(name, CODE.get(name, "// Nothing."))
    write("SIInstructions.td", f'include "AMDGPU.td"\n{RULES}')
    found = sources.Sources(Path()).definitions
    hashes = {name: found.hash_of(name) for name in found.by_name}
    for module in (sources, backend):
        monkeypatch.setattr(module, "recorded", lambda: hashes)
    commit()

    def run(options=""):
        code, output, errors = patsel(f"verify SIInstructions.td --format json --no-hints -j 1 {options}")
        assert code != 2, errors
        return code, {rule["name"]: rule for rule in json.loads(output)["rules"]}, errors

    return run


def edit(name, old, new):
    write(name, Path(name).read_text().replace(old, new))


def stale(rules):
    return {name: text for name, rule in rules.items() for text in rule["assumptions"] if "stale" in text}


@pytest.mark.parametrize(
    ("file", "old", "rule", "function"),
    [
        ("Utils/AMDGPUBaseInfo.cpp", "3", "Complex", "helper"),
        ("SIInstrInfo.cpp", "64", "Guarded", "isInlineConstant"),
    ],
)
def test_an_edit_to_a_callee_is_named(verify, file, old, rule, function):
    edit(file, old, "99")
    code, rules, _ = verify("--changed HEAD")
    assert (code, list(rules)) == (3, [rule]) and f"`{function}`" in rules[rule]["reason"]
    code, rules, errors = verify(NAMED)
    assert (code, list(stale(rules))) == (0, [rule]) and f"`{function}`" in stale(rules)[rule]
    assert "1 proof rests on a model" in errors


def test_other_edits_do_not_count(verify):
    edit("AMDGPUISelDAGToDAG.cpp", "f(2)", "f(3)")
    edit("SIInstrInfo.cpp", "return", "// A comment.\n return")
    assert verify("--changed HEAD")[:2] == (0, {})
    code, rules, errors = verify(NAMED)
    assert (code, stale(rules), errors) == (0, {}, "")


def test_a_constant_has_the_value_that_the_tree_gives_it(verify):
    edit("SIDefines.h", "0", "1")
    assert verify("--only Constant")[0] == 1
    code, rules, _ = verify("--changed HEAD")
    assert (code, list(rules)) == (3, ["Constant"])


def test_a_missing_file_is_named(verify):
    Path("SIInstrInfo.cpp").unlink()
    assert "has no SIInstrInfo.cpp" in stale(verify(NAMED)[1])["Guarded"]
    assert verify("--changed HEAD")[0] == 3


def test_an_edit_to_a_file_with_no_history_is_not_passed(verify):
    write(".gitignore", "SIInstrInfo.cpp\n")
    git("rm", "--cached", "SIInstrInfo.cpp")
    commit()
    assert verify(f"--changed HEAD {NAMED}")[0] == 0
    edit("SIInstrInfo.cpp", "64", "65")
    code, rules, _ = verify(f"--changed HEAD {NAMED}")
    assert code == 3 and [*rules] == ["Guarded"] and "may have been edited" in rules["Guarded"]["reason"]
