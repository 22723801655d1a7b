"""Translates a `Predicate`'s condition. It can't read the DAG, so each unknown part is a subtarget fact.

Such a fact's C++ type is unknown, so it may only be tested for truth, or compared with another fact or a
small constant: for those uses, a 32-bit number models any type. Any other use makes the enclosing expression
one fact.
"""

from patsel.cxx.integers import COMPARISONS, compare, constant, integer, truth
from patsel.cxx.names import ENUM_INT, INT, UNSIGNED
from patsel.cxx.run import Run
from patsel.cxx.statements import Interpreter
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import SUBTARGET, Int, Query, Untranslatable
from patsel.terms import TRUE, Term, const, ite

_ATOMS = ("identifier", "qualified_identifier", "call_expression", "field_expression")


def holds(run: Run, node: Syntax) -> Term:
    node = _unparenthesized(node)
    op = node["operator"].text if node.kind in ("unary_expression", "binary_expression") else ""
    if op == "!":
        return ~holds(run, node["argument"])
    if op in ("&&", "||"):
        left, right = holds(run, node["left"]), holds(run, node["right"])
        return left & right if op == "&&" else left | right
    if node.kind == "conditional_expression":
        return ite(*(holds(run, node[part]) for part in ("condition", "consequence", "alternative")))
    if op in COMPARISONS:
        a, b = _comparable(run, node["left"]), _comparable(run, node["right"])
        if a is not None and b is not None:
            return compare(op, a, b, is_signed=True)
    known = _try_evaluate(run, node)
    if known and (known.term.is_const or node.kind in _ATOMS):
        return truth(known)
    return truth(_as_fact(run, node))


def _as_fact(run: Run, node: Syntax) -> Query:
    run.unread.update(word for word in node.words if word.isidentifier() and word != SUBTARGET)
    return Query(node.text)


def _unparenthesized(node: Syntax) -> Syntax:
    while node.kind == "parenthesized_expression" and len(node.children) == 1:
        node = node.children[0]
    return node


def _try_evaluate(run: Run, node: Syntax) -> Int | None:
    attempt = Run(run.context)
    try:
        value = integer(Interpreter(attempt).evaluate(node))
    except Untranslatable:
        return None
    run.unread |= attempt.unread
    return value if attempt.defined is TRUE else None


def _comparable(run: Run, node: Syntax) -> Term | None:
    node = _unparenthesized(node)
    known = _try_evaluate(run, node)
    if known and known.term.is_const:
        value = constant(known, "")
        return const(value, 32) if 0 <= value < 1 << 30 else None
    if node.kind not in _ATOMS:
        return None
    if known is None:
        return integer(_as_fact(run, node)).term
    return known.term if known.type in (INT, ENUM_INT, UNSIGNED) else None
