"""Seeded random integer terms of every kind, built with no simplification."""

from patsel.terms import Op, const, mask, var
from patsel.terms.ops import FLOAT_OPS
from patsel.terms.term import intern

WIDTHS = (1, 2, 3, 8, 16, 24, 32, 33, 64)
_INTEGER = [op for op in Op if op not in (Op.CONST, Op.VAR, *FLOAT_OPS)]
_UNARY = (Op.NOT, Op.POPCOUNT, Op.CLZ, Op.CTZ, Op.REVERSE)
_COMPARES = (Op.EQ, Op.ULT, Op.SLT)


def edge_value(rng, width):
    top = 1 << (width - 1)
    edges = [0, 1, -1, top, top - 1, width, width - 1, 1 << rng.randrange(width), rng.getrandbits(width)]
    return rng.choice(edges) & mask(width)


def random_term(rng, width, depth, pool=None):
    """Return a random term. It often reuses a subterm from `pool`, which is what makes rewrites apply."""
    pool = [] if pool is None else pool
    reusable = [term for term in pool if term.width == width]
    if reusable and rng.random() < 0.25:
        return rng.choice(reusable)
    if depth == 0 or rng.random() < 0.1:
        named = var(f"{rng.choice('ab')}{width}", width)
        return const(edge_value(rng, width), width) if rng.random() < 0.5 else named
    pool.append(_operation(rng, width, lambda bits: random_term(rng, bits, depth - 1, pool)))
    return pool[-1]


def _operation(rng, width, operand):
    op = rng.choice(_INTEGER + [*_COMPARES] * 4 * (width == 1))
    if op in _COMPARES:
        bits = rng.choice(WIDTHS)
        compare = intern(op, 1, (operand(bits), operand(bits)))
        return compare if width == 1 else intern(Op.ZEXT, width, (compare,))
    if op is Op.ITE:
        return intern(op, width, (operand(1), operand(width), operand(width)))
    if op is Op.EXTRACT:
        bits = rng.choice([bits for bits in WIDTHS if bits >= width])
        return intern(op, width, (operand(bits),), rng.randint(0, bits - width))
    if op in (Op.CONCAT, Op.ZEXT, Op.SEXT):
        if width == 1:
            return operand(1)
        low = rng.choice([bits for bits in WIDTHS if bits < width])
        return intern(op, width, (operand(width - low), operand(low)) if op is Op.CONCAT else (operand(low),))
    return intern(op, width, tuple(operand(width) for _ in range(1 if op in _UNARY else 2)))
