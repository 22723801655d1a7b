"""Seeded programs in the example's language. Each function takes `a`, `b`, `c` and the pointer `p`."""

from tests.examples.rv32.language import BINARY, LOADS, MASK, STORES, UNARY

BASE, SIZE = 0x40000000, 0x4000
MIDDLE = BASE + SIZE // 2
PARAMETERS = ("a", "b", "c", "p")
# Constants near the limits of each immediate field and of 32-bit integers.
EDGES = (0, 1, -1, 2, 31, 32, 33, 0x80, 2047, 2048, 2049, -2047, -2048, -2049, 4096, 0xFFFF, 0x10000)
EDGES += (0xFF0100, 0x7FFFF7FF, 0x7FFFF800, 0x7FFFFFFF, 0x80000000, 0xFFFFF000)
OFFSETS = (0, 1, 2, 3, 4, -1, -4, 2044, 2047, 2048, 2049, -2047, -2048, -2049, 4096, -4097)


def value(chance):
    return (chance.choice(EDGES) if chance.random() < 0.5 else chance.getrandbits(32)) & MASK


def _functions(prefix, bodies):
    return [("def", f"{prefix}{number}", PARAMETERS, body) for number, body in enumerate(bodies)]


def single_operators():
    return _functions("f", [(op, "a", "b") for op in BINARY] + [(op, "a") for op in UNARY])


def edge_constants():
    """Each operator with each constant, each way to write an address, and the shapes that rules fold."""
    bodies = [*EDGES, *((op, "a", constant) for op in BINARY for constant in EDGES)]
    addresses = [
        "p",
        *((op, "p", k) for op in ("add", "sub") for k in OFFSETS),
        *(MIDDLE + k for k in OFFSETS),
    ]
    addresses += [("add", k, "p") for k in OFFSETS]
    bodies += [(op, address) for op in LOADS for address in addresses]
    bodies += [(op, address, "a") for op in STORES for address in addresses]
    bodies += [(op, "a", ("xor", "b", -1)) for op in ("and", "or")] + [("xor", ("xor", "a", "b"), -1)]
    bodies += [("select", "a", "b", "c"), ("select", ("lt", "a", "b"), "b", "c")]
    return _functions("f", bodies)


def crowded():
    """Return a program with more live values than the registers hold, or than a 12-bit offset reaches."""
    names = [f"v{number}" for number in range(300)]
    body = ("call", "f0", "a", "b", "c", "p")
    for start in range(0, len(names), 50):
        total = names[start]
        for name in names[start + 1 : start + 50]:
            total = ("xor", ("rotl", total, 1), name)
        body = ("add", body, total)
    for number, name in enumerate(names):
        body = ("let", name, ("mul", ("load32", ("add", "p", number)), "a"), body)
    return _functions("f", [("sub", "a", "b"), body])


def random_functions(chance, count):
    def address(depth, names):
        offset = chance.choice(OFFSETS)
        indexed = ("add", "p", ("and", tree(depth - 1, names), 15))
        base = chance.choice(["p", "p", indexed])
        return chance.choice([base, ("add", base, offset), ("sub", base, offset), MIDDLE + offset])

    def tree(depth, names):
        def some(number):
            return [tree(depth - chance.choice((1, 1, 2)), names) for _ in range(number)]

        if depth <= 0:
            return chance.choice(names) if chance.random() < 0.7 else value(chance)
        kinds = {"binary": 12, "unary": 3, "select": 1, "if": 1, "let": 2, "load": 3, "store": 2, "call": 1}
        match chance.choices(list(kinds), list(kinds.values()))[0]:
            case "unary":
                return (chance.choice(list(UNARY)), *some(1))
            case "select" | "if" as head:
                return (head, chance.choice([some(1)[0], ("ltu", *some(2))]), *some(2))
            case "let":
                name = f"v{len(names)}"
                return ("let", name, *some(1), tree(depth - 1, [*names, name, name]))
            case "load":
                return (chance.choice(list(LOADS)), address(depth, names))
            case "store":
                return (chance.choice(list(STORES)), address(depth, names), *some(1))
            case "call" if bodies:
                return ("call", f"f{chance.randrange(min(len(bodies), 5))}", *some(3), "p")
        return (chance.choice(list(BINARY)), *some(2))

    bodies = []
    while len(bodies) < count:
        bodies.append(tree(chance.randint(2, 6), ["a", "b", "c"]))
    return _functions("f", bodies)
