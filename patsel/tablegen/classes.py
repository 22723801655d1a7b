"""Classes and the bodies of defs, and the expression that sets each of their fields.

A field's `Origin` is looked up on first use, and cached for all records of the body.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct

from patsel.tablegen import limits
from patsel.tablegen.aggregates import con, listconcat
from patsel.tablegen.convert import Conversion, conversion, finalizer
from patsel.tablegen.expr import (
    USES_SLOTS,
    Expr,
    Frame,
    Operator,
    Thunk,
    Variable,
    coerce,
    constant,
    operation,
)
from patsel.tablegen.operators import strconcat
from patsel.tablegen.types import UNSET, Field, RecordType, Type, bits
from patsel.tablegen.values import EvalError, Unresolved, show


class Origin:
    """The expression that sets a field. `path` lists the parents that lead to the expression's frame."""

    __slots__ = ("expr", "finalize", "known", "path", "pieces", "position")

    def __init__(
        self,
        expr: Expr,
        position: int,
        finalize: Conversion | None,
        path: tuple["Parent", ...] = (),
        pieces: tuple[tuple[tuple[int, ...], "Origin"], ...] = (),
    ) -> None:
        if finalize and expr.op == "const":
            try:
                value = finalize(expr.detail)
                expr, finalize = expr if value is expr.detail else Expr("const", expr.type, value), None
            except Unresolved:
                pass  # Reported later, and only for a record that doesn't override the value.
        self.expr = expr
        self.position = position
        self.finalize = finalize
        self.path = path
        # The `let`s that set slices of a `bits` field, in order.
        self.pieces = pieces
        self.known = expr.op == "const" and not finalize and not pieces

    def through(self, parent: "Parent") -> "Origin":
        """Return this origin as seen from a body that inherits from `parent`."""
        expr, path, pieces = self.expr, self.path, self.pieces
        if pieces:
            pieces = tuple([(indices, piece.through(parent)) for indices, piece in pieces])
        elif not expr.uses & USES_SLOTS:
            return self
        if expr.op == "var" and not path:
            # Most fields just forward a template argument. Substituting it here saves a frame per record.
            given = parent.frame[expr.detail[0].slot]
            if type(given) is not Thunk:
                return Origin(constant(given, expr.type), self.position, self.finalize, (), pieces)
            if not given.own:
                return Origin(given.expr, self.position, self.finalize, (), pieces)
        path = (parent, *path) if expr.uses & USES_SLOTS else ()
        return Origin(expr, self.position, self.finalize, path, pieces)


# The base value of a bit-slice `let` around a `defm`: the other bits come from the layer below.
INNER = Expr("inner", UNSET)


class Assertion(NamedTuple):
    """An `assert`, or without a condition a `dump`."""

    condition: Expr | None
    message: Expr
    position: int
    path: tuple["Parent", ...] = ()


class Parent(Struct, eq=False):
    """A superclass reference, `: Class<args>`. Its `frame` is copied into `slot` of the child's frame."""

    body: "Body"
    frame: Frame
    position: int
    slot: int


class Body:
    """The parents, declarations and `let`s of a class or a def, or those that a `defm` adds."""

    __slots__ = ("checks", "frame", "origins", "owns_fields", "parents", "position", "type")

    def __init__(self, type: RecordType, position: int) -> None:
        self.type = type
        self.position = position
        self.frame: Frame = [None, None]
        self.parents: tuple[Parent, ...] = ()
        self.origins: dict[str, Origin] = {}
        self.checks: tuple[Assertion, ...] = ()
        self.owns_fields = False

    def origin(self, name: str) -> Origin | None:
        origin = self.origins.get(name)
        if origin is not None:
            return origin
        for parent in reversed(self.parents):
            inherited = parent.body.type.fields.get(name)
            if inherited and (origin := parent.body.origins.get(name) or parent.body.origin(name)):
                if not origin.known:
                    origin = origin.through(parent)
                if inherited.type is not (own := self.type.fields[name].type):
                    origin = _retyped(origin, name, inherited.type, own)
                self.origins[name] = origin
                return origin
        return None

    def inherit(self, parent: Parent, known: "InheritanceCache") -> None:
        """Add a superclass. Defs with the same parents share one type through `known`; classes don't."""
        before, added = self.type, parent.body.type
        step = known.get((before, parent.body))
        if step is None:
            if added.name in before.ancestors:
                raise EvalError(f"'{added.name}' is already a superclass here")
            if len(before.supers) + len(added.supers) >= limits.SUPERCLASSES:
                raise EvalError(f"a record has more than {limits.SUPERCLASSES:,} superclasses")
            own, inherited = before.fields, added.fields
            clashes = [
                name for name in own.keys() & inherited.keys() if own[name].type is not inherited[name].type
            ]
            step = (before if before.name else before.copy(), sorted(clashes))
            step[0].inherit(added)
            if not before.name:
                known[before, parent.body] = step
        self.type = step[0]
        self.parents += (parent,)
        self.frame.append(None)
        if parent.body.checks:
            self.checks += tuple([check._replace(path=(parent, *check.path)) for check in parent.body.checks])
        if step[1]:
            for name in step[1]:
                self.origin(name)
            self.origins.clear()

    def declare(self, name: str, field: Field) -> Type:
        """Add a field and return its type. A redeclared field keeps its first type."""
        if name not in self.type.fields:
            if not self.owns_fields:
                self.type = self.type if self.type.name else self.type.copy()
                self.type.fields = dict(self.type.fields)
                self.owns_fields = True
            self.type.fields[name] = field
        return self.type.fields[name].type

    def assign(self, let: "Let", level: int) -> None:
        """Apply a `let` to a body whose frame is at `level`."""
        field = self.type.fields.get(let.name)
        if field is None:
            raise EvalError(f"there is no field '{let.name}' to set")
        origin = let.origins.get((field.type, level)) or let.origin(field.type, level)
        if let.mode:
            origin = _extended(self.origin(let.name), origin, let, field.type)
        elif let.indices:
            base = self.origin(let.name) or Origin(INNER, let.position, None)
            pieces = (*base.pieces, (let.indices, origin))
            origin = Origin(base.expr, let.position, base.finalize, base.path, pieces)
        self.origins[let.name] = origin


InheritanceCache = dict[tuple[RecordType, Body], tuple[RecordType, list[str]]]


def _retyped(origin: Origin, name: str, source: Type, target: Type) -> Origin:
    """Convert a field's value where a later parent declares it with another type than the first did."""
    if origin.pieces or (expr := coerce(origin.expr, source)) is None or coerce(expr, target) is None:
        raise EvalError(f"field '{name}' is declared as '{source}' here, but was declared as '{target}'")
    first, then = origin.finalize or (lambda value: value), conversion(target)
    convert = Operator(lambda value: then(first(value)), f"!cast<{target}>(")
    return Origin(
        operation("call", target, convert, (origin.expr,)), origin.position, finalizer(target), origin.path
    )


_JOINS: dict[str, tuple[Callable[..., Any], str]] = {
    "list": (listconcat, "!listconcat("),
    "string": (strconcat, "!strconcat("),
    "dag": (con, "!con("),
}


def _extended(base: Origin | None, added: Origin, let: "Let", type: Type) -> Origin:
    """Apply `let append` or `let prepend`. Without `base`, the old value comes from the layer below."""
    if base and base.known and base.expr.detail is None:
        return added
    if type.kind not in _JOINS:
        raise EvalError(f"can't {let.mode} to field '{let.name}': a '{type}' is no list, string or dag")
    join, spelling = _JOINS[type.kind]
    if base is None:
        earlier = Expr("inner", type, let.name, USES_SLOTS)
    else:
        earlier = operation("inherited", type, base.path, (base.expr,)) if base.path else base.expr
    if let.mode == "append":
        operator = Operator(lambda old, new: new if old is None else join(old, new), spelling)
        args = (earlier, added.expr)
    else:
        operator = Operator(lambda new, old: new if old is None else join(new, old), spelling)
        args = (added.expr, earlier)
    return Origin(operation("call", type, operator, args), let.position, finalizer(type))


class Let(Struct, eq=False):
    """`name = expr` or `name{indices} = expr`, whose expression belongs in the frame at `level`."""

    name: str
    indices: tuple[int, ...]
    expr: Expr
    level: int
    position: int
    mode: str = ""  # "append" or "prepend", if it adds to the field's value.
    origins: dict[tuple[Type, int], Origin] = {}

    def origin(self, target: Type, level: int) -> Origin:
        wanted = self._range_type(target) if self.indices else target
        if self.expr.op == "field" and self.expr.detail == self.name and not self.indices:
            raise EvalError(f"field '{self.name}' is set to itself")
        expr = coerce(self.expr, wanted)
        if expr is None:
            raise EvalError(f"field '{self.name}' needs type '{wanted}', but {describe(self.expr)}")
        if level != self.level and expr.uses & USES_SLOTS:
            expr = operation("lift", expr.type, level - self.level, (expr,))
        origin = self.origins[target, level] = Origin(expr, self.position, finalizer(wanted))
        return origin

    def _range_type(self, target: Type) -> Type:
        if target.kind != "bits":
            raise EvalError(f"field '{self.name}' is of type '{target}', so it has no bits to set")
        if max(self.indices) >= target.width:
            raise EvalError(f"field '{self.name}' is a '{target}', so it has no bit {max(self.indices)}")
        if len(set(self.indices)) < len(self.indices):
            raise EvalError(f"a bit of field '{self.name}' is set twice")
        return bits(len(self.indices))


def describe(expr: Expr) -> str:
    text = show(expr.detail) if expr.op == "const" else ""
    subject = text if 0 < len(text) <= 60 else "the value"
    if isinstance(expr.type, RecordType) and not expr.type.required:
        return f"{subject} is a record of no class"
    return f"{subject} is of type '{expr.type}'"


class Template:
    """A class or a multiclass: its parameters, and a frame that holds their defaults."""

    def __init__(self, name: str, position: int, frame: Frame) -> None:
        self.name = name
        self.position = position
        self.frame = frame
        self.parameters: dict[str, Variable] = {}
        self.required: list[Variable] = []
        # The classes of the `Class<args>` values that using this template may create.
        self.instantiates: set[Class] = set()


class Class(Template):
    def __init__(self, type: RecordType, position: int) -> None:
        self.body = Body(type, position)
        super().__init__(type.name, position, self.body.frame)
        self.complete = False
        self.shape: Any = None
        # Whether a field uses `!exists` or `!instances`, so that it matters when an instance is created.
        self.queries_records = False
        # The `Class<args>` values made so far, by argument names and then by argument values.
        self.instances: dict[tuple[Any, ...], dict[tuple[Any, ...], Any]] = {}

    @property
    def is_empty(self) -> bool:
        """Whether the class is only forward-declared, and so may be defined later."""
        return not (self.parameters or self.body.parents or self.body.type.fields or self.body.checks)
