"""Queries on the root of a source pattern, shared by the mutators and the oracles."""

import re

from patsel.rules.model import Entry, Kind, RuleSet

GLC = 1


def opcode_of(rules: RuleSet, entry: Entry) -> str:
    return rules.operators[entry.source.op].opcode if entry.source.kind is Kind.NODE else ""


def is_plain_access(rules: RuleSet, entry: Entry) -> bool:
    return opcode_of(rules, entry) in ("ISD::LOAD", "ISD::STORE")


def is_atomic_access(rules: RuleSet, entry: Entry) -> bool:
    return opcode_of(rules, entry) in ("ISD::ATOMIC_LOAD", "ISD::ATOMIC_STORE")


def flag_and_index(rules: RuleSet, entry: Entry) -> tuple[int, int] | None:
    """Return the operand positions of `idxen` and the index, if the root is an AMDGPUISD buffer node."""
    if match := re.match(r"AMDGPUISD::(T?)BUFFER_(LOAD|STORE|ATOMIC)", opcode_of(rules, entry)):
        last = len(entry.source.operands) - 1
        return last, last - (6 if match[1] else 5)
    return None
