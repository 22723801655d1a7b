"""Includes, several root files, and unusual encodings and layouts of files."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from patsel.cache import digest
from patsel.diagnostics import InputError
from patsel.tablegen import dump_json, lexer, load
from patsel.tablegen.source import TOKEN
from tests.tablegen.helpers import read, refusal

CLEAN = '// Größe\n#ifndef A\ndef X {\n  code c = [{ a +\n b }];\n  string s = "x y";\n}\n#endif\n'


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        return Path(name)

    return write


def names(records):
    return [record.name for record in records]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("  ", "\t"),
        CLEAN.rstrip(),
        CLEAN.replace(" ", "\u00a0"),
    ],
    ids=["crlf", "bom", "tabs", "no final newline", "no-break spaces"],
)
def test_reads_as_the_clean_file(text):
    assert dump_json(read(text)) == dump_json(read(CLEAN))


def test_other_encodings_are_named():
    assert "UTF-16" in refusal(CLEAN.encode("utf-16")).message
    error = refusal(b"def X;\n// " + "Größe".encode("latin-1"))
    assert (error.span.line, error.span.column) == (2, 6)
    assert error.message == "the file is not UTF-8 text: byte 0xf6 can't be decoded"
    assert refusal("def X { string s = \u201ca\u201d; }").message == "unexpected character U+201C"


def test_defines():
    assert names(read(CLEAN, defines=["A"])) == []
    assert "not a valid macro name" in refusal(CLEAN, defines=["A=1"]).message


def test_include_is_sought_beside_the_file_and_then_in_order(write):
    root = write("my rules/root.td", 'include "near.td"\ninclude "far.td"')
    write("my rules/near.td", "def Beside;")
    write("a/near.td", "def Hidden;")
    write("b/far.td", 'def InB; include "../a/./deep.td"')
    write("c/far.td", "def InC;")
    write("a/deep.td", "def Deep;")
    records = load([root], include_dirs=[Path("a"), Path("b"), Path("c")])
    assert [(record.name, record.span.file) for record in records] == [
        ("Beside", "my rules/near.td"),
        ("InB", "b/far.td"),
        ("Deep", "a/deep.td"),
    ]
    read_files = ["my rules/root.td", "my rules/near.td", "b/far.td", "a/deep.td"]
    assert records.inputs == {"my rules/far.td": None, "a/far.td": None} | {
        file: digest(Path(file).read_bytes()) for file in read_files
    }


def test_several_roots_read_each_file_once(write):
    common = write("common.td", "class A { int x = 0; }")
    write("body.inc", "let x = 1;")
    roots = [write(f"{n}.td", f'include "common.td"\ndef {n} : A {{ include "body.inc" }}') for n in "PQ"]
    records = load([*roots, common, roots[0].absolute()])
    assert [(record.name, record["x"]) for record in records] == [("P", 1), ("Q", 1)]


def test_one_root_includes_as_often_as_it_says(write):
    write("anonymous.td", "def;")
    root = write("root.td", 'include "anonymous.td"\n' * 2)
    assert (len(load([root])), len(load([root], once=True))) == (2, 1)


def test_missing_root(tmp_path):
    with pytest.raises(InputError, match=r"can't read '.*absent.td': No such file"):
        load([tmp_path / "absent.td"])


def test_errors_come_in_the_order_of_the_text():
    assert refusal('def X : Nothing;\ninclude "absent.td"').message == "there is no class 'Nothing'"


@pytest.mark.parametrize("stop", ["/* a /* b */ c */ ", "/* /* */ */\n", "\n#ifdef A\n#endif\n"])
def test_lexing_copies_each_character_at_most_once(monkeypatch, stop):
    copied = []

    def findall(*args):
        tokens = TOKEN.findall(*args)
        copied.append(sum(map(len, tokens)))
        return tokens

    monkeypatch.setattr(lexer, "TOKEN", SimpleNamespace(findall=findall))
    text = "".join(f"def D{number}; {stop}" for number in range(500))
    assert len(read(text)) == 500
    assert len(copied) > 500 and sum(copied) < len(text)
