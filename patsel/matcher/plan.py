"""A `Plan`: the tests that one entry of a rule needs, and what to emit if they pass. All plain data."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from patsel.rules.model import Entry, Kind, Tree
from patsel.terms import Term

# Operand numbers from the root of a match. A negative step is a `Binder.step`: it leads to a vertex
# whose operands are the binder's outputs.
Path: TypeAlias = tuple[int, ...]
Outcome: TypeAlias = int | str


class Check(IntEnum):
    """The kinds of test. Those up to `SAME` look at the DAG's shape."""

    OPCODE = 0
    COUNT = 1  # The number of operands.
    TYPE = 2  # The type of the result numbered `detail`.
    VALUE = 3  # A constant's bits.
    SYMBOL = 4
    SAME = 5
    TERM = 6  # The value of `detail`. The first step of each fact's path is an index into `paths`.
    COMPLEX = 7  # Whether one of the alternatives of the `Binder` in `detail` fits.
    HOST = 8  # Whether the host gives the outputs of the `Binder` in `detail`.
    HOLDS = 9  # What the host says of the guard or predicate named `detail`.
    FOLD = 10  # Whether the nodes at `paths` may be folded into the root's match.
    SAFE = 11  # Like `TERM`, for a precondition that patsel adds. A failure records the test's `refusal`.


class Binder(NamedTuple):
    """A ComplexPattern, or a transform that the host computes."""

    name: str
    type: str  # The type of the matched value; "" for a transform.
    outputs: int
    step: int  # A unique negative path step, so that tests on different binders' outputs never compare equal.


@lru_cache(maxsize=1 << 12)
def is_output(path: Path) -> bool:
    return min(path, default=0) < 0


class Test(NamedTuple):
    check: Check
    paths: tuple[Path, ...]
    detail: int | str | Term | Binder = 0
    refusal: str = ""  # The error message if this test fails and no later entry matches the node.


class Use(NamedTuple):
    """The value at a path, as a register operand."""

    path: Path


class Literal(NamedTuple):
    """The constant at a path, as an immediate."""

    constant: Path
    # Makes a `Literal` unequal to a `Use`, since tuples compare by their contents.
    literal: bool = True


class Computed(NamedTuple):
    """An immediate. As in a test, the first step of each fact's path is an index into `paths`."""

    term: Term
    paths: tuple[Path, ...]


class Slot(NamedTuple):
    """In an action: one of its inputs, or the value of an earlier step."""

    number: int
    is_step: bool = False


class Step(NamedTuple):
    instruction: str
    operands: tuple[Slot | int | str, ...]
    register: str = ""  # The implicit def to read its value from, if it has no def and a later step uses it.


class Action(NamedTuple):
    steps: tuple[Step, ...]
    inputs: tuple[str, ...]  # Each input's name in the rule, or "".
    forwards: Slot | int | str | None = None  # The result, if there are no steps.
    results: tuple[int | str, ...] = ()  # The def or register of each result, if not in the usual order.


class Built(NamedTuple):
    """An instruction that a ComplexPattern or a bridge builds, rather than a rule's result."""

    action: Action
    inputs: tuple["Input", ...]


# A string is a physical register.
Input: TypeAlias = Use | Literal | Computed | Built | str


class Choice(NamedTuple):
    """The leaf of a tree where a rule has matched."""

    rule: int
    action: Action
    inputs: tuple[Input, ...]
    folded: tuple[Path, ...]
    copies: tuple[tuple[str, Path], ...]


class Outputs(NamedTuple):
    """The leaf of a tree where an alternative of a ComplexPattern has matched."""

    name: str
    outputs: tuple[Input, ...]
    folded: tuple[Path, ...]


Leaf: TypeAlias = Choice | Outputs | Built


@lru_cache(maxsize=1 << 14)
def stage(test: Test) -> int:
    """The order in which an entry's tests run: shape, guards, ComplexPatterns, the host, folding, `SAFE`.

    `SAFE` comes last so that a `refusal` is reported only for an entry that matches otherwise.
    """
    if test.check >= Check.FOLD:
        return 5 + (test.check is Check.SAFE)
    if test.check in (Check.COMPLEX, Check.HOST, Check.HOLDS):
        return 2 if isinstance(test.detail, Binder) and test.detail.type else 4
    return 3 if any(map(is_output, test.paths)) else int(test.check is Check.TERM)


_NO_ENTRY = Entry(-1, Tree(Kind.VALUE), Tree(Kind.VALUE), (), 0, ())


class Plan(NamedTuple):
    tests: dict[Test, Outcome]  # In an order in which they can be run.
    leaf: Leaf
    origins: dict[Test, str]  # For a test that comes from C++, the name of its guard.
    entry: Entry = _NO_ENTRY  # With `iPTR` resolved. A placeholder for an alternative or a bridge.


class Callback(NamedTuple):
    """Something that only the host can compute."""

    name: str
    kind: str  # "guard", "predicate", "transform" or "complex".
    reason: str

    def __str__(self) -> str:
        return f"{'ComplexPattern' if self.kind == 'complex' else self.kind} `{self.name}`: {self.reason}"


class CannotPlan(Exception):
    """No matcher can run this entry, whatever the host supplies."""


class NeverMatches(Exception):
    """The entry's tests contradict each other."""
