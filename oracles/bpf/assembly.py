"""Encodes bpf_conformance's assembly by RFC 9669. `llvm-mc` then names each instruction as LLVM does."""

import re
import struct
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

DISASSEMBLER = "llvm-mc-22"

_LD, _LDX, _ST, _STX, _ALU, _JMP, _JMP32, _ALU64 = range(8)
_FROM_REGISTER, _FETCH = 0x08, 0x01
_MEM, _MEMSX, _ATOMIC = 0x60, 0x80, 0xC0
_SIZES = {"w": 0x00, "h": 0x08, "b": 0x10, "dw": 0x18}


def _codes(names: str) -> dict[str, int]:
    return {name: index << 4 for index, name in enumerate(names.split())}


_ARITHMETIC = _codes("add sub mul div or and lsh rsh neg mod xor mov arsh end")
_JUMPS = _codes("ja jeq jgt jge jset jne jsgt jsge call exit jlt jle jslt jsle")
_UPDATES = {**_ARITHMETIC, "xchg": 0xE0 | _FETCH, "cmpxchg": 0xF0 | _FETCH}


class Decoded(NamedTuple):
    name: str
    operands: list[str | int]  # The outputs, then the inputs. A register is its name.


class CallsHelper(Exception):
    """What the program does depends on the platform."""


def _slot(opcode: int, dst: int = 0, src: int = 0, offset: int = 0, imm: int = 0) -> bytes:
    return struct.pack("<BBHI", opcode, src << 4 | dst, offset & 0xFFFF, imm & 0xFFFFFFFF)


def _register(text: str) -> int:
    return int(text.removeprefix("%r"))


def _place(text: str) -> tuple[int, int]:
    base, offset = re.fullmatch(r"\[(%r\d+)(.*)\]", text).groups()
    return _register(base), int(offset or "0", 0)


def _binary(opcode: int, dst: str, source: str, offset: int = 0) -> bytes:
    if source.startswith("%"):
        return _slot(opcode | _FROM_REGISTER, _register(dst), _register(source), offset)
    return _slot(opcode, _register(dst), 0, offset, int(source, 0))


def _transfer(name: str, first: str, second: str) -> bytes:
    kind, size = re.fullmatch(r"(ldxs|ldx|stx|st)(dw|[whb])", name).groups()
    if kind.startswith("ld"):
        mode = _MEMSX if kind == "ldxs" else _MEM
        return _slot(_LDX | mode | _SIZES[size], _register(first), *_place(second))
    base, offset = _place(first)
    if kind == "stx":
        return _slot(_STX | _MEM | _SIZES[size], base, _register(second), offset)
    return _slot(_ST | _MEM | _SIZES[size], base, 0, offset, int(second, 0))


def _encode(words: Sequence[str], distance: int) -> bytes:
    """`distance` is to the label or the offset that ends the line, if it has one."""
    stem, is_half = words[0].removesuffix("32"), words[0].endswith("32")
    match words:
        case ["exit"]:
            return _slot(_JMP | _JUMPS["exit"])
        case ["call", "local", _]:
            return _slot(_JMP | _JUMPS["call"], src=1, imm=distance)
        case ["call", _]:
            raise CallsHelper
        case ["ja" | "ja32", _]:
            return _slot(_JMP32, imm=distance) if is_half else _slot(_JMP, offset=distance)
        case [_, dst, source, _] if stem in _JUMPS:
            return _binary(_JUMPS[stem] | (_JMP32 if is_half else _JMP), dst, source, distance)
        case ["lddw", dst, text]:
            value = int(text, 0)
            return _slot(_LD | _SIZES["dw"], _register(dst), imm=value) + _slot(0, imm=value >> 32)
        case ["lock", *fetch, name, place, source]:
            (base, offset), size = _place(place), _SIZES["w" if name.endswith("32") else "dw"]
            update = _UPDATES[name.removesuffix("32")] | _FETCH * bool(fetch)
            return _slot(_STX | _ATOMIC | size, base, _register(source), offset, update)
        case [name, dst] if found := re.fullmatch(r"(le|be|b?swap)(\d+)", name):
            kind = {"le": _ALU, "be": _ALU | _FROM_REGISTER}.get(found[1], _ALU64)
            return _slot(_ARITHMETIC["end"] | kind, _register(dst), imm=int(found[2]))
        case [name, dst, source] if found := re.fullmatch(r"movsx(8|16|32)(32|64)", name):
            kind = _ALU if found[2] == "32" else _ALU64
            return _binary(_ARITHMETIC["mov"] | kind, dst, source, int(found[1]))
        case [name, first, second] if name.startswith(("ld", "st")):
            return _transfer(name, first, second)
    is_signed = stem in ("sdiv", "smod")
    opcode = _ARITHMETIC[stem[is_signed:]] | (_ALU if is_half else _ALU64)
    return _binary(opcode, words[1], "0" if stem == "neg" else words[2], is_signed)


def assemble(text: str) -> list[bytes]:
    """Each instruction's one or two slots. Unless it is defined, the label `exit` is at the first `exit`."""
    lines: list[tuple[list[str], int]] = []
    labels, slots = {}, 0
    for words in filter(None, (line.split("#")[0].replace(",", " ").split() for line in text.splitlines())):
        if words[0].endswith(":"):
            labels[words[0][:-1]] = slots
            continue
        if words == ["exit"]:
            labels.setdefault("exit", slots)
        slots += 2 if words[0] == "lddw" else 1
        lines.append((words, slots))

    def distance(target: str, after: int) -> int:
        return int(target) if re.fullmatch(r"[-+]\d+", target) else labels.get(target, after) - after

    return [_encode(words, distance(words[-1], after)) for words, after in lines]


def decode(instructions: Sequence[bytes], has_alu32: bool) -> dict[bytes, Decoded]:
    """With ALU32, LLVM has other names for the narrow accesses. Without it, some are left out."""
    distinct, marker = [*dict.fromkeys(instructions)], _slot(_JMP | _JUMPS["call"], imm=0x7EADBEEF)
    text = "".join(f"[{' '.join(map(hex, each))}]\n[{' '.join(map(hex, marker))}]\n" for each in distinct)
    options = ["-triple=bpfel", f"-mcpu={'v4' if has_alu32 else 'v1'}", "--disassemble", "--show-inst"]
    output = subprocess.run([DISASSEMBLER, *options], input=text, capture_output=True, text=True).stdout
    found = {}
    for encoded, piece in zip(distinct, output.split(f"Imm:{0x7EADBEEF}>>")[:-1], strict=True):
        for shown in piece.split("<MCInst #")[1:-1]:
            operands = re.findall(r"<MCOperand (Reg|Imm):([-\w]+)>", shown)
            name = re.match(r"\d+ (\w+)", shown)[1]
            found[encoded] = Decoded(name, [int(text) if kind == "Imm" else text for kind, text in operands])
    return found
