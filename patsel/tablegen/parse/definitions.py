"""`class`, `def`, `multiclass` and `defm`."""

import sys
from collections.abc import Callable
from operator import attrgetter

from patsel.diagnostics import Note
from patsel.tablegen.classes import Body, Class, Parent, describe
from patsel.tablegen.expr import USES_NAME, Expr, Variable
from patsel.tablegen.parse import bodies, suffixes
from patsel.tablegen.parse.parents import parse_argument_frame, parse_parent
from patsel.tablegen.parse.parser import Parser, is_name
from patsel.tablegen.parse.spellings import suggest
from patsel.tablegen.statements import NAME_SLOT, Def, Defm, Layer, Multiclass, MulticlassRef, Statement
from patsel.tablegen.types import STRING, UNSET, RecordType

_queries_records = attrgetter("queries_records")


def emit(p: Parser, statement: Statement) -> None:
    """Run a top-level statement, or append a nested one to the enclosing block."""
    if p.scope.collected is not None:
        p.scope.collected.append(statement)
        return
    session = p.session
    first = len(session.records)
    if type(statement) is Defm:
        session.statement_visible_count = first
    statement.run(p.scope.frame, p.context, None, None)
    session.statement_visible_count = sys.maxsize
    # Compute the fields now in a root file, to report all its errors, or if their values depend on order.
    instantiates = p.scope.instantiates
    if p.sources.inclusion(p.at - 1) is None or (instantiates and any(map(_queries_records, instantiates))):
        session.force(session.records[first:])
    elif instantiates:
        made = range(first, len(session.records))
        for cls in instantiates:
            session.pending_instances[cls].append(made)


def _only_at_top_level(p: Parser, what: str) -> None:
    if p.scope.collected is not None:
        raise p.error(f"a {what} can't be defined inside a multiclass, foreach or if")
    p.at += 1


def parse_class(p: Parser) -> None:
    _only_at_top_level(p, "class")
    position = p.at
    name = p.name("the name of a class")
    earlier = p.session.classes.get(name)
    if name in p.scope.aliases:
        raise p.error(f"there is already a type '{name}'", position)
    if earlier and not earlier.is_empty:
        note = Note("the first definition is here", p.sources.span(earlier.position))
        raise p.error(f"class '{name}' is already defined", position, note)
    if earlier:
        p.lists.clear()
    cls = p.session.classes[name] = Class(earlier.body.type if earlier else RecordType(name), position)
    scope, outer = p.scope, p.scope.frame
    scope.cls, scope.body, scope.frame, scope.instantiates = cls, cls.body, cls.frame, cls.instantiates
    scope.level += 1
    bodies.parse_parameters(p, cls, shared=False)
    bodies.parse_record_body(p, cls.body)
    scope.level -= 1
    scope.cls, scope.body, scope.frame, scope.instantiates = None, None, outer, set()
    cls.complete = True


def _record_name(p: Parser) -> Expr | None:
    """Parse the name of a def or defm, if any. In a multiclass, prefix NAME unless the name uses it."""
    position, scope = p.at, p.scope
    token = p.tokens[position]
    if token in (":", ";", "{"):
        return None
    if not scope.variables and is_name(token) and p.tokens[position - 1 : position + 2 : 2] == ["def", ":"]:
        p.at += 1
        return Expr("const", STRING, token)
    name = p.value(STRING, in_name=True)
    if name.type is UNSET:
        return None
    if name.type is not STRING:
        raise p.error(f"a name must be a string, but {describe(name)}", position)
    return name if name.uses & USES_NAME else _prefixed(p, name, position)


def _prefixed(p: Parser, name: Expr, position: int) -> Expr:
    prefix = p.scope.multiclass_name
    return suffixes.concatenate(p, prefix.read(p.scope.level), name, position) if prefix else name


def parse_def(p: Parser) -> None:
    position = p.at
    p.at += 1
    if p.tokens[p.at].isidentifier():
        position += 1
    name = _record_name(p)
    reserved_name = "" if name else p.session.anonymous_name()
    outer = p.scope.frame
    body = p.scope.body = Body(p.session.empty_type, position)
    p.scope.def_name = name.detail if name and name.op == "const" else ""
    p.scope.frame = body.frame
    p.scope.level += 1
    bodies.parse_record_body(p, body)
    p.scope.level -= 1
    p.scope.body, p.scope.frame, p.scope.def_name = None, outer, ""
    emit(p, Def(name, body, reserved_name))


def _multiclass_ref(p: Parser, inherited: bool = False) -> MulticlassRef:
    start = p.at
    name = p.name("the name of a multiclass")
    multiclass = p.scope.multiclasses.get(name)
    if multiclass is None:
        hint = [Note("it is a class; use 'def'")] if name in p.session.classes else []
        raise p.error(f"there is no multiclass '{name}'", start, *hint or suggest(name, p.scope.multiclasses))
    # llvm-tblgen lets a record of the wrong class into a base multiclass, and before LLVM 13 into any.
    # LLVM's own targets rely on both. The value types tell the old versions apart.
    defs = p.session.by_name
    is_old = p.is_llvm9 or ("iPTRAny" in defs and "i64x8" not in defs)
    frame = parse_argument_frame(p, multiclass, start, unchecked=inherited or is_old)
    # Copy the statements, so that a multiclass that refers to itself can't recurse.
    return MulticlassRef(tuple(multiclass.statements), frame, None if inherited else start)


def parse_defm(p: Parser) -> None:
    position = p.at
    p.at += 1
    name = _record_name(p) or _prefixed(p, Expr("const", STRING, p.session.anonymous_name()), position)
    p.expect(":")
    calls = [_multiclass_ref(p)]
    parents: list[Parent] = []
    while p.accept(","):
        if parents or p.tokens[p.at] in p.session.classes:
            p.scope.level += 1
            parents.append(parse_parent(p, 2 + len(parents)))
            p.scope.level -= 1
        else:
            calls.append(_multiclass_ref(p))
    layer = None
    if parents:
        layer = Layer(tuple(parents), p.scope.lets, p.scope.level + 1)
    elif p.scope.lets:
        layer = p.layers.setdefault((p.scope.lets, p.scope.level), Layer((), p.scope.lets, p.scope.level + 1))
    p.expect(";")
    emit(p, Defm(name, calls, layer, position))


def parse_multiclass(p: Parser, parse_block: Callable[[Parser], None]) -> None:
    _only_at_top_level(p, "multiclass")
    position = p.at
    name = p.name("the name of a multiclass")
    if name in p.scope.multiclasses:
        note = Note("the first definition is here", p.sources.span(p.scope.multiclasses[name].position))
        raise p.error(f"multiclass '{name}' is already defined", position, note)
    multiclass = p.scope.multiclasses[name] = Multiclass(name, position)
    p.scope.instantiates = multiclass.instantiates
    with p.scope.nested(multiclass.statements, multiclass.frame):
        own = p.scope.multiclass_name = Variable("NAME", STRING, p.scope.level, NAME_SLOT, None, USES_NAME)
        p.scope.variables["NAME"] = own
        bodies.parse_parameters(p, multiclass, shared=True)
        calls: list[MulticlassRef] = []
        while p.accept("," if calls else ":"):
            calls.append(_multiclass_ref(p, inherited=True))
        if calls:
            emit(p, Defm(own.read(p.scope.level), calls, None, position))
        if not (calls and p.accept(";")):
            if p.tokens[p.at] != "{":
                raise p.expected("'{'")
            if p.tokens[p.at + 1] == "}":
                raise p.error("a multiclass can't be empty", p.at + 1)
            parse_block(p)
            if p.tokens[p.at] == ";":
                raise p.error("a ';' must not follow the closing '}'")
    p.scope.multiclass_name, p.scope.instantiates = None, set()
