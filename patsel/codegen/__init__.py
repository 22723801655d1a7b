"""A matcher as stand-alone source code."""

from typing import Literal, NamedTuple

from patsel.codegen.cpp import cpp_files
from patsel.codegen.python import python_files
from patsel.matcher import LeftOut, Matcher
from patsel.matcher.plan import Callback

__all__ = ["Callback", "Generated", "generate"]


class Generated(NamedTuple):
    files: dict[str, str]
    callbacks: list[Callback]  # What the host must supply for every rule to work.
    left_out: list[LeftOut]  # The rules that don't work even then.


def generate(matcher: Matcher, lang: Literal["cpp", "python"], namespace: str = "patsel") -> Generated:
    """`namespace` is for C++. A Python matcher's namespace is its module."""
    left_out = matcher.refused
    callbacks = sorted(matcher.callbacks)
    files = cpp_files(matcher, callbacks, namespace) if lang == "cpp" else python_files(matcher, callbacks)
    return Generated(files, callbacks, left_out)
