"""Decision trees and actions as C++ functions."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain

from patsel.codegen.dialect import GeneratedFunction, Scope, SwitchCases, indented
from patsel.codegen.expressions import CPP, Assignment, bare, number
from patsel.codegen.text import Identifiers, hashed
from patsel.codegen.writer import Writer
from patsel.dag import model
from patsel.dag.vocabulary import SYMBOL_TYPE
from patsel.matcher import Matcher
from patsel.matcher.plan import Action, BuiltInstruction, Callback, Choice, Computed, Input, Path, Slot, Test
from patsel.terms import Term

_INDENT = "  "
_SHARED_FROM = 3  # Leaves with the same operand lists share a function if there are this many.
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
    model.CONSTANT: "imm",
    model.TARGET_CONSTANT: "timm",
    model.FLOAT_CONSTANT: "fpimm",
    "ISD::CONDCODE": "cond",
    "ISD::VALUETYPE": "vt",
    "ISD::AssertZext": "assertzext",
    "ISD::AssertSext": "assertsext",
}


def _operand_lists(leaf: Choice) -> Hashable:
    return "operand lists", leaf.inputs, leaf.folded, leaf.copies


def _paths(input: Input) -> Sequence[Path]:
    if isinstance(input, BuiltInstruction):
        return [path for each in input.inputs for path in _paths(each)]
    return () if isinstance(input, str) else input.paths if isinstance(input, Computed) else input[:1]


class CppWriter(Writer):
    syntax = CPP
    negation = "!"
    disjunction = "||"
    end = ";"

    def __init__(self, matcher: Matcher, callbacks: Sequence[Callback]) -> None:
        super().__init__(matcher)
        self._leaves = Counter(map(_operand_lists, self.choices))
        self.enums = {kind: Identifiers(prefix) for kind, prefix in _PREFIXES.items()}
        vocabulary = matcher.vocabulary
        known = {
            "opcode": [*_OPCODES, *(signature.opcode for signature in vocabulary.operators.values())],
            "type": [SYMBOL_TYPE, *vocabulary.types],
            "symbol": [
                *sorted(vocabulary.condition_codes),
                *vocabulary.types,
                *matcher.bridges,
                *matcher.selection.settings,
            ],
            "instruction": ["COPY"],
            "callback": [callback.name for callback in callbacks],
            "question": sorted(next(iter(matcher.selection.processors.values()), ())),
        }
        for kind, names in known.items():
            self.enums[kind].of("", "none")
            for name in names:
                self.name(kind, name)
        self._predefined = {kind: len(names.given) for kind, names in self.enums.items()}
        self.actions: set[str] = set()
        self.forward_action, _ = self._action(Action((), ("value",), Slot(0)))  # For `Selector::run`.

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
            return f"(*{self.variable(path)})" if path else "n"
        return f"{self.place(path[:-1], scope)}[{path[-1]}]"

    def binding(self, path: Path, call: str) -> str:
        return f"({self.variable(path)} = {call}) != nullptr"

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
        arguments = ", ".join(["s", "n", *map(self.variable, bound)])
        return [f"if (Node* found = {function}({arguments})) return found;"]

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

    def switch(self, test: Test, subject: str, cases: SwitchCases, scope: Scope) -> list[str]:
        lines = [f"switch ({subject}) {{"]
        for outcomes, block in cases:
            lines += [f"case {self.outcome(test, outcome)}:" for outcome in outcomes]
            body = self.case(block, scope)
            lines += indented(body if body[-1].startswith("return") else [*body, "break;"], _INDENT)
        return [*lines, "default:", f"{_INDENT}break;", "}"]

    def tree_function(
        self, function: GeneratedFunction, bound: Sequence[Path], body: list[str], fails: bool
    ) -> None:
        parameters = "".join(f", Node* {self.variable(path)}" for path in bound)
        function.head = f"{'DEEP ' * function.is_deep}Node* {function.name}(Selector& s, Node& n{parameters})"
        declarations = [
            f"Node* {self.variable(path)} = nullptr;" for path in function.bound if path not in bound
        ]
        function.body = declarations + body + ["return nullptr;"] * fails

    def constant(self, name: str) -> str:
        return f"s.fixed({name})"

    def rule(self, choice: Choice, hint: str, quote: list[str]) -> str:
        name, function = self._define((choice.rule, choice.action), f"rule {hint}", quote)
        if function:
            action, last = self._action(choice.action)
            label = self.rule_labels[choice.rule]
            function.head = f"constexpr Rule {name}{{number_{label}, {last}, {action}}}"
            function.is_constant = True
            self._close()
        return name

    def made(self, action: Action) -> str:
        return ", ".join(self._action(action))

    def _action(self, action: Action) -> tuple[str, str]:
        """The enumerators of the action's function and of its last instruction.

        Actions that differ only in their last instruction share a function.
        """
        inputs = [f"in{index}" for index in range(len(action.inputs))]
        steps = (*action.steps[:-1], *(step._replace(instruction="") for step in action.steps[-1:]))
        shape = action._replace(steps=steps, inputs=("",) * len(inputs))
        inner = " ".join(dict.fromkeys(step.instruction for step in steps[:-1]))
        words = inner or (f"{len(steps[0].operands)} operands" if steps else "nothing")
        name, function = self._define(shape, hashed(f"emit {words}", shape), shared=True)
        if function:
            names = ", ".join(f"&{each} = in[{index}]->operand" for index, each in enumerate(inputs))
            function.head = f"void {name}(Emitter& e, Node* const* in, Inst last)"
            function.body = [*[f"const Operand {names};"] * bool(inputs), *self._steps(shape, inputs)]
            self._close()
        self.actions.add(name)
        return f"do_{name}", self._instruction(action.steps[-1].instruction) if steps else "inst_none"

    def choice(self, leaf: Choice, rule: str, scope: Scope) -> str:
        """A leaf's operand lists compile to more code than its tests, so equal lists share a function."""
        if self._leaves[_operand_lists(leaf)] < _SHARED_FROM:
            return super().choice(leaf, rule, scope)
        paths = [
            *leaf.folded,
            *(path for _, path in leaf.copies),
            *chain.from_iterable(map(_paths, leaf.inputs)),
        ]
        bound = sorted({path[:end] for path in paths for end in range(1, len(path) + 1) if path[end - 1] < 0})
        call = super().choice(leaf, "rule", {(), *bound})
        binders = dict.fromkeys(self._binders[path[-1]] for path in bound)
        hint = hashed(f"choose {len(leaf.inputs)} inputs {' '.join(binders)}", call)
        name, function = self._define(_operand_lists(leaf), hint, shared=True)
        if function:
            parameters = "".join(f", Node* {self.variable(path)}" for path in bound)
            function.head = f"SHARED Node* {name}(Selector& s, Node& n, Rule rule{parameters})"
            function.body = [f"return {call};"]
            self._close()
        return f"{name}({', '.join(['s', 'n', rule, *map(self.variable, bound)])})"

    def term_function(
        self,
        function: GeneratedFunction,
        places: Sequence[str],
        steps: list[Assignment],
        result: str,
        width: int,
    ) -> None:
        parameters = "".join(f", const Node& {place}" for place in places)
        function.head = f"{'bool' if width == 1 else 'u64'} {function.name}(const Selector& s{parameters})"
        function.body = [*(self.assignment(name, text) for name, text, _ in steps), f"return {result};"]
        function.is_inline = True

    def transfer_parameter(self, term: Term) -> str:
        return f"in.{term.name.replace('_', '.')}"

    def transfer_function(
        self, function: GeneratedFunction, steps: list[Assignment], results: list[str]
    ) -> None:
        function.head = f"Known {function.name}(const Known::Inputs& in)"
        function.body = [
            *(self.assignment(name, text) for name, text, _ in steps),
            "return {",
            *(f"{_INDENT * 2}{each}," for each in results),
            "};",
        ]
