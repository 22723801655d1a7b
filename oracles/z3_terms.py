"""Terms as Z3 expressions, through the SMT-LIB that the solvers read."""

import z3

from patsel.smt.smtlib import script
from patsel.terms import Op, Term, var
from patsel.terms.term import intern


def lower(term: Term) -> z3.BitVecRef:
    """A bit vector of the term's width, with the term's own names for its variables."""
    if term.op is Op.VAR:
        return z3.BitVec(term.name, term.width)
    text, symbols = script(intern(Op.EQ, 1, (term, var("<result>", term.width))), is_standard=False)
    (equation,) = z3.parse_smt2_string(text)
    named = [
        (z3.Bool(symbol), z3.BitVec(each.name, 1) == 1)
        if each.width == 1
        else (z3.BitVec(symbol, each.width), z3.BitVec(each.name, each.width))
        for each, symbol in symbols.items()
    ]
    value = z3.substitute(equation.arg(0), *named)
    return z3.If(value, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1)) if term.width == 1 else value
