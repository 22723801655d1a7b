"""Every way that a path comes in has a limit, which applies as the file is read."""

import os
import subprocess
import tracemalloc
from pathlib import Path

import pytest

from patsel import api, files
from patsel.cxx.definitions import scan
from patsel.history import Commit
from patsel.tablegen import limits
from tests.tablegen.helpers import read, refusal

RULE = "def : GCNPat<(and i32:$a, i32:$b), (V_AND_B32_e64 $a, $b)>;"


def sparse(path, size=1 << 36):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)


@pytest.mark.parametrize(
    ("line", "large"),
    [
        ("verify big.td", "big.td"),
        ("records user.td", "big.td"),
        ("verify a.td --meanings big.td", "big.td"),
        ("verify a.td --baseline big.json", "big.json"),
        ("verify dir", "dir/CMakeLists.txt"),
        ("verify dir", "dir/big.td"),
    ],
)
def test_a_huge_file_is_refused_unread(patsel, tmp_path, line, large):
    sparse(tmp_path / large)
    (tmp_path / "user.td").write_text('include "big.td"')
    code, _, told = patsel(line, a_td=RULE)
    assert code == 2 and f"{large} is too large: the limit is" in told


def test_a_device_is_read_only_to_the_limit(tmp_path):
    (link := tmp_path / "zero.td").symlink_to("/dev/zero")
    tracemalloc.start()
    try:
        with pytest.raises(api.InputError, match=r"zero\.td is too large: the limit is 64 MiB"):
            api.load(link)
        assert tracemalloc.get_traced_memory()[1] < 100 << 20
    finally:
        tracemalloc.stop()
    assert refusal(f'include "{link}"').message.endswith("it is a device or a pipe")


def test_a_large_blob_is_refused(tmp_path, monkeypatch):
    sparse(tmp_path / "a.td", (1 << 20) + 1)
    for line in ("init -q", "add a.td", "-c user.name=a -c user.email=a@example.com commit -qm a"):
        subprocess.run(["git", *line.split()], cwd=tmp_path, check=True)
    (tmp_path / "a.td").write_text("")
    monkeypatch.setattr(files, "_MOST_SOURCE", 1)
    with pytest.raises(api.InputError, match="too large"):
        Commit(tmp_path, "HEAD").read(tmp_path / "a.td")


def test_a_pipe_is_read_once_for_each_load():
    for name in "AB":
        reader, writer = os.pipe()
        os.write(writer, f"def {name};".encode())
        os.close(writer)
        path = Path(f"/dev/fd/{reader}")
        assert name in api.records(path)[0]
        assert files.DISK.read(path) == f"def {name};".encode()
        os.close(reader)


@pytest.mark.parametrize(
    ("limit", "text"), [("CHARACTERS", " " * 11), ("LINES", "\n" * 11), ("DIRECTIVES", "#define A\n" * 11)]
)
def test_text_without_tokens_has_limits(monkeypatch, limit, text):
    monkeypatch.setattr(limits, limit, 10)
    assert f"more than 10 {limit.lower()}" in refusal(text).message


def test_a_long_line_is_neither_searched_again_nor_kept():
    assert refusal('"' + r"\"" * 300_000).message == "this string doesn't end on its line"
    assert read(f"def X; // {'x' * 100_000}").get("X").span.text == ""


@pytest.mark.parametrize(
    "piece", [" [ORD=", " DbgVal(", "a", "Program arguments:"], ids=lambda piece: piece.strip()
)
def test_a_long_line_of_a_log_is_read_once(piece):
    line = "t1: i32,ch = load<(" + piece * (600_000 // len(piece)) + " load) selection DAG:"
    with pytest.raises(api.InputError):
        api.load().read_dag(line.encode())


@pytest.mark.parametrize(("piece", "end"), [("a", ";"), ("[", ";"), (r"\"", ""), ("class ", "(){}")])
def test_a_long_line_of_cxx_is_read_once(piece, end):
    source = piece * (150_000 // len(piece)) + end + "\n;int last;"
    assert "last" in scan("a.cpp", source.encode()).by_name


def test_a_repeated_key_is_refused_in_a_baseline_and_in_the_mode(patsel):
    report = '{"version": 1, "rules": [], "findings": [],\n "other": {"a": 1, "a": 2}}'
    for command in ("verify", "lint"):
        code, _, told = patsel(f"{command} a.td --baseline b.json", a_td=RULE, b_json=report)
        assert code == 2 and "b.json:2:" in told and "the key `a` is given twice" in told
    code, _, told = patsel("select b.json --mode ieee --mode ieee=false")
    assert code == 2 and "`ieee` is given as both true and false" in told
