"""Runs register-assigned code on the instructions' meanings. Every register starts with random bits."""

import random
from collections import defaultdict

from oracles.amdgpu.asm import assemblers
from oracles.amdgpu.dags import BITS
from oracles.amdgpu.reference import WINDOWS
from patsel.diagnostics import Span
from patsel.rules.model import Instruction, Operand
from patsel.semantics.context import Machine
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.asm import dual_issue
from patsel.targets.amdgpu.asm.code import MachineInstr
from patsel.terms import const
from tests.patterns.machine import Concrete, OnMemory, types_of


def _cells(operand):
    if isinstance(operand, str):
        return [f"{operand}_LO", f"{operand}_HI"] if operand in ("VCC", "EXEC") else [operand]
    return [(operand.bank, number) for number in operand.numbers]


def described(real):
    """Return the record of an instruction that no rule names, such as a short form."""

    def operand(desc):
        size = 32 * desc.words or 1
        kind = (
            "VS" if len(desc.banks) > 1 else "SReg" if "s" in desc.banks else "VGPR" if size == 32 else "VReg"
        )
        return Operand(desc.name, desc.record, f"{kind}_{size}" * bool(desc.banks))

    outputs, inputs = (tuple(map(operand, each)) for each in (real.outputs, real.inputs))
    return Instruction(real.pseudo, Span("", 0), outputs, inputs, real.implicit_defs, real.implicit_uses)


class Wave:
    """A wave in which one lane is active."""

    def __init__(self, mcpu, wave64, seed, memory):
        self.target, self.rng = assemblers.target(), random.Random(seed)
        self.reals = assemblers.isa(mcpu, wave64).reals
        facts = assemblers.matcher(wave64).selection.processors[mcpu]
        self.context = context = Concrete(Machine(mcpu, facts), seed)
        context.set("EXEC (other lanes)", 0, facts["getWavefrontSize()"])
        for name, window in WINDOWS.items():
            context.set(f"{name} window", window, 32)
        self.effects = OnMemory(context, self.target.memory.names, memory)
        self.cells = defaultdict(lambda: self.rng.getrandbits(32), {"SGPR_NULL": 0})
        self.write("EXEC", lanes.exec_mask(context))
        self.scc = Register(context, "SCC", None)

    def read(self, operand):
        cells = _cells(operand)
        bits = sum(self.cells[cell] << 32 * index for index, cell in enumerate(cells))
        return Register(self.context, str(operand), const(bits, 32 * len(cells)))

    def write(self, operand, bits):
        value = bits.value | self.rng.getrandbits(512) << bits.width
        self.cells.update(
            {cell: value >> 32 * index & 0xFFFF_FFFF for index, cell in enumerate(_cells(operand))}
        )

    def run(self, op):
        real, given = op.real, op.operands
        if real.pseudo.startswith("V_DUAL_"):
            return self._run_pair(op)
        if real.pseudo == "V_READFIRSTLANE_B32":
            return self.write(given["vdst"], self.read(given["src0"]).read(32))
        instruction = self.target.instructions.get(real.pseudo) or described(real)
        operands = [given[desc.name] for desc in instruction.inputs]
        operands = [
            Immediate(const(each, 64)) if isinstance(each, int) else self.read(each) for each in operands
        ]
        physical = {"SCC": self.scc, "VCC": self.read("VCC"), "M0": self.read("M0")}
        execution = Execution(self.effects, self.target.rules, instruction, operands, physical)
        results = Interpreter(self.target, self.effects).execute(execution)
        for desc, result in zip(instruction.outputs, results, strict=True):
            self.write(given[desc.name], result.read(32 * len(_cells(given[desc.name]))))
        if "VCC" in instruction.implicit_defs:
            self.write("VCC", execution.defined["VCC"])
        if "SCC" in instruction.implicit_defs:
            flag = execution.defined.get("SCC")
            self.scc = Register(self.context, "SCC", None) if flag is None else self.held(flag)
        return None

    def _run_pair(self, op):
        """Run each half on the registers as they were before both."""
        results = {}
        for half, name in zip("XY", op.real.pseudo.removeprefix("V_DUAL_").split("_X_"), strict=True):
            real = self.reals.get(f"V_{name}_e32") or self.reals[f"V_{name}_e64"]
            given = {desc.name: op.operands.get(desc.name + half, 0) for desc in real.all_operands}
            [cell] = _cells(given["vdst"])
            before = self.cells[cell]
            self.run(MachineInstr(real, given, op.origin))
            results[cell], self.cells[cell] = self.cells[cell], before
        self.cells.update(results)

    def held(self, bits):
        return self.target.registers.holding(self.context, bits, "value")


def run(dag, program, args, mcpu, wave64=False, seed=0, memory=None):
    wave, types = Wave(mcpu, wave64, seed, memory), types_of(dag)
    for name, registers in program.arguments.items():
        wave.write(registers, wave.held(const(args[name], BITS[types[name]])).read(32 * registers.size))
    isa = assemblers.isa(mcpu, wave64)
    for op in dual_issue.paired(isa, program.ops) if dual_issue.is_available(isa) else program.ops:
        wave.run(op)
    return {
        name: wave.target.registers.read(wave.context, wave.read(registers), BITS[types[name]]).value
        for name, registers in program.roots.items()
    }
