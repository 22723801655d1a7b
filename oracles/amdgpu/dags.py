"""DAGs to test the library with: SHA-256, and seeded random code."""

import random

from oracles.random_terms import edge_value

BITS = {"i1": 1, "i16": 16, "i32": 32, "i64": 64, "f32": 32, "f64": 64, "v2i32": 64, "v4i32": 128}
BITS |= {"i8": 8, "v4f32": 128, "f16": 16, "v2i16": 32, "v2f32": 64, "v3i32": 96, "v2i64": 128, "v8i32": 256}
PROCESSORS = ("gfx900", "gfx90a", "gfx1030", "gfx1100", "gfx1200")
CONDITIONS = ["SETEQ", "SETNE", *(f"SET{u}{r}" for u in ("", "U") for r in ("LT", "LE", "GT", "GE"))]


class Builder:
    def __init__(self):
        self.nodes = []

    def node(self, op, *operands, type="i32", **fields):
        node = {"id": f"n{len(self.nodes)}", "op": op, "type": type, "operands": list(operands), **fields}
        self.nodes.append({key: value for key, value in node.items() if value is not None and value != []})
        return node["id"]

    def imm(self, value, type="i32"):
        return self.node("imm", type=type, value=value)

    def dag(self, *roots):
        return {"nodes": self.nodes, "roots": list(dict.fromkeys(roots))}


def _primes(count):
    return [n for n in range(2, 320) if all(n % d for d in range(2, n))][:count]


def _root_bits(prime, degree):
    """Return the first 32 fraction bits of the square or cube root of `prime`."""
    root = 0
    for bit in reversed(range(40)):
        root |= ((root | 1 << bit) ** degree <= prime << 32 * degree) << bit
    return root & 0xFFFFFFFF


SHA256_START = [_root_bits(prime, 2) for prime in _primes(8)]


def sha256(divergent):
    """The compression function of FIPS 180-4, from args h0..h7 and w0..w15 to eight roots."""
    build = Builder()
    node = build.node

    def fold(op, first, *rest):
        return fold(op, node(op, first, rest[0]), *rest[1:]) if rest else first

    def sigma(x, *counts, last="rotr"):
        ops = ("rotr", "rotr", last)
        return fold("xor", *(node(op, x, build.imm(n)) for op, n in zip(ops, counts, strict=True)))

    start = [node("arg", id=f"h{i}", divergent=divergent) for i in range(8)]
    w = [node("arg", id=f"w{i}", divergent=divergent) for i in range(16)]
    for _ in range(48):
        low, high = sigma(w[-15], 7, 18, 3, last="srl"), sigma(w[-2], 17, 19, 10, last="srl")
        w.append(fold("add", w[-16], low, w[-7], high))
    a, b, c, d, e, f, g, h = start
    for word, prime in zip(w, _primes(64), strict=True):
        choose = node("xor", g, node("and", e, node("xor", f, g)))
        majority = node("or", node("and", a, c), node("and", b, node("or", a, c)))
        t = fold("add", h, sigma(e, 6, 11, 25), choose, build.imm(_root_bits(prime, 3)), word)
        a, b, c, d, e, f, g, h = (
            fold("add", t, sigma(a, 2, 13, 22), majority),
            a,
            b,
            c,
            node("add", d, t),
            e,
            f,
            g,
        )
    return build.dag(*(node("add", x, y) for x, y in zip(start, (a, b, c, d, e, f, g, h), strict=True)))


# By result type: an op, and its operands' types. A number N stands for a constant below N.
_BINARY = "add sub mul and or xor smin smax umin umax rotl rotr mulhs mulhu uaddsat usubsat saddsat ssubsat"
_SHAPES = {
    "i32": [
        *((op, "i32", "i32") for op in [*_BINARY.split(), *["and", "or", "xor"] * 3]),
        *((op, "i32", amount) for op in ("shl", "srl", "sra") for amount in (32, "amount")),
        *((op, "i32") for op in ["abs", "ctpop", "ctlz", "cttz", "bswap", "bitreverse", "not"]),
        *((op, "i32", "i32", "i32") for op in ("fshl", "fshr")),
        *((op, type) for op in ("zext", "sext") for type in ("i1", "i16")),
        *(("sext_inreg", "i32", [type]) for type in ("i1", "i8", "i16")),
        ("AMDGPUmul_u24", "i32", "i32"),
        ("AMDGPUmul_i24", "i32", "i32"),
        ("select", "i1", "i32", "i32"),
        ("trunc", "i64"),
        ("bitconvert", "f32"),
        ("extractelt", "v2i32", 2),
        ("extractelt", "v4i32", 4),
    ],
    "i64": [
        *((op, "i64", "i64") for op in ("and", "or", "xor", "add", "sub")),
        *((op, "i64", 64) for op in ("shl", "srl", "sra")),
        *((op, type) for op in ("zext", "sext") for type in ("i1", "i16", "i32")),
        ("sext_inreg", "i64", ["i1", "i8", "i16", "i32"]),
        ("not", "i64"),
        ("select", "i1", "i64", "i64"),
        ("bitconvert", "f64"),
        ("bitconvert", "v2i32"),
    ],
    "i1": [
        *(("setcc", type, type, CONDITIONS) for type in ("i32", "i32", "i32", "i64")),
        *((op, "i1", "i1") for op in ("and", "or", "xor")),
        *(("trunc", type) for type in ("i16", "i32")),
        ("select", "i1", "i1", "i1"),
    ],
    "i16": [("trunc", "i32"), ("select", "i1", "i16", "i16"), ("xor", "i16", "i16"), ("sext", "i1")],
    "f32": [("bitconvert", "i32"), ("fcopysign", "f32", "f32"), ("fcopysign", "f32", "f64"), ("fneg", "f32")],
    "f64": [("bitconvert", "i64"), ("fcopysign", "f64", "f32"), ("fcopysign", "f64", "f64"), ("fabs", "f64")],
    "v2i32": [
        ("build_vector", "i32", "i32"),
        ("insertelt", "v2i32", "i32", 2),
        ("bitconvert", "i64"),
        ("and", "v2i32", "v2i32"),
        ("select", "i1", "v2i32", "v2i32"),
    ],
    "v4i32": [("build_vector", *["i32"] * 4), ("insertelt", "v4i32", "i32", 4)],
}


def random_dag(seed):
    """Ordinary code with shared values and no poison, partly or wholly uniform."""
    rng, build = random.Random(seed), Builder()
    made = {type: [] for type in BITS}
    divergence = rng.choice((0, 0.5, 1))

    def operand(kind, depth):
        if isinstance(kind, list):
            return rng.choice(kind)
        if isinstance(kind, int):
            return build.imm(rng.randrange(kind))
        if kind == "amount":
            return build.node("and", operand("i32", depth - 1), build.imm(31))
        if not made[kind] or rng.random() > (0.2 if depth > 0 else 0.7):
            made[kind].append(new(kind, depth))
            return made[kind][-1]
        return rng.choice(made[kind])

    def new(type, depth):
        if depth <= 0 and type[0] == "i" and rng.random() < 0.3:
            return build.imm(edge_value(rng, BITS[type]), type)
        if depth <= 0:
            return build.node("arg", type=type, divergent=rng.random() < divergence)
        op, *kinds = rng.choice(_SHAPES[type])
        operands = [operand(kind, depth - 1) for kind in kinds]
        if op == "not":
            op, operands = "xor", [*operands, build.imm(-1, type)]
        return build.node(op, *operands, type=type)

    return build.dag(*(new(rng.choice(["i32"] * 6 + list(_SHAPES)), rng.randint(2, 5)) for _ in range(3)))
