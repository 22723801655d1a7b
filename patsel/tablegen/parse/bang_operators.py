"""Parses and type-checks bang operators. `_PARSERS` lists those that `SIGNATURES` can't describe."""

from collections.abc import Callable
from functools import partial
from typing import Any

from patsel.tablegen import aggregates, operators
from patsel.tablegen.classes import describe
from patsel.tablegen.convert import conversion, is_instance, known_int
from patsel.tablegen.expr import Expr, Operator, coerce, constant, operation
from patsel.tablegen.parse import signatures
from patsel.tablegen.parse.iterations import parse_foldl, parse_foreach, parse_operand
from patsel.tablegen.parse.listremove import surviving_indices
from patsel.tablegen.parse.parser import Parser
from patsel.tablegen.parse.signatures import A_DAG, A_STRING, AN_INT, ANY_KIND, NUMBERS, OPERATORS, SIZED
from patsel.tablegen.parse.types import parse_type
from patsel.tablegen.types import ANY_RECORD, BIT, DAG, INT, STRING, UNSET, RecordType, Type, converts, join
from patsel.tablegen.values import Unresolved

_OLD_NAMES = {"!setop": "!setdagop", "!getop": "!getdagop"}
_ORDERED = (*NUMBERS, "string")
_EQUATABLE = (*_ORDERED, "record")
_RANGE = Operator(operators.range_, "!range(")


def parse_operator(p: Parser, wanted: Type | None) -> Expr:
    start = p.at
    name = _OLD_NAMES.get(p.tokens[start], p.tokens[start])
    parse = _by_signature if name in signatures.SIGNATURES else _PARSERS.get(name)
    if parse is None:
        raise p.error(f"there is no operator '{name}'")
    p.at += 1
    return parse(p, name, wanted, start)


def _operands(p: Parser, name: str, *operands: tuple[str, ...]) -> tuple[Expr, ...]:
    args: list[Expr] = []
    for kinds in operands:
        p.expect("," if args else "(")
        args.append(parse_operand(p, name, kinds))
    p.expect(")")
    return tuple(args)


def _type_operand(p: Parser) -> Type:
    p.expect("<")
    given = parse_type(p)
    p.expect(">")
    return given


def _class_operand(p: Parser, name: str) -> RecordType:
    given = _type_operand(p)
    if not isinstance(given, RecordType):
        raise p.error(f"{name} needs a class, not '{given}'", p.at - 2)
    return given


def _by_signature(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    _, result, operands, optional, variadic = signatures.SIGNATURES[name]
    p.expect("(")
    args = [parse_operand(p, name, operands[0])]
    while p.accept(","):
        args.append(parse_operand(p, name, operands[min(len(args), len(operands) - 1)]))
    p.expect(")")
    if len(args) < len(operands) - optional or (len(args) > len(operands) and not variadic):
        count = f"{'at least ' * variadic}{f'{len(operands) - optional} or ' * optional}{len(operands)}"
        raise p.error(f"{name} takes {count} operand{'s' * (len(operands) > 1)}", start)
    if name == "!interleave" and args[0].type.element.kind not in ("string", *NUMBERS):
        raise p.error(f"{name} needs a list of strings or numbers, but {describe(args[0])}", start + 2)
    return p.call(OPERATORS[name], result, tuple(args), start)


def _compare(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    p.expect("(")
    left = parse_operand(p, name, _EQUATABLE if name in ("!eq", "!ne") else _ORDERED)
    p.expect(",")
    position = p.at
    right = p.value()
    if right.type is UNSET or not join(left.type, right.type):
        raise p.error(f"{name} compares type '{left.type}', but {describe(right)}", position)
    p.expect(")")
    return p.call(signatures.COMPARISONS[name], BIT, (left, right), start)


def _common_type(p: Parser, name: str, values: list[Expr]) -> Type:
    common = UNSET
    for value in values:
        joined = join(common, value.type)
        if joined is None:
            raise p.error(f"{name} mixes the types '{common}' and '{value.type}'")
        common = joined
    if common is UNSET:
        raise p.error(f"the type of this {name} is unknown")
    return common


def _if(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    p.expect("(")
    test = p.value()
    p.expect(",")
    yes = p.value(wanted)
    p.expect(",")
    no = p.value(wanted)
    p.expect(")")
    common = _common_type(p, name, [yes, no])
    truth = _truth(test)
    return operation("if", common, None, (test, yes, no)) if truth is None else yes if truth else no


def _cond(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    p.expect("(")
    args = []
    while not p.accept(")"):
        args.append(p.value())
        p.expect(":")
        args.append(p.value(wanted))
        if p.tokens[p.at] != ")":
            p.expect(",")
    return _first_true(p, name, args, start)


def _switch(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    """Parse `!switch` as a `!cond` that compares one key with each case, and ends in a default."""
    p.expect("(")
    key = parse_operand(p, name, _EQUATABLE)
    args: list[Expr] = []
    while True:
        p.expect(",")
        position = p.at
        case = p.value(wanted if _is_last_operand(p) else None)
        if not p.accept(":"):
            break
        if case.type is UNSET or not join(key.type, case.type):
            raise p.error(f"{name} has a key of type '{key.type}', but {describe(case)}", position)
        args += p.call(signatures.COMPARISONS["!eq"], BIT, (key, case), start), p.value(wanted)
        if p.tokens[p.at] == ")":
            raise p.error(f"{name} needs a default value after its cases")
    p.expect(")")
    if not args:
        raise p.error(f"{name} needs at least one 'case: value'", start)
    return _first_true(p, name, [*args, Expr("const", INT, 1), case], start)


def _is_last_operand(p: Parser) -> bool:
    """Whether the value that starts here is followed by the operator's `)`, and not by a `:`."""
    depth, at = 0, p.at
    while (token := p.tokens[at]) and (depth or token not in (":", ")")):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        at += 1
    return token == ")"


def _first_true(p: Parser, name: str, args: list[Expr], start: int) -> Expr:
    """Build a `!cond` from alternating tests and values, folding it if the leading tests are constant."""
    common = _common_type(p, name, args[1::2])
    args[1::2] = [coerce(value, common) or value for value in args[1::2]]
    for test, value in zip(args[::2], args[1::2], strict=True):
        if _truth(test) is None:
            break
        if _truth(test):
            return value
    return p.fold(operation("cond", common, None, tuple(args)), start)


def _cast(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    target = _type_operand(p)
    args = _operands(p, name, ANY_KIND)
    if target is STRING:
        return p.call(signatures.TO_STRING, STRING, args, start)
    if isinstance(target, RecordType):
        p.session.looked_up.add(target.name)
    function = partial(p.session.cast, target) if isinstance(target, RecordType) else conversion(target)
    return p.call(Operator(function, f"!cast<{target}>("), target, args, start)


def _isa(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    target = _type_operand(p)
    (arg,) = _operands(p, name, ANY_KIND)
    if arg.type is not UNSET and (converts(arg.type, target) or not isinstance(target, RecordType)):
        return Expr("const", INT, int(converts(arg.type, target)))
    return p.call(Operator(partial(_has_type, target), f"!isa<{target}>("), INT, (arg,), start)


def _exists(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    target = _type_operand(p)
    (arg,) = _operands(p, name, A_STRING)
    if not isinstance(target, RecordType):
        return Expr("const", INT, 0)
    p.session.looked_up.add(target.name)
    if arg.op == "const" and (record := p.session.by_name.get(arg.detail)):
        return Expr("const", INT, int(is_instance(record, target)))
    if p.scope.cls:
        p.scope.cls.queries_records = True
    return operation("call", INT, Operator(partial(p.session.exists, target), f"!exists<{target}>("), (arg,))


def _instances(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    target = _class_operand(p, name)
    p.session.listed.add(target.name)
    p.session.looked_up.add(target.name)
    p.expect("(")
    pattern = Expr("const", STRING, ".*") if p.tokens[p.at] == ")" else parse_operand(p, name, A_STRING)
    p.expect(")")
    p.call(OPERATORS["!match"], BIT, (Expr("const", STRING, ""), pattern), start)
    if pattern.op == "const" and not p.scope.body:
        return constant(p.session.instances(target, pattern.detail), target.list())
    if p.scope.cls:
        p.scope.cls.queries_records = True
    operator = Operator(partial(p.session.instances, target), f"!instances<{target}>(")
    return operation("call", target.list(), operator, (pattern,))


def _getdagop(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    target = _class_operand(p, name) if p.tokens[p.at] == "<" else ANY_RECORD
    operator = Operator(partial(aggregates.getdagop, target), "!getdagop(")
    return p.call(operator, target, _operands(p, name, ANY_KIND), start)


def _getdagarg(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    target = _type_operand(p)
    operator = Operator(partial(aggregates.getdagarg, target), f"!getdagarg<{target}>(")
    return p.call(operator, target, _operands(p, name, A_DAG, (*NUMBERS, "string")), start)


def _make_dag(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    _, children, names = args = _operands(p, name, ANY_KIND, ("list", "?"), ("list", "?"))
    if names.type not in (STRING.list(), UNSET):
        raise p.error(f"{name} needs type 'list<string>' of names, but {describe(names)}", p.at - 2)
    if children.type is names.type is UNSET:
        raise p.error(f"{name} needs either arguments or names", start)
    return p.call(Operator(partial(aggregates.make_dag, (p.sources, start)), "!dag("), DAG, args, start)


def _subst(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    old, new, value = args = _operands(p, name, ANY_KIND, ANY_KIND, ANY_KIND)
    if all(_variable(arg) for arg in args):
        # llvm-tblgen takes three bare variables as a substitution of one variable for another.
        return new if _variable(old) == _variable(value) else value
    return p.call(Operator(operators.subst, "!subst("), value.type, args, start)


def _unary_list(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    (items,) = _operands(p, name, ("list",))
    if items.op == "const" and not items.detail and name != "!listflatten":
        raise p.error(f"{name} of an empty list", p.at - 1)
    if name == "!listflatten" and items.type.element.kind != "list":
        return items
    operator = Operator(getattr(aggregates, name[1:]), f"{name}(")
    return p.call(operator, items.type if name == "!tail" else items.type.element, (items,), start)


def _binary_list(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    args: list[Expr] = []
    p.expect("(")
    while not args or p.accept(","):
        position = p.at
        args.append(parse_operand(p, name, ("list",), wanted))
        joined = join(wanted or args[0].type, args[-1].type)
        if joined is None:
            raise p.error(f"{name} needs type '{wanted}' here, but {describe(args[-1])}", position)
        wanted = joined
    p.expect(")")
    if len(args) < 2 or (name == "!listremove" and len(args) > 2):
        raise p.error(f"{name} takes {'2' if name == '!listremove' else 'at least 2'} operands", start)
    assert wanted
    if name == "!listremove" and (surviving := surviving_indices(*args)) is not None:
        items = args[0]
        if items.op == "list":
            return p.fold(operation("list", wanted, None, tuple([items.args[i] for i in surviving])), start)
        indices = Expr("const", INT.list(), surviving)
        return p.call(signatures.SLICE, wanted, (items, indices), start)
    operator = (
        signatures.LISTCONCAT if name == "!listconcat" else Operator(aggregates.listremove, "!listremove(")
    )
    return p.call(operator, wanted, tuple(args), start)


def _listsplat(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    args = _operands(p, name, (*NUMBERS, *SIZED, "record"), AN_INT)
    return p.call(Operator(aggregates.listsplat, "!listsplat("), args[0].type.list(), args, start)


def _range(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    p.expect("(")
    args = [parse_operand(p, name, ("int", "list"))]
    if args[0].type.kind == "list":
        args = [p.call(OPERATORS["!size"], INT, (args[0],), start)]
    else:
        while len(args) < 3 and p.accept(","):
            args.append(parse_operand(p, name, AN_INT))
    p.expect(")")
    if len(args) == 1:
        args.insert(0, Expr("const", INT, 0))
    return p.call(_RANGE, INT.list(), (*args, Expr("const", INT, 1))[:3], start)


def _has_type(target: Type, value: Any) -> int:
    if value is None:
        raise Unresolved
    return 1 if isinstance(target, RecordType) and is_instance(value, target) else 0


def _truth(test: Expr) -> int | None:
    return known_int(test.detail) if test.op == "const" else None


def _variable(expr: Expr) -> Any:
    """Return a key that identifies a bare variable, or None for any other expression."""
    if expr.op == "var":
        return None if expr.detail[0].value else expr.detail[0]
    return expr.detail or "NAME" if expr.op in ("field", "local", "name") else None


_PARSERS: dict[str, Callable[[Parser, str, Type | None, int], Expr]] = {
    **dict.fromkeys(signatures.COMPARISONS, _compare),
    **dict.fromkeys(["!head", "!tail", "!listflatten"], _unary_list),
    **dict.fromkeys(["!listconcat", "!listremove"], _binary_list),
    **dict.fromkeys(["!foreach", "!filter", "!sort"], parse_foreach),
    "!if": _if,
    "!cond": _cond,
    "!switch": _switch,
    "!cast": _cast,
    "!isa": _isa,
    "!exists": _exists,
    "!instances": _instances,
    "!getdagop": _getdagop,
    "!getdagarg": _getdagarg,
    "!dag": _make_dag,
    "!subst": _subst,
    "!listsplat": _listsplat,
    "!range": _range,
    "!foldl": parse_foldl,
}
