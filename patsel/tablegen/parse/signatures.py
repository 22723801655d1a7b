"""The table of bang operators whose operands and results have fixed types.

To add one, implement it in `tablegen/operators.py` or `tablegen/aggregates.py` and list it in `SIGNATURES`.
One with its own syntax or typing rule goes in `bang_operators._PARSERS` instead.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from patsel.tablegen import aggregates, operators
from patsel.tablegen.expr import Operator
from patsel.tablegen.session import represent
from patsel.tablegen.types import BIT, DAG, INT, STRING, Type
from patsel.tablegen.values import Unresolved, is_concrete

NUMBERS = ("int", "bit", "bits")
_KEY = ("int", "string")
SIZED = ("list", "string", "dag")
ANY_KIND = ()


class Signature(NamedTuple):
    """Each operand lists the `Type.kind`s that it accepts. The last `optional` operands may be left out."""

    function: Callable[..., Any]
    result: Type
    operands: tuple[tuple[str, ...], ...]
    optional: int = 0
    variadic: bool = False


def _initialized(value: Any) -> int:
    if not is_concrete(value):
        raise Unresolved
    return 0 if value is None else 1


A_STRING, A_DAG, AN_INT = ("string",), ("dag",), ("int",)
SIGNATURES = {
    "!add": Signature(operators.add, INT, (NUMBERS, NUMBERS), variadic=True),
    "!mul": Signature(operators.mul, INT, (NUMBERS, NUMBERS), variadic=True),
    "!and": Signature(operators.and_, INT, (NUMBERS, NUMBERS), variadic=True),
    "!or": Signature(operators.or_, INT, (NUMBERS, NUMBERS), variadic=True),
    "!xor": Signature(operators.xor, INT, (NUMBERS, NUMBERS), variadic=True),
    "!sub": Signature(operators.sub, INT, (NUMBERS, NUMBERS)),
    "!div": Signature(operators.div, INT, (NUMBERS, NUMBERS)),
    "!shl": Signature(operators.shl, INT, (NUMBERS, NUMBERS)),
    "!sra": Signature(operators.sra, INT, (NUMBERS, NUMBERS)),
    "!srl": Signature(operators.srl, INT, (NUMBERS, NUMBERS)),
    "!not": Signature(operators.not_, INT, (ANY_KIND,)),
    "!logtwo": Signature(operators.logtwo, INT, (ANY_KIND,)),
    "!strconcat": Signature(operators.strconcat, STRING, (A_STRING, A_STRING), variadic=True),
    "!interleave": Signature(operators.interleave, STRING, (("list",), A_STRING)),
    "!substr": Signature(operators.substr, STRING, (A_STRING, AN_INT, AN_INT), optional=1),
    "!find": Signature(operators.find, INT, (A_STRING, A_STRING, AN_INT), optional=1),
    "!tolower": Signature(operators.tolower, STRING, (ANY_KIND,)),
    "!toupper": Signature(operators.toupper, STRING, (ANY_KIND,)),
    "!match": Signature(operators.match, BIT, (A_STRING, A_STRING)),
    "!repr": Signature(represent, STRING, (ANY_KIND,)),
    "!initialized": Signature(_initialized, INT, (ANY_KIND,)),
    "!size": Signature(aggregates.size, INT, (SIZED,)),
    "!empty": Signature(aggregates.empty, INT, (SIZED,)),
    "!con": Signature(aggregates.con, DAG, (A_DAG, A_DAG), variadic=True),
    "!setdagop": Signature(aggregates.setdagop, DAG, (A_DAG, ("record",))),
    "!getdagopname": Signature(aggregates.getdagopname, STRING, (A_DAG,)),
    "!setdagopname": Signature(aggregates.setdagopname, DAG, (A_DAG, A_STRING)),
    "!getdagname": Signature(aggregates.getdagname, STRING, (A_DAG, NUMBERS)),
    "!setdagarg": Signature(aggregates.setdagarg, DAG, (A_DAG, _KEY, ANY_KIND)),
    "!setdagname": Signature(aggregates.setdagname, DAG, (A_DAG, _KEY, ("string", "?"))),
}
OPERATORS = {name: Operator(signature.function, f"{name}(") for name, signature in SIGNATURES.items()}
STRCONCAT = OPERATORS["!strconcat"]
LISTCONCAT = Operator(aggregates.listconcat, "!listconcat(")
TO_STRING = Operator(operators.to_string, "!cast<string>(")
SLICE = Operator(aggregates.slice_, "", "[", "]")
COMPARISONS = {
    f"!{name}": Operator(getattr(operators, name), f"!{name}(")
    for name in ("eq", "ne", "lt", "le", "gt", "ge")
}
