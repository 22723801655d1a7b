"""Reads the target's byte order, its pointers' types, and the pass that orders its atomic accesses."""

from patsel.diagnostics import InputError, Note
from patsel.frontend.packaged import is_packaged
from patsel.frontend.records import fields
from patsel.frontend.records.catalog import Catalog
from patsel.rules.model import ByteOrder, FirstElement
from patsel.tablegen import Records


def _stated(records: Records, of_class: str, field: str, words: tuple[str, str]) -> bool | None:
    """The value of a bit on which all records of the class agree. `words` say what 0 and 1 mean."""
    stated = {bool(fields.integer(each, field)): each for each in records.derived(of_class)}
    if len(stated) > 1:
        other = Note(f"{words[0]} is stated here", stated[False].span)
        raise InputError(f"the target can't be both {words[1]} and {words[0]}", stated[True].span, [other])
    return next(iter(stated), None)


def read_byte_order(records: Records) -> ByteOrder:
    is_big = _stated(records, "ByteOrder", "IsBigEndian", ("little-endian", "big-endian"))
    return "" if is_big is None else "big" if is_big else "little"


def read_big_endian_if(records: Records) -> tuple[str, ...]:
    """C++ conditions on the subtarget, each of which holds just where it is big-endian."""
    found = []
    for record in records.derived("ByteOrderIf"):
        name = fields.text(record, "ByteOrderPredicate")
        predicate = records.get(name)
        if predicate and predicate.is_a("Predicate") and (code := fields.text(predicate, "CondString", "")):
            found.append(code if fields.integer(record, "IsBigEndian") else f"!({code})")
        elif not is_packaged(record.span):
            raise InputError(f"there is no Predicate `{name}` with a condition in C++", record.span)
    return tuple(found)


def read_first_element(records: Records) -> FirstElement:
    highest = _stated(records, "FirstElement", "IsFirstElementHighest", ("lowest-first", "highest-first"))
    if highest and read_byte_order(records) == "little":
        message = "in a register of a little-endian target, a vector's first element is the lowest"
        raise InputError(message, records.derived("FirstElement")[0].span)
    return "" if highest is None else "highest" if highest else "lowest"


def read_pointer_types(catalog: Catalog) -> tuple[str, ...]:
    names, types = set(), catalog.types
    for record in catalog.records.derived("PointerType"):
        masks = types.written(fields.one(record, "PointerValueType", "ValueType")).masks
        for type in map(types.only, masks.values()):
            if type.kind != "int" or type.vector_length or not 8 <= type.bits <= 64:
                raise InputError(f"a pointer is an integer of 8 to 64 bits, not {type.name}", record.span)
            names.add(type.name)
    return tuple(sorted(names))


def read_ordering_pass(records: Records) -> str:
    stated = {fields.text(each, "OrderingPassName"): each for each in records.derived("OrderingPass")}
    if len(stated) > 1:
        first, second, *_ = stated.values()
        raise InputError("the target has two ordering passes", second.span, [Note("the other", first.span)])
    return next(iter(stated), "")
