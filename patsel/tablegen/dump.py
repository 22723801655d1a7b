"""Records as the JSON of `llvm-tblgen --dump-json`."""

import os
from typing import Any

from patsel.gc_pause import paused_gc
from patsel.tablegen.limits import TOO_DEEP, deep_stack
from patsel.tablegen.record import Record
from patsel.tablegen.records import Records
from patsel.tablegen.values import BitRef, Bits, Dag, Symbolic, show


def dump_json(records: Records, class_name: str | None = None) -> dict[str, Any]:
    """Compute every field, or with `class_name` every field of the records of that class."""
    session = records.session
    result: dict[str, Any] = {}
    instances: dict[str, list[str]] = {name: [] for name in sorted(session.classes)}
    with paused_gc(), deep_stack():
        # Computing a field may append an anonymous record, which this loop then visits too.
        for record in session.records if class_name is None else records.derived(class_name):
            try:
                result[record.name] = record_json(record)
            except RecursionError:
                raise record.error(TOO_DEEP) from None
    result = dict(sorted(result.items()))
    for name, entry in result.items():
        for superclass in entry["!superclasses"]:
            instances[superclass].append(name)
    return {"!instanceof": instances, "!tablegen_json_version": 1, **result}


def record_json(record: Record) -> dict[str, Any]:
    fields = record.type.fields
    values = {name: _json(record.reduced(name)) for name in fields}
    return {
        "!anonymous": record.anonymous,
        "!fields": [name for name, field in fields.items() if field.may_be_unresolved],
        "!locs": [f"{os.path.basename(at.file)}:{at.line}" for at in (record.span, *record.instantiated_at)],
        "!name": record.name,
        "!superclasses": list(record.type.supers),
        **dict(sorted(values.items())),
    }


def _json(value: Any) -> Any:
    kind = type(value)
    if value is None or kind is int or kind is str:
        return value
    if kind is Record:
        return {"def": value.name, "kind": "def", "printable": value.name}
    if kind is tuple or kind is Bits:
        return [_json(item) for item in (value if kind is tuple else value.bits)]
    if kind is Dag:
        args = [[_json(arg), name and str(name)] for arg, name in zip(value.args, value.names, strict=True)]
        named = {} if value.name is None else {"name": str(value.name)}
        return {
            "args": args,
            "kind": "dag",
            **named,
            "operator": _json(value.operator),
            "printable": show(value),
        }
    if kind is BitRef and value.index is not None:
        return {"index": value.index, "kind": "varbit", "printable": show(value), "var": value.field}
    if kind is BitRef or (kind is Symbolic and value.kind == "var"):
        return {"kind": "var", "printable": show(value), "var": show(value)}
    return {"kind": "complex", "printable": value.text} if kind is Symbolic else str(value)
