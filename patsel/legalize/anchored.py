"""Memory in which the pieces of an access are at constant distances from one place.

Comparing their bytes then needs no solver, which only has to show that each piece is where it was put.
"""

from dataclasses import dataclass, field

from patsel.semantics.effects import Effects, Place
from patsel.terms import FALSE, Term, evaluate, mask, signed, variables


@dataclass
class Anchor:
    place: Place | None = None  # That of the first access.
    is_missed: Term = FALSE  # Whether an access isn't at the distance that was taken for it.

    def moved(self, place: Place) -> Place:
        if self.place is None:
            self.place = place
        distance = place.address - self.place.address
        guess = evaluate(distance, {each.name: 1 << 16 & mask(each.width) for each in variables(distance)})
        found = self.place.after(signed(guess & mask(32), 32))
        self.is_missed |= ~place.eq(found)
        return found


@dataclass
class AnchoredEffects(Effects):
    anchor: Anchor = field(default_factory=Anchor)

    def load(self, place: Place, size: int, atomic: bool = False) -> Term:
        return super().load(self.anchor.moved(place), size, atomic)

    def store(self, place: Place, data: Term, poison: Term | None = None, atomic: bool = False) -> None:
        super().store(self.anchor.moved(place), data, poison, atomic)
