"""Finds the C++ in a rule that patsel has no terms for."""

from patsel.cxx.facts import Ask, Opaque, facts_of
from patsel.refine.rule_verifier import RuleVerifier
from patsel.rules.model import Kind
from patsel.rules.walk import subtrees
from patsel.semantics.target import Target


def untranslated(target: Target, verifier: RuleVerifier, index: int) -> str:
    """The first such guard, transform or ComplexPattern of the rule, with the reason, or ""."""
    for entry, conditions, transforms in map(verifier.claim, verifier.entries(index)):
        for each in (*conditions, *transforms.values()):
            if isinstance(each.meaning, Opaque):
                return f"the untranslated C++ of `{each.name}`: {each.meaning.reason}"
            if analyses := [fact.detail for fact in facts_of(each.meaning.value) if fact.ask is Ask.ANALYSIS]:
                return f"the untranslated C++ of `{analyses[0]}`"
        for tree in subtrees(entry.source):
            if tree.kind is Kind.COMPLEX and target.selection.alternatives(tree.op, tree.types[0]) is None:
                return f"the C++ of `{tree.op}`, which has no form that a matcher can run"
    return ""
