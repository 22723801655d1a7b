"""A compiler's first steps on a C++ file: it joins lines, drops comments, and rejects what is no code.

Each step keeps the number of lines. The input has been through `files.plain`.
"""

import json
import re

from patsel.diagnostics import InputError, Span

MAX_BYTES = 32 << 20
MAX_NESTING = 200

# After a letter or a digit, a quote is a digit separator, unless it holds one character as in `L'{'`.
# No literal starts after a backslash, or one that is left open would be read again from each `\"` in it.
LITERAL = r""""(?<!\\")(?:\\.|[^"\\\n])*"|'(?<![\w\\]')(?:\\.|[^'\\\n])+'|'(?:\\.\w*|[^'\\\n])'"""
BRACE = re.compile(rf"{LITERAL}|\{{|\}}")
SPLICE = re.compile(r"\\[ \t\f\v]*\r?\n")  # Compilers allow spaces after the backslash.

# Each alternative starts with a plain character, which lets `re` skip the text between matches quickly.
_CONTINUED = re.compile(rf"{SPLICE.pattern}(?:.*{SPLICE.pattern})*.*")
_RAW_STRING = r""""(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R"))([^\s()\\]{0,16})\((?s:.*?)(?:\)\1"|\Z)"""
_COMMENT = re.compile(rf"{_RAW_STRING}|{LITERAL}|//.*|/\*(?s:.*?)(\*/|\Z)")
_CONDITIONAL = re.compile(r"(\n[ \t]*#[ \t]*(?:if|el|endif).*)")
_NEVER = re.compile(r"\s*#\s*if\s+0\s*")
_CONFLICT = re.compile(r"\n(?:<{7} |={7}\n|>{7} )")
_STRAY = re.compile(r"[^\t\n -~\w]")
_STRAY_IN_CODE = re.compile(rf"{LITERAL}|#[ \t]*(?:error|warning|pragma)\b.*|({_STRAY.pattern}|/\*)")


def blank(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n")


def error_at(file: str, text: str, offset: int, message: str) -> InputError:
    return InputError(message, Span(file, text.count("\n", 0, offset) + 1))


def _joined(text: str) -> str:
    return _CONTINUED.sub(lambda lines: SPLICE.sub("", lines[0]) + "\n" * lines[0].count("\n"), text)


def without_comments(source: bytes) -> str:
    """A raw string becomes an ordinary one. Of a comment that never ends, the `/*` stays."""
    text = _joined(source.decode(errors="replace"))

    def replacement(found: re.Match[str]) -> str:
        if found[0][0] != "/" and found[1] is None:
            return found[0]
        kept = " " if found[1] is None else json.dumps(f" {found[0]}")
        if not (lines := found[0].count("\n")):
            return "/*" if found[2] == "" else kept
        # A directive goes on after a comment of several lines.
        start = found.start()
        in_directive = text[text.rfind("\n", 0, start) + 1 : start].lstrip().startswith("#")
        return ("/*" if found[2] == "" else kept) + ("\\\n" if in_directive else "\n") * lines

    return _joined(_COMMENT.sub(replacement, text))


def code_of(file: str, source: bytes) -> str:
    """The text whose definitions count. Raises `InputError` if the file is damaged."""
    if len(source) > MAX_BYTES:
        raise InputError(f"{file} is too large: the limit for C++ is {MAX_BYTES >> 20} MiB")
    text = without_comments(source)
    if conflict := _CONFLICT.search(f"\n{text}"):
        raise error_at(file, text, conflict.start(), "this file has an unresolved merge conflict")
    arms, mismatch = _with_one_arm(file, text)
    for found in _STRAY_IN_CODE.finditer(arms) if "/*" in arms or _STRAY.search(arms) else ():
        if found[1]:
            raise error_at(file, arms, found.start(), _stray(found[1]))
    if mismatch:
        raise mismatch
    return arms


def _stray(text: str) -> str:
    if text == "/*":
        return "this comment never ends"
    if text == "\ufffd":
        return "this code has a byte that is not UTF-8; save the file as UTF-8"
    return f"this code has the stray character U+{ord(text):04X}"


def _with_one_arm(file: str, text: str) -> tuple[str, InputError | None]:
    """Empties each `#if 0`. Where each arm of an `#if` opens or closes a block, only the first one's counts.

    Also gives the error for a conditional that lacks its start or its end.
    """
    pieces = _CONDITIONAL.split(f"\n{text}")  # Code and directives, in turn.
    opened: list[tuple[int, bool]] = []  # The directive of each open arm, and whether it is the first.

    def error(index: int, message: str) -> InputError:
        return InputError(message, Span(file, "".join(pieces[:index]).count("\n") + 1))

    for index in range(1, len(pieces), 2):
        word = pieces[index].lstrip("\n \t#")
        if word.startswith("if"):
            opened.append((index, True))
            if len(opened) > MAX_NESTING:
                raise error(index, f"conditionals nest more than {MAX_NESTING} deep")
            continue
        if not opened:
            return text, error(index, "this directive has no `#if`")
        start, is_first = opened.pop()
        arm, is_dead = slice(start + 1, index), bool(_NEVER.fullmatch(pieces[start]))
        if is_dead:
            pieces[arm] = ["\n" * each.count("\n") for each in pieces[arm]]
        elif not is_first and _depth("".join(pieces[arm])):
            pieces[arm] = [BRACE.sub(lambda m: ";" if m[0] in "{}" else m[0], each) for each in pieces[arm]]
        if word.startswith("el"):
            opened.append((index, is_dead))
    unclosed = error(opened[-1][0], "this conditional has no `#endif`") if opened else None
    return "".join(pieces)[1:], unclosed


def _depth(text: str) -> int:
    marks = BRACE.findall(text)
    return marks.count("{") - marks.count("}")
