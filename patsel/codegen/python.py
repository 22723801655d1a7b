"""A matcher as one Python module."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from patsel.codegen.dialect import Cases, Function, Scope, indented, variable
from patsel.codegen.embed import embedded_runtime
from patsel.codegen.expressions import PYTHON, Assignment, bare, number
from patsel.codegen.text import python_string, render
from patsel.codegen.writer import Writer
from patsel.matcher import Matcher, knownbits
from patsel.matcher.plan import Action, Callback, Choice, Path, Test
from patsel.terms import Term

_INDENT = "    "
# Past this many cases, a dictionary of functions is faster than a chain of `elif`.
_MOST_CHAINED = 8


def python_files(matcher: Matcher, callbacks: Sequence[Callback]) -> dict[str, str]:
    writer = _PythonWriter(matcher)
    writer.write()
    imports, runtime = embedded_runtime()
    text = render(
        "python/matcher.py",
        writer=writer,
        matcher=matcher,
        tables=matcher.tables,
        callbacks=callbacks,
        imports=imports,
        runtime=runtime,
    )
    return {"matcher.py": text}


def _arguments(bound: Sequence[Path]) -> str:
    return ", ".join(["s", "n", *map(variable, bound)])


def statements(steps: Iterable[Assignment]) -> Iterator[str]:
    """No compiler will move a step into the one branch that needs it, so this does."""
    for when, run in itertools.groupby(steps, lambda step: step.when):
        if when:
            yield f"if {' and '.join(when)}:"
        yield from (f"{_INDENT * bool(when)}{name} = {text}" for name, text, _ in run)


class _PythonWriter(Writer):
    syntax = PYTHON
    negation = "not "
    disjunction = "or"
    end = ""

    def __init__(self, matcher: Matcher) -> None:
        super().__init__(matcher)
        self.jumps: list[list[tuple[str, str]]] = []

    def name(self, kind: str, text: str) -> str:
        return python_string(text)

    def place(self, path: Path, scope: Scope, keep: bool = False) -> str:
        if path in scope:
            return variable(path)
        text = f"{self.place(path[:-1], scope)}.operands[{path[-1]}]"
        if not keep:
            return text
        scope.add(path)
        return self.binding(path, text)

    def binding(self, path: Path, call: str) -> str:
        return f"({variable(path)} := {call})"

    def count(self, place: str) -> str:
        return f"len({place}.operands)"

    def answer(self, question: str) -> str:
        return f"s.answers[{python_string(question)}]"

    def integer(self, value: int) -> str:
        return number(value)

    def listed(self, items: Sequence[str]) -> str:
        return f"({', '.join(items)}{',' * (len(items) == 1)})"

    def spread(self, items: Sequence[str]) -> Sequence[str]:
        return items

    def found(self, vertex: str) -> str:
        return vertex

    def assignment(self, name: str, value: str) -> str:
        return f"{name} = {value}"

    def forward(self, operand: str) -> str:
        return f"return {operand}"

    def attempt(self, function: str, bound: Sequence[Path]) -> list[str]:
        return [f"if found := {function}({_arguments(bound)}):", f"{_INDENT}return found"]

    def branch(self, conditions: Sequence[str], then: list[str], otherwise: list[str]) -> list[str]:
        if len(conditions) == 1 or sum(map(len, conditions)) < 70:
            head = [f"if {bare(' and '.join(conditions))}:"]
        else:
            head = ["if (", *indented([conditions[0], *(f"and {c}" for c in conditions[1:])], _INDENT), "):"]
        return [*head, *indented(then, _INDENT), *["else:"] * bool(otherwise), *indented(otherwise, _INDENT)]

    def switch(self, test: Test, subject: str, cases: Cases, scope: Scope) -> list[str]:
        if len(cases) > _MOST_CHAINED:
            jumps = []
            for outcomes, block in cases:
                function, bound = self.outlined(block, scope)
                jumps += [(self.outcome(test, outcome), function) for outcome in outcomes]
            self.jumps.append(jumps)
            jump = f"(jump := JUMP_{len(self.jumps)}.get({subject}))"
            return self.branch([jump, f"(found := jump({_arguments(bound)}))"], ["return found"], [])
        lines = [f"key = {subject}"]
        for index, (outcomes, block) in enumerate(cases):
            values = [self.outcome(test, outcome) for outcome in outcomes]
            condition = f"== {values[0]}" if len(values) == 1 else f"in {{{', '.join(values)}}}"
            lines += [f"{'el' * bool(index)}if key {condition}:", *indented(self.case(block, scope), _INDENT)]
        return lines

    def tree_function(self, function: Function, bound: Sequence[Path], body: list[str], fails: bool) -> None:
        function.head = f"def {function.name}({_arguments(bound)}):"
        function.body = body + ["return None"] * fails

    def rule(self, choice: Choice, quote: list[str]) -> str:
        hint = f"emit {self.rules[choice.rule]}"
        return f"{choice.rule}, {self._action((choice.rule, choice.action), choice.action, hint, quote)}"

    def constant(self, index: int) -> str:
        return f"FIXED_{index}"

    def made(self, action: Action) -> str:
        return self._action(action, action, f"make {action.steps[-1].instruction}", [])

    def _action(self, key: object, action: Action, hint: str, quote: list[str]) -> str:
        name, function = self._define(key, hint, quote)
        if function:
            inputs = self._input_names(action)
            function.head, function.body = (
                f"def {name}({', '.join(['e', *inputs])}):",
                [*self._steps(action, inputs)],
            )
            self._close()
        return name

    def term_function(
        self, function: Function, places: Sequence[str], steps: list[Assignment], result: str, width: int
    ) -> None:
        function.head = f"def {function.name}({', '.join(['s', *places])}):"
        function.body = [*statements(steps), f"return {result}"]

    def transfer_parameter(self, term: Term) -> str:
        return term.name

    def transfer_function(self, function: Function, steps: list[Assignment], results: list[str]) -> None:
        function.head = f"def {function.name}({', '.join(each.name for each in knownbits.PARAMETERS)}):"
        function.body = [
            *statements(steps),
            "return (",
            *(f"{_INDENT}{each}," for each in results),
            ")",
        ]
