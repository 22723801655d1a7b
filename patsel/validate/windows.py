"""A window is one step of a selection's proof, as plain data that names no node and no register.

Its proof is built from that data alone, with every input arbitrary. So it holds for each step that has an
equal window. A constant may be a parameter, and then the proof is for a whole class of constants.
"""

from collections.abc import Generator, Mapping
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from patsel.dag.code import Instruction
from patsel.dag.model import ARG, Dag, DagValue, Memory, Node
from patsel.refine.obligation import Obligation, Outcome
from patsel.semantics.registers import Immediate, Register
from patsel.semantics.values import Unsupported, Value
from patsel.terms import FALSE, Term, concat, const
from patsel.validate.steps import Setting, Validator


class Held(Struct, frozen=True, cache_hash=True):
    """How a register holds a value that was cut, or an argument."""

    type: str
    written: int = 0  # How many bits of the register are set. 0 for an argument.
    poison: tuple[bool, ...] = ()  # Whether each element may be poison.
    divergent: bool = True


class Input(Struct, frozen=True, gc=False):
    number: int  # Equal for the uses of one value.
    register: str
    held: Held


class Parameter(Struct, frozen=True, gc=False):
    number: int


class Constant(Struct, frozen=True, gc=False):
    """The contents of a register."""

    value: int | Parameter
    width: int


class Operation(Struct, frozen=True, gc=False):
    op: str
    opcode: str
    types: tuple[str, ...]
    operands: tuple["Operation | Input | str", ...]
    value: int | Parameter
    flags: frozenset[str]
    memory: Memory | None
    result: int  # The one that its user takes.
    is_shared: bool  # Other steps may evaluate it too, so it must have only one possible value.


# An opcode, its defs and its operands.
WindowInstruction: TypeAlias = tuple[str, tuple[str, ...], tuple[int | str | Constant | Parameter, ...]]
Physical: TypeAlias = tuple[tuple[str, Constant | None], ...]  # The registers that the code has set.


class Window(Struct, frozen=True, gc=False):
    root: Operation
    is_effect: bool
    code: tuple[WindowInstruction, ...]
    physical: Physical
    trusted: int  # The rule, if it is a trusted one, or -1.


class ConstantClass(NamedTuple):
    """The constants of `width` bits that equal `fixed` in all but `free` bits from `low` up."""

    width: int
    fixed: int
    low: int
    free: int


class Proved(NamedTuple):
    """What a window leaves behind. Its terms are those of `proof`."""

    results: list[Held]
    constants: list[tuple[str, Constant]]  # The defs that are constants.
    hidden: list[str]  # The other defs, but for the results. No other step may read them.
    physical: Physical  # The registers that it writes.
    proof: Validator
    inputs: Mapping[Input, tuple[Term, ...]]  # The variables of each: its bits, and then its poison.
    parameters: list[Term]  # The free bits of each.
    outputs: list[tuple[Term, ...]]  # For each result, its register's bits and then its poison.


def constant_in(register: Register, parameters: Mapping[Term, Parameter] = {}) -> Constant | None:
    if not register.written:
        return None
    bits = register.read(register.written)
    value = bits.value if bits.is_const else parameters.get(bits)
    return None if value is None else Constant(value, bits.width)


def hold(proof: Validator, name: str, held: Held, terms: tuple[Term, ...]) -> Value:
    """The value that was cut at these terms: its register's bits, and then its poison."""
    if name not in proof.result.registers:
        proof.result.registers[name] = Register(proof.context, name, terms[0])
        proof.result.types[name] = held.type
    type = proof.source.interpreter.type(held.type)
    return Value(type, proof.result.read(name, type), terms[1:])


def cut_points(proof: Validator, held: Held) -> tuple[Term, ...]:
    return proof.cut_point(held.written), *(proof.cut_point(1) if each else FALSE for each in held.poison)


def held_in(register: Register, value: Value) -> Held:
    return Held(value.type.name, register.written, tuple(each is not FALSE for each in value.poison))


def prove_window(
    setting: Setting, window: Window, classes: tuple[ConstantClass, ...] = ()
) -> Generator[Obligation, Outcome, Proved | None]:
    """None if the window alone doesn't show that its step is right. `classes` has one for each parameter."""
    try:
        return (yield from _WindowProof(setting, window, classes).run())
    except Unsupported:
        return None


class _WindowProof:
    def __init__(self, setting: Setting, window: Window, classes: tuple[ConstantClass, ...]) -> None:
        self._window = window
        self._nodes: list[Node] = []
        self._inputs: dict[Input, int] = {}
        self._operations: dict[int, Operation] = {}
        self._root = root = self._add(window.root).node
        self._proof = Validator(setting, Dag(tuple(self._nodes), {}, (root,) * window.is_effect))
        self._free = [self._proof.cut_point(each.free) for each in classes]
        self._parameters = [*map(_member, classes, self._free)]

    def _add(self, each: Operation | Input) -> DagValue:
        if isinstance(each, Input):
            if each not in self._inputs:
                self._inputs[each] = len(self._nodes)
                id = f"input {each.number}" if each.held.written else each.register[1:]
                self._nodes.append(Node(id, ARG, ARG, (each.held.type,), divergent=each.held.divergent))
            return DagValue(self._inputs[each])
        operands = tuple(one if isinstance(one, str) else self._add(one) for one in each.operands)
        self._operations[index := len(self._nodes)] = each
        head = f"node {index}", each.op, each.opcode, each.types, operands
        value = each.value if isinstance(each.value, int) else 0
        self._nodes.append(Node(*head, value, False, each.flags, each.memory))
        return DagValue(index, each.result)

    def _term(self, constant: Constant) -> Term:
        value = constant.value
        return const(value, constant.width) if isinstance(value, int) else self._parameters[value.number]

    def _operand(self, each: int | str | Constant | Parameter) -> int | str:
        result, name = self._proof.result, f"#{each}"
        if isinstance(each, Parameter):
            result.immediates[name] = Immediate(self._parameters[each.number].sext(64))
        elif isinstance(each, Constant):
            result.registers[name] = Register(self._proof.context, name, self._term(each))
        else:
            return each
        return name

    def _set_inputs(self) -> dict[Input, tuple[Term, ...]]:
        proof, terms = self._proof, dict[Input, tuple[Term, ...]]()
        for each, index in self._inputs.items():
            if each.held.written:
                terms[each] = cut_points(proof, each.held)
                proof.source.values[index] = [hold(proof, each.register, each.held, terms[each])]
            else:
                terms[each] = (proof.source.of(index)[0].bits,)
        for index, operation in self._operations.items():
            if isinstance(operation.value, Parameter):
                type = proof.source.interpreter.type(operation.types[0])
                proof.source.values[index] = [Value.of(type, self._parameters[operation.value.number])]
        for name, constant in self._window.physical:
            proof.result.physical[name] = Register(
                proof.context, name, self._term(constant) if constant else None
            )
        return terms

    def _shared_are_fixed(self) -> bool:
        proof = self._proof
        for index, operation in self._operations.items():
            if operation.is_shared:
                proof.source.of(index)
        return not (proof.context.choices or proof.effects[0].accesses or proof.effects[0].events)

    def run(self) -> Generator[Obligation, Outcome, Proved | None]:
        proof, window, inputs = self._proof, self._window, self._set_inputs()
        if not self._shared_are_fixed():
            return None
        code = [
            Instruction(opcode, defs, tuple(map(self._operand, operands)), window.trusted, "", ())
            for opcode, defs, operands in window.code
        ]
        before = dict(proof.result.physical)
        cut = yield from proof.step(self._root, code)
        values, world = proof.source.values[self._root], proof.effects[0].world
        # Later steps would have to know of undefined bits, a `freeze` or a branch.
        lasts = world.undef or world.frozen or any(side.branches for side in proof.effects)
        if cut is None or len(cut) < len(values) or lasts:
            return None
        registers, results = proof.result.registers, code[-1].defs[: len(values)]
        outputs = [
            tuple(
                proof.definitions.get(each, each)
                for each in (registers[name].read(registers[name].written), *value.poison)
            )
            for name, value in zip(results, values, strict=True)
        ]
        parameters = {term: Parameter(number) for number, term in enumerate(self._parameters)}
        parameters |= {cut: parameters[term] for cut, term in proof.definitions.items() if term in parameters}
        defs = {
            name: constant_in(registers[name], parameters) if name in registers else None
            for each in code
            for name in each.defs
            if name.startswith("%")
        }
        written = {name: each for name, each in proof.result.physical.items() if each is not before.get(name)}
        return Proved(
            [held_in(registers[name], value) for name, value in zip(results, values, strict=True)],
            [(name, constant) for name, constant in defs.items() if constant],
            [name for name, constant in defs.items() if not constant and name not in results],
            tuple((name, constant_in(each)) for name, each in written.items()),
            proof,
            inputs,
            self._free,
            outputs,
        )


def _member(constants: ConstantClass, free: Term) -> Term:
    width, fixed, low, count = constants
    high = [const(fixed >> low + count, width - low - count)] if low + count < width else []
    return concat(*high, free, *([const(fixed, low)] if low else []))
