"""Rules that match any `idxen` of a buffer node. They are right only if an earlier rule matches 0."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from patsel.cxx.facts import Ask, Fact, Translation
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import Path, walk
from patsel.terms import FALSE, Term, all_of, any_of

_NODE = re.compile(r"AMDGPUISD::T?BUFFER_(LOAD|STORE|ATOMIC)")
_ASSUMPTIONS = (
    "where a buffer node's `idxen` is 0, so is its index (SITargetLowering::LowerINTRINSIC_W_CHAIN)",
)


def _buffer_nodes(rules: RuleSet, tree: Tree, path: Path = ()) -> list[tuple[Path, Tree]]:
    operator = rules.operators.get(tree.op) if len(tree.operands) >= 7 and tree.kind is Kind.NODE else None
    found = [(path, tree)] if operator and _NODE.match(operator.opcode) else []
    for index, operand in enumerate(tree.operands):
        if operand.operands:
            found += _buffer_nodes(rules, operand, (*path, index))
    return found


def open_flags(rules: RuleSet, entry: Entry) -> list[tuple[Path, Path]]:
    """The path of each `idxen` operand that isn't a literal, and the path of its index operand."""
    found = []
    for path, tree in _buffer_nodes(rules, entry.source):
        last = len(tree.operands) - 1
        if tree.operands[last].kind is not Kind.INT:
            typed = "TBUFFER" in rules.operators[tree.op].opcode
            found.append(((*path, last), (*path, last - 5 - typed)))
    return found


class OpenFlags:
    def __init__(self, rules: RuleSet, guards: Guards) -> None:
        self._rules = rules
        self._guards = guards

    @cached_property
    def _unindexed(self) -> dict[str, list[Entry]]:
        """The entries that ask for an `idxen` of 0, by their root."""
        found = defaultdict(list)
        for entry in self._rules.entries:
            flags = (tree.operands[-1] for _, tree in _buffer_nodes(self._rules, entry.source))
            if any(flag.kind is Kind.INT and not flag.value for flag in flags):
                found[entry.source.op].append(entry)
        return found

    def conditions(self, entry: Entry) -> Iterator[Condition]:
        """Conditions on the DAGs that no earlier entry matches, and that so reach this one."""
        for flag, index in open_flags(self._rules, entry):
            earlier = (
                other
                for other in self._unindexed.get(entry.source.op, ())
                if (other.rank, other.rule) < (entry.rank, entry.rule)
                and self._covers(other.source, entry.source, (), {flag, index})
                and _has_distinct_names(other.source)
            )
            taken = any_of(self._is_enabled(other, entry) for other in earlier)
            no_index = Fact(Ask.CONSTANT, index).term & Fact(Ask.VALUE, index).term.eq(0)
            reaches = Fact(Ask.VALUE, flag).term.ne(0) | (no_index & ~taken)
            span = self._rules.rules[entry.rule].span
            yield Condition("idxen", span, "guard", flag, Translation(reaches, assumptions=_ASSUMPTIONS))

    def _is_enabled(self, other: Entry, entry: Entry) -> Term:
        """The condition under which `other`'s predicates hold, given that `entry`'s do."""
        meanings = [self._guards.predicate(p).meaning for p in other.predicates if p not in entry.predicates]
        return all_of(m.value & m.defined if isinstance(m, Translation) else FALSE for m in meanings)

    def _covers(self, ours: Tree, theirs: Tree, path: Path, zeros: set[Path]) -> bool:
        """Whether `ours` matches all that `theirs` does, where the values at `zeros` are 0."""
        if not set(ours.guards) <= set(theirs.guards):
            return False
        if any(
            "iPTR" not in pair and pair[0] != pair[1] for pair in zip(ours.types, theirs.types, strict=False)
        ):
            return False
        pattern = self._rules.complex_patterns[ours.op] if ours.kind is Kind.COMPLEX else None
        if ours.kind is Kind.VALUE or (pattern and pattern.function == "SelectBUFSOffset"):
            return True
        if path in zeros and ours.kind is Kind.INT:
            return not ours.value
        if (ours.kind, ours.op, ours.value) != (theirs.kind, theirs.op, theirs.value):
            return False
        pairs = enumerate(zip(ours.operands, theirs.operands, strict=False))
        alike = all(self._covers(a, b, (*path, number), zeros) for number, (a, b) in pairs)
        return alike and len(ours.operands) == len(theirs.operands)


def _has_distinct_names(source: Tree) -> bool:
    names = [name for _, tree in walk(source) for name in tree.names]
    return len(names) == len(set(names))
