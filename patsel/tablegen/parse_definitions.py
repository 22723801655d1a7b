"""`class`, `def`, `multiclass` and `defm`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from patsel.diagnostics import Note
from patsel.tablegen.classes import Body, Class, Let, Parent, describe
from patsel.tablegen.cursor import suggest
from patsel.tablegen.expr import USES_NAME, Expr, Frame, Variable
from patsel.tablegen.lexer import Lexer
from patsel.tablegen.parse_bodies import BodyParser
from patsel.tablegen.session import Session
from patsel.tablegen.statements import (
    NAME_SLOT,
    Call,
    Context,
    Def,
    Defm,
    Layer,
    Multiclass,
    Statement,
)
from patsel.tablegen.types import STRING, UNSET, RecordType


class DefinitionParser(BodyParser):
    def __init__(self, lexer: Lexer, session: Session) -> None:
        super().__init__(lexer, session)
        self._multiclasses: dict[str, Multiclass] = {}
        self._own_name: Variable | None = None
        # Where statements are collected inside a multiclass, `foreach` or `if`.
        self._collected: list[Statement] | None = None
        self._outermost = True
        self._context = Context(session)
        self._layers: dict[tuple[tuple[Let, ...], int], Layer] = {}

    def _block(self) -> None:
        raise NotImplementedError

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
        else:
            made = range(first, len(session.records))
            for cls in self.makes:
                session.makers[cls].append(made)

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
        if earlier and not earlier.is_empty:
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
