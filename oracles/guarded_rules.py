"""Many rules of one shape and priority that differ in their guards, for measuring how `lint` scales."""

import random
from collections.abc import Callable


def _masked(n: int) -> str:
    """A test under a random mask. The low bits keep any two from matching one value."""
    extra = random.Random(n).getrandbits(20) << 10
    return f"(Imm & {1023 | extra}) == {n | extra}"


# The C++ condition of the guard with a given number.
GUARDS: dict[str, Callable[[int], str]] = {
    "disjoint ranges": lambda n: f"Imm >= {10 * n} && Imm < {10 * n + 7}",
    "overlapping ranges": lambda n: f"Imm >= {10 * n} && Imm < {10 * n + 25}",
    "growing ranges": lambda n: f"Imm >= 0 && Imm < {10 * n + 10}",
    "shrinking ranges": lambda n: f"Imm >= 0 && Imm < {100_000 - 10 * n}",
    "one mask": lambda n: f"(Imm & 0xfff0) == {n << 4}",
    "many masks": _masked,
    "sets of values": lambda n: " || ".join(f"Imm == {value}" for value in (n, 7 * n + 5000, -3 * n - 1)),
    "remainders": lambda n: f"Imm % 1009 == {n}",
}


def guarded_rules(kind: str, count: int) -> str:
    """A `.td` file in which no two rules have the same result."""
    rules = (
        f"def guard{n} : ImmLeaf<i32, [{{ return {GUARDS[kind](n)}; }}]>;\n"
        f"def Rule{n} : GCNPat<(xor i32:$x, guard{n}), (V_XOR_B32_e64 $x, (S_MOV_B32 (i32 {n})))>;\n"
        for n in range(count)
    )
    return 'include "AMDGPU.td"\n' + "".join(rules)
