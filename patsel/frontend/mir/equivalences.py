"""Reads a `GINodeEquiv`."""

from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.frontend.records.names import describe
from patsel.rules.mir import Equivalence
from patsel.rules.model import RuleSet
from patsel.tablegen import Record, Records

_CHECKS = ("CheckMMOIsNonAtomic", "CheckMMOIsAtomic")


def read_equivalence(record: Record, records: Records, rules: RuleSet) -> tuple[Equivalence, str, str, str]:
    """The record, the text of its two sides, and all that its verdict depends on."""
    node = describe(fields.one(record, "Node", "SDNode"))
    if node not in rules.operators:
        raise InputError(f"the node of this GINodeEquiv, {node}, needs a name of its own", record.span)
    # A field that a later LLVM adds is read too, so that the proof can refuse it.
    others = [name for name in record.fields() if name.startswith("If") and record[name] is not None]
    opcodes = {name: describe(fields.one(record, name, "Instruction")) for name in ("I", *others)}
    checks = [fields.flag(record, name) for name in _CHECKS]
    predicates = [
        (code.name, fields.text(code, "ICmpPredicate", ""), fields.text(code, "FCmpPredicate", ""))
        for code in (records.derived("CondCode") if {"G_ICMP", "G_FCMP"} & {*opcodes.values()} else ())
    ]
    body = Equivalence(node, opcodes, checks[0], checks[1], tuple(predicates))
    listed = [opcodes["I"], *(f"{name} = {opcodes[name]}" for name in others)]
    listed += [name for name, is_set in zip(_CHECKS, checks, strict=True) if is_set]
    operator = rules.operators[node]
    profile = operator.opcode, operator.results, operator.operands, operator.constraints
    return body, ", ".join(listed), node, repr((body, profile, sorted(operator.properties)))
