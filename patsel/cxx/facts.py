"""What a guard or a transform may ask about the DAG, and the terms that it becomes.

A fact is a variable in a term. The prover binds it to anything that could be true of the matched
nodes, and a matcher to what is true of them, so both work from the same term.
"""

import functools
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from msgspec import Struct

from patsel.terms import TRUE, Term, var, variables


class Ask(StrEnum):
    OPCODE = auto()  # Whether the node's opcode is `detail`, as in "ISD::SRL".
    TYPE = auto()  # Whether the value's type is `detail`, as in "i32".
    CONSTANT = auto()  # Whether the node is an `imm` or a `timm`.
    VALUE = auto()  # The bits of an `imm`, `timm` or `fpimm`, zero-extended. 0 for any other node.
    ONE_USE = auto()  # Whether this value is used exactly once. Being a root is a use.
    NO_USE = auto()
    NODE_ONE_USE = auto()  # The same for all of the node's results together, its chain included.
    DIVERGENT = auto()
    FLAG = auto()  # Whether the node has the flag `detail`, as in "nsw".
    KNOWN_ZERO = auto()  # The bits of a scalar that an analysis found to be 0. None lie above its width.
    KNOWN_ONE = auto()
    SIGN_BITS = auto()  # How many top bits of a scalar an analysis found to be equal: at least 1.
    ANALYSIS = auto()  # Whether the target's analysis `detail`, as in "isCanonicalized", holds of the value.
    NEVER_SIGNALLING = auto()  # Whether an analysis found that no element of it is a signalling NaN.
    ADDRESS_SPACE = auto()  # This through INVARIANT are 0 for a node that doesn't access memory.
    ALIGNMENT = auto()  # In bytes.
    MEMORY_SIZE = auto()  # In bytes, rounded up.
    MEMORY_TYPE = auto()  # Whether the type in memory is `detail`.
    EXTENSION = auto()  # An index into `EXTENSIONS`; for a store, 1 if it truncates.
    ORDERING = auto()  # An index into `ORDERINGS`.
    VOLATILE = auto()
    INVARIANT = auto()  # Whether the load reads what memory held when the program started.
    BANK = auto()  # In machine IR, the number of the bank of the value's register, or of the copy `detail`.
    PROPERTY = auto()  # Whether it is `detail`, as in "a pointer" in machine IR. No value depends on that.
    SUBTARGET = auto()  # The value of the subtarget or option query `detail`, as in "hasFMA()".


EXTENSIONS = ("none", "anyext", "sext", "zext")
ORDERINGS = ("none", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")
# By its name in `MachineInstr`, each flag that says something of a value.
MI_FLAGS = {
    "NoSWrap": "nsw",
    "NoUWrap": "nuw",
    "IsExact": "exact",
    "Disjoint": "disjoint",
    "InBounds": "inbounds",
    "NonNeg": "nneg",
    "SameSign": "samesign",
    "FmNoNans": "nnan",
    "FmNoInfs": "ninf",
    "FmNsz": "nsz",
    "FmArcp": "arcp",
    "FmContract": "contract",
    "FmAfn": "afn",
    "FmReassoc": "reassoc",
}

# The `Ask.ANALYSIS` of whether an indexed store adds its offset before it writes. No DAG of patsel's says so.
PRE_INDEXED = "isPreIndexed"

# Starts the `detail` of a question about result 0 of the node, and not about the result that was matched.
OF_FIRST_RESULT = "result 0: "
FIRST_RESULT_IS_MATCHED = "where a guard asks about result 0 of a node, the rule uses that result"
# Starts the `Ask.PROPERTY` of how a test of a node's users comes out.
OF_USERS = "used in the way"

# Starts an assumption about C++ that patsel hasn't executed.
UNCHECKED = "not checked against the C++"

_NUMBERS = {
    Ask.VALUE: 64,
    Ask.KNOWN_ZERO: 64,
    Ask.KNOWN_ONE: 64,
    Ask.SIGN_BITS: 32,
    Ask.ADDRESS_SPACE: 32,
    Ask.ALIGNMENT: 64,
    Ask.MEMORY_SIZE: 64,
    Ask.EXTENSION: 2,
    Ask.ORDERING: 3,
    Ask.BANK: 32,
    Ask.SUBTARGET: 32,
}


class Fact(Struct, frozen=True, order=True, gc=False):
    """A question about the value reached from the guarded node through the operand numbers in `path`.

    Operands are numbered as patterns write them, with no chain. Where the path leads nowhere,
    every answer is 0.
    """

    ask: Ask
    path: tuple[int, ...] = ()
    detail: str = ""

    @property
    def term(self) -> Term:
        return fact_term(self.ask, self.path, self.detail)

    @staticmethod
    @functools.lru_cache(maxsize=1 << 14)
    def of(variable: Term) -> "Fact":
        ask, path, detail = variable.name.split("/", 2)
        return Fact(Ask(ask), tuple(int(step) for step in path.split(".") if step), detail)


@functools.lru_cache(maxsize=1 << 14)
def fact_term(ask: Ask, path: tuple[int, ...], detail: str = "") -> Term:
    return var(f"{ask}/{'.'.join(map(str, path))}/{detail}", _NUMBERS.get(ask, 1))


@functools.lru_cache(maxsize=1 << 14)
def facts_of(term: Term) -> tuple[Fact, ...]:
    return tuple(map(Fact.of, variables(term)))


@dataclass(frozen=True)
class Translation:
    """A snippet as terms, whose variables are all facts.

    A guard's `value` is one bit wide. A transform's is the constant that it makes, as wide as the
    type that its C++ names. `value` means nothing where `defined` is false: there the C++ has
    undefined behaviour or fails an assertion, so a matcher doesn't match and a proof knows nothing.
    """

    value: Term
    defined: Term = TRUE
    target_constant: bool = True  # For a transform: `getTargetConstant`, not `getConstant`.
    assumptions: tuple[str, ...] = ()  # What must hold for the terms to equal the C++.
    unread: tuple[str, ...] = field(default=(), compare=False)  # The back end's functions taken on trust.
    # `value` and `defined` take result 0 of a node for the matched one, as patsel's matchers do. Where that
    # matters, these are the two as LLVM runs them, with `OF_FIRST_RESULT` facts.
    in_llvm: tuple[Term, Term] | None = None


@dataclass(frozen=True)
class Opaque:
    """A snippet that can't be translated, and why."""

    reason: str


class SameAddress(Opaque):
    """A transform that makes an operand of a frame index. A matcher asks its host for that."""


class Site(NamedTuple):
    """A place in a back end's C++, and what stands there."""

    file: str
    line: int
    text: str
