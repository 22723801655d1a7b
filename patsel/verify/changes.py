"""Which rules and ComplexPatterns `--changed` must try again."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from patsel.refine.forms import FormProofs
from patsel.refine.models import patterns_of
from patsel.refine.rule_verifier import NO_PROCESSOR, RuleVerifier
from patsel.refine.verdict import Status, Verdict
from patsel.rules import fingerprint
from patsel.rules.model import RuleSet, Tree
from patsel.rules.walk import subtrees
from patsel.semantics.target import Target
from patsel.verify import processor_changes
from patsel.verify.cxx_changes import CxxChanges
from patsel.verify.driver import UnitPlan


def plan_changed(
    old: Target, new: Target, cxx: CxxChanges, indices: set[int], patterns: set[str], mcpu: str | None
) -> UnitPlan:
    """Keeps those of `indices` and `patterns` whose verdicts or findings may differ from `old`'s."""
    edited = set() if old.rules == new.rules else fingerprint.changed(old.rules, new.rules)
    changed = edited | cxx.rules
    by_machine = None
    if old.rules.processors != new.rules.processors or old.backend.digest != new.backend.digest:
        unedited = [each for each in (*new.rules.entries, *new.rules.repeats) if each.rule not in changed]
        by_machine = processor_changes.changed(old, new, mcpu, unedited)
        changed |= by_machine or set()
    if moved := changed | fingerprint.competing(old.rules, new.rules, changed):
        # A proof may assume that earlier rules take some DAGs, so it can change when only those rules do.
        neighbours = fingerprint.sharing_roots(new.rules, moved) - changed
        ids = {new.rules.rules[index].id: index for index in neighbours}
        before, after = _conditions(old, ids), _conditions(new, ids)
        changed |= {index for id, index in ids.items() if before.get(id) != after.get(id)}
    rivals = fingerprint.competing(old.rules, new.rules, changed)
    if old.rules.features != new.rules.features:  # One may no longer imply what an instruction needs.
        rivals = set(indices)
    rivals -= new.left_out
    # A pattern's forms may now be used on other processors, or build instructions that have changed.
    is_any_exposed = by_machine is not None or (changed and _built(old) != _built(new))
    exposed = patterns if is_any_exposed else patterns_of(new.rules, changed)
    proofs = [
        FormProofs(each, RuleVerifier(each, each.machines_of(mcpu) if mcpu else each.machines))
        for each in ((old, new) if exposed else ())
    ]

    def differs(name: str) -> bool:
        is_old = name in old.rules.complex_patterns and old.complex_models.is_executed(name)
        return not is_old or proofs[0].inputs(name) != proofs[1].inputs(name)

    again = {name for name in exposed & patterns if new.complex_models.is_executed(name) and differs(name)}
    again |= patterns & cxx.patterns
    plan = UnitPlan(new, sorted(indices & changed), again, old, sorted(indices & rivals), cxx.rules - edited)
    return plan._replace(uncompared=cxx.widened | _with_other_code(old.rules, new.rules, edited))


def _with_other_code(old: RuleSet, new: RuleSet, edited: set[int]) -> set[int]:
    """The rules with another guard or renderer for GlobalISel, which a rule's id doesn't cover."""

    def code(rules: RuleSet, tree: Tree) -> list[str]:
        known = [rules.guards.get(call.name) for call in tree.guards]
        return [each.code for each in (*known, rules.transforms.get(tree.op)) if each]

    entries = (each for each in (*new.entries, *new.repeats) if each.rule in edited and new.is_global_isel)
    return {
        entry.rule
        for entry in entries
        if any(code(old, tree) != code(new, tree) for tree in subtrees(entry.source, entry.result))
    }


def with_meanings_from(rules: RuleSet, files: Collection[Path]) -> set[int]:
    """The rules that use a `Meaning<>` from one of these files."""
    if not files:
        return set()
    meanings = {
        key: [each for each in found if Path(each.span.file) not in files]
        for key, found in rules.meanings.items()
    }
    return fingerprint.changed(replace(rules, meanings=meanings), rules)


def excusing_idle_variants(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Lets a rule that no processor enables pass, if its `defm` made a variant of it that is enabled.

    A multiclass makes a rule for each 16-bit mode or wave size, even where the instruction has only one.
    """

    def family(verdict: Verdict) -> object:
        return verdict.rule.span, verdict.rule.instantiated_at[-1:]

    enabled = {
        family(each) for each in verdicts if each.rule.instantiated_at and each.status is not Status.VACUOUS
    }
    return [
        replace(each, deliberate=True)
        if each.status is Status.VACUOUS and NO_PROCESSOR in each.reason and family(each) in enabled
        else each
        for each in verdicts
    ]


def _built(target: Target) -> object:
    """The records that a form may use although no rule with its pattern does."""
    rules = target.rules
    operands = {name: (each.inputs, each.outputs) for name, each in rules.instructions.items()}
    return (
        operands,
        rules.subregisters,
        rules.register_classes,
        rules.operators,
        [(each.head, each.body) for found in rules.meanings.values() for each in found],
    )


def _conditions(target: Target, ids: Collection[str]) -> dict[str, set[object]]:
    rules = target.rules
    found: dict[str, set[object]] = defaultdict(set)
    for entry in (*rules.entries, *rules.repeats):
        for condition in target.reach_conditions(entry) if rules.rules[entry.rule].id in ids else ():
            found[rules.rules[entry.rule].id].add(condition.meaning)
    return found
