"""Which names a C++ namespace can't have."""

import re

from patsel.diagnostics import InputError, Note

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
    class compl concept const const_cast consteval constexpr constinit continue co_await co_return co_yield
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend
    goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public register reinterpret_cast requires return short signed sizeof static static_assert
    static_cast struct switch template this thread_local throw true try typedef typeid typename typeof union
    unsigned using virtual void volatile wchar_t while xor xor_eq
"""
# Macros and reserved names, then the C library's global names. Headers differ, so neither list is complete.
_ANYWHERE = r"""
    _[A-Z_]\w* \w*__\w* std NULL EOF WEOF NAN INFINITY BUFSIZ E(DOM|RANGE|INVAL|IO) errno stdin stdout stderr
    linux unix [A-Z0-9_]+_(MAX|MIN|WIDTH) (EXIT|SEEK|LC|FP|M|CLOCK|PTHREAD)_\w+ DEEP SHARED
"""
_OUTERMOST = r"""
    _\w* \w+_t FILE tm va_list uint ulong ushort abort abs alloca basename calloc clock clone div exit free
    getenv index labs malloc qsort rand random realloc remove rename rewind select system time timezone
    (f|s|sn|v)?(printf|scanf) f?(get|put)[cs] f(open|close|read|write|flush) mem(chr|cmp|cpy|move|set)
    str(cat|chr|cmp|cpy|len|str|tok) ato[fil]
    (a?(sin|cos|tan)h?|cbrt|ceil|erf|exp2?|fabs|floor|fma|gamma|log2?|nan|pow|round|sqrt|trunc|[jy][01n])[fl]?
    nlohmann main run parse_options Mistake
"""


def check_namespace(namespace: str) -> None:
    words = namespace.split("::")
    refusal = f"`{namespace}` can't be the name of a C++ namespace"
    for word in words:
        if not (word.isascii() and word.isidentifier()) or word in _KEYWORDS.split():
            raise InputError(refusal)
        if _is_among(word, _ANYWHERE):
            raise InputError(f"{refusal}: `{word}` is a macro, or is reserved")
    if _is_among(words[0], _OUTERMOST):
        hint = Note(f"nest it, as in `my::{namespace}`")
        raise InputError(f"{refusal}: the global name `{words[0]}` is taken or reserved", notes=[hint])


def _is_among(word: str, patterns: str) -> bool:
    return any(re.fullmatch(pattern, word) for pattern in patterns.split())
