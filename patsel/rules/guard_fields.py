"""A fragment's predicate fields (`IsLoad`, `MemoryVT`, `HasOneUse`...) as terms."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from patsel.cxx import nodes
from patsel.cxx.facts import EXTENSIONS, ORDERINGS, Ask
from patsel.cxx.memory import memory_type
from patsel.cxx.run import Run
from patsel.cxx.values import SDNode, SDValue, Untranslatable
from patsel.rules import access_fields
from patsel.terms import Term, all_of, any_of

PredicateFields: TypeAlias = Mapping[str, int | str | tuple[int, ...]]

_KNOWN = {*access_fields.KINDS, *access_fields.ASKED_OF, "HasOneUse", "HasNoUse"}


def fields_hold(run: Run, fields: PredicateFields, node: SDValue) -> Term:
    if unknown := sorted(set(fields) - _KNOWN):
        raise Untranslatable(f"unknown predicate field `{unknown[0]}`")
    tests = [
        nodes.ask(nodes.result(run, SDNode(node), 0), question)
        for name, question in (("HasOneUse", Ask.ONE_USE), ("HasNoUse", Ask.NO_USE))
        if fields.get(name)
    ]
    # LLVM tests nothing about memory, not even `AddressSpaces`, unless the kind of access is given.
    if any(fields.get(kind) for kind in access_fields.KINDS):
        tests += _access(run, fields, node)
    return all_of(tests)


def _access(run: Run, fields: PredicateFields, node: SDValue) -> Iterator[Term]:
    if isinstance(spaces := fields.get("AddressSpaces"), tuple):
        yield any_of(nodes.ask(node, Ask.ADDRESS_SPACE).eq(space) for space in spaces)
    if isinstance(alignment := fields.get("MinAlignment"), int) and alignment > 0:
        yield nodes.ask(node, Ask.ALIGNMENT).uge(alignment)
    if "MemoryVT" in fields:
        yield nodes.ask(node, Ask.MEMORY_TYPE, str(fields["MemoryVT"]))
    if "ScalarMemoryVT" in fields and (fields.get("IsLoad") or fields.get("IsStore")):
        cases = memory_type(run, node).cases
        yield any_of(
            holds for holds, type in cases if (type.element or type.name) == fields["ScalarMemoryVT"]
        )
    extension = nodes.ask(node, Ask.EXTENSION)
    if fields.get("IsLoad") or fields.get("IsAtomic"):
        for name, kind in access_fields.EXTENSIONS.items():
            if fields.get(name):
                yield extension.eq(EXTENSIONS.index(kind))
    elif "IsTruncStore" in fields:
        yield extension.ne(0) if fields["IsTruncStore"] else extension.eq(0)
    for name, orderings in access_fields.ORDERINGS.items() if fields.get("IsAtomic") else ():
        holds = any_of(nodes.ask(node, Ask.ORDERING).eq(ORDERINGS.index(ordering)) for ordering in orderings)
        if fields.get(name):
            yield holds
        elif name in fields and name.endswith("OrStronger"):
            yield ~holds
