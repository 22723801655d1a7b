"""GlobalISel's `GICombineRule` and `GINodeEquiv` records as plain data. No matcher of patsel's runs them."""

from msgspec import Struct


class MirOperand(Struct, frozen=True, array_like=True):
    name: str  # One that the pattern leaves unnamed gets a name that starts with `#`.
    type: str = ""  # A value type, or for `GITypeOf` the other operand's name after a `$`.
    value: int | None = None  # A literal.


class MirInstruction(Struct, frozen=True, array_like=True):
    opcode: str  # The name of an `Instruction`, an intrinsic or a built-in.
    defs: tuple[MirOperand, ...]
    uses: tuple[MirOperand, ...]
    name: str = ""
    # `MIFlags`, as MIR spells them. A match tests these, and an apply gives them.
    flags: tuple[str, ...] = ()
    not_flags: tuple[str, ...] = ()
    flags_of: tuple[str, ...] = ()  # The matched instructions whose flags an apply copies.
    signature: str = ""  # An intrinsic's, in the notation of `Signature`.
    has_chain: bool = False  # An intrinsic that accesses memory or has side effects.

    @property
    def operands(self) -> tuple[MirOperand, ...]:
        return (*self.defs, *self.uses)


class CxxCondition(Struct, frozen=True, array_like=True):
    code: str
    # For each `${name}` that a fragment renames: the operand or the instruction of the match that it is.
    renamed: tuple[tuple[str, str], ...] = ()


class Permutation(Struct, frozen=True, array_like=True):
    """A combine with one alternative of each fragment, and one length of each `GIVariadic`."""

    match: tuple[MirInstruction, ...]  # Each comes after those that define its operands. The root is last.
    conditions: tuple[CxxCondition, ...]
    apply: tuple[MirInstruction, ...]  # In the same order.


class Combine(Struct, frozen=True, array_like=True, tag=True):
    """A `GICombineRule` that MIR patterns describe."""

    permutations: tuple[Permutation, ...]
    code: tuple[str, ...] = ()  # All of its C++.
    has_predicates: bool = False
    variadic_bound: int = 0  # If not 0, a `GIVariadic` may match more operands than the most that are tried.
    unreadable: str = ""  # Why it has no permutation.


class CxxCombine(Struct, frozen=True, array_like=True, tag=True):
    """A `GICombineRule` whose rewrite is C++."""

    code: tuple[str, ...]


class Equivalence(Struct, frozen=True, array_like=True, tag=True):
    """A `GINodeEquiv`."""

    node: str  # A key of `RuleSet.operators`.
    opcodes: dict[str, str]  # By field: `I`, and those such as `IfSignExtend` that are set.
    non_atomic_only: bool = False
    atomic_only: bool = False
    # For a compare: each condition code, with its integer and its float predicate or "".
    predicates: tuple[tuple[str, str, str], ...] = ()
