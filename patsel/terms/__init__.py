"""Typed, hash-consed terms over bit vectors. A truth value is a term one bit wide."""

from patsel.terms import identities, simplify
from patsel.terms.ops import FLOAT_OPS, Op, mask, signed
from patsel.terms.program import Program, evaluate
from patsel.terms.term import FALSE, REWRITES, TRUE, Term, all_of, any_of, concat, const, ite, var
from patsel.terms.walk import postorder, substitute, variables

REWRITES.update({op: identities.rewrite if op in FLOAT_OPS else simplify.rewrite for op in Op})

__all__ = [
    "FALSE",
    "TRUE",
    "Op",
    "Program",
    "Term",
    "all_of",
    "any_of",
    "concat",
    "const",
    "evaluate",
    "ite",
    "mask",
    "postorder",
    "signed",
    "substitute",
    "var",
    "variables",
]
