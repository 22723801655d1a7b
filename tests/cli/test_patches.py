"""`--changed`, `--baseline` and Ctrl-C."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from oracles.tools import ROOT
from patsel import api
from patsel.targets.amdgpu import subtargets
from patsel.verify.prover import Prover
from tests.cli.conftest import HEAD
from tests.cli.test_commands import RIGHT, WRONG

FRAGMENT = "def Small : ImmLeaf<i32, [{ return Imm == 0; }]>;\n"
USER = 'include "parts.inc"\ndef User : GCNPat<(mul (i32 srcvalue), Small:$c), (S_MOV_B32 imm:$c)>;\n'
OWN = """
def MINE : GCNInstruction<(outs SReg_32:$d), (ins SReg_32:$a, SReg_32:$b)>;
def : Meaning<(MINE i32:$a, i32:$b), (and $a, $b)>;
def Own : GCNPat<(and i32:$x, i32:$y), (MINE $x, $y)>;
def OwnWrong : GCNPat<(xor i32:$x, i32:$y), (MINE $x, $y)>;
"""
ADDED = "def Added : GCNPat<(or i32:$x, i32:$y), (V_OR_B32_e64 $x, $y)>;\n"
RULES = RIGHT + WRONG + USER + OWN


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def checkout(patsel):
    assert patsel("verify a.td", a_td=RULES, parts_inc=FRAGMENT)[0] == 1
    for command in ("init", "add .", "commit -m first"):
        git(*command.split())
    return patsel


def changes(output):
    return {rule["name"]: (rule["verdict"], rule["change"]) for rule in json.loads(output)["rules"]}


@pytest.mark.parametrize(
    ("files", "code", "expected"),
    [
        ({}, 0, {}),
        ({"a_td": "// Lines move.\n\n" + OWN + USER + WRONG + RIGHT}, 0, {}),
        ({"a_td": RULES.replace("V_ADD_U32_e64", "V_ADD_CO_U32_e64")}, 0, {"Right": ("proved", "new")}),
        ({"parts_inc": FRAGMENT.replace("==", ">=")}, 1, {"User": ("refuted", "new")}),
        (
            {"a_td": RULES.replace("(and $a, $b)", "(or $a, $b)")},
            1,
            {"Own": ("refuted", "worsened"), "OwnWrong": ("refuted", "known")},
        ),
    ],
    ids=["no edit", "moved", "rule", "fragment", "meaning"],
)
def test_changed_tries_what_an_edit_reaches(checkout, files, code, expected):
    found, output, _ = checkout("verify a.td --changed HEAD --format json", **files)
    assert (found, changes(output)) == (code, expected)
    assert json.loads(output)["unchanged"] == 5 - len(expected)


def test_changed_sees_commits_and_new_deleted_and_renamed_files(checkout):
    git("mv", "a.td", "b.td")
    git("commit", "-m", "second")
    assert checkout("verify . --changed HEAD~1")[:2] == (0, "0 rules; 5 unchanged\n")
    code, output, _ = checkout("verify c.td --changed HEAD --format json", c_td=WRONG)
    assert (code, changes(output)) == (1, {"Wrong": ("refuted", "new")})


def test_what_a_new_root_file_includes_is_not_new(checkout):
    Path("c.td").write_text('include "a.td"\ninclude "c.inc"\n')
    code, output, _ = checkout("verify c.td --changed HEAD --format json", c_inc=ADDED)
    assert (code, changes(output)) == (0, {"Added": ("proved", "new")})


FEATURES = """
def FeatureNew : Flag<"HasNew">;
def : GCNProcessor<"gfx1101", [FeatureGFX11, FeatureGDS, FeatureNew]>;
def : GCNProcessor<"gfx1201", [FeatureGFX12]>;
let SubtargetPredicate = isGFX12Plus, OtherPredicates = [Predicate<"Subtarget->hasNew()">] in
def Latent : GCNPat<(sub i32:$x, i32:$y), (S_ADD_I32 $x, $y)>;
"""


@pytest.mark.parametrize(
    ("old", "new", "code", "tried"),
    [
        ("FeatureNew]", 'FeatureNew, Flag<"HasUnused">]', 0, []),
        (
            "def FeatureNew",
            'def : GCNProcessor<"gfx1102", [FeatureGFX11, FeatureGDS]>; def FeatureNew',
            0,
            [],
        ),
        (
            "[FeatureGFX12]>;",
            '[FeatureGFX12]>; def : GCNProcessor<"x", [FeatureGFX12, FeatureNew]>;',
            1,
            ["Latent"],
        ),
        ("[FeatureGFX12]", "[FeatureGFX12, FeatureNew]", 1, ["Latent"]),
        ("[FeatureGFX12]", "[FeatureGFX12, FeaturePackedTID, FeatureNegativeScratchOffsetBug]", 0, ["Added"]),
    ],
    ids=["unused feature", "similar processor", "processor", "predicate's feature", "meanings' feature"],
)
def test_a_change_of_processors_reaches_only_the_rules_that_can_tell(patsel, old, new, code, tried):
    Path("a.td").write_text(HEAD + FEATURES + ADDED)
    for command in ("init", "add .", "commit -m first"):
        git(*command.split())
    edited = FEATURES.replace(old, new) + ADDED
    found, output, _ = patsel("verify a.td --changed HEAD --no-hints --format json", a_td=edited)
    assert (found, [*changes(output)]) == (code, tried)


def test_a_variant_that_no_processor_enables_passes_beside_one_that_is_proved(checkout):
    variants = """
    def Never : Predicate<"Subtarget->getGeneration() < AMDGPUSubtarget::GFX9">;
    multiclass Modes<list<Predicate> modes> {
      foreach mode = modes in
        let SubtargetPredicate = mode in def : GCNPat<(or i32:$x, i32:$y), (V_OR_B32_e64 $x, $y)>;
    }
    """
    for modes, code in (("Never, isGFX11Plus", 0), ("Never", 3)):
        assert (
            checkout("verify a.td --changed HEAD", a_td=f"{RULES}{variants}defm : Modes<[{modes}]>;")[0]
            == code
        )


def test_a_register_operand_for_its_class_is_no_change(patsel):
    rule = "def Old : GCNPat<(i32 (sub {}:$x, i32:$y)), (V_ADD_U32_e64 $x, $y)>;"
    patsel("rules a.td", a_td=rule.format("VS_32"))
    for command in ("init", "add .", "commit -m first"):
        git(*command.split())
    line = "verify a.td --changed HEAD --no-hints"
    assert [patsel(line, a_td=rule.format(name))[0] for name in ("VSrc_b32", "VGPR_32")] == [0, 1]


def test_a_rule_is_tried_again_when_one_that_its_proof_relies_on_goes(patsel):
    kept = """
    def Profile : SDTypeProfile<1, 7, [SDTCisVT<1, v4i32>] # !foreach(n, [0, 2, 3, 4, 5, 6], SDTCisVT<n, i32>)
                                      # [SDTCisVT<7, i1>]>;
    def buffer_load : SDNode<"AMDGPUISD::BUFFER_LOAD", Profile, [SDNPMemOperand, SDNPHasChain, SDNPMayLoad]>;
    def Indexed : GCNPat<(buffer_load v4i32:$r, i32:$i, 0, i32:$s, 0, 0, timm),
                         (BUFFER_LOAD_DWORD_IDXEN $i, $r, $s, 0, 0, 0)>;
    """
    earlier = """
    def Plain : GCNPat<(buffer_load v4i32:$r, 0, 0, i32:$s, 0, 0, 0),
                       (BUFFER_LOAD_DWORD_OFFSET $r, $s, 0, 0, 0)>;
    """
    patsel("rules a.td", a_td=kept + earlier)
    for command in ("init", "add .", "commit -m first"):
        git(*command.split())
    code, output, _ = patsel("verify a.td --changed HEAD --no-hints --format json", a_td=kept)
    assert (code, changes(output)) == (1, {"Indexed": ("refuted", "worsened")})


def test_every_rule_is_new_to_a_new_processor_that_is_asked_for(checkout):
    added = RULES + 'def : GCNProcessor<"gfx1101", [FeatureGFX11]>;'
    code, _, errors = checkout("verify a.td --changed HEAD --no-hints --mcpu gfx1101", a_td=added)
    assert code == 1
    assert "there is no processor `gfx1101`" in errors


def test_the_facts_that_python_reads_are_all_listed():
    files = [each for each in (ROOT / "patsel/targets/amdgpu").rglob("*.py") if each.name != "subtargets.py"]
    texts = (each.read_text() for each in files if each.parent.name not in ("asm", "hazards"))
    read = {name for text in texts for name in re.findall(r'"((?:has|is|use|supports|get)\w+\(\))"', text)}
    assert len(read) > 20
    assert read - subtargets.BUILT_IN <= {"getScratchRSrcReg()"}  # No processor settles this one.


def test_a_commit_that_does_not_load_makes_every_rule_new(checkout):
    checkout("verify a.td", a_td=RIGHT + "def")
    git("commit", "-am", "broken")
    code, output, errors = checkout("verify a.td --changed HEAD", a_td=RIGHT)
    assert (code, output) == (0, "1 rule: 1 proved\n")
    assert "counts as new" in errors


def test_changed_needs_a_commit(patsel):
    code, _, errors = patsel("verify a.td --changed HEAD", a_td=RIGHT)
    assert code == 2 and "not a git repository" in errors
    git("init")
    for ref in ("nowhere", "--output=x"):
        code, _, errors = patsel(f"verify a.td --changed={ref}")
        assert code == 2 and f"`{ref}` is no commit" in errors


def test_a_baseline_covers_only_what_it_lists(patsel):
    patsel("verify a.td --format json -o base.json", a_td=RULES, parts_inc=FRAGMENT)
    code, output, _ = patsel("verify a.td --baseline base.json", a_td="\n\n" + RULES)
    assert code == 0 and "Wrong" not in output and "2 no worse than before" in output
    code, output, _ = patsel(
        "verify a.td --baseline base.json", a_td=RULES.replace("(and $a, $b)", "(or $a, $b)")
    )
    assert code == 1 and "Own:" in output and "OwnWrong" not in output
    unsupported = 'def Odd : GCNPat<(SDNode<"X::Y", SDTIntUnaryOp> i32:$x), (V_MOV_B32_e32 $x)>;'
    assert patsel("verify a.td --baseline base.json", a_td=RULES + unsupported)[0] == 3


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a report"),
        (b'{"version": 1}', "`rules`"),
        (b'{"version": 2, "rules": []}', "later patsel"),
        (b'{"version": 1, "rules": [{"id": "\xff"}]}', "not UTF-8"),
        ("{}".encode("utf-16"), "UTF-16"),
        ("{}".encode("utf-16-le"), "UTF-16"),
        ('{\xa0"version":\xa02, "rules": []}'.encode(), "later patsel"),
        pytest.param(b'{"deep": ' + b"[" * 100_000, "not a report", id="deep"),
    ],
)
def test_a_bad_baseline_is_named(patsel, data, cause):
    Path("base.json").write_bytes(data)
    code, _, errors = patsel("verify a.td --baseline base.json", a_td=RIGHT)
    assert code == 2 and cause in errors


def test_a_baseline_of_version_1_still_serves():
    """Users store baselines, so rule ids must never change. Don't regenerate baseline-1.json."""
    here = Path(__file__).parent
    report = api.load(here / "baseline-1.td").verify(baseline=here / "baseline-1.json")
    # The file's trusted rule is wrong, and `Trusted<>` doesn't cover a counterexample.
    assert [(v.rule.trusted, v.change) for v in report.counted] == [("a reason", api.Change.WORSENED)]
    assert len(report.rules) == len(json.loads((here / "baseline-1.json").read_text())["rules"])


def test_ctrl_c_keeps_the_finished_verdicts(patsel, monkeypatch):
    real, asked = Prover._run_all, []

    def stopping(self, tasks):
        if tasks := [*tasks]:
            asked.append(len(tasks))
        for count, found in enumerate(real(self, tasks)):
            if count == 2 and len(asked) == 1:
                raise KeyboardInterrupt
            yield found

    monkeypatch.setattr(Prover, "_run_all", stopping)
    monkeypatch.setenv("PATSEL_CACHE_DIR", "cache")
    line = f"verify {ROOT / 'examples/toy.td'} --format json -o out.json"
    assert patsel(line, out_json="a whole report")[0] == 130
    partial = json.loads(Path("out.json.partial").read_text())
    assert (len(partial["rules"]), partial["unfinished"]) == (2, asked[0] - 2)
    assert Path("out.json").read_text() == "a whole report"
    assert patsel(line)[0] == 0
    assert asked[1] == asked[0] - 2


def test_the_report_tallies_files_kinds_and_missing_meanings(patsel):
    odd = "".join(
        f"def : GCNPat<(add (Odd{n} i32:$x), {k}), (V_MOV_B32_e32 $x)>;\n" for k, n in enumerate((1, 2, 2))
    )
    nodes = "".join(f'def Odd{n} : SDNode<"X::Y{n}", SDTIntUnaryOp>;\n' for n in (1, 2))
    cast = "def : GCNPat<(f32 (bitconvert i32:$x)), (COPY $x)>;"
    _, output, _ = patsel("verify a.td b.td --format json", a_td=nodes + odd, b_td=RIGHT + cast)
    report = json.loads(output)
    assert report["missing"] == [{"name": "Odd2", "rules": 2}, {"name": "Odd1", "rules": 1}]
    assert (report["by_file"]["a.td"]["unsupported"], report["by_file"]["b.td"]["proved"]) == (3, 2)
    assert (report["by_kind"]["integer"]["proved"], report["by_kind"]["shuffle"]["proved"]) == (1, 1)
    assert "shuffle       1            ." in patsel("verify a.td b.td -v")[1]
