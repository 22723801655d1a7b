"""Typed expressions whose names are already resolved, and the frames that they are evaluated in.

A frame is a list: the record (or None), the frame above, then one slot for each variable. Above a class's
or a multiclass's frame is its caller's; above any other is the frame of the enclosing statement.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from patsel.tablegen.convert import conversion
from patsel.tablegen.types import DAG, INT, STRING, UNSET, Type, bits, converts, is_a
from patsel.tablegen.values import Bits, Dag, Unresolved

Frame = list[Any]
Run = Callable[[Frame], Any]

# What an expression depends on. With none of these it has the same value in every frame.
USES_SLOTS = 1
USES_RECORD = 2
USES_NAME = 4  # A multiclass's NAME.
# Each variable of `!foreach` and its kin has a flag of its own, from this one up.
FIRST_LOCAL = 8


class Expr:
    """`op` says what `detail` holds.

    const: the value. var: (Variable, frames to go up). field, access: the field's name. local: a Local.
    call: an Operator. dag: (name, names, place). foreach, filter, sort, foldl: Locals. instance: an Instance.
    lift: frames to go up. inherited: the parents to go down through. inner: the field's name.
    name, list, if, cond: nothing.
    """

    __slots__ = ("args", "detail", "op", "run", "type", "uses")

    def __init__(
        self, op: str, type: Type, detail: Any = None, args: tuple["Expr", ...] = (), uses: int = 0
    ) -> None:
        self.op = op
        self.type = type
        self.detail = detail
        self.args = args
        for arg in args:
            uses |= arg.uses
        self.uses: int = uses
        self.run: Run | None = None


class Operator(NamedTuple):
    """A function of the operands' values, and how to write it around them if it can't be applied."""

    function: Callable[..., Any]
    prefix: str
    separator: str = ", "
    suffix: str = ")"


class Thunk:
    """A slot that isn't computed yet: a given argument in the caller's frame, all else in its own."""

    __slots__ = ("expr", "own")

    def __init__(self, expr: Expr, own: bool) -> None:
        self.expr = expr
        self.own = own


class Exposure(NamedTuple):
    """A loop that a variable is used in, and the variables that its list depends on. See `captures`."""

    name: str
    position: int
    sources: frozenset["Variable"]


class QueryCounter(Protocol):
    doubts: int  # See `Session.doubts`.


class Variable:
    """A template argument, a `defvar` or the variable of a `foreach` statement."""

    __slots__ = ("clock", "exposures", "is_loop", "level", "name", "reads", "slot", "type", "uses", "value")

    def __init__(
        self, name: str, type: Type, level: int, slot: int, clock: QueryCounter | None, uses: int = 0
    ) -> None:
        self.name = name
        self.type = type
        self.level = level
        self.slot = slot
        # The session, if several records share the slot. See `Session.doubts`.
        self.clock = clock
        self.uses = USES_SLOTS | uses
        self.is_loop = False
        # What a `defvar` stands for.
        self.value: Expr | None = None
        self.exposures: tuple[Exposure, ...] = ()
        self.reads: dict[int, Expr] = {}

    def read(self, level: int) -> Expr:
        expr = self.reads.get(level)
        if expr is None:
            expr = self.reads[level] = Expr("var", self.type, (self, level - self.level), (), self.uses)
        return expr


class Local:
    """A variable of `!foreach` or its kin. Nothing that reads it is put off, so one cell does."""

    __slots__ = ("name", "value")

    def __init__(self, name: str) -> None:
        self.name = name
        self.value: Any = None


def constant(value: Any, static: Type) -> Expr:
    """A constant has the type of its value, which may say more than the expression that gave it."""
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
    return Expr("call", target, Operator(convert, f"!cast<{target}>("), (expr,))


NOTHING = Expr("const", UNSET)
