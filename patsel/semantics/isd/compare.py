"""The generic compares and selects, by opcode."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from patsel.rules.model import ValueType
from patsel.semantics.call import NodeCall, NodeMeaning, elementwise, spread
from patsel.semantics.float_functions import relation
from patsel.semantics.isd.float_freedom import floating, with_flags
from patsel.semantics.values import BIT, Value, pick
from patsel.terms import Term, floats, ite
from patsel.terms.ieee import Format

_INTEGER: dict[str | ValueType, Callable[[Term, Term], Term]] = {
    "SETEQ": Term.eq,
    "SETNE": Term.ne,
    "SETLT": Term.slt,
    "SETLE": Term.sle,
    "SETGT": Term.sgt,
    "SETGE": Term.sge,
    "SETUEQ": Term.eq,
    "SETUNE": Term.ne,
    "SETULT": Term.ult,
    "SETULE": Term.ule,
    "SETUGT": Term.ugt,
    "SETUGE": Term.uge,
}

# In the order of `ISD::CondCode`, so a code's number is the `outcomes` mask that `relation` takes.
_FLOAT = "FALSE OEQ OGT OGE OLT OLE ONE O UO UEQ UGT UGE ULT ULE UNE TRUE FALSE2 EQ GT GE LT LE NE TRUE2"
_OUTCOMES: dict[str | ValueType, int] = {f"SET{name}": number for number, name in enumerate(_FLOAT.split())}
_IGNORES_NAN = 16


def _compare(call: NodeCall, a: Term, b: Term) -> Term:
    code = call.symbols[0] if len(call.symbols) == 1 else ""
    if call.args[0].type.kind != "int" or code not in _INTEGER:
        raise call.unsupported(f"has no meaning with {code or 'no condition'} on {call.args[0].type.name}")
    return call.boolean(_INTEGER[code](a, b), call.type)


def _compare_floats(call: NodeCall, f: Format, a: Term, b: Term) -> Term:
    code = call.symbols[0] if len(call.symbols) == 1 else ""
    if code not in _OUTCOMES:
        raise call.unsupported(f"has no meaning with {code or 'no condition'} on {call.args[0].type.name}")
    truth = relation(f, a, b, _OUTCOMES[code])
    if _OUTCOMES[code] & _IGNORES_NAN:
        truth = ite(floats.unordered(f, a, b), call.context.new_choice("compare of a NaN", 1), truth)
    return call.boolean(truth, call.type)


def _set(call: NodeCall) -> Sequence[Value]:
    meaning = floating(2, _compare_floats) if call.args[0].type.kind == "float" else elementwise(2, _compare)
    return meaning(call)


def _select(call: NodeCall) -> list[Value]:
    condition, then, otherwise = call.args

    def choose(test: Value, a: Value, b: Value) -> Value:
        truth = test.bits.bit(0)
        malformed = test.bits.ne(call.boolean(truth, condition.type))
        return with_flags(call, pick(truth, a, b)).poisoned(test.any_poison | malformed)

    if not condition.type.vector_length:
        return [choose(condition, then, otherwise)]
    elements = map(choose, spread(call, condition), then.elements, otherwise.elements)
    return [Value.join(call.type, list(elements))]


def _select_by_compare(call: NodeCall) -> list[Value]:
    (condition,) = _set(replace(call, types=[BIT], args=call.args[:2]))
    return _select(replace(call, args=[condition, *call.args[2:]]))


NODES: dict[str, NodeMeaning] = {
    **dict.fromkeys(("SETCC", "STRICT_FSETCC", "STRICT_FSETCCS"), _set),
    "SELECT": _select,
    "VSELECT": _select,
    "SELECT_CC": _select_by_compare,
}
