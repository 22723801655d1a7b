"""What a DAG computes, in plain Python that shares nothing with patsel's meanings."""

import operator

from tests.library.dags import BITS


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


def evaluate(dag, args):
    """The roots' values. The nodes must be listed with operands first."""
    values = {}
    for node in dag["nodes"]:
        if node["op"] in ("arg", "imm"):
            value = args[node["id"]] if node["op"] == "arg" else node["value"]
        else:
            value = _OPS[node["op"]](*(values.get(name, name) for name in node["operands"]))
        values[node["id"]] = Bits(value, BITS[node["type"]])
    return {root: int(values[root]) for root in dag["roots"]}


def divergent_nodes(dag):
    found = set()
    for node in dag["nodes"]:
        if node.get("divergent", node["op"] == "arg") or found.intersection(node.get("operands", ())):
            found.add(node["id"])
    return found
