"""Evaluates a whole DAG symbolically, each node on demand."""

from collections.abc import Callable, Sequence
from functools import partial

from patsel.dag import model
from patsel.dag.model import ARG, CONSTANTS, Dag, Node
from patsel.semantics.call import MemoryOperand, NodeCall
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.isd.control import ADDRESSES
from patsel.semantics.orderings import ordering
from patsel.semantics.values import Value, width_of
from patsel.terms import FALSE, TRUE, Term, const


def effect_order(dag: Dag) -> list[int]:
    """The nodes with effects, in the order listed, but each after its chain and its operands."""
    order, seen, effects = [], set(), set(dag.effects)
    stack = [(index, False) for index in reversed(dag.effects)]
    while stack:
        index, is_ready = stack.pop()
        if is_ready:
            order.append(index)
        elif index not in seen:
            seen.add(index)
            node = dag.nodes[index]
            needs = [*node.chain, node.glue, *(o.node for o in node.operands if not isinstance(o, str))]
            stack += [(index, True)] * (index in effects)
            stack += [(each, False) for each in reversed(needs) if each is not None]
    return order


class DagValues:
    def __init__(self, dag: Dag, interpreter: Interpreter) -> None:
        self.interpreter = interpreter  # The caller replaces its `effects` at each step.
        self.values: dict[int, list[Value]] = {}
        self.undefined: list[Term] = []
        self._dag = dag
        self.effects = effect_order(dag)
        self.before: dict[int, int] = dict(zip(self.effects[1:], self.effects, strict=False))
        # Puts a node in `values`, and returns True, if it was evaluated elsewhere.
        self.recall: Callable[[int], bool] = lambda index: False
        self._carries: dict[int, Term | None] = {}
        self._glue: dict[int | None, dict[str, Value]] = {}  # The registers that each node writes.

    def at(self, value: model.DagValue) -> Value:
        return self.of(value.node)[value.result]

    def of(self, wanted: int) -> Sequence[Value]:
        """A node's values. This also runs every effect up to the last one that the node needs."""
        stack = [] if self._has(wanted) else [wanted]
        while stack:
            index = stack[-1]
            node = self._dag.nodes[index]
            needs = [
                self.before.get(index),
                node.glue,
                *(o.node for o in node.operands if not isinstance(o, str)),
            ]
            waiting = next((each for each in needs if each is not None and not self._has(each)), None)
            if waiting is not None:
                stack.append(waiting)
            elif stack.pop() not in self.values:
                self.values[index] = self._evaluate(index, node)
        return self.values[wanted]

    def _has(self, index: int) -> bool:
        return index in self.values or self.recall(index)

    def _use(self, value: model.DagValue) -> Value:
        """An operand's value. An `undef` is evaluated again, since each use may see another value."""
        node = self._dag.nodes[value.node]
        values = self._evaluate(value.node, node) if node.opcode == "ISD::UNDEF" else self.values[value.node]
        return values[value.result]

    def _evaluate(self, index: int, node: Node) -> list[Value]:
        interpreter = self.interpreter
        context, target, rules = interpreter.context, interpreter.target, interpreter.rules
        types = [*map(interpreter.type, node.types)]
        if node.opcode == ARG or node.opcode in ADDRESSES:
            return [Value.of(types[0], context.new_input(f"${node.id}", width_of(types[0])))]
        if node.opcode in CONSTANTS:
            return [Value.of(types[0], const(node.value, width_of(types[0])))]
        args = [self._use(each) for each in node.operands if not isinstance(each, str)]
        symbols = [rules.value_type(each) or each for each in node.operands if isinstance(each, str)]
        call = NodeCall(interpreter.effects, rules.operators[node.op], types, args, symbols)
        call.flags = dict.fromkeys(node.flags, TRUE)
        call.uniform = lambda number: TRUE if args[number].bits.is_const else FALSE
        call.carry_given = None if node.glue is None else self._carries.get(node.glue)
        for name, value in self._glue.get(node.glue, {}).items():
            call.registers.before[name] = target.registers.holding(
                context, context.frozen(value), name, value.type
            )
        if memory := node.memory:
            space, alignment = const(memory.addrspace, 32), const(memory.align, 64)
            locate = partial(target.memory.locate, context)
            call.memory = MemoryOperand(
                interpreter.type(memory.type),
                memory.extension,
                space,
                alignment,
                locate,
                ordering(memory.ordering),
                const(memory.volatile, 1),
                const(memory.invariant, 1),
            )
        target.meanings.precondition(call)
        results = interpreter.apply(call)
        # If the node that produced the carry is poison, so are the results that consume it.
        tainted = (
            FALSE if node.glue is None or call.carry_in is None else self.values[node.glue][0].any_poison
        )
        self._carries[index], self._glue[index] = call.carry_out, call.registers.written
        self.undefined.append(call.undefined)
        return [result.poisoned(tainted) for result in results]
