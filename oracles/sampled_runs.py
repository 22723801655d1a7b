"""Runs a DAG and its selected code on edge and random values. Neither the solver nor a rewrite takes part."""

import random
import re
import zlib

from patsel import api
from patsel.dag.types import spelled_type

_FLOATS = {16: (5, 10), 32: (8, 23), 64: (11, 52)}


def _element(rng: random.Random, bits: int, is_float: bool) -> int:
    top = 1 << bits - 1
    if is_float and rng.random() < 0.6:
        exponent, fraction = _FLOATS[bits]
        power = (1 << exponent - 1) + rng.randrange(-10, 14)
        return rng.getrandbits(1) * top | power << fraction | rng.getrandbits(fraction)
    small = rng.getrandbits(rng.randint(1, bits))
    edges = (0, 1, -1, top, top - 1, rng.randrange(bits), small, -small, *[rng.getrandbits(bits)] * 3)
    return rng.choice(edges) % (2 * top)


def arguments(given: api.Input, rng: random.Random) -> dict[str, int]:
    """A pointer is aligned, and far from any other."""
    listed = given.function.parameters if given.function else ()
    pointers = {name for each in listed if re.match(r"(<\d+ x )?ptr\b", each.text) for name in each.args}
    found = {}
    for number, node in enumerate(node for node in given.dag.nodes if node.op == "arg"):
        type = spelled_type(node.types[0])
        count = type.vector_length or 1
        bits = type.bits // count
        values = [_element(rng, bits, type.kind == "float") for _ in range(count)]
        if node.id in pointers:
            values = [(number * count + index + 1) * 4096 for index in range(count)]
        found[node.id] = sum(value << bits * index for index, value in enumerate(values))
    return found


def differences(
    patterns: api.Patterns, selected: api.Selected, seed: int, runs: int
) -> tuple[list[str], int]:
    """Where the code does what the given DAG doesn't allow, and in how many runs the DAG was defined."""
    rng, defined = random.Random(seed), 0
    given = api.Input(selected.given.dag, selected.mcpu, (), selected.wave_size, selected.given.function)
    for _ in range(runs):
        values, salt = arguments(given, rng), rng.getrandbits(32)

        def fill(space: int, address: int, salt: int = salt) -> int:
            return zlib.crc32(address.to_bytes(9), salt + space) & 255

        wanted = patterns.evaluate(given, values, fill=fill)
        if not wanted.undefined:
            defined += 1
            if found := wanted.differences(patterns.evaluate(selected, values, fill=fill)):
                return [f"{each}, on { ({k: hex(v) for k, v in values.items()}) }" for each in found], defined
    return [], defined
