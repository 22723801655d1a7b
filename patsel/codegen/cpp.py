"""A matcher as a C++17 library, with an example program."""

import zlib
from collections.abc import Sequence

from patsel import spelling
from patsel.codegen.cpp_writer import CppWriter
from patsel.codegen.dialect import Definition
from patsel.codegen.instructions import InstructionTables, Spellings
from patsel.codegen.namespace import check_namespace
from patsel.codegen.text import Identifiers, hashed, render
from patsel.dag import limits, model
from patsel.dag.vocabulary import CONSTRAINT_KINDS
from patsel.matcher import Matcher
from patsel.matcher.plan import Callback
from patsel.matcher.runtime.selector import ANALYSIS_DEPTH
from patsel.matcher.runtime.tables import InstructionInfo, Traits

_LINES_IN_A_FILE = 12_000
_FIXED_FILES = (
    "matcher.h",
    "rules.h",
    "constants.h",
    "selector.cpp",
    "emitter.cpp",
    "tables.cpp",
    "main.cpp",
)


def cpp_files(
    matcher: Matcher,
    callbacks: Sequence[Callback],
    header: Sequence[str],
    spellings: Spellings,
    namespace: str,
) -> dict[str, str]:
    check_namespace(namespace)
    writer = CppWriter(matcher, callbacks)
    writer.write()
    instructions = InstructionTables(matcher, writer.instructions, spellings)
    layouts = {"": InstructionInfo(0), **instructions.layouts}
    for layout in layouts.values():
        for register in (*layout.implicit_defs, *layout.implicit_uses):
            writer.name("symbol", register)
    for name in sorted({each.register_class for row in instructions.operands.values() for each in row}):
        writer.name("symbol", name)
    profiles = Identifiers("profile_")
    for constraints in sorted({each.constraints for each in matcher.vocabulary.operators.values()}):
        profiles.of(constraints, hashed(" ".join(each.kind for each in constraints), constraints))
    values = {
        "namespace": namespace,
        "header": header,
        "writer": writer,
        "enums": {kind: writer.enumerators(kind) for kind in writer.enums},
        "matcher": matcher,
        "types": matcher.vocabulary.types,
        "traits": {each: matcher.tables.traits.get(each, Traits()) for each in writer.enums["opcode"].given},
        "layouts": layouts,
        "instructions": instructions,
        "callbacks": {callback.name: callback for callback in callbacks},
        "most_registers": max(len(each.implicit_defs + each.implicit_uses) for each in layouts.values()),
        "profiles": profiles.given,
        "analysis_depth": ANALYSIS_DEPTH,
        "model": model,
        "limits": limits,
        "spelling": spelling,
        "constraint_kinds": CONSTRAINT_KINDS,
    }
    files = {name: render(f"cpp/{name}", **values) for name in _FIXED_FILES}
    for index, part in enumerate(_split_into_files(writer.in_print_order()), 1):
        called = {name for function in part for name in function.calls} - {each.name for each in part}
        elsewhere = [writer.functions[name] for name in sorted(called)]
        files[f"rules_{index}.cpp"] = render("cpp/rules.cpp", functions=part, elsewhere=elsewhere, **values)
    return files


def _split_into_files(functions: list[Definition]) -> list[list[Definition]]:
    """Splits a large matcher, so that it compiles in parallel. The shared helpers go in the first file.

    A hash of its name picks a tree's file, so trees move only when the number of files doubles or halves.
    """
    lines = sum(len(function.body) + 3 for function in functions)
    parts: list[list[Definition]] = [[] for _ in range(1 << (lines // _LINES_IN_A_FILE).bit_length())]
    for function in functions:
        parts[zlib.crc32(function.owner.encode()) % len(parts)].append(function)
    return parts
