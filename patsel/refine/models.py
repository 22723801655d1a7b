"""Proves each alternative of a ComplexPattern's model against the model's contract."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from patsel.cache import digest
from patsel.cxx.facts import Translation
from patsel.refine.case import Claim
from patsel.refine.rule_verifier import ProofTask, RuleVerifier
from patsel.refine.verdict import Status
from patsel.rules.guards import Condition
from patsel.rules.model import ComplexPattern, Entry, Kind, Rule, RuleSet, Tree
from patsel.rules.show import show
from patsel.rules.walk import walk
from patsel.semantics.selection import Alternative, Build, Output, Physical
from patsel.semantics.target import Target


class AlternativeId(NamedTuple):
    """One alternative of one ComplexPattern, at each of the types where it exists."""

    pattern: str
    alternative: str


def patterns_of(rules: RuleSet, indices: Iterable[int]) -> set[str]:
    wanted = set(indices)
    entries = (entry for entry in rules.entries if entry.rule in wanted)
    return {tree.op for entry in entries for _, tree in walk(entry.source) if tree.kind is Kind.COMPLEX}


def cache_key(target: Target, name: str) -> str:
    """What the proofs of a built-in model read from the files, other than processors: for a cache key."""
    rules = target.rules
    by_type = {type: found for (owner, type), found in target.selection.alternatives.items() if owner == name}
    alternatives = [each for found in by_type.values() for each in found]
    trees = [each.source for each in alternatives]
    for tree in trees:  # Faster than `walk`, which builds paths. Every `select` runs this.
        trees += tree.operands
    nodes = [rules.operators[op] for op in sorted({tree.op for tree in trees if tree.kind is Kind.NODE})]
    builds = sorted(
        {o.instruction.name for each in alternatives for o in each.outputs if isinstance(o, Build)}
    )
    return repr(
        [
            (rules.target, rules.complex_patterns[name].function),
            [(rules.types[type], [each.name for each in found]) for type, found in by_type.items()],
            [(node.opcode, sorted(node.properties), rules.meanings.get(node.opcode)) for node in nodes],
            [(target.instructions[op].inputs, rules.meanings.get(op)) for op in builds],
        ]
    )


def tasks(
    target: Target, verifier: RuleVerifier, patterns: Iterable[str]
) -> Iterator[tuple[AlternativeId, ProofTask]]:
    for name in sorted(patterns):
        pattern = target.rules.complex_patterns[name]
        claims: dict[str, list[Claim]] = {}
        places = {each.name: each.span for each in target.rules.alternatives.get(name, ())}
        for (owner, type), alternatives in target.selection.alternatives.items():
            for alternative in alternatives if owner == name else ():
                claims.setdefault(alternative.name, []).append(_claim(pattern, type, alternative))
        for label, found in claims.items():
            entry = found[0][0]
            title = f"{name}, {label}"
            span = places.get(label, pattern.span)
            rule = Rule(digest(title)[:12], title, span, (), show(entry.source), show(entry.result))
            stale = (
                "" if target.complex_models.is_written(name) else target.backend.staleness(pattern.function)
            )
            yield AlternativeId(name, label), _unless_stale(verifier.prove(rule, "other", found), stale)


def _unless_stale(task: ProofTask, stale: str) -> ProofTask:
    """Makes a refutation `unknown` if the tree's C++ differs from the model, since it may be fixed there."""
    verdict = yield from task
    if not stale or verdict.status is not Status.REFUTED:
        return verdict
    reason = f"it is refuted in LLVM 21, but {stale}"
    return replace(verdict, status=Status.UNKNOWN, reason=reason, counterexample=None)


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
