"""Seeded random programs whose loads, stores and atomics all fall in a few bytes of each memory."""

import random
from typing import NamedTuple

from oracles.amdgpu.dags import BITS, CONDITIONS, PROCESSORS, Builder
from oracles.amdgpu.reference import UPDATES, WINDOWS
from oracles.random_terms import edge_value

FLAT, GLOBAL, REGION, LOCAL, CONSTANT, PRIVATE = range(6)

# Where the accesses start. The global bytes straddle a multiple of 2^32, so a lost carry shows.
_STARTS = {GLOBAL: 0x2_FFFF_FFF0, REGION: 0x40, LOCAL: 0x40, CONSTANT: 0x5_0000_0100, PRIVATE: 0x40}
_SPAN = 32
# Offsets on each side of every offset field's limit.
_LIMITS = (1 << 10, 1 << 11, 1 << 12, 1 << 16, 1 << 20, 1 << 23)
_OFFSETS = [sign * limit + step for limit in _LIMITS for sign in (1, -1) for step in (-8, -1, 0)]
_TYPES = ["i32"] * 4 + ["i16", "f16", "f32", "v2i16", "i64", "i64", "f64", "v2f32", "v3i32", "v4i32", "v2i64"]


class Program(NamedTuple):
    dag: dict
    args: dict
    mcpu: str


def random_program(seed):
    maker = _Maker(random.Random(seed))
    for _ in range(maker.rng.randint(6, 16)):
        maker.rng.choice([maker.load] * 3 + [maker.store] * 3 + [maker.update] * 2 + [maker.compute] * 2)()
    roots = [name for names in maker.values.values() for name in names if maker.rng.random() < 0.5]
    return Program(maker.dag(*roots), maker.args, maker.mcpu)


class _Maker(Builder):
    def __init__(self, rng):
        super().__init__()
        self.rng, self.args, self.values, self.pointers = rng, {}, {}, {}
        self.mcpu = rng.choice(PROCESSORS)
        self.divergence = rng.choice((0, 0.5, 1))
        spaces = [FLAT, FLAT, GLOBAL, GLOBAL, LOCAL, LOCAL, CONSTANT, PRIVATE]
        self.spaces = rng.sample(spaces + [REGION] * (self.mcpu not in ("gfx90a", "gfx1200")), 3)

    def arg(self, type, value):
        name = self.node("arg", type=type, divergent=self.rng.random() < self.divergence)
        self.args[name] = value % (1 << BITS[type])
        return name

    def keep(self, name, type):
        self.values.setdefault(type, []).append(name)

    def value(self, type):
        if type in self.values and self.rng.random() < 0.7:
            return self.rng.choice(self.values[type])
        bits = edge_value(self.rng, BITS[type])
        return self.imm(bits, type) if type[0] == "i" and self.rng.random() < 0.3 else self.arg(type, bits)

    def pointer(self, space, align):
        rng = self.rng
        reached = rng.choice((GLOBAL, LOCAL, PRIVATE)) if space == FLAT else space
        address = _STARTS[reached] + rng.randrange(0, _SPAN, align)
        if space != reached != GLOBAL:
            address += WINDOWS["local" if reached == LOCAL else "private"] << 32
        type = "i64" if space in (FLAT, GLOBAL, CONSTANT) else "i32"
        if (type, address) not in self.pointers or rng.random() < 0.6:
            self.pointers[type, address] = self.spell(type, address)
        return self.pointers[type, address]

    def spell(self, type, address, depth=2):
        """Nodes that compute the address, in the shapes that addressing modes look for."""
        rng = self.rng
        shape = rng.choice(["sum", "sum", "sum", "index", "bits", "constant", "arg"]) if depth else "arg"
        if shape == "sum":
            offset = rng.choice(_OFFSETS) if rng.random() < 0.5 else rng.randrange(-8, 48)
            operands = [self.spell(type, address - offset, depth - 1), self.imm(offset, type)]
        elif shape == "index" and type == "i64":
            index = rng.choice((0, 16, 0x8000_0000, 0xFFFF_FFF0))
            operands = [self.arg(type, address - index), self.node("zext", self.arg("i32", index), type=type)]
        elif shape == "bits":
            # With the mask -1 the low bits are unknown, so the `or` can't be treated as an `add`.
            mask = rng.choice((-16, -1))
            base = self.node("and", self.arg(type, address), self.imm(mask, type), type=type)
            return self.node("or", base, self.imm(address & 15, type), type=type)
        else:
            return self.imm(address, type) if shape == "constant" else self.arg(type, address)
        inside = shape == "sum" and type == "i64" and (address - offset) >> 32 == address >> 32
        flags = ["inbounds"] if inside and rng.random() < 0.8 else []
        if type == "i64" and rng.random() < 0.3:
            return self.node("ptradd", *operands, type=type, flags=flags)
        return self.node("add", *operands[:: rng.choice((1, 1, -1))], type=type, flags=flags)

    def access(self, writes, atomic=False):
        """Pick a random access. Return its value type, its `mem` and its pointer."""
        rng = self.rng
        space = rng.choice([each for each in self.spaces if not writes or each != CONSTANT])
        type = rng.choice(["i32", "i64"] if space == REGION or atomic else _TYPES)
        mem = {"addrspace": space}
        if atomic and space == PRIVATE:
            mem["addrspace"] = space = FLAT
        if type in ("i16", "i32") and space != REGION and not atomic and rng.random() < 0.5:
            mem["type"] = rng.choice(["i8", "i16"]) if type == "i32" else "i8"
        align = 1 << (BITS[mem.get("type", type)] // 8 - 1).bit_length()
        if not atomic and type[0] == "i" and space not in (REGION, PRIVATE) and rng.random() < 0.2:
            mem["ordering"] = "monotonic"
        elif not atomic and space != REGION and rng.random() < 0.4:
            halves = align // 2 if BITS[type] in (64, 128) else align
            align = mem["align"] = halves if space == LOCAL else rng.choice((1, 2, 4))
        return type, mem, self.pointer(space, align)

    def load(self):
        rng = self.rng
        type, mem, pointer = self.access(writes=False)
        if "type" in mem:
            mem["ext"] = rng.choice(["zext", "sext"])
        if type == "v2i16" and self.mcpu != "gfx90a" and rng.random() < 0.8:
            byte = rng.choice(["", "_u8", "_i8"])
            op, mem["type"] = f"SIload_d16_{rng.choice(['lo', 'hi'])}{byte}", "i8" if byte else "i16"
            return self.keep(self.node(op, pointer, self.value(type), type=type, mem=mem), type)
        return self.keep(self.node("load", pointer, type=type, mem=mem), type)

    def store(self):
        type, mem, pointer = self.access(writes=True)
        value = self.value(type)
        if type == "i32" and "type" in mem and self.rng.random() < 0.4:
            value = self.node("srl", value, self.imm(16))
        self.node("store", value, pointer, type=None, mem=mem)

    def update(self):
        type, mem, pointer = self.access(writes=True, atomic=True)
        type = "i32" if mem["addrspace"] == REGION else type
        op, operands = self.rng.choice([*UPDATES, "atomic_cmp_swap"]), [self.value(type)]
        if op == "atomic_cmp_swap":
            # Comparing with the value just loaded makes the swap succeed.
            current = self.node("load", pointer, type=type, mem=mem)
            operands.insert(0, self.rng.choice([current, self.value(type)]))
        self.keep(self.node(op, pointer, *operands, type=type, mem=mem), type)

    def compute(self):
        """Add a random computation with flags or carries, which no effect may separate from their uses."""
        rng, a, b = self.rng, self.value("i32"), self.value("i32")
        kind, op = rng.choice(["select", "select", "carry", "glue", "product"]), rng.choice(["add", "sub"])
        if kind == "select":
            if "i1" not in self.values or rng.random() < 0.5:
                self.keep(self.node("setcc", a, b, rng.choice(CONDITIONS), type="i1"), "i1")
            type = rng.choice(["i32", "i64"])
            self.keep(
                self.node("select", self.value("i1"), self.value(type), self.value(type), type=type), type
            )
        elif kind == "glue":
            high = [self.value("i32"), self.value("i32")]
            self.keep(low := self.node(f"{op}c", a, b), "i32")
            self.keep(self.node(f"{op}e", *high, f"{low}:1"), "i32")
        else:
            carry = [self.value("i1")] if kind == "carry" and rng.random() < 0.6 else []
            name = f"u{op}o{'_carry' * len(carry)}" if kind == "carry" else f"{rng.choice('us')}mullohi"
            types = ["i32", "i1" if kind == "carry" else "i32"]
            self.keep(pair := self.node(name, a, b, *carry, type=types), "i32")
            self.keep(f"{pair}:1", types[1])
