"""The state of one symbolic execution of a snippet.

Both arms of a branch are executed, each under its own path condition, `live`. A requirement or an assignment
applies only under the current path condition.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from patsel.cxx.shapes import SnippetContext
from patsel.cxx.values import CxxValue, IntType, Untranslatable, merge
from patsel.terms import FALSE, TRUE, Term

MAX_STEPS = 20_000


class Variable(Struct, eq=False):
    type: IntType | str
    value: CxxValue | None
    region: object
    assigned: Term = TRUE
    # A reference is modelled as a copy, so neither it nor what it may refer to can change.
    aliased: bool = False


class Run:
    def __init__(self, context: SnippetContext) -> None:
        self.context = context
        self.live = TRUE
        self.defined = TRUE
        self.assumptions: set[str] = set()
        self.scopes: list[dict[str, Variable]] = [{}]
        # Identifies the current branch. A variable declared in it can be assigned without testing `live`.
        self.region = object()
        self._steps = 0

    def step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise Untranslatable(f"the C++ takes more than {MAX_STEPS} steps")

    def require(self, condition: Term) -> None:
        """Record that the behaviour is undefined, or an assertion fails, unless `condition` holds."""
        self.defined &= ~self.live | condition

    @contextmanager
    def scope(self, live: Term | None = None) -> Iterator[None]:
        """Enter a block, or a branch with the path condition `live`, which the caller must then reset."""
        region = self.region
        if live is not None:
            self.live, self.region = live, object()
        self.scopes.append({})
        yield
        self.scopes.pop()
        self.region = region

    @contextmanager
    def only_if(self, condition: Term) -> Iterator[None]:
        """Enter an operand that is evaluated only if `condition` holds, as in `&&` or `?:`."""
        live = self.live
        with self.scope(live & condition):
            yield
        self.live = live

    def declare(self, name: str, type: IntType | str, value: CxxValue | None) -> Variable:
        variable = self.scopes[-1][name] = Variable(
            type, value, self.region, FALSE if value is None else TRUE
        )
        return variable

    def find(self, name: str) -> Variable | None:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def read(self, name: str, variable: Variable) -> CxxValue:
        if variable.value is None:
            raise Untranslatable(f"`{name}` is read before it has a value")
        self.require(variable.assigned)
        return variable.value

    def write(self, name: str, variable: Variable, value: CxxValue) -> None:
        if variable.aliased:
            raise Untranslatable(f"`{name}` is changed while a reference may share it")
        where = TRUE if variable.region is self.region else self.live
        variable.value = value if variable.value is None else merge(where, value, variable.value)
        variable.assigned |= where
