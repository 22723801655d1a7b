from patsel.cxx.definitions import Definitions

SOURCE = """
namespace { static int helper(int x) { return x + 1; } }
int unrelated() { return 7; }
bool Selector::Select(int x) const { return helper(x) > 2; }
"""


def hashed(source):
    return Definitions(source.encode()).hash_of("Select")


def test_a_hash_covers_the_function_and_its_callees_and_nothing_else():
    original = hashed(SOURCE)
    assert original
    assert hashed(SOURCE.replace("> 2", "> 3")) != original
    assert hashed(SOURCE.replace("x + 1", "x - 1")) != original
    assert (
        hashed(SOURCE.replace("7", "8").replace("return helper", "// Why.\r\n\treturn  helper")) == original
    )
    assert hashed("") is None
