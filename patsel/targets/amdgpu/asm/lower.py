"""Lowers selected code to real instructions on virtual registers, expanding the pseudos."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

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
from patsel.targets.amdgpu.asm.isa import Bank, Isa, Real
from patsel.targets.amdgpu.asm.memory_model import FENCE

NUMBERED = re.compile(r"([VS])GPR(\d+)")
_WIDE_SUM = re.compile(r"([SV])_(ADD|SUB)_U64_PSEUDO")
_WITH_CARRY = {"ADD": "ADDC", "SUB": "SUBB"}
_MOVE = re.compile(r"S_MOV_B(32|64)|V_MOV_B32_e(32|64)|V_READFIRSTLANE_B32")
_WIDEST = 32  # The words in the widest register tuple.

# Lowers one instruction, and returns the value of each def that is a virtual register.
_Lowerer = Callable[[code.Instruction], Sequence[Words]]


class Lowering:
    def __init__(self, target: Target, isa: Isa, job: AssemblyJob, reuse: bool = True) -> None:
        self._target, self._isa, self._job = target, isa, job
        self.build = Builder(isa, reuse)
        self.values: dict[str, Words] = {}  # By the name that the selected code has for each.
        # How many readers of each operand are still to come.
        self.readers = Counter(chain.from_iterable([each.operands for each in job.code.instructions]))
        self.readers.update(job.code.roots.values())
        self._inherited: list[Slice] = []
        self._lowerers: dict[tuple[object, ...], _Lowerer] = {}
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
        dag, build, readers = self._job.dag, self.build, self.readers
        build.divergent, build.read_again = self._job.divergent, self._read_again
        for instruction in self._job.code.instructions:
            opcode, defs, operands, _, _, _, implicit_defs, _, _ = build.origin = instruction
            for operand in operands:
                readers[operand] -= 1
            if not (lower := self._lowerers.get(key := (opcode, len(defs), len(operands), implicit_defs))):
                lower = self._lowerers[key] = self._lowerer(instruction)
            for number, value in enumerate(lower(instruction)):
                self.values[defs[number]] = value
        build.origin, build.divergent, build.read_again = None, (), lambda value: 0
        types = {name: dag.nodes[root.node].types[root.result] for name, root in dag.roots.items()}
        return {
            name: self._value(each, self.size(types[name])) for name, each in self._job.code.roots.items()
        }

    def _read_again(self, value: Words) -> int:
        """How many later instructions read the current one's operand that has this value."""
        for each in reversed(self.build.origin.operands if self.build.origin else ()):
            if value == ((each & 0xFFFF_FFFF,) if isinstance(each, int) else self.values.get(each)):
                return self.readers[each]
        return 0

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

    def _lowerer(self, listed: code.Instruction) -> _Lowerer:
        """It serves each instruction with this opcode and as many operands."""
        opcode = listed.opcode
        if opcode in _RENAMINGS or opcode in ("IMPLICIT_DEF", "SPLIT_B64_PSEUDO", "SPLIT_B96_PSEUDO"):
            return self._pseudo
        if match := _WIDE_SUM.fullmatch(opcode):
            is_vector, name = match[1] == "V", match[2]
            return lambda each: [self._wide_sum(is_vector, name, *each.operands)]
        names = [operand.name for operand in self._target.instructions[opcode].inputs][: len(listed.operands)]
        # Some processors have only the long form, which can name VCC as its carry.
        long = opcode.removesuffix("_e32") + "_e64"
        promoted = opcode not in self._isa.reals and opcode.endswith("_e32") and long in self._isa.reals
        real = FENCE if opcode == FENCE.pseudo else self.build.real(long if promoted else opcode)
        defs = len(real.outputs) - (promoted and "VCC" in listed.implicit_defs)
        if any(desc.name not in names for desc in real.sources) or len(listed.defs) != defs:
            raise _misfit(listed)
        lacking = set(names).difference(desc.name for desc in real.inputs)
        return partial(self._instruction, real, names, lacking, bool(_MOVE.fullmatch(opcode)))

    def _pseudo(self, listed: code.Instruction) -> Sequence[Words]:
        if listed.opcode == "COPY" and not listed.defs[0].startswith("%"):
            self._set(listed.defs[0], self._value(listed.operands[0]))
            return ()
        if listed.opcode == "IMPLICIT_DEF":
            self._undefined[listed.defs[0]] = {}
            return ()
        if listed.opcode == "SPLIT_B64_PSEUDO":
            return [(word,) for word in self._value(listed.operands[0], 2)]
        if listed.opcode == "SPLIT_B96_PSEUDO":
            words = self._value(listed.operands[0], 3)
            return [words[:2], words[2:]]
        return [_RENAMINGS[listed.opcode](self, listed.operands)]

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

    def _instruction(
        self, real: Real, names: Sequence[str], lacking: set[str], is_move: bool, listed: code.Instruction
    ) -> Sequence[Words]:
        """`names` are those of the operands. `real` has none of `lacking`, so those must be 0."""
        build, values = self.build, self.values
        inputs: dict[str, BuilderInput] = {}
        for name, each in zip(names, listed.operands, strict=False):
            inputs[name] = each if isinstance(each, int) else values.get(each) or self._given(each)
        if lacking and any(inputs[name] != 0 for name in lacking):
            raise _misfit(listed)
        if is_move:
            value = build.source(real, real.named["src0"], inputs["src0"])
            # Each reader takes the words as a constant, or moves them to the bank that it needs.
            if listed.opcode != "V_READFIRSTLANE_B32" or not in_vector(value):
                return [value]
        if len(real.outputs) > (count := len(listed.defs)):
            return [*map(words_of, build.emit(real, inputs, [build.new("v", 1), self._isa.vcc])[:count])]
        return [*map(words_of, build.emit(real, inputs))]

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


def _misfit(listed: code.Instruction) -> CannotAssemble:
    return CannotAssemble(
        f"{listed.opcode} has other operands than the library's record of that name", listed
    )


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
