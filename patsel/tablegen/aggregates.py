"""Implementations of the bang operators on lists and dags."""

from collections.abc import Callable
from typing import Any

from patsel.tablegen import limits
from patsel.tablegen.convert import as_int, conversion, is_instance, known_int
from patsel.tablegen.operators import as_str, is_record
from patsel.tablegen.source import Place
from patsel.tablegen.types import BIT, INT, RecordType, Type, bits, converts
from patsel.tablegen.values import Bits, Dag, EvalError, Unresolved, count_elements, is_concrete, show


def as_list(value: Any) -> tuple[Any, ...]:
    if type(value) is tuple:
        return value
    raise Unresolved


def as_dag(value: Any) -> Dag:
    if type(value) is Dag:
        return value
    raise Unresolved


def size(value: Any) -> int:
    if type(value) is tuple:
        return len(value)
    return len(value.args) if type(value) is Dag else len(as_str(value).encode())


def empty(value: Any) -> int:
    return 0 if size(value) else 1


def head(items: Any) -> Any:
    if not as_list(items):
        raise EvalError("!head of an empty list")
    return items[0]


def tail(items: Any) -> Any:
    if not as_list(items):
        raise EvalError("!tail of an empty list")
    return items[1:]


def element(items: Any, index: Any) -> Any:
    position = as_int(index)
    if not 0 <= position < len(as_list(items)):
        raise Unresolved
    return items[position]


def slice_(items: Any, indices: Any) -> tuple[Any, ...]:
    as_list(items)
    return tuple([element(items, index) for index in as_list(indices)])


def listconcat(*lists: Any) -> tuple[Any, ...]:
    result: list[Any] = []
    for items in lists:
        if type(items) is not tuple:
            raise Unresolved
        result += items
        if len(result) > limits.ELEMENTS:
            raise EvalError(limits.TOO_MANY_ELEMENTS)
    return tuple(result)


def listflatten(lists: Any) -> tuple[Any, ...]:
    return listconcat(*as_list(lists))


def listsplat(value: Any, count: Any) -> tuple[Any, ...]:
    if value is None:
        raise Unresolved
    if as_int(count) < 0:
        raise EvalError(f"!listsplat has the negative count {as_int(count)}")
    if count_elements((value,)) * as_int(count) > limits.ELEMENTS:
        raise EvalError(limits.TOO_MANY_ELEMENTS)
    return (value,) * as_int(count)


def listremove(items: Any, unwanted: Any) -> tuple[Any, ...]:
    """As in llvm-tblgen, items that `!eq` can't compare (lists, dags, `?`) are never removed."""
    keys = {item if type(item) is not Bits else known_int(item) for item in as_list(unwanted)}
    return tuple(
        [
            item
            for item in as_list(items)
            if (key := known_int(item) if type(item) is Bits else item) not in keys or comparable(key) is None
        ]
    )


def sort(items: tuple[Any, ...], keys: tuple[Any, ...]) -> tuple[Any, ...]:
    """A stable sort, by keys that are all strings or all numbers."""
    order: list[Any] = [*map(as_str if keys and isinstance(keys[0], str) else as_int, keys)]
    return tuple([items[index] for index in sorted(range(len(items)), key=order.__getitem__)])


def comparable(value: Any) -> Any:
    """Return the key by which `!eq` compares the value, or None if it can't be compared."""
    if type(value) is Bits:
        return None if value.partial else as_int(value)
    return value if isinstance(value, int | str) or is_record(value) else None


def con(*dags: Any) -> Dag:
    first = as_dag(dags[0])
    operator, name = None, None
    args: list[Any] = []
    names: list[str | None] = []
    for dag in dags:
        if as_dag(dag).operator is not operator and dag.operator is not None:
            if not is_record(dag.operator):
                raise Unresolved
            if operator is not None:
                raise EvalError(f"!con joins dags with different operators: {show(first)} and {show(dag)}")
            operator = dag.operator
        name = name or dag.name
        args += dag.args
        names += dag.names
        if len(args) > limits.ELEMENTS:
            raise EvalError(limits.TOO_MANY_ELEMENTS)
    return Dag(operator, name, tuple(args), tuple(names), first.place)


def make_dag(place: Place, operator: Any, args: Any, names: Any) -> Dag:
    if args is None:
        args = (None,) * len(as_list(names))
    elif names is None:
        names = (None,) * len(as_list(args))
    if len(as_list(args)) != len(as_list(names)) or not is_concrete(names):
        raise Unresolved
    return Dag(operator, None, args, names, place)


def map_dag(dag: Dag, change: Callable[[Any], Any]) -> Dag:
    """`!foreach` on a dag: apply `change` to the operators and the leaves at every depth."""
    operator = change(dag.operator)
    args = [map_dag(arg, change) if type(arg) is Dag else change(arg) for arg in dag.args]
    return Dag(operator, dag.name, tuple(args), dag.names, dag.place)


def getdagop(wanted: RecordType, dag: Any) -> Any:
    if not is_instance(as_dag(dag).operator, wanted):
        kind = f"of type '{wanted}'" if wanted.required else "a record"
        raise EvalError(f"the operator of {show(dag)} is not {kind}")
    return dag.operator


def setdagop(dag: Any, operator: Any) -> Dag:
    if not is_record(operator):
        raise Unresolved
    return Dag(operator, None, as_dag(dag).args, dag.names, dag.place)


def getdagopname(dag: Any) -> str | None:
    return as_dag(dag).name


def setdagopname(dag: Any, name: Any) -> Dag:
    return Dag(as_dag(dag).operator, as_str(name), dag.args, dag.names, dag.place)


def _argument(dag: Any, key: Any) -> int:
    names = as_dag(dag).names
    if isinstance(key, str):
        if key not in names:
            raise EvalError(f"{show(dag)} has no argument named '{key}'")
        return names.index(key)
    if not 0 <= as_int(key) < len(names):
        raise EvalError(f"{show(dag)} has no argument at index {as_int(key)}")
    return as_int(key)


def getdagarg(wanted: Type, dag: Any, key: Any) -> Any:
    """Return the dag's argument, or `?` if it doesn't convert to `wanted`."""
    index = _argument(dag, key)
    value = dag.args[index]
    if type(value) in (int, Bits):
        own = INT if type(value) is int else bits(value.width)
        return value if converts(own, wanted) or (wanted is BIT and own is bits(1)) else None
    try:
        conversion(wanted)(value)
    except Unresolved:
        return None
    return value


def getdagname(dag: Any, index: Any) -> str | None:
    return as_dag(dag).names[_argument(dag, index)]


def setdagarg(dag: Any, key: Any, value: Any) -> Dag:
    index = _argument(dag, key)
    return Dag(
        dag.operator, dag.name, (*dag.args[:index], value, *dag.args[index + 1 :]), dag.names, dag.place
    )


def setdagname(dag: Any, key: Any, name: Any) -> Dag:
    index = _argument(dag, key)
    return Dag(
        dag.operator, dag.name, dag.args, (*dag.names[:index], name, *dag.names[index + 1 :]), dag.place
    )
