"""Straight-line blocks to time selectors on. Each has one root and divergent arguments."""

import random
from functools import reduce

from oracles.amdgpu import dags
from oracles.amdgpu.dags import Builder

GLOBAL, LOCAL = 1, 3


class _Block(Builder):
    def __init__(self, type: str, args: int = 8) -> None:
        super().__init__()
        self.rng, self.type = random.Random(0), type
        self.live = [self.node("arg", type=type, divergent=True) for _ in range(args)]

    def op(self, name: str, *operands: str) -> str:
        return self.node(name, *operands, type=self.type)

    def replace(self, compute) -> None:
        """Replace the oldest live value by one computed from it, so that no node is dead."""
        self.live.append(compute(self.live.pop(0), *self.rng.sample(self.live, 2)))

    def finish(self, op: str) -> dict:
        return self.dag(reduce(lambda a, b: self.op(op, a, b), self.live))


def bitwise(size: int) -> dict:
    block = _Block("i32")
    op, imm, rng = block.op, block.imm, block.rng
    steps = [
        *(lambda x, y, z, name=name: op(name, x, y) for name in ("and", "or", "xor", "xor", "add", "sub")),
        lambda x, y, z: op("or", op("and", x, y), op("and", op("xor", x, imm(-1)), z)),
        lambda x, y, z: op("xor", y, op("and", op("srl", x, imm(rng.randrange(1, 20))), imm(0xFF))),
        lambda x, y, z: op("or", op("shl", x, imm(rng.randrange(1, 31))), y),
        lambda x, y, z: op("add", op("xor", x, y), z),
    ]
    while len(block.nodes) < size:
        block.replace(rng.choice(steps))
    return block.finish("xor")


def sha256(size: int) -> dict:
    """Return one SHA-256 compression function. `size` is ignored."""
    dag = dags.sha256(divergent=True)
    block = Builder()
    block.nodes = dag["nodes"]
    return block.dag(reduce(lambda a, b: block.node("xor", a, b), dag["roots"]))


def memory(size: int) -> dict:
    block = _Block("i32")
    rng = block.rng
    bases = {
        space: block.node("arg", type=type, divergent=True)
        for space, type in ((GLOBAL, "i64"), (LOCAL, "i32"))
    }
    types = {GLOBAL: "i64", LOCAL: "i32"}

    def place() -> tuple[str, dict]:
        space = rng.choice([GLOBAL, LOCAL])
        offset = block.imm(4 * rng.randrange(1, 1000), types[space])
        mem = {"addrspace": space, "volatile": True, **rng.choice([{}, {}, {"type": "i8"}, {"type": "i16"}])}
        return block.node("add", bases[space], offset, type=types[space], flags=["nuw"]), mem

    def load(x: str, *_: str) -> str:
        pointer, mem = place()
        extension = {"ext": rng.choice(["zext", "sext"])} if "type" in mem else {}
        return block.op("add", x, block.node("load", pointer, mem=mem | extension))

    def store(x: str, y: str, _: str) -> str:
        pointer, mem = place()
        block.node("store", x, pointer, type=None, mem=mem)
        return block.op("xor", x, y)

    while len(block.nodes) < size:
        block.replace(rng.choice([load, load, store]))
    return block.finish("xor")


def floats(size: int) -> dict:
    block = _Block("f32")
    op = block.op
    steps = [
        *(lambda x, y, z, name=name: op(name, x, y) for name in ("fadd", "fmul", "fsub")),
        lambda x, y, z: op("fma", x, y, z),
        lambda x, y, z: op("fma", op("fneg", x), y, z),
        lambda x, y, z: op("fmul", op("fabs", x), y),
        lambda x, y, z: op("select", block.node("setcc", x, y, "SETOLT", type="i1"), z, x),
    ]
    while len(block.nodes) < size:
        block.replace(block.rng.choice(steps))
    return block.finish("fadd")


BLOCKS = {"bitwise": bitwise, "SHA-256": sha256, "memory": memory, "float": floats}
