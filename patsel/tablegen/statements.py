"""Statements, and the records that running them defines."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from patsel.diagnostics import InputError, Note
from patsel.tablegen import limits
from patsel.tablegen.classes import Body, Check, Let, Parent, Template
from patsel.tablegen.convert import as_int
from patsel.tablegen.expansion import Expansion, trail
from patsel.tablegen.expr import Expr, Frame
from patsel.tablegen.record import Record, Shape
from patsel.tablegen.residual import evaluate
from patsel.tablegen.session import Session
from patsel.tablegen.types import RecordType
from patsel.tablegen.values import Failure, Unresolved, show

NAME_SLOT = 2

# The variables of the enclosing loops: a name, its value, how many layers lie around the loop, and the rest.
Loops = tuple[str, Any, int, "Loops"] | None


@dataclass(slots=True, eq=False)
class Layer:
    """What a `defm` adds to each of its records: its trailing classes, then the `let`s around it."""

    parents: tuple[Parent, ...]
    lets: tuple[Let, ...]
    level: int
    bodies: dict[RecordType, Body] = field(default_factory=dict)


class Context:
    """The layers of the enclosing `defm`s. Runs of the same `defm`s share one, and so their shapes."""

    __slots__ = ("inner", "layers", "session", "shapes")

    def __init__(self, session: Session, layers: tuple[Layer, ...] = ()) -> None:
        self.session = session
        self.layers = layers
        self.inner: dict[Layer, Context] = {}
        self.shapes: dict[RecordType, Shape] = {}

    def shape(self, site: Body, expansion: Expansion | None) -> Shape:
        type, bodies = site.type, []
        for layer in self.layers:
            if type not in layer.bodies:
                layer.bodies[type] = self._apply(layer, type, site, expansion)
            bodies.append(layer.bodies[type])
            type = bodies[-1].type
        shape = self.shapes[site.type] = self.session.new_shape(type, tuple(bodies))
        return shape

    def _apply(self, layer: Layer, type: RecordType, site: Body, expansion: Expansion | None) -> Body:
        body = Body(type, site.position)
        position = site.position
        try:
            for parent in layer.parents:
                position = parent.position
                body.inherit(parent, self.session.inheritances)
            for let in layer.lets:
                position = let.position
                body.assign(let, layer.level)
        except Failure as failure:
            note = Note("applied to this def", self.session.sources.span(site.position))
            raise self.error(str(failure), position, expansion, note) from None
        return body

    def error(self, message: str, position: int, expansion: Expansion | None, *notes: Note) -> InputError:
        sources = self.session.sources
        return InputError(message, sources.span(position), [*notes, *trail(sources, position, expansion)])

    def evaluate(self, expr: Expr, frame: Frame, position: int, expansion: Expansion | None) -> Any:
        try:
            return evaluate(expr, frame)
        except Failure as failure:
            raise self.error(str(failure), position, expansion) from None

    def too_many(self, position: int, expansion: Expansion | None) -> InputError:
        return self.error(f"foreach and defm run more than {limits.EXPANSIONS:,} times", position, expansion)


class Statement(Protocol):
    def run(self, frame: Frame, context: Context, expansion: Expansion | None, loops: Loops) -> None: ...


class Multiclass(Template):
    def __init__(self, name: str, position: int) -> None:
        super().__init__(name, position, [None, None, None])
        self.statements: list[Statement] = []


@dataclass(slots=True)
class Def:
    name: Expr | None
    body: Body
    # The name for the first record of an anonymous def.
    spare_name: str = ""

    def run(self, frame: Frame, context: Context, expansion: Expansion | None, loops: Loops) -> None:
        session, body = context.session, self.body
        if self.name is None:
            name = session.anonymous_name() if self.spare_name in session.by_name else self.spare_name
        else:
            name = context.evaluate(self.name, frame, body.position, expansion)
            if type(name) is not str:
                name = _as_name(name, context, body.position, expansion)
        shape = context.shapes.get(body.type) or context.shape(body, expansion)
        record = Record(name, len(session.records), body, shape, frame, expansion)
        if self.name is None:
            record.anonymous = True
        elif name in session.by_name:
            note = Note("the first definition is here", session.by_name[name].span)
            raise record.error(f"'{name}' is already defined", note)
        while loops:
            variable, value, outer_layers, loops = loops
            if variable in shape.type.fields:
                inner_layers = len(shape.layers) - outer_layers
                if variable in (shape.layers[inner_layers - 1] if inner_layers else body).type.fields:
                    record.captured = {variable: value, **(record.captured or {})}
        session.add(record)
        if body.checks or shape.checked:
            session.check_record(record)


def _as_name(value: Any, context: Context, position: int, expansion: Expansion | None) -> str:
    if not isinstance(value, str):
        raise context.error(f"this name is not a known string: {show(value)}", position, expansion)
    return str(value)


@dataclass(slots=True)
class Call:
    """`Multiclass<args>`, with the frame that the arguments make."""

    statements: tuple[Statement, ...]
    frame: Frame
    position: int | None


@dataclass(slots=True)
class Defm:
    name: Expr
    calls: list[Call]
    layer: Layer | None
    position: int

    def run(self, frame: Frame, context: Context, expansion: Expansion | None, loops: Loops) -> None:
        context.session.expansions += len(self.calls)
        if context.session.expansions > limits.EXPANSIONS:
            raise context.too_many(self.position, expansion)
        name = context.evaluate(self.name, frame, self.position, expansion)
        layer = self.layer
        if layer:
            if layer not in context.inner:
                context.inner[layer] = Context(context.session, (layer, *context.layers))
            context = context.inner[layer]
        for call in self.calls:
            inner = call.frame.copy()
            inner[1], inner[NAME_SLOT] = frame, name
            here = _new_tuple(Expansion, (call.position, frame if layer else None, expansion))
            for statement in call.statements:
                statement.run(inner, context, here, loops)


_new_tuple = tuple.__new__  # Skips the Python code in a NamedTuple's constructor.


@dataclass(slots=True)
class Foreach:
    variable: str
    items: Expr
    frame: Frame
    statements: list[Statement]
    position: int

    def run(self, frame: Frame, context: Context, expansion: Expansion | None, loops: Loops) -> None:
        items = context.evaluate(self.items, frame, self.position, expansion)
        if type(items) is not tuple:
            raise context.error(f"foreach needs a known list, not {show(items)}", self.position, expansion)
        context.session.expansions += len(items)
        if context.session.expansions > limits.EXPANSIONS:
            raise context.too_many(self.position, expansion)
        for item in items:
            inner = self.frame.copy()
            inner[1], inner[2] = frame, item
            variables = (self.variable, item, len(context.layers), loops)
            for statement in self.statements:
                statement.run(inner, context, expansion, variables)


@dataclass(slots=True)
class If:
    condition: Expr
    then: list[Statement]
    otherwise: list[Statement]
    position: int

    def run(self, frame: Frame, context: Context, expansion: Expansion | None, loops: Loops) -> None:
        test = context.evaluate(self.condition, frame, self.position, expansion)
        try:
            chosen = self.then if (test if type(test) is int else as_int(test)) else self.otherwise
        except Unresolved:
            raise context.error(
                f"if needs a known number, not {show(test)}", self.position, expansion
            ) from None
        for statement in chosen:
            statement.run(frame, context, expansion, loops)


@dataclass(slots=True)
class Assert:
    check: Check

    def run(self, frame: Frame, context: Context, expansion: Expansion | None, loops: Loops) -> None:
        context.session.check(
            self.check, frame, lambda text, position: context.error(text, position, expansion)
        )
