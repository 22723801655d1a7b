"""Parses a reference to a superclass or a multiclass, with its arguments."""

from patsel.tablegen.classes import Body, Parent, Template
from patsel.tablegen.expr import Frame, Thunk
from patsel.tablegen.parse.arguments import parse_arguments
from patsel.tablegen.parse.captures import check_arguments
from patsel.tablegen.parse.parser import ConstantParent, Parser
from patsel.tablegen.parse.types import parse_class_name

_MOST_REUSED_TOKENS = 80


def parse_argument_frame(p: Parser, template: Template, start: int, unchecked: bool = False) -> Frame:
    """Parse the arguments, and return a copy of the template's frame with them filled in."""
    arguments = parse_arguments(p, template, start, unchecked)
    frame, may_be_captured = template.frame.copy(), False
    for parameter, expr, _ in arguments:
        if expr.op == "const":
            frame[parameter.slot] = expr.detail
        else:
            frame[parameter.slot] = Thunk(expr, False)
            if parameter.used_in_loops and expr.uses:
                may_be_captured = True
    if may_be_captured:
        check_arguments(p, {parameter: expr for parameter, expr, _ in arguments}, start)
    if template.instantiates:
        p.scope.instantiates |= template.instantiates
    return frame


def parse_parent(p: Parser, slot: int) -> Parent:
    start = p.at
    cls = parse_class_name(p)
    if cls.queries_records and p.scope.cls:
        p.scope.cls.queries_records = True
    return Parent(cls.body, parse_argument_frame(p, cls, start), start, slot)


def parse_body_parent(p: Parser, body: Body) -> Parent:
    """The next parent of a class or a def. A def's last parent is parsed once for each signature.

    Every target includes the intrinsics of all the others: many thousand defs, with far fewer signatures.
    """
    scope, start, slot = p.scope, p.at, len(body.frame)
    if scope.cls or scope.variables or p.tokens[start + 1 : start + 3] != ["<", "["]:
        return parse_parent(p, slot)
    try:
        end = p.tokens.index(";", start, start + _MOST_REUSED_TOKENS)
    except ValueError:
        return parse_parent(p, slot)
    tokens = p.tokens[start:end]
    key = body.type, *tokens  # An argument may name a field of an earlier parent.
    if known := p.last_parents.get(key):
        p.at = end
        scope.instantiates |= known.instantiates
        return Parent(known.body, known.frame, start, slot)
    outer, scope.instantiates = scope.instantiates, set()
    parent = parse_parent(p, slot)
    if (
        p.at == end
        and p.is_same_anywhere(tokens)
        and all(each.own for each in parent.frame if type(each) is Thunk)
    ):
        p.last_parents[key] = ConstantParent(parent.body, parent.frame, scope.instantiates)
    outer |= scope.instantiates
    scope.instantiates = outer
    return parent
