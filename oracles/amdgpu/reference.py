"""What a DAG computes, in plain Python that shares nothing with patsel's meanings."""

import operator
import zlib

from oracles.amdgpu.dags import BITS


class Bits(int):
    """An unsigned value that knows its width."""

    def __new__(cls, value, width):
        bits = super().__new__(cls, value % (1 << width))
        bits.width = width
        return bits

    @property
    def signed(self):
        return self - (self >> (self.width - 1) << self.width)


def _clamp(value, signed):
    return max(-(2**31), min(2**31 - 1, value)) if signed else max(0, min(2**32 - 1, value))


def _compare(a, b, condition):
    relation = getattr(operator, condition[-2:].lower())
    return relation(a, b) if len(condition) == 6 else relation(a.signed, b.signed)


_OPS = {
    "add": operator.add,
    "ptradd": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "umin": min,
    "umax": max,
    "smin": lambda a, b: min(a.signed, b.signed),
    "smax": lambda a, b: max(a.signed, b.signed),
    "shl": operator.lshift,
    "srl": operator.rshift,
    "sra": lambda a, n: a.signed >> n,
    "rotl": lambda a, n: (a << 32 | a) << n % 32 >> 32,
    "rotr": lambda a, n: (a << 32 | a) >> n % 32,
    "fshl": lambda a, b, n: (a << 32 | b) << n % 32 >> 32,
    "fshr": lambda a, b, n: (a << 32 | b) >> n % 32,
    "mulhu": lambda a, b: a * b >> 32,
    "mulhs": lambda a, b: a.signed * b.signed >> 32,
    "uaddsat": lambda a, b: _clamp(a + b, False),
    "usubsat": lambda a, b: _clamp(a - b, False),
    "saddsat": lambda a, b: _clamp(a.signed + b.signed, True),
    "ssubsat": lambda a, b: _clamp(a.signed - b.signed, True),
    "AMDGPUmul_u24": lambda a, b: Bits(a, 24) * Bits(b, 24),
    "AMDGPUmul_i24": lambda a, b: Bits(a, 24).signed * Bits(b, 24).signed,
    "abs": lambda a: abs(a.signed),
    "ctpop": lambda a: f"{a:b}".count("1"),
    "ctlz": lambda a: f"{a:032b}1".index("1"),
    "cttz": lambda a: f"1{a:032b}"[::-1].index("1"),
    "bswap": lambda a: int.from_bytes(a.to_bytes(4, "little"), "big"),
    "bitreverse": lambda a: int(f"{a:032b}"[::-1], 2),
    "zext": int,
    "trunc": int,
    "bitconvert": int,
    "sext": lambda a: a.signed,
    "sext_inreg": lambda a, type: Bits(a, int(type[1:])).signed,
    "setcc": _compare,
    "select": lambda c, a, b: a if c else b,
    "fneg": lambda a: a ^ 1 << (a.width - 1),
    "fabs": lambda a: Bits(a, a.width - 1),
    "fcopysign": lambda a, b: Bits(a, a.width - 1) | (b.signed < 0) << (a.width - 1),
    "build_vector": lambda *lanes: sum(lane << 32 * index for index, lane in enumerate(lanes)),
    "extractelt": lambda v, index: v >> 32 * index,
    "insertelt": lambda v, lane, index: v & ~(0xFFFFFFFF << 32 * index) | lane << 32 * index,
}


def _with_carry(function):
    return lambda a, b, carry=0: (exact := function(function(a, b), carry), not 0 <= exact < 2**32)


# These yield two values. Glue counts as an i1.
_PAIRS = {
    **dict.fromkeys(("uaddo", "uaddo_carry", "addc", "adde"), _with_carry(operator.add)),
    **dict.fromkeys(("usubo", "usubo_carry", "subc", "sube"), _with_carry(operator.sub)),
    "umullohi": lambda a, b: (a * b, a * b >> 32),
    "smullohi": lambda a, b: (a * b, a.signed * b.signed >> 32),
}

# The new value in memory, from the old one and the operands.
UPDATES = {
    "atomic_swap": lambda old, value: value,
    "atomic_cmp_swap": lambda old, expected, value: value if old == expected else old,
    "atomic_load_uinc_wrap": lambda old, limit: 0 if old >= limit else old + 1,
    "atomic_load_udec_wrap": lambda old, limit: limit if old == 0 or old > limit else old - 1,
    **{f"atomic_load_{name}": _OPS[name] for name in ("add", "sub", "and", "or", "xor", "umin", "umax")},
    **{f"atomic_load_{name}": _OPS[f"s{name}"] for name in ("min", "max")},
}

# The upper 32 bits of the flat addresses that map to local and to private memory.
WINDOWS = {"local": 0x7000_0001, "private": 0x7000_0002}
_SPACES = {1: "global", 2: "region", 3: "local", 4: "global", 5: "private"}


class Memory:
    """Bytes by memory and address, and a log of the accesses. An unwritten byte is a hash of its address."""

    def __init__(self):
        self.written, self.log = {}, []

    def read(self, name, address, size):
        self.log.append(("read", name, address, size))
        places = [(name, address + index) for index in range(size)]
        return int.from_bytes(
            [self.written.get(p, zlib.crc32(repr(p).encode()) % 256) for p in places], "little"
        )

    def write(self, name, address, size, value):
        self.log.append(("write", name, address, size))
        self.written |= {(name, address + index): value >> 8 * index & 255 for index in range(size)}


def _locate(space, address):
    if space:
        return _SPACES[space], int(address)
    name = next((name for name, window in WINDOWS.items() if address >> 32 == window), "global")
    return name, int(address) if name == "global" else address % 2**32


def _access(node, operands, memory):
    op, mem = node["op"], node["mem"]
    place = _locate(mem["addrspace"], operands[op == "store"])
    bits = BITS[mem["type"]] if "type" in mem else operands[0].width if op == "store" else BITS[node["type"]]
    if op == "store":
        return memory.write(*place, bits // 8, operands[0])
    old = Bits(memory.read(*place, bits // 8), bits)
    if op in UPDATES:
        memory.write(*place, bits // 8, UPDATES[op](old, *operands[1:]))
    if op.startswith("SIload_d16"):
        half, shift = Bits(old.signed if op.endswith("i8") else old, 16), 16 * ("_hi" in op)
        return operands[1] & ~(0xFFFF << shift) | half << shift
    return old.signed if mem.get("ext") == "sext" else old


def evaluate(dag, args, memory=None):
    """The roots' values. The nodes must be listed with operands first."""
    values = {}
    for node in dag["nodes"]:
        op, type = node["op"], node.get("type")
        operands = [values.get(name, name) for name in node.get("operands", ())]
        if op in ("arg", "imm"):
            value = args[node["id"]] if op == "arg" else node["value"]
        elif op in _PAIRS:
            value, other = _PAIRS[op](*operands)
            type, second = type if isinstance(type, list) else (type, "i1")
            values[f"{node['id']}:1"] = Bits(other, BITS[second])
        else:
            value = _access(node, operands, memory) if "mem" in node else _OPS[op](*operands)
        if type:
            values[node["id"]] = Bits(value, BITS[type])
    return {root: int(values[root]) for root in dag["roots"]}


def divergent_nodes(dag):
    found = set()
    for node in dag["nodes"]:
        own = node["op"] in UPDATES or node.get("mem", {}).get("addrspace") in (0, 5)
        operands = (name.partition(":")[0] for name in node.get("operands", ()))
        if own or node.get("divergent", node["op"] == "arg") or found.intersection(operands):
            found.add(node["id"])
    return found
