"""Matches POSIX extended regular expressions, as `!match` and `!instances` take them, in bounded time.

RE2 runs them in linear time. It has no back-references, so a pattern with one backtracks, if it is simple.
"""

import re
import string
from collections.abc import Callable
from functools import lru_cache

from patsel.tablegen import limits
from patsel.tablegen.regex_syntax import Translation, translate
from patsel.tablegen.values import EvalError

_WORD = (string.ascii_letters + string.digits + "_").encode()
# Each byte as `Translation.is_padded` wants it.
_PADDED = [b"w%cw" % byte if byte in _WORD else b"\n%c\n" % byte for byte in range(256)]


def matches(pattern: str, text: str) -> bool:
    return _compile(pattern)(text.encode())


@lru_cache(maxsize=64)
def _compile(pattern: str) -> Callable[[bytes], bool]:
    if len(pattern) > limits.REGEX_LENGTH:
        raise EvalError(f"a regular expression has more than {limits.REGEX_LENGTH:,} characters")
    translation = translate(pattern)
    search = (_backtracking if translation.has_backreference else _linear)(pattern, translation)
    if translation.is_padded:
        return lambda text: search(b"".join(map(_PADDED.__getitem__, text)))
    return search


def _linear(pattern: str, translation: Translation) -> Callable[[bytes], bool]:
    import re2

    options = re2.Options()
    options.encoding, options.never_capture, options.log_errors = re2.Options.Encoding.LATIN1, True, False
    try:
        compiled = re2.compile(translation.spelled(end=r"\z"), options)
    except re2.error:
        limit = "nested counts may multiply to 1,000"  # RE2's own limit.
        raise EvalError(f"'{pattern[:200]}' is too large a regular expression: {limit}") from None
    size = compiled.programsize

    def search(text: bytes) -> bool:
        _check_steps(pattern, text, size * len(text))
        return compiled.search(text) is not None

    return search


def _backtracking(pattern: str, translation: Translation) -> Callable[[bytes], bool]:
    if translation.repeats_a_choice:
        what = "a back-reference, and repeats a group that has a `|` or a repetition"
        raise EvalError(f"'{pattern[:200]}' is not supported: it has {what}")
    compiled = re.compile(translation.spelled(end=r"\Z"))

    def search(text: bytes) -> bool:
        # Each start, with each way to choose, reads the text and the pattern at most once.
        ways = (len(text) + 1) ** min(translation.loops + 1, 64) * translation.branches
        _check_steps(pattern, text, ways * (len(text) + translation.size))
        return compiled.search(text) is not None

    return search


def _check_steps(pattern: str, text: bytes, steps: int) -> None:
    if steps > limits.REGEX_STEPS:
        limit = f"more than {limits.REGEX_STEPS:,} steps"
        raise EvalError(f"matching '{pattern[:200]}' against a string of this length may take {limit}")
