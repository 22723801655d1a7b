"""Tables of modelled C++ functions, with overloads picked and arguments converted by signature.

A signature reads "u32 u64 -> bool". A parameter is one of
  bool, i32, u32, i64, u64   an integer, converted, as a term
  n                          an integer that must be constant, as an `int`
  ap, same                   an `APInt` as a term; `same` is as wide as the first
  a class of `values`        that value; `any` is any value
  ...                        any number of values
  run                        no argument: the model gets the `Run`
The result is a term of an integer type or `ap`, or `any` value. A model with a precondition returns a
pair: its result, and where it is defined.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from patsel.cxx.integers import constant, convert, top_bit_clear
from patsel.cxx.names import BOOL, INT, INT64, UINT64, UNSIGNED
from patsel.cxx.run import Run
from patsel.cxx.values import APInt, CxxValue, Int, Query, Untranslatable, describe
from patsel.terms import TRUE, const

_INTEGERS = {"bool": BOOL, "i32": INT, "u32": UNSIGNED, "i64": INT64, "u64": UINT64}


def _accepts(parameter: str, kind: type) -> bool:
    if parameter in _INTEGERS or parameter == "n":
        return kind in (Int, Query)
    if parameter in ("ap", "same"):
        return kind is APInt
    return parameter in ("any", kind.__name__)


class _Overload(NamedTuple):
    """The model for arguments of some classes."""

    model: Callable[..., Any]
    takes_run: bool
    parameters: list[str]
    converts: bool  # Some argument isn't passed as it is.
    result: str


class Models:
    def __init__(self) -> None:
        self.overloads: dict[str, list[tuple[list[str], str, Callable[..., Any]]]] = {}
        self._resolved = functools.cache(self._resolve)

    def __contains__(self, name: str) -> bool:
        return name in self.overloads

    def takes(self, name: str, count: int) -> bool:
        listed = (parameters for parameters, *_ in self.overloads.get(name, ()))
        return any("..." in each or len(each) - each.count("run") == count for each in listed)

    def add(self, names: str, signature: str, model: Callable[..., Any]) -> None:
        *parameters, _, result = signature.split()
        for name in names.split():
            self.overloads.setdefault(name, []).append((parameters, result, model))

    def _resolve(self, name: str, *kinds: type) -> _Overload | None:
        for parameters, result, model in self.overloads[name]:
            takes_run = parameters[:1] == ["run"]
            parameters = parameters[takes_run:]
            if parameters[-1:] == ["..."]:
                parameters = parameters[:-1] + ["any"] * (len(kinds) + 1 - len(parameters))
            if len(parameters) == len(kinds) and all(map(_accepts, parameters, kinds)):
                converts = not {Int, Query, APInt}.isdisjoint(kinds)
                return _Overload(model, takes_run, parameters, converts, result)
        return None

    def call(self, run: Run, name: str, arguments: Sequence[CxxValue]) -> CxxValue:
        if (overload := self._resolved(name, *map(type, arguments))) is None:
            raise Untranslatable(f"no model of `{name}` for ({', '.join(map(describe, arguments))})")
        model, takes_run, parameters, converts, result = overload
        given = _prepare(run, name, parameters, arguments) if converts else arguments
        made = model(run, *given) if takes_run else model(*given)
        if isinstance(made, tuple):
            made, defined = made
            run.expect(defined)
        return _wrap(result, made)


def _prepare(run: Run, name: str, parameters: list[str], arguments: Sequence[CxxValue]) -> list[object]:
    prepared: list[object] = []
    widths: list[int] = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        if type(argument) is APInt:
            widths.append(argument.term.width)
        if parameter in ("i64", "u64") and isinstance(argument, Int) and argument.type.sign_unknown:
            # Compilers differ on whether an enum is signed, so they widen only the values below 2^31 alike.
            run.require(TRUE if top_bit_clear(argument.term) else ~argument.term.sign)
            prepared.append(argument.term.zext(64))
        elif parameter in _INTEGERS:
            prepared.append(convert(argument, _INTEGERS[parameter]).term)
        elif parameter == "n":
            prepared.append(constant(argument, f"a width or an index given to `{name}`"))
        elif type(argument) is APInt and parameter != "any":
            if parameter == "same" and argument.term.width != widths[0]:
                raise Untranslatable(
                    f"`{name}` is given APInts of {widths[0]} and {argument.term.width} bits"
                )
            prepared.append(argument.term)
        else:
            prepared.append(argument)
    return prepared


def _wrap(result: str, made: Any) -> CxxValue:
    if result in _INTEGERS:
        type = _INTEGERS[result]
        return Int(const(made, type.bits) if isinstance(made, int) else made.zext(type.bits), type)
    value: CxxValue = APInt(made) if result == "ap" else made
    return value
