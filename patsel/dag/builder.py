"""Builds a `Dag` node by node, with the checks that a file gets."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from patsel.dag.build import NOTHING_WANTED, DagChecker
from patsel.dag.evaluation import argument_bits
from patsel.dag.mode import changed_mode
from patsel.dag.model import ARG, Dag, DagValue, FloatMode
from patsel.dag.read import check_node
from patsel.dag.vocabulary import Mistake, Vocabulary, did_you_mean
from patsel.diagnostics import InputError
from patsel.spelling import meant


@dataclass(frozen=True, slots=True)
class Value:
    """One result of a node."""

    node: int
    result: int
    type: str
    builder: "DagBuilder" = field(repr=False)


def _as_list(names: object) -> list[object]:
    """A lone name stands for a list of one, and not for its letters."""
    return [*names] if isinstance(names, Iterable) and not isinstance(names, str) else [names]


class DagBuilder:
    """Each call checks its node, and raises `InputError` without adding one that is wrong.

    Effects happen in the order of the calls. A node without an `id` is named `t0`, `t1` and so on.
    """

    _may_be_void = False  # Whether `dag` may give a DAG with no root and no effect.

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        # The checker knows a node by its index, so an id may hold any character.
        self._checker = DagChecker(vocabulary)
        self._ids: list[str] = []
        self._taken: set[str] = set()

    def arg(self, id: str, type: str, *, divergent: bool = True) -> Value:
        return self._add({"op": ARG, "type": [type], "divergent": divergent}, id)[0]

    def constant(self, value: int | float | str, type: str, *, id: str = "", target: bool = False) -> Value:
        """`value` is as in the JSON. With `target` it is a `timm`, which only an immediate operand takes."""
        is_float = isinstance(type, str) and self.vocabulary.typed([type])[0].kind == "float"
        if is_float and isinstance(value, float) and not math.isfinite(value):  # JSON has no such number.
            try:
                value = hex(argument_bits(value, self.vocabulary.types[type]))
            except Mistake as mistake:
                raise InputError(str(mistake)) from None
        op = "fpimm" if is_float else "timm" if target else "imm"
        return self._add({"op": op, "type": [type], "value": value}, id)[0]

    def node(
        self,
        op: str,
        *operands: Value | str,
        type: str = "",
        flags: Iterable[str] = (),
        mem: Mapping[str, Any] | None = None,
        id: str = "",
    ) -> Value:
        """A node with one result, whose type is by default that of the first operand.

        A string among the operands is a condition code or a value type.
        """
        if not type and not (operands and isinstance(operands[0], Value)):
            raise InputError(f"`{op}` needs a `type`")
        type = type or getattr(operands[0], "type", "")
        return self.results(op, *operands, types=[type], flags=flags, mem=mem, id=id)[0]

    def results(
        self,
        op: str,
        *operands: Value | str,
        types: Sequence[str] = (),
        flags: Iterable[str] = (),
        mem: Mapping[str, Any] | None = None,
        id: str = "",
    ) -> tuple[Value, ...]:
        """A node with any number of results."""
        spelled = [*map(self._spelled, operands)]
        node: dict[str, Any] = {
            "op": op,
            "type": _as_list(types),
            "operands": spelled,
            "flags": _as_list(flags),
        }
        if mem is not None:
            node["mem"] = dict(mem) if isinstance(mem, Mapping) else mem
        return self._add(node, id)

    def load(self, type: str, pointer: Value, /, *, id: str = "", **mem: Any) -> Value:
        """`mem` has the keys of the JSON's, such as `addrspace=1`."""
        return self.node("load", pointer, type=type, mem=mem, id=id)

    def store(self, value: Value, pointer: Value, *, id: str = "", **mem: Any) -> None:
        self.results("store", value, pointer, mem=mem, id=id)

    def dag(self, *roots: Value, **mode: bool) -> Dag:
        """The DAG so far. `mode` has keys of its float mode, such as `flush_f32=True`."""
        float_mode = changed_mode(FloatMode(), mode)
        if not (roots or self._checker.effects or self._may_be_void):
            raise InputError(f"{NOTHING_WANTED}; pass `dag` the values that are wanted")
        nodes = (node._replace(id=id) for node, id in zip(self._checker.nodes, self._ids, strict=True))
        named = {self.name_of(root): DagValue(root.node, root.result) for root in roots}
        for root in roots:
            if named[self.name_of(root)] != (root.node, root.result):
                raise InputError(f"two different roots would be called `{self.name_of(root)}`")
        return Dag(tuple(nodes), named, tuple(self._checker.effects), float_mode)

    def name_of(self, value: Value) -> str:
        """What a root with this value is called."""
        if not (isinstance(value, Value) and value.builder is self):
            raise InputError(f"{value!r} is no value of this builder")
        return self._ids[value.node] + f":{value.result}" * bool(value.result)

    def _spelled(self, operand: Value | str) -> str:
        if isinstance(operand, Value) and operand.builder is self:
            return f"{operand.node}:{operand.result}" if operand.result else str(operand.node)
        if isinstance(operand, str) and self.vocabulary.is_symbol(operand):
            return operand
        hint = did_you_mean(meant(operand, self.vocabulary.symbols()) if isinstance(operand, str) else None)
        raise InputError(f"{operand!r} is no value of this builder, condition code or value type{hint}")

    def _unique(self, stem: str) -> str:
        count, id = 1, stem
        while id in self._taken:
            id = f"{stem}.{len(self._ids) if count == 1 else f'{len(self._ids)}.{count}'}"
            count += 1
        return id

    def _default_id(self, node: Mapping[str, Any]) -> str:
        return self._unique(f"t{len(self._ids)}")

    def _add(self, node: dict[str, Any], id: str) -> tuple[Value, ...]:
        index = len(self._ids)
        try:
            check_node(node | {"id": id})
            if id in self._taken:
                raise Mistake("an earlier node has this id")
            types = self._checker.append(node | {"id": str(index)})
        except Mistake as mistake:
            raise InputError(f"node `{id}`: {mistake}" if id else str(mistake)) from None
        self._ids.append(id or self._default_id(node))
        self._taken.add(self._ids[-1])
        return tuple(Value(index, number, type, self) for number, type in enumerate(types))
