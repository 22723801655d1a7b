"""A `PatFrag` as a DAG that it would match: its first alternative, with the access that it asks for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from patsel.dag.expression_syntax import Written
from patsel.diagnostics import InputError, Span
from patsel.tablegen import Dag, Record, Value

_SETTINGS = {
    "IsAnyExtLoad": ("ext", "anyext"),
    "IsSignExtLoad": ("ext", "sext"),
    "IsZeroExtLoad": ("ext", "zext"),
    "IsAtomicOrderingMonotonic": ("ordering", "monotonic"),
    "IsAtomicOrderingAcquire": ("ordering", "acquire"),
    "IsAtomicOrderingRelease": ("ordering", "release"),
    "IsAtomicOrderingAcquireRelease": ("ordering", "acq_rel"),
}


class Fragment(NamedTuple):
    parameters: tuple[str, ...]
    body: Written
    mem: Mapping[str, Any]
    has_code: bool
    records: Mapping[str, Record]  # Those that the body names. An anonymous one can't be looked up.


def fragment(record: Record, span: Span) -> Fragment:
    """Every part of the body gets `span`, the place where the user named the fragment."""

    def field(name: str) -> Any:
        return record[name] if record.has(name) else None

    records: dict[str, Record] = {}

    def written(value: Value, name: str | None) -> Written:
        if isinstance(value, Dag) and isinstance(value.operator, Record):
            operands = tuple(map(written, value.args, value.names))
            return written(value.operator, name)._replace(operands=operands)
        if isinstance(value, Record):
            records[value.name] = value
            return Written(None if value.name == "node" else value.name, name or "", span)
        if value is None or isinstance(value, int):
            return Written(value, name or "", span)
        raise InputError(f"`{record.name}` has an operand that no DAG can hold", span)

    bodies, operands = field("Fragments"), field("Operands")
    if not (isinstance(bodies, tuple) and bodies and isinstance(operands, Dag)):
        raise InputError(f"`{record.name}` matches nothing", span)
    mem: dict[str, Any] = dict(setting for name, setting in _SETTINGS.items() if field(name))
    if isinstance(spaces := field("AddressSpaces"), tuple) and spaces:
        mem["addrspace"] = spaces[0]
    if isinstance(held := field("MemoryVT"), Record):
        mem["type"] = held.name
    if isinstance(align := field("MinAlignment"), int) and align:
        mem["align"] = align
    has_code = any(str(field(name) or "").strip() for name in ("PredicateCode", "ImmediateCode"))
    return Fragment(
        tuple(name or "" for name in operands.names), written(bodies[0], None), mem, has_code, records
    )
