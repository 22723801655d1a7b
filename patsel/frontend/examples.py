"""For each `PatFrag`, an example of what it matches. A DAG written as a TableGen dag may name them."""

import contextlib
from typing import Any

from patsel.dag.expr.fragments import Fragment, FragmentBody
from patsel.diagnostics import InputError
from patsel.tablegen import Dag, FieldValue, Record, Records

_SETTINGS = {
    "IsAnyExtLoad": ("ext", "anyext"),
    "IsSignExtLoad": ("ext", "sext"),
    "IsZeroExtLoad": ("ext", "zext"),
    "IsAtomicOrderingMonotonic": ("ordering", "monotonic"),
    "IsAtomicOrderingAcquire": ("ordering", "acquire"),
    "IsAtomicOrderingRelease": ("ordering", "release"),
    "IsAtomicOrderingAcquireRelease": ("ordering", "acq_rel"),
}


def examples(records: Records) -> dict[str, Fragment]:
    found = {}
    for record in records.derived("PatFrags"):
        # A mistake in a fragment that no rule uses is no reason to refuse a DAG.
        with contextlib.suppress(InputError):
            found[_name(record)] = _fragment(record)
    return found


def _name(record: Record) -> str:
    """Each unit numbers its anonymous records anew, so these get their place too."""
    return f"{record.name} at {record.span}" if record.anonymous else record.name


def _body(value: FieldValue, name: str | None) -> FragmentBody:
    if isinstance(value, Dag) and isinstance(value.operator, Record):
        return FragmentBody(_name(value.operator), name or "", tuple(map(_body, value.args, value.names)))
    if isinstance(value, Record):
        return FragmentBody(None if value.name == "node" else _name(value), name or "")
    if value is None or isinstance(value, int):
        return FragmentBody(value, name or "")
    raise InputError("no DAG can hold this operand")


def _fragment(record: Record) -> Fragment:
    def field(name: str) -> Any:
        return record[name] if record.has(name) else None

    bodies, operands = field("Fragments"), field("Operands")
    if not (isinstance(bodies, tuple) and bodies and isinstance(operands, Dag)):
        raise InputError("this fragment matches nothing")
    mem: dict[str, int | str] = dict(setting for name, setting in _SETTINGS.items() if field(name))
    if isinstance(spaces := field("AddressSpaces"), tuple) and spaces:
        mem["addrspace"] = spaces[0]
    if isinstance(held := field("MemoryVT"), Record):
        mem["type"] = held.name
    if isinstance(align := field("MinAlignment"), int) and align:
        mem["align"] = align
    has_code = any(str(field(name) or "").strip() for name in ("PredicateCode", "ImmediateCode"))
    return Fragment(tuple(str(name or "") for name in operands.names), _body(bodies[0], None), mem, has_code)
