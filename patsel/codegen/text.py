"""Names and strings from pattern files, made safe to use in source code."""

import itertools
import re
import zlib
from collections.abc import Hashable
from typing import Any

import jinja2

_PLAIN_TEXT = re.compile(r"[ !#->@-\[\]-~]*")  # Printable ASCII, without a quote, `?` or a backslash.


class Identifiers:
    """Gives each key a distinct identifier. The prefix avoids keywords and macros."""

    def __init__(self, prefix: str, taken: tuple[str, ...] = ()) -> None:
        self.given: dict[Any, str] = {}
        self._prefix = prefix
        self._taken = set(taken)

    def of(self, key: Hashable, hint: str | None = None) -> str:
        """The words of `hint`, or of the key. A running number is added only if that name is taken."""
        if key not in self.given:
            words = re.findall("[A-Za-z0-9]+", str(key) if hint is None else hint)
            stem = self._prefix + ("_".join(words)[:100] or "x")
            names = (f"{stem}_{number}" if number > 1 else stem for number in itertools.count(1))
            name = next(each for each in names if each not in self._taken)
            self._taken.add(name)
            self.given[key] = name
        return self.given[key]


def shortened(text: str, most: int = 48) -> str:
    """As many of the first words of `text` as fit in `most` characters."""
    words = " ".join(re.findall("[A-Za-z0-9]+", text))
    return words[: most + 1].rpartition(" ")[0] if len(words) > most else words


def hashed(hint: str, content: object) -> str:
    """`hint` with a short hash of `content`, whose `repr` must not depend on the other rules."""
    return f"{shortened(hint, 64)} {zlib.crc32(repr(content).encode()) & 0xFFFF:04x}"


def comment(text: str) -> str:
    """The text as one line of ASCII, with no trigraph and no final backslash to continue the comment."""
    line = re.sub("[^ -~]", lambda match: ascii(match[0])[1:-1], " ".join(text.split()))
    line = re.sub(r"\?(?=\?)", "? ", line)
    return f"{line} ." if line.endswith("\\") else line


def cpp_string(text: str) -> str:
    if _PLAIN_TEXT.fullmatch(text):
        return f'"{text}"'
    plain = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in text.encode())
    return f'"{"".join(plain)}"'


def python_string(text: str) -> str:
    return '"' + text.encode("unicode_escape").decode().replace('"', '\\"') + '"'


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("patsel.codegen"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {"comment": comment, "cpp": cpp_string, "py": python_string}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.jinja").render(values)
