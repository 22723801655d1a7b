"""Bang operators: their syntax and their types."""

from collections.abc import Callable
from functools import partial
from typing import Any

from patsel.tablegen import aggregates, operators
from patsel.tablegen.classes import describe
from patsel.tablegen.convert import conversion, is_instance, known_int
from patsel.tablegen.early_removal import kept_at_once
from patsel.tablegen.expr import Expr, Operator, coerce, constant
from patsel.tablegen.parse_iterations import IterationParser
from patsel.tablegen.parse_suffixes import LISTCONCAT, TO_STRING
from patsel.tablegen.signatures import (
    A_DAG,
    A_STRING,
    AN_INT,
    ANY_KIND,
    COMPARISONS,
    NUMBERS,
    OPERATORS,
    SIGNATURES,
    SIZED,
)
from patsel.tablegen.types import ANY_RECORD, BIT, DAG, INT, STRING, UNSET, RecordType, Type, converts, join
from patsel.tablegen.values import Unresolved

_OLD_NAMES = {"!setop": "!setdagop", "!getop": "!getdagop"}
_RANGE = Operator(operators.range_, "!range(")


class OperatorParser(IterationParser):
    def operator(self, wanted: Type | None) -> Expr:
        start = self.at
        name = _OLD_NAMES.get(self.tokens[start], self.tokens[start])
        parse = OperatorParser._fixed if name in SIGNATURES else _PARSERS.get(name)
        if parse is None:
            raise self.error(f"there is no operator '{name}'")
        self.at += 1
        return parse(self, name, wanted, start)

    def _operands(self, name: str, *operands: tuple[str, ...]) -> tuple[Expr, ...]:
        args: list[Expr] = []
        for kinds in operands:
            self.expect("," if args else "(")
            args.append(self._operand(name, kinds))
        self.expect(")")
        return tuple(args)

    def _type_operand(self) -> Type:
        self.expect("<")
        given = self.type()
        self.expect(">")
        return given

    def _class_operand(self, name: str) -> RecordType:
        given = self._type_operand()
        if not isinstance(given, RecordType):
            raise self.error(f"{name} needs a class, not '{given}'", self.at - 2)
        return given

    def _fixed(self, name: str, wanted: Type | None, start: int) -> Expr:
        _, result, operands, optional, variadic = SIGNATURES[name]
        self.expect("(")
        args = [self._operand(name, operands[0])]
        while self.accept(","):
            args.append(self._operand(name, operands[min(len(args), len(operands) - 1)]))
        self.expect(")")
        if len(args) < len(operands) - optional or (len(args) > len(operands) and not variadic):
            count = f"{'at least ' * variadic}{f'{len(operands) - optional} or ' * optional}{len(operands)}"
            raise self.error(f"{name} takes {count} operand{'s' * (len(operands) > 1)}", start)
        if name == "!interleave" and args[0].type.element.kind not in ("string", *NUMBERS):
            raise self.error(f"{name} needs a list of strings or numbers, but {describe(args[0])}", start + 2)
        return self.call(OPERATORS[name], result, tuple(args), start)

    def _compare(self, name: str, wanted: Type | None, start: int) -> Expr:
        self.expect("(")
        left = self._operand(
            name, (*NUMBERS, "string", "record") if name in ("!eq", "!ne") else (*NUMBERS, "string")
        )
        self.expect(",")
        position = self.at
        right = self.value()
        if right.type is UNSET or not join(left.type, right.type):
            raise self.error(f"{name} compares type '{left.type}', but {describe(right)}", position)
        self.expect(")")
        return self.call(COMPARISONS[name], BIT, (left, right), start)

    def _common_type(self, name: str, values: list[Expr]) -> Type:
        common = UNSET
        for value in values:
            joined = join(common, value.type)
            if joined is None:
                raise self.error(f"{name} mixes the types '{common}' and '{value.type}'")
            common = joined
        if common is UNSET:
            raise self.error(f"the type of this {name} is unknown")
        return common

    def _if(self, name: str, wanted: Type | None, start: int) -> Expr:
        self.expect("(")
        test = self.value()
        self.expect(",")
        yes = self.value(wanted)
        self.expect(",")
        no = self.value(wanted)
        self.expect(")")
        common = self._common_type(name, [yes, no])
        truth = _truth(test)
        return Expr("if", common, None, (test, yes, no)) if truth is None else yes if truth else no

    def _cond(self, name: str, wanted: Type | None, start: int) -> Expr:
        self.expect("(")
        args = []
        while not self.accept(")"):
            args.append(self.value())
            self.expect(":")
            args.append(self.value(wanted))
            if self.tokens[self.at] != ")":
                self.expect(",")
        return self._first_true(name, args, start)

    def _switch(self, name: str, wanted: Type | None, start: int) -> Expr:
        """A `!cond` that compares one key with each case, and ends in a default."""
        self.expect("(")
        key = self._operand(name, (*NUMBERS, "string", "record"))
        args: list[Expr] = []
        while True:
            self.expect(",")
            position = self.at
            case = self.value(wanted if self._is_last_operand() else None)
            if not self.accept(":"):
                break
            if case.type is UNSET or not join(key.type, case.type):
                raise self.error(f"{name} has a key of type '{key.type}', but {describe(case)}", position)
            args += self.call(COMPARISONS["!eq"], BIT, (key, case), start), self.value(wanted)
            if self.tokens[self.at] == ")":
                raise self.error(f"{name} needs a default value after its cases")
        self.expect(")")
        if not args:
            raise self.error(f"{name} needs at least one 'case: value'", start)
        return self._first_true(name, [*args, Expr("const", INT, 1), case], start)

    def _is_last_operand(self) -> bool:
        """Whether the value that starts here is followed by the operator's `)`, and not by a `:`."""
        depth, at = 0, self.at
        while (token := self.tokens[at]) and (depth or token not in (":", ")")):
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            at += 1
        return token == ")"

    def _first_true(self, name: str, args: list[Expr], start: int) -> Expr:
        """`args` are tests and values in turn."""
        common = self._common_type(name, args[1::2])
        args[1::2] = [coerce(value, common) or value for value in args[1::2]]
        for test, value in zip(args[::2], args[1::2], strict=True):
            if _truth(test) is None:
                break
            if _truth(test):
                return value
        return self.fold(Expr("cond", common, None, tuple(args)), start)

    def _cast(self, name: str, wanted: Type | None, start: int) -> Expr:
        target = self._type_operand()
        args = self._operands(name, ANY_KIND)
        if target is STRING:
            return self.call(TO_STRING, STRING, args, start)
        function = (
            partial(self.session.cast, target) if isinstance(target, RecordType) else conversion(target)
        )
        return self.call(Operator(function, f"!cast<{target}>("), target, args, start)

    def _isa(self, name: str, wanted: Type | None, start: int) -> Expr:
        target = self._type_operand()
        (arg,) = self._operands(name, ANY_KIND)
        if arg.type is not UNSET and (converts(arg.type, target) or not isinstance(target, RecordType)):
            return Expr("const", INT, int(converts(arg.type, target)))
        return self.call(Operator(partial(_isa, target), f"!isa<{target}>("), INT, (arg,), start)

    def _exists(self, name: str, wanted: Type | None, start: int) -> Expr:
        target = self._type_operand()
        (arg,) = self._operands(name, A_STRING)
        if not isinstance(target, RecordType):
            return Expr("const", INT, 0)
        if arg.op == "const" and (record := self.session.by_name.get(arg.detail)):
            return Expr("const", INT, int(is_instance(record, target)))
        if self.cls:
            self.cls.timely = True
        return Expr(
            "call", INT, Operator(partial(self.session.exists, target), f"!exists<{target}>("), (arg,)
        )

    def _instances(self, name: str, wanted: Type | None, start: int) -> Expr:
        target = self._class_operand(name)
        self.expect("(")
        pattern = (
            Expr("const", STRING, ".*") if self.tokens[self.at] == ")" else self._operand(name, A_STRING)
        )
        self.expect(")")
        self.call(OPERATORS["!match"], BIT, (Expr("const", STRING, ""), pattern), start)
        if pattern.op == "const" and not self.body:
            return constant(self.session.instances(target, pattern.detail), target.list())
        if self.cls:
            self.cls.timely = True
        operator = Operator(partial(self.session.instances, target), f"!instances<{target}>(")
        return Expr("call", target.list(), operator, (pattern,))

    def _getdagop(self, name: str, wanted: Type | None, start: int) -> Expr:
        target = self._class_operand(name) if self.tokens[self.at] == "<" else ANY_RECORD
        operator = Operator(partial(aggregates.getdagop, target), "!getdagop(")
        return self.call(operator, target, self._operands(name, ANY_KIND), start)

    def _getdagarg(self, name: str, wanted: Type | None, start: int) -> Expr:
        target = self._type_operand()
        operator = Operator(partial(aggregates.getdagarg, target), f"!getdagarg<{target}>(")
        return self.call(operator, target, self._operands(name, A_DAG, (*NUMBERS, "string")), start)

    def _make_dag(self, name: str, wanted: Type | None, start: int) -> Expr:
        _, children, names = args = self._operands(name, ANY_KIND, ("list", "?"), ("list", "?"))
        if names.type not in (STRING.list(), UNSET):
            raise self.error(f"{name} needs type 'list<string>' of names, but {describe(names)}", self.at - 2)
        if children.type is names.type is UNSET:
            raise self.error(f"{name} needs either arguments or names", start)
        return self.call(
            Operator(partial(aggregates.make_dag, (self.sources, start)), "!dag("), DAG, args, start
        )

    def _subst(self, name: str, wanted: Type | None, start: int) -> Expr:
        old, new, value = args = self._operands(name, ANY_KIND, ANY_KIND, ANY_KIND)
        if all(_variable(arg) for arg in args):
            # llvm-tblgen takes three bare variables as a substitution of one variable for another.
            return new if _variable(old) == _variable(value) else value
        return self.call(Operator(operators.subst, "!subst("), value.type, args, start)

    def _of_list(self, name: str, wanted: Type | None, start: int) -> Expr:
        (items,) = self._operands(name, ("list",))
        if items.op == "const" and not items.detail and name != "!listflatten":
            raise self.error(f"{name} of an empty list", self.at - 1)
        if name == "!listflatten" and items.type.element.kind != "list":
            return items
        operator = Operator(getattr(aggregates, name[1:]), f"{name}(")
        return self.call(operator, items.type if name == "!tail" else items.type.element, (items,), start)

    def _of_lists(self, name: str, wanted: Type | None, start: int) -> Expr:
        args: list[Expr] = []
        self.expect("(")
        while not args or self.accept(","):
            position = self.at
            args.append(self._operand(name, ("list",), wanted))
            joined = join(wanted or args[0].type, args[-1].type)
            if joined is None:
                raise self.error(f"{name} needs type '{wanted}' here, but {describe(args[-1])}", position)
            wanted = joined
        self.expect(")")
        if len(args) < 2 or (name == "!listremove" and len(args) > 2):
            raise self.error(f"{name} takes {'2' if name == '!listremove' else 'at least 2'} operands", start)
        assert wanted
        if name == "!listremove" and (kept := kept_at_once(*args)) is not None:
            items = args[0]
            if items.op == "list":
                return self.fold(Expr("list", wanted, None, tuple([items.args[i] for i in kept])), start)
            indices = Expr("const", INT.list(), kept)
            return self.call(Operator(aggregates.slice_, "", "[", "]"), wanted, (items, indices), start)
        operator = LISTCONCAT if name == "!listconcat" else Operator(aggregates.listremove, "!listremove(")
        return self.call(operator, wanted, tuple(args), start)

    def _listsplat(self, name: str, wanted: Type | None, start: int) -> Expr:
        args = self._operands(name, (*NUMBERS, *SIZED, "record"), AN_INT)
        return self.call(Operator(aggregates.listsplat, "!listsplat("), args[0].type.list(), args, start)

    def _range(self, name: str, wanted: Type | None, start: int) -> Expr:
        self.expect("(")
        args = [self._operand(name, ("int", "list"))]
        if args[0].type.kind == "list":
            args = [self.call(OPERATORS["!size"], INT, (args[0],), start)]
        else:
            while len(args) < 3 and self.accept(","):
                args.append(self._operand(name, AN_INT))
        self.expect(")")
        if len(args) == 1:
            args.insert(0, Expr("const", INT, 0))
        return self.call(_RANGE, INT.list(), (*args, Expr("const", INT, 1))[:3], start)


def _isa(target: Type, value: Any) -> int:
    if value is None:
        raise Unresolved
    return 1 if isinstance(target, RecordType) and is_instance(value, target) else 0


def _truth(test: Expr) -> int | None:
    return known_int(test.detail) if test.op == "const" else None


def _variable(expr: Expr) -> Any:
    """What tells a bare variable from the others, or None for any other expression."""
    if expr.op == "var":
        return None if expr.detail[0].value else expr.detail[0]
    return expr.detail or "NAME" if expr.op in ("field", "local", "name") else None


_PARSERS: dict[str, Callable[[OperatorParser, str, Type | None, int], Expr]] = {
    **dict.fromkeys(COMPARISONS, OperatorParser._compare),
    **dict.fromkeys(["!head", "!tail", "!listflatten"], OperatorParser._of_list),
    **dict.fromkeys(["!listconcat", "!listremove"], OperatorParser._of_lists),
    **dict.fromkeys(["!foreach", "!filter", "!sort"], OperatorParser._foreach),
    "!if": OperatorParser._if,
    "!cond": OperatorParser._cond,
    "!switch": OperatorParser._switch,
    "!cast": OperatorParser._cast,
    "!isa": OperatorParser._isa,
    "!exists": OperatorParser._exists,
    "!instances": OperatorParser._instances,
    "!getdagop": OperatorParser._getdagop,
    "!getdagarg": OperatorParser._getdagarg,
    "!dag": OperatorParser._make_dag,
    "!subst": OperatorParser._subst,
    "!listsplat": OperatorParser._listsplat,
    "!range": OperatorParser._range,
    "!foldl": OperatorParser._foldl,
}
