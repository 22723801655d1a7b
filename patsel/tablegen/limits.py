"""Limits on the size of an input. Each is far above what LLVM's own back ends need."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

INCLUDE_DEPTH = 100
INCLUDES = 20_000
TOKENS = 5_000_000  # AArch64 has a million.
# Of all files together, each as often as it is included.
CHARACTERS = 64 << 20
LINES = 5_000_000
DIRECTIVES = 200_000  # With nested comments, since the lexer starts anew after those too.

# Values within values, statements within statements, and types within types.
NESTING = 200
# The depth of `Class<args>` values whose fields create further ones.
CLASS_RECURSION = 1_000
# Python's recursion limit. It bounds chains of fields, of arguments and of multiclasses.
STACK_FRAMES = 12_000
SUPERCLASSES = 2_000

RECORDS = 1_000_000
# Rounds of `foreach` and expansions of `defm`, in all.
EXPANSIONS = 2_000_000
# Rounds of `!foreach`, `!filter` and `!foldl`, in all.
ITERATIONS = 5_000_000  # Every field of the largest back end takes half a million.

# Elements of a list or a dag, counting those of the lists and dags inside it.
ELEMENTS = 250_000
STRING_LENGTH = 4_000_000
BIT_WIDTH = 65_536
REGEX_LENGTH = 10_000
REGEX_STEPS = 1_000_000_000  # In the worst case, for one match.

TOO_MANY_ELEMENTS = f"a list or dag has more than {ELEMENTS:,} elements"
STRING_TOO_LONG = f"a string has more than {STRING_LENGTH:,} characters"
TOO_DEEP = "definitions nest or refer to one another too deeply to be evaluated"


@contextmanager
def deep_stack() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, STACK_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
