"""What an operation across lanes yields in a scenario that can occur, so that a refutation is a real one.

A proof needs equal operands. A counterexample needs more: that the values differ in such a scenario.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from patsel.semantics.context import Context
from patsel.terms import FALSE, TRUE, Op, Term, any_of, ite, postorder, variables

Operands: TypeAlias = Mapping[str, Term]

_COPIES = (Op.VAR, Op.EXTRACT, Op.CONCAT)


def _differ(ours: Sequence[Term], theirs: Sequence[Term]) -> Term:
    if [term.width for term in ours] != [term.width for term in theirs]:
        return TRUE
    return any_of(a.ne(b) for a, b in zip(ours, theirs, strict=True))


@dataclass(frozen=True)
class Scenario:
    # Of the operands that aren't moved, the parts that are known to matter.
    essence: Callable[[Operands], Sequence[Term]] = lambda operands: [*operands.values()]
    # For a move of `src0`: the operand that a lane may get in its place, and when each can be the result.
    fallback: str = ""
    falls_back: Callable[[Operands], Term] = lambda _: TRUE
    moves: Callable[[Operands], Term] = lambda _: TRUE

    def value(
        self, context: Context, name: str, source: Operands, ours: Operands, answer: Term, moved: bool
    ) -> Term:
        """Of one side. `answer` is what the source's operation yields, where that may be anything."""
        data = {"src0", self.fallback} if moved else set()
        controls = [{key: side[key] for key in side if key not in data} for side in (source, ours)]
        value = self._moved(context, name, source, ours, answer) if moved else answer
        differ = _differ(*([*side.values()] for side in controls))
        if differ is FALSE:
            return value
        # Every lane holds the same constant, whichever is read.
        varies = not moved or variables(*(source[key] for key in data if key))
        matters = _differ(*map(self.essence, controls)) if varies else FALSE
        other = context.new_input(f"{name} with the result's operands", answer.width)
        return ite(differ, ite(matters, other, _unknown(context, name, answer.width)), value)

    def _moved(self, context: Context, name: str, source: Operands, ours: Operands, answer: Term) -> Term:
        picked = context.shared_input(f"{name} yields (1 the old value, 2 another lane's)", 2)
        value, moves = ours["src0"], self.moves(ours)
        if self.fallback:
            value = ite(~moves | (picked.eq(1) & self.falls_back(ours)), ours[self.fallback], value)
        # A computed value may have bits that no lane sets. A copied one may be anything in another lane.
        if all(part.op in _COPIES for part in postorder([source["src0"]])):
            if (differs := source["src0"].ne(ours["src0"])) is not FALSE:
                answer = ite(differs, _unknown(context, name, answer.width), answer)
            value = ite(picked.eq(2) & moves, answer, value)
        return value


def reason(name: str) -> str:
    return f"whether the operands of {name} that differ matter"


def _unknown(context: Context, name: str, width: int) -> Term:
    return context.new_opaque(name, width, reason(name))
