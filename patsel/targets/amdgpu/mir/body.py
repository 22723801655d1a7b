"""Instructions on virtual registers as the text of LLVM 22's machine IR, in SSA form."""

import re

from patsel.dag.model import Memory
from patsel.rules.model import RuleSet
from patsel.targets.amdgpu.asm.check import check_fields
from patsel.targets.amdgpu.asm.code import SPECIAL, MachineInstr, MachineOperand, Program, Slice
from patsel.targets.amdgpu.asm.copies import moved
from patsel.targets.amdgpu.asm.isa import VALU, Bank, Isa, RealOperand
from patsel.targets.amdgpu.asm.memory_model import FENCE, check_scalar, fence_kind, is_constant
from patsel.targets.amdgpu.asm.modifiers import scattered
from patsel.targets.amdgpu.memory.spaces import CONSTANT, FLAT, GLOBAL, LOCAL
from patsel.targets.amdgpu.mir.frame import register
from patsel.targets.amdgpu.subtargets import GFX9, GFX11, GFX12
from patsel.terms import mask, signed

_FLOAT = re.compile(r"_B?F(16|32|64)")
_IGNORES_MODE = re.compile(r"CLASS|UBYTE|CVT_(FLR|RPI)|M(IN|AX)IMUM|SWMMAC")
_RESOURCE = 8  # The address space that LLVM gives an access through a descriptor.
_SPACES = {"smem": CONSTANT, "ds": LOCAL, "direct": LOCAL, "flat": FLAT, "global": GLOBAL}
_DATA = ("vdst", "sdst", "vdata", "data0")


def opcode_in_llvm(isa: Isa, name: str) -> str:
    """LLVM 22 has other records for a few of the library's instructions."""
    stem = name.removesuffix("_e64")
    if name.startswith("V_ALIGN"):
        return f"{stem}_{'fake16' if isa.level >= GFX11 else 'opsel'}_e64"
    if name == "V_LSHLREV_B64_e64" and isa.level == GFX12:
        return f"{stem}_pseudo_e64"
    if name.startswith(("V_MAD_U64", "V_MAD_I64")) and isa.level == GFX11:
        return f"{stem}_gfx11_e64"
    if name.startswith("DS_") and isa.level > GFX9 and f"{name}_gfx9" in isa.reals:
        return f"{name}_gfx9"  # Only this one has an encoding there. M0 stays as an implicit operand.
    return name


def _immediate(desc: RealOperand, value: int) -> int:
    """LLVM holds a constant sign-extended from the bits that the operand reads."""
    bits = 16 if desc.constants in ("IMM_INT16", "IMM_FP16") else 32 * desc.words
    return signed(value & mask(bits), bits) if desc.banks else value


class Body:
    def __init__(self, isa: Isa, rules: RuleSet) -> None:
        self._isa, self._rules = isa, rules
        self.live_ins: dict[str, str] = {}  # The virtual register that each physical one is copied to.
        self._entry: list[str] = []
        self._lines: list[str] = []
        self._count = 0
        self._names: dict[Slice, str] = {}
        self._within: dict[Slice, str] = {}  # For a word of a tuple, its subregister.

    def text(self, program: Program, terminator: str, is_implicit: bool) -> list[str]:
        """`is_implicit` says how the terminator names the registers of the roots."""
        for op in program.ops:
            self._instruction(op)
        sources = {name: self._register(root) for name, root in program.roots.items()}
        self._lines += [f"{name} = COPY {source}" for name, source in sources.items()]
        listed = ", ".join(f"{'implicit ' * is_implicit}{name}" for name in sources)
        return [*self._entry, *self._lines, f"{terminator} {listed}".rstrip()]

    def _new(self, bank: Bank, size: int) -> tuple[str, str]:
        """A virtual register's name, and its definition with a class that every operand accepts."""
        name, self._count = f"%{self._count}", self._count + 1
        if bank == "v":
            kind = f"vreg_{32 * size}{'_align2' * self._isa.is_gfx90a}" if size > 1 else "vgpr_32"
        else:
            kind = {1: "sreg_32_xm0_xexec", 2: "sreg_64_xexec_xnull"}.get(size, f"sgpr_{32 * size}")
        return name, f"{name}:{kind}"

    def _define(self, result: MachineOperand) -> str:
        if not isinstance(result, Slice):
            return self._register(result)
        self._names[result], definition = self._new(result.bank, result.size)
        if result.size > 1:
            self._within |= {word: f"{self._names[result]}.sub{n}" for n, word in enumerate(result.words)}
        return definition

    def _register(self, operand: MachineOperand) -> str:
        if isinstance(operand, str):
            return f"${operand.lower()}" if operand in SPECIAL else operand
        assert isinstance(operand, Slice)
        if operand in self._names:
            return self._names[operand]
        if operand.vreg.fixed is not None:
            physical = register(operand.bank, operand.vreg.fixed + operand.start, operand.size)
            if physical not in self.live_ins:
                self._entry.append(f"{self._define(operand)} = COPY {physical}")
                self.live_ins[physical] = self._names[operand]
            return self.live_ins[physical]
        if operand.size > 1:
            parts = (f"{self._register(word)}, %subreg.sub{n}" for n, word in enumerate(operand.words))
            source = f"REG_SEQUENCE {', '.join(parts)}"
        else:
            source = f"COPY {self._within[operand]}" if operand in self._within else "IMPLICIT_DEF"
        self._lines.append(f"{self._define(operand)} = {source}")
        return self._names[operand]

    def _instruction(self, op: MachineInstr) -> None:
        isa, real, copy = self._isa, op.real, moved(op)
        if copy and isinstance(source := copy[1], Slice):
            name = self._register(source)
            return self._add(f"{self._define(copy[0])} = COPY {name}", op)
        if real is FENCE:
            fence_kind(op)
            return self._add(f"ATOMIC_FENCE {op.field('ordering')}, {op.field('scope')}", op)
        if real.pseudo.startswith("V_DIV_SCALE") and not real.outputs[1:]:
            # The library's own form leaves its mask in VCC.
            real = isa.reals[real.pseudo.replace("_e32", "_e64")]
            fields: dict[str, MachineOperand] = {desc.name: 0 for desc in real.inputs}
            op = MachineInstr(real, fields | op.operands | {"sdst": isa.vcc}, op.origin)
        # LLVM's encoder reads the bits in each source's modifiers, and ignores the gathered operands.
        op = scattered(op)
        check_fields(isa, op)
        inputs, implicit = self._inputs(op)
        # With XNACK, a scalar load may be replayed after it has written some words.
        replays = real.unit == "smem" and isa.level == GFX9 and real.outputs[0].words > 1
        results = ", ".join(self._define(op.operands[desc.name]) for desc in real.outputs)
        is_float = real.unit in ("salu", *VALU) and _FLOAT.search(real.pseudo) is not None
        reads_mode = is_float and not _IGNORES_MODE.search(real.pseudo)
        implicit[:0] = [f"implicit-def ${name.lower()}" for name in real.implicit_defs] + [
            f"implicit ${name.lower()}" for name in ("MODE",) * reads_mode + real.implicit_uses
        ]
        text = f"{'early-clobber ' * (replays or real.early_clobber)}{results}{' = ' * bool(results)}"
        text += f"{'nofpexcept ' * reads_mode}{opcode_in_llvm(isa, real.pseudo)} "
        text += ", ".join(inputs + implicit)
        return self._add(f"{text} :: ({self._access(op)})" if real.loads or real.stores else text, op)

    def _inputs(self, op: MachineInstr) -> tuple[list[str], list[str]]:
        """The explicit operands, and any implicit one that only this use needs."""
        inputs, implicit = [], []
        for desc in op.real.inputs:
            operand = op.operands[desc.name]
            text = str(_immediate(desc, operand)) if isinstance(operand, int) else self._register(operand)
            if desc.words == 1 and desc.banks == ("v",) and self._isa.alignment_in(op.real, desc, "v") > 1:
                # Only a pair's class can ask for an even register.
                (other, undefined), (name, pair) = self._new("v", 1), self._new("v", 2)
                self._lines.append(f"{undefined} = IMPLICIT_DEF")
                self._lines.append(f"{pair} = REG_SEQUENCE {text}, %subreg.sub0, {other}, %subreg.sub1")
                text, implicit = f"{name}.sub0", [f"implicit {name}"]
            inputs.append(text)
        if op.real.pseudo.startswith("V_ALIGN"):
            inputs = [each for source in inputs for each in ("0", source)] + ["0", "0"]
        return inputs, implicit

    def _access(self, op: MachineInstr) -> str:
        """The memory operand. It names no value, so llc takes any two in one space to alias."""
        real = op.real
        data = next((desc.words for desc in real.all_operands if desc.name in _DATA), 1)
        unknown = Memory(_SPACES.get(real.unit, _RESOURCE), 1, "")
        mem = (op.origin.mem if op.origin else None) or unknown
        if real.unit == "smem":
            check_scalar(op, mem)
        bits = max(8, self._rules.types[mem.type].bits) if mem.type else 32 * data
        bits = max(bits, 32 * data) if data > 1 and mem.ordering == "none" else bits
        # With LLVM's `invariant`, llc could move a load past a later store to the same bytes.
        words = ["invariant"] * (is_constant(mem) and not real.stores)
        # llc selects only atomics in the region space, so keep it from merging other accesses there.
        words += ["volatile"] * (mem.volatile or (bool(op.field("gds")) and mem.ordering == "none"))
        words += ['"amdgpu-noclobber"'] * (mem.invariant and mem.addrspace == GLOBAL)
        words += ["load"] * real.loads + ["store"] * real.stores
        if mem.ordering != "none":
            words += [f'syncscope("{mem.scope}")'] * (mem.scope != "system") + [mem.ordering]
        return f"{' '.join(words)} (s{bits}), align {mem.align}, addrspace {mem.addrspace}"

    def _add(self, text: str, op: MachineInstr) -> None:
        comment = f"  ; {op.origin.rule_name}: {' '.join(op.origin.covers)}" if op.origin else ""
        self._lines.append(text + comment.encode("unicode_escape").decode())
