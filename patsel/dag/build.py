"""Builds a `Dag` from decoded JSON nodes, checking their references, types and order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from patsel.dag.constants import constant_bits
from patsel.dag.memory import read_memory
from patsel.dag.model import ARG, CONSTANTS, FLAGS, Dag, DagValue, Node
from patsel.dag.vocabulary import SYMBOL_TYPE, Mistake, Signature, Vocabulary, check_types, counted, unknown

_NO_FLAGS: frozenset[str] = frozenset()


def build_dag(
    nodes: Sequence[Mapping[str, Any]],
    roots: Sequence[str],
    vocabulary: Vocabulary,
    names: Sequence[str] = (),
) -> Dag:
    """`names` are those of the roots, if they aren't the ids."""
    if names and not len(roots) == len(names) == len({*names}):
        raise Mistake("`root_names` must have a different name for each root")
    return DagChecker(nodes, vocabulary).build(zip(names or roots, roots, strict=True))


class DagChecker:
    def __init__(self, listed: Sequence[Mapping[str, Any]], vocabulary: Vocabulary) -> None:
        self.listed = [*listed]
        self.vocabulary = vocabulary
        self.indices: dict[str, int] = {}
        self.signatures: list[Signature] = []
        self.types: list[tuple[str, ...]] = []
        self.nodes: list[Node] = []
        self.glued: set[int] = set()
        self.last_unchained: tuple[int, ...] = ()
        self.well_typed: set[tuple[str, ...]] = set()

    def build(self, roots: Iterable[tuple[str, str]]) -> Dag:
        self._each(self._declare)
        self._each(self._define)
        self._refuse_cycles()
        values = {}
        for name, root in roots:
            # Skip a root with no result, such as a store: effects are always live.
            if root not in self.indices or self.types[self.indices[root]]:
                try:
                    values[name] = self._value(root)
                except Mistake as mistake:
                    raise Mistake(f"in `roots`: {mistake}") from None
        return Dag(tuple(self.nodes), values, self.effects)

    @property
    def effects(self) -> tuple[int, ...]:
        return tuple(index for index, signature in enumerate(self.signatures) if signature.effect)

    def append(self, node: Mapping[str, Any]) -> tuple[str, ...]:
        """Adds a node whose operands are there already, and returns its types. A mistake adds nothing."""
        index = len(self.nodes)
        try:
            self._declare(index, node)
            self._define(index, node)
        except Mistake:
            del self.indices[node["id"]], self.signatures[index:], self.types[index:]
            raise
        self.listed.append(node)
        return self.types[index]

    def _each(self, step: Callable[[int, Mapping[str, Any]], None]) -> None:
        for index, node in enumerate(self.listed):
            try:
                step(index, node)
            except Mistake as mistake:
                raise self._at(index, str(mistake)) from None

    def _at(self, index: int, message: str) -> Mistake:
        mistake = Mistake(f"node `{self.listed[index]['id']}`: {message}")
        mistake.node = index
        return mistake

    def _declare(self, index: int, node: Mapping[str, Any]) -> None:
        operators, known = self.vocabulary.operators, self.vocabulary.types
        if not node["id"]:
            raise Mistake("an id can't be empty")
        if self.indices.setdefault(node["id"], index) != index:
            raise Mistake("an earlier node has this id")
        signature = operators.get(node["op"])
        if signature is None:
            if node["op"] in self.vocabulary.intrinsics:
                raise Mistake(self.vocabulary.unused(node["op"]))
            raise Mistake(unknown("op", node["op"], list(operators)))
        is_plain_access = signature.opcode in ("ISD::LOAD", "ISD::STORE")
        if is_plain_access and node.get("mem", {}).get("ordering", "none") != "none":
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
        self.signatures.append(signature)
        self.types.append(types)

    def _define(self, index: int, node: Mapping[str, Any]) -> None:
        signature, results = self.signatures[index], self.types[index]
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
        operands = tuple(
            self._symbol(name) if number in symbols else self._value(name)
            for number, name in enumerate(names, len(results))
        )
        given = [*results, *(o if isinstance(o, str) else self.types[o.node][o.result] for o in operands)]
        if (signature.name, *given) not in self.well_typed:
            check_types(signature, self.vocabulary.typed(given))
            self.well_typed.add((signature.name, *given))
        for flag in node.get("flags", ()):
            if flag not in FLAGS:
                raise Mistake(unknown("flag", flag, FLAGS))
        value = constant_bits(node["value"], self.vocabulary.typed(given)[0]) if constant else 0
        divergent = node.get("divergent", signature.opcode == ARG)
        flags = frozenset(node["flags"]) if "flags" in node else _NO_FLAGS
        memory = None
        if "mem" in node:
            memory = read_memory(node["mem"], signature, self.vocabulary.typed(given), self.vocabulary)
        chain = self._chain(index, node) if signature.effect else ()
        head = node["id"], signature.name, signature.opcode
        self.nodes.append(Node(*head, results, operands, value, divergent, flags, memory, chain, glue))

    def _find(self, name: str) -> DagValue:
        if name in self.indices:
            return DagValue(self.indices[name])
        head, _, tail = name.rpartition(":")
        if head in self.indices and tail.isascii() and tail.isdigit() and len(tail) < 5:
            return DagValue(self.indices[head], int(tail))
        raise Mistake(unknown("id", name, list(self.indices)))

    def _value(self, name: str) -> DagValue:
        value = self._find(name)
        if value.result >= len(self.types[value.node]):
            results = counted(len(self.types[value.node]), "result")
            raise Mistake(f"`{name}` is no value: `{self.listed[value.node]['id']}` has {results}")
        return value

    def _symbol(self, name: str) -> DagValue | str:
        if self.vocabulary.is_symbol(name):
            return name
        if name in self.indices and self.types[self.indices[name]] == (SYMBOL_TYPE,):
            return DagValue(self.indices[name])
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
        if "chain" not in node:
            chain, self.last_unchained = self.last_unchained, (index,)
            return chain
        for name in node["chain"]:
            if name not in self.indices:
                raise Mistake(unknown("id", name, list(self.indices)))
            if not self.signatures[self.indices[name]].effect:
                raise Mistake(f"its chain names `{name}`, which has no effect")
        return tuple(self.indices[name] for name in node["chain"])

    def _refuse_cycles(self) -> None:
        def needs(node: Node) -> list[int]:
            values = [operand.node for operand in node.operands if not isinstance(operand, str)]
            return [*values, *node.chain, *(() if node.glue is None else (node.glue,))]

        if all(max(needs(node), default=-1) < index for index, node in enumerate(self.nodes)):
            return
        try:
            TopologicalSorter(dict(enumerate(map(needs, self.nodes)))).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            names = [f"`{self.nodes[index].id}`" for index in cycle]
            shown = " needs ".join(names if len(names) < 9 else [*names[:6], "...", names[-1]])
            ordered = sum(self.signatures[index].effect for index in cycle[1:]) > 1
            hint = " (effects keep the order in which they are listed)" * ordered
            raise self._at(cycle[0], f"it is on a cycle: {shown}{hint}") from None
