"""Taint tracking: finds inputs on which a term ignores some unknowns, so that no quantifier is needed."""

from collections.abc import Collection

from patsel.terms import FALSE, TRUE, Op, Term, any_of, ite, postorder, substitute


def true_regardless(root: Term, unknowns: Collection[Term]) -> Term:
    """A term without `unknowns`, which is true only where `root` is true for all their values."""
    tainted: dict[Term, Term] = {}
    for term in postorder([root]):
        taints = [tainted[arg] for arg in term.args]
        if term.op is Op.ITE:
            taint = taints[0] | ite(term.args[0], taints[1], taints[2])
        elif term.op in (Op.AND, Op.OR):
            # An untainted operand decides the result if it is 0 in an AND, or all ones in an OR.
            pairs = zip(term.args, taints, strict=True)
            decisive = 0 if term.op is Op.AND else -1
            taint = any_of(taints) & ~any_of(~own & arg.eq(decisive) for arg, own in pairs)
        else:
            taint = TRUE if term in unknowns else any_of(taints) if taints else FALSE
        tainted[term] = taint
    return substitute(root & ~tainted[root], {unknown: unknown.like(0) for unknown in unknowns})
