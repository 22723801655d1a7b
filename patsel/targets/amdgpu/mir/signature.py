"""A function's parameters and its result, as the values of the selected code."""

from collections.abc import Mapping
from typing import NamedTuple

from patsel.dag.function import Function, Parameter
from patsel.dag.model import ARG, Dag
from patsel.dag.parts import Part, Parts
from patsel.dag.types import spelled_type
from patsel.rules.model import RuleSet
from patsel.semantics.assembly_job import AssemblyJob

_FLOATS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}


class Leaf(NamedTuple):
    """A scalar or a vector in a parameter or in the result."""

    type: str  # As it was before it was split.
    parts: tuple[Part, ...]
    offset: int  # In bytes, within the parameter.


class Signature:
    def __init__(self, rules: RuleSet, job: AssemblyJob) -> None:
        self._rules = rules
        self.function = function = job.function or _made_up(rules, job.dag)
        given = job.given if job.function and job.given else job.dag
        split = job.parts if job.function else Parts()
        types = {node.id: node.types[0] for node in given.nodes if node.opcode == ARG}
        self.parameters = [(each, self._leaves(each, types, split.arguments)) for each in function.parameters]
        self.result = self._leaves(function.result, _root_types(given), split.roots)

    def _leaves(
        self, parameter: Parameter, types: dict[str, str], split: Mapping[str, tuple[Part, ...]]
    ) -> list[Leaf]:
        return [
            Leaf(types[name], split.get(name) or (Part(name, types[name], 0, self._bits(types[name])),), at)
            for name, at in zip(parameter.args, parameter.offsets, strict=True)
        ]

    def _bits(self, type: str) -> int:
        spelled = spelled_type(type)
        return spelled.bits if spelled else self._rules.types[type].bits


def registers(part: Part) -> int:
    return -(-part.bits // 32)


def _root_types(dag: Dag) -> dict[str, str]:
    return {name: dag.nodes[root.node].types[root.result] for name, root in dag.roots.items()}


def _in_ir(rules: RuleSet, type: str) -> tuple[str, int]:
    """A type of LLVM's IR that is passed in the same words, and its size and alignment in bytes."""
    shape, bits = spelled_type(type), max(rules.types[type].bits, 1)
    element = (shape.element or shape.name) if shape else f"i{bits}"
    count = shape.vector_length if shape else 0
    if count and bits // count not in (16, 32, 64):
        element, count = "i32", -(-bits // 32)
    text = _FLOATS.get(element, element)
    return f"<{count} x {text}>" if count else text, 1 << ((bits + 7) // 8 - 1).bit_length()


def _made_up(rules: RuleSet, dag: Dag) -> Function:
    """A callable function that takes each `arg`, `inreg` if it is uniform, and returns the roots."""
    parameters = []
    for node in (node for node in dag.nodes if node.opcode == ARG):
        text, size = _in_ir(rules, node.types[0])
        text += " inreg" * (not node.divergent)
        parameters.append(Parameter(text, (node.id,), not node.divergent, size, size, (0,)))
    members, offsets, end = [_in_ir(rules, type) for type in _root_types(dag).values()], [], 0
    for _, size in members:
        offsets.append(end + -end % size)
        end = offsets[-1] + size
    listed = ", ".join(text for text, _ in members)
    text = f"{{ {listed} }}" if len(members) > 1 else listed or "void"
    align = max((size for _, size in members), default=1)
    result = Parameter(text, tuple(dag.roots), False, end + -end % align, align, tuple(offsets))
    return Function("block", tuple(parameters), result)
