"""Parses a reference to a superclass or a multiclass, with its arguments."""

from patsel.tablegen.classes import Parent, Template
from patsel.tablegen.expr import Frame, Thunk
from patsel.tablegen.parse.arguments import parse_arguments
from patsel.tablegen.parse.captures import check_arguments
from patsel.tablegen.parse.parser import Parser
from patsel.tablegen.parse.types import parse_class_name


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
