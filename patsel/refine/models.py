"""Proves each `ComplexAlternative<>` record against its pattern's contract."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import msgpack

from patsel.cache import digest
from patsel.cxx.facts import Translation
from patsel.refine.case import Claim
from patsel.refine.rule_verifier import ProofTask, RuleVerifier
from patsel.rules.guards import Condition
from patsel.rules.model import ComplexPattern, Entry, Kind, Rule, RuleSet, Tree
from patsel.rules.show import show
from patsel.rules.walk import distinct_subtrees, subtrees
from patsel.semantics.selection import Alternative, Build, Output, Physical
from patsel.semantics.target import Target
from patsel.terms.program import pack


class AlternativeId(NamedTuple):
    """One alternative of one ComplexPattern, at each of the types where it exists."""

    pattern: str
    alternative: str


def patterns_of(rules: RuleSet, indices: Iterable[int]) -> set[str]:
    wanted = set(indices)
    sources = (entry.source for entry in rules.entries if entry.rule in wanted)
    return {tree.op for tree in distinct_subtrees(sources) if tree.kind is Kind.COMPLEX}


def _written(target: Target, name: str) -> Iterator[tuple[str, Alternative]]:
    """The alternatives that records give, at each type at which rules use the pattern."""
    for type in target.complex_models.uses.get(name, ()) if name in target.rules.alternatives else ():
        yield from ((type, each) for each in target.complex_models.alternatives(name, type) or ())


def cache_key(target: Target, name: str) -> str:
    """A digest of what proofs against a built-in contract read from the files, other than processors."""
    rules, pattern = target.rules, target.rules.complex_patterns[name]
    claims = [(each.name, *_claim(pattern, type, each)) for type, each in _written(target, name)]
    entries = [entry for _, entry, _, _ in claims]
    trees = [*subtrees(*(tree for entry in entries for tree in (entry.source, entry.result)))]
    conditions = (each for _, _, guards, transforms in claims for each in (*guards, *transforms.values()))
    terms = [each.meaning.value for each in conditions if isinstance(each.meaning, Translation)]
    read = [
        (rules.target, rules.endianness, pattern.function, rules.meanings, rules.immediate_fields),
        rules.invariants,
        [(label, entry) for label, entry, _, _ in claims],
        {type: rules.types.get(type) for tree in trees for type in tree.types},
        {tree.op: rules.operators[tree.op] for tree in trees if tree.kind is Kind.NODE},
        {tree.op: target.instructions[tree.op] for tree in trees if tree.kind is Kind.INSTRUCTION},
    ]
    return digest(msgpack.encode(read, order="deterministic"), repr(pack(terms)))


def tasks(
    target: Target, verifier: RuleVerifier, patterns: Iterable[str]
) -> Iterator[tuple[AlternativeId, ProofTask]]:
    for name in sorted(patterns):
        pattern = target.rules.complex_patterns[name]
        claims: dict[str, list[Claim]] = {}
        places = {each.name: each.span for each in target.rules.alternatives.get(name, ())}
        for type, alternative in _written(target, name):
            claims.setdefault(alternative.name, []).append(_claim(pattern, type, alternative))
        for label, found in claims.items():
            entry = found[0][0]
            title = f"{name}, {label}"
            span = places.get(label, pattern.span)
            rule = Rule(digest(title)[:12], title, span, (), show(entry.source), show(entry.result))
            yield AlternativeId(name, label), verifier.prove(rule, "other", found)


def _claim(pattern: ComplexPattern, type: str, alternative: Alternative) -> Claim:
    """The alternative as an entry whose result is the contract, applied to its outputs."""
    transforms: dict[Tree, Condition] = {}

    def tree(output: Output) -> Tree:
        if isinstance(output, str):
            return Tree(Kind.VALUE, names=(output,))
        if isinstance(output, Physical):
            return Tree(Kind.REGISTER, output.name)
        if isinstance(output, Build):
            return Tree(Kind.INSTRUCTION, output.instruction.name, operands=tuple(map(tree, output.operands)))
        if output.is_const:
            return Tree(Kind.INT, types=(f"i{output.width}",), value=output.value)
        computed = Tree(Kind.TRANSFORM, f"immediate{len(transforms)}")
        transforms[computed] = Condition(computed.op, pattern.span, "transform", (), Translation(output))
        return computed

    result = Tree(Kind.COMPLEX, pattern.name, (type,), tuple(map(tree, alternative.outputs)))
    guard = Condition(alternative.name, pattern.span, "guard", (), Translation(alternative.guard))
    return Entry(-1, alternative.source, result, (), 0, ()), [guard], transforms
