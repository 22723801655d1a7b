"""Reads what Meaning.td's classes promise of a back end's C++ and of its atomic accesses."""

from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.rules.model import ACCESS_KINDS, ATOMIC_ORDERINGS, FencedAtomics, ImpliedOrdering
from patsel.tablegen import Record, Records


def _among(record: Record, word: str, known: tuple[str, ...]) -> str:
    if word not in known:
        raise InputError(f"`{word}` is none of {', '.join(known)}", record.span)
    return word


def read_users_guards(records: Records) -> dict[str, int]:
    found: dict[str, int] = {}
    for record in reversed(records.derived("UsersGuard")):  # A packaged one comes last, and yields.
        if (bits := fields.integer(record, "UsersReadBits")) < 1:
            raise InputError("a node's users read at least one bit", record.span)
        found[fields.text(record, "UsersGuardFunction")] = bits
    return found


def read_fenced_atomics(records: Records) -> tuple[FencedAtomics, ...]:
    return tuple(
        FencedAtomics(
            fields.text(each, "FencingFunction"),
            _among(each, fields.text(each, "FencedAccess"), ACCESS_KINDS),
            tuple(
                _among(each, name, ATOMIC_ORDERINGS)
                for name in fields.many(each, "FencedOrderings", str, "names")
            ),
            fields.text(each, "FencedIf"),
        )
        for each in records.derived("FencedAtomics")
    )


def read_implied_orderings(records: Records) -> tuple[ImpliedOrdering, ...]:
    return tuple(
        ImpliedOrdering(
            _among(each, fields.text(each, "ImpliedAccess"), ACCESS_KINDS),
            _among(each, fields.text(each, "ImpliedOrderingName"), ATOMIC_ORDERINGS),
            fields.text(each, "ImpliedIf"),
        )
        for each in records.derived("ImpliedOrdering")
    )


def read_ordering(meaning: Record, operands: list[str]) -> str:
    """What `WithOrdering<>` gives a meaning with these operands: an ordering, an operand's `$name`, or ""."""
    if not meaning.is_a("WithOrdering"):
        return ""
    known = (*ATOMIC_ORDERINGS, *(f"${name}" for name in operands))
    return _among(meaning, fields.text(meaning, "MeaningOrdering"), known)
