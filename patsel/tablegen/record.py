"""A record, whose fields are computed when they are first asked for."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from patsel.diagnostics import InputError, Note, Span
from patsel.tablegen.classes import INNER, Body, Origin, Parent
from patsel.tablegen.closures import PENDING, compiled
from patsel.tablegen.convert import spread
from patsel.tablegen.expr import Frame
from patsel.tablegen.residual import evaluate, reduce
from patsel.tablegen.runtime import TOO_DEEP, deep_stack
from patsel.tablegen.source import include_notes
from patsel.tablegen.types import RecordType
from patsel.tablegen.values import (
    Bit,
    Bits,
    Failure,
    Symbolic,
    Unresolved,
    Value,
    is_concrete,
    show,
)

if TYPE_CHECKING:
    from patsel.tablegen.session import Session


class Shape:
    """What records have in common if their defs have one type and the same `defm`s add to them."""

    __slots__ = ("checked", "layers", "overridden", "records", "session", "type")

    def __init__(self, session: "Session", type: RecordType, layers: tuple[Body, ...] = ()) -> None:
        self.session = session
        self.type = type
        # The trailing classes and enclosing `let`s of the `defm`s that have any, innermost first.
        self.layers = layers
        self.overridden: set[str] = set()
        for layer in layers:
            self.overridden.update(layer.origins, *[parent.body.type.fields for parent in layer.parents])
        self.checked = any(layer.checks for layer in layers)
        self.records: list[Record] = []
        session.shapes.append(self)


class Expansion(NamedTuple):
    """One run of a `defm`. `frame` is given if it adds a layer; `position` unless it only inherits."""

    position: int | None
    frame: Frame | None
    outer: "Expansion | None"


def expansion_positions(expansion: Expansion | None) -> list[int]:
    positions = []
    while expansion:
        position, _, expansion = expansion
        if position is not None:
            positions.append(position)
    return positions


class _BitCycle(Exception):
    """Some bits of a field depend on that field, which is fine if they depend on other bits."""


class Record:
    __slots__ = (
        "anonymous",
        "body",
        "captured",
        "depth",
        "expansion",
        "frame",
        "horizon",
        "index",
        "name",
        "position",
        "scope",
        "shape",
        "values",
    )

    def __init__(
        self, name: str, index: int, body: Body, shape: Shape, scope: Frame, expansion: Expansion | None
    ) -> None:
        self.name = name
        self.index = index
        self.anonymous = False
        self.body = body
        self.shape = shape
        self.position = body.position
        self.scope = scope
        self.expansion = expansion
        self.frame: Frame | None = None
        self.values: dict[str, Any] = {}
        # Variables of enclosing `foreach` loops, which take over references to fields of their names.
        self.captured: dict[str, Any] | None = None
        # It can look up the records whose index is below this.
        self.horizon = index
        # For a `Class<args>` value, how many such values lead to it, itself included.
        self.depth = 0

    def __repr__(self) -> str:
        return self.name

    @property
    def type(self) -> RecordType:
        return self.shape.type

    @property
    def span(self) -> Span:
        return self.shape.session.sources.span(self.position)

    @property
    def instantiated_at(self) -> tuple[Span, ...]:
        return tuple(map(self.shape.session.sources.span, expansion_positions(self.expansion)))

    @property
    def classes(self) -> tuple[str, ...]:
        """All its superclasses, bases first."""
        return tuple(dict.fromkeys(self.shape.type.lineage))

    def is_a(self, class_name: str) -> bool:
        return class_name in self.shape.type.ancestors

    def has(self, field: str) -> bool:
        return field in self.shape.type.fields

    def fields(self) -> Iterable[str]:
        return self.shape.type.fields.keys()

    def field_span(self, field: str) -> Span:
        with deep_stack():
            origin, _ = self._origin(field, len(self.shape.layers))
        return self.shape.session.sources.span(origin.position)

    def __getitem__(self, field: str) -> Value:
        value: Value = self.values.get(field, PENDING)
        if value is not PENDING:
            return value
        try:
            try:
                value = self.compute(field)
            except RecursionError:
                with deep_stack():
                    value = self.compute(field)
        except RecursionError:
            raise self.error(TOO_DEEP) from None
        except Unresolved:
            raise self._unresolved(field, self.shape.session.residuals[self, field]) from None
        return value

    def error(self, message: str, *notes: Note, position: int | None = None) -> InputError:
        """An error at this record, with the `defm`s and includes that led to it."""
        sources = self.shape.session.sources
        defms = expansion_positions(self.expansion)
        trail = [Note("instantiated from here", sources.span(defm)) for defm in defms]
        trail += include_notes(sources.inclusion(defms[-1] if defms else self.position))
        return InputError(
            message, self.span if position is None else sources.span(position), [*notes, *trail]
        )

    def reduced(self, name: str) -> Any:
        """A field's value, or what is left of its expression if it may stay unresolved."""
        value = self.values.get(name, PENDING)
        try:
            return self.compute(name) if value is PENDING else value
        except Unresolved:
            return self.shape.session.residuals[self, name]

    def compute(self, name: str) -> Any:
        """Work out a field that isn't in `values`, where it is PENDING meanwhile."""
        values, shape = self.values, self.shape
        layer = 0
        origin = self.body.origins.get(name)
        if name in shape.overridden:
            origin, layer = self._origin(name, len(shape.layers))
        elif origin is None:
            origin = self.body.origin(name) or self._origin(name, 0)[0]
        if origin.known:
            value = values[name] = origin.expr.detail
            return value
        if name in values:
            raise self._cycle(name)
        session = shape.session
        asker, session.now = session.now, self
        values[name] = PENDING
        try:
            if origin.pieces:
                value = self._slowly(name, origin, layer)
            else:
                try:
                    frame = self.frame
                    if frame is None or layer or origin.path:
                        frame = self.frame_at(origin.path, layer)
                    value = (origin.expr.run or compiled(origin.expr))(frame)
                    if origin.settle:
                        value = origin.settle(value)
                except Unresolved:
                    value = self._slowly(name, origin, layer)
        except BaseException as error:
            del values[name]
            value = self._recover(name, error, asker)
        finally:
            session.now = asker
        values[name] = value
        return value

    def frame_at(self, path: tuple[Parent, ...], layer: int = 0) -> Frame:
        frame = self.frame
        if layer:
            frame = self.shape.layers[layer - 1].frame.copy()
            frame[0], frame[1] = self, self._layer_scope(layer)
        elif frame is None:
            frame = self.frame = self.body.frame.copy()
            frame[0], frame[1] = self, self.scope
        for parent in path:
            inner: Frame | None = frame[parent.slot]
            if inner is None:
                inner = frame[parent.slot] = parent.frame.copy()
                inner[0], inner[1] = self, frame
            frame = inner
        return frame

    def _layer_scope(self, layer: int) -> Frame | None:
        frame, expansion = None, self.expansion
        while layer and expansion:
            _, frame, expansion = expansion
            layer -= frame is not None
        return frame

    def _origin(self, name: str, layer: int) -> tuple[Origin, int]:
        """What sets the field last, up to the given layer. Layer 0 is the def itself."""
        while not (origin := (self.shape.layers[layer - 1] if layer else self.body).origin(name)):
            if not layer:
                raise self.error(f"'{self.name}' has no field '{name}'")
            layer -= 1
        return origin, layer

    def _slowly(self, name: str, origin: Origin, layer: int) -> Any:
        field, residuals = self.shape.type.fields[name], self.shape.session.residuals
        if (self, name) in residuals:
            raise Unresolved
        if field.type.kind == "bits":
            value: Any = Bits.of(self._bits(name, origin, layer, [PENDING] * field.type.width))
            resolved = Symbolic not in map(type, value.partial or ())
        else:
            value = reduce(origin.expr, self.frame_at(origin.path, layer))
            try:
                value = origin.settle(value) if origin.settle else value
                resolved = is_concrete(value)
            except Unresolved:
                value = value if not is_concrete(value) else Symbolic(f"!cast<{field.type}>({show(value)})")
                resolved = False
        if not resolved and not field.loose and not self.depth:
            raise self._unresolved(name, value)
        if not resolved and type(value) is not Bits:
            residuals[self, name] = value
            raise Unresolved
        return value

    def _bits(self, name: str, origin: Origin, layer: int, bits: list[Bit]) -> list[Bit]:
        """Fill in the PENDING bits from the last `let` back, so that one that is overridden never runs."""
        for indices, piece in [*reversed(origin.pieces), (range(len(bits)), origin)]:
            wanted = [(offset, index) for offset, index in enumerate(indices) if bits[index] is PENDING]
            if not wanted:
                continue
            if piece.expr is INNER:
                return self._bits(name, *self._origin(name, layer - 1), bits)
            value = evaluate(piece.expr, self.frame_at(piece.path, layer))
            if type(value) is Symbolic and piece.expr.type.kind == "bit":
                value = Bits.of([value])
            try:
                source = spread(value, len(indices)).bits
            except Unresolved:
                source = spread(Symbolic(f"!cast<bits<{len(indices)}>>({show(value)})"), len(indices)).bits
            for offset, index in wanted:
                bits[index] = source[offset]
        return bits

    def _cycle(self, name: str) -> Exception:
        if self.shape.type.fields[name].type.kind == "bits":
            return _BitCycle(self, name)
        pending = [field for field, value in self.values.items() if value is PENDING]
        chain = " -> ".join([*pending[pending.index(name) :], name])
        return self.error(f"field '{name}' of '{self.name}' depends on itself: {chain}", self._set_here(name))

    def _recover(self, name: str, error: BaseException, asker: "Record | None") -> Any:
        if isinstance(error, _BitCycle) and error.args == (self, name):
            return self._fixed_point(name)
        if isinstance(error, Failure):
            raise self.error(str(error), self._set_here(name)) from None
        if isinstance(error, InputError) and not self.depth and asker is not self and error.span != self.span:
            trail = self.error("").notes
            error.notes += [Note(f"needed for field '{name}' of '{self.name}'", self.span), *trail][
                : 20 - len(error.notes)
            ]
        raise error

    def _fixed_point(self, name: str) -> Bits:
        """Start with every bit unset, and compute the field from its last value until it stops changing."""
        origin, layer = self._origin(name, len(self.shape.layers))
        width = self.shape.type.fields[name].type.width
        before, frame = dict(self.values), self.frame
        value = spread(None, width)
        try:
            for _ in range(min(width, 64) + 1):
                self.values.clear()
                self.values.update(before)
                self.values[name] = last = value
                self.frame = frame if self.depth else None
                bits = self._bits(name, origin, layer, [PENDING] * width)
                value = Bits.of([None if type(bit) is Symbolic else bit for bit in bits])
                if value == last:
                    break
        except Failure as failure:
            raise self.error(str(failure), self._set_here(name)) from None
        finally:
            self.values.clear()
            self.values.update(before)
            self.frame = frame if self.depth else None
        if Symbolic in map(type, bits) and not self.shape.type.fields[name].loose:
            raise self._unresolved(name, Bits.of(bits))
        return Bits.of(bits)

    def _set_here(self, name: str) -> Note:
        return Note(f"field '{name}' is set here", self.field_span(name))

    def _unresolved(self, name: str, value: Any) -> InputError:
        if type(value) is Bits:
            value = next(bit for bit in reversed(value.bits) if type(bit) is Symbolic)
        text = show(value)
        text = text if len(text) < 300 else text[:300] + "..."
        return self.error(f"field '{name}' of '{self.name}' can't be resolved: {text}", self._set_here(name))
