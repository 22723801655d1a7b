"""Prints an AMDGPU rule's result as machine IR, with the copies that LLVM's InstrEmitter would add.

Legality is left to `llc`. Every immediate that the rule computes is printed as 0.
"""

from dataclasses import dataclass
from typing import NamedTuple

from patsel.rules.model import Entry, Kind, Operand, RuleSet, Tree
from patsel.rules.walk import walk

_CONSTANTS = ("imm", "timm", "fpimm")
# Stack registers, for the spills of the waterfall loop that a divergent scalar operand needs.
_FRAME = """machineFunctionInfo:
  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'
  stackPtrOffsetReg: '$sgpr32'
  frameOffsetReg: '$sgpr33'"""
_MASKS = ("SReg_1", "SReg_1_XEXEC", "VReg_1")


class Unprintable(Exception):
    pass


@dataclass(frozen=True)
class Form:
    """The settings that decide the register class of a type."""

    wave_size: int
    true16: bool
    divergent: bool  # Whether the source's values are in vector registers.


class _Register(NamedTuple):
    name: str
    bits: int
    bank: str  # "S", "V" or "A".


def body(rules: RuleSet, entry: Entry, form: Form, memory: str = "") -> tuple[str, ...]:
    """Return a block that defines the inputs, runs the result and uses its value.

    `memory` is the memory operand of each access.
    """
    return _Printer(rules, entry, form, memory).block()


def function(name: str, lines: tuple[str, ...]) -> str:
    block = "".join(f"    {line}\n" for line in lines)
    return f"---\nname: {name}\ntracksRegLiveness: true\n{_FRAME}\nbody: |\n  bb.0:\n{block}...\n"


def _class_name(bits: int, bank: str) -> str:
    """Name a class that every operand of this size and bank accepts: no special or unaligned registers."""
    return f"{bank.lower()}gpr_{bits}" if bank == "S" or bits <= 32 else f"{bank.lower()}reg_{bits}_align2"


class _Printer:
    def __init__(self, rules: RuleSet, entry: Entry, form: Form, memory: str) -> None:
        self._rules, self._entry, self._form, self._memory = rules, entry, form, memory
        self._lines: list[str] = []
        self._count = 0
        self._source = dict(walk(entry.source))
        self._paths = {name: path for path, tree in self._source.items() for name in tree.names}

    def block(self) -> tuple[str, ...]:
        root, types = self._value(self._entry.result, None), self._entry.source.types
        use = ""
        if isinstance(root, _Register):
            if types and not self._entry.output_order:
                root = self._give(root, self._of_type(types[0], scalar=root.bank == "S"))
            use = f", implicit {root.name}"
        return (*self._lines, f"S_ENDPGM 0{use}")

    def _new(self, like: _Register) -> tuple[_Register, str]:
        """Return a new register of the class of `like`, and the text that defines it."""
        self._count += 1
        return like._replace(name=f"%{self._count}"), f"%{self._count}:{like.name}"

    def _emit(self, like: _Register, text: str) -> _Register:
        register, definition = self._new(like)
        self._lines.append(f"{definition} = {text}")
        return register

    def _sized(self, bits: int, bank: str) -> _Register:
        bits = max(bits, 32) if bank != "V" else bits
        return _Register(_class_name(bits, bank), bits, bank)

    def _of_type(self, name: str, scalar: bool) -> _Register:
        bits = self._rules.types[name].bits
        if name == "i1":
            return self._sized(self._form.wave_size, "S")
        if not bits:
            raise Unprintable(f"{name} has no register")
        half = bits == 16 and self._form.true16
        return self._sized(16 if half else -(-bits // 32) * 32, "S" if scalar else "V")

    def _of_class(self, name: str) -> _Register:
        if name in _MASKS:
            return self._sized(self._form.wave_size, "S")
        known = self._rules.register_classes.get(name)
        if known is None or not known.banks:
            raise Unprintable(f"{name} is no class of a bank")
        found = self._sized(known.bits, "V" if "V" in known.banks else known.banks)
        return found._replace(name=f"{found.name}_lo128") if name.endswith("_Lo128") else found

    def _give(self, held: _Register, wanted: _Register) -> _Register:
        return self._emit(wanted, f"COPY {held.name}")

    def _register(self, tree: Tree, wanted: _Register | None = None) -> _Register:
        value = self._value(tree, wanted)
        if not isinstance(value, _Register):
            raise Unprintable("a generic instruction is given no register")
        return value

    def _value(self, tree: Tree, wanted: _Register | None) -> _Register | str:
        """Emit `tree`, and return its register or, for any other operand, its text.

        `wanted` gives the register class of a value whose type isn't known.
        """
        if tree.kind is Kind.INT:
            return str(tree.value)
        if tree.kind is Kind.TRANSFORM:
            return "0"
        if tree.kind is Kind.REGISTER:
            return f"${tree.op.lower()}"
        if tree.kind is Kind.INSTRUCTION:
            return self._generic(tree) or self._instruction(tree)
        if tree.kind is not Kind.VALUE or tree.names[0] not in self._paths:
            raise Unprintable(f"{tree.op} is no value")
        path = self._paths[tree.names[0]]
        matched, parent = self._source[path], self._source[path[:-1]]
        if matched.kind is Kind.INT or matched.op in _CONSTANTS:
            return "0"
        # A rule may declare any type for a ComplexPattern's output, so trust only that of the matched value.
        is_output = bool(path) and parent.kind is Kind.COMPLEX
        if is_output and (wanted is None or path[-1] or matched.types != parent.types):
            return self._input(wanted) if wanted else "0"
        if matched.types[0] == "iPTR" and wanted:
            return self._input(wanted)
        return self._input(self._of_type(matched.types[0], scalar=not self._form.divergent))

    def _input(self, like: _Register) -> _Register:
        register, definition = self._new(like)
        self._lines.append(f"S_NOP 0, implicit-def {definition}")
        return register

    def _generic(self, tree: Tree) -> _Register | None:
        match tree.op, tree.operands:
            case "IMPLICIT_DEF", ():
                return self._input(self._of_type(tree.types[0], scalar=not self._form.divergent))
            case "COPY", (value,):
                return self._register(value)
            case "COPY_TO_REGCLASS", (value, registers):
                wanted = self._of_class(registers.op)
                return self._give(self._register(value, wanted), wanted)
            case "EXTRACT_SUBREG", (value, index):
                whole = self._register(value)
                part = self._sized(self._rules.subregisters[index.op].bits, whole.bank)
                return self._emit(part, f"COPY {whole.name}.{index.op}")
            case "INSERT_SUBREG", (outer, value, index):
                whole = self._register(outer)
                text = f"INSERT_SUBREG {whole.name}, {self._part(value, index, whole)}"
                return self._emit(self._sized(whole.bits, whole.bank), text)
            case "REG_SEQUENCE", (registers, *rest):
                whole = self._of_class(registers.op)
                parts = [self._part(*pair, whole) for pair in zip(rest[::2], rest[1::2], strict=True)]
                return self._emit(whole, f"REG_SEQUENCE {', '.join(parts)}")
        return None

    def _part(self, value: Tree, index: Tree, whole: _Register) -> str:
        wanted = self._sized(self._rules.subregisters[index.op].bits, whole.bank)
        return f"{self._register(value, wanted).name}, %subreg.{index.op}"

    def _operand(self, operand: Operand, tree: Tree) -> str:
        wanted = self._of_class(operand.register_class) if operand.register_class else None
        if wanted and operand.name == "srsrc" and tree.kind is Kind.VALUE:  # A descriptor is uniform.
            return self._input(wanted).name
        value = self._value(tree, wanted)
        if not isinstance(value, _Register):
            return value
        if wanted is None:
            return value.name
        # Copy only between equal sizes, or the copy would hide a size mismatch from the verifier. A 32-bit
        # scalar register is a valid 16-bit operand.
        same_size = value.bits == wanted.bits or (value.bank, value.bits, wanted.bits) == ("S", 32, 16)
        return (self._give(value, wanted) if same_size else value).name

    def _instruction(self, tree: Tree) -> _Register | str:
        instruction = self._rules.instructions[tree.op]
        if instruction.variadic or not all(each.register_class for each in instruction.outputs):
            raise Unprintable(f"{tree.op} has operands of no fixed class")
        if "_F8F6F4_" in tree.op:  # Its register sizes must suit two immediates, which are printed as 0.
            raise Unprintable(f"{tree.op} needs the formats of its sources")
        operands = [self._operand(*pair) for pair in zip(instruction.inputs, tree.operands, strict=True)]
        for name in instruction.implicit_uses:
            if name not in ("EXEC", "MODE", "FLAT_SCR"):
                self._lines.append(f"S_NOP 0, implicit-def ${name.lower()}")
        operands += (f"implicit-def ${name.lower()}" for name in instruction.implicit_defs)
        operands += (f"implicit ${name.lower()}" for name in instruction.implicit_uses)
        outputs = [self._new(self._of_class(each.register_class)) for each in instruction.outputs]
        defined = f"{', '.join(text for _, text in outputs)} = " if outputs else ""
        accesses = self._memory and (instruction.may_load or instruction.may_store)
        self._lines.append(
            f"{defined}{tree.op} {', '.join(operands)}" + f" :: ({self._memory})" * bool(accesses)
        )
        return outputs[0][0] if outputs else ""
