"""The leaves of decision trees in C++: the functions that record a match, and those that emit its code."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain

from patsel.codegen.dialect import Scope
from patsel.codegen.expressions import bare
from patsel.codegen.text import hashed
from patsel.codegen.writer import DEEP, Writer
from patsel.matcher import Matcher
from patsel.matcher.plan import (
    Action,
    Binder,
    Built,
    Check,
    Choice,
    Computed,
    Input,
    Leaf,
    Literal,
    Outputs,
    Path,
    Slot,
    Step,
    Use,
    is_output,
)
from patsel.matcher.tree import Block, blocks
from patsel.terms import const

_SHARED_FROM = 3  # Deep leaves with equal operand lists share a function if there are this many.
_ACTION_HEAD = "Operand {}(Emitter& e, Operand* const* in, Inst last)"
# By the emitter's method, the action of one instruction whose operands are the inputs, in order.
_DIRECT_ACTIONS = {
    "emit_simple": ("emit_inputs", "e.emit_inputs(last, e.inputs())"),
    "emit_move": ("emit_moved_input", "e.emit_move(last, *in[0])"),
}
_MOST_ADDED_INPUTS = 2  # Beyond this, fixed operands are cheaper in an action of their own.


def _operand_lists(leaf: Choice) -> Hashable:
    return "operand lists", leaf.inputs, leaf.folded, leaf.copies


def _paths(input: Input) -> Sequence[Path]:
    if isinstance(input, Built):
        return [path for each in input.inputs for path in _paths(each)]
    return () if isinstance(input, str) else input.paths if isinstance(input, Computed) else input[:1]


def _may_be_made(input: Input) -> bool:
    return isinstance(input, Built) or (isinstance(input, Use) and is_output(input.path))


def _possible_outputs(matcher: Matcher, trees: Iterable[Block]) -> dict[Path, list[Input]]:
    """By a binder's step and an output's number, what its alternatives give. The host's are left out."""
    tests = {each.test for block in trees for each in block.switches if isinstance(each.test.detail, Binder)}
    binders = {test.detail: test.check for test in tests if isinstance(test.detail, Binder)}
    hosted = {binder.step for binder, check in binders.items() if check is Check.HOST}
    found: dict[Path, list[Input]] = {}
    for binder in binders:
        for block in () if binder.step in hosted else blocks([matcher.alternatives(binder)]):
            for index, output in enumerate(block.leaf.outputs if isinstance(block.leaf, Outputs) else ()):
                found.setdefault((binder.step, index), []).append(output)
    return found


class CppLeafWriter(Writer):
    def __init__(self, matcher: Matcher) -> None:
        super().__init__(matcher)
        self.choices = list(map(self._flattened, self.choices))
        self._leaves = Counter(map(_operand_lists, self.choices))
        self._outputs = _possible_outputs(matcher, self.blocks)
        self.actions: set[str] = set()
        self.setting_readers: set[str] = set()  # The actions that may read a setting before their last step.
        self.most_steps = self.most_operands = 1  # In one action.
        details = (switch.test.detail for block in self.blocks for switch in block.switches)
        self.most_outputs = max([1, *(each.outputs for each in details if isinstance(each, Binder))])
        self.most_inputs = max([1, *(len(leaf.inputs) for leaf in self.choices)])
        self.most_folded = max([0, *(len(leaf.folded) for leaf in self.choices)])
        for name, call in _DIRECT_ACTIONS.values():
            _, function = self._define(name, name, shared=True)
            assert function
            function.head, function.body = _ACTION_HEAD.format(name), [f"return {call};"]
            self._close()
            self.actions.add(name)
        self.forward_action, _ = self._action(Action((), ("value",), Slot(0)))  # For `Selector::run`.

    def _parameters(self, bound: Sequence[Path]) -> str:
        return "".join(f", const Outputs& {self.variable(path)}" for path in bound)

    def rule(self, choice: Choice, hint: str, quote: list[str]) -> str:
        name, function = self._define((choice.rule, choice.action), f"rule {hint}", quote)
        if function:
            if direct := self._direct_action(choice.action):
                action, last = f"do_{direct}", self._instruction(choice.action.steps[0].instruction)
                self.most_operands = max(self.most_operands, len(choice.inputs))
            else:
                action, last = self._action(choice.action)
            label = self.rule_labels[choice.rule]
            function.head = f"constexpr Rule {name}{{number_{label}, {last}, {action}}}"
            function.is_constant = True
            self._close()
        return name

    def _direct_action(self, action: Action) -> str | None:
        """The name of the action, if it is one of `_DIRECT_ACTIONS`."""
        if len(action.steps) != 1 or action.results or action.forwards is not None or not action.inputs:
            return None
        [step] = action.steps
        method = self._emit_method(step)
        in_order = step.operands == tuple(map(Slot, range(len(action.inputs))))
        return _DIRECT_ACTIONS[method][0] if in_order and not step.register and method != "emit" else None

    def _flattened(self, leaf: Choice) -> Choice:
        """The leaf with an input for each operand, if few more inputs give it a direct action."""
        if len(leaf.action.steps) != 1:
            return leaf
        [step] = leaf.action.steps
        slots = [each.number for each in step.operands if isinstance(each, Slot)]
        # The scheduler takes inputs in order, and a `Built` one must not be built twice.
        in_order = [*dict.fromkeys(slots)] == [*range(len(leaf.inputs))]
        if not in_order or any(isinstance(leaf.inputs[n], Built) and slots.count(n) > 1 for n in slots):
            return leaf
        inputs = tuple(
            leaf.inputs[each.number] if isinstance(each, Slot) else Computed(const(each, 64), ())
            for each in step.operands
            if not isinstance(each, str)
        )
        flat = step._replace(operands=tuple(map(Slot, range(len(inputs)))))
        action = leaf.action._replace(steps=(flat,), inputs=("",) * len(inputs))
        fits = len(step.operands) == len(inputs) <= len(leaf.inputs) + _MOST_ADDED_INPUTS
        return leaf._replace(action=action, inputs=inputs) if fits and self._direct_action(action) else leaf

    def _leaf(self, leaf: Leaf, scope: Scope) -> str:
        return super()._leaf(self._flattened(leaf) if isinstance(leaf, Choice) else leaf, scope)

    def made(self, action: Action) -> str:
        return ", ".join(self._action(action))

    def _action(self, action: Action) -> tuple[str, str]:
        """The enumerators of the action's function and of its last instruction.

        Actions that differ only in their last instruction share a function.
        """
        steps = (*action.steps[:-1], *(step._replace(instruction="") for step in action.steps[-1:]))
        shape = action._replace(steps=steps, inputs=("",) * len(action.inputs))
        inner = " ".join(dict.fromkeys(step.instruction for step in steps[:-1]))
        words = inner or (f"{len(steps[0].operands)} operands" if steps else "nothing")
        methods = [*map(self._emit_method, action.steps)]
        has_def = not steps or self.matcher.tables.layouts[action.steps[-1].instruction].defs > 0
        kind = "".join(methods[-1:]).removeprefix("emit") if has_def else "no def"
        name, function = self._define((shape, kind), hashed(f"emit {words} {kind}", shape), shared=True)
        if function:
            function.head = _ACTION_HEAD.format(name)
            function.body = [*self._action_body(shape, methods, has_def)]
            if any(map(self._may_read_setting, steps[:-1])):
                self.setting_readers.add(name)
            self.most_steps = max(self.most_steps, len(steps))
            self.most_operands = max(self.most_operands, sum(len(step.operands) for step in steps))
            self._close()
        self.actions.add(name)
        return f"do_{name}", self._instruction(action.steps[-1].instruction) if steps else "inst_none"

    def _action_body(self, action: Action, methods: list[str], has_def: bool) -> Iterator[str]:
        """The peephole pass can't take an instruction back, so whatever may stop the action comes first."""
        inputs = [f"in{index}" for index in range(len(action.inputs))]
        if inputs:
            yield f"const Operand {', '.join(f'&{each} = *in[{n}]' for n, each in enumerate(inputs))};"
            slots = map(Slot, range(len(inputs)))
            # `emit_simple` tests its own operands.
            if methods != ["emit_simple"] or not all(each in action.steps[0].operands for each in slots):
                yield f"if (is_missing({', '.join(inputs)})) return no_operand;"
        if action.results or any(step.register for step in action.steps):
            yield "if (!e.is_scheduled()) return no_operand;"
        elif not has_def:
            yield "if (!e.is_scheduled() && e.has_results()) return no_operand;"
        *before, final = self._steps(action, inputs, methods)
        yield from before
        yield f"return {final.removeprefix('return ')}"

    def _emit_method(self, step: Step) -> str:
        """The emitter's cheapest method that tells the peephole pass all that it needs of the step."""
        info, steady = self.matcher.tables.layouts[step.instruction], self.matcher.tables.steady
        symbols = [each for each in step.operands if isinstance(each, str)]
        is_simple = info.pure and info.defs == 1 and not (info.barrier or info.implicit_defs)
        if not is_simple or not steady.issuperset([*info.implicit_uses, *symbols]):
            return "emit"
        return "emit_simple" if not info.move else "emit_move" if len(step.operands) == 1 else "emit"

    def _may_read_setting(self, step: Step) -> bool:
        """Whether the step may, or the bridge that reads its register."""
        used = self.matcher.tables.layouts[step.instruction].implicit_uses
        return any(step.register or each in used for each in self.matcher.selection.settings)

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
            yield f"match.{self._record(each, scope)};"
        for path in leaf.folded:
            yield f"match.cover({self.place(path, scope)});"
        yield "return match.done();"

    def _record(self, input: Input, scope: Scope) -> str:
        """The cheapest call of a `Match` that is right for the input."""
        if isinstance(input, Literal):
            return f"pass(literal({self.place(input.constant, scope)}))"
        if isinstance(input, Computed):
            value = self._term(input.term, [self.place(path, scope) for path in input.paths], "immediate")
            return f"pass(signed_in({bare(value)}, low_bits({input.term.width})))"
        if isinstance(input, str):
            return f"pass({self.name('symbol', input)})"
        options = self._outputs.get(input.path[-2:]) if isinstance(input, Use) else None
        if options is None:
            method = "use_made" if _may_be_made(input) else "use"
        elif any(map(_may_be_made, options)):
            method = "use_made"
        else:
            method = "use" if any(isinstance(each, Use) for each in options) else "pass"
        return f"{method}({self._input(input, scope)})"

    def outputs(self, outputs: Sequence[str], folded: Sequence[str]) -> str:
        self.most_outputs = max(self.most_outputs, len(outputs) + len(folded))
        return f"out.set({', '.join([str(len(outputs)), *outputs, *folded])})"
