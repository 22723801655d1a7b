"""RISC-V's part of the comparison: RV32 and RV64, with floats in their own registers or in integer ones."""

import re
import subprocess
from collections.abc import Mapping
from functools import cache

from oracles.qemu.compare import Comparison, compare
from oracles.qemu.isa import Isa, Location
from patsel.rules.model import Instruction, Meaning, Operand, RuleSet, ValueType

_THEAD = [f"xthead{n}" for n in ("ba", "bb", "bs", "condmov", "fmemidx", "mac", "memidx", "mempair")]
_INTEGER = ["m", "a", "zba", "zbb", "zbc", "zbs", "zbkb", "zbkc", "zbkx", "zicond", "zabha", "zacas"]
_NEWER = {"zicond", "zabha", "zacas", "zfa", "zfbfmin", *_THEAD}
RECENT = (9, 1)  # The version of qemu that has all of those.
_MODES = {0: "rne", 1: "rtz", 2: "rdn", 3: "rup", 4: "rmm", 7: "dyn"}
_BROKEN_ON_RV32 = ("FSGNJN_H_INX", "FSGNJX_H_INX")  # qemu leaves their destination unchanged.
_IN_X = re.compile(r"_IN(32)?X$")

# LLVM's pseudos as the code that they become, and what the assembler takes in no other way.
_TEMPLATES = {
    "PseudoBR": "j $imm20",
    **{f"PseudoBRIND{kind}": "jr $imm12($rs1)" for kind in ("", "NonX7", "X7")},
    **{f"FLI_{f}": f".insn r OP_FP, 0, {0b1111000 + n}, $rd, x$imm, x1" for n, f in enumerate("SDH")},
}


@cache
def qemu_version() -> tuple[int, ...]:
    text = subprocess.run(["qemu-riscv64", "--version"], capture_output=True, text=True, check=True).stdout
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", text).groups()))


class RiscV(Isa):
    # s0 points at the row, and s1 at the end of the table.
    block = """
        li s0, {table}
        li s1, {table} + {size}
    1:  {body}
        addi s0, s0, {stride}
        bne s0, s1, 1b
        li a0, 1
        li a1, {table}
        li a2, {size}
        li a7, 64
        ecall
        j {next}
    """
    taken = "li t0, 1\n sb t0, {offset}(s0)\n j {resume}"
    exit = "li a0, 0\n li a7, 93\n ecall"

    def __init__(self, xlen: int, floats_in_x: bool = False) -> None:
        self._xlen, self._floats_in_x = xlen, floats_in_x
        own = ["f", "d", "zfh", "zfa", "zfbfmin", *_THEAD]
        names, without = (["zfinx", "zdinx", "zhinx"], own) if floats_in_x else ([*_INTEGER, *own], [])
        is_old = qemu_version() < RECENT
        names, without = ([n for n in each if not (is_old and n in _NEWER)] for each in (names, without))
        self.assembler_options = [f"-triple=riscv{xlen}", "-mattr=" + ",".join(f"+{each}" for each in names)]
        cpu = [f"rv{xlen}", *(f"{each}=true" for each in names), *(f"{each}=false" for each in without)]
        options = ",".join(cpu)
        if qemu_version() < (8, 2):
            options = options.replace("zfh=", "Zfh=")
        self.qemu = [f"qemu-riscv{xlen}", "-cpu", options]

    def has(self, rules: RuleSet, meaning: Meaning) -> bool:
        name, head = meaning.head.op, meaning.head
        if name == "CTZW" and qemu_version() < RECENT:  # qemu 7.2 counts on into the upper word.
            return False
        types = {each for tree in (head, *head.operands) for each in tree.types}
        needs_64 = "f64" in types or name in _BROKEN_ON_RV32
        other = {"_IN32X": 64, "_INX": 32 if needs_64 else 0}  # The width that lacks such an instruction.
        return (
            f"i{96 - self._xlen}" not in types
            and bool(_IN_X.search(name)) == self._floats_in_x
            and not any(name.endswith(suffix) and self._xlen == xlen for suffix, xlen in other.items())
        )

    def template(self, rules: RuleSet, instruction: Instruction) -> str:
        return _TEMPLATES.get(instruction.name) or super().template(rules, instruction)

    def register(self, operand: Operand, type: ValueType, number: int) -> Location | None:
        if not operand.register_class:
            return None
        if operand.register_class.startswith("FPR"):
            name = f"f{10 + number}"
            # qemu 10.0 reads a badly boxed bf16 as the canonical NaN of f16, so it only gets good boxes.
            bits, size = (16, "h") if type.name == "bf16" else (64, "d")
            return Location(name, bits, *(f"f{verb}{size} {name}, {{offset}}(s0)" for verb in "ls"))
        names = [f"x{10 + 2 * number + half}" for half in range(2 if type.bits > self._xlen else 1)]
        size = "w" if self._xlen == 32 else "d"
        load, store = (
            "\n".join(f"{verb}{size} {name}, {{offset}}+{4 * half}(s0)" for half, name in enumerate(names))
            for verb in "ls"
        )
        text = f"({names[0]})" if operand.record.endswith("ZeroOffset") else names[0]
        return Location(text, self._xlen * len(names), load, store)

    def immediates(self, instruction: Instruction, operand: Operand) -> Mapping[int, str]:
        if operand.record.startswith(("frmarg", "rtzarg")):
            return {number: f", {name}" for number, name in _MODES.items()}
        if constant := {"immthree": 3, "immfour": 4}.get(operand.record):
            return {constant: str(constant)}
        field = re.search(r"([su])imm(\d+)", operand.record)
        bits = int(field[2]) if field else 5 if instruction.name.startswith("FLI_") else 6
        top = 1 << bits - 1
        edges = [0, 1, 2, 7, 0x5A5A5 % top, top // 2 - 1, top - 1, top, top + 1, 2 * top - 2, 2 * top - 1]
        found = range(2 * top) if bits <= 3 or instruction.name.startswith("FLI_") else edges
        signed = (each - 2 * top * (each >= top) if field and field[1] == "s" else each for each in found)
        return {each: str(each) for each in signed}

    def rounding_mode(self, instruction: Instruction) -> tuple[Location, Mapping[int, int]] | None:
        if not any(each.record.startswith("frmarg") for each in instruction.inputs):
            return None
        return Location("fcsr.frm", 3, "lw t0, {offset}(s0)\n fsrm t0", ""), {0: 0, 1: 3, 2: 2, 3: 1, 4: 4}


def compare_at(rules: RuleSet, xlen: int, runs: int = 100, seed: int = 0) -> Comparison:
    """Compare the meanings for one register width."""
    found = compare(rules, RiscV(xlen), runs, seed)
    found |= compare(rules, RiscV(xlen, floats_in_x=True), runs, seed)
    return found


def compare_all(rules: RuleSet, runs: int = 100, seed: int = 0) -> Comparison:
    """For rules that have both widths."""
    found = compare_at(rules, 32, runs, seed)
    found |= compare_at(rules, 64, runs, seed)
    return found
