"""TableGen's static types, and which of them convert to which."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple


class Type:
    """Compared by identity: there is one object for each `bits<n>`, and one for each `list<T>`."""

    __slots__ = ("_list", "element", "is_number", "kind", "numeric", "width")

    def __init__(self, kind: str, width: int = 0, element: "Type | None" = None) -> None:
        self.kind = kind
        self.width = width
        self.element: Type = element or self
        self.is_number = kind in ("bit", "bits", "int")
        # Whether this is a number or a (nested) list of numbers, whose values change in a conversion.
        self.numeric: bool = element.numeric if element else self.is_number
        self._list: Type | None = None

    def list(self) -> "Type":
        if self._list is None:
            self._list = Type("list", element=self)
        return self._list

    def __str__(self) -> str:
        if self.kind == "list":
            return f"list<{self.element}>"
        return f"bits<{self.width}>" if self.kind == "bits" else self.kind


class Field(NamedTuple):
    type: Type
    # Declared with the keyword `field`.
    may_be_unresolved: bool


class RecordType(Type):
    """The type of a class or a record: its superclasses and its fields."""

    __slots__ = ("_record_fields", "ancestors", "direct", "fields", "joins", "name", "required", "supers")

    def __init__(self, name: str = "") -> None:
        super().__init__("record")
        self.name = name
        self.direct: tuple[RecordType, ...] = ()
        # Superclasses, bases first. One that is inherited twice is listed twice.
        self.supers: tuple[str, ...] = ()
        # The classes that a value of this type has, and the classes that a value must have to convert to it.
        self.ancestors = self.required = frozenset([name] if name else [])
        self.fields: dict[str, Field] = {}
        self.joins: dict[RecordType, RecordType] = {}
        self._record_fields: Sequence[str] | None = None

    def copy(self) -> "RecordType":
        """The copy shares `fields`, which `inherit` replaces and never changes."""
        other = RecordType()
        other.direct, other.supers, other.fields = self.direct, self.supers, self.fields
        other.ancestors, other.required = self.ancestors, self.required
        return other

    def record_fields(self) -> Sequence[str]:
        """Return the fields that can hold a record. The result is cached, so the type must be complete."""
        if self._record_fields is None:
            kinds = {name: _innermost(field.type).kind for name, field in self.fields.items()}
            self._record_fields = [name for name, kind in kinds.items() if kind in ("record", "dag")]
        return self._record_fields

    def inherit(self, parent: "RecordType") -> None:
        self.direct += (parent,)
        self.supers += (*parent.supers, parent.name)
        self.ancestors = self.ancestors | parent.ancestors if self.ancestors else parent.ancestors
        if not self.name:
            self.required |= parent.required
        if not self.fields:
            self.fields = parent.fields
        elif parent.fields:
            # The first declaration of a field fixes both its place in the order and its type.
            self.fields = {**self.fields, **parent.fields, **self.fields}

    def __str__(self) -> str:
        names = sorted(self.required)
        return names[0] if len(names) == 1 else "{" + ", ".join(names) + "}"


BIT = Type("bit")
INT = Type("int")
STRING = Type("string")
DAG = Type("dag")
# The type of `?`, which converts to every other.
UNSET = Type("?")
ANY_RECORD = RecordType()


@cache
def bits(width: int) -> Type:
    return Type("bits", width)


def _innermost(type: Type) -> Type:
    return _innermost(type.element) if type.kind == "list" else type


def is_a(source: Type, target: Type) -> bool:
    """Whether every value of `source` is a value of `target` as it stands."""
    if source is target or source is UNSET:
        return True
    if type(source) is RecordType:
        return type(target) is RecordType and target.required <= source.ancestors
    return source.kind == "list" == target.kind and is_a(source.element, target.element)


def converts(source: Type, target: Type) -> bool:
    if source is target:
        return True
    if source.is_number:
        return target.is_number and (INT in (source, target) or {source, target} == {BIT, bits(1)})
    if source.kind == "list":
        return target.kind == "list" and converts(source.element, target.element)
    return is_a(source, target)


def join(first: Type, second: Type) -> Type | None:
    """Return the common type of two values, or None if they have none."""
    if first is second or second is UNSET:
        return first
    if type(first) is RecordType and type(second) is RecordType:
        if not first.ancestors or not second.ancestors:
            return ANY_RECORD
        if second not in first.joins:
            first.joins[second] = _common_classes(first, second)
        return first.joins[second]
    if converts(first, second):
        return second
    if converts(second, first):
        return first
    if first.kind == "list" == second.kind and (element := join(first.element, second.element)):
        return element.list()
    return None


def _common_classes(first: RecordType, second: RecordType) -> RecordType:
    common: dict[RecordType, None] = {}
    pending = [first]
    while pending:
        candidate = pending.pop()
        if candidate.name in second.ancestors:
            common[candidate] = None
        else:
            pending += candidate.direct
    if len(common) <= 1:
        return next(iter(common), ANY_RECORD)
    joined = RecordType()
    for parent in common:
        joined.inherit(parent)
    return joined
