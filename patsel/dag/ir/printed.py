"""Reads what llvmlite's objects don't expose from LLVM's canonical printing."""

import re
from itertools import accumulate

from patsel.dag.model import FLAGS

_PIECES = re.compile(r'"[^"]*"|[(\[{<]|[)\]}>]|[, ]')
_FAST = ("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc")


def split(text: str, separator: str) -> list[str]:
    """Splits at each comma, or each space, that is outside brackets and strings."""
    parts, depth, start = [], 0, 0
    for piece in _PIECES.finditer(text):
        if piece[0] in "([{<":
            depth += 1
        elif piece[0] in ")]}>":
            depth -= 1
        elif piece[0] == separator and not depth:
            parts.append(text[start : piece.start()].strip())
            start = piece.end()
    return [part for part in (*parts, text[start:].strip()) if part]


def depth(text: str) -> int:
    """How deep its brackets nest."""
    return max(accumulate(((each in "([{<") - (each in ")]}>") for each in _PIECES.findall(text)), initial=0))


def without_type(typed: str) -> str:
    """The `5` of `i32 5`."""
    words = split(typed, " ")
    return " ".join(words[2 if words[1].startswith("addrspace(") else 1 :])


def string_bytes(quoted: str) -> bytes:
    """The bytes of a string or a name, which may be in quotes and have escapes."""
    escape = re.compile(rb"\\([0-9A-F]{2}|\\)")
    return escape.sub(
        lambda m: b"\\" if m[1] == b"\\" else bytes([int(m[1], 16)]), quoted.strip('"').encode()
    )


def string(quoted: str) -> str:
    return string_bytes(quoted).decode(errors="backslashreplace")


def words(text: str) -> list[str]:
    """An instruction's keywords and operands, without commas and without its result's name."""
    found = [word.rstrip(",") for word in split(text, " ")]
    return found[2:] if found[1:2] == ["="] else found


def arguments(call: str) -> list[str]:
    """Each argument of a call by name, with its type and attributes."""
    called = next(word for word in words(call) if word.startswith("@"))
    return split(re.sub(r'^@("[^"]*"|[^(]*)', "", called)[1:-1], ",")


def flags(words: list[str]) -> list[str]:
    return [flag for flag in FLAGS if flag in words or (flag in _FAST and "fast" in words)]


def attachments(text: str) -> dict[str, str]:
    """An instruction's metadata, such as {"!range": "!3"}."""
    pairs = (part.split(" ", 1) for part in split(text, ",") if part.startswith("!"))
    return {pair[0]: pair[1] for pair in pairs}


def string_attributes(text: str) -> dict[str, str]:
    return {string(key): string(value) for key, value in re.findall(r'"([^"]*)"(?:="([^"]*)")?', text)}
