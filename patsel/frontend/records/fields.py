"""Checked reads of a record's fields.

The user may define the classes that patsel reads, so any field may be missing, unset or of another type. A
`default` is returned for a field that is missing or unset.
"""

from typing import TypeVar

from patsel.diagnostics import InputError, Span
from patsel.frontend.records.names import describe
from patsel.tablegen import Bits, Code, Dag, Record

T = TypeVar("T")

raw = Record.get


def bad_field(record: Record, field: str, wanted: str) -> InputError:
    if not record.has(field):
        return InputError(f"{describe(record)} has no field `{field}`", record.span)
    state = "is unset, but " if record[field] is None else ""
    return InputError(f"field `{field}` of {describe(record)} {state}must be {wanted}", record.span)


def _checked(record: Record, field: str, kind: type[T], wanted: str, default: T | None) -> T:
    value = record.get(field)
    if isinstance(value, kind):
        return value
    if value is None and default is not None:
        return default
    raise bad_field(record, field, wanted)


def integer(record: Record, field: str, default: int | None = None) -> int:
    value = record.get(field)
    if isinstance(value, int):
        return value
    if isinstance(value, Bits) and (number := value.to_int()) is not None:
        return number
    return _checked(record, field, int, "an integer", default)


def count(record: Record, field: str) -> int:
    number = integer(record, field)
    if not 0 <= number < 1024:
        raise bad_field(record, field, "between 0 and 1023")
    return number


def flag(record: Record, field: str) -> bool:
    value = record.get(field)
    return bool(value if value is None or type(value) is int else integer(record, field))


def text(record: Record, field: str, default: str | None = None) -> str:
    value = record.get(field)
    return value if type(value) is str else str(_checked(record, field, str, "a string", default))


def code_span(record: Record, field: str) -> Span:
    """Where the C++ in a field is written."""
    value = record.get(field)
    return value.span if isinstance(value, Code) else record.span


def dag(record: Record, field: str) -> Dag:
    value = record.get(field)
    if isinstance(value, Dag):
        return value
    raise bad_field(record, field, "a dag")


def one(record: Record, field: str, *classes: str) -> Record:
    """The record in a field, which must be of one of the classes."""
    value = record.get(field)
    if isinstance(value, Record) and not value.shape.type.ancestors.isdisjoint(classes):
        return value
    raise bad_field(record, field, f"a record of class {classes[0]}")


def many(record: Record, field: str, kind: type[T], wanted: str) -> tuple[T, ...]:
    values = record.get(field)
    if values is None:
        return ()
    if isinstance(values, tuple):
        for value in values:
            if not isinstance(value, kind):
                break
        else:
            return values
    raise bad_field(record, field, f"a list of {wanted}")


def records(record: Record, field: str, of_class: str = "") -> tuple[Record, ...]:
    values = record.get(field)
    if values is None:
        return ()
    if isinstance(values, tuple):
        for value in values:
            if not isinstance(value, Record) or (of_class and of_class not in value.shape.type.ancestors):
                break
        else:
            return values
    raise bad_field(record, field, f"a list of {f'{of_class} records'.strip()}")
