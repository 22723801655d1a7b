"""Translates a `Predicate`'s condition. It can't read the DAG, so each unknown part is a subtarget fact.

Such a fact's C++ type is unknown, so it may only be tested for truth, or compared with another fact or a
small constant: for those uses, a 32-bit number models any type. Any other use makes the enclosing expression
one fact.
"""

from patsel.cxx.integers import COMPARISONS, compare, constant, integer, truth
from patsel.cxx.names import ENUM_INT, INT
from patsel.cxx.run import Run
from patsel.cxx.shapes import SnippetContext
from patsel.cxx.statements import Interpreter
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import Int, Query, Untranslatable
from patsel.terms import TRUE, Term, const, ite

_ATOMS = ("identifier", "qualified_identifier", "call_expression", "field_expression")


def holds(context: SnippetContext, node: Syntax) -> Term:
    node = _unparenthesized(node)
    op = node["operator"].text if node.kind in ("unary_expression", "binary_expression") else ""
    if op == "!":
        return ~holds(context, node["argument"])
    if op in ("&&", "||"):
        left, right = holds(context, node["left"]), holds(context, node["right"])
        return left & right if op == "&&" else left | right
    if node.kind == "conditional_expression":
        return ite(*(holds(context, node[part]) for part in ("condition", "consequence", "alternative")))
    if op in COMPARISONS:
        a, b = _comparable(context, node["left"]), _comparable(context, node["right"])
        if a is not None and b is not None:
            return compare(op, a, b, is_signed=True)
    known = _try_evaluate(context, node)
    if known and (known.term.is_const or node.kind in _ATOMS):
        return truth(known)
    return truth(Query(node.text))


def _unparenthesized(node: Syntax) -> Syntax:
    while node.kind == "parenthesized_expression" and len(node.children) == 1:
        node = node.children[0]
    return node


def _try_evaluate(context: SnippetContext, node: Syntax) -> Int | None:
    run = Run(context)
    try:
        value = integer(Interpreter(run).evaluate(node))
    except Untranslatable:
        return None
    return value if run.defined is TRUE else None


def _comparable(context: SnippetContext, node: Syntax) -> Term | None:
    node = _unparenthesized(node)
    known = _try_evaluate(context, node)
    if known and known.term.is_const:
        value = constant(known, "")
        return const(value, 32) if 0 <= value < 1 << 30 else None
    if node.kind not in _ATOMS:
        return None
    if known is None:
        return integer(Query(node.text)).term
    return known.term if known.type in (INT, ENUM_INT) else None
