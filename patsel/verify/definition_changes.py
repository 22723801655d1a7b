"""Edits that `--changed` can't judge, since a packaged meaning follows a record's name alone."""

import functools
from collections.abc import Iterator

from patsel.cxx.dependencies import first_edit
from patsel.cxx.facts import Translation
from patsel.frontend.packaged import is_packaged
from patsel.refine.cases import predicates_hold
from patsel.rules.guards import Guards
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import subtrees
from patsel.semantics.target import Target
from patsel.terms import Term


def redefined(old: Target, new: Target) -> dict[int, str]:
    """By rule, what was edited of a record whose packaged meaning it rests on."""
    edits = {} if old.rules == new.rules else dict(_edits(old, new))
    return {
        entry.rule: edits[tree.op]
        for entry in ((*new.rules.entries, *new.rules.repeats) if edits else ())
        for tree in subtrees(entry.source, entry.result)
        if tree.op in edits
    }


def _edits(old: Target, new: Target) -> Iterator[tuple[str, str]]:
    before, after = old.rules, new.rules
    guards = functools.cache(lambda target: Guards(target.rules, target.environment))
    for name, properties in after.definitions.items():
        if name in before.definitions and name in before.instructions and _is_packaged(after, name):
            # To gain a property, such as a register in `Defs`, is safe.
            if lost := [each for each in before.definitions[name] if each not in properties]:
                yield name, f"the {lost[0][0]} of {name}"
            elif _needs(before, name) - _needs(after, name):
                then, now = (_where(guards(each), name) for each in (old, new))
                if then is None or now is None or new.complex_models.finder.is_satisfiable(now & ~then):
                    yield name, f"the `Predicates` of {name}"
    for name, operator in after.operators.items():
        opcode = before.operators.get(name, operator).opcode
        if opcode != operator.opcode and _is_packaged(after, operator.opcode):
            yield name, f"the opcode of {name}"
    for name, pattern in after.complex_patterns.items():
        is_other = before.complex_patterns.get(name, pattern).executed != pattern.executed
        if is_other and _is_packaged(after, name) and not _is_shown(old, new, name):
            yield name, f"the function of {name}"


def _is_shown(old: Target, new: Target, name: str) -> bool:
    """Whether every path of a ComplexPattern's new function gets a proof, or it is the old one renamed."""
    if not all(each.complex_models.is_executed(name) for each in (old, new)):
        return True
    then, now = (each.rules.complex_patterns[name].executed.partition("<")[2] for each in (old, new))
    is_renamed = then == now and not first_edit(
        *(each.complex_models.finder.reach(name) for each in (new, old))
    )
    return is_renamed or not new.complex_models.finder.explore(name).gaps


def _is_packaged(rules: RuleSet, key: str) -> bool:
    return any(is_packaged(each.span) for each in rules.meanings.get(key, ()))


def _needs(rules: RuleSet, name: str) -> set[str]:
    return {rules.predicates[each].code for each in rules.instructions[name].predicates}


def _where(guards: Guards, name: str) -> Term | None:
    """The subtargets that have the instruction, if its predicates can be read."""
    tree = Tree(Kind.INSTRUCTION, name)
    found = guards.predicates(Entry(-1, tree, tree, (), 0, ()))
    return predicates_hold(found) if all(isinstance(each.meaning, Translation) for each in found) else None
