"""What a target's C++ adds to selection, as data that the prover checks and the matchers run."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from patsel.cxx.environment import Environment
from patsel.rules.model import Instruction, Tree
from patsel.terms import TRUE, Term


@dataclass(frozen=True)
class Physical:
    """A physical register as an operand."""

    name: str


@dataclass(frozen=True)
class Build:
    """An instruction that no pattern wrote. It stands for its first result."""

    instruction: Instruction
    operands: tuple["Output", ...]


# A matched value by its name, an immediate as a term over facts, a register, or a new instruction.
Output: TypeAlias = str | Term | Physical | Build


@dataclass(frozen=True)
class Alternative:
    """One shape that a ComplexPattern's function accepts. Paths in facts start at `source`'s root."""

    name: str
    source: Tree  # With no guard calls. A node with no types matches at any type.
    outputs: tuple[Output, ...]
    guard: Term = TRUE


@dataclass(frozen=True)
class Bridge:
    """How a value gets into and out of a flag register, which a plain copy can't reach."""

    register: str
    read: Build  # Turns the flag into an ordinary value.
    write: Build  # Sets the flag from the value named "value".
    guard: Term = TRUE  # Over subtarget facts. The first bridge whose guard holds is used.


@dataclass(frozen=True, eq=False)
class Selection:
    """All that a matcher needs besides the rules."""

    environment: Environment = field(default_factory=Environment)
    # For each `--mcpu`, its answers to `Ask.SUBTARGET` by detail. All answer the same questions.
    processors: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    default_processor: str = ""
    # By the ComplexPattern's name and the type that it matches. The first alternative that fits wins.
    alternatives: Mapping[tuple[str, str], tuple[Alternative, ...]] = field(default_factory=dict)
    bridges: tuple[Bridge, ...] = ()
    # Opcodes whose value is divergent, or uniform, whatever their operands are.
    always_divergent: frozenset[str] = frozenset()
    always_uniform: frozenset[str] = frozenset()
    # Address spaces in which lanes may read different values at one address.
    divergent_spaces: frozenset[int] = frozenset()

    def without(self, unusable: Collection[tuple[str, str]]) -> "Selection":
        """Leave out alternatives, each given by its ComplexPattern's name and its own."""
        kept = {
            key: tuple(each for each in alternatives if (key[0], each.name) not in unusable)
            for key, alternatives in self.alternatives.items()
        }
        return replace(self, alternatives=kept)
