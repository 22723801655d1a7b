"""The state of a snippet that is being run on terms.

Both arms of a branch run, each under its own `live`, so a requirement or an assignment counts only on
the paths that reach it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from patsel.cxx.shapes import SnippetContext
from patsel.cxx.values import IntType, Untranslatable, Value, merge
from patsel.terms import FALSE, TRUE, Term

MAX_STEPS = 20_000


class Variable(Struct, eq=False):
    type: IntType | str
    value: Value | None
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
        # Changes at each branch. Every path that can still read a variable of this region is live.
        self.region = object()
        self._steps = 0

    def step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise Untranslatable(f"the C++ takes more than {MAX_STEPS} steps")

    def require(self, condition: Term) -> None:
        """Behaviour is undefined, or an assertion fails, unless this holds."""
        self.defined &= ~self.live | condition

    @contextmanager
    def scope(self, live: Term | None = None) -> Iterator[None]:
        """A block; with `live`, one that only those paths enter. The caller then sets who goes on."""
        region = self.region
        if live is not None:
            self.live, self.region = live, object()
        self.scopes.append({})
        yield
        self.scopes.pop()
        self.region = region

    @contextmanager
    def only_if(self, condition: Term) -> Iterator[None]:
        """An operand that is evaluated conditionally."""
        live = self.live
        with self.scope(live & condition):
            yield
        self.live = live

    def declare(self, name: str, type: IntType | str, value: Value | None) -> Variable:
        variable = self.scopes[-1][name] = Variable(
            type, value, self.region, FALSE if value is None else TRUE
        )
        return variable

    def find(self, name: str) -> Variable | None:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def read(self, name: str, variable: Variable) -> Value:
        if variable.value is None:
            raise Untranslatable(f"`{name}` is read before it has a value")
        self.require(variable.assigned)
        return variable.value

    def write(self, name: str, variable: Variable, value: Value) -> None:
        if variable.aliased:
            raise Untranslatable(f"`{name}` is changed while a reference may share it")
        where = TRUE if variable.region is self.region else self.live
        variable.value = value if variable.value is None else merge(where, value, variable.value)
        variable.assigned |= where
