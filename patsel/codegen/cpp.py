"""A matcher as a C++17 library, with an example program."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import TypeVar

from patsel.codegen.cpp_writer import CppWriter
from patsel.codegen.dialect import Function
from patsel.codegen.namespace import check_namespace
from patsel.codegen.text import render
from patsel.dag import limits, model
from patsel.dag.vocabulary import DEMANDS
from patsel.matcher import Matcher
from patsel.matcher.plan import Callback
from patsel.matcher.runtime.selector import ANALYSIS_DEPTH
from patsel.matcher.runtime.tables import Layout, Traits

_Item = TypeVar("_Item")

_LINES_IN_A_FILE = 12_000


def cpp_files(matcher: Matcher, callbacks: Sequence[Callback], namespace: str) -> dict[str, str]:
    check_namespace(namespace)
    writer = CppWriter(matcher, callbacks)
    writer.write()
    layouts = {"": Layout(0), "COPY": Layout(1)}
    layouts |= {name: matcher.tables.layouts[name] for name in writer.instructions}
    register_lists = _offsets(
        (r for each in layouts.values() for r in (each.implicit_defs, each.implicit_uses)), len
    )
    texts = _offsets(["", *layouts, *writer.rules.values()], lambda text: len(text.encode()) + 1)
    for register in chain.from_iterable(register_lists):
        writer.name("symbol", register)
    values = {
        "namespace": namespace,
        "writer": writer,
        "enums": {kind: names.given for kind, names in writer.enums.items()},
        "matcher": matcher,
        "types": matcher.vocabulary.types,
        "traits": {
            opcode: matcher.tables.traits.get(opcode, Traits()) for opcode in writer.enums["opcode"].given
        },
        "layouts": layouts,
        "callbacks": {callback.name: callback for callback in callbacks},
        "register_lists": register_lists,
        "texts": texts,
        "profiles": _numbered(each.constraints for each in matcher.vocabulary.operators.values()),
        "analysis_depth": ANALYSIS_DEPTH,
        "model": model,
        "limits": limits,
        "demands": DEMANDS,
    }
    fixed = ("matcher.h", "rules.h", "selector.cpp", "emitter.cpp", "tables.cpp", "main.cpp")
    files = {name: render(f"cpp/{name}", **values) for name in fixed}
    for index, part in enumerate(_parts(list(writer.functions.values())), 1):
        defined = {function.name for function in part}
        called = [
            writer.functions[name] for function in part for name in function.calls if name not in defined
        ]
        elsewhere = [*{function.name: function for function in called}.values()]
        files[f"rules_{index}.cpp"] = render(
            "cpp/rules.cpp", namespace=namespace, functions=part, elsewhere=elsewhere
        )
    return files


def _numbered(lists: Iterable[tuple[_Item, ...]]) -> dict[tuple[_Item, ...], int]:
    return {each: index for index, each in enumerate(dict.fromkeys(lists))}


def _offsets(items: Iterable[_Item], size: Callable[[_Item], int]) -> dict[_Item, int]:
    """Where each starts, when the distinct ones are laid end to end."""
    distinct = list(dict.fromkeys(items))
    return dict(zip(distinct, accumulate(map(size, distinct), initial=0), strict=False))


def _parts(functions: list[Function]) -> Iterator[list[Function]]:
    """So that a large matcher compiles in parallel."""
    start = lines = 0
    for end, function in enumerate(functions, 1):
        lines += len(function.body) + 3
        if lines >= _LINES_IN_A_FILE or end == len(functions):
            yield functions[start:end]
            start, lines = end, 0
