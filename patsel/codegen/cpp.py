"""A matcher as a C++17 library, with an example program."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import TypeVar

from patsel.codegen.dialect import Cases, Function, Scope, indented, variable
from patsel.codegen.expressions import CPP, Step, bare, number
from patsel.codegen.text import Identifiers, render
from patsel.codegen.writer import Writer
from patsel.dag import model
from patsel.dag.vocabulary import DEMANDS, SYMBOL_TYPE
from patsel.diagnostics import InputError
from patsel.matcher import Matcher
from patsel.matcher.plan import Action, Callback, Choice, Computed, Input, Made, Path, Slot, Test
from patsel.matcher.selector import ANALYSIS_DEPTH
from patsel.matcher.tables import Layout, Traits
from patsel.matcher.tree import blocks
from patsel.terms import Term

_Item = TypeVar("_Item")

_INDENT = "  "
_LINES_IN_A_FILE = 12_000
_SHARED_FROM = 3
_PREFIXES = {
    "opcode": "op_",
    "type": "vt_",
    "symbol": "sym_",
    "instruction": "inst_",
    "callback": "cb_",
    "question": "ask_",
}
# The runtime names these, whatever the rules' files define.
_OPCODES = {
    model.ARG: "arg",
    model.CONSTANT: "imm",
    model.TARGET_CONSTANT: "timm",
    model.FLOAT_CONSTANT: "fpimm",
    "ISD::CONDCODE": "cond",
    "ISD::VALUETYPE": "vt",
    "ISD::AssertZext": "assertzext",
    "ISD::AssertSext": "assertsext",
}
_RESERVED = re.compile(
    "alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|char8_t|char16_t|char32_t|"
    "class|compl|concept|const|const_cast|consteval|constexpr|constinit|continue|co_await|co_return|co_yield|"
    "decltype|default|delete|do|double|dynamic_cast|else|enum|explicit|export|extern|false|float|for|friend|"
    "goto|if|inline|int|long|main|mutable|namespace|new|nlohmann|noexcept|not|not_eq|nullptr|operator|or|"
    "or_eq|private|protected|public|register|reinterpret_cast|requires|return|short|signed|sizeof|static|"
    "static_assert|static_cast|std|struct|switch|template|this|thread_local|throw|true|try|typedef|typeid|"
    "typename|union|unsigned|using|virtual|void|volatile|wchar_t|while|xor|xor_eq"
)


def cpp_files(matcher: Matcher, callbacks: Sequence[Callback], namespace: str) -> dict[str, str]:
    for word in namespace.split("::"):
        if not (word.isascii() and word.isidentifier()) or _RESERVED.fullmatch(word):
            raise InputError(f"`{namespace}` can't be the name of a C++ namespace")
    writer = _CppWriter(matcher, callbacks)
    writer.write()
    layouts = {"": Layout(0), "COPY": Layout(1)}
    layouts |= {name: matcher.tables.layouts[name] for name in writer.instructions}
    register_lists = _offsets(
        (r for each in layouts.values() for r in (each.implicit_defs, each.implicit_uses)), len
    )
    texts = _offsets(["", *layouts, *writer.rules.values()], lambda text: len(text.encode()) + 1)
    for register in chain.from_iterable(register_lists):
        writer.name("symbol", register)
    values = {
        "namespace": namespace,
        "writer": writer,
        "enums": {kind: names.given for kind, names in writer.enums.items()},
        "matcher": matcher,
        "types": matcher.vocabulary.types,
        "traits": {
            opcode: matcher.tables.traits.get(opcode, Traits()) for opcode in writer.enums["opcode"].given
        },
        "layouts": layouts,
        "callbacks": {callback.name: callback for callback in callbacks},
        "register_lists": register_lists,
        "texts": texts,
        "profiles": _numbered(each.constraints for each in matcher.vocabulary.operators.values()),
        "analysis_depth": ANALYSIS_DEPTH,
        "model": model,
        "demands": DEMANDS,
    }
    fixed = ("matcher.h", "rules.h", "selector.cpp", "emitter.cpp", "tables.cpp", "main.cpp")
    files = {name: render(f"cpp/{name}", **values) for name in fixed}
    for index, part in enumerate(_parts(list(writer.functions.values())), 1):
        defined = {function.name for function in part}
        called = [
            writer.functions[name] for function in part for name in function.calls if name not in defined
        ]
        elsewhere = [*{function.name: function for function in called}.values()]
        files[f"rules_{index}.cpp"] = render(
            "cpp/rules.cpp", namespace=namespace, functions=part, elsewhere=elsewhere
        )
    return files


def _numbered(lists: Iterable[tuple[_Item, ...]]) -> dict[tuple[_Item, ...], int]:
    return {each: index for index, each in enumerate(dict.fromkeys(lists))}


def _offsets(items: Iterable[_Item], size: Callable[[_Item], int]) -> dict[_Item, int]:
    """Where each starts, when the distinct ones are laid end to end."""
    distinct = list(dict.fromkeys(items))
    return dict(zip(distinct, accumulate(map(size, distinct), initial=0), strict=False))


def _parts(functions: list[Function]) -> Iterator[list[Function]]:
    """So that a large matcher compiles in parallel."""
    start = lines = 0
    for end, function in enumerate(functions, 1):
        lines += len(function.body) + 3
        if lines >= _LINES_IN_A_FILE or end == len(functions):
            yield functions[start:end]
            start, lines = end, 0


def _wiring(leaf: Choice) -> Hashable:
    return "wiring", leaf.inputs, leaf.folded, leaf.copies


def _paths(input: Input) -> Sequence[Path]:
    if isinstance(input, Made):
        return [path for each in input.inputs for path in _paths(each)]
    return () if isinstance(input, str) else input.paths if isinstance(input, Computed) else input[:1]


class _CppWriter(Writer):
    syntax = CPP
    negation = "!"
    end = ";"

    def __init__(self, matcher: Matcher, callbacks: Sequence[Callback]) -> None:
        super().__init__(matcher)
        trees = map(matcher.tree, matcher.opcodes)
        self._leaves = Counter(
            _wiring(block.leaf) for block in blocks(trees) if isinstance(block.leaf, Choice)
        )
        self.enums = {kind: Identifiers(prefix) for kind, prefix in _PREFIXES.items()}
        vocabulary = matcher.vocabulary
        known = {
            "opcode": [*_OPCODES, *(signature.opcode for signature in vocabulary.operators.values())],
            "type": [SYMBOL_TYPE, *vocabulary.types],
            "symbol": [*sorted(vocabulary.condition_codes), *vocabulary.types, *matcher.bridges],
            "instruction": ["COPY"],
            "callback": [callback.name for callback in callbacks],
            "question": sorted(next(iter(matcher.selection.processors.values()), ())),
        }
        for kind, names in known.items():
            self.enums[kind].of("", "none")
            for name in names:
                self.name(kind, name)
        self.actions: dict[str, None] = {}
        self._action(Action((), ("value",), Slot(0)))  # The runtime names it.

    def name(self, kind: str, text: str) -> str:
        if kind == "flag":
            return f"flag_{text}" if text in model.FLAGS else "0"
        hint = (_OPCODES.get(text) or self.matcher.op_names.get(text)) if kind == "opcode" else None
        return self.enums[kind].of(text, hint)

    def place(self, path: Path, scope: Scope, keep: bool = False) -> str:
        if path in scope:
            return f"(*{variable(path)})" if path else "n"
        return f"{self.place(path[:-1], scope)}[{path[-1]}]"

    def binding(self, path: Path, call: str) -> str:
        return f"({variable(path)} = {call}) != nullptr"

    def count(self, place: str) -> str:
        return f"{place}.count"

    def answer(self, question: str) -> str:
        return f"s.answer({self.name('question', question)})"

    def integer(self, value: int) -> str:
        if value == -(1 << 63):
            return "INT64_MIN"
        return number(value) if abs(value) < 1 << 31 else f"{number(value)}ll"

    def listed(self, items: Sequence[str]) -> str:
        return f"{{{', '.join(items)}}}"

    def spread(self, items: Sequence[str]) -> Sequence[str]:
        return [self.listed(items)]

    def found(self, vertex: str) -> str:
        return f"&{vertex}"

    def assignment(self, name: str, value: str) -> str:
        return f"const auto {name} = {value};"

    def forward(self, operand: str) -> str:
        return f"e.forward({operand});"

    def attempt(self, function: str, bound: Sequence[Path]) -> list[str]:
        return [
            f"if (Node* found = {function}({', '.join(['s', 'n', *map(variable, bound)])})) return found;"
        ]

    def branch(self, conditions: Sequence[str], then: list[str], otherwise: list[str]) -> list[str]:
        rows = [conditions[0] if len(conditions) > 1 else bare(conditions[0])]
        for condition in conditions[1:]:
            if len(rows[-1]) + len(condition) < 80:
                rows[-1] += f" && {condition}"
            else:
                rows[-1:] = [f"{rows[-1]} &&", f"    {condition}"]
        rows[0] = f"if ({rows[0]}"
        rows[-1] += ") {"
        rest = ["} else {", *indented(otherwise, _INDENT)] if otherwise else []
        return [*rows, *indented(then, _INDENT), *rest, "}"]

    def switch(self, test: Test, subject: str, cases: Cases, scope: Scope) -> list[str]:
        lines = [f"switch ({subject}) {{"]
        for outcomes, block in cases:
            lines += [f"case {self.outcome(test, outcome)}:" for outcome in outcomes]
            body = self.case(block, scope)
            lines += indented(body if body[-1].startswith("return") else [*body, "break;"], _INDENT)
        return [*lines, "default:", f"{_INDENT}break;", "}"]

    def tree_function(self, function: Function, bound: Sequence[Path], body: list[str], fails: bool) -> None:
        parameters = "".join(f", Node* {variable(path)}" for path in bound)
        function.head = f"{'DEEP ' * function.is_deep}Node* {function.name}(Selector& s, Node& n{parameters})"
        declarations = [f"Node* {variable(path)} = nullptr;" for path in function.bound if path not in bound]
        function.body = declarations + body + ["return nullptr;"] * fails

    def constant(self, index: int) -> str:
        return f"s.fixed({index})"

    def rule(self, choice: Choice, quote: list[str]) -> str:
        name, function = self._define((choice.rule, choice.action), f"rule {self.rules[choice.rule]}", quote)
        if function:
            action, last = self._action(choice.action)
            function.head, function.is_constant = (
                f"constexpr Rule {name}{{{choice.rule}, {last}, {action}}}",
                True,
            )
            self._close()
        return name

    def made(self, action: Action) -> str:
        return ", ".join(self._action(action))

    def _action(self, action: Action) -> tuple[str, str]:
        """A function that serves all actions of this shape, and the last instruction of this one."""
        inputs = self._input_names(action)
        steps = (*action.steps[:-1], *(step._replace(instruction="") for step in action.steps[-1:]))
        shape = action._replace(steps=steps, inputs=("",) * len(inputs))
        name, function = self._define(
            shape, f"emit like {action.steps[-1].instruction if steps else 'a copy'}"
        )
        if function:
            names = ", ".join(f"&{each} = in[{index}]->operand" for index, each in enumerate(inputs))
            function.head = f"void {name}(Emitter& e, Node* const* in, Inst last)"
            function.body = [*[f"const Operand {names};"] * bool(inputs), *self._steps(shape, inputs)]
            self._close()
        self.actions[name] = None
        return f"do_{name}", self._instruction(action.steps[-1].instruction) if steps else "inst_none"

    def choice(self, leaf: Choice, rule: str, scope: Scope) -> str:
        """Listing a leaf's inputs takes more code than all of its tests, so leaves share that."""
        if self._leaves[_wiring(leaf)] < _SHARED_FROM:
            return super().choice(leaf, rule, scope)
        paths = [
            *leaf.folded,
            *(path for _, path in leaf.copies),
            *chain.from_iterable(map(_paths, leaf.inputs)),
        ]
        bound = sorted({path[:end] for path in paths for end in range(1, len(path) + 1) if path[end - 1] < 0})
        name, function = self._define(_wiring(leaf), f"choose like {self.rules[leaf.rule]}")
        if function:
            parameters = "".join(f", Node* {variable(path)}" for path in bound)
            function.head = f"SHARED Node* {name}(Selector& s, Node& n, Rule rule{parameters})"
            function.body = [f"return {super().choice(leaf, 'rule', {(), *bound})};"]
            self._close()
        return f"{name}({', '.join(['s', 'n', rule, *map(variable, bound)])})"

    def term_function(
        self, function: Function, places: Sequence[str], steps: list[Step], result: str, width: int
    ) -> None:
        parameters = "".join(f", const Node& {place}" for place in places)
        function.head = f"{'bool' if width == 1 else 'u64'} {function.name}(const Selector& s{parameters})"
        function.body = [*(self.assignment(name, text) for name, text, _ in steps), f"return {result};"]

    def transfer_parameter(self, term: Term) -> str:
        return f"in.{term.name.replace('_', '.')}"

    def transfer_function(self, function: Function, steps: list[Step], results: list[str]) -> None:
        function.head = f"Known {function.name}(const Known::Inputs& in)"
        function.body = [
            *(self.assignment(name, text) for name, text, _ in steps),
            "return {",
            *(f"{_INDENT * 2}{each}," for each in results),
            "};",
        ]
