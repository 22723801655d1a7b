"""The symbol tables at the parser's position, and the constructs that enclose it."""

from collections.abc import Iterator
from contextlib import contextmanager

from patsel.tablegen.classes import Body, Class, Let
from patsel.tablegen.expr import USES_RECORD, Expr, Frame, Variable
from patsel.tablegen.session import Session
from patsel.tablegen.statements import Multiclass, Statement
from patsel.tablegen.types import STRING, Type


class Scope:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.aliases: dict[str, Type] = {}  # From `deftype`.
        self.multiclasses: dict[str, Multiclass] = {}
        self.defs: dict[str, Expr] = {}  # A cache of the defs that have been referred to.
        self.globals: dict[str, Expr] = {}  # From `defset` and top-level `defvar`.
        self.variables: dict[str, Variable | Expr] = {}  # Those of the enclosing statements.
        self.declared: set[str] = set()  # The `defvar`s of the innermost block.
        self.outermost = True
        self.lets: tuple[Let, ...] = ()  # The enclosing `let ... in`s, outermost first.
        self.multiclass_name: Variable | None = None  # The `NAME` of the enclosing multiclass.
        # The statements of the enclosing multiclass, `foreach` or `if`. None where they run at once.
        self.collected: list[Statement] | None = None
        self.body: Body | None = None  # Of the class or def being parsed.
        self.cls: Class | None = None
        self.def_name = ""
        self.body_variables: dict[str, Variable | Expr] = {}
        self.locals: dict[str, Expr] = {}  # Variables of the enclosing `!foreach`, `!filter` and `!foldl`.
        self.level = 0  # The nesting depth of `frame`.
        self.frame: Frame = [None, None]  # The template that the current frame is copied from at run time.
        self.instantiates: set[Class] = set()  # See `Template.instantiates`.

    @contextmanager
    def nested(self, collected: list[Statement] | None, frame: Frame | None = None) -> Iterator[None]:
        """Enter a block whose statements go to `collected`. With `frame`, it has a frame of its own."""
        saved = self.variables, self.declared, self.outermost, self.collected, self.frame, self.level
        self.variables, self.declared, self.outermost = dict(self.variables), set(), False
        self.collected = collected
        if frame is not None:
            self.frame, self.level = frame, self.level + 1
        yield
        self.variables, self.declared, self.outermost, self.collected, self.frame, self.level = saved

    def lookup(self, name: str) -> Expr | None:
        """What a name means here, leaving aside the global names."""
        found: Variable | Expr | None = None
        body = self.body
        if self.locals:
            if name in self.locals:
                return self.locals[name]
            # Within `!foreach`, llvm-tblgen finds a class's argument before a `defvar` that hides it.
            if self.cls and body and name not in body.type.fields:
                found = self.cls.parameters.get(name)
        if body and not found and not (found := self.body_variables.get(name)):
            if field := body.type.fields.get(name):
                return Expr("field", field.type, name, USES_RECORD)
            if self.cls:
                found = self.cls.parameters.get(name)
                if name == "NAME":
                    return Expr("name", STRING, None, USES_RECORD)
        found = found or self.variables.get(name)
        if isinstance(found, Variable):
            return found.reads.get(self.level) or found.read(self.level)
        return found

    def binds_any(self, names: list[str]) -> bool:
        """Whether `lookup` may find one of these names."""
        return not (
            (self.body is None or self.body.type.fields.keys().isdisjoint(names))
            and (not self.variables or self.variables.keys().isdisjoint(names))
            and (self.cls is None or ("NAME" not in names and self.cls.parameters.keys().isdisjoint(names)))
            and not (self.locals or self.body_variables)
        )

    def global_value(self, name: str) -> Expr | None:
        """A def hides an earlier `defvar` or `defset` of its name."""
        expr = self.defs.get(name)
        if expr is None and (record := self.session.by_name.get(name)):
            expr = self.defs[name] = Expr("const", record.shape.type, record)
        return expr or self.globals.get(name)
