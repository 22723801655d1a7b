"""Statements. Those at the top level run as soon as they are read, since later names depend on them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from patsel.diagnostics import Note
from patsel.tablegen import limits
from patsel.tablegen.classes import Body, Class, Let, Parent, describe
from patsel.tablegen.cursor import suggest
from patsel.tablegen.expr import USES_NAME, Expr, Frame, Variable
from patsel.tablegen.lexer import Lexer
from patsel.tablegen.parse_bodies import BodyParser
from patsel.tablegen.session import Session
from patsel.tablegen.statements import (
    NAME_SLOT,
    Assert,
    Call,
    Context,
    Def,
    Defm,
    Foreach,
    If,
    Layer,
    Multiclass,
    Statement,
)
from patsel.tablegen.types import INT, STRING, UNSET, RecordType, is_a


class Parser(BodyParser):
    def __init__(self, lexer: Lexer, session: Session) -> None:
        super().__init__(lexer, session)
        self._multiclasses: dict[str, Multiclass] = {}
        self._own_name: Variable | None = None
        # Where statements are collected inside a multiclass, `foreach` or `if`.
        self._collected: list[Statement] | None = None
        self._outermost = True
        self._context = Context(session)
        self._layers: dict[tuple[tuple[Let, ...], int], Layer] = {}

    def read(self) -> None:
        while self.tokens[self.at]:
            self._statement()
        if self.lexer_failure:
            raise self.lexer_failure

    def _statement(self) -> None:
        parse = _STATEMENTS.get(self.tokens[self.at])
        if parse is None:
            raise self.expected("a statement such as 'def', 'class' or 'let'")
        self.nesting += 1
        if self.nesting > limits.NESTING:
            raise self.too_nested()
        if self._collected is None and self.makes:
            self.makes = set()
        parse(self)
        self.nesting -= 1

    def _block(self) -> None:
        """One statement, or several in braces."""
        start = self.at
        if not self.accept("{"):
            self._statement()
            return
        while not self.accept("}"):
            if self.tokens[self.at] not in _STATEMENTS:
                raise self.expected(
                    "a statement or '}'", Note("the block starts here", self.sources.span(start))
                )
            self._statement()

    @contextmanager
    def _scope(self, collected: list[Statement] | None, frame: Frame | None = None) -> Iterator[None]:
        saved = self.variables, self.declared, self._outermost, self._collected, self.frame, self.level
        self.variables, self.declared, self._outermost = dict(self.variables), set(), False
        self._collected = collected
        if frame is not None:
            self.frame, self.level = frame, self.level + 1
        yield
        self.variables, self.declared, self._outermost, self._collected, self.frame, self.level = saved

    def _emit(self, statement: Statement) -> None:
        if self._collected is not None:
            self._collected.append(statement)
            return
        session = self.session
        first = len(session.records)
        if type(statement) is Defm:
            session.statement_horizon = first
        statement.run(self.frame, self._context, None, None)
        session.statement_horizon = sys.maxsize
        # A mistake in a file that the user named is reported even if nobody asks for the field.
        in_root = self.sources.inclusion(self.at - 1) is None
        if in_root or any(cls.timely for cls in self.makes):
            session.force(session.records[first:])
        elif self.makes:
            session.makers.append((self.makes, range(first, len(session.records))))

    def _only_at_top_level(self, what: str) -> None:
        if self._collected is not None:
            raise self.error(f"a {what} can't be defined inside a multiclass, foreach or if")
        self.at += 1

    def _class(self) -> None:
        self._only_at_top_level("class")
        position = self.at
        name = self.name("the name of a class")
        earlier = self.session.classes.get(name)
        if name in self.aliases:
            raise self.error(f"there is already a type '{name}'", position)
        if earlier and (earlier.parameters or earlier.body.parents or earlier.body.type.fields):
            note = Note("the first definition is here", self.sources.span(earlier.position))
            raise self.error(f"class '{name}' is already defined", position, note)
        cls = self.session.classes[name] = Class(earlier.body.type if earlier else RecordType(name), position)
        outer = self.frame
        self.cls, self.body, self.frame, self.makes = cls, cls.body, cls.frame, cls.makes
        self.level += 1
        self.parameters(cls, shared=False)
        self.record_body(cls.body)
        self.level -= 1
        self.cls, self.body, self.frame, self.makes = None, None, outer, set()
        cls.complete = True

    def _record_name(self) -> Expr | None:
        """In a multiclass, a name that doesn't mention NAME gets it in front."""
        position = self.at
        if self.tokens[position] in (":", ";", "{"):
            return None
        name = self.value(STRING, in_name=True)
        if name.type is UNSET:
            return None
        if name.type is not STRING:
            raise self.error(f"a name must be a string, but {describe(name)}", position)
        if self._own_name and not name.uses & USES_NAME:
            return self.concatenate(self._own_name.read(self.level), name, position)
        return name

    def _def(self) -> None:
        position = self.at
        self.at += 1
        if self.tokens[self.at].isidentifier():
            position += 1
        name = self._record_name()
        spare_name = "" if name else self.session.anonymous_name()
        outer = self.frame
        body = self.body = Body(self.session.empty_type, position)
        self.own_name = name.detail if name and name.op == "const" else ""
        self.frame = body.frame
        self.level += 1
        self.record_body(body)
        self.level -= 1
        self.body, self.frame, self.own_name = None, outer, ""
        self._emit(Def(name, body, spare_name))

    def _call(self, inherited: bool = False) -> Call:
        start = self.at
        name = self.name("the name of a multiclass")
        multiclass = self._multiclasses.get(name)
        if multiclass is None:
            hint = [Note("it is a class; use 'def'")] if name in self.session.classes else []
            raise self.error(
                f"there is no multiclass '{name}'", start, *hint or suggest(name, self._multiclasses)
            )
        # llvm-tblgen lets a record of the wrong class into a base multiclass, and LLVM 9 into any.
        # LLVM's own targets rely on both.
        frame = self.bound_frame(multiclass, start, unchecked=inherited or self.is_old)
        # A multiclass that names itself gets what it holds so far, so none can recurse.
        return Call(tuple(multiclass.statements), frame, None if inherited else start)

    def _defm(self) -> None:
        position = self.at
        self.at += 1
        name = self._record_name()
        if name is None:
            name = Expr("const", STRING, self.session.anonymous_name())
            if self._own_name:
                name = self.concatenate(self._own_name.read(self.level), name, position)
        self.expect(":")
        calls = [self._call()]
        parents: list[Parent] = []
        while self.accept(","):
            if parents or self.tokens[self.at] in self.session.classes:
                self.level += 1
                parents.append(self.parent(2 + len(parents)))
                self.level -= 1
            else:
                calls.append(self._call())
        layer = None
        if parents:
            layer = Layer(tuple(parents), self.lets, self.level + 1)
        elif self.lets:
            layer = self._layers.setdefault((self.lets, self.level), Layer((), self.lets, self.level + 1))
        self.expect(";")
        self._emit(Defm(name, calls, layer, position))

    def _multiclass(self) -> None:
        self._only_at_top_level("multiclass")
        position = self.at
        name = self.name("the name of a multiclass")
        if name in self._multiclasses:
            note = Note("the first definition is here", self.sources.span(self._multiclasses[name].position))
            raise self.error(f"multiclass '{name}' is already defined", position, note)
        multiclass = self._multiclasses[name] = Multiclass(name, position)
        self.makes = multiclass.makes
        with self._scope(multiclass.statements, multiclass.frame):
            own = self._own_name = Variable("NAME", STRING, self.level, NAME_SLOT, None, USES_NAME)
            self.variables["NAME"] = own
            self.parameters(multiclass, shared=True)
            calls: list[Call] = []
            while self.accept("," if calls else ":"):
                calls.append(self._call(inherited=True))
            if calls:
                self._emit(Defm(own.read(self.level), calls, None, position))
            if not (calls and self.accept(";")):
                if self.tokens[self.at] != "{":
                    raise self.expected("'{'")
                if self.tokens[self.at + 1] == "}":
                    raise self.error("a multiclass can't be empty", self.at + 1)
                self._block()
                if self.tokens[self.at] == ";":
                    raise self.error("a ';' must not follow the closing '}'")
        self._own_name, self.makes = None, set()

    def _foreach(self) -> None:
        position = self.at
        self.at += 1
        name = self.name("the name of a variable")
        self.expect("=")
        if self.tokens[self.at] == "{":
            items = Expr("const", INT.list(), self.ranges("}"))
        elif (items := self.value()).type.kind != "list":
            items = Expr("const", INT.list(), self.range_piece(items))
        self.expect("in")
        loop = Foreach(name, items, [None, None, None], [], position)
        with self._scope(loop.statements, loop.frame):
            self.variables[name] = Variable(name, items.type.element, self.level, 2, None)
            self._block()
        self._emit(loop)

    def _if_statement(self) -> None:
        position = self.at
        self.at += 1
        statement = If(self.value(), [], [], position)
        self.expect("then")
        with self._scope(statement.then):
            self._block()
        if self._collected is None:
            # The `else` is read after the `then` has run, and may name its records.
            self._emit(statement)
            statement = If(statement.condition, [], [], position)
        if self.accept("else"):
            with self._scope(statement.otherwise):
                self._block()
        self._emit(statement)

    def _let_statement(self) -> None:
        outer = self.lets
        lets: list[Let] = []
        while self.accept("," if lets else "let"):
            position = self.at
            name = self.name("the name of a field")
            indices = self.ranges(">")[::-1] if self.tokens[self.at] == "<" else ()
            self.expect("=")
            lets.append(Let(name, indices, self.value(), self.level, position))
        self.expect("in")
        self.lets += tuple(lets)
        if self.tokens[self.at] == "{":
            with self._scope(self._collected):
                self._block()
        else:
            self._statement()
        self.lets = outer

    def _new_global(self) -> str:
        name = self.tokens[self.at]
        if self.global_value(name):
            raise self.error(f"there is already a def or global variable '{name}'")
        return name

    def _defvar(self) -> None:
        self.at += 1
        if self._outermost:
            name = self._new_global()
            value = self.defvar_value(shared=True)
            assert isinstance(value, Expr)
            self.globals[name] = value
            return
        name = self.tokens[self.at]
        if name in self.declared:
            raise self.error(f"there is already a variable '{name}'")
        self.variables[name] = self.defvar_value(shared=True)
        self.declared.add(name)

    def _defset(self) -> None:
        if self._own_name:
            raise self.error("a defset can't be defined inside a multiclass")
        self.at += 1
        position = self.at
        type = self.type()
        if type.kind != "list":
            raise self.error(f"a defset must be a list, not a '{type}'", position)
        name = self._new_global()
        self.name("the name of the defset")
        self.expect("=")
        if self.tokens[self.at] != "{":
            raise self.expected("'{'")
        first = len(self.session.records)
        self._block()
        members = tuple([record for record in self.session.records[first:] if not record.depth])
        for record in members:
            if not is_a(record.type, type.element):
                note = Note("the defset is declared here", self.sources.span(position))
                raise record.error(
                    f"'{record.name}' is in a defset of '{type.element}', but is not one", note
                )
        self.globals[name] = Expr("const", type, members)

    def _deftype(self) -> None:
        self.at += 1
        name = self.name("the name of a type")
        if name in self.aliases or name in self.session.classes:
            raise self.error(f"there is already a type '{name}'", self.at - 1)
        self.expect("=")
        type = self.type()
        if type.kind == "record":
            raise self.error(f"a deftype can't name the class '{type}'", self.at - 1)
        self.aliases[name] = type
        self.expect(";")

    def _check(self) -> None:
        self._emit(Assert(self.check()))


_STATEMENTS: dict[str, Callable[[Parser], None]] = {
    "assert": Parser._check,
    "class": Parser._class,
    "def": Parser._def,
    "defm": Parser._defm,
    "defset": Parser._defset,
    "deftype": Parser._deftype,
    "defvar": Parser._defvar,
    "dump": Parser._check,
    "foreach": Parser._foreach,
    "if": Parser._if_statement,
    "let": Parser._let_statement,
    "multiclass": Parser._multiclass,
}
