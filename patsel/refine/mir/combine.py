"""Proves a `GICombineRule`: at each typing of each permutation, the apply refines the match."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from patsel.refine.mir.case import Judgement, MirCase, Proof, prove_cases
from patsel.refine.mir.combine_case import CombineCase
from patsel.refine.mir.combine_types import CombineTypes
from patsel.refine.verdict import Status
from patsel.rules.mir import Combine
from patsel.semantics.context import Machine
from patsel.semantics.gisel.signature import size
from patsel.semantics.gisel.typings import Typing
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported

NOT_CLEARS = "`(MIFlags (not F))` removes a flag that the root has, as documented but not as LLVM runs it"
_ONE_VALUE = "a combine's input may be poison, but is `undef` only where the match has a G_FREEZE"
_MOST_CASES = 5000


def prove_combine(target: Target, combine: Combine, machines: Sequence[Machine]) -> Proof:
    """A combine that is right as documented, but not as executed, is proved with the assumption `NOT_CLEARS`.

    LLVM documents that an apply can remove a flag, but its executor then adds the root's flags once more.
    """
    as_executed = yield from _prove(target, combine, machines, not_clears=False)
    clears = any(each.not_flags for permutation in combine.permutations for each in permutation.apply)
    if clears and as_executed.status is Status.REFUTED:
        documented = yield from _prove(target, combine, machines, not_clears=True)
        if documented.status is Status.PROVED:
            return documented._replace(assumptions=(*documented.assumptions, NOT_CLEARS))
    return as_executed


def _prove(target: Target, combine: Combine, machines: Sequence[Machine], not_clears: bool) -> Proof:
    if combine.unreadable:
        return Judgement(Status.UNSUPPORTED, f"its patterns can't be read: {combine.unreadable}")
    try:
        every = [CombineTypes(target, each) for each in combine.permutations]
        tried = [*islice(((types, each) for types in every for each in types.of_match()), _MOST_CASES + 1)]
        if len(tried) > _MOST_CASES:
            raise Unsupported("its match", f"has more than {_MOST_CASES:,} typings in all its permutations")
    except Unsupported as missing:
        return Judgement(Status.UNSUPPORTED, str(missing), missing=missing.subject)

    def build(types: CombineTypes, typing: Typing, machine: Machine) -> MirCase | None:
        return CombineCase(target, machine, types, typing, not_clears).built()

    found = yield from prove_cases((partial(build, *each) for each in tried), machines, may_be_vacuous=True)
    if found.counterexample and found.counterexample.machine and combine.has_predicates:
        reason = (
            f"couldn't prove: it fails on {found.counterexample.machine}, unless its predicates rule that out"
        )
        return Judgement(Status.UNKNOWN, reason, found.assumptions)
    if found.status is Status.VACUOUS and combine.variadic_bound:
        reason = f"couldn't prove: it matches nothing with up to {combine.variadic_bound} variadic operands"
        return Judgement(Status.UNKNOWN, reason)
    if found.status not in (Status.PROVED, Status.TRUSTED):
        return found
    return found._replace(assumptions=(*found.assumptions, *_limits(combine, tried)))


def _limits(combine: Combine, tried: Sequence[tuple[CombineTypes, Typing]]) -> Iterator[str]:
    yield _ONE_VALUE
    open_types = [typing[name] for types, typing in tried for name in types.untyped]
    if open_types:
        *most, last = map(str, sorted({size(type) for type in open_types}))
        widths = " and ".join(filter(None, [", ".join(most), last]))
        vector = " and on a vector" * any(type.vector_length for type in open_types)
        yield f"an untyped combine is tried only at {widths} bit{'s' * (widths != '1')}{vector}"
    for opcode in sorted({opcode for types, _ in tried for opcode in types.at_usual_types}):
        yield f"an untyped {opcode} is tried only at its usual types"
    if combine.variadic_bound:
        yield f"a `GIVariadic` is tried with up to {combine.variadic_bound} operands"
