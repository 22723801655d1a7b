"""The leaves of a decision tree as code: terms, inputs and actions."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from patsel.codegen.dialect import Dialect, Scope
from patsel.codegen.expressions import bare, lower
from patsel.codegen.text import Identifiers
from patsel.cxx.facts import Ask, Fact
from patsel.matcher import Matcher, knownbits
from patsel.matcher.plan import (
    ANALYSES,
    FIELDS,
    METHODS,
    Action,
    Choice,
    Computed,
    Input,
    Leaf,
    Literal,
    Made,
    Outputs,
    Slot,
    Use,
)
from patsel.terms import Term, postorder

_MOST_INLINE_TERMS = 5


class LeafWriter(Dialect):
    def __init__(self, matcher: Matcher) -> None:
        super().__init__()
        self.matcher = matcher
        self.rules: dict[int, str] = {}  # The names of those that can match.
        self.instructions: dict[str, None] = {}
        self.fixed: dict[tuple[int, int], int] = {}  # Constant inputs, by their bits and width.
        plans = (plan for opcode in matcher.opcodes for plan in matcher.plans(opcode))
        origins = (each for plan in plans for each in plan.origins.items())
        self._origins = {test.detail: name for test, name in origins if not test.refusal}

    def _term(self, term: Term, places: Sequence[str], kind: str) -> str:
        if len(postorder([term])) <= _MOST_INLINE_TERMS:
            assignments, [text] = lower([term], self.syntax, lambda each: self._fact(each, places))
            if not assignments:
                return text
        name, function = self._define((kind, term), f"{kind} {self._origins.get(term, '')}")
        if function:
            parameters = [f"p{index}" for index in range(len(places))]
            assignments, [text] = lower([term], self.syntax, lambda each: self._fact(each, parameters))
            self.term_function(function, parameters, assignments, bare(text), term.width)
            self._close()
        return f"{name}({', '.join(['s', *places])})"

    def _fact(self, term: Term, places: Sequence[str]) -> str:
        fact = Fact.of(term)
        if fact.ask is Ask.SUBTARGET:
            return self.answer(fact.detail)
        place = places[fact.path[0]] + "".join(f".at({step})" for step in fact.path[1:])
        if fact.ask in FIELDS:
            return f"{place}.{FIELDS[fact.ask]}"
        if fact.ask in ANALYSES:
            return f"s.{ANALYSES[fact.ask]}({place})"
        kind = "type" if fact.ask is Ask.MEMORY_TYPE else fact.ask.value
        return f"{place}.{METHODS[fact.ask]}({self.name(kind, fact.detail) if fact.detail else ''})"

    def _transfer(self, opcode: str) -> str:
        name, function = self._define(("known", opcode), f"known {self.matcher.op_names[opcode]}")
        assert function
        assignments, results = lower(knownbits.transfer(opcode), self.syntax, self.transfer_parameter)
        self.transfer_function(function, assignments, list(map(bare, results)))
        self._close()
        return name

    def _leaf(self, leaf: Leaf, scope: Scope) -> str:
        if isinstance(leaf, Made):
            return self.found(self._input(leaf, scope))
        if isinstance(leaf, Outputs):
            folded = [self.place(path, scope) for path in leaf.folded]
            outputs = [self._input(each, scope) for each in leaf.outputs]
            return f"s.outputs({self.listed(outputs)}, {self.listed(folded)})"
        rule = self.matcher.rules.rules[leaf.rule]
        self.rules[leaf.rule] = rule.name
        place = f"{PurePath(rule.span.file).name}:{rule.span.line}"
        quote = [place if rule.name == place else f"{rule.name}, {place}", rule.source, f"=> {rule.result}"]
        return self.choice(leaf, self.rule(leaf, quote), scope)

    def choice(self, leaf: Choice, rule: str, scope: Scope) -> str:
        lists = [
            [self._input(each, scope) for each in leaf.inputs],
            [self.place(p, scope) for p in leaf.folded],
        ]
        lists.append([self.listed([self.name("symbol", r), self.place(p, scope)]) for r, p in leaf.copies])
        while len(lists) > 1 and not lists[-1]:
            lists.pop()
        return f"s.choose(n, {rule}, {', '.join(map(self.listed, lists))})"

    def _input(self, input: Input, scope: Scope) -> str:
        if isinstance(input, Use):
            return self.place(input.path, scope)
        if isinstance(input, Literal):
            return f"s.literal({self.place(input.constant, scope)})"
        if isinstance(input, Computed) and input.term.is_const:
            return self.constant(self.fixed.setdefault((input.term.value, input.term.width), len(self.fixed)))
        if isinstance(input, Computed):
            places = [self.place(path, scope) for path in input.paths]
            return f"s.immediate({bare(self._term(input.term, places, 'immediate'))}, {input.term.width})"
        if isinstance(input, Made):
            inputs = [self._input(each, scope) for each in input.inputs]
            return f"s.made({self.made(input.action)}, {self.listed(inputs)})"
        return f"s.named({self.name('symbol', input)})"

    @abstractmethod
    def rule(self, choice: Choice, quote: list[str]) -> str:
        """The arguments of `choose` that say which rule it is, and how to emit its result."""

    @abstractmethod
    def constant(self, index: int) -> str:
        """One of `fixed`."""

    @abstractmethod
    def made(self, action: Action) -> str:
        """The arguments of `made` that say how to emit its instruction."""

    def _instruction(self, name: str) -> str:
        self.instructions[name] = None
        return self.name("instruction", name)

    def _input_names(self, action: Action) -> list[str]:
        names = Identifiers("in_")
        return [names.of(index, each or str(index)) for index, each in enumerate(action.inputs)]

    def _steps(self, action: Action, inputs: list[str]) -> Iterator[str]:
        """A step with no instruction emits `last`."""

        def operand(each: Slot | int | str) -> str:
            if isinstance(each, Slot):
                return f"t{each.number}" if each.is_step else inputs[each.number]
            return self.integer(each) if isinstance(each, int) else self.name("symbol", each)

        for index, step in enumerate(action.steps):
            arguments = [
                self._instruction(step.instruction) if step.instruction else "last",
                *map(operand, step.operands),
            ]
            call = f"e.emit({', '.join(arguments)})"
            if step.register:
                yield call + self.end
                call = f"e.read({self.name('symbol', step.register)})"
            yield self.assignment(f"t{index}", call) if index + 1 < len(action.steps) else call + self.end
        if action.results:
            yield f"e.yields({', '.join(self.spread(list(map(operand, action.results))))}){self.end}"
        if action.forwards is not None:
            yield self.forward(operand(action.forwards))
