"""Parses the pseudocode into tuples, each headed by its kind."""

import functools
import re

_TOKEN = re.compile(
    r"\s+|//.*|(\d+'(?:BF|[UIFB])\b|(?:\d+')?(?:0x[0-9a-fA-F]+|\d+\.\d+F?|\d+)(?:U?LL|U)?"
    r"|\w+|\*\*|<<|>>|<=|>=|==|!=|<>|&&|\|\||\+=|-=|\+:|\S)"
)
_LEVELS = ("||", "&&", "|", "^", "&", "== != <>", "< <= > >=", "<< >>", "+ -", "* /", "**")
_BINDING = {op: level for level, ops in enumerate(_LEVELS) for op in ops.split()}
_ENDS = ("elsif", "else", "endif", "endfor", ")", "")


@functools.cache
def parse(text):
    parser = _Parser([token for token in _TOKEN.findall(text) if token])
    block = parser.block()
    parser.expect("")
    return block


class _Parser:
    def __init__(self, tokens):
        self._tokens = ["", "", *reversed(tokens)]

    @property
    def next(self):
        return self._tokens[-1]

    def take(self):
        return self._tokens.pop()

    def accept(self, token):
        return self.next == token and self.take() == token

    def expect(self, token):
        if not self.accept(token):
            raise SyntaxError(f"expected `{token}`, not `{self.next}`")

    def until(self, closer):
        found = self.expression()
        self.expect(closer)
        return found

    def listed(self, closer):
        items = [self.expression()]
        while self.accept(","):
            items.append(self.expression())
        self.expect(closer)
        return items

    def block(self):
        statements = []
        while self.next not in _ENDS:
            if not self.accept(";"):
                statements.append(self.statement())
        return statements

    def statement(self):
        if self.accept("declare"):
            name, _, _ = self.take(), self.expect(":"), self.take()
            return "declare", name, self.accept("[") and self.until("]")
        if self.accept("if"):
            arms = [(self.until("then"), self.block())]
            while self.accept("elsif"):
                arms.append((self.until("then"), self.block()))
            otherwise = self.block() if self.accept("else") else []
            self.expect("endif")
            return "if", arms, otherwise
        if self.accept("for"):
            name, _ = self.take(), self.expect("in")
            loop = "for", name, self.until(":"), self.until("do"), self.block()
            self.expect("endfor")
            return loop
        if self.accept("break"):
            return ("break",)
        # A function's body may also be a bare expression.
        value = self.accept("return"), self.expression()
        if self.next not in ("=", "+=", "-="):
            return "return", value[1]
        op, right = self.take(), self.expression()
        return "assign", value[1], right if op == "=" else ("binary", op[0], value[1], right)

    def expression(self):
        test = self.binary(0)
        return ("choose", test, self.until(":"), self.expression()) if self.accept("?") else test

    def binary(self, level):
        left = self.unary()
        while _BINDING.get(self.next, -1) >= level:
            op = self.take()
            left = "binary", op, left, self.binary(_BINDING[op] + 1)
        return left

    def unary(self):
        if self.next in ("-", "+", "~", "!"):
            return "unary", self.take(), self.unary()
        value = self.primary()
        while True:
            if self.accept("."):
                value = "field", value, self.take()
            elif self.accept("["):
                first = self.expression()
                if self.accept("]"):
                    value = "index", value, first
                else:
                    kind = {":": "slice", "+:": "run"}[self.take()]
                    value = kind, value, first, self.until("]")
            else:
                return value

    def primary(self):
        token = self.take()
        if token == "(":
            return self.until(")")
        if token == "{":
            return "join", self.listed("}")
        if token == "lambda":
            self.expect("(")
            names = [name for _, name in self.listed(")")]
            self.expect("(")
            function = "function", names, self.block()
            self.expect(")")
            return function
        if cast := re.fullmatch(r"(\d+)'([A-Z]+)", token):
            self.expect("(")
            return "cast", f"{cast[2].lower()}{cast[1]}", self.until(")")
        if token[:1].isdigit():
            return _literal(token)
        if not token.isidentifier():
            raise SyntaxError(f"unexpected `{token}`")
        return ("call", token, self.listed(")")) if self.accept("(") else ("name", token)


def _literal(token):
    width, _, digits = token.rpartition("'")
    if "." in digits:
        return "real", digits.rstrip("F"), f"f{width or (32 if digits.endswith('F') else 64)}"
    return "integer", int(digits.rstrip("UL"), 0), int(width or (64 if digits.endswith("LL") else 32))
