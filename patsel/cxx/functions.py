"""C++ functions and variables as they are declared, and how a call picks among overloads."""

import functools
import re
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from patsel.cxx.conversions import accepts
from patsel.cxx.definitions import Definition, Sort
from patsel.cxx.integers import promote
from patsel.cxx.names import read_type
from patsel.cxx.syntax import Syntax, parse_definitions, words_of
from patsel.cxx.values import CxxType, CxxValue, Int, IntType, Name, Template, Untranslatable

_SPECIFIER = re.compile(r"\b(?:virtual|static|inline|explicit|constexpr|override|final|noexcept)\b")


class Declarator(Struct, frozen=True):
    name: str
    type: CxxType
    reference: bool
    writable: bool  # A reference that isn't `const`.
    initial: Syntax | None
    size: Syntax | None = None  # An array's.
    is_direct: bool = False  # The initializer is in parentheses.
    bindings: tuple[str, ...] = ()  # The names in `auto [a, b]`.
    is_enum: bool = False  # A parameter's type is an enum, which `type` shows as a number.


class CxxFunction(Struct, frozen=True, eq=False):
    name: str
    result: CxxType
    parameters: tuple[Declarator, ...]
    body: Syntax | None
    definition: Definition | None = None
    constants: tuple[Declarator, ...] = ()  # A template's parameters that aren't types.
    result_like: str = ""  # The parameter from which a template deduces its result's type.
    returns_reference: bool = False
    overloads_llvm: bool = False  # The call may also mean a function of LLVM's.

    @property
    def signature(self) -> tuple[CxxType, ...]:
        return tuple(each.type for each in self.parameters)

    def takes(self, count: int) -> bool:
        most = len(self.parameters)
        return count == most or sum(each.initial is None for each in self.parameters) <= count < most

    def with_types(self, resolve: Callable[[CxxType], CxxType]) -> "CxxFunction":
        parameters = tuple(replace(each, type=resolve(each.type)) for each in self.parameters)
        constants = tuple(replace(each, type=resolve(each.type)) for each in self.constants)
        return replace(self, result=resolve(self.result), parameters=parameters, constants=constants)


def read_declarator(declaration: Syntax, declarator: Syntax | None) -> Declarator:
    """Read one declarator of a declaration, or a parameter."""
    initial = declaration.fields.get("value") or declaration.fields.get("default_value")
    is_direct = bool(declarator and declarator.words[1:2] == ("(",))
    if declarator and declarator.kind == "init_declarator":
        declarator, initial = declarator["declarator"], declarator["value"]
    elif declarator and declarator.kind == "function_declarator" and len(declarator.words) == 4:
        # tree-sitter takes `int a(b);` for the declaration of a function.
        declarator, initial = declarator["declarator"], declarator["parameters"].children[0]["type"]
    sizes = []
    while declarator and declarator.kind == "array_declarator":
        sizes.append(declarator.fields.get("size"))
        declarator = declarator["declarator"]
    words = list(declarator.words) if declarator else []
    name = words.pop() if words and words[-1].isidentifier() else ""
    bindings: tuple[str, ...] = ()
    if "[" in words and declaration["type"].text == "auto":
        words, bindings = words[: words.index("[")], tuple(words[words.index("[") + 1 :: 2])
        name = f"[{bindings}]"
    if not {"*", "&", "&&", "const"}.issuperset(words):
        raise declaration.unsupported()
    type = read_type([*declaration["type"].words, *words])
    for row in sizes[:-1]:
        type = Template("vector", (type,), row.text if row else "", is_view=True)
    type = Template("vector", (type,), is_view=True) if sizes else type
    is_const = any(each.text == "const" for each in declaration.children)
    reference = "&" in words or "&&" in words or (bool(sizes) and "parameter" in declaration.kind)
    size = sizes[-1] if sizes else None
    return Declarator(name, type, reference, reference and not is_const, initial, size, is_direct, bindings)


def read_parameters(parameters: Syntax) -> tuple[Declarator, ...]:
    listed = (each for each in parameters.children if each.text != "void")
    return tuple(read_declarator(each, each.fields.get("declarator")) for each in listed)


def trailing_type(head: Syntax) -> Sequence[str]:
    """The words after `->`, if any."""
    return next((each.words[1:] for each in head.children if each.kind == "trailing_return_type"), ())


@functools.lru_cache(maxsize=4096)
def read_function(definition: Definition) -> CxxFunction:
    """Parse a definition or a prototype. Its head is cut down to what tree-sitter reads without context."""
    text, constants, generic = definition.text, "", []
    if template := re.match(r"template\s*<([^>]*)>", text):
        if not template[1].strip():
            raise Untranslatable(f"the template `{definition.name}` is specialized")
        generic = re.findall(r"(?:typename|class)\s+(\w+)", template[1])
        constants = ",".join(
            each for each in template[1].split(",") if not re.match(r"\s*(typename|class)\b", each)
        )
    named = re.compile(rf"(?:\w+\s*::\s*)*\b{definition.name}\s*(?=\()").search(
        text, template.end() if template else 0
    )
    assert named
    head, brace, body = (
        text[named.end() :].partition("{")
        if definition.sort is Sort.FUNCTION
        else (text[named.end() :], "", "")
    )
    if not brace:
        head = re.sub(r"=\s*\w+\s*$", "", head)
    line = definition.line + text.count("\n", 0, named.end())
    try:
        code = f"void c({' '.join(constants.split())}); void f{_SPECIFIER.sub('', head)}{brace + body or ';'}"
        first, parsed, *_ = parse_definitions(code, line).children
        if any(each.kind == "field_initializer_list" for each in parsed.children):
            raise Untranslatable("a constructor's list of initializers")
        leading = text[template.end() if template else 0 : named.start()]
        result = trailing_type(parsed["declarator"]) or words_of(leading) or ["void"]
        function = CxxFunction(
            definition.name,
            read_type(result),
            read_parameters(parsed["declarator"]["parameters"]),
            parsed.fields.get("body"),
            definition,
            read_parameters(first["declarator"]["parameters"]),
            returns_reference=result[-1] in ("&", "&&"),
        )
    except Untranslatable as error:
        raise Untranslatable(f"in `{definition.name}`: {error}") from None
    like = next((each.name for each in function.parameters if each.type == function.result in generic), "")
    if function.result in generic and not like:
        raise Untranslatable(f"no parameter of `{definition.name}` has the type of its result")
    return replace(function, result_like=like).with_types(lambda type: "auto" if type in generic else type)


def with_defaults(functions: Sequence[CxxFunction]) -> list[CxxFunction]:
    """Join each definition with its prototype, which has its default arguments."""
    joined: dict[tuple[CxxType, ...], CxxFunction] = {}
    others = []
    for function in sorted(functions, key=lambda each: each.body is not None):
        earlier = joined.setdefault(key := function.signature, function)
        if earlier.body is None:
            pairs = zip(function.parameters, earlier.parameters, strict=True)
            parameters = tuple(replace(own, initial=own.initial or other.initial) for own, other in pairs)
            joined[key] = replace(function, parameters=parameters)
        elif earlier is not function:  # A second body, as under `#else`, makes every call ambiguous.
            others.append(function)
    return [*joined.values(), *others]


def _rank(target: CxxType, value: CxxValue) -> int:
    """Rank an argument for overload resolution: 0 if exact, 1 for a promotion, 2 for a conversion."""
    if not isinstance(value, Int) or target in ("auto", value.type):
        return 0
    return 1 if promote(value).type == target else 2


def _fits(parameter: Declarator, value: CxxValue) -> bool:
    if parameter.writable and isinstance(parameter.type, IntType):
        return value.type == parameter.type if isinstance(value, Int) else isinstance(value, Name)
    return accepts(parameter.type, value)


def is_exact(function: CxxFunction, arguments: Sequence[CxxValue]) -> bool:
    """Whether no argument is converted or deduced, so that no other overload can be better."""

    def fits(parameter: Declarator, value: CxxValue) -> bool:
        if isinstance(parameter.type, IntType):
            return isinstance(value, Int) and value.type == parameter.type and not parameter.is_enum
        return isinstance(parameter.type, str) and parameter.type != "auto" and not isinstance(value, Int)

    return all(map(fits, function.parameters, arguments))


def resolve(functions: Sequence[CxxFunction], arguments: Sequence[CxxValue]) -> CxxFunction:
    if len(functions) == 1:
        return functions[0]
    ranks = [
        (function, [_rank(p.type, value) for p, value in zip(function.parameters, arguments, strict=False)])
        for function in functions
        if all(map(_fits, function.parameters, arguments))
    ]
    best = [
        function
        for function, mine in ranks
        if all(a <= b for _, other in ranks for a, b in zip(mine, other, strict=True))
    ]
    sign_unknown = len(ranks) > 1 and any(
        isinstance(value, Int) and value.type.sign_unknown for value in arguments
    )
    # An argument doesn't show whether it is an enumerator or a number.
    columns = zip(*(function.parameters for function, _ in ranks), strict=False)
    may_be_enum = any(any(p.is_enum for p in each) and len({p.type for p in each}) > 1 for each in columns)
    if len(best) != 1 or sign_unknown or may_be_enum:
        raise Untranslatable(f"no single overload of `{functions[0].name}` fits these arguments")
    return best[0]
