"""The syntax that each output language must supply, and the list of functions written so far.

Generated names come from content and never from a position, so that a change to one rule changes few lines.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias

from patsel.codegen.expressions import Assignment, Syntax
from patsel.codegen.text import Identifiers, comment
from patsel.matcher.plan import Outcome, Path, Test
from patsel.matcher.tree import Block
from patsel.terms import Term

# The paths whose nodes are held in a variable of the generated function.
Scope: TypeAlias = set[Path]
SwitchCases: TypeAlias = list[tuple[list[Outcome], Block]]


@dataclass
class Definition:
    """A generated function, or a C++ constant."""

    name: str
    comments: list[str]
    owner: str  # The tree function that it is printed with; "" for a helper that any tree may call.
    head: str = ""
    is_constant: bool = False  # A C++ constant: `head` defines it, in each file that uses it.
    gives_outputs: bool = False  # It is, or is a part of, the tree of a ComplexPattern.
    is_deep: bool = False  # Its first test is far below the pattern's root, so it rarely runs.
    body: list[str] = field(default_factory=list)
    calls: dict[str, None] = field(default_factory=dict)
    bound: dict[Path, None] = field(default_factory=dict)  # The paths that its `Binder` tests assign.


def indented(lines: Sequence[str], by: str) -> list[str]:
    return [by + line for line in lines]


class Dialect(ABC):
    syntax: ClassVar[Syntax]
    end: ClassVar[str]  # The statement terminator.
    null: ClassVar[str]
    negation: ClassVar[str]
    disjunction: ClassVar[str]
    # Format strings.
    binding: ClassVar[str]  # Sets a variable to a `Binder`'s outputs by a call, and is true if it matched.
    assignment: ClassVar[str]
    operand_count: ClassVar[str]
    found: ClassVar[str]  # A node as the result of a tree function.
    constant: ClassVar[str]  # A constant input, from its name in `fixed`.
    can_fold: ClassVar[str]  # Whether the root may fold these nodes.
    answer: ClassVar[str]  # The subtarget's answer to a question.

    def __init__(self, binder_steps: Mapping[str, int]) -> None:
        self.functions: dict[str, Definition] = {}  # Callees come before their callers.
        self._names = Identifiers("")
        self._open = [Definition("", [], "")]  # The stack of functions being written.
        self._binders = {step: name for name, step in binder_steps.items()}

    def _define(
        self, key: object, hint: str, comments: Sequence[str] = (), shared: bool = False
    ) -> tuple[str, Definition | None]:
        """The function's name; and the function, if it is new, for the caller to fill and `_close`."""
        name = self._names.of(key, hint)
        self._open[-1].calls[name] = None
        if name in self.functions:
            return name, None
        owner = "" if shared else self._open[-1].owner or name
        self._open.append(Definition(name, list(map(comment, comments)), owner))
        return name, self._open[-1]

    def _close(self) -> None:
        function = self._open.pop()
        self.functions[function.name] = function

    def in_print_order(self) -> list[Definition]:
        """The shared helpers by name, so that none moves with its first caller, and then the trees."""
        shared = [each for each in self.functions.values() if not each.owner]
        # In C++, a `choose` helper may call the other helpers, so it must follow them.
        shared.sort(key=lambda each: (each.name.startswith("choose_"), each.name))
        return shared + [each for each in self.functions.values() if each.owner]

    def variable(self, path: Path) -> str:
        """Such as `n0_1`, or `n0_Address` for the outputs of the ComplexPattern `Address` at operand 0."""
        steps = "".join(f"{step} " if step >= 0 else f" {self._binders[step]} " for step in path)
        return self._names.of(("variable", path), f"n{steps}")

    def arguments(self, bound: Sequence[Path], *others: str) -> str:
        """The argument list of a tree function."""
        return ", ".join(["s", "n", *others, *map(self.variable, bound)])

    @abstractmethod
    def name(self, kind: str, text: str) -> str:
        """An opcode, type, symbol, flag, instruction, question or callback, as a constant."""

    @abstractmethod
    def place(self, path: Path, scope: Scope, keep: bool = False) -> str:
        """An expression for the node at `path`. With `keep`, it may also assign the node to a variable."""

    @abstractmethod
    def integer(self, value: int) -> str: ...
    @abstractmethod
    def listed(self, items: Sequence[str]) -> str: ...
    @abstractmethod
    def spread(self, items: Sequence[str]) -> Sequence[str]: ...
    @abstractmethod
    def attempt(self, function: str, bound: Sequence[Path]) -> list[str]: ...
    @abstractmethod
    def branch(self, conditions: Sequence[str], then: list[str], otherwise: list[str]) -> list[str]: ...
    @abstractmethod
    def switch(self, test: Test, subject: str, cases: SwitchCases, scope: Scope) -> list[str]: ...
    @abstractmethod
    def statements(self, steps: Iterable[Assignment]) -> Iterator[str]: ...
    @abstractmethod
    def tree_function(self, function: Definition, bound: Sequence[Path], body: list[str]) -> None: ...
    @abstractmethod
    def term_function(self, function: Definition, places: Sequence[str], width: int) -> None: ...
    @abstractmethod
    def transfer_parameter(self, term: Term) -> str: ...
    @abstractmethod
    def transfer_function(self, function: Definition, results: list[str]) -> None: ...
