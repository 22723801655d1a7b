"""Finds the functions and constants that C++ files define, by regular expressions and brace matching.

Definitions are indexed by unqualified name, so overloads and same-named definitions share an entry.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from patsel.cache import digest

_LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?<!\w')(?:\\.|[^'\\\n])+'"""
_COMMENT = re.compile(rf"(?=[/\"'])(?:({_LITERAL})|//[^\n]*|/\*.*?\*/)", re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)[ \t]*(\w*)(.*)", re.MULTILINE)
_DELIMITER = re.compile(rf"(?=[{{}};\"'])(?:{_LITERAL}|[{{}};])")
_WORD = re.compile(rf"{_LITERAL}|\w+|->|::|&&|\|\||<<|>>|[-+<>=!]=|\+\+|--|\S")
_SCOPE = re.compile(r"\b(?:namespace|class|struct|union|extern)\b\s*((?:\w|::)*)[^()=]*$")
_CLASS = re.compile(r"(?:class|struct) +(\w+)")
_ENUM = re.compile(r"\benum\b\s*(?:(?:class|struct)\s+(\w+))?[^()=]*$")
_FUNCTION = re.compile(r"\b(?!LLVM_\w+|__attribute__|decltype)(\w+)\s*\(")
_VARIABLE = re.compile(r"[^()=]*?\b(?!operator)(\w+)\s*(?:\[[^]]*\]\s*)*=")
_ACCESS = re.compile(r"\b(?:public|protected|private)\s*:(?!:)")


@dataclass(frozen=True)
class Definition:
    scope: tuple[str, ...]  # The namespaces and classes around it.
    name: str
    text: str
    value: str = ""  # An enumerator's expression.

    @functools.cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.text)


def without_comments(source: bytes) -> str:
    text = re.sub(r"\\\r?\n", "", source.decode(errors="replace"))
    return _COMMENT.sub(lambda match: match[1] or " ", text)


def _enumerators(scope: tuple[str, ...], body: str) -> Iterator[Definition]:
    """Yield each enumerator with an explicit value, so that its text changes only if its value can."""
    implied = "0"
    for item in re.split(r",(?![^()]*\))", body):
        if match := re.match(r"(?:\s|#.*)*+(\w+)\s*(?:=((?s:.*)))?", item):
            # An `#include` may add enumerators, and an `#if` may drop some.
            value = match[2] or ("" if "#" in item else implied)
            yield Definition(scope, match[1], f"{match[1]} = {value}", value)
            implied = f"{match[1]} + 1"


def _scan(text: str) -> Iterator[Definition]:
    """Yield the definitions that are outside all function bodies."""
    yield from (Definition((), each[2], each[0]) for each in _DIRECTIVE.finditer(text) if each[1] == "define")
    text = _DIRECTIVE.sub(lambda directive: "" if directive[1] == "define" else directive[0], text)
    start = opened = depth = 0
    head = ""
    scope: tuple[str, ...] = ()
    for match in _DELIMITER.finditer(text):
        mark = match[0]
        if depth:
            depth += (mark == "{") - (mark == "}")
            if depth:
                continue
            body, start = text[opened : match.end()], match.end()
            if enum := _ENUM.search(head):
                yield from _enumerators((*scope, enum[1] or ""), body[1:-1])
            elif named := _VARIABLE.match(head) or _FUNCTION.search(head):
                yield Definition(scope, named[1], head + body)
        elif mark in ("{", "}", ";"):
            head, start = _ACCESS.sub("", _DIRECTIVE.sub("", text[start : match.start()])), match.end()
            if mark == "}":
                scope = scope[:-1]
            elif mark == ";":
                # A function declaration is recorded if it has default arguments.
                if "=" in head and (named := _VARIABLE.match(head) or _FUNCTION.search(head)):
                    yield Definition(scope, named[1], head)
            elif (inner := _SCOPE.search(head)) and not _ENUM.search(head):
                scope += (inner[1],)
            else:
                opened, depth = match.start(), 1


class Definitions:
    def __init__(self, sources: Iterable[bytes]) -> None:
        self.by_name: dict[str, list[Definition]] = defaultdict(list)
        self._classes: set[str] = set()
        for source in map(without_comments, sources):
            self._classes.update(_CLASS.findall(source))
            for definition in _scan(source):
                self.by_name[definition.name].append(definition)
        self.by_name = dict(self.by_name)
        self._uses = functools.cache(self._find_uses)
        self.hash_of = functools.cache(self._hash)

    def _find_uses(self, name: str) -> list[str]:
        """Return the defined names that `name`'s definitions mention, other than those of classes."""
        mentioned = dict.fromkeys(word for each in self.by_name[name] for word in each.words)
        return [word for word in mentioned if word in self.by_name and word not in self._classes]

    def _hash(self, name: str) -> str:
        """Hash a name's definitions, ignoring comments and spacing. Return "" if there are none."""
        texts = sorted(" ".join(each.words) for each in self.by_name.get(name, ()))
        return digest(*texts)[:12] if texts else ""

    def reached_from(self, root: str) -> list[str]:
        """The name, and all that its definitions use directly or through others, nearest first."""
        reached, seen = [root], {root}
        for name in reached:
            new = [word for word in self._uses(name) if word not in seen] if name in self.by_name else []
            reached += new
            seen.update(new)
        return reached
