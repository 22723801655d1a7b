"""Finds what a C++ file defines, by regular expressions and brace matching. Bodies are parsed when called."""

import functools
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from msgspec import Struct

from patsel.cxx.lexical import BRACE, LITERAL, MAX_NESTING, blank, code_of, error_at
from patsel.diagnostics import InputError

MAX_DECLARATIONS = 200_000

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)[ \t]*(\w*)(.*)", re.MULTILINE)
_DELIMITER = re.compile(rf"{BRACE.pattern}|;")
_IN_LIST = re.compile(rf"{LITERAL}|[(){{}},]")
_WORD = re.compile(rf"{LITERAL}|\w+|->|::|&&|\|\||<<|>>|[-+<>=!]=|\+\+|--|\S")
_PARENTHESES = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
# Access specifiers, attributes, and macro calls that no semicolon ends. A macro before a sign is a value.
_NOISE = re.compile(
    rf"\b(?:public|protected|private)\s*:(?!:)|\[\[(?!\[)(?:(?!\[\[).)*?\]\]"
    rf"|\bLLVM_\w++(?:{_PARENTHESES})?+(?!\s*[-+])"
    rf"|^[A-Z][A-Z0-9]*_[A-Z0-9_]+ ?{_PARENTHESES}[ \t]*$",
    re.MULTILINE,
)
# A constructor's head, up to its list of initializers.
_INITIALIZERS = re.compile(r"[^?]*?\)\s*+(?:noexcept\s*+)?:(?!:)")
_NAMESPACE = re.compile(r"\b(?:namespace|extern)\b\s*+([\w:]*+)[^()=]*+$")
_CLASS = re.compile(r"\b(?:class|struct|union)\b\s*+([\w:]*+)[^()=]*+$")
_ENUM = re.compile(r"\benum\b\s*+(class\b|struct\b)?\s*+(\w*+)\s*+(?::([^()=]*+))?$")
_FUNCTION = re.compile(r"\b((?:\w++\s*+::\s*+)*)\b(?!__attribute__|decltype)(\w+)\s*\(")
# The type is empty after the body of a class, as in `} Table[] =`.
_VARIABLE = re.compile(
    r"([^()=]*?[\s*&>]|(?=.*=))((?:\w+::)*)(\w+)\s*(?:\[[^]]*\]\s*)*(?::\s*\d+\s*)?(?:=|$)"
)
_INITIALIZED = re.compile(r"[\s*&]*(\w+)\s*(?:\[[^]]*\]\s*)*[={]")
_ALIAS = re.compile(r"\s*(?:using\s+(\w+)\s*=(.*)|typedef\s+([^()]*?)\b(\w++)\s*$)", re.DOTALL)
_USING = re.compile(r"\s*using\s+(namespace\s+)?([\w:\s]+)$")
_DEFINES_NOTHING = re.compile(r"\s*(?:using|friend|class|struct|enum|static_assert)\b")
_OPERATOR = re.compile(r"(?!\s*using)[^(]*\boperator\b")
OPERATOR = "operator"  # The name of every overloaded operator.
_TEMPLATE = re.compile(r"\s*template\s*<(?:[^<>]|<[^<>]*>)*>")

USING = "using"
_UNCLOSED = "this `{` is never closed"


class Sort(Enum):
    FUNCTION = auto()
    PROTOTYPE = auto()
    VARIABLE = auto()
    ENUMERATOR = auto()
    ENUM = auto()
    CLASS = auto()
    ALIAS = auto()
    MACRO = auto()
    USING = auto()  # Its name is `USING`, and its value the namespace with `::` after it, or the name.


class Definition(Struct, frozen=True, eq=False, dict=True):
    sort: Sort
    scope: tuple[str, ...]  # The named namespaces and classes around it, other than `llvm`.
    name: str
    text: str  # With no comments. Only the head of a class.
    file: str = ""
    line: int = 0
    # The expression of an enumerator or a macro, the type behind an alias or an enum, or a variable's type.
    value: str = ""
    enum: "Definition | None" = None  # An enumerator's.
    conditions: str = ""  # The `#if` lines around it. They aren't evaluated, but an edit to one counts.
    offset: int = 0  # It orders the definitions of one file.

    @property
    def qualified(self) -> str:
        return "::".join((*self.scope, self.name))

    @functools.cached_property
    def words(self) -> list[str]:
        return words_in(f"{self.text} {self.conditions}")


@dataclass(frozen=True, eq=False)
class SourceFile:
    includes: tuple[str, ...]
    by_name: Mapping[str, list[Definition]]


def words_in(code: str) -> list[str]:
    return _WORD.findall(code)


@functools.lru_cache(maxsize=256)
def scan(file: str, source: bytes) -> SourceFile:
    """Raises `InputError` if the file is damaged, since its definitions would be misread."""
    text = code_of(file, source)
    found: dict[str, list[Definition]] = defaultdict(list)
    includes, conditions = [], _Conditions()
    for each in _DIRECTIVE.finditer(text):
        conditions.follow(text, each)
        if each[1] == "include":
            includes.append(each[3].strip(' \t"<>'))
        elif each[1] == "define":
            macro = Definition(
                Sort.MACRO, (), each[2], each[2] + each[3], file, value=each[3], conditions=conditions.last
            )
            found[each[2]].append(macro)
    if found:
        text = _DIRECTIVE.sub(lambda each: blank(each) if each[1] == "define" else each[0], text)
    for definition in _Scanner(file, text, conditions).definitions():
        found[definition.name].append(definition)
    return SourceFile(tuple(includes), dict(found))


@functools.lru_cache(maxsize=1024)
def _parts(qualifier: str) -> tuple[str, ...]:
    return tuple(part for part in re.findall(r"\w+", qualifier) if part != "llvm")


def _unnamed(head: str) -> str:
    """A union with no name is listed by its keyword, so that the class around it isn't taken as plain."""
    return "union" * (head.split() == ["union"])


class _Conditions:
    """The conditional directives that are open at each line, other than a header's guard."""

    def __init__(self) -> None:
        self._open: list[str] = []
        self._lines, self._texts = [0], [""]
        self._line, self._counted = 1, 0

    @property
    def last(self) -> str:
        return self._texts[-1]

    def at(self, line: int) -> str:
        return self._texts[bisect_right(self._lines, line) - 1]

    def between(self, first: int, last: int) -> str:
        """What the directives between these lines change the conditions to, or "" if there are none."""
        texts = self._texts[bisect_right(self._lines, first) : bisect_right(self._lines, last)]
        return "".join(f" #{each}" for each in texts)

    def follow(self, text: str, directive: re.Match[str]) -> None:
        kind = directive[1]
        if kind.startswith("if"):
            is_guard = kind == "ifndef" and len(self._lines) == 1 and not text[: directive.start()].strip()
            self._open.append("" if is_guard else directive[0])
        elif kind.startswith("el") and self._open:
            self._open[-1] += f" {directive[0]}"
        elif kind == "endif" and self._open:
            self._open.pop()
        else:
            return
        self._line += text.count("\n", self._counted, directive.start())
        self._counted = directive.start()
        self._lines.append(self._line)
        self._texts.append(" ".join(filter(None, self._open)))


class _Scanner:
    def __init__(self, file: str, text: str, conditions: _Conditions) -> None:
        self._file, self._text, self._conditions = file, text, conditions
        self._scopes: list[tuple[str, ...]] = [()]
        self._line, self._counted = 1, 0

    def definitions(self) -> Iterator[Definition]:
        """Yield the definitions that are outside all function bodies."""
        text, start, at, count = self._text, 0, 0, 0
        resumed = parentheses = 0  # Where the head goes on after an argument, and how many it has left open.
        lists_members = False
        opened: list[int] = []  # The braces of the namespaces and classes.
        while match := _DELIMITER.search(text, at):
            mark, at = match[0], match.end()
            if mark not in ("{", "}", ";"):
                continue
            if (count := count + 1) > MAX_DECLARATIONS:
                raise self._error(at, f"a C++ file may have at most {MAX_DECLARATIONS:,} declarations")
            head = _without_noise(text[resumed : match.start()])
            parentheses += _open_parentheses(head) if mark == "{" else 0
            lists_members = mark == "{" and (lists_members or bool(_INITIALIZERS.match(head)))
            # The block may be an argument, such as `{}` or a lambda, or a member's, as in `P() : A{1} {}`.
            if mark == "{" and (parentheses > 0 or (lists_members and _ends_in_name(head))):
                resumed = at = self._end_of_block(match.start())
                continue
            lists_members = False
            if resumed > start:
                head = _without_noise(text[start : match.start()])
            self._line += text.count("\n", self._counted, match.start())
            self._counted, start, resumed, parentheses = match.start(), at, at, 0
            if mark == "}":
                if not opened:
                    raise self._error(at, "this `}` closes nothing")
                del self._scopes[-1], opened[-1]
            elif mark == ";":
                yield from self._declared(head, "")
            elif inner := _opened_scope(head):
                if inner.re is _CLASS and (names := _parts(inner[1] or _unnamed(head))):
                    yield self._made(Sort.CLASS, "::".join(names[:-1]), names[-1], head)
                self._scopes.append(self._scopes[-1] + _parts(inner[1]))
                opened.append(at)
                if len(opened) > MAX_NESTING:
                    raise self._error(at, f"namespaces and classes nest more than {MAX_NESTING} deep")
            else:
                start = resumed = at = self._end_of_block(match.start(), _is_variable(head))
                yield from self._with_body(head, text[match.start() : at])
        if opened:
            raise self._error(opened[-1], _UNCLOSED)

    def _error(self, offset: int, message: str) -> InputError:
        return error_at(self._file, self._text, offset, message)

    def _end_of_block(self, opened: int, is_initializer: bool = False) -> int:
        """An initializer goes on to its semicolon, as in `uint64_t{1} << 32;`."""
        depth = 0
        for match in (_DELIMITER if is_initializer else BRACE).finditer(self._text, opened):
            depth += (match[0] == "{") - (match[0] == "}")
            if not depth and match[0] == (";" if is_initializer else "}"):
                return match.start() if is_initializer else match.end()
        raise self._error(opened, _UNCLOSED)

    def _made(
        self, sort: Sort, qualifier: str, name: str, head: str, body: str = "", value: str = ""
    ) -> Definition:
        line = self._line - head.count("\n")
        # A condition inside the head stays in the text, which then can't be parsed.
        inner = self._conditions.between(line, self._line) if sort is not Sort.CLASS else ""
        return Definition(
            sort,
            self._scopes[-1] + _parts(qualifier),
            name,
            head + inner + body,
            self._file,
            line,
            value,
            conditions=self._conditions.at(line),
            offset=self._counted,
        )

    def _with_body(self, head: str, body: str) -> Iterator[Definition]:
        if enum := _ENUM.search(head):
            whole = self._made(Sort.ENUM, "", enum[2], head, body, enum[3] or ("int" if enum[1] else ""))
            yield whole
            yield from _enumerators(whole, is_scoped=bool(enum[1]))
        else:
            yield from self._declared(head, body)

    def _declared(self, head: str, body: str) -> Iterator[Definition]:
        template = _TEMPLATE.match(head)
        rest = head[template.end() :] if template else head
        if template and not template[0].partition("<")[2][:-1].strip():  # A specialization, as in `f<3>(`.
            rest = re.sub(r"<[^()]*>\s*(?=\()", "", rest, count=1)
        if alias := _ALIAS.match(rest):
            yield self._made(Sort.ALIAS, "", alias[1] or alias[4], head, value=alias[2] or alias[3])
        elif (using := _USING.match(rest)) and (named := _parts(using[2])):
            yield self._made(Sort.USING, "", USING, head, value="::".join(named) + "::" * bool(using[1]))
        elif _OPERATOR.match(rest):
            yield self._made(Sort.FUNCTION if body else Sort.PROTOTYPE, "", OPERATOR, head, body)
        elif _DEFINES_NOTHING.match(rest):
            return
        elif variable := _VARIABLE.match(rest):
            yield self._made(Sort.VARIABLE, variable[2], variable[3], head, body, variable[1])
            for other in filter(None, map(_INITIALIZED.match, [*_items(rest + body)][1:])):
                yield self._made(Sort.VARIABLE, "", other[1], head, body, variable[1])
        elif function := _FUNCTION.search(rest):
            yield self._made(Sort.FUNCTION if body else Sort.PROTOTYPE, function[1], function[2], head, body)


def _opened_scope(head: str) -> re.Match[str] | None:
    """The namespace or the class that a `{` after this head opens."""
    start = max(map(head.rfind, "()=")) + 1  # No match starts earlier, and to try there takes quadratic time.
    if _ENUM.search(head, start):
        return None
    return _NAMESPACE.search(head, start) or _CLASS.search(head, start)


def _is_variable(head: str) -> bool:
    return bool(_VARIABLE.match(head)) and not re.search(r"\b(enum|operator|template)\b", head)


def _ends_in_name(head: str) -> bool:
    return (last := head.rstrip()[-1:]).isalnum() or last in ("_", ">")


def _without_noise(head: str) -> str:
    head = _DIRECTIVE.sub(blank, head) if "#" in head else head
    declarator, equals, initializer = head.partition("=")
    if equals and _is_variable(declarator := _NOISE.sub(blank, declarator).lstrip() + equals):
        return declarator + initializer  # A macro there is a value.
    return _NOISE.sub(blank, head).lstrip()


def _open_parentheses(head: str) -> int:
    marks = _IN_LIST.findall(head) if "'" in head or '"' in head else head
    return marks.count("(") - marks.count(")")


def _items(listed: str) -> Iterator[str]:
    """Splits at each comma that is outside parentheses and braces."""
    depth = start = 0
    for mark in _IN_LIST.finditer(listed):
        depth += (mark[0] in "({") - (mark[0] in ")}")
        if mark[0] == "," and not depth:
            yield listed[start : mark.start()]
            start = mark.end()
    yield listed[start:]


def _enumerators(enum: Definition, is_scoped: bool) -> Iterator[Definition]:
    """Yield each enumerator with an explicit value, so that its text changes only if its value can."""
    scope = (*enum.scope, enum.name) if is_scoped else enum.scope
    implied = "0"
    for item in _items(enum.text[enum.text.index("{") + 1 : -1]):
        if match := re.match(r"(?:\s|#.*)*+(\w+)\s*(?:=((?s:.*)))?", item):
            # An `#include` or a macro may add enumerators, and an `#if` may drop some.
            value = match[2] or (implied if item.strip() == match[1] else "")
            text = f"{enum.value} {match[1]} = {value or f'{implied} {item}'}"
            yield Definition(
                Sort.ENUMERATOR, scope, match[1], text, enum.file, enum.line, value, enum, enum.conditions
            )
            implied = f"{match[1]} + 1"
        else:
            implied = ""
