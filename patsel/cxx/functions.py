"""A target's own C++ functions: reading their definitions, and picking among overloads."""

import functools
from collections.abc import Iterator

from msgspec import Struct

from patsel.cxx.environment import Environment
from patsel.cxx.integers import promote
from patsel.cxx.names import read_type
from patsel.cxx.operators import accepts
from patsel.cxx.syntax import Syntax, parse_definitions
from patsel.cxx.values import CxxValue, Int, IntType, Untranslatable

# LLVM helpers with output parameters. A `Models` entry can't write to a reference, so these are inlined C++.
_BUILT_IN = "".join(
    f"""bool isShiftedMask_{width}(uint{width}_t Bits, unsigned &Low, unsigned &Length) {{
      bool Found = isShiftedMask_{width}(Bits);
      if (Found) {{ Length = popcount(Bits); Low = countr_zero(Bits); }}
      return Found;
    }}
    bool AddOverflow(int{width}_t A, int{width}_t B, int{width}_t &Sum) {{
      Sum = uint{width}_t(A) + B;
      return (B < 0) != (Sum < A);
    }}
    bool SubOverflow(int{width}_t A, int{width}_t B, int{width}_t &Difference) {{
      Difference = uint{width}_t(A) - B;
      return (B > 0) != (Difference < A);
    }}
    bool MulOverflow(int{width}_t A, int{width}_t B, int{width}_t &Product) {{
      Product = uint{width}_t(A) * B;
      return B == -1 ? A == INT{width}_MIN : B && Product / B != A;
    }}"""
    for width in (32, 64)
)


class Declarator(Struct, frozen=True):
    name: str
    type: IntType | str
    reference: bool
    writable: bool  # A reference that isn't `const`.
    initial: Syntax | None


class CxxFunction(Struct, frozen=True):
    name: str
    result: IntType | str
    parameters: tuple[Declarator, ...]
    body: Syntax


def read_declarator(declaration: Syntax, declarator: Syntax | None) -> Declarator:
    """Read one declarator of a declaration, or a parameter."""
    initial = declaration.fields.get("value") or declaration.fields.get("default_value")
    if declarator and declarator.kind == "init_declarator":
        declarator, initial = declarator["declarator"], declarator["value"]
    elif declarator and declarator.kind == "function_declarator" and len(declarator.words) == 4:
        # tree-sitter takes `int a(b);` for the declaration of a function.
        declarator, initial = declarator["declarator"], declarator["parameters"].children[0]["type"]
    words = list(declarator.words) if declarator else []
    name = words.pop() if words and words[-1].isidentifier() else ""
    if not {"*", "&", "const"}.issuperset(words):
        raise declaration.unsupported()
    writable = "&" in words and "const" not in declaration.words
    return Declarator(name, read_type([*declaration["type"].words, *words]), "&" in words, writable, initial)


def _definitions(unit: Syntax, prefix: str) -> Iterator[CxxFunction]:
    for item in unit.children:
        if item.kind == "namespace_definition":
            yield from _definitions(item["body"], f"{prefix}{item['name'].text}::")
        elif item.kind == "function_definition" and item["declarator"].kind == "function_declarator":
            head = item["declarator"]
            parameters = [p for p in head["parameters"].children if p.text != "void"]
            name = (prefix + head["declarator"].text).removeprefix("llvm::")
            declarators = tuple(read_declarator(p, p.fields.get("declarator")) for p in parameters)
            yield CxxFunction(name, read_type(item["type"].words), declarators, item["body"])
        else:
            raise item.unsupported()


@functools.lru_cache(maxsize=16)
def _read(code: str) -> list[CxxFunction]:
    try:
        return list(_definitions(parse_definitions(code), ""))
    except Untranslatable as error:
        raise Untranslatable(f"in the target's functions: {error}") from None


def candidates(environment: Environment, name: str, count: int) -> list[CxxFunction]:
    """Return the overloads of `name` that accept `count` arguments."""
    return [
        function
        for code in (environment.functions, _BUILT_IN if count == 3 else "")
        if name.rpartition("::")[2] in code
        for function in _read(code)
        if function.name == name
        and sum(p.initial is None for p in function.parameters) <= count <= len(function.parameters)
    ]


def _rank(target: IntType | str, value: CxxValue | None) -> int:
    """Rank an argument for overload resolution: 0 if exact, 1 for a promotion, 2 for a conversion."""
    if not isinstance(value, Int) or value.type == target:
        return 0
    return 1 if promote(value).type == target else 2


def resolve(functions: list[CxxFunction], arguments: list[CxxValue | None]) -> CxxFunction:
    """Pick the best overload. An argument is None if it is an output variable, which may be uninitialized."""
    ranks = [
        (function, [_rank(p.type, value) for p, value in zip(function.parameters, arguments, strict=False)])
        for function in functions
        if all(v is None or accepts(p.type, v) for p, v in zip(function.parameters, arguments, strict=False))
    ]
    best = [
        function
        for function, mine in ranks
        if all(a <= b for _, other in ranks for a, b in zip(mine, other, strict=True))
    ]
    sign_unknown = len(ranks) > 1 and any(
        isinstance(value, Int) and value.type.sign_unknown for value in arguments
    )
    if len(best) != 1 or sign_unknown:
        raise Untranslatable(f"no single overload of `{functions[0].name}` fits these arguments")
    return best[0]
