"""Decision trees and actions as C++ functions."""

import textwrap
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain

from patsel.codegen.dialect import Definition, Scope, SwitchCases, indented
from patsel.codegen.expressions import CPP, Assignment, bare, number
from patsel.codegen.text import Identifiers, hashed
from patsel.codegen.writer import DEEP, Writer
from patsel.dag import model
from patsel.dag.vocabulary import SYMBOL_TYPE
from patsel.matcher import Matcher
from patsel.matcher.plan import (
    Action,
    Binder,
    Built,
    Callback,
    Choice,
    Computed,
    Input,
    Path,
    Slot,
    Test,
    Use,
    is_output,
)
from patsel.terms import Term

_INDENT = "  "
_SHARED_FROM = 3  # Deep leaves with equal operand lists share a function if there are this many.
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


def _operand_lists(leaf: Choice) -> Hashable:
    return "operand lists", leaf.inputs, leaf.folded, leaf.copies


def _paths(input: Input) -> Sequence[Path]:
    if isinstance(input, Built):
        return [path for each in input.inputs for path in _paths(each)]
    return () if isinstance(input, str) else input.paths if isinstance(input, Computed) else input[:1]


class CppWriter(Writer):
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
        self._leaves = Counter(map(_operand_lists, self.choices))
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
        self.actions: set[str] = set()
        self.predicates: set[str] = set()  # The guards that depend only on the subtarget.
        self.most_steps = self.most_operands = 1  # In one action.
        details = (switch.test.detail for block in self.blocks for switch in block.switches)
        self.most_outputs = max([1, *(each.outputs for each in details if isinstance(each, Binder))])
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

    def _parameters(self, bound: Sequence[Path]) -> str:
        return "".join(f", const Outputs& {self.variable(path)}" for path in bound)

    def tree_function(self, function: Definition, bound: Sequence[Path], body: list[str]) -> None:
        result, out = ("Outputs", ", Outputs& out") if function.gives_outputs else ("Node", "")
        parameters = f"Selector& s, Node& n{out}{self._parameters(bound)}"
        function.head = f"{'DEEP ' * function.is_deep}{result}* {function.name}({parameters})"
        local = (self.variable(path) for path in function.bound if path not in bound)
        function.body = [f"Outputs {name};" for name in local] + body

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
            function.head = f"Operand {name}(Emitter& e, Node* const* in, Inst last)"
            read = [f"const Operand {names};", f"if (is_missing({', '.join(inputs)})) return no_operand;"]
            *before, final = self._steps(shape, inputs)
            function.body = [*read * bool(inputs), *before, f"return {final.removeprefix('return ')}"]
            self.most_steps = max(self.most_steps, len(steps))
            self.most_operands = max(self.most_operands, sum(len(step.operands) for step in steps))
            self._close()
        self.actions.add(name)
        return f"do_{name}", self._instruction(action.steps[-1].instruction) if steps else "inst_none"

    def choice(self, leaf: Choice, rule: str, scope: Scope) -> str:
        """A leaf's operand lists compile to more code than its tests, so equal lists share a function."""
        key = _operand_lists(leaf)
        paths = [*leaf.folded, *(path for _, path in leaf.copies), *chain(*map(_paths, leaf.inputs))]
        is_deep = any(sum(step >= 0 for step in path) >= DEEP for path in paths)
        if is_deep and self._leaves[key] < _SHARED_FROM:
            return super().choice(leaf, rule, scope)
        bound = sorted({path[:end] for path in paths for end in range(1, len(path) + 1) if path[end - 1] < 0})
        call = "" if key in self._names.given else super().choice(leaf, "rule", {(), *bound})
        binders = " ".join(dict.fromkeys(self._binders[path[-1]] for path in bound))
        hint = hashed(f"choose {len(leaf.inputs)} inputs {binders}", call)
        name, function = self._define(key, hint, shared=True)
        if function:
            function.head = f"SHARED Node* {name}(Selector& s, Node& n, Rule rule{self._parameters(bound)})"
            function.body = [f"return {call};"] if leaf.copies else [*self._match(leaf, {(), *bound})]
            self._close()
        return f"{name}({self.arguments(bound, rule)})"

    def _match(self, leaf: Choice, scope: Scope) -> Iterator[str]:
        """What `Selector::choose` does for the leaf, with its loops unrolled."""
        binders = [path for path in leaf.folded if path and path[-1] < 0]
        room = [str(len(leaf.folded) - len(binders)), *(f"{self.variable(path)}.folded" for path in binders)]
        yield f"Match match(s, n, rule, {len(leaf.inputs)}, {' + '.join(room)});"
        for each in leaf.inputs:
            may_be_made = isinstance(each, Built) or (isinstance(each, Use) and is_output(each.path))
            yield f"match.{'use_output' if may_be_made else 'use'}({self._input(each, scope)});"
        for path in leaf.folded:
            yield f"match.cover({self.place(path, scope)});"
        yield "return match.done();"

    def outputs(self, outputs: Sequence[str], folded: Sequence[str]) -> str:
        self.most_outputs = max(self.most_outputs, len(outputs) + len(folded))
        return f"out.set({', '.join([str(len(outputs)), *outputs, *folded])})"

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
