"""Runs selected code on the instructions' meanings, with random values for unspecified bits."""

import random

from oracles.amdgpu.dags import BITS
from oracles.amdgpu.reference import WINDOWS
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.targets import target_for
from patsel.terms import const

_targets = {}


class Concrete(ProofContext):
    def __init__(self, machine, seed):
        super().__init__(machine)
        self._rng = random.Random(seed)
        self._shared = {}

    def new_input(self, label, width):
        return const(self._rng.getrandbits(width), width)

    def shared_input(self, label, width):
        return self._shared.setdefault(label, self.new_input(label, width))

    def set(self, label, value, width):
        self._shared[label] = const(value, width)


class OnMemory(Effects):
    """Reads and writes a `reference.Memory`."""

    def __init__(self, context, names, memory):
        super().__init__(World(context))
        self._names, self._memory = names, memory

    def _at(self, place):
        return self._names[place.memory.value], place.address.value

    def load(self, place, size, atomic=False):
        return const(self._memory.read(*self._at(place), size), 8 * size)

    def store(self, place, data, poison=None, atomic=False):
        self._memory.write(*self._at(place), data.width // 8, data.value)

    def update(self, place, size, new, poison=None):
        old = self.load(place, size)
        self.store(place, new(old))
        return old


def types_of(dag):
    types = {}
    for node in dag["nodes"]:
        results = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
        types |= {f"{node['id']}:{n}".removesuffix(":0"): type for n, type in enumerate(results)}
    return types


def run(rules, dag, code, args, seed=0, mcpu="gfx900", memory=None):
    """Return the roots' values in a wave with one random active lane. `code` is the JSON of `select`."""
    target = _targets.get(id(rules)) or _targets.setdefault(id(rules), target_for(rules))
    facts = target.selection.processors[mcpu]
    context = Concrete(Machine(mcpu, facts), seed)
    context.set("EXEC (other lanes)", 0, facts["getWavefrontSize()"])
    for name, window in WINDOWS.items():
        context.set(f"{name} window", window, 32)
    effects = OnMemory(context, target.memory.names, memory)
    interpreter = Interpreter(target, effects)
    types = types_of(dag)
    held = {
        f"${n}": target.registers.holding(context, const(value, BITS[types[n]]), n)
        for n, value in args.items()
    }
    physical = {}

    def operand(spelled):
        if isinstance(spelled, int):
            return Immediate(const(spelled, 64))
        if spelled.startswith("EXEC"):
            return interpreter.physical(spelled)
        return held[spelled] if spelled[0] in "$%" else spelled

    for listed in code["instructions"]:
        instruction = target.instructions[listed["opcode"]]
        execution = Execution(effects, rules, instruction, [*map(operand, listed["operands"])], physical)
        held.update(zip(listed["defs"], interpreter.execute(execution), strict=True))
        for name in instruction.implicit_defs:
            value = execution.defined.get(name)
            physical[name] = (
                Register(context, name, None)
                if value is None
                else target.registers.holding(context, value, name)
            )
    return {
        r: target.registers.read(context, operand(held_in), BITS[types[r]]).value
        for r, held_in in code["roots"].items()
    }
