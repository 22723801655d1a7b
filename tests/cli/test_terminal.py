"""Help, completion and colour, and the options for inputs and reports."""

import contextlib
import json
import os
import pty
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from oracles.tools import ROOT, tool
from patsel import __version__
from patsel.cli import run
from patsel.cli.commands import patsel as group

AND = "def And : GCNPat<(and i32:$a, i32:$b), (V_AND_B32_e64 $a, $b)>;"
WRONG = "def Wrong : GCNPat<(and i32:$a, i32:$b), (V_OR_B32_e64 $a, $b)>;"


@pytest.mark.parametrize("instruction", ["bash_complete", "nonsense"])
def test_a_stray_completion_variable_is_an_error(patsel, monkeypatch, instruction):
    monkeypatch.setenv("_PATSEL_COMPLETE", instruction)
    code, out, err = patsel("--version")
    assert (code, out) == (2, "") and "_PATSEL_COMPLETE is for" in err


def test_version(patsel):
    assert patsel("--version") == (0, f"patsel, version {__version__}\n", "")


@pytest.mark.parametrize("name", ["", *group.commands])
def test_each_help_has_examples_that_parse(patsel, name):
    code, out, _ = patsel(f"{name} --help")
    examples = re.findall(r"patsel ([^|>\n]*)", out.partition("Examples:")[2].partition("\n\n")[0])
    assert code == 0 and examples
    for example in examples:
        command, *arguments = shlex.split(example.partition(')"')[0])
        assert name in ("", command)
        group.commands[command].make_context(command, arguments)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("ver", ["plain,verify"]),
        ("verify a.td --format s", ["plain,sarif"]),
        ("select --un", ["plain,--uniform", "plain,--unknown-as-input"]),
        ("select --mcpu gfx9", ["plain,gfx900", "plain,gfx90a"]),
        ("lint --disable sh", ["plain,shadowed"]),
        ("verify -I ll", ["dir,ll"]),
        ("verify pat", ["file,pat"]),
    ],
)
def test_completions(patsel, monkeypatch, words, expected):
    monkeypatch.setenv("_PATSEL_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"patsel {words}")
    monkeypatch.setenv("COMP_CWORD", str(len(words.split())))
    code, out, err = patsel("")
    assert (code, out.split(), err) == (0, expected, "")


@pytest.mark.parametrize(
    ("shell", "script", "expected"),
    [
        (
            "bash",
            'eval "$(patsel completion bash)"; COMP_WORDS=(patsel sel); COMP_CWORD=1;'
            ' _patsel_completion patsel; echo "${COMPREPLY[@]}"',
            "select",
        ),
        ("fish", 'patsel completion fish | source; complete -C "patsel sel"', "select"),
        (
            "zsh",
            'autoload compinit; compinit -uD; eval "$(patsel completion zsh)"; echo $_comps[patsel]',
            "_patsel_completion",
        ),
    ],
    ids=["bash", "fish", "zsh"],
)
def test_a_shell_takes_its_script(tmp_path, shell, script, expected):
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(tmp_path)}
    done = subprocess.run([tool(shell), "-c", script], env=env, capture_output=True, text=True, check=True)
    assert done.stdout.split()[:1] == [expected]


@pytest.fixture
def on_a_terminal(patsel, monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.delenv(name, raising=False)
    patsel("--version", r_td=WRONG)

    def command(line, **env):
        screen, device = pty.openpty()
        with open(device, "w") as terminal, monkeypatch.context() as patch:
            for name, value in env.items():
                patch.setenv(name, value)
            patch.setattr(sys, "stdout", terminal)
            patch.setattr(sys, "stderr", terminal)
            patch.setattr("patsel.cli.commands.progress_bar", contextlib.nullcontext)
            run(line.split())
            print("END", file=terminal, flush=True)
            shown = b""
            while not shown.endswith(b"END\r\n"):
                shown += os.read(screen, 1 << 16)
        os.close(screen)
        return shown.decode().replace("\r\n", "\n").removesuffix("END\n")

    return command


def test_colour_is_for_text_on_a_terminal(patsel, on_a_terminal):
    plain, coloured = patsel("verify r.td")[1], on_a_terminal("verify r.td")
    assert click.style("refuted:", fg="red", bold=True) in coloured
    assert click.style("1 refuted", fg="red", bold=True) in coloured
    assert click.unstyle(coloured) == plain
    assert on_a_terminal("verify r.td", NO_COLOR="1") == on_a_terminal("verify r.td", TERM="dumb") == plain
    assert on_a_terminal("verify r.td", NO_COLOR="") == coloured
    assert "\x1b" not in on_a_terminal("verify r.td --format junit")
    assert click.style("error:", fg="red", bold=True) in on_a_terminal("verify none.td")
    assert "\x1b" not in on_a_terminal("verify none.td", NO_COLOR="1")


def test_forced_colour_stays_out_of_files(patsel, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b" in patsel("verify r.td", r_td=WRONG)[1]
    patsel("verify r.td -o out.txt")
    assert "\x1b" not in Path("out.txt").read_text()


@pytest.mark.parametrize(
    ("format", "start"), [("sarif", '{\n "$schema"'), ("junit", "<?xml"), ("html", "<!doctype")]
)
def test_a_report_keeps_the_exit_code(patsel, format, start):
    assert patsel(f"verify r.td --format {format} -o report", r_td=WRONG) == (1, "", "")
    assert Path("report").read_text().lstrip().startswith(start)


def test_the_tree_as_dot(patsel):
    code, out, _ = patsel("rules r.td --format dot --opcode and", r_td=AND)
    assert code == 0 and out.startswith("digraph") and "by And" in out


def test_select_reads_an_expression_and_an_error_of_llvm(patsel, capfd):
    error = """LLVM ERROR: Cannot select: t2: i32 = and t1, t1
      t1: i32,ch = CopyFromReg t0, Register:i32 %0
    0. Program arguments: llc -mcpu=gfx1100"""
    code, out, err = patsel("select crash.txt -p r.td", r_td=AND, crash_txt=error)
    assert (code, err) == (0, "note: selecting for gfx1100, which the stack dump names\n")
    assert out.startswith("%0 = V_AND_B32_e64 $t1, $t1")
    assert run(["select", "-e", "(and i32:$x, $y)", "-p", "r.td", "--format", "json"]) == 0
    assert json.loads(capfd.readouterr().out)["instructions"][0]["operands"] == ["$x", "$y"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("select -p r.td", "give a DAG's file or -e"),
        ("select d.json -e (x) -p r.td", "but not both"),
        ("select d.json --uniform x -p r.td", "--uniform is for a TableGen dag"),
        ("select d.json --block f -p r.td", "are for LLVM's text"),
        ("rules r.td --opcode and", "--opcode needs --format dot"),
        ("completion csh", "not one of"),
    ],
)
def test_misuse(patsel, line, message):
    code, out, err = patsel(line, r_td=AND, d_json="{}")
    assert (code, out) == (2, "") and message in err


def test_select_imports_nothing_that_only_reports_need():
    script = "import sys; from patsel.cli import run; assert not run(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "select", "--no-verify", ROOT / "examples/sha256-round.json"]
    modules = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert not modules & {
        "jinja2",
        "networkx",
        "rich",
        "xml",
        "click.shell_completion",
        "patsel.dag.dump.read",
    }
