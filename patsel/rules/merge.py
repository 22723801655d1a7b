"""Merges the rule sets of several paths, for one matcher."""

import os
from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct, structs

from patsel.cache import digest
from patsel.diagnostics import InputError, Note, Span
from patsel.rules.model import Dropped, Instruction, Kind, Meaning, RuleSet, Tree

_Stated = TypeVar("_Stated", bound=str)
_TABLES = {
    "types": "value type",
    "operators": "node",
    "aliases": "fragment",
    "instructions": "instruction",
    "guards": "fragment",
    "transforms": "transform",
    "predicates": "predicate",
    "complex_patterns": "ComplexPattern",
    "register_classes": "register class",
    "subregisters": "subregister index",
    "processors": "processor",
    "features": "feature",
    "users_guards": "guard on users",
    "alternatives": "alternatives of",
    "immediate_fields": "field of",
    "operand_types": "operand",
}


def merge(sets: Sequence[RuleSet]) -> RuleSet:
    """Merge rule sets. At equal rank, the entries of an earlier set come first."""
    if len(sets) == 1:
        return sets[0]
    targets = list(dict.fromkeys(each.target for each in sets if each.target))
    if len(targets) > 1:
        raise InputError(f"these paths describe different targets: {', '.join(targets)}")
    tables: dict[str, Any] = {table: _join(sets, table) for table in _TABLES}
    merged = RuleSet(
        target=targets[0] if targets else "",
        rules=[],
        entries=[],
        condition_codes=tuple(dict.fromkeys(name for each in sets for name in each.condition_codes)),
        intrinsics=tuple(dict.fromkeys(name for each in sets for name in each.intrinsics)),
        asm_strings={name: text for each in reversed(sets) for name, text in each.asm_strings.items()},
        files=tuple(dict.fromkeys(path for each in sets for path in each.files)),
        messages=list(dict.fromkeys(message for each in sets for message in each.messages)),
        advice={name: text for each in sets for name, text in each.advice.items()},
        byte_order=_agreed([each.byte_order for each in sets], "byte orders"),
        big_endian_if=tuple(dict.fromkeys(code for each in sets for code in each.big_endian_if)),
        first_element=_agreed([each.first_element for each in sets], "orders of elements"),
        pointer_types=tuple(sorted({name for each in sets for name in each.pointer_types})),
        ordering_pass=_agreed([each.ordering_pass for each in sets], "ordering passes"),
        cleared_around=tuple(sorted({name for each in sets for name in each.cleared_around})),
        nan_boxed=tuple(sorted({name for each in sets for name in each.nan_boxed})),
        fenced_atomics=tuple(dict.fromkeys(fact for each in sets for fact in each.fenced_atomics)),
        implied_orderings=tuple(dict.fromkeys(fact for each in sets for fact in each.implied_orderings)),
        unread_functions=tuple(sorted({name for each in sets for name in each.unread_functions})),
        invariants=tuple(dict.fromkeys(fact for each in sets for fact in each.invariants)),
        extends_atomics=any(each.extends_atomics for each in sets),
        leaves_out_vectors=any(each.leaves_out_vectors for each in sets),
        misfits={name: why for each in sets for name, why in each.misfits.items()},
        definitions={name: own for each in sets for name, own in each.definitions.items()},
        hardwired={
            name: tuple(sorted({held for other in sets for held in other.hardwired.get(name, ())}))
            for each in sets
            for name in each.hardwired
        },
        has_encodings=any(each.has_encodings for each in sets),
        **tables,
    )
    numbers: dict[tuple[object, ...], int] = {}
    ids: set[str] = set()
    for each in sets:
        files = {file: os.path.realpath(file) for file in {rule.span.file for rule in each.rules}}
        first_new, renumbered = len(merged.rules), []
        for rule in each.rules:
            key = (rule.id, files[rule.span.file], rule.span.line, rule.span.column)
            if key not in numbers:
                numbers[key] = len(merged.rules)
                while rule.id in ids:
                    rule = structs.replace(rule, id=digest(rule.id)[:12])
                ids.add(rule.id)
                merged.rules.append(rule)
            renumbered.append(numbers[key])
        for joined, entries in ((merged.entries, each.entries), (merged.repeats, each.repeats)):
            added = (entry for entry in entries if renumbered[entry.rule] >= first_new)
            joined += (structs.replace(entry, rule=renumbered[entry.rule]) for entry in added)
        merged.dropped += (
            Dropped(renumbered[loser.rule], loser.source, renumbered[loser.winner])
            for loser in each.dropped
            if renumbered[loser.rule] >= first_new
        )
        for name, meanings in each.meanings.items():
            for meaning in meanings:
                add_meaning(merged.meanings.setdefault(name, []), meaning)
    merged.entries.sort(key=lambda entry: entry.rank)
    return merged


def _agreed(stated: Sequence[_Stated], what: str) -> _Stated:
    """Return the one non-empty value that the sets state, or "". Raise if they state several."""
    if len(set(filter(None, stated))) > 1:
        raise InputError(f"these paths state different {what}")
    return max(stated)


def head_types(head: Tree) -> list[tuple[str, ...]]:
    """The types and condition codes that tell the meanings of one record apart."""
    parts = head, *(() if head.kind is Kind.COMPLEX else head.operands)
    return [(each.op,) if each.kind is Kind.SYMBOL else each.types for each in parts]


def add_meaning(listed: list[Meaning], meaning: Meaning) -> None:
    """Append a meaning unless it is a duplicate. Raise if another has the same types and differs."""
    for other in listed:
        if head_types(other.head) == head_types(meaning.head):
            if (other.head, other.body) == (meaning.head, meaning.body):
                return
            message = f"{meaning.head.op} already has a meaning at these types"
            raise InputError(message, meaning.span, [Note("it is given here", other.span)])
    listed.append(meaning)


def _join(sets: Sequence[RuleSet], table: str) -> dict[str, object]:
    joined: dict[str, object] = {}
    for each in sets:
        for name, value in getattr(each, table).items():
            known = joined.setdefault(name, value)
            if known is not value and _definition(known) != _definition(value):
                first, second = _place(known), _place(value)
                notes = [Note("the other definition is here", first)] if first else []
                raise InputError(
                    f"these paths define the {_TABLES[table]} {name} in different ways", second, notes
                )
    return joined


def _place(value: object) -> Span | None:
    return getattr(value[0] if isinstance(value, list) and value else value, "span", None)


def _definition(value: object) -> object:
    """Return what to compare of a definition: not its location, nor effects that rules may have implied."""
    if isinstance(value, list):  # Alternatives: their names may be locations.
        return [each.entry for each in value]
    if isinstance(value, Instruction):
        value = structs.replace(value, may_load=False, may_store=False, has_side_effects=False)
    if isinstance(value, Struct):
        return [part for part in structs.astuple(value) if not isinstance(part, Span)]
    return value
