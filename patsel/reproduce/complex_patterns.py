"""Finds nodes from which a ComplexPattern's function gets the outputs of a counterexample."""

from dataclasses import dataclass, field

from patsel.cxx.facts import Ask, Fact
from patsel.refine.source import Matched
from patsel.refine.trace import Valuation
from patsel.rules.model import Kind, Tree
from patsel.rules.walk import Path, walk
from patsel.semantics.selection import Alternative
from patsel.semantics.target import Target
from patsel.semantics.values import Value
from patsel.terms import FALSE, Term, const, evaluate, mask, variables


@dataclass
class _Fit:
    """The values that the leaves of an alternative need, for it to give the counterexample's outputs."""

    alternative: Alternative
    names: dict[str, Matched] = field(default_factory=dict)
    constants: dict[Path, int] = field(default_factory=dict)


def unfold(target: Target, values: Valuation, node: Matched) -> Matched | None:
    """The nodes of the ComplexPattern's smallest alternative that gives these outputs, if any does."""
    alternatives = target.selection.alternatives(node.tree.op, node.tree.types[0]) or ()
    for alternative in sorted(alternatives, key=lambda each: sum(1 for _ in walk(each.source))):
        if fit := _fit(target, values, node, alternative):
            return _build(target, values, fit, alternative.source, ())
    return None


def _fit(target: Target, values: Valuation, node: Matched, alternative: Alternative) -> _Fit | None:
    fit = _Fit(alternative)
    for output, given in zip(alternative.outputs, node.operands, strict=False):
        if isinstance(output, str):
            fit.names[output] = given
            continue
        if not isinstance(output, Term):
            return None
        # Guess that a computed immediate equals the constant that it comes from, as an offset does.
        wanted, asked = given.value.bits, {v.name: Fact.of(v) for v in variables(output)}
        if any(fact.ask is not Ask.VALUE for fact in asked.values()):
            return None
        inputs = {n: fit.constants.setdefault(f.path, values(wanted.sext(64))) for n, f in asked.items()}
        if (evaluate(output, inputs) ^ values(wanted)) & mask(min(output.width, wanted.width)):
            return None
    for path, tree in walk(alternative.source):
        if tree.kind is not Kind.SYMBOL and (not tree.types or tree.types[0] not in target.rules.types):
            return None
        is_open = tree.kind in (Kind.VALUE, Kind.NODE, Kind.COMPLEX) and not tree.operands
        if is_open and path not in fit.constants and not fit.names.keys() & tree.names:
            return None
    return fit


def _build(target: Target, values: Valuation, fit: _Fit, tree: Tree, path: Path) -> Matched:
    if tree.kind is Kind.SYMBOL:
        return Matched(tree, tree.op)
    type = target.rules.types[tree.types[0]]
    if tree.operands:
        operands = [_build(target, values, fit, each, (*path, n)) for n, each in enumerate(tree.operands)]
        node = Matched(tree, tree.op, operands=operands)
    elif tree.kind is Kind.INT or path in fit.constants:
        bits = const(fit.constants.get(path, tree.value), type.bits)
        node = Matched(tree, "", [Value.of(type, bits)], constant=True)
    else:
        given = next(fit.names[name] for name in tree.names if name in fit.names)
        value = Value.of(type, given.value.bits.zext(type.bits))
        node = Matched(tree, given.label, [value], constant=tree.kind is Kind.NODE)
    # Every ComplexPattern that tests divergence wants a uniform value, for a scalar register.
    if Fact(Ask.DIVERGENT, path).term in variables(fit.alternative.guard):
        node.facts[Ask.DIVERGENT, ""] = FALSE
    return node
