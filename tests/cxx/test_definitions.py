"""What a function may use, judged by words alone, and which edits to that count."""

import pytest

from patsel.cxx import translate
from patsel.cxx.dependencies import Dependencies, first_edit
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.program import Program
from patsel.cxx.sources import Sources
from tests.cxx.test_refusals import IMMEDIATE

SOURCE = r"""
#define LIMIT(x) \
  { x + 5 }
namespace llvm { namespace Bits { enum : unsigned { LOW = 1 << 1, NEXT, OTHER = 9 }; } }
namespace { static int helper(int x) { return x + Bits::NEXT + LIMIT(1); } }
int unrelated() { return f("}", '}', 1'000) + 7; }
class Selector : public SelectionDAGISel {
public:
  Selector() : SelectionDAGISel(unrelated()) {}
  bool inner(int x, bool strict = true) const;
};
bool Selector::inner(int x, bool strict) const { return helper(x); }
bool Selector::Select(int value) const { return inner(value) > 2; }
"""


def edited(old, new, source=SOURCE):
    def reach(text):
        dependencies = Dependencies(Program(Sources.of_text(text)))
        return dependencies.reach(dependencies.named("Select"))

    assert old in source
    return first_edit(reach(source.replace(old, new)), reach(source))


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("> 2", "> 3", "Select"),
        ("x + B", "x - B", "helper"),
        ("1 << 1", "1 << 2", "LOW"),
        ("+ 5", "+ 6", "LIMIT"),
        ("= true", "= false", "inner"),
    ],
)
def test_a_function_reaches_its_callees_constants_macros_and_defaults(old, new, name):
    assert edited(old, new) == name


@pytest.mark.parametrize(
    "edit",
    [
        ("7", "8"),
        ("= 9", "= 8"),
        ("return inner", "// Why {\r\n\treturn  inner"),
        ("value", "other"),
        ("helper", "assistant"),
    ],
)
def test_other_code_comments_and_names_are_no_edit(edit):
    assert edited(*edit) == ""


@pytest.mark.parametrize(
    ("definitions", "used", "old", "new"),
    [
        ("struct S : SelectionDAGISel { bool A = false; bool B = false; };", "S::A", "::A", "::B"),
        ("bool isA(); bool isB();", "isA()", "return isA", "return isB"),
        ("static cl::opt<bool> A; static cl::opt<bool> B;", "A", "return A", "return B"),
        ("const int A = 1, B = 2;", "B", "2", "3"),
        ("const int A = int{1} + 2;", "A", "2", "3"),
        ("const struct { int A; } Table[] = {{2}};", "Table[0].A", "2", "3"),
        ("struct A { int f() { return 2; } }; struct B : A { int g() { return 4; } };", "B().g()", "4", "3"),
        ("enum { A,\n#if X\nB,\n#endif\nC };", "C", "X", "Y"),
    ],
    ids=["field", "no body", "option", "second name", "braces", "unnamed class", "derived class", "#if"],
)
def test_an_edit_that_is_easy_to_miss(definitions, used, old, new):
    assert edited(old, new, f"{definitions}\nint Select() {{ return {used}; }}")


def test_the_most_derived_override_runs_and_a_number_in_a_field_is_not_a_fact():
    source = """struct A : SelectionDAGISel { virtual int f() { return 1; } int64_t Bias = -4; };
      struct B : A { int f() override { return 2; } int g() { return f(); } };
      struct C : B { int f() override { return 3; } };"""
    context = SnippetContext(Environment(functions=source), {}, {})
    assert translate.number(context, "this->g()") == 3
    assert "`Bias`" in translate.immediate_guard(context, "return Imm < Bias;", IMMEDIATE).reason


def test_enumerators_have_their_values_or_none():
    source = """namespace llvm {
      namespace A { enum Kind { X = 4, Y, BOTH = X | Y << 2, LOOP = LOOP }; }
      namespace B { enum class Kind { X, Z = X + A::Y,
      #include "more.def"
      LAST }; } }"""
    context = SnippetContext(Environment(functions=source), {}, {})
    expected = {"A::X": 4, "A::Y": 5, "A::BOTH": 20, "B::Kind::X": 0, "B::Kind::Z": 5}
    expected |= {"A::LOOP": None, "B::Kind::LAST": None}
    assert {name: translate.number(context, name) for name in expected} == expected
