"""Parses types and the names of classes."""

from patsel.tablegen import limits
from patsel.tablegen.classes import Class
from patsel.tablegen.parse.parser import Parser, is_name, is_number
from patsel.tablegen.parse.spellings import suggest
from patsel.tablegen.types import BIT, DAG, INT, STRING, Type, bits

_SIMPLE_TYPES = {"bit": BIT, "int": INT, "string": STRING, "code": STRING, "dag": DAG}


def parse_class_name(p: Parser) -> Class:
    name = p.tokens[p.at]
    cls = p.session.classes.get(name)
    if cls is None:
        p.name("the name of a class")
        raise p.error(f"there is no class '{name}'", p.at - 1, *suggest(name, p.session.classes))
    p.at += 1
    return cls


def parse_type(p: Parser, depth: int = 0) -> Type:
    token = p.tokens[p.at]
    if known := _SIMPLE_TYPES.get(token) or p.scope.aliases.get(token):
        p.at += 1
        return known
    if token not in ("bits", "list"):
        if not is_name(token):
            raise p.expected("a type")
        return parse_class_name(p).body.type
    if depth > limits.NESTING:
        raise p.too_nested()
    p.at += 1
    p.expect("<")
    result = parse_type(p, depth + 1).list() if token == "list" else bits(_width(p))
    p.expect(">")
    return result


def _width(p: Parser) -> int:
    token = p.tokens[p.at]
    if not is_number(token):
        raise p.expected("a width")
    width = p.number()
    if not 0 <= width <= limits.BIT_WIDTH:
        raise p.error(f"a width must be from 0 to {limits.BIT_WIDTH:,}", p.at - 1)
    return width
