"""Classes and the bodies of defs: where each field's value comes from.

That is worked out once for a body, and only for the fields that somebody asks for.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from patsel.tablegen import limits
from patsel.tablegen.aggregates import con, listconcat
from patsel.tablegen.convert import Conversion, conversion, settlement
from patsel.tablegen.expr import USES_SLOTS, Expr, Frame, Operator, Thunk, Variable, coerce, constant
from patsel.tablegen.operators import strconcat
from patsel.tablegen.types import UNSET, Field, RecordType, Type, bits
from patsel.tablegen.values import Failure, Unresolved, show


class Origin:
    """An expression, and the parents to go through to reach the frame that it belongs in."""

    __slots__ = ("expr", "known", "path", "pieces", "position", "settle")

    def __init__(
        self,
        expr: Expr,
        position: int,
        settle: Conversion | None,
        path: tuple["Parent", ...] = (),
        pieces: tuple[tuple[tuple[int, ...], "Origin"], ...] = (),
    ) -> None:
        if settle and expr.op == "const":
            try:
                value = settle(expr.detail)
                expr, settle = expr if value is expr.detail else Expr("const", expr.type, value), None
            except Unresolved:
                pass  # An error only for a record that keeps this value.
        self.expr = expr
        self.position = position
        self.settle = settle
        self.path = path
        # The `let`s of some of its bits, in order.
        self.pieces = pieces
        self.known = expr.op == "const" and not settle and not pieces

    def through(self, parent: "Parent") -> "Origin":
        """The same origin, seen from a body that has `parent`."""
        expr, path, pieces = self.expr, self.path, self.pieces
        if pieces:
            pieces = tuple([(indices, piece.through(parent)) for indices, piece in pieces])
        elif not expr.uses & USES_SLOTS:
            return self
        if expr.op == "var" and not path:
            # Most fields only pass an argument on. Following it here saves every record the frames.
            given = parent.frame[expr.detail[0].slot]
            if type(given) is not Thunk:
                return Origin(constant(given, expr.type), self.position, self.settle, (), pieces)
            if not given.own:
                return Origin(given.expr, self.position, self.settle, (), pieces)
        path = (parent, *path) if expr.uses & USES_SLOTS else ()
        return Origin(expr, self.position, self.settle, path, pieces)


# The base of a `let` on some bits, outside a `defm`: the other bits are whatever the def made them.
INNER = Expr("inner", UNSET)


class Check(NamedTuple):
    """An `assert`, or without a condition a `dump`."""

    condition: Expr | None
    message: Expr
    position: int
    path: tuple["Parent", ...] = ()


class Parent:
    """`Class<args>` after a colon. `frame` is what its frames start as; `slot` keeps one in the child's."""

    __slots__ = ("body", "frame", "position", "slot")

    def __init__(self, body: "Body", frame: Frame, position: int, slot: int) -> None:
        self.body = body
        self.frame = frame
        self.position = position
        self.slot = slot


class Body:
    """The parents, declarations and `let`s of a class or a def, or those that a `defm` adds."""

    __slots__ = ("checks", "frame", "origins", "owns_fields", "parents", "position", "type")

    def __init__(self, type: RecordType, position: int) -> None:
        self.type = type
        self.position = position
        self.frame: Frame = [None, None]
        self.parents: tuple[Parent, ...] = ()
        self.origins: dict[str, Origin] = {}
        self.checks: tuple[Check, ...] = ()
        self.owns_fields = False

    def origin(self, name: str) -> Origin | None:
        origin = self.origins.get(name)
        if origin is not None:
            return origin
        for parent in reversed(self.parents):
            theirs = parent.body.type.fields.get(name)
            if theirs and (origin := parent.body.origins.get(name) or parent.body.origin(name)):
                if not origin.known:
                    origin = origin.through(parent)
                if theirs.type is not (ours := self.type.fields[name].type):
                    origin = _retyped(origin, name, theirs.type, ours)
                self.origins[name] = origin
                return origin
        return None

    def inherit(self, parent: Parent, known: "Inheritances") -> None:
        """Defs with the same parents share a type, through `known`. A class has its own."""
        before, added = self.type, parent.body.type
        step = known.get((before, parent.body))
        if step is None:
            if added.name in before.ancestors:
                raise Failure(f"'{added.name}' is already a superclass here")
            if len(before.lineage) + len(added.lineage) >= limits.SUPERCLASSES:
                raise Failure(f"a record has more than {limits.SUPERCLASSES:,} superclasses")
            ours, theirs = before.fields, added.fields
            clashes = [
                name for name in ours.keys() & theirs.keys() if ours[name].type is not theirs[name].type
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
        """Add a field. If there is one of that name already, it keeps its type."""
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
            raise Failure(f"there is no field '{let.name}' to set")
        origin = let.origins.get((field.type, level)) or let.origin(field.type, level)
        if let.mode:
            origin = _extended(self.origin(let.name), origin, let, field.type)
        elif let.indices:
            base = self.origin(let.name) or Origin(INNER, let.position, None)
            pieces = (*base.pieces, (let.indices, origin))
            origin = Origin(base.expr, let.position, base.settle, base.path, pieces)
        self.origins[let.name] = origin


Inheritances = dict[tuple[RecordType, Body], tuple[RecordType, list[str]]]


def _retyped(origin: Origin, name: str, source: Type, target: Type) -> Origin:
    """A later parent declares the field with another type than the first did."""
    if origin.pieces or (expr := coerce(origin.expr, source)) is None or coerce(expr, target) is None:
        raise Failure(f"field '{name}' is declared as '{source}' here, but was declared as '{target}'")
    first, then = origin.settle or (lambda value: value), conversion(target)
    convert = Operator(lambda value: then(first(value)), f"!cast<{target}>(")
    return Origin(
        Expr("call", target, convert, (origin.expr,)), origin.position, settlement(target), origin.path
    )


_JOINS: dict[str, tuple[Callable[..., Any], str]] = {
    "list": (listconcat, "!listconcat("),
    "string": (strconcat, "!strconcat("),
    "dag": (con, "!con("),
}


def _extended(base: Origin | None, added: Origin, let: "Let", type: Type) -> Origin:
    """`let append` or `let prepend`. There is no `base` in a `defm`'s layer: it lies in the one below."""
    if base and base.known and base.expr.detail is None:
        return added
    if type.kind not in _JOINS:
        raise Failure(f"can't {let.mode} to field '{let.name}': a '{type}' is no list, string or dag")
    join, spelling = _JOINS[type.kind]
    if base is None:
        earlier = Expr("inner", type, let.name, (), USES_SLOTS)
    else:
        earlier = Expr("inherited", type, base.path, (base.expr,)) if base.path else base.expr
    if let.mode == "append":
        operator = Operator(lambda old, new: new if old is None else join(old, new), spelling)
        args = (earlier, added.expr)
    else:
        operator = Operator(lambda new, old: new if old is None else join(new, old), spelling)
        args = (added.expr, earlier)
    return Origin(Expr("call", type, operator, args), let.position, settlement(type))


class Let:
    """`name = expr` or `name{indices} = expr`, whose expression belongs in the frame at `level`."""

    __slots__ = ("expr", "indices", "level", "mode", "name", "origins", "position")

    def __init__(
        self, name: str, indices: tuple[int, ...], expr: Expr, level: int, position: int, mode: str = ""
    ) -> None:
        self.mode = mode  # "append" or "prepend", if it adds to the field's value.
        self.name = name
        self.indices = indices
        self.expr = expr
        self.level = level
        self.position = position
        self.origins: dict[tuple[Type, int], Origin] = {}

    def origin(self, target: Type, level: int) -> Origin:
        wanted = self._range_type(target) if self.indices else target
        if self.expr.op == "field" and self.expr.detail == self.name and not self.indices:
            raise Failure(f"field '{self.name}' is set to itself")
        expr = coerce(self.expr, wanted)
        if expr is None:
            raise Failure(f"field '{self.name}' needs type '{wanted}', but {describe(self.expr)}")
        if level != self.level and expr.uses & USES_SLOTS:
            expr = Expr("lift", expr.type, level - self.level, (expr,))
        origin = self.origins[target, level] = Origin(expr, self.position, settlement(wanted))
        return origin

    def _range_type(self, target: Type) -> Type:
        if target.kind != "bits":
            raise Failure(f"field '{self.name}' is of type '{target}', so it has no bits to set")
        if max(self.indices) >= target.width:
            raise Failure(f"field '{self.name}' is a '{target}', so it has no bit {max(self.indices)}")
        if len(set(self.indices)) < len(self.indices):
            raise Failure(f"a bit of field '{self.name}' is set twice")
        return bits(len(self.indices))


def describe(expr: Expr) -> str:
    text = show(expr.detail) if expr.op == "const" else ""
    subject = text if 0 < len(text) <= 60 else "the value"
    if isinstance(expr.type, RecordType) and not expr.type.required:
        return f"{subject} is a record of no class"
    return f"{subject} is of type '{expr.type}'"


class Template:
    """What a class and a multiclass have in common: parameters, and a frame that holds their defaults."""

    def __init__(self, name: str, position: int, frame: Frame) -> None:
        self.name = name
        self.position = position
        self.frame = frame
        self.parameters: dict[str, Variable] = {}
        self.required: list[Variable] = []
        # The classes of the `Class<args>` values that using this may give rise to.
        self.makes: set[Class] = set()


class Class(Template):
    def __init__(self, type: RecordType, position: int) -> None:
        self.body = Body(type, position)
        super().__init__(type.name, position, self.body.frame)
        self.complete = False
        self.shape: Any = None
        # Whether its fields ask which records exist, so that it matters when a value of it is made.
        self.timely = False
        # Its values, by the way the arguments are written and then by their values.
        self.instances: dict[tuple[Any, ...], dict[tuple[Any, ...], Any]] = {}

    @property
    def is_empty(self) -> bool:
        """Whether it is only declared, and so may be defined later."""
        return not (self.parameters or self.body.parents or self.body.type.fields or self.body.checks)
