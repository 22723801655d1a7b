"""What C++ and Python spell differently, and the functions that are being written in one of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias

from patsel.codegen.expressions import Assignment, Syntax
from patsel.codegen.text import Identifiers, comment
from patsel.matcher.plan import Outcome, Path, Test
from patsel.matcher.tree import Block
from patsel.terms import Term

# The places that have a variable.
Scope: TypeAlias = set[Path]
Cases: TypeAlias = list[tuple[list[Outcome], Block]]


@dataclass
class Function:
    name: str
    comments: list[str]
    head: str = ""
    is_constant: bool = False  # Then `head` defines it, in each file that names it.
    is_deep: bool = False  # It starts far down in its patterns.
    body: list[str] = field(default_factory=list)
    calls: dict[str, None] = field(default_factory=dict)
    bound: dict[Path, None] = field(default_factory=dict)  # The places that its binders' tests fill.


def variable(path: Path) -> str:
    return "n" + "_".join(str(step) if step >= 0 else f"c{~step}" for step in path)


def indented(lines: Sequence[str], by: str) -> list[str]:
    return [by + line for line in lines]


class Dialect(ABC):
    syntax: ClassVar[Syntax]
    negation: ClassVar[str]
    end: ClassVar[str]  # Of a statement.

    def __init__(self) -> None:
        self.functions: dict[str, Function] = {}  # Each after those that it calls.
        self._names = Identifiers("")
        self._open = [Function("", [])]

    def _define(self, key: object, hint: str, comments: Sequence[str] = ()) -> tuple[str, Function | None]:
        """The function's name; and the function, if it is new, for the caller to fill and `_close`."""
        name = self._names.of(key, hint)
        self._open[-1].calls[name] = None
        if name in self.functions:
            return name, None
        self._open.append(Function(name, list(map(comment, comments))))
        return name, self._open[-1]

    def _close(self) -> None:
        function = self._open.pop()
        self.functions[function.name] = function

    @abstractmethod
    def name(self, kind: str, text: str) -> str:
        """An opcode, type, symbol, flag, instruction or callback, as a constant."""

    @abstractmethod
    def place(self, path: Path, scope: Scope, keep: bool = False) -> str:
        """With `keep`, the expression may also put the place in a variable."""

    @abstractmethod
    def binding(self, path: Path, call: str) -> str: ...
    @abstractmethod
    def count(self, place: str) -> str: ...
    @abstractmethod
    def answer(self, question: str) -> str: ...
    @abstractmethod
    def integer(self, value: int) -> str: ...
    @abstractmethod
    def listed(self, items: Sequence[str]) -> str: ...
    @abstractmethod
    def spread(self, items: Sequence[str]) -> Sequence[str]: ...
    @abstractmethod
    def found(self, vertex: str) -> str: ...
    @abstractmethod
    def assignment(self, name: str, value: str) -> str: ...
    @abstractmethod
    def forward(self, operand: str) -> str: ...
    @abstractmethod
    def attempt(self, function: str, bound: Sequence[Path]) -> list[str]: ...
    @abstractmethod
    def branch(self, conditions: Sequence[str], then: list[str], otherwise: list[str]) -> list[str]: ...
    @abstractmethod
    def switch(self, test: Test, subject: str, cases: Cases, scope: Scope) -> list[str]: ...
    @abstractmethod
    def tree_function(
        self, function: Function, bound: Sequence[Path], body: list[str], fails: bool
    ) -> None: ...
    @abstractmethod
    def term_function(
        self, function: Function, places: Sequence[str], steps: list[Assignment], result: str, width: int
    ) -> None: ...
    @abstractmethod
    def transfer_parameter(self, term: Term) -> str: ...
    @abstractmethod
    def transfer_function(self, function: Function, steps: list[Assignment], results: list[str]) -> None: ...
