"""Decision trees and their guards as C++ functions."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from patsel.codegen.cpp_leaves import CppLeafWriter
from patsel.codegen.dialect import Definition, Scope, SwitchCases, indented
from patsel.codegen.expressions import CPP, Assignment, bare, lower, number
from patsel.codegen.shortcuts import by_divergence
from patsel.codegen.text import Identifiers
from patsel.codegen.writer import guard_cost
from patsel.dag import model
from patsel.dag.vocabulary import SYMBOL_TYPE
from patsel.matcher import Matcher
from patsel.matcher.plan import (
    Callback,
    Outcome,
    Path,
    Test,
)
from patsel.terms import Term

_INDENT = "  "
_LARGE_GUARD = 12  # In terms.
_WRAPPER = textwrap.TextWrapper(
    110, subsequent_indent=_INDENT * 2, break_long_words=False, break_on_hyphens=False
)
_PREFIXES = {
    "opcode": "op_",
    "type": "vt_",
    "symbol": "sym_",
    "instruction": "inst_",
    "callback": "cb_",
    "question": "ask_",
}
# The C++ runtime refers to these opcodes by these names, whether or not the rules' files define them.
_OPCODES = {
    model.ARG: "arg",
    model.TARGET_CONSTANT: "timm",
    model.CONSTANT: "imm",
    model.FLOAT_CONSTANT: "fpimm",
    "ISD::CONDCODE": "cond",
    "ISD::VALUETYPE": "vt",
    "ISD::AssertZext": "assertzext",
    "ISD::AssertSext": "assertsext",
}


class CppWriter(CppLeafWriter):
    syntax = CPP
    end, null, negation, disjunction = ";", "nullptr", "!", "||"
    binding = "{function}({arguments}, {variable})"
    assignment = "const auto {} = {};"
    operand_count = "{}.count"
    found = "&{}"
    can_fold = "s.can_fold(n, {})"
    constant = "s.fixed({})"
    answer = "s.answer({})"

    def __init__(self, matcher: Matcher, callbacks: Sequence[Callback]) -> None:
        super().__init__(matcher)
        self.enums = {kind: Identifiers(prefix) for kind, prefix in _PREFIXES.items()}
        vocabulary = matcher.vocabulary
        symbols = [*sorted(vocabulary.condition_codes), *vocabulary.types]
        known = {
            "opcode": [*_OPCODES, *(signature.opcode for signature in vocabulary.operators.values())],
            "type": [SYMBOL_TYPE, *vocabulary.types],
            "symbol": [*symbols, *matcher.bridges, *matcher.selection.settings],
            "instruction": ["COPY"],
            "callback": [callback.name for callback in callbacks],
            "question": sorted(next(iter(matcher.selection.processors.values()), ())),
        }
        for kind, names in known.items():
            self.enums[kind].of("", "none")
            for name in names:
                self.name(kind, name)
        self._predefined = {kind: len(names.given) for kind, names in self.enums.items()}
        self.predicates: set[str] = set()  # The guards that depend only on the subtarget.

    def enumerators(self, kind: str) -> dict[str, str]:
        """Each name's identifier: the predefined ones in their order, then the others sorted."""
        given, count = [*self.enums[kind].given.items()], self._predefined[kind]
        return dict(given[:count] + sorted(given[count:]))

    def name(self, kind: str, text: str) -> str:
        if kind == "flag":
            return f"flag_{text}" if text in model.FLAGS else "0"
        hint = (_OPCODES.get(text) or self.matcher.op_names.get(text)) if kind == "opcode" else None
        return self.enums[kind].of(text, hint)

    def place(self, path: Path, scope: Scope, keep: bool = False) -> str:
        if path in scope:
            return self.variable(path) if path else "n"
        return f"{self.place(path[:-1], scope)}[{path[-1]}]"

    def integer(self, value: int) -> str:
        if value == -(1 << 63):
            return "INT64_MIN"
        return number(value) if abs(value) < 1 << 31 else f"{number(value)}ll"

    def listed(self, items: Sequence[str]) -> str:
        return f"{{{', '.join(items)}}}"

    def spread(self, items: Sequence[str]) -> Sequence[str]:
        return [self.listed(items)]

    def attempt(self, function: str, bound: Sequence[Path]) -> list[str]:
        arguments = self.arguments(bound, *["out"] * self._open[-1].gives_outputs)
        return [f"if (auto* found = {function}({arguments})) return found;"]

    def branch(self, conditions: Sequence[str], then: list[str], otherwise: list[str]) -> list[str]:
        rows = [conditions[0] if len(conditions) > 1 else bare(conditions[0])]
        for condition in conditions[1:]:
            if len(rows[-1]) + len(condition) < 80:
                rows[-1] += f" && {condition}"
            else:
                rows[-1:] = [f"{rows[-1]} &&", f"    {condition}"]
        rows = [line for row in rows for line in row.replace("\n", "\n    ").split("\n")]
        rows[0] = f"if ({rows[0]}"
        rows[-1] += ") {"
        rest = ["} else {", *indented(otherwise, _INDENT)] if otherwise else []
        return [*rows, *indented(then, _INDENT), *rest, "}"]

    def switch(self, test: Test, subject: str, cases: SwitchCases, scope: Scope) -> list[str]:
        lines = [f"switch ({subject}) {{"]
        for outcomes, block in cases:
            lines += [f"case {self.outcome(test, outcome)}:" for outcome in outcomes]
            body = self.case(block, scope)
            lines += indented(body if body[-1].startswith("return") else [*body, "break;"], _INDENT)
        return [*lines, "default:", f"{_INDENT}break;", "}"]

    def guards(self, steps: Sequence[tuple[Test, Outcome]], scope: Scope) -> list[str]:
        """Large guards aren't called where divergence alone decides them."""
        calls = super().guards(steps, scope)
        large = sum(guard_cost(test) <= _LARGE_GUARD for test, _ in steps)
        if large == len(steps):
            return calls
        possible, certain, paths = by_divergence(tuple(steps[large:]), tuple(steps[:large]))
        places = [self.place(path, scope) for path in paths]
        assignments, texts = lower([possible, certain], CPP, lambda each: self._fact(each, places))
        if assignments:
            return calls
        exact = calls[large:]
        if not certain.is_const:
            joined = " &&\n  ".join(exact)
            exact = [f"({texts[1]} ||\n {f'({joined})' if len(exact) > 1 else joined})"]
        return [*calls[:large], *texts[:1] * (not possible.is_const), *exact]

    def tree_function(self, function: Definition, bound: Sequence[Path], body: list[str]) -> None:
        result, out = ("Outputs", ", Outputs& out") if function.gives_outputs else ("Node", "")
        parameters = f"Selector& s, Node& n{out}{self._parameters(bound)}"
        function.head = f"{'DEEP ' * function.is_deep}{result}* {function.name}({parameters})"
        local = (self.variable(path) for path in function.bound if path not in bound)
        function.body = [f"Outputs {name};" for name in local] + body

    def call(self, function: str, term: Term, places: Sequence[str]) -> str:
        if places or term.width > 1:
            return super().call(function, term, places)
        self.predicates.add(function)
        return f"s.meets(tested_{function})"

    def statements(self, steps: Iterable[Assignment]) -> Iterator[str]:
        return (self.assignment.format(name, text) for name, text, _ in steps)

    def term_function(self, function: Definition, places: Sequence[str], width: int) -> None:
        parameters = "".join(f", const Node& {place}" for place in places)
        function.head = f"{'bool' if width == 1 else 'u64'} {function.name}(const Selector& s{parameters})"
        function.body = [row for line in function.body for row in _WRAPPER.wrap(line)]

    def transfer_parameter(self, term: Term) -> str:
        return f"in.{term.name.replace('_', '.')}"

    def transfer_function(self, function: Definition, results: list[str]) -> None:
        function.head = f"Known {function.name}(const Known::Inputs& in)"
        function.body += ["return {", *(f"{_INDENT * 2}{each}," for each in results), "};"]
