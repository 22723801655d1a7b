"""Runs the commands that the README and the manual show, and follows their links."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oracles.amdgpu.llc_errors import PERM
from oracles.tools import ROOT, tool
from tests.backend.standin import write_back_end

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RULE = "def : GCNPat<(add i32:$x, i32:$y), (V_ADD_U32_e64 $x, $y)>;\n"
FLOAT_RULE = "def : GCNPat<(fadd (f32 (VOP3Mods f32:$x, i32:$m)), f32:$y), (V_ADD_F32_e64 $m, $x, 0, $y)>;\n"
OWN = f'include "AMDGPU.td"\n{RULE}'
# The commands that show a refutation or a node with no rule.
FAILING = ("wrong-bfe.td", "crash.ll")
NEEDS = ("g++", "cmake", "dot", "llc-19", "llc-22", "clang-22")


def commands(page):
    """Yield each command of a page, with the output that the page shows for it, if any."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        if kind == "sh":
            yield from ((line, None) for line in block.splitlines() if line)
        else:
            yield from (each.partition("\n")[::2] for each in re.split(r"^\$ ", block, flags=re.M)[1:])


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
    (directory / ".venv/bin").mkdir(parents=True)
    programs = {"patsel": f"{sys.executable} -m patsel", "python": sys.executable, "llc": "llc-19"}
    programs = {name: f'{command} "$@"' for name, command in programs.items()}
    if compiler := shutil.which("g++"):
        programs["g++"] = f'{compiler} "$@" -O0'  # Optimizing takes most of the time.
    for name, command in programs.items():
        (script := directory / ".venv/bin" / name).write_text(f"#!/bin/sh\nexec {command}\n")
        script.chmod(0o755)


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.stem)
def test_the_commands_work(page, tmp_path):
    lay_out(tmp_path)
    environment = os.environ | {
        "PATH": f"{tmp_path / '.venv/bin'}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
    }
    for command, shown in commands(page):
        if command.startswith("python3 -m venv"):
            assert command in (ROOT / ".ci/run").read_text()
            continue
        for name in {*NEEDS} & {*command.replace("llc ", "llc-19 ").split()}:
            tool(name)
        done = subprocess.run(
            ["bash", "-c", command], cwd=tmp_path, env=environment, capture_output=True, text=True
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
        for page in PAGES
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
        if not (path := Path(page.parent, name or page.name)).exists()
        or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_the_architecture_page_names_only_files_and_tables_that_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    for path in re.findall(r"`([\w/]+/\w+\.(?:py|td))`", page):
        assert (ROOT / path).exists() or (ROOT / "patsel" / path).exists(), path
    for table, path in re.findall(r"`(_?[A-Z]+)` in `([\w/]+\.py)`", page):
        file = ROOT / path if path.startswith("tests/") else ROOT / "patsel" / path
        assert re.search(rf"^{table}\b", file.read_text(), re.M), (table, path)
