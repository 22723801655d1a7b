"""Reads a DAG from the text that LLVM prints.

`CopyFromReg` nodes become inputs, `CopyToReg` nodes become roots, and chain operands become each
effect's `chain`.
"""

import re
from collections import deque
from graphlib import CycleError, TopologicalSorter
from typing import Any

from patsel.dag.build import build_dag
from patsel.dag.dump.lines import DumpNode, Reference
from patsel.dag.dump.log import Log
from patsel.dag.dump.nodes import DumpOperand, NodeTranslator, values_of
from patsel.dag.model import ARG, Dag
from patsel.dag.vocabulary import Mistake, Vocabulary
from patsel.diagnostics import InputError, Note

_INPUTS = ("CopyFromReg", "Register")
_CHAIN_ONLY = ("EntryToken", "TokenFactor", "CopyToReg")
_HINTS = ("AssertAlign", "AssertNoFPClass")  # Selection replaces them by their operand.
_LEAVES_THE_BLOCK = re.compile(
    r"br(cond|ind|_cc|_jt)?|(\w+::)?(\w{1,99}_)?(RET|RETURN|ENDPGM|BLR)(_\w+)?", re.IGNORECASE
)
_CHAIN_STEPS = 4  # For each operand in the DAG.
_OPTION = "--unknown-as-input takes such a node for an input"


def read_dump(log: Log, vocabulary: Vocabulary, lenient: bool) -> tuple[Dag, list[Note]]:
    """The DAG and its warnings. With `lenient`, a node that can't be represented becomes an input."""
    reader = _DumpReader(log, vocabulary, lenient)
    return reader.read(), sorted(reader.warnings, key=lambda note: note.span.line if note.span else 0)


class _DumpReader:
    def __init__(self, log: Log, vocabulary: Vocabulary, lenient: bool) -> None:
        self.warnings: list[Note] = []
        self._vocabulary, self._lenient = vocabulary, lenient
        self._translator = NodeTranslator(vocabulary, log.version, self.warnings)
        self._failed = log.nodes[0] if log.failed else None
        self._printed: dict[str, DumpNode] = {}
        for node in log.nodes:
            # A "Cannot select" error prints a node once for each of its uses.
            first = self._printed.setdefault(node.id, node)
            if first is not node and _identity(first) != _identity(node):
                raise InputError(f"`{node.id}` is defined twice", node.span, [Note("first here", first.span)])
        for node in log.nodes:
            self._printed |= {leaf.id: leaf for leaf in node.operands if isinstance(leaf, DumpNode)}
        # A "Cannot select" error doesn't print the nodes behind chain operands, so it has no EntryToken.
        self._has_chains = any(node.name == "EntryToken" for node in log.nodes)
        self._json_nodes: dict[str, dict[str, Any]] = {}
        self._roots: deque[str] = deque()

    def _warn(self, message: str, node: DumpNode) -> None:
        self.warnings.append(Note(message, node.span))

    def read(self) -> Dag:
        order = self._order()
        used = {operand.id for node in order for operand in node.operands}
        ends = [self._failed] if self._failed else [n for n in order if n.id not in used and n.operands]
        work = [node.id for node in ends]
        if not self._failed:
            work += [node.id for node in order if "ch" in node.types and node.operands]
        visited = set()
        while work:
            if (id := work.pop()) not in visited:
                visited.add(id)
                work += self._visit(self._printed[id])
        for node in ends:
            self._roots += [self._operand(node, n).name for n in range(len(values_of(node)))]
        self._chain(order)
        listed = [self._json_nodes[node.id] for node in order if node.id in self._json_nodes]
        if not self._roots and not any(self._vocabulary.operators[each["op"]].effect for each in listed):
            raise InputError("this DAG has nothing to select", next(iter(self._printed.values())).span)
        try:
            return build_dag(listed, [*self._roots], self._vocabulary)
        except Mistake as mistake:
            raise InputError(str(mistake), self._printed[listed[mistake.node or 0]["id"]].span) from None

    def _order(self) -> list[DumpNode]:
        needs = {id: [each.id for each in node.operands] for id, node in self._printed.items()}
        try:
            return [self._printed[id] for id in TopologicalSorter(needs).static_order() if id in needs]
        except CycleError as error:
            node = self._printed[error.args[1][0]]
            raise InputError(f"`{node.id}` is on a cycle", node.span) from None

    def _split(self, node: DumpNode) -> tuple[list[DumpOperand], list[DumpOperand], list[Reference]]:
        """The node's value and symbol operands, its glue, and its undefined operands. Chains are dropped."""
        values, glue, absent = [], [], []
        for position, each in enumerate(node.operands):
            producer, result = self._printed.get(each.id), each.result if isinstance(each, Reference) else 0
            if producer is None:
                is_chain = not self._has_chains and position == 0 and "ch" in node.types
                absent += [each] if isinstance(each, Reference) and not is_chain else []
            elif result >= len(producer.types):
                raise InputError(f"`{producer.id}` has no result {result}", each.span)
            elif producer.types[result] == "glue":
                glue.append(DumpOperand(f"{producer.id}:{len(values_of(producer))}", "", producer))
            elif producer.types[result] != "ch" or not (producer.operands or producer.name == "EntryToken"):
                number = result and sum(t not in ("ch", "glue") for t in producer.types[:result])
                values.append(self._operand(producer, number))
        return values, glue, absent

    def _operand(self, producer: DumpNode, result: int) -> DumpOperand:
        while self._forwards(producer) and (inner := self._printed.get(producer.operands[0].id)):
            first = producer.operands[0]
            producer, result = inner, first.result if isinstance(first, Reference) else 0
        if result >= len(types := values_of(producer)):
            symbol = producer.details.lstrip(":") if producer.name == "ValueType" else producer.name.upper()
            return DumpOperand(symbol, symbol, producer)
        return DumpOperand(f"{producer.id}:{result}" if result else producer.id, types[result], producer)

    def _forwards(self, node: DumpNode) -> bool:
        if node.name in ("AssertZext", "AssertSext") and len(node.operands) == 2:
            asserted = self._printed.get(node.operands[1].id, node).details.lstrip(":")
            return self._translator.widened(asserted) == node.types[0]
        return node.name in _HINTS and bool(node.operands)

    def _visit(self, node: DumpNode) -> list[str]:
        """Translates the node, unless our DAG omits it. Returns the ids of the nodes to visit next."""
        if node.name in _INPUTS:
            return self._input(node)
        values, glue, absent = self._split(node)
        if absent:
            # A "Cannot select" error prints only ten levels of operands.
            if self._failed in (None, node) or len(values_of(node)) != 1:
                raise InputError(f"`{absent[0].id}` isn't defined; is the text cut short?", absent[0].span)
            self._warn(f"`{node.id}` is taken for an input, since its operands aren't shown", node)
            return self._input(node)
        if self._forwards(node):
            return [operand.producer.id for operand in values[:1]]
        leaves = not values_of(node) and node is not self._failed and _LEAVES_THE_BLOCK.fullmatch(node.name)
        if node.name in _CHAIN_ONLY or leaves:
            if leaves:
                self._warn(f"left out `{node.name}`, since a DAG has no control flow", node)
            live = [v for v in values[node.name == "CopyToReg" :] if values_of(v.producer)]
            live = [v for v in live if v.producer.operands] if leaves else live
            self._roots.extendleft(operand.name for operand in reversed(live))
            return [operand.producer.id for operand in live]
        try:
            return self._translate(node, values, glue)
        except Mistake as mistake:
            can_cut = node is not self._failed and len(values_of(node)) == 1
            # No pattern can match a node without a record, so making it an input can't hide the failure.
            harmless = self._failed and not self._translator.signatures(node)
            if not (can_cut and (self._lenient or harmless)):
                raise InputError(str(mistake), node.span, [Note(_OPTION)] * can_cut) from None
            self._warn(f"`{node.id}` is taken for an input: {mistake}", node)
            return self._input(node)

    def _input(self, node: DumpNode) -> list[str]:
        divergent = bool(node.divergent)
        self._json_nodes[node.id] = {
            "id": node.id,
            "op": ARG,
            "type": values_of(node),
            "divergent": divergent,
        }
        return []

    def _translate(self, node: DumpNode, values: list[DumpOperand], glue: list[DumpOperand]) -> list[str]:
        signature, operands = self._translator.operands(node, values)
        # Keep only glue between operations. Glue from a register copy is dropped: rules emit their own.
        for each in glue if signature.takes_glue != "no" and not signature.effect else ():
            operands += [each] * any(made.makes_glue for made in self._translator.signatures(each.producer))
        self._json_nodes[node.id] = self._translator.node(node, signature, operands)
        if signature.effect:
            self._json_nodes[node.id]["chain"] = []
        return [operand.producer.id for operand in operands if values_of(operand.producer)]

    def _chain(self, order: list[DumpNode]) -> None:
        """Gives each effect the nearest effects that its chain leads to.

        Through `TokenFactor`s, those lists can grow with the square of the DAG. Then the effects get no
        `chain`, and so follow each other as listed. That is the order of the code in any case.
        """
        effects = {n.id: each for n in order if "chain" in (each := self._json_nodes.get(n.id, {}))}
        steps = _CHAIN_STEPS * max(1000, sum(len(node.operands) for node in order))
        for id, effect in effects.items():
            seen, work = set(), self._chained(id)
            while work and (steps := steps - 1) > 0:
                if (before := work.pop()) in effects and before not in seen:
                    effect["chain"].append(before)
                elif before not in seen:
                    work += self._chained(before)
                seen.add(before)
            if steps <= 0:
                for each in effects.values():
                    del each["chain"]
                return

    def _chained(self, id: str) -> list[str]:
        """The producers of the node's chain operands, the last one first."""
        return [
            each.id
            for each in reversed(self._printed[id].operands)
            if isinstance(each, Reference)
            and (producer := self._printed.get(each.id))
            and producer.types[each.result : each.result + 1] == ("ch",)
        ]


def _identity(node: DumpNode) -> object:
    return node.name, node.types, node.details, [operand.id for operand in node.operands]
