"""Translates a function with one block to a DAG, instruction by instruction."""

import functools
from collections.abc import Mapping, Sequence

from patsel.dag.builder import Value
from patsel.dag.function import Function, Parameter
from patsel.dag.ir import signature
from patsel.dag.ir.accesses import ACCESSES, as_stored
from patsel.dag.ir.addresses import element_pointer
from patsel.dag.ir.atomics import ATOMICS
from patsel.dag.ir.clobbers import Clobbers
from patsel.dag.ir.context import Step, Translated, Translation, plain
from patsel.dag.ir.emitter import Emitter, leaves
from patsel.dag.ir.intrinsics import call
from patsel.dag.ir.limits import MAX_ELEMENTS, MAX_MEMBERS, MAX_NODES, check_limit
from patsel.dag.ir.model import (
    Aggregate,
    Filled,
    Instruction,
    IrFunction,
    IrModule,
    IrParameter,
    IrType,
    Local,
    Operand,
    Variable,
)
from patsel.dag.ir.operations import OPERATIONS
from patsel.dag.ir.regions import OFFSET, Slot
from patsel.dag.ir.target import IrTarget
from patsel.dag.model import Dag
from patsel.dag.vocabulary import Mistake, Vocabulary
from patsel.diagnostics import InputError

_TRANSLATIONS: dict[str, Translation] = {
    **OPERATIONS,
    **ACCESSES,
    **ATOMICS,
    "getelementptr": element_pointer,
    "call": call,
}


def _id(name: str) -> str:
    """In JSON, a colon comes before the number of a result."""
    return name.replace(":", ".")


class Translator:
    """A `Mistake` has the number of the instruction at fault as its `node`, or None for the header."""

    def __init__(self, module: IrModule, given: IrFunction, target: IrTarget, vocabulary: Vocabulary) -> None:
        self._module, self._given, self._target = module, given, target
        names = [each.name for each in given.parameters] + [each.name for each in given.instructions]
        self._emit = Emitter(vocabulary, map(_id, filter(None, names)))
        self._function = signature.describe(given, module.triple)
        self._locals: list[Translated] = []
        self._clobbers = Clobbers(self._emit, target.may_overlap)
        self._addresses: dict[str, int] = {}  # Of global variables.
        self._at: int | None = None
        self._elements = 0
        # For each processor that can't run the function: why, and the number of the instruction.
        self.refused: dict[str, tuple[str, int | None]] = {}

    def run(self) -> tuple[Dag, Function]:
        *body, last = self._given.instructions
        self._target.check_function(self._function)
        try:
            if self._given.blocks > 1:
                self._at = len(body)
                raise Mistake(f"`{self._given.name}` has {self._given.blocks} blocks, and a DAG is one")
            parameters = tuple(map(self._parameter, self._given.parameters))
            for number, instruction in enumerate(body):
                self._at = number
                self._locals.append(self._named(instruction))
            self._at = len(body)
            roots, result = self._return(last)
        except (Mistake, InputError) as error:
            mistake = Mistake(error.args[0])
            mistake.node = self._at
            raise mistake from None
        mode = signature.float_mode(self._target, self._function, self._emit.nodes)
        implicit = tuple((name, self._emit.name_of(value)) for name, value in self._emit.implicit.items())
        function = self._function._replace(parameters=parameters, result=result, implicit=implicit)
        return self._emit.dag(*roots, **mode._asdict()), function

    def _refuse(self, reasons: Mapping[str, str]) -> None:
        if reasons and all(reasons.values()):
            raise Mistake(next(iter(reasons.values())))
        self.refused = {name: (why, self._at) for name, why in reasons.items() if why} | self.refused

    def _parameter(self, given: IrParameter) -> Parameter:
        emit = self._emit
        emit.stem = _id(given.name)
        self._count(given.pointee or given.type)
        pairs = [*signature.arguments(emit, self._target, self._function, given, emit.stem)]
        names, values = [emit.name_of(arg) for arg, _ in pairs], [value for _, value in pairs]
        if given.pointee:
            return self._by_reference(given, given.pointee, names, values)
        self._locals.append((values, None))
        for attribute, nodes in (("noalias", self._clobbers.noalias), ("readonly", self._clobbers.readonly)):
            nodes.update(value.node for value in values if attribute in given.attributes)
        return signature.passed(given.type, given.attributes, names, is_result=False)

    def _by_reference(
        self, given: IrParameter, type: IrType, names: Sequence[str], values: Sequence[Value]
    ) -> Parameter:
        """A kernel's `byref` argument lies among the others, so it is read as if passed by value."""
        emit, align = self._emit, signature.alignment(given.attributes) or type.align
        slot = Slot(emit, f"`%{given.name}`", type.size, align)
        for value, (_, offset) in zip(values, leaves(type), strict=True):
            slot.store(as_stored(emit, value), emit.bits(offset, OFFSET), {})
        self._locals.append(([emit.bits(0, OFFSET)], slot))
        text = f"{given.type.text} byref({type.text}) align {align}"
        return signature.passed(type, (), names, is_result=False)._replace(text=text, align=align)

    def _named(self, instruction: Instruction) -> Translated:
        """Translates an instruction, and gives its name to the nodes that were made for its result."""
        emit, first = self._emit, len(self._emit.nodes)
        name = emit.stem = _id(instruction.name)
        values, region = self._translate(instruction)
        is_one_node = len({value.node for value in values}) == 1
        for number, value in enumerate(values[:1] if is_one_node else values):
            if (
                name
                and value.node >= first
                and not emit.is_constant(value)
                and value not in emit.implicit.values()
            ):
                emit.rename(value, name if is_one_node else f"{name}.{number}")
        return values, region

    def _translate(self, instruction: Instruction) -> Translated:
        if instruction.opcode not in _TRANSLATIONS:
            raise Mistake(f"a DAG can't hold `{instruction.opcode}`")
        self._count(instruction.type, *(each.type for each in instruction.operands))
        step = Step(
            self._emit,
            self._target,
            self._target.layout or self._module.layout,
            self._module.metadata,
            self._function,
            self._clobbers,
            self._refuse,
            instruction,
            functools.cache(lambda number: self._operand(instruction.operands[number])),
        )
        made = _TRANSLATIONS[instruction.opcode](step)
        return [made] if isinstance(made, Value) else made, step.derived

    def _count(self, *types: IrType) -> None:
        """The work of a translation grows with the scalars in its types, whether or not it makes nodes."""
        check_limit(len(self._emit.nodes), MAX_NODES, "nodes for a function")
        # A type with too many members gets an error of its own.
        self._elements += sum(each.scalars for each in types if each.parts <= MAX_MEMBERS)
        check_limit(self._elements, MAX_ELEMENTS, "scalars in a function's operands and results")

    def _operand(self, operand: Operand) -> Translated:
        if isinstance(operand, Local):
            return self._locals[operand.number]
        if isinstance(operand, Instruction):
            return self._translate(operand)
        emit = self._emit
        if isinstance(operand, Filled):
            types = [type.name for type, _ in leaves(operand.type)]
            return [
                emit.poison(each) if operand.is_poison else emit.bits(operand.bits, each) for each in types
            ], None
        if isinstance(operand, Aggregate):
            values = [value for element in operand.elements for value in plain(self._operand(element))]
            return [emit.vector(values)] if operand.type.kind == "vector" else values, None
        if isinstance(operand, Variable) and (address := self._address(operand)) is not None:
            return [emit.bits(address, operand.type.name)], None
        if isinstance(operand, Variable) or "@" in operand.text:
            raise Mistake("a DAG can't hold the address of a global; pass it as an argument")
        if operand.type.text:
            leaves(operand.type)  # Its type may be the cause.
        raise Mistake("a DAG can't hold one of these operands")

    def _address(self, variable: Variable) -> int | None:
        if variable.name not in self._addresses and (
            placed := self._target.place_variable(self._function, variable)
        ):
            self._addresses[variable.name], self._function = placed
        return self._addresses.get(variable.name)

    def _return(self, last: Instruction) -> tuple[Sequence[Value], Parameter]:
        if last.opcode not in ("ret", "unreachable"):
            raise Mistake(f"a DAG can't hold `{last.opcode}`")
        emit, type, attributes = self._emit, self._given.result, signature.before_name(self._given)
        emit.stem = "ret"
        self._count(type)
        roots = plain(
            self._operand(last.operands[0] if last.operands else Filled(type, None, is_poison=True))
        )
        if how := signature.extension(emit, type, attributes, self._target.extended_bits(self._function)):
            roots = [emit.resize(roots[0], how[1], how[0])]
        return roots, signature.passed(type, attributes, [*map(emit.name_of, roots)], is_result=True)
