"""Models of vectors, arrays, pairs and `std::optional`."""

from msgspec.structs import replace

from patsel.cxx.conversions import coerce
from patsel.cxx.integers import constant, integer
from patsel.cxx.models import Models
from patsel.cxx.run import Run
from patsel.cxx.values import CxxValue, Items, Maybe, Untranslatable, merge, type_of
from patsel.terms import FALSE

LIST = Models()
OPTIONAL = Models()
# These methods modify their object. Their models return its new value.
MUTATORS = frozenset({"push_back", "emplace_back", "pop_back", "clear", "append", "reset"})


def element(run: Run, items: Items, index: CxxValue) -> CxxValue:
    number = integer(index)
    # An index whose sign is unknown is out of range either way, if its top bit is set.
    term = (number.term.sext if number.type.signed else number.term.zext)(64)
    if term.is_const or not items.values:
        position = constant(index, "an index into an empty list")
        return run.pick(run.items(items, position).values[position])
    run.require(term.ult(len(items.values)))
    value = items.values[0]
    for position, each in enumerate(items.values):
        value = merge(term.eq(position), each, value)
    return run.pick(value)


def content(run: Run, maybe: Maybe) -> CxxValue:
    run.require(maybe.present, "reads an empty optional")
    if maybe.value is None:
        raise Untranslatable("reads an optional that is always empty")
    return run.pick(maybe.value)


def _at(names: str, index: int) -> None:
    def model(run: Run, items: Items) -> CxxValue:
        position = index % max(len(items.values), 1) if index < 0 else index
        return run.pick(run.items(items, position).values[position])

    LIST.add(names, "run Items -> any", model)


def _extended(items: Items, *values: CxxValue) -> Items:
    return replace(items, values=(*items.values, *(coerce(items.element, each) for each in values)))


def _value_or(maybe: Maybe, other: CxxValue) -> CxxValue:
    if maybe.value is None:
        return other
    return merge(maybe.present, maybe.value, coerce(type_of(maybe.value), other))


_at("front .first", 0)
_at(".second", 1)
_at("back", -1)
LIST.add("size", "Items -> u64", lambda items: len(items.values))
LIST.add("empty", "Items -> bool", lambda items: int(not items.values))
LIST.add("push_back emplace_back", "Items any -> any", _extended)
LIST.add("append", "Items Items -> any", lambda items, more: _extended(items, *more.values))
LIST.add(
    "pop_back", "run Items -> any", lambda run, items: replace(items, values=run.items(items, 0).values[:-1])
)
LIST.add("clear", "Items -> any", lambda items: replace(items, values=()))
OPTIONAL.add("has_value hasValue", "Maybe -> bool", lambda maybe: maybe.present)
OPTIONAL.add("value getValue", "run Maybe -> any", content)
OPTIONAL.add("value_or", "run Maybe any -> any", lambda run, maybe, other: run.pick(_value_or(maybe, other)))
OPTIONAL.add("reset", "Maybe -> any", lambda maybe: replace(maybe, present=FALSE))
