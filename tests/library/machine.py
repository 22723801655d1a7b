"""Runs selected code on the instructions' meanings, with random bits wherever they leave any open."""

import random

from patsel.semantics.context import Context
from patsel.semantics.effects import Effects, World
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Execution, Immediate
from patsel.targets import target_for
from patsel.terms import const
from tests.library.dags import BITS


class Concrete(Context):
    def __init__(self, machine, seed):
        super().__init__(machine)
        self._rng = random.Random(seed)
        self._shared = {}

    def new_input(self, label, width):
        return const(self._rng.getrandbits(width), width)

    def shared_input(self, label, width):
        return self._shared.setdefault(label, self.new_input(label, width))


def run(rules, dag, code, args, seed=0):
    """The roots' values. `code` is the JSON of `select`."""
    target = target_for(rules)
    context = Concrete(target.machines[0], seed)
    effects = Effects(World(context))
    interpreter = Interpreter(target, effects)
    types = {node["id"]: node.get("type") for node in dag["nodes"]}
    held = {f"${n}": target.register(context, const(value, BITS[types[n]]), n) for n, value in args.items()}

    def operand(spelled):
        if isinstance(spelled, int):
            return Immediate(const(spelled, 64))
        return held[spelled] if spelled[0] in "$%" else spelled

    for listed in code["instructions"]:
        instruction = rules.instructions[listed["opcode"]]
        execution = Execution(effects, rules, instruction, [*map(operand, listed["operands"])])
        held.update(zip(listed["defs"], interpreter.execute(execution), strict=True))
    return {
        r: target.read(context, operand(held_in), BITS[types[r]]).value
        for r, held_in in code["roots"].items()
    }
