"""Over-approximations of a formula that are easier to solve. If one is unsat, so is the formula."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations, permutations

from patsel.terms import TRUE, Op, Term, all_of, any_of, floats, identities, ite, postorder, substitute, var
from patsel.terms.ieee import Format
from patsel.terms.ops import DIVISIONS, FLOAT_OPS, FloatParams
from patsel.terms.term import make

_PRODUCTS = frozenset({Op.MUL, Op.UDIV, Op.UREM})
_MOST_PRODUCTS = 16
_FEW_ADDERS = 4  # Bit-blasting finishes a product by a constant with so few bits set.
COSTLY = frozenset({Op.FADD, Op.FMUL, Op.FDIV, Op.FMA, Op.FSQRT, Op.FSCALE})


def abstractions(term: Term) -> Iterator[Term]:
    """The term with all float operations uninterpreted, and then with only the costly ones."""
    parts = postorder([term])
    present = {part.op for part in parts} & FLOAT_OPS
    if Op.FSCALE in present:
        term &= all_of(identities.product_is_scale(part) for part in parts if part.op is Op.FMUL)
    if Op.FCONVERT in present:
        circuits = [part for part in parts if part.op in identities.ROUND_TWICE_ALIKE]
        term &= all_of(identities.rounds_twice(a, b) for a, b in permutations(circuits[:_MOST_PRODUCTS], 2))
    fused = [part for part in parts if part.op is Op.FMA][:_MOST_PRODUCTS]
    term &= all_of(identities.negates_alike(a, b) for a, b in combinations(fused, 2))
    signed = [part for part in parts if part.op in (Op.FMUL, Op.FDIV)][:_MOST_PRODUCTS]
    term &= all_of(part.eq(identities.by_magnitudes(part)) for part in signed if len(signed) > 1)
    if present:
        yield uninterpreted(term, present)
    if present & COSTLY and present - COSTLY:
        yield uninterpreted(term, COSTLY)


def without_products(root: Term) -> Term | None:
    """Makes wide products and quotients uninterpreted. Equal low bits of factors give equal low bits."""
    richer = _unsigned(root & _remainders(root))
    root = richer if len(_products(richer)) <= _MOST_PRODUCTS else _unsigned(root)
    if not 0 < len(products := _products(root)) <= _MOST_PRODUCTS:
        return None
    if any(each.op is not Op.MUL for each in products):
        root &= all_of(map(_by_unit, products))
    for ours, theirs in combinations(products, 2):
        if ours.op is not theirs.op:
            continue
        if ours.op is not Op.MUL:
            width = max(ours.width, theirs.width)
            same = _same_operands(
                ours.op, *(tuple(arg.zext(width) for arg in each.args) for each in (ours, theirs))
            )
            root &= (
                ~same
                | ours.args[1].eq(0) & (ours.width != theirs.width)
                | ours.zext(width).eq(theirs.zext(width))
            )
            continue
        width = min(ours.width, theirs.width)
        factors = (tuple(arg.zext(width) for arg in each.args) for each in (ours, theirs))
        root &= ~_same_operands(ours.op, *factors) | ours.zext(width).eq(theirs.zext(width))
        if ours.width != theirs.width:
            root &= _extends(*sorted((ours, theirs), key=lambda product: product.width))
    return substitute(root, {each: var(f"<product {n}>", each.width) for n, each in enumerate(products)})


def has_wide_product(root: Term) -> bool:
    return any(map(_is_wide, postorder([root])))


def _is_wide(term: Term) -> bool:
    by_constant = bool(term.args) and term.args[-1].is_const
    if term.op is Op.MUL:
        is_dense = term.width >= 64 and term.args[1].value.bit_count() > _FEW_ADDERS
        return is_dense if by_constant else term.width >= 32
    return term.op in DIVISIONS and by_constant and term.width > 8


def _products(root: Term) -> list[Term]:
    return [t for t in postorder([root]) if t.op in _PRODUCTS and t.width > 8 and not t.args[1].is_const]


def _by_unit(product: Term) -> Term:
    """A lemma for the divisors that an instruction's meaning may treat apart, to rule out an overflow."""
    a, b = product.args
    if product.op is Op.MUL:
        return all_of(y.ne(-1) | product.eq(-x) for x, y in ((a, b), (b, a)))
    return b.ne(1) | product.eq(a if product.op is Op.UDIV else 0)


def _remainders(root: Term) -> Term:
    """A lemma, where there are quotients and products: `a % b + a / b * b` is `a`."""
    parts = postorder([root])
    present, truth = {part.op for part in parts}, TRUE
    for part in parts if Op.MUL in present and present & {Op.UDIV, Op.SDIV} else ():
        if part.op in (Op.UREM, Op.SREM):
            a, b = part.args
            truth &= (part + (a.udiv(b) if part.op is Op.UREM else a.sdiv(b)) * b).eq(a)
    return truth


def _unsigned(root: Term) -> Term:
    """Writes each signed division as SMT-LIB defines it: by an unsigned one of the magnitudes."""
    new: dict[Term, Term] = {}
    for term in postorder([root]):
        args = tuple(new[arg] for arg in term.args)
        if term.op in (Op.SDIV, Op.SREM):
            a, b = (ite(each.sign, -each, each) for each in args)
            found, sign = (
                (a.udiv(b), args[0].sign ^ args[1].sign) if term.op is Op.SDIV else (a.urem(b), args[0].sign)
            )
            new[term] = ite(sign, -found, found)
        else:
            new[term] = term if args == term.args else make(term.op, term.width, args, term.value)
    return new[root]


def _extends(narrow: Term, wide: Term) -> Term:
    """A lemma: if the factors fit half of `narrow`, it can't overflow, so `wide` is its extension."""
    halves = [arg.zext(narrow.width // 2) for arg in narrow.args]
    return all_of(
        ~_same_operands(Op.MUL, narrow.args, tuple(extend(half, narrow.width) for half in halves))
        | ~_same_operands(Op.MUL, wide.args, tuple(extend(half, wide.width) for half in halves))
        | wide.eq(extend(narrow, wide.width))
        for extend in (Term.zext, Term.sext)
    )


def uninterpreted(root: Term, ops: Collection[Op]) -> Term:
    """Replaces these operations by uninterpreted functions, keeping commutativity and NaN propagation."""
    new: dict[Term, Term] = {}
    applied: dict[tuple[object, ...], list[tuple[tuple[Term, ...], Term]]] = defaultdict(list)
    for index, term in enumerate(postorder([root])):
        args = tuple(new[arg] for arg in term.args)
        if term.op not in ops:
            new[term] = term if args == term.args else make(term.op, term.width, args, term.value)
            continue
        earlier = applied[term.op, term.width, term.value, args[-1].width]
        value = own = var(f"<{term.op} {index}>", term.width)
        for others, theirs in reversed(earlier):
            value = ite(_same_operands(term.op, args, others), theirs, value)
        earlier.append((args, own))
        new[term] = _spread_nan(term, args, value)
    return new[root]


def _same_operands(op: Op, args: tuple[Term, ...], others: tuple[Term, ...]) -> Term:
    orders = [args, (args[1], args[0], *args[2:])] if op in (Op.FADD, Op.FMUL, Op.FMA, Op.MUL) else [args]
    if op in (Op.FMUL, Op.FMA):  # Both factors may change sign.
        orders += [(floats.negate(a), floats.negate(b), *rest) for a, b, *rest in orders]
    return any_of(all_of(a.eq(b) for a, b in zip(order, others, strict=True)) for order in orders)


def _spread_nan(term: Term, args: tuple[Term, ...], value: Term) -> Term:
    if term.op is Op.FFROM_INT:
        return value
    params = FloatParams.of(term.value)
    source = Format(args[0].width, params.source or params.exponent)
    nan = any_of(floats.is_nan(source, a) for a in (args[:1] if term.op is Op.FSCALE else args))
    return ite(nan, term.like(0 if term.op is Op.FTO_INT else Format(term.width, params.exponent).nan), value)
