"""Settles the types that a written dag leaves out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from patsel.dag.vocabulary import DEMANDS, Signature, Type
from patsel.diagnostics import InputError, Span

# For an opcode, the types that each rule has there: results first, then operands.
Usage: TypeAlias = Callable[[str], Iterable[Sequence[str]]]


@dataclass(eq=False)
class Draft:
    """A node whose types may still be open. With no signature, it is an input, a literal or a symbol."""

    label: str
    span: Span
    results: list[list[Type]]  # For each, the types that it may have.
    signature: Signature | None = None
    operands: list["Draft"] = field(default_factory=list)
    value: int | float | None = None
    name: str = ""
    is_symbol: bool = False
    flags: tuple[str, ...] = ()
    mem: dict[str, Any] = field(default_factory=dict)

    @property
    def slots(self) -> list[list[Type]]:
        """Numbered as constraints number them."""
        return [*self.results, *(operand.results[0] for operand in self.operands)]


def _listed(types: Sequence[Type]) -> str:
    return " or ".join(each.name for each in types) if len(types) < 4 else "of its possible types"


def restrict(draft: Draft, allowed: Sequence[Type], span: Span) -> None:
    kept = [each for each in draft.results[0] if each in allowed]
    if not kept:
        had = f"is {_listed(draft.results[0])}, and " * (len(draft.results[0]) < 4)
        raise InputError(f"{draft.label} {had}can't be {_listed(allowed)}", span)
    draft.results[0][:] = kept


def _narrow(draft: Draft) -> bool:
    """Drops the types that the node's constraints rule out. Says whether there were any."""
    slots, changed = draft.slots, False

    def spell(number: int) -> str:
        what = "the result" if number < len(draft.results) else f"operand {number - len(draft.results)}"
        return what + f" ({slots[number][0].name})" * (len(slots[number]) == 1)

    for kind, first, second, name in draft.signature.constraints if draft.signature else ():
        if max(first, second) >= len(slots):
            continue
        (wording, holds), ones, others = DEMANDS[kind], slots[first], slots[second]
        if ones is others:
            left = right = [a for a in ones if holds(a, a, name)]
        else:
            left = [a for a in ones if any(holds(a, b, name) for b in others)]
            right = [b for b in others if any(holds(a, b, name) for a in left)]
        if not left:
            demand = wording.format(type=name, other=spell(second))
            raise InputError(f"in {draft.label}, {spell(first)} {demand}", draft.span)
        changed |= len(left) < len(ones) or len(right) < len(others)
        ones[:], others[:] = left, right
    return changed


def _follow_rules(draft: Draft, usage: Usage, guess: bool) -> bool:
    """Settles a type on which the rules for this node agree, or with `guess` a literal's commonest."""
    slots = draft.slots
    if draft.signature is None or all(len(slot) == 1 for slot in slots):
        return False
    names = [{each.name for each in slot} | {"", "iPTR"} for slot in slots]
    shapes = [
        s
        for s in usage(draft.signature.opcode)
        if len(s) == len(slots) and all(map(set.__contains__, names, s))
    ]
    for number, (slot, owner) in enumerate(
        zip(slots, [*[draft] * len(draft.results), *draft.operands], strict=True)
    ):
        if len(slot) > 1:
            used = Counter(shape[number] for shape in shapes)
            if guess and owner.value is not None:
                wanted = [*(name for name, _ in used.most_common()), "i32", "f32"]
            else:
                wanted = [*used] if len(used) == 1 else []
            if chosen := [each for name in wanted for each in slot if each.name == name]:
                slot[:] = chosen[:1]
                return True
    return False


def settle(drafts: Sequence[Draft], usage: Usage) -> None:
    """`drafts` has operands before their users."""

    def open_values() -> list[Draft]:
        return [draft for draft in drafts if any(len(slot) > 1 for slot in draft.results)]

    while True:
        while sum(map(_narrow, [*drafts, *reversed(drafts)])):
            pass
        if any(_follow_rules(draft, usage, guess=False) for draft in drafts):
            continue
        # A guess mustn't decide the type of anything but literals.
        unsettled = [draft for draft in open_values() if draft.value is None]
        if unsettled or not any(_follow_rules(draft, usage, guess=True) for draft in drafts):
            break
    for draft in unsettled or open_values():
        is_input = draft.signature is None and draft.value is None
        example = f"i32:${draft.name}" if is_input else "(i32 ...)"
        raise InputError(f"can't tell the type of {draft.label}; give it, as in `{example}`", draft.span)
