"""Lowers selected code to real instructions on virtual registers, expanding the pseudos."""

import re
from collections.abc import Callable, Mapping, Sequence

from patsel.dag import code
from patsel.dag.assembly import CannotAssemble
from patsel.dag.model import ARG
from patsel.semantics.assembly_job import AssemblyJob
from patsel.semantics.target import Target
from patsel.targets.amdgpu.asm.builder import Builder, BuilderInput
from patsel.targets.amdgpu.asm.code import SPECIAL, MachineOperand, Program, Slice, Virtual, Words, resized
from patsel.targets.amdgpu.asm.isa import Bank, Isa

_NUMBERED = re.compile(r"([VS])GPR(\d+)")
_WIDE_SUM = re.compile(r"([SV])_(ADD|SUB)_U64_PSEUDO")
_WITH_CARRY = {"ADD": "ADDC", "SUB": "SUBB"}


class Lowering:
    def __init__(self, target: Target, isa: Isa, job: AssemblyJob) -> None:
        self._target, self._isa, self._job = target, isa, job
        self._build = Builder(isa)
        self._values: dict[str, Words] = {}
        self._arguments: dict[str, MachineOperand] = {}

    def run(self) -> Program:
        dag, build = self._job.dag, self._build
        listed, roots = self._job.code.instructions, self._job.code.roots
        read = {operand for each in listed for operand in each.operands} | set(roots.values())
        for node in dag.nodes:
            if node.opcode == ARG and f"${node.id}" in read:
                # An i1 is a lane mask in scalar registers, even if it is divergent.
                bank: Bank = "v" if node.divergent and node.types[0] != "i1" else "s"
                self._arguments[node.id] = made = build.new(bank, self._size(node.types[0]), node.divergent)
                self._values[f"${node.id}"] = made.words
        for instruction in listed:
            build.origin, build.divergent = instruction, instruction.covers[0] in self._job.divergent
            self._lower(instruction)
        build.origin = None
        placed: dict[str, MachineOperand] = {}
        for name, operand in roots.items():
            root = dag.roots[name]
            value = build.value(self._given(operand), self._size(dag.nodes[root.node].types[root.result]))
            bank = "v" if any(isinstance(word, Slice) and word.bank == "v" for word in value) else "s"
            placed[name] = build.placed(value, bank, self._isa.alignment(bank, len(value)))
        return Program(self._arguments, build.finished(placed.values()), placed, dag.mode)

    def _size(self, type: str) -> int:
        bits = self._isa.wave if type == "i1" else self._target.rules.types[type].bits
        if bits <= 0:
            raise CannotAssemble(f"no register holds a value of type {type}")
        return (bits + 31) // 32

    def _given(self, operand: code.CodeOperand) -> BuilderInput:
        if isinstance(operand, int) or operand in SPECIAL:
            return operand
        if operand not in self._values:
            if not (match := _NUMBERED.fullmatch(operand)):
                raise CannotAssemble(f"`{operand}` is no register that patsel assembles", self._build.origin)
            bank: Bank = "v" if match[1] == "V" else "s"
            self._values[operand] = (Slice(Virtual(bank, 1, 1, bank == "v", int(match[2])), 0, 1),)
        return self._values[operand]

    def _value(self, operand: code.CodeOperand, size: int = 0) -> Words:
        """The operand as `size` words, or all of its words if `size` is 0."""
        given = self._given(operand)
        whole = 2 if isinstance(given, int) else len(SPECIAL[given] if isinstance(given, str) else given)
        return self._build.value(given, size or whole)

    def _lower(self, listed: code.Instruction) -> None:
        results: Sequence[Words]
        if listed.opcode == "COPY" and not listed.defs[0].startswith("%"):
            return self._set(listed.defs[0], self._value(listed.operands[0]))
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
        return self._values.update(zip(listed.defs, results, strict=True))

    def _set(self, register: str, value: Words) -> None:
        if register not in ("M0", "VCC", "VCC_LO"):
            raise CannotAssemble(f"patsel assembles no copy to {register}", self._build.origin)
        build, names = self._build, SPECIAL[register][: self._isa.wave // 32]
        for name, word in zip(names, resized(value, len(names)), strict=True):
            if isinstance(word, Slice):
                word = build.scalar((word,), 1, "COPY", register)
            build.emit(build.real("S_MOV_B32"), {"src0": (word,)}, [name])

    def _wide_sum(self, vector: bool, name: str, *operands: code.CodeOperand) -> Words:
        build = self._build
        a, b = (self._value(operand, 2) for operand in operands)
        low, high = total = build.new("v" if vector else "s", 2).words
        form = "V_{}_U32_e64" if vector else "S_{}_U32"
        first = build.real(form.format(f"{name}_CO" if vector else name))
        # A vector carry is a second result, and a scalar one is in SCC.
        carries = [_words(each) for each in build.emit(first, {"src0": a[:1], "src1": b[:1]}, [low])[1:]]
        inputs = dict(zip(("src0", "src1", "src2"), (a[1:], b[1:], *carries), strict=False))
        build.emit(build.real(form.format(_WITH_CARRY[name])), inputs, [high])
        return total

    def _instruction(self, listed: code.Instruction) -> list[Words]:
        build, opcode = self._build, listed.opcode
        names = [operand.name for operand in self._target.instructions[opcode].inputs]
        inputs = dict(zip(names, map(self._given, listed.operands), strict=False))
        # Some processors have only the long form, which can name VCC as its carry.
        long = opcode.removesuffix("_e32") + "_e64"
        promoted = opcode not in self._isa.reals and opcode.endswith("_e32") and long in self._isa.reals
        real = build.real(long if promoted else opcode)
        descs = {desc.name: desc for desc in real.inputs}
        if (
            any(name not in descs and given != 0 for name, given in inputs.items())
            or any(desc.banks and name not in inputs for name, desc in descs.items())
            or len(listed.defs) != len(real.outputs) - (promoted and "VCC" in listed.implicit_defs)
        ):
            raise CannotAssemble(
                f"{opcode} has other operands than the library's record of that name", listed
            )
        results: list[Slice | str] = []
        if len(real.outputs) > len(listed.defs):
            results = [build.new("v", 1), self._isa.vcc]
        made = build.emit(real, inputs, results)
        return [_words(each) for each in made[: len(listed.defs)]]

    def _part(self, index: code.CodeOperand) -> slice:
        found = self._target.rules.subregisters.get(str(index))
        if found is None or found.bits <= 0 or found.bits % 32 or found.offset % 32:
            raise CannotAssemble(f"`{index}` isn't a subregister of whole words", self._build.origin)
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


def _words(result: Slice | str) -> Words:
    assert isinstance(result, Slice)
    return result.words


# These pseudos only rearrange words, and emit nothing. A use of the result copies the words if it must.
_RENAMINGS: Mapping[str, Callable[[Lowering, Sequence[code.CodeOperand]], Words]] = {
    **dict.fromkeys(
        ("COPY", "COPY_TO_REGCLASS", "V_MOV_B64_PSEUDO", "S_MOV_B64_IMM_PSEUDO"),
        lambda self, operands: self._value(operands[0]),
    ),
    "IMPLICIT_DEF": lambda self, operands: (),
    "EXTRACT_SUBREG": Lowering.extract,
    "INSERT_SUBREG": lambda self, operands: self.insert(self._value(operands[0]), operands[1:]),
    "SUBREG_TO_REG": lambda self, operands: self.insert((), operands[1:]),
    "REG_SEQUENCE": lambda self, operands: self.insert((), operands[1:]),
}
