"""Translates a function with one block to a DAG, instruction by instruction."""

from collections.abc import Sequence

from patsel.dag.builder import Value
from patsel.dag.function import Function, Parameter
from patsel.dag.ir import signature
from patsel.dag.ir.accesses import ACCESSES
from patsel.dag.ir.addresses import element_pointer
from patsel.dag.ir.context import Step, Translation
from patsel.dag.ir.emitter import Emitter, leaves
from patsel.dag.ir.intrinsics import call
from patsel.dag.ir.model import Aggregate, Filled, Instruction, IrFunction, IrModule, Local, Operand
from patsel.dag.ir.operations import OPERATIONS
from patsel.dag.ir.target import IrTarget
from patsel.dag.limits import MAX_NODES, check_limit
from patsel.dag.model import Dag
from patsel.dag.vocabulary import Mistake, Vocabulary
from patsel.diagnostics import InputError

_TRANSLATIONS: dict[str, Translation] = {
    **OPERATIONS,
    **ACCESSES,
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
        self._locals: list[Sequence[Value]] = []

    def run(self) -> tuple[Dag, Function]:
        *body, last = self._given.instructions
        self._target.check_function(self._function)
        number = None
        try:
            if self._given.blocks > 1:
                number = len(body)
                raise Mistake(f"`{self._given.name}` has {self._given.blocks} blocks, and a DAG is one")
            parameters = tuple(self._parameters())
            for number, instruction in enumerate(body):  # noqa: B007
                self._locals.append(self._named(instruction))
                check_limit(len(self._emit.nodes), MAX_NODES, "nodes")
            number = len(body)
            roots, result = self._return(last)
        except (Mistake, InputError) as error:
            mistake = Mistake(error.args[0])
            mistake.node = number
            raise mistake from None
        mode = signature.float_mode(self._target, self._function, self._emit.nodes)
        function = self._function._replace(parameters=parameters, result=result)
        return self._emit.dag(*roots, **mode._asdict()), function

    def _parameters(self) -> list[Parameter]:
        emit, found = self._emit, []
        for each in self._given.parameters:
            emit.stem = _id(each.name)
            pairs = [*signature.arguments(emit, self._target, self._function, each, emit.stem)]
            self._locals.append([value for _, value in pairs])
            names = [emit.name_of(arg) for arg, _ in pairs]
            found.append(signature.passed(each.type, each.attributes, names, is_result=False))
        return found

    def _named(self, instruction: Instruction) -> Sequence[Value]:
        """Translates an instruction, and gives its name to the nodes that were made for its result."""
        emit, first = self._emit, len(self._emit.nodes)
        name = emit.stem = _id(instruction.name)
        values = self._translate(instruction)
        is_one_node = len({value.node for value in values}) == 1
        for number, value in enumerate(values[:1] if is_one_node else values):
            if name and value.node >= first and not emit.is_constant(value):
                emit.rename(value, name if is_one_node else f"{name}.{number}")
        return values

    def _translate(self, instruction: Instruction) -> Sequence[Value]:
        if instruction.opcode not in _TRANSLATIONS:
            raise Mistake(f"a DAG can't hold `{instruction.opcode}`")
        operands: dict[int, Sequence[Value]] = {}

        def members(number: int) -> Sequence[Value]:
            if number not in operands:
                operands[number] = self._members(instruction.operands[number])
            return operands[number]

        layout, metadata = self._target.layout or self._module.layout, self._module.metadata
        step = Step(self._emit, self._target, layout, metadata, self._function, instruction, members)
        made = _TRANSLATIONS[instruction.opcode](step)
        return [made] if isinstance(made, Value) else made

    def _members(self, operand: Operand) -> Sequence[Value]:
        if isinstance(operand, Local):
            return self._locals[operand.number]
        if isinstance(operand, Instruction):
            return self._translate(operand)
        types = leaves(operand.type)
        if isinstance(operand, Filled):
            return [self._emit.bits(operand.bits, type.name) for type, _ in types]
        if isinstance(operand, Aggregate):
            values = [value for element in operand.elements for value in self._members(element)]
            return [self._emit.vector(values)] if operand.type.kind == "vector" else values
        if "@" in operand.text:
            raise Mistake("a DAG can't hold the address of a global; pass it as an argument")
        raise Mistake("a DAG can't hold one of these operands")

    def _return(self, last: Instruction) -> tuple[Sequence[Value], Parameter]:
        if last.opcode != "ret":
            raise Mistake(f"a DAG can't hold `{last.opcode}`")
        if not last.operands:
            return (), self._function.result
        emit, type, attributes = self._emit, last.operands[0].type, signature.before_name(self._given)
        emit.stem = "ret"
        roots = self._members(last.operands[0])
        if how := signature.extension(emit, type, attributes, self._target.extended_bits(self._function)):
            roots = [emit.resize(roots[0], how[1], how[0])]
        return roots, signature.passed(type, attributes, [*map(emit.name_of, roots)], is_result=True)
