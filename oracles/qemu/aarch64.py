"""AArch64's general registers and NZCV, with immediates numbered as LLVM's encoder takes them."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from oracles.qemu import program
from oracles.qemu.compare import Comparison, compare
from oracles.qemu.isa import Isa, Location
from patsel.rules.model import Instruction, Meaning, Operand, RuleSet, ValueType
from patsel.terms import mask

_CONDITIONS = "eq ne hs lo mi pl vs vc hi ls ge lt gt le al nv"
_SHIFTS = ("lsl", "lsr", "asr", "ror")
_EXTENSIONS = [sign + "xt" + size for sign in "us" for size in "bhwx"]
# A proof only compares their operands, so they have no value to check.
_UNINTERPRETED = re.compile(r"(LD|ST)[AL]?XR|BL|BRK|HLT|HINT|[DI]SB|DMB|M[RS][RS]_|PAC|GMI|SUBP$")
# The assembler takes an operand with parts as one text.
_PARTS = {
    "$imm": "${imm.0}${imm.1}",
    "$Rm_and_shift": "$Rm$shift",
    "$Rm_and_extend": "$Rm$extend",
    "$Rm, $extend": "$Rm, ${extend.signed}${extend.doshift}",
}


class AArch64(Isa):
    assembler_options = ("-triple=aarch64", "-mattr=+v8.4a,+crc,+lse,+rcpc-immo,+cssc,+cpa")
    qemu = ("qemu-aarch64", "-cpu", "max")
    # x19 points at the row, and x20 at the end of the table. `start` is where the first block is.
    block = """
        .ifndef start
    start:
        .endif
        movz x1, #({table} >> 16), lsl #16
        movk x1, #({table} & 0xffff)
        movz x2, #({size} >> 16), lsl #16
        movk x2, #({size} & 0xffff)
        mov x19, x1
        add x20, x1, x2
    1:  {body}
        add x19, x19, #{stride}
        cmp x19, x20
        b.ne 1b
        mov x0, #1
        mov x8, #64
        svc #0
        b {next}
    """
    taken = "mov w9, #1\n strb w9, [x19, #{offset}]\n b {resume}"
    exit = "mov x0, #0\n mov x8, #93\n svc #0"

    def has(self, rules: RuleSet, meaning: Meaning) -> bool:
        return not _UNINTERPRETED.match(meaning.head.op)

    def template(self, rules: RuleSet, instruction: Instruction) -> str:
        name, text = instruction.name, super().template(rules, instruction)
        if not text and (pseudo := re.fullmatch(r"(\w{3}S?)[WX]rr", name)):
            return f"{pseudo[1].lower()} $Rd, $Rn, $Rm"
        if name.startswith("MOVaddr"):
            return "adrp $dst, $hi\n add $dst, $dst, :lo12:$low"
        if name == "ADDlowTLS":
            return "add $dst, $src, :lo12:$low"
        if name == "BCcc":  # It differs from `b.cond` only in a hint to the predictor, which qemu may lack.
            return "b.$cond $target"
        if name.endswith("l"):  # A literal would have to lie near the code, and the rows don't.
            return ""
        names = {each.name for each in instruction.inputs}
        for whole, parts in _PARTS.items():
            if names.issuperset(re.findall(r"\$\{?([\w.]+)", parts)):
                text = text.replace(whole, parts)
        return text

    def register(self, operand: Operand, type: ValueType, number: int) -> Location | None:
        if not operand.register_class:
            return None
        whole, place = f"x{10 + number}", "[x19, #{offset}]"
        load, store = f"ldr {whole}, {place}", f"str {whole}, {place}"
        if type.bits == 64:
            return Location(whole, 64, load, store)
        # An instruction mustn't read the upper half, and must clear that of its result.
        return Location(f"w{10 + number}", 32, f"{load}\n movk {whole}, #0xdead, lsl #48", store)

    def flags(self, instruction: Instruction) -> Mapping[str, Location]:
        load, store = "ldr x9, [x19, #{offset}]\n msr nzcv, x9", "mrs x9, nzcv\n str x9, [x19, #{offset}]"
        return {"NZCV": Location("nzcv", 32, load, store, [each << 28 for each in range(16)])}

    def immediates(self, instruction: Instruction, operand: Operand) -> Mapping[int, str]:
        name, record = instruction.name, operand.record
        width = 64 if "X" in name[3:] else 32
        match operand.name:
            case "imm.0":
                return _numbers(0, 4095)
            case "imm.1":
                return {0: "", 12: ", lsl #12"}
            case "extend.signed":
                return {0: "uxtw", 1: "sxtw"} if name.endswith("W") else {0: "lsl", 1: "sxtx"}
            case "extend.doshift":
                scale = "BHWX".index(name[4] if name[3] == "S" else name[3])
                return {0: " #0", 1: f" #{scale}"}
            case "label" | "hi" | "low":
                return {program.TEXT + each: f"start + {each}" for each in (0, 1, 4095, 4096, 0x12345)}
        if record == "ccode":
            return dict(enumerate(_CONDITIONS.split()))
        if record.startswith("logical_imm"):
            return _bit_masks(width)
        if record.startswith(("arith_shift", "logical_shift")):
            amounts = (0, 1, 13, width - 1)
            return {n << 6 | by: f", {kind} #{by}" for n, kind in enumerate(_SHIFTS) for by in amounts}
        if record.startswith("arith_extend"):
            kinds = [each for each in enumerate(_EXTENSIONS) if each[0] % 4 < 3 or not name.endswith("Xrx")]
            return {n << 3 | by: f", {kind} #{by}" for n, kind in kinds for by in (0, 4)}
        if record.endswith(("_shift", "_shift_operand")):
            return {by: f", lsl #{by}" for by in (range(0, width, 16) if name.startswith("MOV") else (0, 7))}
        if field := re.match(r"([su])imm(\d+)(?:s(\d+))?", record):
            count = 1 << int(field[2])
            low = -count // 2 if field[1] == "s" else 0
            return _numbers(low, low + count - 1, int(field[3] or 1))
        bounds = re.search(r"(\d+)_(\d+)(_diag)?$", record)
        return _numbers(int(bounds[1]), int(bounds[2])) if bounds else _numbers(0, 0xFFFF)


def _numbers(low: int, high: int, scale: int = 1) -> dict[int, str]:
    middle = (low + high) // 2
    return {
        each: f"#{each * scale}"
        for each in (low, low + 1, middle // 3, middle, middle + 1, high)
        if each >= low
    }


def _bit_masks(width: int) -> dict[int, str]:
    """Runs of ones in elements of each size, by their N:immr:imms."""
    found = {}
    for size in (each for each in (2, 4, 8, 16, 32, 64) if each <= width):
        for ones, turn in ((1, 0), (size - 1, 1), (size // 2, size - 1)):
            element = (mask(ones) >> turn | mask(ones) << size - turn) & mask(size)
            value = sum(element << at for at in range(0, width, size))
            found[(size == 64) << 12 | turn << 6 | -2 * size & 63 | ones - 1] = f"#{value:#x}"
    return found


def compare_all(rules: RuleSet, runs: int = 100, seed: int = 0) -> Comparison:
    return compare(replace(rules, byte_order="little", big_endian_if=()), AArch64(), runs, seed)
