"""From gfx11 on, in waves of 32, one instruction may do two simple vector operations (VOPD).

Both read their sources before either writes. They share one literal and the constant bus.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeGuard

from msgspec.structs import replace

from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import (
    MachineInstr,
    MachineOperand,
    Program,
    Register,
    RegUnit,
    Slice,
    reads,
    writes,
)
from patsel.targets.amdgpu.asm.forms import swapped
from patsel.targets.amdgpu.asm.isa import VALU, BitRun, Isa, Real, RealOperand
from patsel.targets.amdgpu.asm.liveness import words
from patsel.targets.amdgpu.subtargets import GFX11

# By the name of the short form. `FMA_F32` stands for the sum into its own third source.
_OPCODES = {"FMA_F32": 0, "MUL_F32": 3, "ADD_F32": 4, "SUB_F32": 5, "SUBREV_F32": 6, "MOV_B32": 8}
_OPCODES |= {"CNDMASK_B32": 9, "MAX_F32": 10, "MIN_F32": 11, "ADD_U32": 16, "LSHLREV_B32": 17, "AND_B32": 18}
_FIRST_HALF = 16  # The first half's field is too narrow for opcodes from this one up.
_RUNS = (
    *(BitRun("src0X", 0, 9, 0), BitRun("src1X", 0, 8, 9), BitRun("vdstX", 0, 8, 56)),
    *(BitRun("src0Y", 0, 9, 32), BitRun("src1Y", 0, 8, 41), BitRun("vdstY", 1, 7, 49)),
)
# The two halves' registers must differ modulo these, to lie in different banks.
_BANKS = {"vdst": 2, "src0": 4, "src1": 4}
_WINDOW = 12  # How many instructions apart the two may be.


def is_available(isa: Isa) -> bool:
    return isa.level >= GFX11 and isa.wave == 32


def masks_in_vcc(isa: Isa, program: Program) -> Program:
    """Put the conditions of selects in VCC where that is free, since half of a pair can read no other."""
    if all(op.real.pseudo != "V_CNDMASK_B32_e64" for op in program.ops):
        return program
    places: defaultdict[Slice, list[int]] = defaultdict(list)
    wanted, barred = (
        set(),
        {*words([*program.inherited, *program.arguments.values(), *program.roots.values()])},
    )
    for index, op in enumerate(program.ops):
        for desc in op.real.all_operands:
            operand = op.operands[desc.name]
            for word in operand.words if isinstance(operand, Slice) and operand.vreg.bank == "s" else ():
                places[word].append(index)
                if desc.words or op.real.unit not in VALU or word.vreg.size > 1:
                    barred.add(word)
                elif op.real.pseudo == "V_CNDMASK_B32_e64":
                    wanted.add(word)
    taken, is_live = [], False
    for op in reversed(program.ops):
        is_read, is_written = isa.vcc in reads(isa, op), isa.vcc in writes(isa, op)
        taken.append(is_live or is_read or is_written)
        is_live = is_read or (is_live and not is_written)
    before, chosen, free_from = [0, *itertools.accumulate(reversed(taken))], set(), 0
    for word, (first, *others) in places.items():
        is_free = others and first >= free_from and before[others[-1] + 1] == before[first]
        if is_free and word in wanted and word not in barred:
            chosen.add(word)
            free_from = others[-1]
    ops = [*program.ops]
    for index in {index for word in chosen for index in places[word]}:
        ops[index] = ops[index].with_fields(
            **{k: isa.vcc for k, v in ops[index].operands.items() if v in chosen}
        )
    return program._replace(ops=ops)


class _Half(NamedTuple):
    name: str
    operands: dict[str, MachineOperand]


def _halves(isa: Isa, op: MachineInstr) -> Iterator[_Half]:
    """Each way to write `op` as one half of a pair."""
    name = op.real.pseudo.removeprefix("V_")[: -len("_e32")]
    if name not in _OPCODES or any(op.field(desc.name) for desc in op.real.fields):
        return
    given = {desc.name: op.operands[desc.name] for desc in op.real.all_operands if desc.banks}
    if name == "CNDMASK_B32" and given.pop("src2", isa.vcc) != isa.vcc:
        return
    if name == "FMA_F32" and given["src2"] != given["vdst"]:
        return
    ways = [_Half(name, given)]
    if other := name if name == "FMA_F32" else (swapped(f"V_{name}") or "").removeprefix("V_"):
        ways.append(_Half(other, given | {"src0": given["src1"], "src1": given["src0"]}))
    yield from (way for way in ways if _is_vector(way.operands.get("src1", given["vdst"])))


def _is_vector(operand: MachineOperand | None) -> TypeGuard[Register]:
    return isinstance(operand, Register) and operand.bank == "v"


def _collide(x: _Half, y: _Half) -> bool:
    for name, banks in _BANKS.items():
        a, b = x.operands.get(name), y.operands.get(name)
        if _is_vector(a) and _is_vector(b) and (a.first - b.first) % banks == 0:
            return True
    return False


class _Pairer:
    def __init__(self, isa: Isa) -> None:
        self._isa = isa
        self._real = functools.cache(self._joined)

    def _short(self, name: str) -> Real:
        if name != "FMA_F32":
            return self._isa.reals[f"V_{name}_e32"]
        product = self._short("MUL_F32")
        inputs = (*product.inputs, RealOperand("src2", "VGPR_32", ("v",), 1))
        return replace(product, mnemonic="v_fmac_f32_e32", inputs=inputs)

    def _joined(self, first: str, second: str) -> Real:
        shorts = {"X": self._short(first), "Y": self._short(second)}
        texts = [
            f"v_dual_{short.mnemonic[2 : -len('_e32')]} "
            + ", ".join(f"${desc.name}{half}" for desc in short.all_operands[:3])
            for half, short in shorts.items()
        ]
        mnemonic, _, operands = " :: ".join(texts).partition(" ")
        return replace(
            shorts["X"],
            pseudo=f"V_DUAL_{first}_X_{second}",
            mnemonic=mnemonic,
            operands=(operands,),
            outputs=tuple(replace(p, name=p.name + half) for half, s in shorts.items() for p in s.outputs),
            inputs=tuple(replace(p, name=p.name + half) for half, s in shorts.items() for p in s.inputs),
            implicit_uses=tuple(dict.fromkeys(shorts["X"].implicit_uses + shorts["Y"].implicit_uses)),
            fixed=(0b110010 << 26 | _OPCODES[first] << 22 | _OPCODES[second] << 17).to_bytes(8, "little"),
            runs=_RUNS,
        )

    def pair(self, earlier: "_Step", later: "_Step") -> MachineInstr | None:
        first, second = earlier.op, later.op
        for a, b in itertools.product(earlier.halves, later.halves):
            x, y = (a, b) if _OPCODES[a.name] < _FIRST_HALF else (b, a)
            if _OPCODES[x.name] >= _FIRST_HALF or _collide(x, y):
                continue
            operands = {
                name + half: each for half, h in (("X", x), ("Y", y)) for name, each in h.operands.items()
            }
            origin, other = first.origin or second.origin, second.origin
            if origin and other and other.covers != origin.covers:
                names = f"{origin.rule_name}, {other.rule_name}"
                origin = origin._replace(rule_name=names, covers=origin.covers + other.covers)
            op = MachineInstr(self._real(x.name, y.name), operands, origin)
            if not sources.excess(self._isa, op):
                return op
        return None


class _Step(NamedTuple):
    op: MachineInstr
    read: set[RegUnit]
    written: set[RegUnit]
    halves: Sequence[_Half] = ()

    def passes(self, others: Sequence["_Step"]) -> bool:
        touched = self.read | self.written
        return all(touched.isdisjoint(o.written) and self.written.isdisjoint(o.read) for o in others)


def paired(isa: Isa, ops: Sequence[MachineInstr]) -> list[MachineInstr]:
    """Join each operation with the nearest earlier one that it can, by moving either to the other."""
    pairer, done = _Pairer(isa), list[_Step]()
    for op in ops:
        step = _Step(op, reads(isa, op), writes(isa, op), [*_halves(isa, op)])
        for index in range(len(done) - 1, max(len(done) - _WINDOW, 0) - 1, -1) if step.halves else ():
            if not (earlier := done[index]).halves or not earlier.written.isdisjoint(step.read):
                continue
            rises = step.passes(between := done[index + 1 :])
            if (rises or earlier.passes(between)) and (both := pairer.pair(earlier, step)):
                del done[index]
                joined = _Step(both, earlier.read | step.read, earlier.written | step.written)
                done.insert(index if rises else len(done), joined)
                break
        else:
            done.append(step)
    return [step.op for step in done]
