"""What users of 0.1.0 have stored still works.

`0.1.0/` has that release's examples and the program of its docs/api.md, with a baseline and a selection that
the release wrote. Never update those files.
"""

import json
import runpy
from pathlib import Path

import pytest

from patsel import api
from patsel.cli import run

RELEASE = Path(__file__).parent / "0.1.0"


@pytest.fixture(autouse=True)
def _in_the_release(monkeypatch):
    monkeypatch.chdir(RELEASE)


@pytest.fixture(scope="module")
def library():
    return api.load()


@pytest.mark.parametrize("name", ["histogram", "image-scale", "load-mask-store", "sha256-round"])
def test_a_dag_gets_code_that_is_proved_to_refine_it(library, name):
    selected = library.select(f"examples/{name}.json", check=True)
    assert selected.code.instructions and selected.checked.status is api.Status.PROVED


def test_a_target_of_ones_own_selects_the_same_code(capfd):
    assert run(["select", "-p", "examples/toy.td", "examples/toy.json", "--format", "json"]) == 0
    assert json.loads(capfd.readouterr().out) == json.loads(Path("toy-selected.json").read_text())


def test_a_baseline_knows_every_rule_and_excuses_the_refuted_one(capfd):
    command = ["verify", "examples/toy.td", "examples/wrong-bfe.td", "--format", "json"]
    assert run([*command, "--baseline", "baseline.json"]) == 0
    rules, stored = (
        json.loads(text)["rules"] for text in (capfd.readouterr().out, Path("baseline.json").read_text())
    )
    assert {rule["id"]: rule["verdict"] for rule in rules} == {rule["id"]: rule["verdict"] for rule in stored}
    assert {rule["change"] for rule in rules} == {"known"}
    assert run(command) == 1


def test_the_example_of_the_api_runs(capsys):
    names = runpy.run_path("api_example.py")
    refutation, _, code = capsys.readouterr().out.partition("\n")
    assert refutation == "LowBits {'x': '0x00000001', 'w': '0x00000020'}"
    assert "V_BFI_B32_e64" in [each["opcode"] for each in json.loads(code)["instructions"]]
    assert "matcher.py" in names["files"]
