"""llc as the oracle for calling conventions: runs the few instructions that only pass values on."""

import re
import subprocess
import zlib

from oracles.tools import tool

FROM_MIR = ("-x", "mir", "-start-after=amdgpu-isel", "-verify-machineinstrs")
_WORD = 0xFFFF_FFFF
_SIZES = {"byte": 1, "short": 2, "dword": 4, "dwordx2": 8, "dwordx3": 12, "dwordx4": 16, "dwordx8": 32}
_ACCESS = re.compile(r"(s|ds|scratch|buffer)_(load|store|write)_([usi]?)([a-z]*)(\w*)")


def llc(text, mcpu, *options):
    command = [tool("llc-22"), f"-mcpu={mcpu}", *options, "-o", "-"]
    done = subprocess.run(command, input=text.encode(), capture_output=True)
    errors = done.stderr.decode(errors="replace")
    assert done.returncode == 0 and not errors, (
        re.findall(r"\*\*\* Bad.*|- instr.*", errors)[:8] or errors[:900]
    )
    return done.stdout.decode(errors="replace")


def functions(assembly):
    """Return the text of each function, up to the next one, by its name."""
    _, *pieces = re.split(r"^(f\d+):", assembly, flags=re.M)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def _field(value, start, width, signed):
    value = value >> start & (1 << width) - 1
    return value - (value >> width - 1 << width) * signed


_OPERATIONS = {
    "[sv]_mov_b(32|64)|v_readfirstlane_b32|s_movk_i32": lambda a: a,
    "[sv]_and_b32": lambda a, b: a & b,
    "[sv]_or_b32": lambda a, b: a | b,
    "s_lshr_b32": lambda a, b: a >> b,
    "s_ashr_i32": lambda a, b: _field(a, 0, 32, True) >> b,
    "s_lshl_b32": lambda a, b: a << b,
    "v_lshrrev_b32": lambda a, b: b >> a,
    "v_lshl_or_b32": lambda a, b, c: a << b | c,
    "v_add(_nc)?_u32|s_add(_co)?_i32": lambda a, b: a + b,
    "v_bfe_u32": lambda a, b, c: _field(a, b, c, False),
    "v_bfe_i32": lambda a, b, c: _field(a, b, c, True),
    "s_bfe_u32": lambda a, b: _field(a, b & 31, b >> 16, False),
    "s_bfe_i32": lambda a, b: _field(a, b & 31, b >> 16, True),
    "s_sext_i32_i16": lambda a: _field(a, 0, 16, True),
}


def _registers(operand):
    match = re.fullmatch(r"([sv])\[?(\d+):?(\d*)\]?", operand)
    return [f"{match[1]}{n}" for n in range(int(match[2]), int(match[3] or match[2]) + 1)] if match else []


class Lane:
    """What isn't written holds a hash of its name or its address."""

    def __init__(self, text):
        self.registers, self.memory = {}, {}
        for line in re.findall(r"^\t((?:[sv]|ds|scratch|buffer)_[^;\n]*)", text, re.M):
            for statement in line.replace("v_dual_", "v_").split("::"):
                opcode, *operands = statement.replace(",", " ").split()
                if not re.match("s_(wait|setpc|endpgm|nop|delay|clause|sendmsg)", opcode):
                    self._run(re.sub("_e(32|64)$", "", opcode), operands)

    def read(self, operand):
        words = [self.registers.get(name, zlib.crc32(name.encode())) for name in _registers(operand)]
        if words:
            return sum(word << 32 * n for n, word in enumerate(words))
        return 0 if operand in ("off", "offen", "null") else int(operand.removeprefix("offset:"), 0)

    def _write(self, operand, value):
        self.registers |= {name: value >> 32 * n & _WORD for n, name in enumerate(_registers(operand))}

    def _run(self, opcode, operands):
        if not (access := _ACCESS.fullmatch(opcode)):
            known = [each for pattern, each in _OPERATIONS.items() if re.fullmatch(pattern, opcode)]
            assert known, f"no model of {opcode}"
            return self._write(operands[0], known[0](*map(self.read, operands[1:])))
        unit, kind, sign, name, rest = access.groups()
        name = "short" if name == "hort" else name + rest
        size = _SIZES.get(name) or int(name.removeprefix("b")) // 8
        data = operands.pop(kind != "load" and unit != "buffer")
        places = [(unit, sum(map(self.read, operands)) + n) for n in range(size)]
        if kind != "load":
            return self.memory.update({at: self.read(data) >> 8 * n & 255 for n, at in enumerate(places)})
        value = int.from_bytes(bytes(zlib.crc32(repr(at).encode()) & 255 for at in places), "little")
        return self._write(data, _field(value, 0, 8 * size, sign in ("s", "i")))
