"""Checks what a proof assumes of a load or a store whose size GlobalISel doesn't test (`OPEN_SIZE`)."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from patsel.refine.cases import predicates_hold, residues
from patsel.rules.global_isel import leaves_size_open
from patsel.rules.guards import Guards
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.terms import Term, any_of
from patsel.verify.finding import UNTESTED_SIZE, Cause, Finding, named
from patsel.verify.prover import Prover

_NARROW = {"i16": ("i8",), "i32": ("i8", "i16")}  # What a legal access of each type may have in memory.


class _Access(NamedTuple):
    """An entry whose source is one load or store of an integer."""

    entry: Entry
    kind: tuple[str, str]  # The opcode, and the value's type.
    address: Tree
    spaces: frozenset[int] | None
    size: str  # The type in memory, if GlobalISel tests it.


def untested_sizes(prover: Prover, indices: Sequence[int]) -> list[Finding]:
    rules, wanted = prover.target.rules, {*indices}
    chosen = _accesses(rules, (each for each in rules.entries if each.rule in wanted))
    if not (open_sizes := [each for each in chosen if leaves_size_open(rules, each.entry)]):
        return []
    sized: dict[tuple[str, ...], list[_Access]] = defaultdict(list)
    for each in _accesses(rules, rules.entries):
        sized[*each.kind, each.size].append(each)
    guards = Guards(rules, prover.target.environment)

    @functools.cache
    def hold(predicates: tuple[str, ...]) -> Term:
        leaf = Tree(Kind.VALUE, "")
        return predicates_hold(guards.predicates(Entry(-1, leaf, leaf, predicates, 0, ())))

    @functools.cache
    def processors_with(condition: Term) -> tuple[str, ...]:
        may_hold = prover.target.complex_models.finder.is_satisfiable
        groups = (group for left, group in residues(condition, prover.machines).items() if may_hold(left))
        return tuple(dict.fromkeys(each.processor for group in groups for each in group))

    found: dict[int, Finding] = {}
    for wide in open_sizes:
        for size in _NARROW[wide.kind[1]]:
            taking = [each.entry.predicates for each in sized[*wide.kind, size] if _precedes(each, wide)]
            if any({*each} <= {*wide.entry.predicates} for each in taking):
                continue
            if processors := processors_with(hold(wide.entry.predicates) & ~any_of(map(hold, taking))):
                found.setdefault(wide.entry.rule, _finding(rules, wide, size, processors))
    return [found[index] for index in sorted(found)]


def _accesses(rules: RuleSet, entries: Iterable[Entry]) -> Iterator[_Access]:
    for entry in entries:
        root = entry.source
        opcode = rules.operators[root.op].opcode if root.kind is Kind.NODE and root.guards else ""
        if opcode not in ("ISD::LOAD", "ISD::STORE"):
            continue
        *stored, address = root.operands
        type = (stored[0] if stored else root).types[0]
        tests = [rules.guards[call.name] for call in root.guards]
        fields = {name: value for each in tests for name, value in each.fields}
        is_plain = not any(each.operands or each.guards for each in stored)
        # In machine IR an address is a pointer, which no integer operation yields.
        may_match = address.kind is not Kind.NODE or address.op == "ptradd"
        is_extending = fields.get("IsSignExtLoad") or fields.get("IsZeroExtLoad")  # Those are other opcodes.
        if type in _NARROW and is_plain and may_match and not is_extending:
            listed = [each for each in (dict(t.fields).get("AddressSpaces") for t in tests) if each]
            spaces = [frozenset(each) for each in listed if isinstance(each, tuple)]
            size = "" if any(each.code for each in tests) else str(fields.get("MemoryVT", ""))
            yield _Access(
                entry, (opcode, type), address, frozenset.intersection(*spaces) if spaces else None, size
            )


def _precedes(narrow: _Access, wide: _Access) -> bool:
    """Of two rules of equal complexity, GlobalISel first tries the one that tests more."""
    has_spaces = narrow.spaces is None or (wide.spaces is not None and wide.spaces <= narrow.spaces)
    # Some addressing mode is taken to accept a plain register.
    is_a_mode = narrow.address.kind is Kind.COMPLEX and wide.address.kind is Kind.VALUE
    has_address = is_a_mode or narrow.address.kind is Kind.VALUE or narrow.address.op == wide.address.op
    return has_spaces and has_address and narrow.entry.complexity >= wide.entry.complexity


def _finding(rules: RuleSet, wide: _Access, size: str, processors: tuple[str, ...]) -> Finding:
    rule, where = rules.rules[wide.entry.rule], processors[0] and f" on {processors[0]}"
    message = (
        f"{named(rule)} also matches an access of an {size} under GlobalISel, which doesn't test the size of"
        f" a fragment with address spaces or an alignment, and no earlier rule takes that{where};"
        " add one with the same address and priority, or set `GISelShouldIgnore`"
    )
    return Finding(
        UNTESTED_SIZE, "warning", message, rule.span, rule, causes=(Cause(size, "warning", processors, True),)
    )
