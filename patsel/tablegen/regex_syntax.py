"""Checks a POSIX extended regular expression, and respells it for RE2 and Python's `re`. It matches bytes."""

import re
from dataclasses import dataclass, field

from patsel.tablegen import limits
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
_MOST_REPEATS = 255
_END = "$"
_WORD_EDGES = {"[[:<:]]": r"(?:(?m:^)\b)", "[[:>:]]": r"(?:(?m:$)\b)"}
_TOKEN = re.compile(
    r"""\[\[:[<>]:\]\] | \[ (?P<negated>\^?+) (?P<members>\]?+(?:\[([:.=]).*?\3\]|[^\]])*+) \]
    | (?P<repeat>[*+?] | \{0*(?P<least>\d{1,3})(?:,(?:0*(?P<most>\d{1,3}))?)?\}) | \\. | \{\d | .""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_SYMBOL = r"(?:\[\.(.+?)\.\]|(?!\[[.:=])(.))"
_MEMBER = re.compile(rf"\[:(.*?):\]|\[=(.+?)=\]|{_SYMBOL}(?:-{_SYMBOL})?|.", re.DOTALL)


class _Invalid(Exception):
    pass


@dataclass
class Translation:
    # RE2 has no test for the start or the end of a word. For a pattern with one, each byte of the text must
    # stand between two `w` if it is part of a word, and between two newlines if not.
    is_padded: bool = False
    pieces: list[str] = field(default_factory=list)
    has_backreference: bool = False
    # What backtracking may cost.
    size: int = 0
    loops: int = 0
    branches: int = 1
    repeats_a_choice: bool = False

    def spelled(self, end: str) -> bytes:
        """`end` is how the engine writes the end of the text."""
        body = "".join(f"(?:{end})" if piece == _END else piece for piece in self.pieces)
        start = r"\A(?:...)*?" * self.is_padded
        return f"(?s){start}(?:{body})".encode()


def translate(pattern: str) -> Translation:
    try:
        return _translate([*_TOKEN.finditer(pattern.encode().decode("latin-1"))])
    except _Invalid:
        raise EvalError(f"'{pattern[:200]}' is not a valid regular expression") from None


def _translate(tokens: list[re.Match[str]]) -> Translation:
    made = Translation(is_padded=any(token[0] in _WORD_EDGES for token in tokens))
    opened: list[tuple[int, int, int]] = []  # Each open group's number, and the choices and size before it.
    closed: set[int] = set()
    choices, previous = 0, "|"
    atom_start = 0, 0  # The choices and the size before the last atom or group.
    for token in tokens:
        text = piece = token[0]
        if token["repeat"]:
            _require(previous not in ("(", "|", "^", "repeat"))
            piece, least, is_fixed = _repetition(token)
            made.repeats_a_choice |= choices > atom_start[0] and text != "?"
            made.size += (made.size - atom_start[1]) * max(0, least - 1)
            made.branches <<= text == "?"
            made.loops += not is_fixed and text != "?"
            choices += not is_fixed
        elif text == "(":
            opened.append((len(opened) + len(closed) + 1, choices, made.size))
            if len(opened) > limits.NESTING:
                raise EvalError(f"a regular expression is nested more than {limits.NESTING} deep")
        elif text == ")":
            _require(bool(opened) and previous != "|")
            closed.add(opened[-1][0])
            atom_start = opened.pop()[1:]
        elif text == "|":
            _require(previous not in ("(", "|"))
            made.branches <<= 1
            choices += 1
        else:
            atom_start = choices, made.size
            piece = _atom(token, made, closed)
        made.size += 1
        made.pieces.append(piece)
        previous = "repeat" if token["repeat"] else text
    _require(not opened and previous != "|")
    return made


def _require(condition: bool) -> None:
    if not condition:
        raise _Invalid


def _repetition(token: re.Match[str]) -> tuple[str, int, bool]:
    """Its spelling, its least count, and whether that is its only count."""
    if token["least"] is None:
        return token[0], 0, False
    least, is_open = int(token["least"]), token[0].endswith(",}")
    most = int(token["most"] or least)
    _require(least <= most <= _MOST_REPEATS)
    return f"{{{least},{'' if is_open else most}}}", least, least == most and not is_open


def _atom(token: re.Match[str], made: Translation, closed: set[int]) -> str:
    text = token[0]
    if text in ("^", _END, *_WORD_EDGES):
        return _WORD_EDGES.get(text, text)
    if re.fullmatch(r"\\[1-9]", text):
        _require(int(text[1]) in closed)
        made.has_backreference = True
        return f"(?:{text})"
    if token["members"] is not None:
        byte = f"[{token['negated']}{_members(token['members'])}]"
    else:
        _require(text not in ("[", "\\") and not re.match(r"\{.", text))
        byte = "." if text == "." else _byte(text[-1])
    return f"(?:.{byte}.)" if made.is_padded else byte


def _members(text: str) -> str:
    """The inside of a bracket expression. A `]` may come first, and a lone `-` first or last."""
    first = text[0] if text.startswith(("]", "-")) else ""
    spelled = [*map(_byte, first)]
    for found in _MEMBER.finditer(text, len(first)):
        name, equivalent, low, high = found[1], found[2], found[3] or found[4], found[5] or found[6]
        _require(not found[0].startswith("-") or found.start() == len(text) - 1)
        if name is not None:
            _require(name in _CLASSES)
            spelled.append(_CLASSES[name])
        elif equivalent:
            spelled.append(_byte(equivalent))
        else:
            _require(bool(low))
            spelled.append(f"{_byte(low)}-{_byte(high or low)}")
            _require(low <= (high or low))
    return "".join(spelled)


def _byte(character: str) -> str:
    if len(character) > 1:
        raise EvalError(f"the name '{character[:200]}' for a character is not supported; write the character")
    return rf"\x{ord(character):02x}"
