"""Runs the commands that the README and the manual show, and follows their links."""

import doctest
import re
import subprocess
from pathlib import Path

import pytest

from oracles.amdgpu.llc_errors import PERM
from oracles.tools import ROOT, tool
from tests.backend.standin import write_back_end
from tests.docs.pages import PAGES, TUTORIAL, commands, environment

RULE = "def : GCNPat<(add i32:$x, i32:$y), (V_ADD_U32_e64 $x, $y)>;\n"
FLOAT_RULE = "def : GCNPat<(fadd (f32 (VOP3Mods f32:$x, i32:$m)), f32:$y), (V_ADD_F32_e64 $m, $x, 0, $y)>;\n"
OWN = f'include "AMDGPU.td"\n{RULE}'
# The commands that show a refutation or a node with no rule.
FAILING = ("wrong-bfe.td", "crash.ll")
WITH_COMMANDS = [page for page in PAGES if page != TUTORIAL and any(commands(page))]
NEEDS = ("g++", "cmake", "dot", "llc-19", "llc-22", "clang-22")


def lay_out(directory):
    """Create the files that the commands expect, with the library's target standing in for LLVM's."""
    for name in ("examples", "patterns"):
        (directory / name).symlink_to(ROOT / name)
    places = {"SIInstructions.td": 2101, "VOP3Instructions.td": 927, "SOPInstructions.td": 835}
    files = {name: "\n" * (line - 1) + RULE for name, line in places.items()}
    write_back_end(directory / "llvm/lib/Target/AMDGPU", files | {"VOP2Instructions.td": FLOAT_RULE})
    (directory / "llvm/include").mkdir()
    (directory / "llvm-project").symlink_to(".")
    for name, text in {
        "my-rules.td": OWN,
        "mine.td": OWN,
        "main.json": '{"version": 1, "rules": []}',
    }.items():
        (directory / name).write_text(text)
    (directory / "crash.ll").write_text(f'target triple = "amdgcn"\n{PERM}')
    git = "git -c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false"
    script = (
        f"git init -b main && git add llvm && {git} commit -m first && git remote add origin . && git fetch"
    )
    subprocess.run(script, shell=True, cwd=directory, check=True, capture_output=True)


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.stem)
def test_the_commands_work(page, tmp_path):
    lay_out(tmp_path)
    variables = environment(tmp_path / ".venv/bin")
    (tmp_path / ".venv/bin/activate").touch()
    for command, shown in commands(page):
        if command.startswith("python3 -m venv"):
            assert command in (ROOT / ".ci/run").read_text()
            continue
        for name in {*NEEDS} & {*command.replace("llc ", "llc-19 ").split()}:
            tool(name)
        done = subprocess.run(
            ["bash", "-c", command], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert done.returncode == any(name in command for name in FAILING), f"{command}\n{done.stderr}"
        assert "Traceback" not in done.stderr
        if shown:
            assert doctest.OutputChecker().check_output(f"{shown}...", done.stdout, doctest.ELLIPSIS), command


def test_the_example_of_the_api_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S):
        exec(example, {})
    printed = capsys.readouterr().out
    assert printed.startswith("LowBits {") and printed.endswith('"roots": ["r"]}\n\n')


def test_every_link_leads_somewhere():
    def anchors(path):
        titles = re.findall(r"^#+ (.*)", path.read_text(), re.M)
        return {"", *(re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles)}

    broken = [
        f"{page.name}: {name}#{anchor}"
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
        if not (path := Path(page.parent, name or page.name)).exists()
        or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\((docs/[^)#]*)\)", PAGES[0].read_text().partition("## Manual")[2])
    assert {ROOT / name for name in listed} == {*PAGES[1:]}


def test_the_architecture_page_names_only_files_and_tables_that_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    for path in re.findall(r"`([\w/]+/\w+\.(?:py|td))`", page):
        assert (ROOT / path).exists() or (ROOT / "patsel" / path).exists(), path
    for table, path in re.findall(r"`(_?[A-Z]+)` in `([\w/]+\.py)`", page):
        file = ROOT / path if path.startswith("tests/") else ROOT / "patsel" / path
        assert re.search(rf"^{table}\b", file.read_text(), re.M), (table, path)
