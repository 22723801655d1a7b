"""`!foreach`, `!filter`, `!sort` and `!foldl`: the operators that bind variables."""

from patsel.tablegen.captures import expose
from patsel.tablegen.classes import describe
from patsel.tablegen.expr import FIRST_LOCAL, Expr, Local
from patsel.tablegen.parse_values import ValueParser
from patsel.tablegen.signatures import NUMBERS, SIZED
from patsel.tablegen.types import DAG, UNSET, Type, converts


class IterationParser(ValueParser):
    def _operand(self, name: str, kinds: tuple[str, ...], wanted: Type | None = None) -> Expr:
        position = self.at
        expr = self.value(wanted)
        if kinds and expr.type.kind not in kinds:
            raise self.error(f"{name} needs {' or '.join(kinds)} here, but {describe(expr)}", position)
        return expr

    def _local_name(self) -> str:
        name = self.name("the name of a variable")
        if name in self.locals or (self.body and name in self.body.type.fields):
            raise self.error(f"'{name}' is already defined", self.at - 1)
        self.expect(",")
        return name

    def _iteration(
        self, op: str, args: list[Expr], variables: list[tuple[str, Type]], wanted: Type | None, start: int
    ) -> Expr:
        """Read the body, with the element's variable and perhaps the total's in scope."""
        cells, outer = [Local(""), Local("")], self.locals
        first_flag = FIRST_LOCAL << len(outer)
        self.locals = dict(outer)
        for cell, (name, type) in zip(cells, variables, strict=False):
            cell.name = name
            self.locals.setdefault(name, Expr("local", type, cell, (), first_flag))
        body_start = self.at
        body = self.value(wanted)
        self.locals = outer
        for name, _ in variables:
            expose(self, name, self.tokens.index(name, start), args[0], body_start)
        self.expect(")")
        expr = Expr(op, body.type, (self.session, *cells), (args[0], body, *args[1:]))
        expr.uses &= first_flag - 1
        return expr

    def _foreach(self, name: str, wanted: Type | None, start: int) -> Expr:
        self.expect("(")
        variable = self._local_name()
        source = self._operand(name, ("list", "dag") if name == "!foreach" else ("list",))
        self.expect(",")
        if wanted and wanted.kind != source.type.kind:
            raise self.error(f"expected type '{wanted}', but this {name} gives a {source.type.kind}", start)
        maps_list = name == "!foreach" and source.type is not DAG
        element = wanted.element if wanted and maps_list else None
        expr = self._iteration(name[1:], [source], [(variable, source.type.element)], element, start)
        if name == "!sort" and expr.type.kind not in (*NUMBERS, "string"):
            raise self.error(f"{name} needs a number or a string as its key, not '{expr.type}'", self.at - 1)
        if maps_list and expr.type is UNSET:
            raise self.error(f"the type of this {name} is unknown")
        expr.type = expr.type.list() if maps_list else source.type
        return self.fold(expr, start)

    def _foldl(self, name: str, wanted: Type | None, start: int) -> Expr:
        self.expect("(")
        first = self._operand(name, (*NUMBERS, *SIZED, "record"))
        self.expect(",")
        source = self._operand(name, ("list",))
        self.expect(",")
        total, item = self._local_name(), self._local_name()
        expr = self._iteration(
            "foldl", [source, first], [(item, source.type.element), (total, first.type)], None, start
        )
        if not converts(expr.type, first.type):
            raise self.error(
                f"{name} starts with type '{first.type}', but its step gives type '{expr.type}'", self.at - 1
            )
        expr.type = first.type
        return self.fold(expr, start)
