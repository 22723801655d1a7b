"""Writes the guards of a decision tree, and the inputs and actions at its leaves."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import PurePath

from patsel.codegen.dialect import Dialect, Scope
from patsel.codegen.expressions import bare, lower, number
from patsel.codegen.text import Identifiers, hashed, shortened
from patsel.cxx.facts import Ask, Fact, facts_of
from patsel.matcher import Matcher, knownbits
from patsel.matcher.formulas import ANALYSES, FIELDS, METHODS
from patsel.matcher.plan import Action, Built, Choice, Computed, Input, Leaf, Literal, Outputs, Slot, Use
from patsel.matcher.tree import blocks
from patsel.rules.model import Rule
from patsel.terms import Term, postorder

_MAX_INLINE_TERMS = 5


@lru_cache(maxsize=1 << 10)
def refusal_words(refusal: str) -> str:
    """The first words of a refusal message that are particular to it."""
    return shortened(refusal.partition("without ")[2].removeprefix("breaking a precondition: "))


@lru_cache(maxsize=1 << 14)
def size_of(term: Term) -> int:
    return len(postorder([term]))


def _is_anonymous(rule: Rule) -> bool:
    return rule.name == f"{PurePath(rule.span.file).name}:{rule.span.line}"


def _rule_hint(rule: Rule) -> str:
    """An anonymous rule's name holds a line number, so its root instruction and its id are used instead."""
    return hashed(rule.result.partition(" ")[0], rule.id) if _is_anonymous(rule) else rule.name


def _guard_names(matcher: Matcher) -> dict[object, str]:
    """For each term that a rule tests, the name of its record, or words from its precondition."""
    names: dict[object, str] = {}
    for plan in (plan for opcode in matcher.opcodes for plan in matcher.plans(opcode)):
        for test, record in plan.origins.items():
            name = refusal_words(test.refusal) if test.refusal else record
            names[test.detail] = min(name, names.get(test.detail, name), key=lambda each: (len(each), each))
    return names


class LeafWriter(Dialect):
    def __init__(self, matcher: Matcher) -> None:
        super().__init__(matcher.planner.steps)
        self.matcher = matcher
        self.blocks = blocks(map(matcher.tree, matcher.opcodes))
        self.choices = [block.leaf for block in self.blocks if isinstance(block.leaf, Choice)]
        self.rule_names = {each.rule: matcher.rules.rules[each.rule].name for each in self.choices}
        labels = Identifiers("", taken=("name", "count"))  # `rule_name` and `rule_count` are in the C++ API.
        self.rule_labels = [labels.of(n, _rule_hint(rule)) for n, rule in enumerate(matcher.rules.rules)]
        self.instructions: set[str] = set()
        self.fixed: dict[tuple[int, int], str] = {}  # The name of each constant input, by bits and width.
        self._inline: dict[tuple[Term | str, ...], str] = {}  # The text of a small term at some places.
        self._guard_names = _guard_names(matcher)
        self._terms_per_name = Counter(self._guard_names.values())
        self._actions_per_rule = Counter(rule for rule, _ in {(c.rule, c.action) for c in self.choices})

    def _term_hint(self, term: Term, kind: str) -> str:
        """The name of the term's record. If that isn't enough, also the facts and constants that it uses."""
        name = self._guard_names.get(term)
        if name and self._terms_per_name[name] == 1:
            return f"{kind} {name}"
        facts = dict.fromkeys(fact.detail or fact.ask.value for fact in sorted(facts_of(term)))
        small = {each.value for each in postorder([term]) if each.is_const and 1 < each.value < 1 << 16}
        return hashed(" ".join([kind, name or "", *facts, *map(str, sorted(small))]), term.order)

    def _term(self, term: Term, places: Sequence[str], kind: str) -> str:
        if inline := self._inline.get((term, *places)):
            return inline
        if size_of(term) <= _MAX_INLINE_TERMS:
            assignments, [text] = lower([term], self.syntax, lambda each: self._fact(each, places))
            if not assignments:
                self._inline[term, *places] = text
                return text
        hint = "" if (kind, term) in self._names.given else self._term_hint(term, kind)
        name, function = self._define((kind, term), hint, shared=True)
        if function:
            parameters = [f"p{index}" for index in range(len(places))]
            assignments, [text] = lower([term], self.syntax, lambda each: self._fact(each, parameters))
            function.body = [*self.statements(assignments), f"return {bare(text)}{self.end}"]
            self.term_function(function, parameters, term.width)
            self._close()
        return self.call(name, term, places)

    def call(self, function: str, term: Term, places: Sequence[str]) -> str:
        """An expression for `term`, which `function` computes."""
        return f"{function}({', '.join(['s', *places])})"

    def _fact(self, term: Term, places: Sequence[str]) -> str:
        fact = Fact.of(term)
        if fact.ask is Ask.SUBTARGET:
            return self.answer.format(self.name("question", fact.detail))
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
        function.body = [*self.statements(assignments)]
        self.transfer_function(function, list(map(bare, results)))
        self._close()
        return name

    def _leaf(self, leaf: Leaf, scope: Scope) -> str:
        if isinstance(leaf, Built):
            return self.found.format(self._input(leaf, scope))
        if isinstance(leaf, Outputs):
            folded = [self.place(path, scope) for path in leaf.folded]
            return self.outputs([self._input(each, scope) for each in leaf.outputs], folded)
        rule = self.matcher.rules.rules[leaf.rule]
        file, label = PurePath(rule.span.file).name, self.rule_labels[leaf.rule]
        quote = [file if _is_anonymous(rule) else f"{rule.name}, {file}", rule.source, f"=> {rule.result}"]
        hint = hashed(label, leaf.action) if self._actions_per_rule[leaf.rule] > 1 else label
        return self.choice(leaf, self.rule(leaf, hint, quote), scope)

    def outputs(self, outputs: Sequence[str], folded: Sequence[str]) -> str:
        return f"s.outputs({self.listed(outputs)}, {self.listed(folded)})"

    def choice(self, leaf: Choice, rule: str, scope: Scope) -> str:
        lists = [[self._input(each, scope) for each in leaf.inputs]]
        lists.append([self.place(path, scope) for path in leaf.folded])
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
            bits, width = input.term.value, input.term.width
            name = self.fixed[bits, width] = f"fixed_i{width}_{number(bits)}"
            return self.constant.format(name)
        if isinstance(input, Computed):
            places = [self.place(path, scope) for path in input.paths]
            return f"s.immediate({bare(self._term(input.term, places, 'immediate'))}, {input.term.width})"
        if isinstance(input, Built):
            inputs = [self._input(each, scope) for each in input.inputs]
            return f"s.made({self.made(input.action)}, {self.listed(inputs)})"
        return f"s.named({self.name('symbol', input)})"

    @abstractmethod
    def rule(self, choice: Choice, hint: str, quote: list[str]) -> str:
        """The arguments of `choose` that say which rule it is, and how to emit its result."""

    @abstractmethod
    def made(self, action: Action) -> str:
        """The arguments of `made` that say how to emit its instruction."""

    def _instruction(self, name: str) -> str:
        self.instructions.add(name)
        return self.name("instruction", name)

    def _steps(self, action: Action, inputs: list[str], methods: Sequence[str] = ()) -> Iterator[str]:
        """The action's statements. A step with no instruction emits the one in the parameter `last`.

        `methods` names the emitter's method for each step, if that isn't `emit`.
        """

        def operand(each: Slot | int | str) -> str:
            if isinstance(each, Slot):
                return f"t{each.number}" if each.is_step else inputs[each.number]
            return self.integer(each) if isinstance(each, int) else self.name("symbol", each)

        for index, step in enumerate(action.steps):
            instruction = self._instruction(step.instruction) if step.instruction else "last"
            method = methods[index] if methods else "emit"
            call = f"e.{method}({', '.join([instruction, *map(operand, step.operands)])})"
            if step.register:
                yield call + self.end
                call = f"e.read({self.name('symbol', step.register)})"
            is_last = index + 1 == len(action.steps)
            yield call + self.end if is_last else self.assignment.format(f"t{index}", call)
        if action.results:
            yield f"e.yields({', '.join(self.spread(list(map(operand, action.results))))}){self.end}"
        if action.forwards is not None:
            yield f"return {operand(action.forwards)}{self.end}"
