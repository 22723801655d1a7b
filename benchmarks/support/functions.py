"""Small seeded functions whose every operation is legal for AMDGPU."""

import random

from oracles.amdgpu.dags import CONDITIONS, Builder

_FLOAT_CONDITIONS = [
    f"SET{kind}{relation}" for kind in "OU" for relation in ("LT", "LE", "GT", "GE", "EQ", "NE")
]
_BINARY = "add sub mul and or xor and or xor shl srl sra smin smax umin umax"
_FLOAT = [("fadd", 2), ("fmul", 2), ("fma", 3), ("fneg", 1), ("fabs", 1), ("ffloor", 1), ("ftrunc", 1)]
# By result type: an op, and the types of its operands.
_SHAPES = {
    "i32": [
        *((op, "i32", "i32") for op in _BINARY.split()),
        *((op, "i32") for op in ("ctpop", "bitreverse", "bswap")),
        *((op, "i1") for op in ("zext", "sext")),
        *((op, "f32") for op in ("fp_to_sint", "fp_to_uint", "bitconvert")),
        ("fshr", "i32", "i32", "i32"),
        ("select", "i1", "i32", "i32"),
        ("trunc", "i64"),
        *[("load",)] * 4,
    ],
    "i64": [
        *((op, "i64", "i64") for op in ("and", "or", "xor", "add", "sub")),
        *((op, "i32") for op in ("zext", "sext")),
    ],
    "f32": [
        *((op, *["f32"] * count) for op, count in [*_FLOAT, ("fsub", 2)]),
        *((op, "i32") for op in ("sint_to_fp", "uint_to_fp")),
        ("fpround", "f64"),
    ],
    "f64": [*((op, *["f64"] * count) for op, count in _FLOAT), ("fpextend", "f32"), ("sint_to_fp", "i32")],
    "i1": [
        ("setcc", "i32", "i32"),
        ("setcc", "i32", "i32"),
        ("setcc", "i64", "i64"),
        ("setcc", "f32", "f32"),
    ],
}
_GLOBAL, _LOCAL = 1, 3


class _Function(Builder):
    def __init__(self, rng: random.Random) -> None:
        super().__init__()
        self.rng, self.divergence = rng, rng.choice([0, 0.5, 1, 1])

    def arg(self, type: str) -> str:
        return self.node("arg", type=type, divergent=self.rng.random() < self.divergence)

    def constant(self, op: str, type: str) -> str:
        rng = self.rng
        if op in ("shl", "srl", "sra", "fshr"):
            return self.imm(rng.randrange(1, 32))
        wide = rng.getrandbits(int(type[1:]) - 1)
        return self.imm(rng.choice([rng.randrange(2, 65), (1 << rng.randrange(2, 31)) - 1, wide]), type)

    def access(self) -> tuple[str, dict]:
        space, type = self.rng.choice([(_GLOBAL, "i64"), (_LOCAL, "i32")])
        pointer = self.node("arg", type=type, divergent=True)
        if offset := self.rng.choice([0, 4 * self.rng.randrange(1, 500)]):
            pointer = self.node("add", pointer, self.imm(offset, type), type=type, flags=["nuw"])
        return pointer, {"addrspace": space} | self.rng.choice([{}, {}, {"type": "i8"}, {"type": "i16"}])

    def value(self, type: str, depth: int) -> str:
        rng = self.rng
        if depth <= 0 and type != "i1":
            return self.arg(type)
        op, *types = rng.choice(_SHAPES[type])
        if op == "load":
            pointer, mem = self.access()
            return self.node(
                op, pointer, mem=mem | ({"ext": rng.choice(["zext", "sext"])} if "type" in mem else {})
            )
        constant = len(types) > 1 and types[-1][0] == "i" and rng.random() < 0.35
        operands = [self.value(each, depth - rng.randint(1, 2)) for each in types[: len(types) - constant]]
        operands += [self.constant(op, types[-1])] if constant else []
        if op == "setcc":
            operands.append(rng.choice(_FLOAT_CONDITIONS if types[0] == "f32" else CONDITIONS))
        return self.node(op, *operands, type=type)


def function(seed: int) -> dict:
    rng = random.Random(seed)
    made = _Function(rng)
    if rng.random() < 0.1:
        value, (pointer, mem) = made.value("i32", 2), made.access()
        made.node("store", value, pointer, type=None, mem=mem)
        return made.dag()
    return made.dag(
        made.value(rng.choice(["i32", "i32", "i32", "i64", "f32", "f32", "f64"]), rng.randint(1, 3))
    )
