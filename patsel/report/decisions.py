"""The matcher's decision tree as a picture. `N` is the node to select, and `N.1.0` an operand's operand."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from patsel.cxx.facts import Ask, Fact
from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError
from patsel.matcher import Matcher
from patsel.matcher.plan import Binder, Check, Choice, Outcome, Path, Test
from patsel.matcher.shapes import matched_opcode
from patsel.matcher.tree import Block, Switch, blocks
from patsel.report.display import as_html
from patsel.report.picture import Box, Link, Picture
from patsel.spelling import respelled
from patsel.terms import Op, Term

_TERM_DEPTH = 2  # A deeper term is shown as the name of its guard.


@dataclass(frozen=True)
class DecisionTree:
    picture: Picture

    def dot(self) -> str:
        return self.picture.dot()

    def svg(self) -> str:
        from patsel.report.svg import draw

        return draw(self.picture)

    def _repr_html_(self) -> str:
        return as_html(self.picture)


def decision_tree(matcher: Matcher, op: str | None = None) -> DecisionTree:
    """`op` is a node's name, such as `zext`, or any spelling of its opcode, such as `ISD::ZERO_EXTEND`."""
    opcodes, vocabulary = matcher.opcodes, matcher.vocabulary
    if op is not None:
        operators = vocabulary.operators
        named = operators.get(op) or operators.get(respelled(op, operators, vocabulary.opcodes()) or op)
        opcode = matched_opcode(named.opcode if named else op)
        if opcode not in opcodes:
            if op.rpartition("::")[2] in vocabulary.instructions:
                raise InputError(f"`{op}` is an instruction; name the node at the root of its rules")
            names = [matcher.op_names.get(each, each) for each in opcodes]
            raise InputError(f"no rule has `{op}` at its root" if named else unknown("opcode", op, names))
        opcodes = [opcode]
    root = Switch(Test(Check.OPCODE, ((),)), {opcode: matcher.tree(opcode) for opcode in opcodes})
    return DecisionTree(_TreeDrawer(matcher, opcodes).draw(Block((root,))))


def _place(path: Path) -> str:
    """A path as `N.1.0`. A star is the step to the outputs of a ComplexPattern."""
    return ".".join(["N", *(str(step) if step >= 0 else "*" for step in path)])


def _term(term: Term, paths: Sequence[Path], depth: int) -> str | None:
    if term.is_const:
        return _number(term.value)
    if term.op is Op.VAR:
        fact = Fact.of(term)
        if fact.ask is Ask.SUBTARGET:
            return fact.detail
        subject = _place((*paths[fact.path[0]], *fact.path[1:]))
        return f"{fact.ask}({', '.join(filter(None, [subject, fact.detail]))})"
    args = [_term(arg, paths, depth - 1) for arg in term.args] if depth else [None]
    bits = f"[{term.value + term.width - 1}:{term.value}]" * (term.op is Op.EXTRACT)
    return None if None in args else f"{term.op}{bits}({', '.join(filter(None, args))})"


def _number(value: int) -> str:
    return str(value) if value < 256 else hex(value)


class _TreeDrawer:
    def __init__(self, matcher: Matcher, opcodes: Sequence[str]) -> None:
        self._matcher = matcher
        plans = [plan for opcode in opcodes for plan in matcher.plans(opcode)]
        self._origins = {test: name for plan in reversed(plans) for test, name in plan.origins.items()}
        self._picture = Picture("decision tree", roots_on_top=True)

    def draw(self, root: Block) -> Picture:
        every = blocks([root])
        uses = Counter(case for block in every for switch in block.switches for case in switch.cases.values())
        merged: set[Block] = set()
        for block in every:
            if block in merged:
                continue
            for index, switch in enumerate(block.switches):
                merged.update(self._switch((block, index), switch, uses))
                if index + 1 < len(block.switches) or block.leaf:
                    self._picture.links.append(Link((block, index), (block, index + 1), "else", dashed=True))
            if block.leaf or not block.switches:
                self._picture.boxes[block, len(block.switches)] = self._leaf(block)
        return self._picture

    def _switch(self, key: Hashable, switch: Switch, uses: Counter[Block]) -> list[Block]:
        """Draws a switch. A chain of one-case switches shares a box; returns the blocks merged into it."""
        if len(switch.cases) != 1:
            self._picture.boxes[key] = Box((f"{self._subject(switch.test)}?",), "input")
            for outcome, case in switch.cases.items():
                self._picture.links.append(Link(key, (case, 0), self._outcome(switch.test, outcome)))
            return []
        lines, taken = [], []
        while True:
            ((outcome, case),) = switch.cases.items()
            lines.append(self._requirement(switch.test, outcome))
            if uses[case] > 1 or case.leaf or len(case.switches) != 1 or len(case.switches[0].cases) != 1:
                break
            taken.append(case)
            switch = case.switches[0]
        self._picture.boxes[key] = Box(tuple(lines))
        self._picture.links.append(Link(key, (case, 0)))
        return taken

    def _leaf(self, block: Block) -> Box:
        if not isinstance(block.leaf, Choice):
            return Box(("no rule can match",), "wrong")
        counts = Counter(step.instruction for step in block.leaf.action.steps)
        instructions = tuple(f"{count} of " * (count > 1) + name for name, count in counts.items())
        rule = self._matcher.rules.rules[block.leaf.rule]
        return Box(instructions or ("no instruction",), "end", f"by {rule.name}")

    def _requirement(self, test: Test, outcome: Outcome) -> str:
        subject, answer = self._subject(test), self._outcome(test, outcome)
        if test.check is Check.OPCODE:
            return f"{_place(test.paths[0])} is `{answer}`"
        return {"yes": subject, "no": f"not {subject}"}.get(answer, f"{subject} is {answer}")

    def _subject(self, test: Test) -> str:
        places = ", ".join(map(_place, test.paths))
        if isinstance(test.detail, Term):
            summary = f"a test of {self._origins.get(test, 'a guard')}{f' on {places}' * bool(places)}"
            return _term(test.detail, test.paths, _TERM_DEPTH) or summary
        if isinstance(test.detail, Binder):
            return f"{test.detail.name} accepts {places}"
        return {
            Check.OPCODE: f"opcode of {places}",
            Check.COUNT: f"operand count of {places}",
            Check.TYPE: f"type of {places}{f':{test.detail}' * bool(test.detail)}",
            Check.SAME: places.replace(", ", " == "),
            Check.HOLDS: f"{test.detail}({places})",
            Check.FOLD: f"can fold {places}",
        }.get(test.check, places)

    def _outcome(self, test: Test, outcome: Outcome) -> str:
        if isinstance(outcome, str):
            return self._matcher.op_names.get(outcome, outcome) if test.check is Check.OPCODE else outcome
        counts = test.check in (Check.COUNT, Check.VALUE)
        if counts or (isinstance(test.detail, Term) and test.detail.width > 1):
            return _number(outcome)
        return "yes" if outcome else "no"
