"""Builds an example of what each `PatFrag` matches, so that a DAG in TableGen notation can use fragments."""

import contextlib
from functools import partial

from patsel.dag.expr.fragments import Fragment, FragmentBody
from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.tablegen import Dag, FieldValue, Record, Records

# The attribute of a DAG's memory access that each predicate field implies.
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
        # Skip a faulty fragment: an error in one that isn't used shouldn't reject the DAG.
        with contextlib.suppress(InputError):
            found[_name(record)] = _fragment(record)
    return found


def _name(record: Record) -> str:
    """Return the record's name. Anonymous names repeat across paths, so those include the location."""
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
    field = partial(fields.raw, record)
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
