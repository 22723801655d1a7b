import pytest
from patsel.cxx.headers import Header

from patsel.cxx.definitions import Definitions

SOURCE = r"""
#define LIMIT(x) \
  { x + 5 }
namespace llvm { namespace Bits { enum : unsigned { LOW = 1 << 1, NEXT, OTHER = 9 }; } }
namespace { static int helper(int x) { return x + Bits::NEXT + LIMIT(1); } }
int unrelated() { return f("}", '}', 1'000) + 7; }
"""
HEADER = """
class Selector : public Base {
public:
  Selector() : Base(unrelated()) {}
  bool inner(int x, bool strict = true) const;
};
bool Selector::inner(int x, bool strict) const { return helper(x); }
bool Selector::Select(int x) const { return inner(x) > 2; }
"""


def hashes(old="", new=""):
    found = Definitions(text.replace(old, new).encode() for text in (SOURCE, HEADER))
    return [found.hash_of(name) for name in found.reached_from("Select")]


@pytest.mark.parametrize(
    "edit", [("> 2", "> 3"), ("x + B", "x - B"), ("1 << 1", "1 << 2"), ("+ 5", "+ 6"), ("= true", "= false")]
)
def test_a_function_reaches_its_callees_constants_macros_and_defaults(edit):
    assert hashes(*edit) != hashes()


@pytest.mark.parametrize(
    "edit", [("7", "8"), ("= 9", "= 8"), ("return inner", "// Why {\r\n\treturn  inner")]
)
def test_it_reaches_nothing_else(edit):
    assert all(hashes()) and hashes(*edit) == hashes()


def test_enumerators_have_their_values_or_none():
    source = b"""namespace llvm {
      namespace A { enum Kind { X = 4, Y, BOTH = X | Y << 2, MINUS = -1, AFTER, LOOP = LOOP }; }
      namespace B { enum class Kind { X, Z = X + A::Y,
      #include "more.def"
      LAST }; } }"""
    expected = {"A::X": 4, "A::Y": 5, "A::BOTH": 20, "B::Kind::X": 0, "B::Kind::Z": 5}
    assert dict(Header(Definitions([source])).constants()) == expected
