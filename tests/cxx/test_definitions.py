"""What a function may use, judged by words alone, and which edits to that count."""

import pytest

from patsel.cxx import translate
from patsel.cxx.dependencies import Dependencies, first_edit
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.program import Program
from patsel.cxx.sources import Sources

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


def edited(old, new):
    def reach(text):
        dependencies = Dependencies(Program(Sources.of_text(text)))
        return dependencies.reach(dependencies.named("Select"))

    assert old in SOURCE
    return first_edit(reach(SOURCE.replace(old, new)), reach(SOURCE))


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
