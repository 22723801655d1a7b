"""A matcher as one Python module."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from patsel.codegen.dialect import Definition, Scope, SwitchCases, indented
from patsel.codegen.embed import embedded_runtime
from patsel.codegen.expressions import PYTHON, Assignment, bare, number
from patsel.codegen.instructions import InstructionTables, Spellings
from patsel.codegen.text import Identifiers, hashed, python_string, render
from patsel.codegen.writer import Writer
from patsel.matcher import Matcher, knownbits
from patsel.matcher.plan import Action, Callback, Choice, Path, Test
from patsel.terms import Term

_INDENT = "    "
# Past this many cases, a dictionary of functions is faster than a chain of `elif`.
_MAX_CHAINED = 8


def python_files(
    matcher: Matcher, callbacks: Sequence[Callback], header: Sequence[str], spellings: Spellings
) -> dict[str, str]:
    writer = _PythonWriter(matcher)
    writer.write()
    imports, runtime = embedded_runtime()
    text = render(
        "python/matcher.py",
        header=header,
        writer=writer,
        matcher=matcher,
        tables=matcher.tables,
        instructions=InstructionTables(matcher, writer.instructions, spellings),
        questions=sorted({each for answers in matcher.selection.processors.values() for each in answers}),
        callbacks=callbacks,
        imports=imports,
        runtime=runtime,
    )
    return {"matcher.py": text}


def statements(steps: Iterable[Assignment]) -> Iterator[str]:
    """The assignments, each under an `if` on its `when`. Python has no optimizer to skip unused ones."""
    for when, run in itertools.groupby(steps, lambda step: step.when):
        if when:
            yield f"if {' and '.join(when)}:"
        yield from (f"{_INDENT * bool(when)}{name} = {text}" for name, text, _ in run)


class _PythonWriter(Writer):
    syntax = PYTHON
    end, null, negation, disjunction = "", "None", "not ", "or"
    binding = "({variable} := {function}({arguments}))"
    assignment = "{} = {}"
    operand_count = "len({}.operands)"
    found = constant = "{}"
    can_fold = "n.can_fold({})"
    answer = "s.answers[{}]"

    def __init__(self, matcher: Matcher) -> None:
        super().__init__(matcher)
        self.jumps: dict[str, list[tuple[str, str]]] = {}  # Each jump table's outcomes and functions.

    def name(self, kind: str, text: str) -> str:
        return python_string(text)

    def place(self, path: Path, scope: Scope, keep: bool = False) -> str:
        if path in scope:
            return self.variable(path)
        text = f"{self.place(path[:-1], scope)}.operands[{path[-1]}]"
        if not keep:
            return text
        scope.add(path)
        return f"({self.variable(path)} := {text})"

    def integer(self, value: int) -> str:
        return number(value)

    def listed(self, items: Sequence[str]) -> str:
        return f"({', '.join(items)}{',' * (len(items) == 1)})"

    def spread(self, items: Sequence[str]) -> Sequence[str]:
        return items

    def attempt(self, function: str, bound: Sequence[Path]) -> list[str]:
        return [f"if found := {function}({self.arguments(bound)}):", f"{_INDENT}return found"]

    def branch(self, conditions: Sequence[str], then: list[str], otherwise: list[str]) -> list[str]:
        if len(conditions) == 1 or sum(map(len, conditions)) < 70:
            head = [f"if {bare(' and '.join(conditions))}:"]
        else:
            head = ["if (", *indented([conditions[0], *(f"and {c}" for c in conditions[1:])], _INDENT), "):"]
        return [*head, *indented(then, _INDENT), *["else:"] * bool(otherwise), *indented(otherwise, _INDENT)]

    def switch(self, test: Test, subject: str, cases: SwitchCases, scope: Scope) -> list[str]:
        if len(cases) > _MAX_CHAINED:
            jumps = []
            for outcomes, block in cases:
                function, bound = self.outlined(block, scope)
                jumps += [(self.outcome(test, outcome), function) for outcome in outcomes]
            table = self._names.of(("jumps", len(self.jumps)), f"jumps {self._open[-1].name}")
            self.jumps[table] = jumps
            jump = f"(jump := {table}.get({subject}))"
            return self.branch([jump, f"(found := jump({self.arguments(bound)}))"], ["return found"], [])
        lines = [f"key = {subject}"]
        for index, (outcomes, block) in enumerate(cases):
            values = [self.outcome(test, outcome) for outcome in outcomes]
            condition = f"== {values[0]}" if len(values) == 1 else f"in {{{', '.join(values)}}}"
            lines += [f"{'el' * bool(index)}if key {condition}:", *indented(self.case(block, scope), _INDENT)]
        return lines

    def tree_function(self, function: Definition, bound: Sequence[Path], body: list[str]) -> None:
        function.head, function.body = f"def {function.name}({self.arguments(bound)}):", body

    def rule(self, choice: Choice, hint: str, quote: list[str]) -> str:
        action = self._action((choice.rule, choice.action), choice.action, f"emit {hint}", quote)
        return f"number_{self.rule_labels[choice.rule]}, {action}"

    def made(self, action: Action) -> str:
        return self._action(action, action, hashed(f"make {action.steps[-1].instruction}", action), [])

    def _action(self, key: object, action: Action, hint: str, quote: list[str]) -> str:
        name, function = self._define(key, hint, quote, shared=not quote)
        if function:
            names = Identifiers("in_")
            inputs = [names.of(index, each or str(index)) for index, each in enumerate(action.inputs)]
            function.head = f"def {name}({', '.join(['e', *inputs])}):"
            function.body = [*self._steps(action, inputs)]
            self._close()
        return name

    def statements(self, steps: Iterable[Assignment]) -> Iterator[str]:
        return statements(steps)

    def term_function(self, function: Definition, places: Sequence[str], width: int) -> None:
        function.head = f"def {function.name}({', '.join(['s', *places])}):"

    def transfer_parameter(self, term: Term) -> str:
        return term.name

    def transfer_function(self, function: Definition, results: list[str]) -> None:
        function.head = f"def {function.name}({', '.join(each.name for each in knownbits.PARAMETERS)}):"
        function.body += ["return (", *(f"{_INDENT}{each}," for each in results), ")"]
