"""Statements, and the records that running them defines."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from msgspec import Struct

from patsel.diagnostics import InputError, Note
from patsel.tablegen import limits
from patsel.tablegen.classes import Assertion, Body, Let, Parent, Template
from patsel.tablegen.convert import as_int
from patsel.tablegen.expansion import Expansion, backtrace
from patsel.tablegen.expr import Expr, Frame
from patsel.tablegen.record import Record, RecordShape
from patsel.tablegen.residual import evaluate
from patsel.tablegen.session import Session
from patsel.tablegen.types import RecordType
from patsel.tablegen.values import EvalError, Unresolved, show

NAME_SLOT = 2

# A linked list of the enclosing `foreach` loops: (variable, value, number of layers outside the loop, rest).
Loops = tuple[str, Any, int, "Loops"] | None


@dataclass(slots=True, eq=False)
class Layer:
    """What a `defm` adds to each of its records: its trailing classes, then the `let`s around it."""

    parents: tuple[Parent, ...]
    lets: tuple[Let, ...]
    level: int
    bodies: dict[RecordType, Body] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class DefmContext:
    """The layers of the enclosing `defm`s. Runs under the same layers share one, and so their shapes."""

    session: Session
    layers: tuple[Layer, ...] = ()
    inner: dict[Layer, "DefmContext"] = field(default_factory=dict)
    shapes: dict[RecordType, RecordShape] = field(default_factory=dict)

    def shape(self, site: Body, expansion: Expansion | None) -> RecordShape:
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
                body.inherit(parent, self.session.inheritance_cache)
            for let in layer.lets:
                position = let.position
                body.assign(let, layer.level)
        except EvalError as failure:
            note = Note("applied to this def", self.session.sources.span(site.position))
            raise self.error(str(failure), position, expansion, note) from None
        return body

    def error(self, message: str, position: int, expansion: Expansion | None, *notes: Note) -> InputError:
        sources = self.session.sources
        return InputError(message, sources.span(position), [*notes, *backtrace(sources, position, expansion)])

    def evaluate(self, expr: Expr, frame: Frame, position: int, expansion: Expansion | None) -> Any:
        if expr.op == "const":
            return expr.detail
        try:
            return evaluate(expr, frame)
        except EvalError as failure:
            raise self.error(str(failure), position, expansion) from None

    def count_expansions(self, count: int, position: int, expansion: Expansion | None) -> None:
        self.session.expansions += count
        if self.session.expansions > limits.EXPANSIONS:
            message = f"foreach and defm run more than {limits.EXPANSIONS:,} times"
            raise self.error(message, position, expansion)


class Statement(Protocol):
    def run(self, frame: Frame, context: DefmContext, expansion: Expansion | None, loops: Loops) -> None: ...


class Multiclass(Template):
    def __init__(self, name: str, position: int) -> None:
        super().__init__(name, position, [None, None, None])
        self.statements: list[Statement] = []


class Def(Struct):
    name: Expr | None
    body: Body
    # For an anonymous def, the name that the parser reserved for its first record.
    reserved_name: str = ""

    def run(self, frame: Frame, context: DefmContext, expansion: Expansion | None, loops: Loops) -> None:
        session, body = context.session, self.body
        if self.name is None:
            name = session.anonymous_name() if self.reserved_name in session.by_name else self.reserved_name
        else:
            name = context.evaluate(self.name, frame, body.position, expansion)
            if type(name) is not str:
                if not isinstance(name, str):
                    raise context.error(
                        f"this name is not a known string: {show(name)}", body.position, expansion
                    )
                name = str(name)
        shape = context.shapes.get(body.type) or context.shape(body, expansion)
        index = len(session.records)
        record = Record(name, index, body, shape, frame, expansion, body.position, index)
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


@dataclass(slots=True)
class MulticlassRef:
    """`Multiclass<args>`, with the frame that the arguments make."""

    statements: tuple[Statement, ...]
    frame: Frame
    position: int | None


@dataclass(slots=True)
class Defm:
    name: Expr
    calls: list[MulticlassRef]
    layer: Layer | None
    position: int

    def run(self, frame: Frame, context: DefmContext, expansion: Expansion | None, loops: Loops) -> None:
        context.count_expansions(len(self.calls), self.position, expansion)
        name = context.evaluate(self.name, frame, self.position, expansion)
        layer = self.layer
        if layer:
            if layer not in context.inner:
                context.inner[layer] = DefmContext(context.session, (layer, *context.layers))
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

    def run(self, frame: Frame, context: DefmContext, expansion: Expansion | None, loops: Loops) -> None:
        items = context.evaluate(self.items, frame, self.position, expansion)
        if type(items) is not tuple:
            raise context.error(f"foreach needs a known list, not {show(items)}", self.position, expansion)
        context.count_expansions(len(items), self.position, expansion)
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

    def run(self, frame: Frame, context: DefmContext, expansion: Expansion | None, loops: Loops) -> None:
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
    check: Assertion

    def run(self, frame: Frame, context: DefmContext, expansion: Expansion | None, loops: Loops) -> None:
        context.session.check(
            self.check, frame, lambda text, position: context.error(text, position, expansion)
        )
