"""Builds a `Dag` from decoded JSON nodes, checking their references, types and order."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from patsel.dag.constants import constant_bits
from patsel.dag.memory import read_memory
from patsel.dag.model import ARG, CONSTANTS, FLAGS, Dag, DagValue, Memory, Node
from patsel.dag.vocabulary import (
    SYMBOL_TYPE,
    DagType,
    Mistake,
    Signature,
    Vocabulary,
    check_types,
    counted,
    unknown,
)

_NO_FLAGS: frozenset[str] = frozenset()
# A named tuple's own constructor is written in Python, and takes twice as long.
_make = tuple.__new__


def build_dag(
    nodes: Sequence[Mapping[str, Any]],
    roots: Sequence[str],
    vocabulary: Vocabulary,
    names: Sequence[str] = (),
) -> Dag:
    """`names` are those of the roots, if they aren't the ids."""
    return DagChecker(vocabulary).build([nodes], roots, names)


def _at(index: int, id: str, message: str) -> Mistake:
    mistake = Mistake(f"node `{id}`: {message}")
    mistake.node = index
    return mistake


class DagChecker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.ids: list[str] = []
        self.firsts: dict[str, DagValue] = {}  # By id, each node's first result, even if it has none.
        self.signatures: list[Signature] = []
        self.types: list[tuple[str, ...]] = []
        self.nodes: list[Node] = []
        self.effects: list[int] = []
        self.glued: set[int] = set()
        self.last_unchained: tuple[int, ...] = ()
        # Most nodes are like an earlier one, and need none of its checks again.
        self._declared: dict[object, tuple[Signature, tuple[str, ...], bool]] = {}
        self._checked: dict[object, tuple[frozenset[str], Memory | None, DagType | None]] = {}
        # By id, what those checks see of an operand: its node's types, or its index if it is no plain value.
        self._kinds: dict[str, object] = {}

    def build(
        self, batches: Iterable[Sequence[Mapping[str, Any]]], roots: Sequence[str], names: Sequence[str]
    ) -> Dag:
        """No node may name one of a later batch."""
        if names and not len(roots) == len(names) == len({*names}):
            raise Mistake("`root_names` must have a different name for each root")
        for batch in batches:
            start = len(self.nodes)
            for step, done in ((self._declare, self.types), (self._define, self.nodes)):
                try:
                    step(batch)
                except Mistake as mistake:
                    raise _at(len(done), batch[len(done) - start]["id"], str(mistake)) from None
        self._refuse_cycles()
        values = {}
        for name, root in zip(names or roots, roots, strict=True):
            # Skip a root with no result, such as a store: effects are always live.
            if root not in self.firsts or self.types[self.firsts[root].node]:
                try:
                    values[name] = self._value(root)
                except Mistake as mistake:
                    raise Mistake(f"in `roots`: {mistake}") from None
        return Dag(tuple(self.nodes), values, tuple(self.effects))

    def append(self, node: Mapping[str, Any]) -> tuple[str, ...]:
        """Adds a node whose operands are there already, and returns its types. A mistake adds nothing."""
        self._declare([node])
        try:
            self._define([node])
        except Mistake:
            del self.firsts[id := self.ids.pop()], self._kinds[id], self.signatures[-1], self.types[-1]
            raise
        return self.types[-1]

    def _declare(self, batch: Sequence[Mapping[str, Any]]) -> None:
        firsts, kinds, declared = self.firsts, self._kinds, self._declared
        for index, node in enumerate(batch, len(self.ids)):
            if not (id := node["id"]):
                raise Mistake("an id can't be empty")
            if id in firsts:
                raise Mistake("an earlier node has this id")
            written = node.get("type", ())
            is_ordered = "mem" in node and node["mem"].get("ordering", "none") != "none"
            key = node["op"], written if isinstance(written, str) else tuple(written), is_ordered
            if (found := declared.get(key)) is None:
                signature, types = self._signature(node, is_ordered)
                found = declared[key] = signature, types, types[:1] not in ((), (SYMBOL_TYPE,))
            signature, types, is_value = found
            firsts[id], kinds[id] = _make(DagValue, (index, 0)), types if is_value else index
            self.ids.append(id)
            self.signatures.append(signature)
            self.types.append(types)

    def _signature(self, node: Mapping[str, Any], is_ordered: bool) -> tuple[Signature, tuple[str, ...]]:
        """The node's operator, and the types of its results."""
        operators, known = self.vocabulary.operators, self.vocabulary.types
        signature = operators.get(node["op"])
        if signature is None:
            if node["op"] in self.vocabulary.intrinsics:
                raise Mistake(self.vocabulary.unused(node["op"]))
            raise Mistake(unknown("op", node["op"], list(operators)))
        if is_ordered and signature.opcode in ("ISD::LOAD", "ISD::STORE"):
            if not signature.atomic:
                raise Mistake(f"`{node['op']}` takes no ordering; use an atomic operator")
            signature = operators[signature.atomic]
        written = node.get("type", ())
        types = (written,) if isinstance(written, str) else tuple(written)
        if signature.makes_glue and types[-1:] == ("glue",):
            types = types[:-1]
        for name in types:
            if name not in known:
                raise Mistake(unknown("type", name, list(known)))
        if len(types) != signature.results:
            results = counted(signature.results, "result")
            raise Mistake(f"`{node['op']}` has {results}, but `type` gives {len(types)}")
        return signature, types

    def _define(self, batch: Sequence[Mapping[str, Any]]) -> None:
        first_of, kind_of, checked = self.firsts.get, self._kinds.get, self._checked
        for index, node in enumerate(batch, len(self.nodes)):
            signature, results, names = self.signatures[index], self.types[index], node.get("operands", ())
            name, opcode, glue = signature.name, signature.opcode, None
            guesses, kinds = [], []
            for each in names:
                guesses.append(first_of(each, each))  # Right but for glue, a later result or a mistake.
                kinds.append(kind_of(each, each))
            operands = tuple(guesses)
            key: object = (name, results, tuple(node), tuple(kinds))
            if "flags" in node or "mem" in node:
                key = (key, tuple(node.get("flags", ())), *node.get("mem", {}).items())
            if (found := checked.get(key)) is None:
                guessed, (operands, glue) = operands, self._operands(node, signature, len(results))
                found = self._details(node, signature, results, operands)
                if operands == guessed:
                    checked[key] = found
            flags, memory, constant = found
            value = constant_bits(node["value"], constant) if constant else 0
            divergent = opcode == ARG and node.get("divergent", True)
            chain = self._chain(index, node) if signature.effect else ()
            fields = node["id"], name, opcode, results, operands, value, divergent, flags, memory, chain, glue
            self.nodes.append(_make(Node, fields))

    def _operands(
        self, node: Mapping[str, Any], signature: Signature, results: int
    ) -> tuple[tuple[DagValue | str, ...], int | None]:
        """Checks the node's keys, and returns its operands and the producer of its glue."""
        constant = signature.opcode in CONSTANTS
        for key, allowed, needed in (
            ("value", constant, constant),
            ("divergent", signature.opcode == ARG, False),
            ("mem", signature.memory != "no", signature.memory == "must"),
            ("chain", signature.effect, False),
        ):
            if not allowed if key in node else needed:
                raise Mistake(f"`{node['op']}` {'needs a' if needed else 'takes no'} `{key}`")
        names, glue = self._split_glue(node.get("operands", ()), signature)
        if not signature.takes(len(names)):
            wanted = "at least " * signature.variadic + counted(signature.operands, "operand")
            raise Mistake(f"`{node['op']}` takes {wanted}, but is given {len(names)}")
        symbols = signature.positions("symbol")
        numbered = enumerate(names, results)
        return tuple(self._symbol(name) if n in symbols else self._value(name) for n, name in numbered), glue

    def _details(
        self,
        node: Mapping[str, Any],
        signature: Signature,
        results: Sequence[str],
        operands: Sequence[DagValue | str],
    ) -> tuple[frozenset[str], Memory | None, DagType | None]:
        """Checks the node's types, and returns its flags, its access, and its type if it is a constant."""
        given = [*results, *(o if isinstance(o, str) else self.types[o.node][o.result] for o in operands)]
        check_types(signature, types := self.vocabulary.typed(given))
        for flag in node.get("flags", ()):
            if flag not in FLAGS:
                raise Mistake(unknown("flag", flag, FLAGS))
        flags = frozenset(node["flags"]) if "flags" in node else _NO_FLAGS
        memory = read_memory(node["mem"], signature, types, self.vocabulary) if "mem" in node else None
        return flags, memory, types[0] if signature.opcode in CONSTANTS else None

    def _find(self, name: str) -> DagValue:
        if name in self.firsts:
            return self.firsts[name]
        head, _, tail = name.rpartition(":")
        if head in self.firsts and tail.isascii() and tail.isdigit() and len(tail) < 5:
            return DagValue(self.firsts[head].node, int(tail))
        raise Mistake(unknown("id", name, self.ids))

    def _value(self, name: str) -> DagValue:
        value = self._find(name)
        if value.result >= len(self.types[value.node]):
            results = counted(len(self.types[value.node]), "result")
            raise Mistake(f"`{name}` is no value: `{self.ids[value.node]}` has {results}")
        return value

    def _symbol(self, name: str) -> DagValue | str:
        if self.vocabulary.is_symbol(name):
            return name
        if name in self.firsts and self.types[self.firsts[name].node] == (SYMBOL_TYPE,):
            return self.firsts[name]
        known = [*sorted(self.vocabulary.condition_codes), *self.vocabulary.types]
        raise Mistake(unknown("condition code or value type", name, known))

    def _split_glue(self, names: Sequence[str], signature: Signature) -> tuple[Sequence[str], int | None]:
        """The value operands, and the producer of the glue. Glue is the last operand and the last result."""
        if signature.takes_glue != "no" and len(names) > signature.operands:
            producer, result = self._find(names[-1])
            if self.signatures[producer].makes_glue and result == len(self.types[producer]):
                if producer in self.glued:
                    raise Mistake(f"another node already takes the glue `{names[-1]}`")
                self.glued.add(producer)
                return names[:-1], producer
        if signature.takes_glue == "must":
            operands = counted(signature.operands, "operand")
            raise Mistake(f'`{signature.name}` takes {operands} and then glue, such as "low:1"')
        return names, None

    def _chain(self, index: int, node: Mapping[str, Any]) -> tuple[int, ...]:
        """Adds an effect, and returns its chain."""
        for name in node.get("chain", ()):
            if name not in self.firsts:
                raise Mistake(unknown("id", name, self.ids))
            if not self.signatures[self.firsts[name].node].effect:
                raise Mistake(f"its chain names `{name}`, which has no effect")
        self.effects.append(index)
        if "chain" in node:
            return tuple(self.firsts[name].node for name in node["chain"])
        chain, self.last_unchained = self.last_unchained, (index,)
        return chain

    def _is_in_order(self) -> bool:
        for index, node in enumerate(self.nodes):
            for operand in node.operands:
                if not isinstance(operand, str) and operand.node >= index:
                    return False
            if (node.chain and max(node.chain) >= index) or (node.glue is not None and node.glue >= index):
                return False
        return True

    def _refuse_cycles(self) -> None:
        def needs(node: Node) -> list[int]:
            values = [operand.node for operand in node.operands if not isinstance(operand, str)]
            return [*values, *node.chain, *(() if node.glue is None else (node.glue,))]

        if self._is_in_order():
            return
        try:
            TopologicalSorter(dict(enumerate(map(needs, self.nodes)))).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            names = [f"`{self.nodes[index].id}`" for index in cycle]
            shown = " needs ".join(names if len(names) < 9 else [*names[:6], "...", names[-1]])
            ordered = sum(self.signatures[index].effect for index in cycle[1:]) > 1
            hint = " (effects keep the order in which they are listed)" * ordered
            raise _at(cycle[0], self.ids[cycle[0]], f"it is on a cycle: {shown}{hint}") from None
