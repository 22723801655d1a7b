"""Runs selected ALU code on the pseudocode, for one lane. Approximations may err as stated."""

import math
import re

from oracles.amdgpu.pseudocode import machine, manuals
from oracles.amdgpu.pseudocode.reals import FORMATS, Real, log2, power

_APPROXIMATION = re.compile(r"V_(RCP|RSQ|SQRT|EXP|LOG)(?:_IFLAG)?_(F\d+)")
_FUNCTIONS = {
    "RCP": lambda x: 1 / x,
    "RSQ": lambda x: 1 / math.sqrt(x),
    "SQRT": math.sqrt,
    "EXP": math.exp2,
    "LOG": math.log2,
}
STATED_ULPS = {"f16": 0.51, "f32": 1, "f64": 1 << 29}


def ulp(format, size):
    """The distance between the format's numbers around `size`."""
    exponent_bits, fraction_bits = FORMATS[format]
    lowest = 2 - (1 << exponent_bits - 1)
    return power((max(log2(size), lowest) if size else lowest) - fraction_bits)


def _is_normal(number):
    return number.finite and number.size and not number.denormal


def _perturbed(rng, opcode, source, bits):
    """Another normal result within the stated error, if the instruction approximates."""
    found = _APPROXIMATION.fullmatch(manuals.without_form(opcode))
    if not found or not _is_normal(Real.from_bits(format := found[2].lower(), bits)):
        return bits
    exact = Real.of(format, _FUNCTIONS[found[1]](float(Real.from_bits(format, source).number)))
    most = math.ceil(STATED_ULPS[format])
    other = bits + rng.choice((-most, most, rng.randint(-most, most)))
    near = Real.from_bits(format, other)
    fits = _is_normal(near) and abs(near.number - exact.number) <= STATED_ULPS[format] * ulp(
        format, exact.size
    )
    return other if fits else bits


def _words(index):
    numbers = [int(each) for each in re.findall(r"\d+", index)]
    return 32 * numbers[0], (1 << 32 * len(numbers)) - 1


def _pseudo(opcode, operands):
    """The value of an instruction that no manual has, or None."""
    if opcode == "REG_SEQUENCE":
        parts = zip(operands[1::2], map(_words, operands[2::2]), strict=True)
        return sum((value & mask) << low for value, (low, mask) in parts)
    if opcode == "EXTRACT_SUBREG":
        low, mask = _words(operands[1])
        return operands[0] >> low & mask
    if opcode == "V_SUB_U64_PSEUDO":
        return (operands[0] - operands[1]) % (1 << 64)
    if opcode == "V_ADD_U64_PSEUDO":
        return (operands[0] + operands[1]) % (1 << 64)
    return operands[0] if opcode == "COPY" else None


def run(manual, instructions, code, args, flushes=(), rng=None):
    """Return the roots of `code`. `instructions` names the operands, and `rng` perturbs approximations."""
    held, flag = {f"${name}": value for name, value in args.items()}, 0
    for listed in code.instructions:
        opcode = listed.opcode
        values = [
            held.get(each, each) if isinstance(each, str) else each % (1 << 64) for each in listed.operands
        ]
        if (value := _pseudo(opcode, values)) is None:
            operands = dict(zip((each.name for each in instructions[opcode].inputs), values, strict=True))
            # This one flushes its result, and no source.
            mode = () if "DIV_FMAS" in opcode else flushes
            found = machine.execute(
                manual, opcode, operands, machine.State(0, True, flag, mode, corrected=True)
            )
            if "VCC" in listed.implicit_defs:
                flag = found["mask"].value & 1
            result = found.get("D0") or found["mask"]
            value = result.value & result.known
            if mode != flushes and result.format in flushes:
                value = Real.from_bits(result.format, value).flushed().bits
            if rng:
                value = _perturbed(rng, opcode, operands["src0"], value)
        held[listed.defs[0]] = value
    return [held[root] for root in code.roots.values()]
