"""For `--changed`: a proof may assume that earlier rules take some DAGs, so it can change when those do."""

from collections import defaultdict

from patsel.semantics.target import Target


def changed(old: Target, new: Target) -> set[int]:
    """The rules of `new` for which that assumption differs from the one in `old`."""
    before, after = _conditions(old), _conditions(new)
    return {index for index, rule in enumerate(new.rules.rules) if before.get(rule.id) != after.get(rule.id)}


def _conditions(target: Target) -> dict[str, set[object]]:
    rules = target.rules
    found: dict[str, set[object]] = defaultdict(set)
    for entry in (*rules.entries, *rules.repeats):
        for condition in target.reach_conditions(entry):
            found[rules.rules[entry.rule].id].add(condition.meaning)
    return found
