"""What executing a ComplexPattern's function finds. It is plain data, so that it can be cached."""

from typing import Any

import msgspec
from msgspec import Struct

from patsel.cxx.facts import Site
from patsel.rules.model import Tree
from patsel.terms import FALSE, TRUE, Term
from patsel.terms.program import Packed, pack, unpack

# A larger form is tried at a sample of its types, and a matcher leaves it out: there are thousands of them.
ALL_TYPES_UP_TO = 3
# A search ends once its runs have taken this many steps in all. Unlike seconds, that is repeatable.
MAX_STEPS = 600_000
PREVIEW_STEPS = 40_000
OTHER_USER = ("", -1)  # Among the users of a pattern, one that is no access to memory.
SHIFTS = ("ISD::SHL", "ISD::SRL", "ISD::SRA")


class Form(Struct, frozen=True, array_like=True):
    """The paths that accept one typed shape and give the same outputs."""

    source: Tree
    # Each is a name of the source, a register, an instruction (whose `value` says which of its results), a
    # literal, or a transform, whose `value` is an index into `immediates`.
    outputs: tuple[Tree, ...]
    immediates: tuple[Term, ...]
    made: tuple[Tree, ...]  # The generic nodes that the C++ makes. Facts reach them through `MADE`.
    guard: Term
    defined: Term = TRUE  # The C++ has no undefined behaviour.
    # The guard with the tests of opcodes that the shape doesn't show. A matcher needs those, and no proof.
    matches: Term = TRUE
    branches: tuple[Site, ...] = ()  # Those that it takes, and that not every form does.
    # The DAG as the C++ saw it: each node's `op` is its opcode, and its names are its own and its mask.
    seen: Tree | None = None
    size: int = 0  # As `Exploration.bound` counts it.
    in_mir: bool = False  # GlobalISel's C++ has it.
    misbuilt: str = ""  # Why LLVM can't emit its outputs, whatever their values are.
    copies: Term = FALSE  # Where an output is a `COPY` that the C++ builds.


class Stop(Struct, frozen=True, array_like=True):
    """A path that gives no answer: the C++ crashes, or patsel can't read it."""

    site: Site
    reason: str
    crashes: bool
    source: Tree
    seen: tuple[Tree, ...] = ()  # The first DAGs on which it happens, as in `Form.seen`.
    where: Term = TRUE  # The values for which it does. That may be for none, on the real processors.


class Exploration(Struct, frozen=True, array_like=True):
    site: Site  # The function's.
    forms: tuple[Form, ...] = ()
    stops: tuple[Stop, ...] = ()
    assumptions: tuple[str, ...] = ()
    bound: int | None = None  # Every DAG up to this size was tried. None if every DAG was.
    unread: tuple[str, ...] = ()  # The functions that were taken on trust, or in which a path was lost.
    # Code that no path reached, although a DAG that wasn't tried may: its function, and its words.
    unreached: tuple[tuple[str, tuple[str, ...]], ...] = ()
    entered: tuple[str, ...] = ()  # The functions that some path called.
    excluded: tuple[Stop, ...] = ()  # The crashes that only the rules can prevent. Each is an assumption.
    undefined: tuple[Stop, ...] = ()  # A path that returns false, and may have undefined behaviour.
    untaken: tuple[tuple[str, str], ...] = ()  # Each `if` that never held: its function, and its text.

    @property
    def gaps(self) -> list[Stop]:
        return [stop for stop in self.stops if not stop.crashes]


def encode(exploration: Exploration) -> bytes:
    numbers: dict[Term, int] = {}
    data = msgspec.msgpack.encode(exploration, enc_hook=lambda term: numbers.setdefault(term, len(numbers)))
    return msgspec.msgpack.encode((pack([*numbers]), msgspec.Raw(data)))


def decode(stored: bytes) -> Exploration:
    packed, data = msgspec.msgpack.decode(stored, type=tuple[Packed, msgspec.Raw])
    terms = unpack(packed)

    def term(_: type, number: Any) -> Term:
        found: Term = terms[number]
        return found

    return msgspec.msgpack.decode(data, type=Exploration, dec_hook=term)
