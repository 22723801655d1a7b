"""Lowers selected code to real instructions on virtual registers, expanding the pseudos."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from patsel.dag import code
from patsel.dag.assembly import CannotAssemble
from patsel.dag.model import ARG
from patsel.semantics.assembly_job import AssemblyJob
from patsel.semantics.target import Target
from patsel.targets.amdgpu.asm.builder import Builder, BuilderInput
from patsel.targets.amdgpu.asm.code import (
    SPECIAL,
    MachineOperand,
    Program,
    Slice,
    Undefined,
    Virtual,
    Words,
    in_vector,
    resized,
    words_of,
)
from patsel.targets.amdgpu.asm.dead_code import live_ops
from patsel.targets.amdgpu.asm.isa import Bank, Isa
from patsel.targets.amdgpu.asm.memory_model import FENCE

NUMBERED = re.compile(r"([VS])GPR(\d+)")
_WIDE_SUM = re.compile(r"([SV])_(ADD|SUB)_U64_PSEUDO")
_WITH_CARRY = {"ADD": "ADDC", "SUB": "SUBB"}
_MOVE = re.compile(r"S_MOV_B(32|64)|V_MOV_B32_e(32|64)|V_READFIRSTLANE_B32")
_WIDEST = 32  # The words in the widest register tuple.


class Lowering:
    def __init__(self, target: Target, isa: Isa, job: AssemblyJob, reuse: bool = True) -> None:
        self._target, self._isa, self._job = target, isa, job
        self.build = Builder(isa, reuse)
        self.values: dict[str, Words] = {}  # By the name that the selected code has for each.
        # How many readers of each operand are still to come.
        self.readers = Counter(operand for each in job.code.instructions for operand in each.operands)
        self.readers.update(job.code.roots.values())
        self._inherited: list[Slice] = []
        # For each IMPLICIT_DEF, the words that each match sees.
        self._undefined: dict[str, dict[str, Words]] = {}
        self._vectors = {node.id for node in job.dag.nodes if node.opcode == "ISD::BUILD_VECTOR"}

    def block(self) -> Program:
        """The code with no calling convention: arguments and roots may lie in any registers."""
        build, arguments, roots = self.build, dict[str, MachineOperand](), dict[str, MachineOperand]()
        for node in self._job.dag.nodes:
            if node.opcode == ARG and f"${node.id}" in self.readers:
                # An i1 is a lane mask in scalar registers, even if it is divergent.
                bank: Bank = "v" if node.divergent and node.types[0] != "i1" else "s"
                arguments[node.id] = made = build.new(bank, self.size(node.types[0]), node.divergent)
                self.values[f"${node.id}"] = made.words
        for name, value in self.body().items():
            roots[name] = build.placed(value, "v" if in_vector(value) else "s")
        return self.finished(arguments, roots)

    def body(self) -> dict[str, Words]:
        """Lower each instruction, once `values` has the arguments. Returns the values of the roots."""
        dag, build = self._job.dag, self.build
        for instruction in self._job.code.instructions:
            build.origin, build.divergent = instruction, instruction.covers[0] in self._job.divergent
            self.readers.subtract(instruction.operands)
            build.read_again = {
                (each & 0xFFFF_FFFF,) if isinstance(each, int) else self.values.get(each, ()): self.readers[
                    each
                ]
                for each in instruction.operands
            }
            self._lower(instruction)
        build.origin, build.divergent, build.read_again = None, False, {}
        types = {name: dag.nodes[root.node].types[root.result] for name, root in dag.roots.items()}
        return {
            name: self._value(each, self.size(types[name])) for name, each in self._job.code.roots.items()
        }

    def finished(self, arguments: dict[str, MachineOperand], roots: dict[str, MachineOperand]) -> Program:
        ops = live_ops(self._isa, self.build.ops, roots.values(), self.build.copies.free_words())
        return Program(arguments, ops, roots, self._job.dag.mode, tuple(self._inherited))

    def size(self, type: str) -> int:
        """In words."""
        bits = self._isa.wave if type == "i1" else self._target.rules.types[type].bits
        if bits <= 0:
            raise CannotAssemble(f"no register holds a value of type {type}")
        return (bits + 31) // 32

    def entering(self, bank: Bank, number: int, size: int = 1, divergent: bool = False) -> Words:
        """What these registers hold at the start."""
        self._inherited.append(Slice(Virtual(bank, size, 1, divergent, number), 0, size))
        return self._inherited[-1].words

    def _given(self, operand: code.CodeOperand) -> BuilderInput:
        if isinstance(operand, int) or operand in SPECIAL:
            return operand
        if operand in self._undefined:
            return self._undefined_words(operand)
        if operand not in self.values:
            if not (match := NUMBERED.fullmatch(operand)):
                raise CannotAssemble(f"`{operand}` is no register that patsel assembles", self.build.origin)
            bank: Bank = "v" if match[1] == "V" else "s"
            self.values[operand] = self.entering(bank, int(match[2]), 1, bank == "v")
        return self.values[operand]

    def _undefined_words(self, name: str) -> Words:
        """Each use of `undef` in the DAG may see another value, but a rule that reads it twice must not."""
        fresh, origin = tuple(Undefined() for _ in range(_WIDEST)), self.build.origin
        if origin is None or (origin.opcode == "REG_SEQUENCE" and origin.covers[0] in self._vectors):
            return fresh
        return self._undefined[name].setdefault(origin.covers[0], fresh)

    def _value(self, operand: code.CodeOperand, size: int = 0) -> Words:
        """The operand as `size` words, or all of its words if `size` is 0."""
        given = self._given(operand)
        whole = 2 if isinstance(given, int) else len(SPECIAL[given] if isinstance(given, str) else given)
        return self.build.value(given, size or whole)

    def _lower(self, listed: code.Instruction) -> None:
        results: Sequence[Words]
        if listed.opcode == "COPY" and not listed.defs[0].startswith("%"):
            return self._set(listed.defs[0], self._value(listed.operands[0]))
        if listed.opcode == "IMPLICIT_DEF":
            return self._undefined.update({listed.defs[0]: {}})
        if match := _WIDE_SUM.fullmatch(listed.opcode):
            results = [self._wide_sum(match[1] == "V", match[2], *listed.operands)]
        elif listed.opcode == "SPLIT_B64_PSEUDO":
            results = [(word,) for word in self._value(listed.operands[0], 2)]
        elif listed.opcode == "SPLIT_B96_PSEUDO":
            words = self._value(listed.operands[0], 3)
            results = [words[:2], words[2:]]
        elif listed.opcode in _RENAMINGS:
            results = [_RENAMINGS[listed.opcode](self, listed.operands)]
        else:
            results = self._instruction(listed)
        return self.values.update(zip(listed.defs, results, strict=True))

    def _set(self, register: str, value: Words) -> None:
        if register not in ("M0", "VCC", "VCC_LO"):
            raise CannotAssemble(f"patsel assembles no copy to {register}", self.build.origin)
        build, names = self.build, SPECIAL[register][: self._isa.wave // 32]
        value = resized(value, len(names))
        build.check_uniform(value, "COPY", register)
        whole = register if len(names) > 1 else names[0]
        build.emit(build.real(f"S_MOV_B{32 * len(names)}"), {"src0": value}, [whole])

    def _wide_sum(self, vector: bool, name: str, *operands: code.CodeOperand) -> Words:
        build = self.build
        a, b = (self._value(operand, 2) for operand in operands)
        form = "V_{}_U32_e64" if vector else "S_{}_U32"
        first = build.real(form.format(f"{name}_CO" if vector else name))
        # A vector carry is a second result, and a scalar one is in SCC. The vector pseudo defines VCC.
        made = build.emit(first, {"src0": a[:1], "src1": b[:1]}, may_write_vcc=True)
        inputs: dict[str, BuilderInput] = {"src0": a[1:], "src1": b[1:]}
        if vector:
            inputs["src2"] = made[1] if isinstance(made[1], str) else made[1].words
        return words_of(made[0]) + build.compute(form.format(_WITH_CARRY[name]), **inputs)

    def _instruction(self, listed: code.Instruction) -> list[Words]:
        build, opcode = self.build, listed.opcode
        names = [operand.name for operand in self._target.instructions[opcode].inputs]
        inputs = dict(zip(names, map(self._given, listed.operands), strict=False))
        # Some processors have only the long form, which can name VCC as its carry.
        long = opcode.removesuffix("_e32") + "_e64"
        promoted = opcode not in self._isa.reals and opcode.endswith("_e32") and long in self._isa.reals
        real = FENCE if opcode == FENCE.pseudo else build.real(long if promoted else opcode)
        descs = {desc.name: desc for desc in real.inputs}
        if (
            any(name not in descs and given != 0 for name, given in inputs.items())
            or any(desc.banks and name not in inputs for name, desc in descs.items())
            or len(listed.defs) != len(real.outputs) - (promoted and "VCC" in listed.implicit_defs)
        ):
            raise CannotAssemble(
                f"{opcode} has other operands than the library's record of that name", listed
            )
        if _MOVE.fullmatch(opcode):
            value = build.source(real, descs["src0"], inputs["src0"])
            # Each reader takes the words as a constant, or moves them to the bank that it needs.
            if opcode != "V_READFIRSTLANE_B32" or not in_vector(value):
                return [value]
        results: list[Slice | str] = []
        if len(real.outputs) > len(listed.defs):
            results = [build.new("v", 1), self._isa.vcc]
        made = build.emit(real, inputs, results)
        return [words_of(each) for each in made[: len(listed.defs)]]

    def _part(self, index: code.CodeOperand) -> slice:
        found = self._target.rules.subregisters.get(str(index))
        if found is None or found.bits <= 0 or found.bits % 32 or found.offset % 32:
            raise CannotAssemble(f"`{index}` isn't a subregister of whole words", self.build.origin)
        return slice(found.offset // 32, (found.offset + found.bits) // 32)

    def extract(self, operands: Sequence[code.CodeOperand]) -> Words:
        part = self._part(operands[1])
        return self._value(operands[0], part.stop)[part]

    def insert(self, whole: Words, parts: Sequence[code.CodeOperand]) -> Words:
        """Insert values into `whole`. `parts` alternates a value and its subregister index."""
        for operand, part in zip(parts[::2], map(self._part, parts[1::2]), strict=False):
            value = self._value(operand, part.stop - part.start)
            whole = resized(whole, part.start) + value + whole[part.stop :]
        return whole


# These pseudos only rearrange words, and emit nothing. A use of the result copies the words if it must.
_RENAMINGS: Mapping[str, Callable[[Lowering, Sequence[code.CodeOperand]], Words]] = {
    **dict.fromkeys(
        ("COPY", "COPY_TO_REGCLASS", "V_MOV_B64_PSEUDO", "S_MOV_B64_IMM_PSEUDO"),
        lambda self, operands: self._value(operands[0]),
    ),
    "EXTRACT_SUBREG": Lowering.extract,
    "INSERT_SUBREG": lambda self, operands: self.insert(self._value(operands[0]), operands[1:]),
    "SUBREG_TO_REG": lambda self, operands: self.insert((), operands[1:]),
    "REG_SEQUENCE": lambda self, operands: self.insert((), operands[1:]),
}
