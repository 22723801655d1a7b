"""Names and strings from pattern files, made safe to stand in source code."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Any

import jinja2


class Identifiers:
    """A distinct identifier for each key. The prefix keeps them clear of keywords and macros."""

    def __init__(self, prefix: str) -> None:
        self.given: dict[Any, str] = {}
        self._prefix = prefix
        self._taken: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def of(self, key: Hashable, hint: str | None = None) -> str:
        if key not in self.given:
            words = re.findall("[A-Za-z0-9]+", str(key) if hint is None else hint)
            name = stem = self._prefix + ("_".join(words)[:80] or "x")
            while name in self._taken:
                self._repeats[stem] += 1
                name = f"{stem}_{self._repeats[stem] + 1}"
            self._taken.add(name)
            self.given[key] = name
        return self.given[key]


def comment(text: str) -> str:
    """One line of ASCII, with no trigraph, and no backslash at its end to join it to the next."""
    line = re.sub("[^ -~]", lambda match: ascii(match[0])[1:-1], " ".join(text.split()))
    line = re.sub(r"\?(?=\?)", "? ", line)
    return f"{line} ." if line.endswith("\\") else line


def cpp_string(text: str) -> str:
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
