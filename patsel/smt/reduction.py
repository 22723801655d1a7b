"""Reduces a formula to smaller ones, which are all satisfiable exactly when the formula is.

Rules that differ only in their predicates and their operands' names mostly leave the same parts.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from patsel.smt.limits import Inputs
from patsel.smt.normal_forms import rebuilt
from patsel.terms import FALSE, TRUE, Op, Term, all_of, evaluate, mask, postorder, substitute, var, variables
from patsel.terms.conjunctions import conjuncts, independent

_ROUNDS = 4

_Literal: TypeAlias = tuple[Term, bool]


class Reduction(NamedTuple):
    formula: Term
    # Simplest first. Each has the variables v0, v1 and so on, which stand for those with these names.
    parts: Sequence[tuple[Term, Sequence[str]]]
    substitutions: Sequence[Mapping[Term, Term]]

    def lifted(self, values: Inputs) -> Inputs:
        """A model of the formula, from those of its parts."""
        values = {each.name: values.get(each.name, 0) for each in variables(self.formula)}
        for pinned in reversed(self.substitutions):
            values |= {variable.name: evaluate(value, values) for variable, value in pinned.items()}
        return values


@functools.lru_cache(maxsize=1 << 10)
def reduced(formula: Term) -> Reduction:
    term, substitutions = _propagated(formula), []
    for _ in range(_ROUNDS):
        if (pinned := _pinned(term)) and (simpler := substitute(term, pinned)) is not term:
            substitutions.append(pinned)
            term = _propagated(simpler)
        else:
            break
    parts = sorted(independent(term, variables), key=lambda part: part.ops.bit_count())
    return Reduction(formula, [*map(_numbered, parts)], substitutions)


def _propagated(root: Term) -> Term:
    """An equal formula, in which each condition that it implies is stated once and is constant elsewhere."""
    known: dict[Term, bool] = {}
    for term, truth in _implied(root):
        if known.setdefault(term, truth) != truth:
            return FALSE
    new: dict[Term, Term] = {}
    stated: set[Term] = set()
    for term in postorder([root]):
        new[term] = rebuilt(term, tuple([new[arg] for arg in term.args])) if term.args else term
        if term in known:
            stated.add(new[term] if known[term] else ~new[term])
            new[term] = TRUE if known[term] else FALSE
    return all_of(sorted(stated, key=lambda each: each.order))


def _implied(root: Term) -> frozenset[_Literal]:
    """Subterms of a formula, itself included, with the value that each has wherever the formula holds."""
    found: dict[_Literal, frozenset[_Literal]] = {}
    stack = [(root, True)]
    while stack:
        term, truth = literal = stack[-1]
        is_logic = term.op in (Op.NOT, Op.AND, Op.OR)
        operands = [(arg, truth != (term.op is Op.NOT)) for arg in term.args] if is_logic else []
        if waiting := [each for each in operands if each not in found]:
            stack += waiting
            continue
        sets = [found[each] for each in operands]
        if term.op is (Op.OR if truth else Op.AND):  # Only one of the operands need have the value.
            sets = [sets[0] & sets[1]]
        found[stack.pop()] = frozenset([literal]).union(*sets)
    return found[root, True]


def _pinned(term: Term) -> dict[Term, Term]:
    """For some variables, a term that equals the variable wherever the formula holds."""
    found = _pinned_by_fields(term)
    for part in conjuncts(term):
        if part.op is Op.ULT and part.args[0].op is Op.VAR and part.args[1].is_const:
            small, width = part.args[0], max((part.args[1].value - 1).bit_length(), 1)
            if width < small.width:
                found[small] = small.zext(width).zext(small.width)
        for variable, value in (part.args, part.args[::-1]) if part.op is Op.EQ else ():
            if variable.op is Op.VAR and (value.is_const or variables(value) == [variable]):
                found[variable] = value
    return found


def _pinned_by_fields(term: Term) -> dict[Term, Term]:
    """The variables whose every bit is fixed by tests of their fields, such as those for a float's -0."""
    fixed: dict[Term, tuple[int, int]] = {}  # The mask of the bits, and their values.
    for part in conjuncts(term):
        field, value = (part.args[0], 0) if part.op is Op.NOT else (part, 1)
        if part.op is Op.EQ and part.args[1].is_const:
            field, value = part.args[0], part.args[1].value
        if field.op is Op.EXTRACT and field.args[0].op is Op.VAR:
            known, bits = fixed.get(field.args[0], (0, 0))
            fixed[field.args[0]] = known | mask(field.width) << field.value, bits | value << field.value
    return {each: each.like(bits) for each, (known, bits) in fixed.items() if known == mask(each.width)}


@functools.lru_cache(maxsize=1 << 12)
def _numbered(part: Term) -> tuple[Term, list[str]]:
    unknowns = variables(part)
    shape = substitute(part, {old: var(f"v{number}", old.width) for number, old in enumerate(unknowns)})
    return shape, [each.name for each in unknowns]
