"""Builds a `Dag` from decoded JSON nodes, checking their references, types and order."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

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

NOTHING_WANTED = "this DAG has no `roots` and no effect, so there is nothing to select"
_NO_FLAGS: frozenset[str] = frozenset()
# A named tuple's own constructor is written in Python, and takes twice as long.
_make = tuple.__new__


class ListedNode(NamedTuple):
    """A node as the JSON has it. None stands for a key that is left out."""

    id: str
    op: str
    type: str | tuple[str, ...]
    operands: Sequence[str]
    value: int | float | str | None
    divergent: bool | None
    flags: tuple[str, ...]
    mem: Iterable[tuple[str, Any]] | None  # Its keys and values. It is hashable.
    chain: Sequence[str] | None


def _listed(node: Mapping[str, Any]) -> ListedNode:
    get, type = node.get, node.get("type", ())
    fields = (
        node["id"], node["op"], type if isinstance(type, str) else tuple(type), get("operands", ()),
        get("value"), get("divergent"), tuple(get("flags", ())),
        tuple(node["mem"].items()) if "mem" in node else None, get("chain"),
    )  # fmt: skip
    return _make(ListedNode, fields)


def build_dag(
    nodes: Sequence[Mapping[str, Any]],
    roots: Sequence[str],
    vocabulary: Vocabulary,
    names: Sequence[str] = (),
    is_void: bool = False,
) -> Dag:
    """`names` are those of the roots, if they aren't the ids. `is_void` is the JSON's `void`."""
    return DagChecker(vocabulary).build([[*map(_listed, nodes)]], roots, names, is_void)


class _Shape:
    """What nodes share if they differ only in their ids, operands, values and chains."""

    __slots__ = ("checked", "head", "kind", "signature", "types")

    def __init__(self, signature: Signature, types: tuple[str, ...], kind: int, divergent: bool) -> None:
        self.signature = signature
        self.types = types
        self.kind = kind  # That of its first result.
        self.head = signature.name, signature.opcode, divergent, signature.effect
        # A trie of the operands that have passed the checks, by what those see of each: its kind, or
        # itself if it is no plain value. The key None has the result of `_details`.
        self.checked: dict[object, Any] = {}


def _at(index: int, id: str, message: str) -> Mistake:
    mistake = Mistake(f"node `{id}`: {message}")
    mistake.node = index
    return mistake


class DagChecker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.firsts: dict[str, DagValue] = {}  # By id, each node's first result, even if it has none.
        self.shapes: list[_Shape] = []  # Those of the declared nodes.
        self.nodes: list[Node] = []
        self.effects: list[int] = []
        self.glued: set[int] = set()
        self.last_unchained: tuple[int, ...] = ()
        self._known_shapes: dict[object, _Shape] = {}
        self._kinds: dict[str, int] = {SYMBOL_TYPE: 0}
        self._is_in_order = True  # No node names itself or a later one.

    def build(
        self,
        batches: Iterable[Sequence[ListedNode]],
        roots: Sequence[str],
        names: Sequence[str],
        is_void: bool,
    ) -> Dag:
        """No node may name one of a later batch."""
        if names and not len(roots) == len(names) == len({*names}):
            raise Mistake("`root_names` must have a different name for each root")
        for batch in batches:
            start = len(self.nodes)
            for step, done in ((self._declare, self.shapes), (self._define, self.nodes)):
                try:
                    step(batch)
                except Mistake as mistake:
                    raise _at(len(done), batch[len(done) - start].id, str(mistake)) from None
        if not self._is_in_order:
            self._refuse_cycles()
        values = {}
        for name, root in zip(names or roots, roots, strict=True):
            shape = self.shapes[self.firsts[root].node] if root in self.firsts else None
            # Skip an effect with no result, such as a store: effects are always live.
            if shape is None or shape.types or not shape.signature.effect:
                try:
                    values[name] = self._value(root)
                except Mistake as mistake:
                    raise Mistake(f"in `roots`: {mistake}") from None
        if is_void and (values or self.effects):
            raise Mistake("`void` is for a DAG with no `roots` and no effect")
        if not (is_void or values or self.effects):
            raise Mistake(f"{NOTHING_WANTED}; list in `roots` the ids of the values that are wanted")
        return Dag(tuple(self.nodes), values, tuple(self.effects))

    def append(self, node: Mapping[str, Any]) -> tuple[str, ...]:
        """Adds a node whose operands are there already, and returns its types. A mistake adds nothing."""
        self._declare(batch := [_listed(node)])
        try:
            self._define(batch)
        except Mistake:
            del self.firsts[node["id"]], self.shapes[-1]
            raise
        return self.shapes[-1].types

    def _declare(self, batch: Sequence[ListedNode]) -> None:
        firsts, shapes, known = self.firsts, self.shapes, self._known_shapes
        for index, node in enumerate(batch, len(shapes)):
            if not (id := node.id):
                raise Mistake("an id can't be empty")
            if id in firsts:
                raise Mistake("an earlier node has this id")
            lacks_value, lacks_chain = node.value is None, node.chain is None
            key = node.op, node.type, node.divergent, node.flags, node.mem, lacks_value, lacks_chain
            if (shape := known.get(key)) is None:
                signature, types = self._signature(node)
                divergent = signature.opcode == ARG and node.divergent is not False
                shape = known[key] = _Shape(signature, types, self._kind(types), divergent)
            firsts[id] = _make(DagValue, (index, 0))
            shapes.append(shape)

    def _kind(self, types: Sequence[str]) -> int:
        """A number for the first of these types, or 0 if it is no plain value's."""
        return self._kinds.setdefault(types[0], len(self._kinds)) if types else 0

    def _signature(self, node: ListedNode) -> tuple[Signature, tuple[str, ...]]:
        """The node's operator, and the types of its results."""
        operators, known = self.vocabulary.operators, self.vocabulary.types
        signature = operators.get(node.op)
        if signature is None:
            raise Mistake(self.vocabulary.unknown_op(node.op))
        is_ordered = dict(node.mem or ()).get("ordering", "none") != "none"
        if is_ordered and signature.opcode in ("ISD::LOAD", "ISD::STORE"):
            if not signature.atomic:
                raise Mistake(f"`{node.op}` takes no ordering; use an atomic operator")
            signature = operators[signature.atomic]
        types = (node.type,) if isinstance(node.type, str) else node.type
        if signature.makes_glue and types[-1:] == ("glue",):
            types = types[:-1]
        for name in types:
            if name not in known:
                raise Mistake(unknown("type", name, known))
        if len(types) != signature.results:
            results = counted(signature.results, "result")
            raise Mistake(f"`{node.op}` has {results}, but `type` gives {len(types)}")
        return signature, types

    def _define(self, batch: Sequence[ListedNode]) -> None:
        """Most nodes are like an earlier one, and need none of its checks again."""
        firsts, shapes, nodes = self.firsts, self.shapes, self.nodes
        for index, node in enumerate(batch, len(nodes)):
            shape, glue = shapes[index], None
            step = shape.checked
            guesses: list[DagValue | str] = []  # Right but for glue, an id that is a symbol, or a mistake.
            for name in node.operands:
                guess: DagValue | str = name
                if (value := firsts.get(name)) is not None:
                    guess, kind = value, shapes[value.node].kind
                elif (value := self._later_result(name)) is not None:
                    guess, kind = value, self._kind(shapes[value.node].types[value.result :])
                if value is not None and value.node >= index:
                    self._is_in_order = False
                guesses.append(guess)
                key = guess if value is None or not kind else kind
                step = step[key] if key in step else step.setdefault(key, {})
            operands = tuple(guesses)
            if (found := step.get(None)) is None:
                guessed, (operands, glue) = operands, self._operands(node, shape.signature, len(shape.types))
                found = self._details(node, shape.signature, shape.types, operands)
                if operands == guessed:
                    step[None] = found
                if glue is not None and glue >= index:
                    self._is_in_order = False
            (op, opcode, divergent, is_effect), (flags, memory, constant) = shape.head, found
            bits = constant_bits(node.value, constant) if constant and node.value is not None else 0
            chain = self._chain(index, node.chain) if is_effect else ()
            fields = node.id, op, opcode, shape.types, operands, bits, divergent, flags, memory, chain, glue
            nodes.append(_make(Node, fields))

    def _operands(
        self, node: ListedNode, signature: Signature, results: int
    ) -> tuple[tuple[DagValue | str, ...], int | None]:
        """Checks the node's keys, and returns its operands and the producer of its glue."""
        constant = signature.opcode in CONSTANTS
        for key, allowed, needed in (
            ("value", constant, constant),
            ("divergent", signature.opcode == ARG, False),
            ("mem", signature.memory != "no", signature.memory == "must"),
            ("chain", signature.effect, False),
        ):
            if needed if getattr(node, key) is None else not allowed:
                raise Mistake(f"`{node.op}` {'needs a' if needed else 'takes no'} `{key}`")
        names, glue = self._split_glue(node.operands, signature)
        if not signature.takes(len(names)):
            wanted = "at least " * signature.variadic + counted(signature.operands, "operand")
            raise Mistake(f"`{node.op}` takes {wanted}, but is given {len(names)}")
        symbols = signature.positions("symbol")
        numbered = enumerate(names, results)
        return tuple(self._symbol(name) if n in symbols else self._value(name) for n, name in numbered), glue

    def _details(
        self,
        node: ListedNode,
        signature: Signature,
        results: Sequence[str],
        operands: Sequence[DagValue | str],
    ) -> tuple[frozenset[str], Memory | None, DagType | None]:
        """Checks the node's types, and returns its flags, its access, and its type if it is a constant."""
        shapes = self.shapes
        given = [*results, *(o if isinstance(o, str) else shapes[o.node].types[o.result] for o in operands)]
        check_types(signature, types := self.vocabulary.typed(given))
        for flag in node.flags:
            if flag not in FLAGS:
                raise Mistake(unknown("flag", flag, FLAGS))
        flags = frozenset(node.flags) if node.flags else _NO_FLAGS
        memory = None if node.mem is None else read_memory(dict(node.mem), signature, types, self.vocabulary)
        return flags, memory, types[0] if signature.opcode in CONSTANTS else None

    def _later_result(self, name: str) -> DagValue | None:
        """What a name such as "low:1" stands for, whether or not the node has that result."""
        head, _, tail = name.rpartition(":")
        if head in self.firsts and tail.isascii() and tail.isdigit() and len(tail) < 5:
            return DagValue(self.firsts[head].node, int(tail))
        return None

    def _find(self, name: str) -> DagValue:
        if value := self.firsts.get(name) or self._later_result(name):
            return value
        raise Mistake(unknown("id", name, [*self.firsts]))

    def _value(self, name: str) -> DagValue:
        value = self._find(name)
        if value.result >= (count := len(self.shapes[value.node].types)):
            id = name if name in self.firsts else name.rpartition(":")[0]
            raise Mistake(f"`{name}` is no value: `{id}` has {counted(count, 'result')}")
        return value

    def _symbol(self, name: str) -> DagValue | str:
        if self.vocabulary.is_symbol(name):
            return name
        if name in self.firsts and self.shapes[self.firsts[name].node].types == (SYMBOL_TYPE,):
            return self.firsts[name]
        raise Mistake(unknown("condition code or value type", name, self.vocabulary.symbols()))

    def _split_glue(self, names: Sequence[str], signature: Signature) -> tuple[Sequence[str], int | None]:
        """The value operands, and the producer of the glue. Glue is the last operand and the last result."""
        if signature.takes_glue != "no" and len(names) > signature.operands:
            producer, result = self._find(names[-1])
            if self.shapes[producer].signature.makes_glue and result == len(self.shapes[producer].types):
                if producer in self.glued:
                    raise Mistake(f"another node already takes the glue `{names[-1]}`")
                self.glued.add(producer)
                return names[:-1], producer
        if signature.takes_glue == "must":
            operands = counted(signature.operands, "operand")
            raise Mistake(f'`{signature.name}` takes {operands} and then glue, such as "low:1"')
        return names, None

    def _chain(self, index: int, names: Sequence[str] | None) -> tuple[int, ...]:
        """Adds an effect, and returns its chain."""
        for name in names or ():
            if name not in self.firsts:
                raise Mistake(unknown("id", name, [*self.firsts]))
            if not self.shapes[before := self.firsts[name].node].signature.effect:
                raise Mistake(f"its chain names `{name}`, which has no effect")
            if before >= index:
                self._is_in_order = False
        self.effects.append(index)
        if names is not None:
            return tuple(self.firsts[name].node for name in names)
        chain, self.last_unchained = self.last_unchained, (index,)
        return chain

    def _refuse_cycles(self) -> None:
        def needs(node: Node) -> list[int]:
            values = [operand.node for operand in node.operands if not isinstance(operand, str)]
            return [*values, *node.chain, *(() if node.glue is None else (node.glue,))]

        try:
            TopologicalSorter(dict(enumerate(map(needs, self.nodes)))).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            names = [f"`{self.nodes[index].id}`" for index in cycle]
            shown = " needs ".join(names if len(names) < 9 else [*names[:6], "...", names[-1]])
            ordered = sum(self.shapes[index].signature.effect for index in cycle[1:]) > 1
            hint = " (effects keep the order in which they are listed)" * ordered
            raise _at(cycle[0], self.nodes[cycle[0]].id, f"it is on a cycle: {shown}{hint}") from None
