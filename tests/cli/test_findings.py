"""Illegal code in `verify`: exit codes, formats, `--only`, `--changed`, `--baseline` and Ctrl-C."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from patsel import api
from patsel.verify.prover import Prover
from tests.cli.test_patches import git
from tests.report.test_sarif import checked

FORMATS = ("text", "sarif", "junit", "html")
OWN = """
let Predicates = [isGFX10Plus] in def NEWER : VALU<Result32, [VSrc_b32, VSrc_b32]>;
def : Meaning<(NEWER i32:$a, i32:$b), (and $a, $b)>;
def Fine : GCNPat<(or i32:$x, i32:$y), (V_OR_B32_e64 $x, $y)>;
"""
FORGOT = "def Forgot : GCNPat<(and i32:$x, i32:$y), (NEWER $x, $y)>;\n"
GUARDED = "let SubtargetPredicate = isGFX10Plus in " + FORGOT
VECTOR = "def Vector : GCNPat<(i32 (DivergentBinFrag<xor> i32:$x, i32:$y)), (V_XOR_B32_e64 $x, $y)>;\n"
SCALAR = "def Scalar : GCNPat<(xor i32:$x, i32:$y), (S_XOR_B32 $x, $y)>;\n"


def found(output):
    return [(each["rule"], each["lint"], each.get("change")) for each in json.loads(output)["findings"]]


def commit():
    for command in ("init", "add .", "commit -m first"):
        git(*command.split())


def test_a_forgotten_predicate_fails_and_the_rule_keeps_its_verdict(patsel):
    code, out, _ = patsel("verify a.td -j 1 --format json", a_td=OWN + FORGOT)
    report = json.loads(out)
    (finding,) = report["findings"]
    assert (code, report["summary"]["proved"]) == (1, 2)
    assert (finding["level"], finding["id"], finding["line"]) == ("error", report["rules"][1]["id"], 6)
    assert finding["causes"][0]["processors"] == ["gfx900", "gfx90a"]
    (linted,) = json.loads(patsel("lint a.td --format json")[1])["findings"]
    assert linted | {"witness": None, "mcpu": None} == finding
    assert patsel("verify a.td -j 1 --only Fine")[0] == patsel("verify a.td -j 1 --mcpu gfx1100")[0] == 0
    assert patsel("verify a.td -j 1 --only Forgot --mcpu gfx900")[0] == 1


def test_every_format_shows_a_finding_and_text_shows_a_cause_once(patsel):
    rules = OWN + "foreach k = [1, 2] in def Forgot#k : GCNPat<(and i32:$x, k), (NEWER $x, (i32 k))>;"
    shown = {name: patsel(f"verify a.td -j 1 --format {name}", a_td=rules)[1] for name in FORMATS}
    assert shown["text"].count("has no NEWER") == shown["html"].count("has no NEWER") == 1
    assert "and 1 more from this line" in shown["text"] and "illegal code: 2 errors" in shown["text"]
    results = checked(shown["sarif"])["results"]
    assert [(each["ruleId"], each["level"]) for each in results] == [("missing-instruction", "error")] * 2
    assert ElementTree.fromstring(shown["junit"]).get("failures") == "2"


def test_text_shows_a_cause_once_for_all_its_lines(patsel):
    again = FORGOT.replace("Forgot", "Again").replace("i32:$y", "1").replace("$y", "(i32 1)")
    out = patsel("verify a.td -j 1", a_td=OWN + FORGOT + again)[1]
    assert out.count("has no NEWER") == 1 and "1 more with this cause, from line 7 (`Again`)" in out


def test_a_fault_that_an_unread_predicate_may_rule_out_leaves_the_run_undecided(patsel):
    rules = OWN + 'def Unread : Predicate<"unread(MF)">; let SubtargetPredicate = Unread in ' + FORGOT
    code, _, _ = patsel("verify a.td -j 1 --format json -o base.json", a_td=rules)
    (finding,) = json.loads(Path("base.json").read_text())["findings"]
    assert (code, finding["level"], finding["undecided"]) == (3, "warning", True)
    shown = {name: patsel(f"verify a.td -j 1 --format {name}")[1] for name in FORMATS}
    assert [name for name in FORMATS if "predicates hold there" not in shown[name]] == []
    assert ElementTree.fromstring(shown["junit"]).get("errors") == "1"
    assert patsel("verify a.td -j 1 --baseline base.json")[0] == patsel("lint a.td")[0] == 0


def test_only_a_new_finding_fails_against_a_baseline(patsel):
    patsel("verify a.td -j 1 --format json -o base.json", a_td=OWN + FORGOT)
    line = "verify a.td -j 1 --baseline base.json --format json"
    code, out, _ = patsel(line)
    assert (code, found(out)) == (0, [("Forgot", "missing-instruction", "known")])
    code, out, _ = patsel(line, a_td=OWN.replace("GFX10", "GFX11") + FORGOT)  # One more processor lacks it.
    assert (code, found(out)) == (1, [("Forgot", "missing-instruction", "new")])


def test_a_known_finding_of_one_unit_does_not_hide_its_copy_in_another(patsel):
    everywhere = OWN.replace("let Predicates = [isGFX10Plus] in ", "")
    patsel("verify a.td b.td -j 1 --format json -o base.json", a_td=OWN + FORGOT, b_td=everywhere + FORGOT)
    line = "verify a.td b.td -j 1 --baseline base.json"
    assert (patsel(line)[0], patsel(line, b_td=OWN + FORGOT)[0]) == (0, 1)


def test_a_baseline_without_findings_covers_only_its_own_rules(patsel):
    report = json.loads(patsel("verify a.td -j 1 --format json", a_td=OWN + FORGOT)[1])
    del report["findings"]
    Path("base.json").write_text(json.dumps(report))
    code, _, err = patsel("verify a.td -j 1 --baseline base.json")
    assert code == 0 and "write it anew" in err
    assert patsel("verify a.td -j 1 --baseline base.json", a_td=OWN + FORGOT + SCALAR)[0] == 1


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[isGFX10Plus]", "[isGFX11Plus]", ("Forgot", "missing-instruction", "new")),
        ("[VSrc_b32, VSrc_b32]", "[VSrc_b32, SReg_32]", ("Forgot", "divergent-scalar", "new")),
        (VECTOR, "", ("Scalar", "divergent-scalar", "new")),
    ],
    ids=["an instruction's predicate", "a register class", "a rule that outranked another"],
)
def test_changed_sees_an_edit_that_changes_only_legality(patsel, old, new, expected):
    Path("a.td").write_text('include "AMDGPU.td"\n' + (rules := OWN + GUARDED + VECTOR + SCALAR))
    commit()
    code, out, _ = patsel("verify a.td -j 1 --changed HEAD --format json", a_td=rules.replace(old, new))
    assert (code, found(out)) == (1, [expected])


def test_a_fallback_is_one_on_each_processor_alone_too(patsel):
    older = "let SubtargetPredicate = isGFX9Only in " + SCALAR.replace("Scalar", "Old").replace(
        "S_XOR_B32", "V_XOR_B32_e64"
    )
    assert patsel("verify a.td -j 1 --mcpu gfx900", a_td=older + VECTOR + SCALAR)[0] == 0
    assert patsel("verify a.td -j 1 --mcpu gfx900", a_td=older + SCALAR)[0] == 0
    assert patsel("verify a.td -j 1 --mcpu gfx1100", a_td=older + SCALAR)[0] == 1


def test_changed_passes_a_finding_that_was_there(patsel):
    Path("a.td").write_text('include "AMDGPU.td"\n' + OWN + FORGOT)
    commit()
    edited = OWN.replace("(and $a, $b)", "(and $b, $a)") + FORGOT
    code, out, _ = patsel("verify a.td -j 1 --changed HEAD --format json", a_td=edited)
    assert (code, found(out)) == (0, [("Forgot", "missing-instruction", "known")])


def test_an_interrupted_run_has_the_findings(patsel, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    Path("a.td").write_text('include "AMDGPU.td"\n' + OWN + FORGOT)
    monkeypatch.setattr(Prover, "rules", interrupted)
    with pytest.raises(api.Interrupted) as stopped:
        api.load("a.td").verify(jobs=1)
    assert [each.rule.name for each in stopped.value.report.errors] == ["Forgot"]
