"""A record, whose fields are computed when they are first asked for."""

from collections.abc import Iterable
from typing import Any, Protocol

from msgspec import Struct

from patsel.diagnostics import InputError, Note, Span
from patsel.tablegen.bitfields import assemble, fixed_point
from patsel.tablegen.classes import Body, Origin, Parent
from patsel.tablegen.closures import PENDING, compiled, parent_frame
from patsel.tablegen.expansion import Expansion, backtrace, expansion_positions
from patsel.tablegen.expr import Frame
from patsel.tablegen.limits import TOO_DEEP, deep_stack
from patsel.tablegen.residual import reduce
from patsel.tablegen.source import SourceMap
from patsel.tablegen.types import RecordType
from patsel.tablegen.values import Bits, EvalError, FieldValue, Symbolic, Unresolved, is_concrete, show


class _BitCycle(Exception):
    """A `bits` field reads itself. That is legal as long as no single bit depends on itself."""


class SessionState(Protocol):
    """The part of `Session` that a record uses while it computes its fields."""

    sources: SourceMap
    residuals: dict[tuple["Record", str], Any]
    current: "Record | None"


class RecordShape:
    """What records share if their defs have one type and their `defm`s add the same classes and `let`s."""

    __slots__ = ("checked", "layers", "overridden", "records", "session", "type")

    def __init__(self, session: SessionState, type: RecordType, layers: tuple[Body, ...]) -> None:
        self.session = session
        self.type = type
        # The trailing classes and enclosing `let`s of the `defm`s that have any, innermost first.
        self.layers = layers
        self.overridden: set[str] = set()
        self.checked = False
        for layer in layers:
            self.overridden.update(layer.origins)
            for parent in layer.parents:
                self.overridden.update(parent.body.type.fields)
            self.checked |= bool(layer.checks)
        self.records: list[Record] = []


class Record(Struct, eq=False):
    name: str
    index: int
    body: Body
    shape: RecordShape
    # The frame of the statement around the def. For a `Class<args>` value, the frame of its arguments.
    scope: Frame
    expansion: Expansion | None
    position: int
    # `!cast`, `!exists` and `!instances` in its fields see the records whose index is below this.
    visible_count: int
    anonymous: bool = False
    frame: Frame | None = None
    values: dict[str, Any] = {}
    # Enclosing `foreach` variables that have the name of a field. References to that field read them.
    captured: dict[str, Any] | None = None
    # 0 for a def. For a `Class<args>` value, the length of the chain of such values that created it.
    instance_depth: int = 0
    arguments: tuple[Any, ...] | None = None  # Of a `Class<args>` value.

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
        return tuple(dict.fromkeys(self.shape.type.supers))

    def is_a(self, class_name: str) -> bool:
        return class_name in self.shape.type.ancestors

    def has(self, field: str) -> bool:
        return field in self.shape.type.fields

    def fields(self) -> Iterable[str]:
        return self.shape.type.fields.keys()

    def field_span(self, field: str) -> Span:
        with deep_stack():
            origin, _ = self.origin(field, len(self.shape.layers))
        return self.shape.session.sources.span(origin.position)

    def get(self, field: str) -> Any:
        """A field's value, or None if it is unset or the record has no such field."""
        origin, shape = self.body.origins.get(field), self.shape
        if origin is not None and origin.known and field not in shape.overridden:
            return origin.expr.detail
        value = self.values.get(field, PENDING)
        if value is not PENDING:
            return value
        try:
            return self.compute(field) if field in shape.type.fields else None
        except (RecursionError, Unresolved):
            return self[field]

    def __getitem__(self, field: str) -> FieldValue:
        value: FieldValue = self.values.get(field, PENDING)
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
        return value  # type: ignore[no-any-return]

    def error(self, message: str, *notes: Note, position: int | None = None) -> InputError:
        """An error at this record, with the `defm`s and includes that led to it."""
        sources = self.shape.session.sources
        span = sources.span(self.position if position is None else position)
        return InputError(message, span, [*notes, *backtrace(sources, self.position, self.expansion)])

    def reduced(self, name: str) -> Any:
        """Return a field's value, or its residual expression if the field may stay unresolved."""
        value = self.values.get(name, PENDING)
        try:
            return self.compute(name) if value is PENDING else value
        except Unresolved:
            return self.shape.session.residuals[self, name]

    def compute(self, name: str) -> Any:
        """Compute and cache a field. Meanwhile `values` holds PENDING for it, to detect cycles."""
        values, shape = self.values, self.shape
        layer = 0
        origin = self.body.origins.get(name)
        if name in shape.overridden:
            origin, layer = self.origin(name, len(shape.layers))
        elif origin is None:
            origin = self.body.origin(name) or self.origin(name, 0)[0]
        if origin.known:
            value = values[name] = origin.expr.detail
            return value
        if name in values:
            raise self._cycle(name)
        session = shape.session
        caller, session.current = session.current, self
        values[name] = PENDING
        try:
            if origin.pieces:
                value = self._compute_partially(name, origin, layer)
            else:
                try:
                    frame = self.frame
                    if frame is None or layer or origin.path:
                        frame = self.frame_at(origin.path, layer)
                    value = (origin.expr.run or compiled(origin.expr))(frame)
                    if origin.finalize:
                        value = origin.finalize(value)
                        if type(value) is Bits and value.partial and None in value.partial:
                            raise Unresolved
                except Unresolved:
                    value = self._compute_partially(name, origin, layer)
        except BaseException as error:
            del values[name]
            value = self._recover(name, error, caller)
        finally:
            session.current = caller
        values[name] = value
        return value

    def frame_at(self, path: tuple[Parent, ...], layer: int = 0) -> Frame:
        frame = self.frame
        if layer:
            frame = [*self.shape.layers[layer - 1].frame, layer]  # `below_layer` reads the number.
            frame[0], frame[1] = self, self._layer_scope(layer)
        elif frame is None:
            frame = self.frame = (self.scope if self.instance_depth else self.body.frame).copy()
            frame[0], frame[1] = self, self.scope
        return parent_frame(frame, path) if path else frame

    def _layer_scope(self, layer: int) -> Frame | None:
        frame, expansion = None, self.expansion
        while layer and expansion:
            _, frame, expansion = expansion
            layer -= frame is not None
        return frame

    def origin(self, name: str, layer: int) -> tuple[Origin, int]:
        """Return the field's last assignment at or below `layer`, and its layer. Layer 0 is the def."""
        while not (origin := (self.shape.layers[layer - 1] if layer else self.body).origin(name)):
            if not layer:
                raise self.error(f"'{self.name}' has no field '{name}'")
            layer -= 1
        return origin, layer

    def _compute_partially(self, name: str, origin: Origin, layer: int) -> Any:
        field, residuals = self.shape.type.fields[name], self.shape.session.residuals
        if (self, name) in residuals:
            raise Unresolved
        if field.type.kind == "bits":
            value: Any = assemble(self, name, origin, layer)
            resolved = Symbolic not in map(type, value.partial or ())
        else:
            value = reduce(origin.expr, self.frame_at(origin.path, layer))
            try:
                value = origin.finalize(value) if origin.finalize else value
                resolved = is_concrete(value)
            except Unresolved:
                value = value if not is_concrete(value) else Symbolic(f"!cast<{field.type}>({show(value)})")
                resolved = False
        if not resolved and not field.may_be_unresolved and not self.instance_depth:
            raise self._unresolved(name, value)
        if not resolved and type(value) is not Bits:
            residuals[self, name] = value
            raise Unresolved
        return value

    def _cycle(self, name: str) -> Exception:
        if self.shape.type.fields[name].type.kind == "bits":
            return _BitCycle(self, name)
        pending = [field for field, value in self.values.items() if value is PENDING]
        chain = " -> ".join([*pending[pending.index(name) :], name])
        return self.error(f"field '{name}' of '{self.name}' depends on itself: {chain}", self._set_here(name))

    def _recover(self, name: str, error: BaseException, caller: "Record | None") -> Bits:
        """Resolve a `_BitCycle` by iteration. Re-raise any other error, with this record's location."""
        try:
            if isinstance(error, _BitCycle) and error.args == (self, name):
                value = fixed_point(self, name, *self.origin(name, len(self.shape.layers)))
                if Symbolic in map(type, value.bits) and not self.shape.type.fields[name].may_be_unresolved:
                    raise self._unresolved(name, value)
                return value
        except EvalError as failure:
            error = failure
        if isinstance(error, EvalError):
            raise self.error(str(error), self._set_here(name)) from None
        is_outermost = not self.instance_depth and caller is not self
        if not (is_outermost and isinstance(error, InputError)):
            raise error
        if error.span != self.span and len(error.notes) < 20:
            error.notes.append(Note(f"needed for field '{name}' of '{self.name}'", self.span))
            error.notes += backtrace(self.shape.session.sources, self.position, self.expansion)
        raise error

    def _set_here(self, name: str) -> Note:
        return Note(f"field '{name}' is set here", self.field_span(name))

    def _unresolved(self, name: str, value: Any) -> InputError:
        if type(value) is Bits:
            value = next(bit for bit in reversed(value.bits) if type(bit) is Symbolic)
        text = show(value)
        text = text if len(text) < 300 else text[:300] + "..."
        return self.error(f"field '{name}' of '{self.name}' can't be resolved: {text}", self._set_here(name))
