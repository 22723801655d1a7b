"""What a target's C++ adds to selection, as data that the prover checks and the matchers run."""

import functools
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from patsel.cxx.environment import Environment
from patsel.cxx.facts import Translation
from patsel.dag.model import FloatMode, ModeAnswer
from patsel.dag.sources import Move, SourceOperand
from patsel.diagnostics import Span
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Instruction, Tree
from patsel.rules.walk import Path
from patsel.semantics.isd.commutative import COMMUTATIVE
from patsel.semantics.uniformity import Lanes
from patsel.terms import TRUE, Term


@dataclass(frozen=True)
class Physical:
    """A physical register, a register class or a subregister index as an operand."""

    name: str


@dataclass(frozen=True)
class Build:
    """An instruction that C++ builds, and no pattern. As an operand it stands for its first result."""

    instruction: Instruction
    operands: tuple["Output", ...]


# A matched value by its name, an immediate as a term over facts, a register, or a new instruction.
Output: TypeAlias = str | Term | Physical | Build


@dataclass(frozen=True)
class Alternative:
    """One shape that a ComplexPattern's function accepts. Paths in facts start at `source`'s root."""

    name: str
    source: Tree  # Has no guard calls. A node with no types matches at any type.
    outputs: tuple[Output, ...]
    guard: Term = TRUE


@dataclass(frozen=True)
class Bridge:
    """The instructions that move a value into and out of a flag register, which a plain copy can't reach."""

    register: str
    read: Build  # Turns the flag into an ordinary value.
    write: Build  # Sets the flag from the value named "value".
    guard: Term = TRUE  # Over subtarget facts. The first bridge whose guard holds is used.


@dataclass(frozen=True)
class Peepholes:
    """What a matcher needs to fold constants and to emit equal instructions once."""

    # Physical registers that overlap no others, and that nearly every instruction may read, such as a mode.
    ambient: frozenset[str] = frozenset()
    moves: Mapping[str, Move] = field(default_factory=dict)  # By instruction.
    sources: Callable[[Instruction], tuple[SourceOperand, ...]] = lambda instruction: ()


def precondition(statement: str, path: Path, holds: Term) -> Condition:
    """An implicit guard on the node at `path`. The paths of facts in `holds` start at the source's root."""
    return Condition(statement, Span("", 0), "guard", path, Translation(holds, assumptions=(statement,)))


@dataclass(frozen=True, eq=False)
class Selection:
    """All that a matcher needs besides the rules."""

    environment: Environment = field(default_factory=Environment)
    # For each `--mcpu`, its value of each `Ask.SUBTARGET` fact. All processors have the same facts.
    processors: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    default_processor: str = ""
    wave_sizes: Mapping[str, tuple[int, ...]] = field(
        default_factory=dict
    )  # By processor, its usual one first.
    wave_answers: Mapping[int, Mapping[str, int]] = field(
        default_factory=dict
    )  # The facts that a size fixes.
    # By the ComplexPattern's name and the type that it matches. The first alternative that fits wins.
    # None if only a host's callback can match.
    alternatives: Callable[[str, str], tuple[Alternative, ...] | None] = lambda name, type: None
    bridges: tuple[Bridge, ...] = ()
    # Opcodes whose value is divergent, or uniform, whatever their operands are.
    always_divergent: frozenset[str] = frozenset()
    always_uniform: frozenset[str] = frozenset()
    # Address spaces in which lanes may read different values at one address.
    divergent_spaces: frozenset[int] = frozenset()
    settings: Mapping[str, Mapping[int, int]] = field(default_factory=dict)  # See `Tables.settings`.
    lanes: Lanes | None = None
    modes: tuple[ModeAnswer, ...] = ()  # How float modes change the facts. `processors` has the default's.
    # Each yields the implicit guards of an entry, made by `precondition`.
    preconditions: tuple[Callable[[Entry], Iterable[Condition]], ...] = ()
    # Implicit guards that only matchers test. A proof gets the same facts from another source.
    safeguards: tuple[Callable[[Entry], Iterable[Condition]], ...] = ()
    # The opcodes whose built-in meanings commute. A file's `SDNPCommutative` alone proves nothing.
    commutative: frozenset[str] = COMMUTATIVE
    peepholes: Peepholes | None = field(default_factory=Peepholes)

    def preconditions_of(self, entry: Entry) -> list[Condition]:
        """The implicit guards that the entry's proof assumes, and that a matcher therefore tests."""
        return [condition for find in self.preconditions for condition in find(entry)]

    def tests_of(self, entry: Entry) -> list[Condition]:
        """All the implicit guards that a matcher tests for the entry, except those on uniformity."""
        return [each for find in (*self.preconditions, *self.safeguards) for each in find(entry)]

    def facts(self, processor: str, wave_size: int | None = None) -> Mapping[str, int]:
        """The processor's facts, by default in its usual wave size."""
        usual = self.processors.get(processor, {})
        return usual if wave_size is None else {**usual, **self.wave_answers[wave_size]}

    def answers(self, processor: str, mode: FloatMode, wave_size: int | None = None) -> dict[str, int]:
        return {**self.facts(processor, wave_size), **mode.answers(self.modes)}

    def as_written(self) -> "Selection":
        """A copy for a matcher like LLVM's, which tests and emits only what the rules say."""
        return replace(
            self, lanes=None, preconditions=(), safeguards=(), commutative=frozenset(), peepholes=None
        )

    def without(self, unusable: Collection[tuple[str, str]]) -> "Selection":
        """A copy without these alternatives, each given as (ComplexPattern name, alternative name)."""

        @functools.cache
        def usable(name: str, type: str) -> tuple[Alternative, ...] | None:
            found = self.alternatives(name, type)
            return found and tuple(each for each in found if (name, each.name) not in unusable)

        return replace(self, alternatives=usable)
