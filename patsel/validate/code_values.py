"""Evaluates selected code symbolically, by the meanings of its instructions."""

from collections.abc import Callable

from patsel.dag import code
from patsel.rules.model import ValueType
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Execution, Immediate, OperandValue, Register, UndefRegister
from patsel.semantics.values import Unsupported, Value, width_of
from patsel.terms import Term, const


class CodeValues:
    def __init__(self, interpreter: Interpreter, argument: Callable[[str], Value]) -> None:
        """`argument` gives the value of the DAG's node with an id."""
        self.interpreter = interpreter  # The caller replaces its `effects` at each step.
        self.registers: dict[str, Register] = {}
        self.types: dict[str, str] = {}  # The type of each register's value, where known.
        self.undefined: list[Term] = []
        self.physical: dict[str, Register] = {}
        self.immediates: dict[str, Immediate] = {}  # Those that the code has names in place of.
        self._argument = argument
        self._implicit_defs: set[str] = set()

    def operand(self, spelled: code.CodeOperand) -> OperandValue:
        target, context, rules = self.interpreter.target, self.interpreter.context, self.interpreter.rules
        if isinstance(spelled, int):
            return Immediate(const(spelled, 64))
        if spelled.startswith("$") and spelled not in self.registers:
            value = self._argument(spelled[1:])
            self.registers[spelled] = target.registers.holding(context, value.bits, spelled, value.type)
            self.types[spelled] = value.type.name
        if spelled in self._implicit_defs:  # Each use may see another value.
            return UndefRegister(self.interpreter.effects.world, spelled)
        if found := self.registers.get(spelled) or self.physical.get(spelled) or self.immediates.get(spelled):
            return found
        if spelled.startswith("%"):
            raise Unsupported(spelled, "is used before it is defined")
        tables = (rules.subregisters, rules.register_classes, rules.types, rules.condition_codes)
        return spelled if any(spelled in table for table in tables) else self.interpreter.physical(spelled)

    def read(self, spelled: code.CodeOperand, type: ValueType) -> Term:
        operand = self.operand(spelled)
        if isinstance(operand, str):
            raise Unsupported(operand, "is no value")
        return self.interpreter.target.registers.read(self.interpreter.context, operand, width_of(type), type)

    def run(self, listed: code.Instruction) -> None:
        interpreter = self.interpreter
        target, context = interpreter.target, interpreter.context
        operands = [*map(self.operand, listed.operands)]
        if listed.opcode == "COPY" and not isinstance(source := operands[0], str):
            results = [Register(context, "COPY", source.value) if isinstance(source, Immediate) else source]
        elif listed.opcode in target.instructions:
            instruction = target.instructions[listed.opcode]
            run = Execution(interpreter.effects, interpreter.rules, instruction, operands, self.physical)
            results = interpreter.execute(run, [self.types.get(str(each), "") for each in listed.operands])
            self.undefined.append(run.undefined)
            for name in instruction.implicit_defs:
                bits = run.defined.get(name)
                self.physical[name] = (
                    Register(context, name, None)
                    if bits is None
                    else target.registers.holding(context, bits, name)
                )
        else:
            raise Unsupported(listed.opcode)
        if listed.opcode == "IMPLICIT_DEF":
            self._implicit_defs.update(listed.defs)
        # Any other instruction, even a copy, defines one value, so the undefined bits it read are now fixed.
        world = interpreter.effects.world
        world.undef -= {each for each in world.undef if each.name in context.inputs}
        for name, result in zip(listed.defs, results, strict=False):
            if isinstance(result, UndefRegister):
                result = Register(context, name, result.bits if result.written else None)
            (self.registers if name.startswith("%") else self.physical)[name] = result
