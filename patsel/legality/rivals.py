"""Which of an edited rule's rivals may have other findings than they had at the commit."""

from collections.abc import Iterable

from msgspec.structs import replace

from patsel.legality.source_index import SourceIndex
from patsel.rules import fingerprint
from patsel.rules.model import Entry, RuleSet, Tree
from patsel.rules.walk import walk
from patsel.semantics.target import Target


def affected_rivals(old: Target, new: Target, rivals: Iterable[int]) -> list[int]:
    """Those whose DAGs an added, removed or moved entry may take.

    If only rules were edited, a check sees other rules through `EarlierEntries` alone, which considers just
    the sources that a `SourceIndex` gives. Where one of the exceptions below applies, all rivals count.
    """
    rivals = sorted(rivals)
    if (
        not rivals
        or not new.legality.models_legalizer  # Which nodes are legal is inferred from all rules.
        or old.backend.digest != new.backend.digest
        or not fingerprint.define_alike(old.rules, new.rules)
    ):
        return rivals
    wanted = {*rivals}
    entries = [each for each in (*new.rules.entries, *new.rules.repeats) if each.rule in wanted]
    opcodes = fingerprint.roots(new.rules, wanted)
    before, after = _entries(old.rules, opcodes), _entries(new.rules, opcodes)
    moved = {*before} ^ {*after}
    if [each for each in before if each not in moved] != [each for each in after if each not in moved]:
        return rivals
    if any(_widens(entry.result) for _, entry in moved):  # `upper_bits` holds every rule to its guards.
        return rivals
    index = SourceIndex([(entry.source, 1 << number) for number, (_, entry) in enumerate(moved)])
    ranks = {entry.rank for _, entry in moved}
    return sorted({each.rule for each in entries if each.rank in ranks or index.covering(each.source)})


def _entries(rules: RuleSet, opcodes: set[str]) -> list[tuple[str, Entry]]:
    """In order of priority, all but those with another operation at their roots. Each has its rule's id."""
    others = {name for name, each in rules.operators.items() if each.operands and each.opcode not in opcodes}
    entries = (each for each in rules.entries if each.source.op not in others)
    return [(rules.rules[each.rule].id, replace(each, rule=0)) for each in entries]


def _widens(result: Tree) -> bool:
    return any(tree.op == "SUBREG_TO_REG" for _, tree in walk(result))
