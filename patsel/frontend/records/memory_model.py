"""Reads the target's byte order, and the name of the pass that orders its atomic accesses."""

from patsel.diagnostics import InputError, Note
from patsel.frontend.records import fields
from patsel.rules.model import ByteOrder
from patsel.tablegen import Records


def read_byte_order(records: Records) -> ByteOrder:
    stated = {bool(fields.integer(each, "IsBigEndian")): each for each in records.derived("ByteOrder")}
    if len(stated) > 1:
        other = Note("little-endian is stated here", stated[False].span)
        raise InputError("the target can't be both big-endian and little-endian", stated[True].span, [other])
    return "big" if True in stated else "little" if stated else ""


def read_ordering_pass(records: Records) -> str:
    stated = {fields.text(each, "OrderingPassName"): each for each in records.derived("OrderingPass")}
    if len(stated) > 1:
        first, second, *_ = stated.values()
        raise InputError("the target has two ordering passes", second.span, [Note("the other", first.span)])
    return next(iter(stated), "")
