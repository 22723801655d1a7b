"""The state of one symbolic execution.

Both arms of a branch are executed, each under its own path condition, `live`. A requirement or an assignment
applies only under the current path condition. Values that can't be merged need a `Search`, which runs the
code again for each way of settling them.
"""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec.structs import replace

from patsel.cxx.definitions import Definition
from patsel.cxx.environment import SnippetContext
from patsel.cxx.facts import Site
from patsel.cxx.program import Scope
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import (
    Choice,
    CxxType,
    CxxValue,
    Int,
    Items,
    Place,
    Query,
    SDValue,
    Untranslatable,
    Variable,
    describe,
    merge,
)
from patsel.terms import FALSE, TRUE, Op, Term
from patsel.terms.conjunctions import conjuncts

MAX_STEPS = 20_000
_REMEMBERED = 3  # Of a variable's earlier assignments.


class Search(Protocol):
    def fork(self, condition: Term, given: Term = TRUE) -> bool:
        """Whether the condition holds on this run, wherever `given` does."""


class Calls(Protocol):
    def call(
        self, run: "Run", body: Syntax, type: CxxType, execute: Callable[[Syntax, CxxType], CxxValue]
    ) -> CxxValue:
        """Has the result and the effects of `execute(body, type)`."""


class Stopped(Exception):
    """This run of a search can't go on. Unless it `crashes`, the fault is that patsel can't read the C++."""

    def __init__(self, reason: str, site: Site, crashes: bool, stack: Sequence[Definition]) -> None:
        super().__init__(reason)
        self.site, self.crashes, self.stack = site, crashes, stack


def out_of_steps() -> Untranslatable:
    return Untranslatable(f"the C++ takes more than {MAX_STEPS} steps")


class Excluded(Stopped):
    """This run of a search is on a DAG that no rule gives to the C++. The message is that assumption."""


class Frame:
    """One call of a function."""

    __slots__ = (
        "borrowed",
        "broken",
        "caller",
        "continued",
        "definition",
        "depth",
        "result",
        "returns",
        "scope",
        "this",
        "variables",
    )

    def __init__(
        self, scope: Scope, this: Query | None, caller: "Frame | None", definition: Definition | None
    ) -> None:
        self.scope, self.this, self.caller, self.definition = scope, this, caller, definition
        self.depth: int = caller.depth + 1 if caller else 0
        self.variables: list[dict[str, Place]] = [{}]  # For each open block, all that is visible in it.
        # Among a lambda's captures, each reference to a local variable, with the call that has that.
        self.borrowed: dict[str, Frame] = {}
        self.result: CxxType = "void"
        # The paths that have left the function, and the innermost loop or switch.
        self.returns: list[tuple[Term, CxxValue]] = []
        self.broken: Term | None = None
        self.continued: Term | None = None

    def open_block(self) -> None:
        self.variables.append(self.variables[-1].copy())

    def stack(self) -> Iterator["Frame"]:
        """This call, then those that are waiting for it."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller

    def owns(self, variable: Variable) -> bool:
        """Whether the variable ends with this call. One that stands for a reference may not."""
        callers = (block for frame in self.stack() if frame is not self for block in frame.variables)
        is_callers = any(place.variable is variable for block in callers for place in block.values())
        return not (is_callers or variable.is_copy)


class Run:
    def __init__(
        self,
        context: SnippetContext,
        search: Search | None = None,
        calls: Calls | None = None,
        release: bool = False,
    ) -> None:
        """With `release`, and in a search, assertions don't make the C++ undefined."""
        self.release = release or search is not None
        self.context = context
        self.search = search
        self.calls = calls
        self.live = TRUE
        self.defined = TRUE
        self.assumptions: set[str] = set()
        program = context.environment.program
        self.frame = Frame(program.home, program.selector, None, None)
        # Identifies the current branch. A variable declared in it can be assigned without testing `live`.
        self.region = object()
        self.asserting = False  # Inside an `assert`, which a release build leaves out.
        self.steps = 0
        self.line = 0  # Of the statement that is being executed.
        self.unread: set[str] = set()  # The back end's functions that were taken on trust.
        self.made: list[SDValue] = []  # The generic nodes that the C++ has made.
        self.entered: dict[Definition, Syntax] = {}  # The body of each function that was called.
        self.executed: set[object] = set()  # Statements, and operands that only some paths evaluate.
        self.branches: list[tuple[Site, Term]] = []  # Each `if` that a search entered, and its condition.
        self.accesses: list[tuple[Variable, bool]] | None = None  # Reads and writes, while they are watched.

    def adopt(self, other: "Run") -> None:
        """Take over what a run of a part of this one has noted."""
        self.note(other.assumptions, other.unread, other.entered, other.executed)

    def note(
        self,
        assumptions: Iterable[str],
        unread: Iterable[str],
        entered: Mapping[Definition, Syntax],
        executed: Iterable[object],
    ) -> None:
        self.assumptions.update(assumptions)
        self.unread.update(unread)
        self.entered.update(entered)
        self.executed.update(executed)

    def site(self, text: str = "") -> Site:
        frame: Frame | None = self.frame
        while frame and not (frame.definition and frame.definition.file):
            frame = frame.caller
        if frame is None or frame.definition is None:
            return Site("", 0, text)
        return Site(frame.definition.file, self.line if frame is self.frame else frame.definition.line, text)

    def stop(self, reason: str, crashes: bool) -> Stopped:
        stack, frame = [], self.frame
        while frame.caller:
            stack += [frame.definition] if frame.definition else []
            frame = frame.caller
        return Stopped(reason, self.site(), crashes, stack)

    def require(self, condition: Term, fault: str = "has undefined behaviour") -> None:
        """Record that the behaviour is undefined unless `condition` holds."""
        if condition is TRUE:
            return
        if self.search is None or condition is not FALSE:
            self.defined &= ~self.live | condition
        elif self.search.fork(self.live):
            raise self.stop(fault, crashes=True)

    def expect(self, condition: Term, fault: str = "") -> None:
        """An assertion. A search goes on as a release build does, or a wrong edit could hide behind it.

        It stops only where the shape of the DAG fails one that the back end wrote, which `fault` describes.
        """
        if not self.release:
            self.require(condition)
        elif condition is FALSE and fault:
            self.require(FALSE, fault)

    @contextlib.contextmanager
    def only_if(self, condition: Term) -> Iterator[None]:
        """Execute something on those of the live paths where `condition` holds."""
        live, region = self.live, self.region
        if condition is not TRUE:
            self.live, self.region = live & condition, object()
        yield
        self.live, self.region = live, region

    def is_known(self, condition: Term) -> bool:
        return _implies(self.live, condition)

    def decide(self, condition: Term, what: str) -> bool:
        if condition.is_const:
            return condition is TRUE
        known = conjunct_set(self.live)
        if known >= conjunct_set(condition):
            return True
        if known >= conjunct_set(~condition):
            return False
        if self.search is None:
            raise Untranslatable(f"can't follow {what}")
        return self.search.fork(condition, self.live)

    def pick(self, value: CxxValue) -> CxxValue:
        while type(value) is Choice:
            what = "" if self.search else f"a choice between {describe(value.then)} and a different one"
            value = value.then if self.decide(value.condition, what) else value.otherwise
        return value

    def declare(self, name: str, type: CxxType, value: CxxValue | None) -> Place:
        place = Place(Variable(type, value, self.region, FALSE if value is None else TRUE))
        self.frame.variables[-1][name] = place
        return place

    def find(self, name: str) -> Place | None:
        return self.frame.variables[-1].get(name)

    def variables(self) -> Iterator[Variable]:
        """Those of every call in progress."""
        frame: Frame | None = self.frame
        while frame:
            yield from (place.variable for block in frame.variables for place in block.values())
            frame = frame.caller

    def items(self, value: CxxValue | None, index: int | None = None) -> Items:
        """The list that a value is, which must have this index."""
        value = value and self.pick(value)
        if not isinstance(value, Items):
            raise Untranslatable(f"{describe(value) if value else 'a variable with no value'} is not a list")
        if index is not None and not 0 <= index < len(value.values):
            self.require(FALSE, "reads or writes past the end of a list")
            raise Untranslatable(f"a list of {len(value.values)} has no element {index}")
        return value

    def read(self, name: str, place: Place) -> CxxValue:
        variable = place.variable
        if (value := variable.value) is None:
            raise Untranslatable(f"`{name}` is read before it has a value")
        if self.accesses is not None:
            self.accesses.append((variable, False))
        if variable.sources and any(source.value != then for source, then in variable.sources):
            raise Untranslatable(f"`{name}` may refer to a variable that has changed since")
        for where, known in () if place.indices else variable.latest:
            if known and _implies(self.live, where):
                return known
            if _held(self.live).isdisjoint(_negated(where)):
                break
        if variable.assigned is not TRUE:
            self.require(variable.assigned)
        for index in place.indices:
            value = self.items(value, index).values[index]
        return self.pick(value) if type(value) is Choice else value

    def write(self, place: Place, value: CxxValue) -> None:
        variable = place.variable
        if variable.is_copy:
            raise Untranslatable(
                "assigns through a reference to what isn't a variable or a fixed element of one"
            )
        if self.accesses is not None:
            self.accesses.append((variable, True))
        if place.indices:
            value = self._with_element(variable.value, place.indices, value)
        where = TRUE if variable.region is self.region or variable.region is self.live else self.live
        before = _constant(variable.value) if variable.assigned is TRUE else None
        earlier = ((TRUE, before),) if before else variable.latest[:_REMEMBERED]
        latest = ((where, _constant(value)), *earlier)
        variable.latest = latest if where is not TRUE and any(each for _, each in latest) else ()
        variable.value = value if variable.value is None else merge(where, value, variable.value)
        if variable.assigned is not TRUE:
            variable.assigned |= where

    def _with_element(self, whole: CxxValue | None, indices: tuple[int, ...], value: CxxValue) -> CxxValue:
        if not indices:
            return value
        items = self.items(whole, indices[0])
        values = list(items.values)
        values[indices[0]] = self._with_element(values[indices[0]], indices[1:], value)
        return replace(items, values=tuple(values))


def _constant(value: CxxValue | None) -> Int | None:
    return value if type(value) is Int and value.term.is_const else None


def _implies(live: Term, condition: Term) -> bool:
    return condition is TRUE or live is condition or _held(live) >= conjunct_set(condition)


@functools.lru_cache(maxsize=1 << 14)
def conjunct_set(condition: Term) -> frozenset[Term]:
    return frozenset(conjuncts(condition))


@functools.lru_cache(maxsize=4096)
def _negated(condition: Term) -> list[Term]:
    return [~each for each in conjunct_set(condition)]


@functools.lru_cache(maxsize=4096)
def _held(live: Term, depth: int = 6) -> frozenset[Term]:
    """The conditions that a path condition's form shows: its conjuncts, and those of all paths that join."""
    parts = conjunct_set(live)
    joined = (each for each in parts if depth and each.op is Op.OR)
    return parts.union(
        *(frozenset.intersection(*(_held(arm, depth - 1) for arm in each.args)) for each in joined)
    )
