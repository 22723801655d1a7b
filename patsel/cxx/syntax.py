"""Parses C++ with tree-sitter, which doesn't know which names are types or templates.

It may read `a < b && c > (d)` as a template call, and `(a) & b` as a cast. So `_disambiguate` rewrites the
tokens to have only one reading. The `Syntax` nodes carry the original tokens.
"""

import functools
import re
import sys
from bisect import bisect_left
from itertools import accumulate

import tree_sitter
import tree_sitter_cpp
from msgspec import Struct

from patsel.cxx.lexical import SPLICE
from patsel.cxx.names import CLASSES, TEMPLATES, is_type
from patsel.cxx.values import Untranslatable

MAX_TOKENS = 20_000
MAX_DEPTH = 160

_TOKEN = re.compile(
    r"""(?://[^\n]* | /\*.*?\*/ | \s+ | LLVM_FALLTHROUGH\b
        | \[\[(?:fallthrough|maybe_unused|likely|unlikely)\]\])
      | ( "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])+' | \.?\d(?:[eEpP][+-]|'?\w|\.)*
        | (?:u8|[uUL])?R" | \w+
        | <<=? | >>=? | -> | :: | \+\+ | -- | && | \|\| | /\* | [-+*/%&|^<>=!]= | . )""",
    re.VERBOSE | re.DOTALL,
)
_SPELLED_OUT = {"and": "&&", "or": "||", "not": "!", "xor": "^", "not_eq": "!=", "compl": "~"}
_TEMPLATE_CALL = re.compile(r"< \w+( (::|,) \w+)* > \(")


class Syntax(Struct, frozen=True, eq=False):
    kind: str
    words: tuple[str, ...]
    children: tuple["Syntax", ...]
    fields: dict[str, "Syntax"]
    text: str  # The words, with no spaces.
    line: int

    @property
    def quoted(self) -> str:
        return _quote(self.words)

    def __getitem__(self, field: str) -> "Syntax":
        try:
            return self.fields[field]
        except KeyError:
            raise self.unsupported() from None

    def unsupported(self) -> Untranslatable:
        return Untranslatable(f"unsupported {self.kind.replace('_', ' ')} {self.quoted}")


def _quote(words: tuple[str, ...]) -> str:
    text = re.sub(r"(?<=\W) | (?=\W)", "", " ".join(words[:40]))
    return f"`{text}`" if len(text) <= 60 else f"`{text[:57]}...`"


@functools.lru_cache(maxsize=4096)
def parse_body(code: str) -> Syntax:
    """Parse statements as one block."""
    unit = _parse(*_tokens(f"void f() {{{code}\n}}", 0))
    if [child.kind for child in unit.children] != ["function_definition"]:
        raise Untranslatable("malformed C++: unbalanced braces")
    return unit.children[0]["body"]


def parse_expression(code: str) -> Syntax:
    statements = parse_body(f"return ({code}\n);").children
    if len(statements) != 1:
        raise Untranslatable("malformed C++: expected one expression")
    return statements[0].children[0]


def parse_definitions(code: str, line: int) -> Syntax:
    return _parse(*_tokens(code, line))


@functools.lru_cache(maxsize=4096)
def declared_names(function: str) -> tuple[str, ...]:
    """The parameters and local variables of any function, however much of it patsel can execute."""
    names, waiting = [], [parser().parse(function.encode()).root_node]
    while waiting:
        node = waiting.pop()
        waiting += reversed(node.children)
        declared = node.children_by_field_name("declarator") if node.type != "function_declarator" else []
        if node.type in ("reference_declarator", "structured_binding_declarator"):
            declared = node.named_children
        elif node.type == "function_declarator" and node.parent and node.parent.type == "declaration":
            declared = node.named_children  # As in `SDLoc DL(N);`
        names += [each.text.decode() for each in declared if each.type == "identifier" and each.text]
    return tuple(dict.fromkeys(names))


def words_of(code: str) -> list[str]:
    return _tokens(code, 0)[0]


def _tokens(code: str, line: int) -> tuple[list[str], list[int]]:
    """The tokens, and the line of each, given that of the first."""
    tokens: list[str] = []
    lines = []
    for match in _TOKEN.finditer(SPLICE.sub("", code)):
        token = match[1]
        if token is None:
            line += match[0].count("\n")
            continue
        if token in ("#", "\\", "/*", '"', "'", "\0") or not token.isascii():
            raise Untranslatable(f"malformed or unsupported C++: stray {token[:20]!a}")
        if token[-1] == '"' != token[0]:
            raise Untranslatable("unsupported raw string")
        if len(tokens) == MAX_TOKENS:
            raise Untranslatable(f"the C++ is longer than {MAX_TOKENS} tokens")
        tokens.append(_SPELLED_OUT.get(token, token))
        lines.append(line)
    return tokens, lines


def _disambiguate(tokens: list[str]) -> list[tuple[str, str, int]]:
    """Return each token to give to tree-sitter, with the original token and its index."""
    out: list[tuple[str, str, int]] = []
    brackets: list[str] = []
    closed_template = False
    for index, token in enumerate(tokens):
        previous = tokens[index - 1] if index else ""
        callee = closed_template or (previous.isidentifier() and previous not in ("return", "else", "case"))
        callee |= previous == "]"  # A lambda's parameters.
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
            if (
                token == "("
                and callee
                and brackets[-1:] == ["{"]
                and _is_constructed(tokens[index - 3 : index])
            ):
                # `APInt a(b, c);` would be read as the declaration of a function.
                out += [("=", "=", index), (tokens[index - 2], tokens[index - 2], index)]
            brackets.append(token)
        elif token in (")", "]", "}") and brackets:
            brackets.pop()
        if len(brackets) > MAX_DEPTH:
            raise Untranslatable(f"the C++ nests deeper than {MAX_DEPTH} levels")
        out.append((seen, token, index))
        if token == "(" and not callee and not _starts_cast(tokens[index + 1 : index + 12]):
            out += [("0", "", index), (",", "", index)]  # `(0, x)` can't be read as a cast.
    return out


def _is_constructed(tokens: list[str]) -> bool:
    """Whether these three, before a parenthesis, end in a class and the name of a variable."""
    if len(tokens) < 3 or not tokens[2].isidentifier():
        return False
    return tokens[1] in CLASSES or (tokens[0] in ("{", "}", ";") and tokens[1][:1].isupper())


def _starts_cast(tokens: list[str]) -> bool:
    if ")" not in tokens:
        return False
    inside, after = tokens[: tokens.index(")")], tokens[tokens.index(")") + 1 :]
    # A name can directly follow parentheses only if they hold a type.
    is_named = (
        all(word == "::" or word.isidentifier() for word in inside) and after and after[0].isidentifier()
    )
    return not inside or bool(is_named) or is_type(inside)


@functools.cache
def parser() -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))


def _parse(tokens: list[str], lines: list[int]) -> Syntax:
    pairs = _disambiguate(tokens)
    written = [token for _, token, _ in pairs]
    starts = list(accumulate((len(seen) + 1 for seen, _, _ in pairs), initial=0))
    originals = tuple(filter(None, written))
    counts = [*accumulate(map(bool, written), initial=0), len(originals)]  # Of those before each token.
    root = parser().parse(" ".join(seen for seen, _, _ in pairs).encode()).root_node

    def words(start: int, end: int) -> tuple[str, ...]:
        return originals[counts[bisect_left(starts, start)] : counts[bisect_left(starts, end)]]

    def convert(node: tree_sitter.Node, depth: int) -> Syntax:
        if depth > MAX_DEPTH:
            raise Untranslatable(f"the C++ nests deeper than {MAX_DEPTH} levels")
        kind, first = node.type, bisect_left(starts, start := node.start_byte)
        if kind == "comma_expression" and not written[first]:
            return convert(node.children[-1], depth)
        children, fields = [], {}
        for index, child in enumerate(node.children):
            if field := node.field_name_for_child(index):
                fields[sys.intern(field)] = convert(child, depth + 1)
            if child.is_named:
                children.append(fields[field] if field else convert(child, depth + 1))
        own, line = words(start, node.end_byte), lines[pairs[min(first, len(pairs) - 1)][2]]
        return Syntax(sys.intern(kind), own, tuple(children), fields, sys.intern("".join(own)), line)

    if not root.has_error:
        return convert(root, 0)
    fault = root
    while not fault.is_error and (inner := next((c for c in fault.children if c.has_error), None)):
        fault = inner
    what = f"missing `{fault.type}`" if fault.is_missing else "syntax error"
    near = words(max(fault.start_byte - 20, 0), fault.end_byte + 20)
    raise Untranslatable(f"malformed C++: {what} near {_quote(near)}")
