"""Reads one processor's real instructions from the library's records."""

import functools
import re
from typing import cast

from msgspec.structs import replace

from patsel.frontend.records import fields
from patsel.tablegen import BitRef, Bits, Record, Records
from patsel.targets.amdgpu.asm.isa import Bank, BitRun, Real, RealOperand, Unit


def read_reals(records: Records, processor: str) -> dict[str, Real]:
    desc = functools.cache(_describe)
    found = {}
    for record in records.defs("Real"):
        if fields.one(record, "Processor", "Chip").name != processor:
            continue
        pseudos = [each for each in map(records.get, fields.many(record, "Pseudos", str, "names")) if each]
        fixed, runs = _encoding(record) if pseudos else (b"", ())
        retyped = fields.many(record, "Retyped", str, "names")
        kind = fields.text(record, "Constants")
        for pseudo in pseudos:
            outputs, inputs = (
                tuple(map(desc, listed.args, listed.names))
                for listed in (fields.dag(pseudo, "OutOperandList"), fields.dag(pseudo, "InOperandList"))
            )
            inputs = tuple(replace(each, constants=kind) if each.name in retyped else each for each in inputs)
            constraints = fields.text(pseudo, "Constraints")
            tied = re.search(r"= \$(\w+)", constraints)
            wave = fields.one(pseudo, "WaveSizePredicate", "Predicate").name
            found[pseudo.name] = Real(
                pseudo.name,
                fields.text(record, "Mnemonic"),
                cast(Unit, fields.text(record, "Unit")),
                bool(fields.integer(pseudo, "mayLoad")),
                bool(fields.integer(pseudo, "mayStore")),
                fields.many(record, "Operands", str, "strings"),
                fields.many(record, "Modifiers", str, "strings"),
                outputs,
                inputs,
                tuple(each.name for each in fields.records(pseudo, "Defs")),
                tuple(each.name for each in fields.records(pseudo, "Uses")),
                tied[1] if tied else "",
                "@earlyclobber" in constraints,
                {"isWave32": 32, "isWave64": 64}.get(wave, 0),
                fixed,
                runs,
            )
    return found


def _describe(record: Record, name: str) -> RealOperand:
    if record.is_a("Operand"):
        return RealOperand(name, record.name)
    registers = fields.one(record, "RegClass", "RegisterClass") if record.is_a("RegisterOperand") else record
    banks: tuple[Bank, ...] = ("v",) if registers.name.startswith("V") else ("s",)
    if registers.name.startswith("VS_"):
        banks = ("v", "s")
    words = fields.integer(fields.records(registers, "RegTypes")[0], "Size") // 32
    kind = fields.text(record, "OperandType")
    constants = kind.removeprefix("OPERAND_REG_") if kind.startswith("OPERAND_REG_") else ""
    return RealOperand(name, record.name, banks, words, registers.name.endswith("_Align2"), constants)


def _encoding(record: Record) -> tuple[bytes, tuple[BitRun, ...]]:
    """The constant bits of `Inst`, and the runs that come from operands. An unset bit is 0."""
    bits = record["Inst"]
    assert isinstance(bits, Bits)
    fixed = 0
    runs: list[BitRun] = []
    for position, bit in enumerate(bits.bits):
        if isinstance(bit, BitRef):
            index, last = bit.index or 0, runs[-1] if runs else BitRun("", 0, 0, 0)
            next_bit = last.operand, last.low + last.width, last.position + last.width
            if next_bit == (bit.field, index, position):
                runs[-1] = BitRun(last.operand, last.low, last.width + 1, last.position)
            else:
                runs.append(BitRun(bit.field, index, 1, position))
        elif isinstance(bit, int):
            fixed |= bit << position
        elif bit is not None:
            raise fields.bad_field(record, "Inst", "made of constants and the bits of operands")
    return fixed.to_bytes(bits.width // 8, "little"), tuple(runs)
