"""Typed, hash-consed terms over bit vectors. A truth value is a term one bit wide."""

from patsel.terms.ops import Op, mask, signed
from patsel.terms.program import Program, evaluate
from patsel.terms.term import FALSE, TRUE, Term, all_of, any_of, concat, const, ite, var
from patsel.terms.walk import postorder, substitute, variables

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
