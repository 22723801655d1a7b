"""Models of `EVT` and `MVT`."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from patsel.cxx.facts import Ask, Fact
from patsel.cxx.models import Models
from patsel.cxx.run import Run
from patsel.cxx.shapes import USER, MachineType
from patsel.cxx.values import EVT, Untranslatable
from patsel.terms import FALSE, TRUE, Term, any_of, const, ite

VALUE_TYPE = Models()
_Answer = TypeVar("_Answer", bound=Hashable)


def exactly(type: MachineType) -> EVT:
    return EVT(((TRUE, type),))


def named(run: Run, name: str) -> EVT:
    # The record of `MVT::Other` is called `OtherVT`.
    type = run.context.types.get("OtherVT" if name == "Other" else name)
    if type is None or name.startswith("iPTR"):
        raise Untranslatable(f"unknown value type `{name}`")
    return exactly(type)


def from_facts(ask: Ask, path: tuple[int, ...], candidates: Iterable[MachineType]) -> EVT:
    return EVT(tuple((Fact(ask, path, type.name).term, type) for type in candidates), (ask, path))


def known_type(value: EVT) -> MachineType | None:
    return value.cases[0][1] if len(value.cases) == 1 and value.cases[0][0] is TRUE else None


def _classify(value: EVT, measure: Callable[[MachineType], _Answer]) -> _Answer:
    assert value.of and value.of.shape.dag and value.of.path is not None
    return value.of.shape.dag.classify(value.of.path, measure)


def settled(run: Run, value: EVT) -> MachineType:
    if value.of:
        return _classify(value, lambda type: type)
    for holds, type in value.cases if len(value.cases) > 1 else ():
        if type.name == run.context.word:  # In any other case, a proof knows nothing of the result.
            run.require(holds)
            return type
    for holds, type in value.cases:
        if run.decide(holds, "a value type that isn't constant"):
            return type
    raise Untranslatable("uses a value type that isn't known")


def _cases(run: Run, value: EVT) -> tuple[tuple[Term, MachineType], ...]:
    if value.of:
        return ((TRUE, settled(run, value)),)
    if not value.cases:
        raise Untranslatable("uses a value type that isn't known")
    # The result is undefined for a type that isn't among the cases.
    run.expect(any_of(holds for holds, _ in value.cases))
    return value.cases


def same_type(run: Run, a: EVT, b: EVT) -> Term:
    for unknown, other in ((a, b), (b, a)):
        if unknown.of and (type := known_type(other)):
            return const(_classify(unknown, type.__eq__), 1)
        if unknown.fact and (type := known_type(other)):
            return Fact(*unknown.fact, type.name).term
    left, right = _cases(run, a), _cases(run, b)
    return any_of(p & q for p, first in left for q, second in right if first.name == second.name)


def _measure(run: Run, value: EVT, measure: Callable[[MachineType], int | None], width: int = 64) -> Term:
    """Return `measure` of the type. It gives None where LLVM would assert, or for a scalable size."""
    groups: dict[int, Term] = {}
    if value.of and (answer := _classify(value, measure)) is not None:
        return const(answer, width)
    if value.fact == (Ask.MEMORY_TYPE, (USER,)) and measure is _size:
        return Fact(Ask.MEMORY_SIZE, (USER,)).term * 8
    for holds, type in value.cases:
        if (answer := measure(type)) is not None:
            groups[answer] = groups.get(answer, FALSE) | holds
    if not groups:
        raise Untranslatable("asks for a size or a count that the value type doesn't have")
    run.expect(any_of(groups.values()))
    result = const(groups.popitem()[0], width)
    for answer, holds in groups.items():
        result = ite(holds, const(answer, width), result)
    return result


def _property(names: str, result: str, measure: Callable[[MachineType], int | None]) -> None:
    width = 1 if result == "bool" else 64
    VALUE_TYPE.add(names, f"run EVT -> {result}", lambda run, value: _measure(run, value, measure, width))


def _size(type: MachineType) -> int | None:
    return None if type.scalable else type.bits or None


def _store_size(type: MachineType) -> int | None:
    return (type.bits + 7) // 8 if _size(type) else None


def _scalar(run: Run, value: EVT) -> EVT:
    types = run.context.types
    if value.of:
        return exactly(_classify(value, lambda type: types.get(type.element, type)))
    return EVT(tuple((holds, types.get(type.element, type)) for holds, type in value.cases))


def _element(run: Run, value: EVT) -> tuple[EVT, Term]:
    return _scalar(run, value), _measure(run, value, lambda type: type.vector_length > 0, 1)


def _compare_sizes(name: str, op: Callable[[Term, Term], Term]) -> None:
    VALUE_TYPE.add(
        name, "run EVT EVT -> bool", lambda run, a, b: op(_measure(run, a, _size), _measure(run, b, _size))
    )


def _has_size(bits: int) -> None:
    _property(f"is{bits}BitVector", "bool", lambda type: type.vector_length > 0 and _size(type) == bits)


_property("getSizeInBits getFixedSizeInBits", "u64", _size)
_property("getStoreSize", "u64", _store_size)
_property("getStoreSizeInBits", "u64", lambda type: 8 * (_store_size(type) or 0) or None)
_property("getVectorNumElements", "u32", lambda type: None if type.scalable else type.vector_length or None)
_property("isVector", "bool", lambda type: type.vector_length > 0)
_property("isScalableVector", "bool", lambda type: type.vector_length > 0 and type.scalable)
_property("isFixedLengthVector", "bool", lambda type: type.vector_length > 0 and not type.scalable)
_property("isInteger", "bool", lambda type: type.kind == "int")
_property("isScalarInteger", "bool", lambda type: type.kind == "int" and not type.vector_length)
_property("isFloatingPoint", "bool", lambda type: type.kind == "float")
_property("isSimple", "bool", lambda type: True)
for _bits in (16, 32, 64, 128, 256, 512):
    _has_size(_bits)
for _name, _op in {"Eq": Term.eq, "LT": Term.ult, "LE": Term.ule, "GT": Term.ugt, "GE": Term.uge}.items():
    _compare_sizes(f"bits{_name}", _op)
VALUE_TYPE.add("getScalarType", "run EVT -> any", _scalar)
VALUE_TYPE.add("getVectorElementType", "run EVT -> any", _element)
VALUE_TYPE.add("getScalarSizeInBits", "run EVT -> u64", lambda run, t: _measure(run, _scalar(run, t), _size))
VALUE_TYPE.add("getSimpleVT .SimpleTy", "EVT -> any", lambda value: value)
