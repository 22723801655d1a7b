"""`lint` with `--only`, `--changed` and `--baseline`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.cli.test_patches import git
from tests.verify.helpers import TOY

RULES = """
def A : Op2; def B : Op2;
def spare : PatFrag<(ops node:$x), (not $x)>;
def Add : Pat<(add i32:$x, i32:$y), (A $x, $y)>;
def Sub : Pat<(sub i32:$x, i32:$y), (A $x, $y)>;
let AddedComplexity = -1 in def Hidden : Pat<(sub i32:$x, i32:$y), (B $x, $y)>;
"""
HIDES_ADD = "let AddedComplexity = 9 in def First : Pat<(add i32:$x, i32:$y), (B $x, $y)>;"
EDITS = {
    "none": (RULES, 0, []),
    "a sound rule": (RULES + "def Xor : Pat<(xor i32:$x, i32:$y), (B $x, $y)>;", 0, []),
    "a rule that hides an old one": (RULES + HIDES_ADD, 1, [("shadowed", "Add")]),
    "a rule beside an old fault": (RULES + "def Neg : Pat<(sub 0, i32:$y), (B $y, $y)>;", 0, []),
    "a fragment": (RULES + "def more : PatFrag<(ops node:$x), (ineg $x)>;", 0, [("unused-fragment", None)]),
}


def linted(patsel, options, rules=RULES):
    Path("a.td").write_text(TOY + rules)
    code, output, _ = patsel(f"lint a.td --format json {options}")
    findings = json.loads(output)["findings"]
    return code, [(each["lint"], each["rule"]) for each in findings if each.get("change") != "known"]


@pytest.mark.parametrize("option", ["--changed HEAD", "--baseline old.json"])
def test_only_new_findings_count(patsel, option):
    assert linted(patsel, "") == (1, [("unused-fragment", None), ("shadowed", "Hidden")])
    patsel("lint a.td --format json -o old.json")
    for command in ("init", "add .", "commit -m first"):
        git(*command.split())
    found = {name: (rules, *linted(patsel, option, "\n\n" + rules)) for name, (rules, _, _) in EDITS.items()}
    assert found == EDITS
    assert "Hidden" not in patsel(f"lint a.td {option}")[1]


def test_a_removed_rule_may_open_a_gap(patsel):
    guarded = 'def : ProcessorModel<"cpu", NoSchedModel, []>; def : Pat<(add i32:$x, 1), (B $x, $x)>;'
    linted(patsel, "", RULES + guarded)
    for command in ("init", "add .", "commit -m first"):
        git(*command.split())
    code, found = linted(patsel, "--changed HEAD --mcpu cpu", RULES.replace("def Add", "//") + guarded)
    assert (code, [lint for lint, _ in found]) == (0, ["coverage-gap"])


def test_only_names_the_rules_to_report_on(patsel):
    assert linted(patsel, "--only Sub") == (0, [])
    assert linted(patsel, "--only Hidden") == (1, [("shadowed", "Hidden")])
    assert len(linted(patsel, "--only a.td")[1]) == 2
    assert patsel("lint a.td --only Nothing")[0] == 2


def test_a_baseline_of_another_kind_is_named(patsel):
    linted(patsel, "")
    code, _, errors = patsel("lint a.td --baseline old.json", old_json='{"version": 1}')
    assert code == 2
    assert "not a report of `lint --format json`" in errors


def test_a_directory_may_end_in_td(patsel):
    linted(patsel, "")
    Path("rules.td").mkdir()
    shutil.copy("a.td", "rules.td")
    assert [patsel(f"lint {path}")[0] for path in ("rules.td", "a.td")] == [1, 1]
