"""Finds the values of a rule's source that must be uniform, because its result uses them as scalars."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from patsel.rules.model import Entry, Instruction, Kind, RuleSet, Tree
from patsel.rules.walk import Path, subtrees, walk
from patsel.semantics import pseudo


@dataclass(frozen=True)
class Lanes:
    """Classifies a SIMT target's instructions, register classes and registers, each by its name."""

    is_scalar: Callable[[str], bool]  # An instruction whose operands and results are all scalar.
    is_scalar_class: Callable[[str], bool]
    vector_class: Callable[[int], str]  # The vector register class with this many bits.
    is_scalar_register: Callable[[str], bool]  # A scalar physical register that holds no lane mask.
    is_vector_register: Callable[[str], bool]
    diverges: Callable[[str], bool]  # An instruction whose lanes may differ although its operands don't.
    broadcasts: Callable[[str], bool]  # An instruction that makes a uniform value from a divergent one.
    scalar_bank: str = ""  # GlobalISel's register bank for uniform values.


class ScalarUse(NamedTuple):
    name: str  # The source value's name, or "" for the root. With no `path`, what makes the value diverge.
    path: Path | None  # In the source. None if the result itself makes a divergent value.
    instruction: str
    operand: str  # An operand of the instruction, or a physical register that it reads. "" for its result.

    def __str__(self) -> str:
        part = f"`{self.operand}`" if self.operand else "the result"
        return f"{part} of {self.instruction}"


class _Flow(NamedTuple):
    """What is known of the divergence of one value in a result."""

    causes: tuple[tuple[str, Path | None], ...] = ()  # The value is divergent if any of these is.
    scalar: str = ""  # The instruction that put it in a scalar register, where only a lane mask diverges.
    is_mask: bool = False


_UNIFORM = _Flow()


def scalar_uses(
    rules: RuleSet, lanes: Lanes | None, entry: Entry, instructions: Mapping[str, Instruction] | None = None
) -> list[ScalarUse]:
    """The values that reach a scalar operand, directly or through copies and vector instructions.

    An i1 doesn't count: it is a lane mask, which belongs in a scalar register. See also `scalar_copies`.
    """
    if lanes is None:
        return []
    tracer = _Tracer(lanes, entry.source, instructions or rules.instructions)
    maker = tracer.flow(entry.result).scalar
    if maker and entry.source.types[:1] not in ((), ("i1",)):
        tracer.uses.append(ScalarUse("", (), maker, ""))
    for path, tree in tracer.parts:
        if tree.kind is Kind.REGISTER and lanes.is_scalar_register(tree.op):
            tracer.uses.append(ScalarUse(next(iter(tree.names), tree.op), path, entry.result.op, tree.op))
    return list(dict.fromkeys(tracer.uses))


def scalar_copies(rules: RuleSet, lanes: Lanes | None, entry: Entry) -> dict[Tree, list[ScalarUse]]:
    """The copies that name a scalar class for a value that may be divergent, each with those values."""
    names = (tree.op for tree in subtrees(entry.result) if tree.kind is Kind.SYMBOL)
    if lanes is None or not any(map(lanes.is_scalar_class, names)):
        return {}
    tracer = _Tracer(lanes, entry.source, rules.instructions)
    tracer.flow(entry.result)
    known = {use.path for use in tracer.uses}
    copies = {tree: [use for use in uses if use.path not in known] for tree, uses in tracer.copies.items()}
    return {tree: uses for tree, uses in copies.items() if uses}


def with_vector_copies(rules: RuleSet, lanes: Lanes | None, entry: Entry) -> Entry | None:
    """The entry's variant for divergent values, whose `scalar_copies` name vector classes instead."""
    copies = scalar_copies(rules, lanes, entry)
    if lanes is None or not copies:
        return None

    def moved(tree: Tree, in_copy: bool = False) -> Tree:
        if in_copy and tree.kind is Kind.SYMBOL and lanes.is_scalar_class(tree.op):
            vector = lanes.vector_class(rules.register_classes[tree.op].bits)
            return replace(tree, op=vector) if vector in rules.register_classes else tree
        return replace(tree, operands=tuple(moved(each, tree in copies) for each in tree.operands))

    return replace(entry, result=moved(entry.result))


class _Tracer:
    def __init__(self, lanes: Lanes, source: Tree, instructions: Mapping[str, Instruction]) -> None:
        self.uses: list[ScalarUse] = []
        self.copies: dict[Tree, list[ScalarUse]] = {}
        self.parts = list(walk(source))
        self._lanes = lanes
        self._instructions = instructions
        self._named = {name: part for part in reversed(self.parts) for name in part[1].names}

    def flow(self, tree: Tree) -> _Flow:
        if tree.kind is Kind.INSTRUCTION:
            flow = self._instruction(self._instructions[tree.op], [*map(self.flow, tree.operands)])
            for each in tree.operands if not (flow.is_mask or flow.scalar) else ():
                if each.kind is Kind.SYMBOL and self._lanes.is_scalar_class(each.op):
                    self.copies[tree] = [ScalarUse(*cause, tree.op, each.op) for cause in flow.causes]
            return flow
        if tree.kind is Kind.REGISTER and self._lanes.is_vector_register(tree.op):
            return _Flow(((tree.op, None),))
        if tree.kind is not Kind.VALUE or not tree.names or tree.names[0] not in self._named:
            return _UNIFORM
        path, part = self._named[tree.names[0]]
        if part.kind is Kind.INT or part.op in ("imm", "timm", "fpimm"):
            return _UNIFORM
        # The name of a whole ComplexPattern stands for its first output.
        path = (*path, 0) if part.kind is Kind.COMPLEX else path
        return _Flow(((tree.names[0], path),), is_mask=part.types[:1] == ("i1",))

    def _is_output(self, path: Path | None) -> bool:
        return any(path and path[:-1] == at and tree.kind is Kind.COMPLEX for at, tree in self.parts)

    def _instruction(self, instruction: Instruction, flows: list[_Flow]) -> _Flow:
        lanes, name = self._lanes, instruction.name
        if name in pseudo.INSTRUCTIONS:
            known = [flow for flow in flows if flow.causes or flow.scalar]
            maker = next((flow.scalar for flow in known), "") if all(flow.scalar for flow in known) else ""
            return _Flow(_causes(known), maker, all(flow.is_mask or flow.scalar for flow in known))
        is_scalar, varying = lanes.is_scalar(name), []
        for operand, flow in zip(instruction.inputs, flows, strict=False):
            takes_scalar = is_scalar or lanes.is_scalar_class(operand.register_class)
            if not flow.causes or (not operand.register_class and self._is_output(flow.causes[0][1])):
                continue  # Uniform in any case, or an immediate that a ComplexPattern made.
            if takes_scalar and not (flow.is_mask or flow.scalar):
                self.uses += [ScalarUse(*cause, name, operand.name) for cause in flow.causes]
            else:
                varying.append(flow)
        varying += flows[len(instruction.inputs) :]
        if lanes.broadcasts(name):
            return _Flow(scalar=name)
        is_scalar |= any(lanes.is_scalar_class(each.register_class) for each in instruction.outputs[:1])
        own = ((name, None),) if lanes.diverges(name) else ()
        return _Flow((*_causes(varying), *own), name if is_scalar else "")


def _causes(flows: list[_Flow]) -> tuple[tuple[str, Path | None], ...]:
    return tuple(cause for flow in flows for cause in flow.causes)
