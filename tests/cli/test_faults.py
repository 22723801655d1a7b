"""Whole processes that are interrupted, cut off, or short of disk."""

import contextlib
import json
import os
import re
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from unittest import mock

import pytest

from oracles.tools import ROOT
from patsel.validate.tree import WrongTree
from patsel.verify.workers import deciding_with
from tests.verify import faults

TOY = (ROOT / "examples/toy.td").read_text()
WRONG = "def Wrong : Pat<(xor GPR:$a, GPR:$b), (ADD $a, $b)>;"
# A correct rule that the solver can't prove in any reasonable time.
HARD = """def MOVE : Binary;
def : Meaning<(MOVE i32:$a, i32:$b), (udiv (udiv $a, $b), (or (srl $b, (i32 16)), (i32 1)))>;
def Hard : Pat<(udiv (udiv GPR:$a, (or (srl GPR:$b, (i32 16)), 1)), GPR:$b), (MOVE $a, $b)>;"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "a.td").write_text(TOY + WRONG)
    environment = os.environ | {"PATSEL_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(ROOT)}
    environment["PYTHONDONTWRITEBYTECODE"] = "1"  # On a full disk, Python 3.11 leaves a truncated .pyc.

    def started(
        line, file_bytes=resource.RLIM_INFINITY, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **more
    ):
        def prepare():
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
            # A shell's background job inherits an ignored SIGINT.
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        return subprocess.Popen(
            [sys.executable, "-m", "patsel", *line.split()],
            cwd=tmp_path,
            env=environment | more,
            stdout=stdout,
            stderr=stderr,
            text=True,
            start_new_session=True,
            preexec_fn=prepare,
        )

    return started


def group(process):
    listed = subprocess.run(["ps", "-o", "stat=", "-s", str(process.pid)], capture_output=True, text=True)
    return [state for state in listed.stdout.split() if not state.startswith("Z")]


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def summary(process):
    output, errors = process.communicate()
    assert (process.returncode, errors) == (1, "")
    return {verdict: count for verdict, count in json.loads(output)["summary"].items() if count}


@pytest.mark.parametrize(
    ("send", "number", "code"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)]
)
def test_a_stopped_run_leaves_no_process(start, tmp_path, send, number, code):
    (tmp_path / "hard.td").write_text(TOY + HARD)
    process = start("verify hard.td --only Hard --timeout 600 -j2")
    until(lambda: len(group(process)) > 1)
    time.sleep(0.5)
    send(process.pid, number)
    assert "Traceback" not in process.communicate()[1] and process.returncode == code
    until(lambda: not group(process))


INTERRUPTED_IN_A_CALLBACK = """
import signal, time, weakref
from patsel import api, cli

def load(*_, **__):
    reference = weakref.ref(dying := set(), lambda _: signal.raise_signal(signal.SIGINT))
    del dying
    time.sleep(20)

signal.signal(signal.SIGINT, signal.default_int_handler)
api.load = load
cli.main()
"""


def test_ctrl_c_is_not_lost_in_a_callback():
    command = [sys.executable, "-c", INTERRUPTED_IN_A_CALLBACK, "rules", "a.td"]
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (130, "")


def with_module(tmp_path, name, text):
    """The environment in which patsel and its workers import this module."""
    (tmp_path / "modules").mkdir()
    (tmp_path / f"modules/{name}.py").write_text(text)
    return {"PYTHONPATH": os.pathsep.join(map(str, [tmp_path / "modules", ROOT]))}


INTERRUPT = "import signal; signal.raise_signal(signal.SIGINT)"
IN_A_WORKER = "import os, sys\nif sys.argv[0] == '-c': "


@pytest.mark.parametrize(
    ("module", "text"),
    [
        ("click", INTERRUPT),
        ("msgspec", f"try: {INTERRUPT}\nexcept KeyboardInterrupt: raise ImportError from None"),
        ("sitecustomize", IN_A_WORKER + "os.killpg(0, 2)"),
    ],
    ids=["in the first imports", "in an extension module", "as a worker starts"],
)
def test_an_early_ctrl_c_gives_no_traceback(start, tmp_path, module, text):
    process = start("verify a.td -j1", **with_module(tmp_path, module, text))
    errors = process.communicate()[1]
    assert process.returncode == 130 and re.fullmatch(r"(interrupted after \d rules\n)?", errors)


@pytest.mark.parametrize(
    ("module", "text", "cause"),
    [
        ("click", "import absent", "ModuleNotFoundError: No module named 'absent'"),
        ("msgspec", "raise SystemExit(1)", "SystemExit: 1"),
        ("bitwuzla", "raise OSError('no libgmp')", "OSError: no libgmp"),
        (
            "sitecustomize",
            IN_A_WORKER + "os._exit(1)",
            "can't start a worker: a worker process exited with 1",
        ),
    ],
    ids=["a dependency", "an exit", "a solver", "a worker"],
)
def test_a_broken_installation_is_no_refutation(start, tmp_path, module, text, cause):
    process = start("verify a.td -j2", **with_module(tmp_path, module, text))
    output, errors = process.communicate()
    first, note = errors.splitlines()
    assert (process.returncode, output, first) == (4, "", f"internal error: {cause}")
    assert "PATSEL_TRACEBACK=1" in note and not group(process)


@pytest.mark.parametrize(
    "fault", [KeyError(3), RecursionError(), OSError("no such library"), WrongTree("a path is missing")]
)
def test_a_fault_has_its_own_code_and_a_trace_on_request(patsel, tmp_path, monkeypatch, fault):
    (tmp_path / "a.td").write_text(TOY)
    monkeypatch.setattr("patsel.validate.tree.prove_matcher", mock.Mock(side_effect=fault))
    for wanted in ("", "1"):
        monkeypatch.setenv("PATSEL_TRACEBACK", wanted)
        code, _, errors = patsel("gen a.td --lang python -o out --no-verify")
        assert (code, "Traceback" in errors) == (4, bool(wanted)) and "internal error: " in errors
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "line", [f"select {ROOT}/examples/toy.json -p a.td --check", "gen a.td --lang python -o out"]
)
def test_a_crashing_solver_neither_refuses_nor_passes_a_rule(patsel, tmp_path, line):
    (tmp_path / "a.td").write_text(TOY + WRONG)
    with deciding_with(faults.die):
        code, output, errors = patsel(f"{line} --no-cache -j1")
    assert (code, output) == (4, "") and "killed by signal 9" in errors and not (tmp_path / "out").exists()


def test_a_closed_pipe_ends_it_quietly(start):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("verify a.td", stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode, group(process)) == ("", 141, [])


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(start, tmp_path, unbuffered):
    with (tmp_path / "log").open("w") as log:
        process = start("rules a.td", 100, log, log, PYTHONUNBUFFERED=unbuffered)
    assert process.wait() == 2


def test_help_that_cannot_be_written_is_an_error(start):
    with open("/dev/full", "w") as full:
        process = start("--help", stdout=full)
    assert process.communicate()[1].startswith("error: ") and process.returncode == 2


@pytest.mark.parametrize("command", ["rules a.td", "gen a.td --lang cpp --no-verify"])
def test_an_output_that_cannot_be_looked_at_is_named(patsel, tmp_path, command):
    (tmp_path / "a.td").write_text(TOY)
    code, _, errors = patsel(f"{command} -o {'x' * 300}")
    assert code == 2 and "can't write" in errors


def test_a_link_to_rules_is_not_replaced(patsel, tmp_path):
    (tmp_path / "link").symlink_to("b.td")
    assert "would replace" in patsel("rules a.td -o link", a_td="", b_td="")[2]


def test_no_state_of_the_cache_changes_a_verdict(start, tmp_path):
    line, expected = "verify a.td --format json --no-hints", {"proved": 6, "refuted": 1}
    assert summary(start(line, file_bytes=8192)) == expected  # The disk is full.
    assert [*map(summary, [start(line), start(line)])] == [expected] * 2  # Two processes share the cache.
    with contextlib.closing(sqlite3.connect(tmp_path / "cache/cache.sqlite3")) as database, database:
        database.execute("UPDATE results SET value = CAST(replace(value, 'refuted', 'trusted') AS BLOB)")
    assert summary(start(line)) == expected  # The cache file is damaged.
    assert summary(start(line, file_bytes=0)) == expected  # Nothing can be written, even by root.


def test_an_endless_input_is_refused(start):
    process = start("select /dev/zero -p a.td")
    assert "too large" in process.communicate()[1] and process.returncode == 2


def test_a_full_disk_leaves_the_old_files(start, tmp_path):
    assert start("gen a.td --lang cpp -o out --no-verify").wait() == 0
    (tmp_path / "out/report.json").write_text("old")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    for line, room in [
        ("gen a.td --lang cpp -o out --no-verify --namespace other", max(map(len, before.values())) - 100),
        ("rules a.td --format json -o out/report.json", 100),
    ]:
        process = start(line, file_bytes=room)
        assert "error: can't write" in process.communicate()[1] and process.returncode == 2
        assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before
