"""Which rules `--changed` must try again."""

from collections import defaultdict

from patsel.rules import fingerprint
from patsel.semantics.target import Target
from patsel.verify.driver import UnitPlan


def plan_changed(old: Target, new: Target, indices: set[int]) -> UnitPlan:
    """Keeps those of `indices` whose verdict or findings may differ from the ones in `old`."""
    # A proof may assume that earlier rules take some DAGs, so it can change when only those rules do.
    before, after = _conditions(old), _conditions(new)
    changed = {n for n, rule in enumerate(new.rules.rules) if before.get(rule.id) != after.get(rule.id)}
    changed |= fingerprint.changed(old.rules, new.rules)
    rivals = fingerprint.competing(old.rules, new.rules, changed)
    return UnitPlan(new.rules, sorted(indices & changed), old.rules, sorted(indices & rivals))


def _conditions(target: Target) -> dict[str, set[object]]:
    rules = target.rules
    found: dict[str, set[object]] = defaultdict(set)
    for entry in (*rules.entries, *rules.repeats):
        for condition in target.reach_conditions(entry):
            found[rules.rules[entry.rule].id].add(condition.meaning)
    return found
