"""Parses C++ with tree-sitter, which doesn't know which names are types or templates.

It may read `a < b && c > (d)` as a template call, and `(a) & b` as a cast. So `_disambiguate` rewrites the
tokens to have only one reading. The `Syntax` nodes carry the original tokens.
"""

import functools
import re
from bisect import bisect_left
from itertools import accumulate

import tree_sitter
import tree_sitter_cpp
from msgspec import Struct

from patsel.cxx.names import CLASSES, TEMPLATES, is_type
from patsel.cxx.values import Untranslatable

MAX_TOKENS = 20_000
MAX_DEPTH = 160

_TOKEN = re.compile(
    r"""(?://[^\n]* | /\*.*?\*/ | \s+ | \[\[fallthrough\]\] | LLVM_FALLTHROUGH\b)
      | ( "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])+' | \.?\d(?:[eEpP][+-]|'?\w|\.)* | \w+
        | <<=? | >>=? | -> | :: | \+\+ | -- | && | \|\| | /\* | [-+*/%&|^<>=!]= | . )""",
    re.VERBOSE | re.DOTALL,
)
# Lines are joined before anything else, in comments too. Compilers allow spaces after the backslash.
_SPLICE = re.compile(r"\\[ \t\f\v]*\r?\n")
_SPELLED_OUT = {"and": "&&", "or": "||", "not": "!", "xor": "^", "not_eq": "!=", "compl": "~"}
_TEMPLATE_CALL = re.compile(r"< \w+( :: \w+)* > \(")


class Syntax(Struct, frozen=True, eq=False):
    kind: str
    words: tuple[str, ...]
    children: tuple["Syntax", ...]
    fields: dict[str, "Syntax"]

    @property
    def text(self) -> str:
        return "".join(self.words)

    @property
    def quoted(self) -> str:
        return _quote(self.words)

    def __getitem__(self, field: str) -> "Syntax":
        if field not in self.fields:
            raise self.unsupported()
        return self.fields[field]

    def unsupported(self) -> Untranslatable:
        return Untranslatable(f"unsupported {self.kind.replace('_', ' ')} {self.quoted}")


def _quote(words: tuple[str, ...]) -> str:
    text = re.sub(r"(?<=\W) | (?=\W)", "", " ".join(words[:40]))
    return f"`{text}`" if len(text) <= 60 else f"`{text[:57]}...`"


@functools.lru_cache(maxsize=4096)
def parse_body(code: str) -> Syntax:
    """Parse statements as one block."""
    unit = _parse(["void", "f", "(", ")", "{", *_tokens(code), "}"])
    if [child.kind for child in unit.children] != ["function_definition"]:
        raise Untranslatable("malformed C++: unbalanced braces")
    return unit.children[0]["body"]


def parse_expression(code: str) -> Syntax:
    statements = parse_body(f"return ({code}\n);").children
    if len(statements) != 1:
        raise Untranslatable("malformed C++: expected one expression")
    return statements[0].children[0]


def parse_definitions(code: str) -> Syntax:
    return _parse(_tokens(code))


def _tokens(code: str) -> list[str]:
    tokens: list[str] = []
    for match in _TOKEN.finditer(_SPLICE.sub("", code)):
        token = match[1]
        if token is None:
            continue
        if token in ("#", "\\", "/*", '"', "'", "\0") or not token.isascii():
            raise Untranslatable(f"malformed or unsupported C++: stray {token[:20]!a}")
        if len(tokens) == MAX_TOKENS:
            raise Untranslatable(f"the C++ is longer than {MAX_TOKENS} tokens")
        tokens.append(_SPELLED_OUT.get(token, token))
    return tokens


def _disambiguate(tokens: list[str]) -> list[tuple[str, str]]:
    """Return pairs of a token to give to tree-sitter and the original token."""
    out: list[tuple[str, str]] = []
    brackets: list[str] = []
    closed_template = False
    for index, token in enumerate(tokens):
        previous = tokens[index - 1] if index else ""
        callee = closed_template or (previous.isidentifier() and previous not in ("return", "else", "case"))
        closed_template = False
        seen = token
        if token == "<":
            ahead = " ".join(tokens[index : index + 12])
            if previous in TEMPLATES or previous == "template" or (callee and _TEMPLATE_CALL.match(ahead)):
                brackets.append(token)
            else:
                seen = "<="  # `<=` has the precedence of `<`, and can't be parsed as a template's bracket.
        elif token in (">", ">>") and brackets[-len(token) :] == ["<"] * len(token):
            del brackets[-len(token) :]
            closed_template = True
        elif token == ">":
            seen = ">="
        elif token in ("(", "[", "{"):
            if token == "(" and callee and tokens[index - 2] in CLASSES and brackets[-1:] == ["{"]:
                # `APInt a(b, c);` would be read as the declaration of a function.
                out += [("=", "="), (tokens[index - 2], tokens[index - 2])]
            brackets.append(token)
        elif token in (")", "]", "}") and brackets:
            brackets.pop()
        if len(brackets) > MAX_DEPTH:
            raise Untranslatable(f"the C++ nests deeper than {MAX_DEPTH} levels")
        out.append((seen, token))
        if token == "(" and not callee and not _starts_cast(tokens[index + 1 : index + 10]):
            out += [("0", ""), (",", "")]  # `(0, x)` can't be read as a cast.
    return out


def _starts_cast(tokens: list[str]) -> bool:
    return ")" in tokens and (tokens[0] == ")" or is_type(tokens[: tokens.index(")")]))


@functools.cache
def parser() -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))


def _parse(tokens: list[str]) -> Syntax:
    pairs = _disambiguate(tokens)
    written = [token for _, token in pairs]
    starts = list(accumulate((len(seen) + 1 for seen, _ in pairs), initial=0))
    root = parser().parse(" ".join(seen for seen, _ in pairs).encode()).root_node

    def words(start: int, end: int) -> tuple[str, ...]:
        return tuple(filter(None, written[bisect_left(starts, start) : bisect_left(starts, end)]))

    def convert(node: tree_sitter.Node, depth: int) -> Syntax:
        if depth > MAX_DEPTH:
            raise Untranslatable(f"the C++ nests deeper than {MAX_DEPTH} levels")
        if node.type == "comma_expression" and not written[bisect_left(starts, node.start_byte)]:
            return convert(node.children[-1], depth)
        children, fields = [], {}
        for index, child in enumerate(node.children):
            field = node.field_name_for_child(index)
            if field or child.is_named:
                converted = convert(child, depth + 1)
                if field:
                    fields[field] = converted
                if child.is_named:
                    children.append(converted)
        return Syntax(node.type, words(node.start_byte, node.end_byte), tuple(children), fields)

    if not root.has_error:
        return convert(root, 0)
    fault = root
    while not fault.is_error and (inner := next((c for c in fault.children if c.has_error), None)):
        fault = inner
    what = f"missing `{fault.type}`" if fault.is_missing else "syntax error"
    near = words(max(fault.start_byte - 20, 0), fault.end_byte + 20)
    raise Untranslatable(f"malformed C++: {what} near {_quote(near)}")
