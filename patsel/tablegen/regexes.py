"""POSIX extended regular expressions, as `!match` and `!instances` take them. They match bytes."""

import re
from functools import lru_cache

from patsel.tablegen.values import EvalError

_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_RESPELLED = {"$": r"\Z", "{": r"\{", "[[:<:]]": r"\b(?=\w)", "[[:>:]]": r"\b(?<=\w)"}

# The constructs that Python's `re` reads differently from POSIX.
_PIECE = re.compile(
    r"""\[\[:[<>]:\]\] | \[\^?+\]?+(?:\[:\w+:\]|[^\]])*+\] | \\. | \$ | \{(?!\d)
    | (?:[(*+?]|\{\d+,?\d*\})[*+?]""",
    re.VERBOSE,
)
_MEMBER = re.compile(r"\[:(\w+):\]|\[[.=]|[\\\[&~|]|(?<=-)-")


def matches(pattern: str, text: str) -> bool:
    return _compile(pattern).search(text.encode()) is not None


@lru_cache(maxsize=256)
def _compile(pattern: str) -> re.Pattern[bytes]:
    try:
        if not pattern:
            raise re.error("empty")
        return re.compile(_PIECE.sub(_piece, pattern).encode(), re.DOTALL)
    except (re.error, KeyError, OverflowError):
        raise EvalError(f"'{pattern}' is not a valid regular expression") from None


def _piece(found: re.Match[str]) -> str:
    text = found[0]
    if text in _RESPELLED:
        return _RESPELLED[text]
    if text[0] == "[":
        return "[" + _MEMBER.sub(_member, text[1:])
    if text[0] == "\\":
        return text if text[1] in "123456789" else re.escape(text[1])
    raise re.error("nothing to repeat")


def _member(found: re.Match[str]) -> str:
    if found[0] in ("[.", "[="):
        raise EvalError(f"'{found[0]}' in a regular expression is not supported")
    return _CLASSES[found[1]] if found[1] else re.escape(found[0])
