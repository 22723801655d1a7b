"""Each file in `errors/` stands beside the exact message that it must give."""

from pathlib import Path

import pytest

from oracles.tblgen_records import tblgen_json
from oracles.tools import tool
from patsel.diagnostics import InputError
from patsel.tablegen import limits, load
from tests.tablegen.helpers import HERE, read, read_lazily, refusal

FILES = sorted(file.name for file in (HERE / "errors").glob("*.td"))


@pytest.fixture(params=FILES)
def case(request, monkeypatch):
    monkeypatch.chdir(HERE / "errors")
    with pytest.raises(InputError) as caught:
        load([Path(request.param)])
    return Path(request.param), caught.value


def test_message(case):
    file, error = case
    assert f"{error}\n" == file.with_suffix(".expected").read_text()


def test_line_is_that_of_llvm_tblgen(case):
    file, error = case
    theirs = tblgen_json(tool("llvm-tblgen-22"), file)
    assert (error.span.file, error.span.line) == (theirs.file, theirs.line)


def test_error_waits_for_the_field_and_then_comes_every_time(tmp_path):
    records = read_lazily(tmp_path, 'class N; def X { int good = 1; N bad = !cast<N>("Y"); }\ndef Y : N;')
    record = records.get("X")
    assert record["good"] == 1
    for _ in range(2):
        with pytest.raises(InputError, match="'Y' is used before it is defined") as caught:
            record["bad"]
    assert [note.message for note in caught.value.notes] == ["field 'bad' is set here", "included from here"]


def test_asserts_do_not_wait(tmp_path):
    with pytest.raises(InputError, match="assertion failed: no"):
        read_lazily(tmp_path, 'class A { int x = 0; assert x, "no"; } def : A;')


@pytest.mark.parametrize(
    "text",
    [
        """multiclass M<list<int> l, int a> { foreach i = l in def "" { int v = a; } }
           foreach i = [7] in defm X : M<[1], i>;""",
        """class C<list<int> l, int a> { int v = !head(!foreach(i, l, a)); }
           class D<list<int> l, int b> : C<l, b>;
           foreach i = [7] in { defvar j = !add(i, 0); def X : D<[1], j>; }""",
        """class C<list<int> l, int a> { defvar b = a; int v = !foldl(0, l, total, i, b); }
           class F { int i = 7; }
           def X : F, C<[1], i>;""",
    ],
)
def test_argument_that_llvm_tblgen_confuses_with_a_loop_variable(tmp_path, text):
    file = tmp_path / "capture.td"
    file.write_text(text)
    assert tblgen_json(tool("llvm-tblgen-22"), file)["X"]["v"] == 1
    assert "for another 'i'" in refusal(text).message


def doubling(first, step, count=60):
    return f"defvar v0 = {first};" + "".join(
        f"defvar v{i + 1} = {step.replace('@', f'v{i}')};" for i in range(count)
    )


TOO_LARGE = {
    "values": ("def op; def X { dag d = " + "(op " * 5000, "nested more than"),
    "statements": ("let x = 1 in " * 5000, "nested more than"),
    "types": ("def X { " + "list<" * 5000, "nested more than"),
    "width": ("def X { bits<99999999999> b; }", "a width must be"),
    "number": (f"defvar n = {'9' * 5000};", "doesn't fit in 64 bits"),
    "foreach": ("foreach i = 0...9999999999 in def X#i;", "elements"),
    "range": ("defvar l = !range(-9223372036854775807, 9223372036854775807);", "elements"),
    "splat": ("defvar l = !listsplat(!listsplat(0, 100000), 100000);", "elements"),
    "list": (doubling("[0]", "@ # @"), "elements"),
    "lists": (doubling("[0]", "[@, @]"), "elements"),
    "dag": ("def op;" + doubling("(op)", "(op @, @)"), "elements"),
    "literal": ("defvar l = [" + "1," * limits.ELEMENTS + "1];", "elements"),
    "con": (
        "def op; defvar d = !dag(op, !range(99999), ?); defvar e = !con(" + "d," * 9999 + "d);",
        "elements",
    ),
    "strings": (
        f'defvar s = "{"s" * 99999}";' + "defvar t = !strconcat(" + "s," * 99999 + "s);",
        "characters",
    ),
    "string": (doubling('"s"', "!strconcat(@, @)"), "characters"),
    "recursion": ("class A<int n> { int v = A<!add(n, 1)>.v; } def X : A<0>;", "recurse more than"),
    "endless values": ("class A<int n> { A next = A<!add(n, 1)>; } def X : A<0>;", "recurse more than"),
    "diamonds": (
        "class C0;"
        + "".join(f"class L{i}:C{i}; class R{i}:C{i}; class C{i + 1}:L{i},R{i};" for i in range(40)),
        "superclasses",
    ),
    "multiclasses": (
        "multiclass M0 { def a; }"
        + "".join(f"multiclass M{i + 1} : M{i};" for i in range(limits.STACK_FRAMES))
        + f"defm X : M{limits.STACK_FRAMES};",
        "too deeply",
    ),
    "deep dag": (
        "def op; class A<dag d>; defvar a = A<!foldl((op), !range(100000), d, i, (op d))>;",
        "too deeply|nested more than",
    ),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_limit(name):
    text, message = TOO_LARGE[name]
    with pytest.raises(InputError, match=message) as caught:
        read(text)
    assert caught.value.span.line == 1


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        ("RECORDS", "foreach i = 0...99 in foreach j = 0...99 in def X#i#_#j;"),
        ("EXPANSIONS", "foreach i = 0...99 in foreach j = 0...99 in {}"),
        ("ITERATIONS", "defvar l = !foreach(i, !range(99), !size(!foreach(j, !range(99), i)));"),
        ("ITERATIONS", "defvar l = !foldl([0], !range(500), total, i, total # [i]);"),
        ("TOKENS", "def;" * 1000),
    ],
)
def test_running_total(monkeypatch, limit, text):
    monkeypatch.setattr(limits, limit, 1000)
    assert "more than 1,000" in refusal(text).message


def test_includes_that_are_cut_off_by_the_limit_on_tokens_are_not_dropped(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "TOKENS", 100)
    (tmp_path / "empty.td").touch()
    assert "100 tokens" in refusal('include "empty.td"\n' * 99 + "def X;", include_dirs=[tmp_path]).message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('class A { assert 0, "no"; } class A { int x; }', "already defined"),
        ('defvar m = !match("a", "[[.space.]]");', "not supported"),
        ('defvar m = !match("aa", "a{1}+");', "not a valid regular expression"),
    ],
)
def test_refusal(text, message):
    assert message in refusal(text).message


def test_file_that_includes_itself(tmp_path):
    with pytest.raises(InputError, match="does a file include itself"):
        read_lazily(tmp_path, 'include "lazy.td"')


def test_deep_recursion_works_after_loading(tmp_path):
    text = """
        class Sum<int n> { int v = !if(n, !add(n, Sum<!sub(n, 1)>.v), 0); }
        def X { int n = 900; int v = Sum<n>.v; }
    """
    assert read_lazily(tmp_path, text).get("X")["v"] == 900 * 901 // 2


@pytest.mark.parametrize("file", sorted((HERE / "language").glob("*.td")), ids=lambda file: file.stem)
def test_a_file_cut_short_is_accepted_or_refused_with_a_place(file):
    text = file.read_text()
    for end in range(0, len(text), 13):
        try:
            read(text[:end])
        except InputError as error:
            assert error.span.line <= text.count("\n", 0, end) + 1
