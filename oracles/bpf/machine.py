"""A BPF machine whose every instruction but `call` and `exit` is its `Meaning<>`, run as a proof runs it."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from oracles.bpf.assembly import Decoded
from patsel.semantics.context import Machine
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.semantics.target import Target
from patsel.terms import FALSE, Term, const, mask
from patsel.validate.concrete import ConcreteContext, ConcreteEffects

DATA, STACK, FRAME = 0x1_0000_0000, 0x2_0000_0000, 512
_MAX_STEPS = 10_000
_BYTE_ORDER = ("IsLittleEndian", "isLittleEndian()")  # The fact, with the back end's C++ and without.


class Stuck(Exception):
    """The meanings don't say what happens next."""


def _known(term: Term, name: str) -> int:
    if not term.is_const:
        raise Stuck(f"{name} gives an unknown value")
    return term.value


def _signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1) & mask(bits)) - (1 << bits - 1)


class BpfMachine:
    """R1 points to `data`, R2 has its length, and R10 ends a stack of zeros."""

    def __init__(self, target: Target, data: bytes = b"", is_little_endian: bool = True) -> None:
        self._target = target
        self._machine = Machine(facts=dict.fromkeys(_BYTE_ORDER, int(is_little_endian)))
        self._registers = [0, DATA, len(data), *[0] * 7, STACK]
        self._memory = dict.fromkeys(range(STACK - 2 * FRAME, STACK), 0) | dict(enumerate(data, DATA))
        self.executed: set[str] = set()

    def run(self, program: Sequence[bytes], decoded: Mapping[bytes, Decoded]) -> int:
        """R0 at the last `exit`."""
        starts = accumulate((len(each) // 8 for each in program), initial=0)
        code, at, callers = dict(zip(starts, program, strict=False)), 0, []
        for _ in range(_MAX_STEPS):
            name, operands = decoded[code[at]]
            at += len(code[at]) // 8
            if name == "JAL":
                callers.append((at, self._registers[6:]))
                self._registers[10] -= FRAME
                at += _signed(operands[0], 32)
            elif name == "RET" and callers:
                at, self._registers[6:] = callers.pop()
            elif name == "RET":
                return self._registers[0]
            else:
                at += _signed(self._step(name, operands), 32 if name == "JMPL" else 16)
        raise Stuck("it doesn't end")

    def _step(self, name: str, operands: Sequence[str | int]) -> int:
        """Returns the offset of the jump that is taken, or 0."""
        rules, context = self._target.rules, ConcreteContext(self._machine, {})
        if name not in rules.meanings:
            raise Stuck(f"{name} has no meaning")
        instruction = rules.instructions[name]
        effects = ConcreteEffects(context, lambda address: self._memory.get(address[1]))

        def given(operand: str | int) -> Register | Immediate:
            if isinstance(operand, int):
                return Immediate(const(operand, 64))
            return Register(context, operand, const(self._registers[int(operand[1:])], 64))

        outputs, inputs = operands[: len(instruction.outputs)], operands[len(instruction.outputs) :]
        implicit = {each: given(each) for each in instruction.implicit_uses}
        run = Execution(effects, rules, instruction, [*map(given, inputs)], implicit)
        results = Interpreter(self._target, effects).execute(run)
        if run.undefined is not FALSE:
            raise Stuck(f"{name} is undefined")
        written = {key: each.read(each.written) for key, each in zip(outputs, results, strict=True)}
        for register, bits in (written | run.defined).items():
            number = int(register[1:])
            kept = 0 if "sub_32" in rules.cleared_around else self._registers[number] & ~mask(bits.width)
            self._registers[number] = kept | _known(bits, name)
        self._memory |= {address: _known(bits, name) for (_, address), (bits, _) in effects.written.items()}
        self.executed.add(name)
        taken, offset = (_known(each, name) for each in effects.exit)
        return offset if taken else 0
