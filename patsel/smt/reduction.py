"""Reduces a formula to its core: a smaller one that is satisfiable exactly when the formula is.

Rules that differ only in their predicates and their operands' names mostly have one core. A model of the core
says nothing about the formula's, so counterexamples never come from it.
"""

import functools
from typing import TypeAlias

from patsel.smt.normal_forms import rebuilt
from patsel.smt.sampling import samples
from patsel.terms import FALSE, TRUE, Op, Program, Term, all_of, postorder, substitute, var, variables
from patsel.terms.conjunctions import conjuncts, independent

_ROUNDS = 4
_SAMPLES = 12

_Literal: TypeAlias = tuple[Term, bool]


@functools.lru_cache(maxsize=1 << 10)
def core(term: Term) -> Term:
    """It is `TRUE` if samples satisfy the formula."""
    pinned: dict[Term, Term] = {}
    for _ in range(_ROUNDS):
        before, term = term, _propagated(substitute(term, pinned) if pinned else term)
        if not (pinned := _pinned(term)) and term is before:
            break
    parts = {_numbered(part): part for part in independent(term, variables)}
    left = [shape for shape in parts if not _is_sampled_true(shape)]
    return left[0] if len(left) == 1 else _numbered(all_of(parts[shape] for shape in left))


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
    found: dict[Term, Term] = {}
    for part in conjuncts(term):
        if part.op is Op.ULT and part.args[0].op is Op.VAR and part.args[1].is_const:
            small, width = part.args[0], max((part.args[1].value - 1).bit_length(), 1)
            if width < small.width:
                found[small] = small.zext(width).zext(small.width)
        for variable, value in (part.args, part.args[::-1]) if part.op is Op.EQ else ():
            if variable.op is Op.VAR and (value.is_const or variables(value) == [variable]):
                found[variable] = value
    return found


def _numbered(root: Term) -> Term:
    return substitute(root, {old: var(f"v{n}", old.width) for n, old in enumerate(variables(root))})


@functools.lru_cache(maxsize=1 << 12)
def _is_sampled_true(term: Term) -> bool:
    program = Program([term])
    return any(program.run_all([*samples(term, program.variables, _SAMPLES, term)])[0])
