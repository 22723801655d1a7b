"""Infers the types that a TableGen dag leaves out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from patsel.dag.vocabulary import CONSTRAINT_KINDS, DagType, Signature
from patsel.diagnostics import InputError, Span

# For an opcode, the types at each of its uses in the rules' sources: results first, then operands.
Usage: TypeAlias = Callable[[str], Iterable[Sequence[str]]]


@dataclass(eq=False)
class UntypedNode:
    """A node whose types may still be open. With no signature, it is an input, a literal or a symbol."""

    label: str
    span: Span
    results: list[list[DagType]]  # For each result, the types that it may have.
    signature: Signature | None = None
    operands: list["UntypedNode"] = field(default_factory=list)
    value: int | float | None = None
    name: str = ""
    is_symbol: bool = False
    flags: tuple[str, ...] = ()
    mem: dict[str, Any] = field(default_factory=dict)

    @property
    def slots(self) -> list[list[DagType]]:
        """The possible types of the results and then the operands, as constraints number them."""
        return [*self.results, *(operand.results[0] for operand in self.operands)]


def _listed(types: Sequence[DagType]) -> str:
    return " or ".join(each.name for each in types) if len(types) < 4 else "of its possible types"


def restrict(pending: UntypedNode, allowed: Sequence[DagType], span: Span) -> None:
    remaining = [each for each in pending.results[0] if each in allowed]
    if not remaining:
        had = f"is {_listed(pending.results[0])}, and " * (len(pending.results[0]) < 4)
        raise InputError(f"{pending.label} {had}can't be {_listed(allowed)}", span)
    pending.results[0][:] = remaining


def _narrow(pending: UntypedNode) -> bool:
    """Drops the types that the node's constraints rule out. Returns whether any were dropped."""
    slots, changed = pending.slots, False

    def spell(number: int) -> str:
        what = "the result" if number < len(pending.results) else f"operand {number - len(pending.results)}"
        return what + f" ({slots[number][0].name})" * (len(slots[number]) == 1)

    for kind, first, second, name in pending.signature.constraints if pending.signature else ():
        if max(first, second) >= len(slots):
            continue
        (wording, holds), ones, others = CONSTRAINT_KINDS[kind], slots[first], slots[second]
        if ones is others:
            left = right = [a for a in ones if holds(a, a, name)]
        else:
            left = [a for a in ones if any(holds(a, b, name) for b in others)]
            right = [b for b in others if any(holds(a, b, name) for a in left)]
        if not left:
            requirement = wording.format(type=name, other=spell(second))
            raise InputError(f"in {pending.label}, {spell(first)} {requirement}", pending.span)
        changed |= len(left) < len(ones) or len(right) < len(others)
        ones[:], others[:] = left, right
    return changed


def _follow_rules(pending: UntypedNode, usage: Usage, guess: bool) -> bool:
    """Fixes one type on which all rules for this opcode agree, and returns whether there was one.

    With `guess`, a literal takes the type that those rules use most often.
    """
    slots = pending.slots
    if pending.signature is None or all(len(slot) == 1 for slot in slots):
        return False
    names = [{each.name for each in slot} | {"", "iPTR"} for slot in slots]
    uses = usage(pending.signature.opcode)
    shapes = [each for each in uses if len(each) == len(slots) and all(map(set.__contains__, names, each))]
    owners = [*[pending] * len(pending.results), *pending.operands]
    for number, (slot, owner) in enumerate(zip(slots, owners, strict=True)):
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


def infer_types(nodes: Sequence[UntypedNode], usage: Usage) -> None:
    """Narrows every result to one type, or raises `InputError`. Operands come before their users."""

    def open_values() -> list[UntypedNode]:
        return [pending for pending in nodes if any(len(slot) > 1 for slot in pending.results)]

    while True:
        while sum(map(_narrow, [*nodes, *reversed(nodes)])):
            pass
        if any(_follow_rules(pending, usage, guess=False) for pending in nodes):
            continue
        # A guess mustn't decide the type of anything but literals.
        unsettled = [pending for pending in open_values() if pending.value is None]
        if unsettled or not any(_follow_rules(pending, usage, guess=True) for pending in nodes):
            break
    for pending in unsettled or open_values():
        is_input = pending.signature is None and pending.value is None
        example = f"i32:${pending.name}" if is_input else "(i32 ...)"
        raise InputError(f"can't tell the type of {pending.label}; give it, as in `{example}`", pending.span)
