"""Typed expressions whose names are already resolved, and the frames that they are evaluated in.

A frame is a list: the record (or None), the frame above, then one slot for each variable. Above a class's
or a multiclass's frame is its caller's; above any other is the frame of the enclosing statement.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from msgspec import Struct

from patsel.tablegen.convert import conversion
from patsel.tablegen.types import DAG, INT, STRING, UNSET, Type, bits, converts, is_a
from patsel.tablegen.values import Bits, Dag, Unresolved

Frame = list[Any]
Closure = Callable[[Frame], Any]

# Flags for `Expr.uses`. An expression with none of them has the same value in every frame.
USES_SLOTS = 1
USES_RECORD = 2
USES_NAME = 4  # A multiclass's NAME.
# Each nesting level of `!foreach`, `!filter`, `!sort` and `!foldl` has a flag, from this one up.
FIRST_LOCAL = 8


class Expr(Struct, eq=False):
    """`op` says what `detail` holds.

    const: the value. var: (Variable, frames to go up). field, access: the field's name. local: a Local.
    call: an Operator. dag: (name, names, place). foreach, filter, sort, foldl: Locals. instance: an Instance.
    lift: frames to go up. inherited: the parents to go down through. inner: the field's name.
    name, list, if, cond: nothing.
    """

    op: str
    type: Type
    detail: Any = None
    uses: int = 0
    args: "tuple[Expr, ...]" = ()
    run: Closure | None = None


def operation(op: str, type: Type, detail: Any, args: tuple[Expr, ...]) -> Expr:
    """An expression with operands. It uses all that they use."""
    uses = 0
    for arg in args:
        uses |= arg.uses
    return Expr(op, type, detail, uses, args)


class Operator(NamedTuple):
    """A function of the operands' values, and the text to print around them if they stay unresolved."""

    function: Callable[..., Any]
    prefix: str
    separator: str = ", "
    suffix: str = ")"


class Thunk(Struct, eq=False):
    """A slot not yet computed. It is evaluated in its own frame if `own`, and else in the caller's."""

    expr: Expr
    own: bool


class CapturingLoop(NamedTuple):
    """A loop that uses a variable, and the variables that the loop's list reads. See `parse.captures`."""

    name: str
    position: int
    sources: frozenset["Variable"]


class QueryCounter(Protocol):
    record_queries: int  # See `Session.record_queries`.


@dataclass(slots=True, eq=False)
class Variable:
    """A template argument, a `defvar` or the variable of a `foreach` statement."""

    name: str
    type: Type
    level: int
    slot: int
    counter: QueryCounter | None  # Set if several records share the slot.
    uses: int = 0
    is_loop: bool = False
    value: Expr | None = None  # The expression of a `defvar`.
    used_in_loops: tuple[CapturingLoop, ...] = ()
    reads: dict[int, Expr] = field(default_factory=dict)

    def read(self, level: int) -> Expr:
        expr = self.reads.get(level)
        if expr is None:
            uses = USES_SLOTS | self.uses
            expr = self.reads[level] = Expr("var", self.type, (self, level - self.level), uses)
        return expr


@dataclass(slots=True, eq=False)
class Local:
    """The variable of an operator like `!foreach`. It is never read lazily, so one mutable cell is enough."""

    name: str
    value: Any = None


def constant(value: Any, static: Type) -> Expr:
    """Return a constant typed by its value, which may be more precise than the `static` type."""
    kind = type(value)
    if kind is int:
        static = static if static.kind == "bit" else INT
    elif kind is Bits:
        static = bits(value.width)
    elif kind is Dag:
        static = DAG
    elif value is None:
        static = UNSET
    elif kind is not tuple:
        static = STRING if isinstance(value, str) else value.type
    return Expr("const", static, value)


def coerce(expr: Expr, target: Type) -> Expr | None:
    """The expression as a value of `target`, or None if its type doesn't convert."""
    if expr.type is target or is_a(expr.type, target):
        return expr
    convert = conversion(target)
    if expr.op == "const":
        try:
            return constant(convert(expr.detail), target)
        except Unresolved:
            pass
    if not converts(expr.type, target):
        return None
    return operation("call", target, Operator(convert, f"!cast<{target}>("), (expr,))


NOTHING = Expr("const", UNSET)
