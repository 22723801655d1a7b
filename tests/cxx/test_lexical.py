"""A file's text is read as a compiler reads it, or is refused with the cause."""

import pytest

from patsel.cxx import definitions, lexical, sources, translate
from patsel.cxx.definitions import Sort
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.sources import Sources
from patsel.diagnostics import InputError

GOOD, BAD = "namespace N { const int K = 1; }", "namespace N { const int K = 2; }"


def value(text, code="N::K"):
    return translate.number(SnippetContext(Environment(functions=text), {}, {}), code)


@pytest.mark.parametrize(
    "text",
    [
        f"// A comment.\r{GOOD}",
        f"// It goes on: \\ \r\n{BAD}\r\n{GOOD}",
        f"/\\\n/ {BAD}\n/* *\\\n/ {GOOD}",
        "namespace N { const int K\\\n = 1; const int K\\\r\n2 = 2; }",
        f'auto text = R"x(")" {BAD} /* \n#define K 2\n)x"; {GOOD} // */',
        f"#define A /* one \\\n two */ \\\n {BAD}\n{GOOD}",
        f"#define A /* one\n two */ {BAD}\n{GOOD}",
        f"#if 0\nIt isn\u2019t code {{ {BAD}\n#else\n{GOOD}\n#endif",
        f"void f() {{\n#ifdef A\nif (a) {{\n#else\nif (b) {{\n#endif\n}} }} {GOOD}",
        f"void f(char c = '(') {{ g(L'{{', 1'000, u8'\\x41','{{'); }} {GOOD}",
        f"P::P() : A{{1}}, B(2), C<int>{{f({{}})}}, D{{}} {{ g(); }}\n{GOOD}",
        f"struct P {{ P() noexcept : A({{1}}), B{{2}} {{}} }}; {GOOD}",
        f"struct P {{ int f(T a = {{}}, int b = c ? g() : 1) const {{ return 0; }} }}; {GOOD}",
        "namespace N { LLVM_ABI const int K LLVM_ATTRIBUTE_USED = 1; }",
        "namespace N { Option o(1, [] { a(); b(); }); const int K = 1; }",
        "namespace N { enum { A = f(1, g(2)), B = ',', C = 0, K }; }",
        f'#pragma mark \u2192\nauto s = "\u201c/*"; int gr\xf6\xdfe; {GOOD}',
    ],
)
def test_only_code_defines_a_name(text):
    assert value(text) == 1


@pytest.mark.parametrize(
    "text",
    [
        "const int K = LLVM_VERSION_MAJOR - 1;",
        "const int K =\nMY_BITS(2)\n- 1;",
        "int f(int x = LLVM_VERSION_MAJOR + 1) { return x; } const int K = f();",
    ],
)
def test_a_macro_in_a_value_is_no_attribute(text):
    assert value(text, "K") is None


def test_lines_keep_their_numbers():
    text = '#define A \\\n 1 /*\n*/\nauto s = R"(\n)";\n#if 0\nx\n#endif\nint f();'
    assert [each.line for each in Sources.of_text(text).lookup("f", "")] == [9]


def test_a_raw_string_in_a_snippet_is_not_taken_for_code():
    assert value("", '[] { assert(R"(")); return 1; assert((")"); return 2; }()') is None


@pytest.mark.parametrize(
    "head", ["\tint\n\tf", "  /* So. */ int f", "  [[nodiscard]] int f", "  returned f", "  const int *\n  f"]
)
def test_an_indented_definition_is_found_in_its_unit(head):
    files = {"a.cpp": b"int f();", "b.cpp": f"{head}() {{ return 1; }}".encode()}
    found = Sources("a.cpp", files.__getitem__, [*files]).lookup("f", "a.cpp")
    assert [each.sort for each in found] == [Sort.PROTOTYPE, Sort.FUNCTION]


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        ("\nenum { A, \u200bB };", "stray character U.200B", 2),
        ("int a;\n\0\0\0", "stray character U.0000", 2),
        ("\n#ifndef GUARD\nint a;", "no `#endif`", 2),
        ("int a;\n\n#else", "no `#if`", 3),
        ("\nnamespace A {\nint a;", "never closed", 2),
        ("#if A\n" * 201, "more than 200 deep", 201),
        ("namespace A {\n" * 201, "more than 200 deep", 201),
    ],
    ids=lambda each: str(each)[:16],
)
def test_an_error_is_at_its_line(text, message, line):
    with pytest.raises(InputError, match=message) as raised:
        Sources.of_text(text).scanned("")
    assert raised.value.span.line == line


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (lexical, "MAX_BYTES", "the limit for C"),
        (definitions, "MAX_DECLARATIONS", "at most 3 declarations"),
        (sources, "MAX_INCLUDED", "more than 3 files"),
    ],
)
def test_a_limit_is_named(monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 3)
    endless = Sources(limit, lambda file: b'#include "a/b.h"\nint a; int b; int c; int d;')
    with pytest.raises(InputError, match=message):
        endless.included(limit)


def test_a_long_enum_is_counted():
    assert value(f"enum {{ {', '.join(f'E{n}' for n in range(300))} }};", "E299") == 299


def test_arrays_and_bases_are_bounded():
    assert value("const int T[1000][1000][1000] = {};", "T[1][1][1]") is None
    with pytest.raises(InputError, match="more than 200 base classes"):
        value("".join(f"struct B{n} : B{n + 1} {{}};" for n in range(202)))
