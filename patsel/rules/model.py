"""The typed, normal form of rules that the prover and the matcher share.

It is plain data that refers to records by name, so it can be serialized into the cache.
"""

import re
from enum import IntEnum
from typing import Literal, cast

from msgspec import Struct

from patsel.dag.types import spelled_type
from patsel.diagnostics import Span
from patsel.rules.mir import Combine, CxxCombine, Equivalence

ByteOrder = Literal["", "little", "big"]
FirstElement = Literal["", "lowest", "highest"]


ACCESS_KINDS = ("load", "store", "update")
ATOMIC_ORDERINGS = ("monotonic", "acquire", "release", "acq_rel", "seq_cst")
NEVER_MATCHES = "this rule can never match"  # In a warning, by which commands can tell it from others.


class ValueType(Struct, frozen=True, array_like=True):
    name: str
    kind: Literal["int", "float", "other"]  # Of the element, for a vector. `iPTR` is "other".
    bits: int  # Of the whole value; 0 when it has no fixed size.
    vector_length: int = 0  # 0 for a scalar.
    element: str = ""
    scalable: bool = False


class Kind(IntEnum):
    """What a `Tree` is, and so what its `op` names."""

    VALUE = 0  # Source: any value, `op` being its class as written, if any. Result: the one named `names[0]`.
    INT = 1  # The literal `value`.
    SYMBOL = 2  # A record as an operand: condition code, value type, subregister index or register class.
    REGISTER = 3  # A physical register. In a source, any value, which is then copied to it.
    NODE = 4  # An `Operator`. An intrinsic has no operand for its number.
    COMPLEX = 5  # A `ComplexPattern`; the operands name its outputs. Those of a leaf `$a` are "a.0", "a.1"...
    INSTRUCTION = 6  # An `Instruction`, with default operands filled in.
    TRANSFORM = 7  # A `Transform` of its one operand.
    OUTS = 8  # Only as the body of a meaning: its results, writes and effects, in order.
    SET = 9  # Only in `OUTS`: a write of its one operand to the physical register `op`.


class GuardCall(Struct, frozen=True, array_like=True, gc=False):
    name: str
    operands: tuple[tuple[int, ...], ...] = ()  # For `Operands[i]` in its C++: paths from the guarded node.


class Tree(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """A source or result pattern, with every fragment inlined and every type settled."""

    kind: Kind
    op: str = ""
    types: tuple[str, ...] = ()  # One for each result.
    operands: tuple["Tree", ...] = ()
    names: tuple[str, ...] = ()  # A name that stands twice in a source means the same value.
    guards: tuple[GuardCall, ...] = ()
    value: int = 0
    default: bool = False  # An operand of an instruction that the rule left to its default.


class Operator(Struct, frozen=True, array_like=True):
    """An `SDNode` or an intrinsic. Records with one `opcode` are one operation."""

    name: str
    opcode: str  # "ISD::ADD"; for an intrinsic, its name.
    results: int
    operands: int  # -1 when the count varies.
    properties: frozenset[str]  # "SDNPHasChain" and its kin, derived for an intrinsic.
    # The type profile, as (class, operand numbers, type or ""). Results are numbered first.
    constraints: tuple[tuple[str, tuple[int, ...], str], ...] = ()


class Guard(Struct, frozen=True, array_like=True):
    """The condition that a fragment puts on a node. All of its parts must hold."""

    name: str
    span: Span
    code: str = ""  # `PredicateCode`
    immediate_code: str = ""  # `ImmediateCode`
    immediate_type: Literal["int64_t", "APInt", "APFloat"] = "int64_t"
    node_class: str = "SDNode"  # The C++ class of `N`.
    # The predicate fields that are set (`HasOneUse`, `IsLoad`, `MemoryVT`...), records by name.
    fields: tuple[tuple[str, int | str | tuple[int, ...]], ...] = ()


class Transform(Struct, frozen=True, array_like=True):
    """An `SDNodeXForm`."""

    name: str
    span: Span
    code: str
    node_class: str = "SDNode"


class Predicate(Struct, frozen=True, array_like=True):
    """A condition on the subtarget, as a C++ expression."""

    name: str
    span: Span
    code: str


class ComplexPattern(Struct, frozen=True, array_like=True):
    name: str
    span: Span
    function: str
    outputs: int
    roots: tuple[str, ...]  # Opcodes.
    properties: frozenset[str]
    matcher: str = ""  # Under GlobalISel, the function that runs instead. The contract stays `function`'s.

    @property
    def executed(self) -> str:
        return self.matcher or self.function

    @property
    def function_name(self) -> str:
        """The function that runs, without the arguments of a template."""
        return self.executed.partition("<")[0].strip()


class Operand(Struct, frozen=True, array_like=True, gc=False):
    name: str
    record: str  # Its register class, register operand or `Operand`, as written.
    register_class: str = ""  # The register class of `record`, if it has one.


class Instruction(Struct, frozen=True, array_like=True):
    name: str
    span: Span
    outputs: tuple[Operand, ...]
    inputs: tuple[Operand, ...]  # Flat, as a result lists them: sub-operands stand singly.
    implicit_defs: tuple[str, ...] = ()
    implicit_uses: tuple[str, ...] = ()
    variadic: bool = False
    may_load: bool = False
    may_store: bool = False
    has_side_effects: bool = False
    predicates: tuple[str, ...] = ()  # Hold where it exists. From its real encodings, if any are listed.
    maybe_atomic: bool = True  # Whether the pass that orders memory accesses looks at it.
    is_convergent: bool = False
    constraints: str = ""  # As written, such as "@earlyclobber $d, $d = $a".
    has_inserter: bool = False  # C++ replaces it right after selection, maybe with a copy or a PHI.

    @property
    def tied(self) -> dict[str, str]:
        """For each input that must be in the register of an output, that output. All by name."""
        outputs = {each.name for each in self.outputs}
        pairs = re.findall(r"\$([\w.]+)\s*=\s*\$([\w.]+)", self.constraints)
        return dict(pair[::-1] if pair[0] in outputs else pair for pair in pairs)

    @property
    def is_pure(self) -> bool:
        return not (self.may_load or self.may_store or self.has_side_effects)


class RegisterClass(Struct, frozen=True, array_like=True):
    name: str
    bits: int
    types: tuple[str, ...]
    banks: str = ""  # A letter for each of `HasSGPR`, `HasVGPR` and `HasAGPR` that is set.
    size_varies: bool = False  # With the hardware mode; `bits` is then the first mode's.


class SubRegIndex(Struct, frozen=True, array_like=True):
    name: str
    bits: int  # This and the offset are -1 when unknown.
    offset: int
    word: str = ""  # If they vary with the hardware mode, the `Entry.word` of the one that they are for.


class ImmediateField(Struct, frozen=True, array_like=True):
    """The bits of an immediate operand that the encoding holds."""

    bits: int
    signed: bool


class Meaning(Struct, frozen=True, array_like=True):
    """A `Meaning<>` record.

    `head` is a register, or an instruction, node or ComplexPattern applied to named, typed values. A
    ComplexPattern's immediate outputs are `imm` nodes, and a node may have condition codes.
    The `body` of a node may be one instruction.
    """

    span: Span
    head: Tree
    body: Tree
    bare_inputs: tuple[str, ...] = ()  # If the instruction's modifiers are left out: the inputs that aren't.
    implied: bool = False  # A record says it the other way round. A built-in meaning goes first.
    checks_nan_box: bool = True  # False with `IgnoresNaNBox`.
    ordering: str = ""  # Makes its accesses atomic: an ordering, or the `$name` of the operand that has one.


class FencedAtomics(Struct, frozen=True, array_like=True):
    """Before selection, fences replace these orderings of one kind of access."""

    function: str  # The C++ that asks for them.
    access: str
    orderings: tuple[str, ...]
    condition: str  # On the subtarget, in C++.


class ImpliedOrdering(Struct, frozen=True, array_like=True):
    """The ordering that every atomic instruction of one kind has, where the C++ `condition` holds."""

    access: str
    ordering: str
    condition: str


class Rule(Struct, frozen=True, array_like=True):
    """A `Pattern` record, or an instruction's own pattern."""

    id: str  # A hash of its content, including fragments and C++, but not its location.
    name: str  # The record's; for an anonymous one, "File.td:LINE".
    span: Span  # Of the `def`.
    instantiated_at: tuple[Span, ...]  # The `defm`s, innermost first.
    source: str  # As written, without types.
    result: str
    trusted: str | None = None  # The reason given in `Trusted<>`.
    switched_off: str = ""  # Why it deliberately has no entry, such as `null_frag` or "GlobalISel only".
    unmatchable: str = ""  # Why it unintentionally has no entry.
    tests_only: bool = False  # `Trusted<>` says that the solver isn't to be asked.


class MirRule(Struct, frozen=True, array_like=True):
    """A `GICombineRule` or a `GINodeEquiv`. It is proved and reported, and has no entry."""

    rule: Rule
    body: Combine | CxxCombine | Equivalence


class Entry(Struct, frozen=True, array_like=True):
    """One form of a rule: one choice of fragment alternatives, types and operand order."""

    rule: int  # Index into `RuleSet.rules`.
    source: Tree
    result: Tree
    predicates: tuple[str, ...]
    complexity: int
    rank: tuple[int, ...]  # Lower is tried first; source order breaks ties.
    # These two come only from an instruction's own `set`: which result of the source each output yields, if
    # they aren't in order; and the physical registers that yield the source's remaining results.
    output_order: tuple[int, ...] = ()
    result_registers: tuple[str, ...] = ()
    word: str = (
        ""  # The type of a pointer and of a whole register in its hardware mode, if modes differ in it.
    )


class ComplexAlternative(Struct, frozen=True, array_like=True):
    """One form of a `ComplexAlternative<>` record."""

    name: str  # Formed like `Rule.name`.
    span: Span
    entry: Entry  # Its `rule` is -1, and its result applies the ComplexPattern to the outputs.


class Dropped(Struct, frozen=True, array_like=True):
    """A variant of a rule that got no entry, because another rule has one with that source."""

    rule: int
    source: str
    winner: int  # The rule that has the entry.


class GlobalISel(Struct):
    """What GlobalISel has in place of SelectionDAG's C++. `rules.global_isel` makes a rule set of it."""

    selector: str  # As `RuleSet.selector`.
    opcodes: dict[str, tuple[str, ...]]  # By SDNode record, the generic opcodes that stand for it.
    compares: dict[str, tuple[str, str]]  # By condition code, its integer and its float predicate.
    banks: tuple[str, ...]  # The register banks, in the order of their numbers.
    has_float_types: bool  # Its types tell a float from an integer, and one float format from another.
    guards: dict[str, Guard] = {}  # Only the code, of each fragment that has some for GlobalISel.
    renderers: dict[str, Transform] = {}  # By SDNodeXForm.
    matchers: dict[str, str] = {}  # By ComplexPattern, a function's name.
    ignored: list[int] = []  # The rules with `GISelShouldIgnore`.
    entries: list[Entry] = []  # Those that SelectionDAG lacks.


class RuleSet(Struct):
    """All that the prover and the matcher know of a set of `.td` files."""

    target: str  # The name of the `Target` record, or "".
    rules: list[Rule]  # In source order.
    entries: list[Entry]  # Highest priority first.
    types: dict[str, ValueType]
    operators: dict[str, Operator]  # Every node, and the intrinsics that rules use.
    aliases: dict[str, str]  # Fragments that only rename an operator, such as `AMDGPUmul_u24`.
    condition_codes: tuple[str, ...]
    # The tables below hold what the entries and the meanings name.
    instructions: dict[str, Instruction] = {}
    guards: dict[str, Guard] = {}
    transforms: dict[str, Transform] = {}
    predicates: dict[str, Predicate] = {}
    complex_patterns: dict[str, ComplexPattern] = {}
    register_classes: dict[str, RegisterClass] = {}
    subregisters: dict[str, SubRegIndex] = {}
    meanings: dict[str, list[Meaning]] = {}  # By the name of the head's record, or by a node's opcode.
    alternatives: dict[str, list[ComplexAlternative]] = {}  # By ComplexPattern, in the order of trying.
    immediate_fields: dict[str, ImmediateField] = {}  # By `Operand.record`.
    operand_types: dict[str, str] = {}  # Each operand record's `OperandType`.
    asm_strings: dict[str, str] = {}  # By instruction, if it has one.
    files: tuple[str, ...] = ()  # The paths of the `.td` files that were read.
    intrinsics: tuple[str, ...] = ()  # All that the files define, used or not.
    processors: dict[str, dict[str, str]] = {}  # For each, the values that its features give to fields.
    mir_rules: list[MirRule] = []  # In source order.
    dropped: list[Dropped] = []
    repeats: list[Entry] = []  # Left out of `entries`, since an earlier entry tests and emits the same.
    messages: list[str] = []  # Warnings and the text of `dump`, ready to print.
    unused_instructions: dict[str, Instruction] = {}  # For hints: those with a used instruction's operands.
    unused_predicates: dict[str, Predicate] = {}
    advice: dict[str, str] = {}  # By operator: what to say if no rule selects it.
    byte_order: ByteOrder = ""  # Empty unless a `ByteOrder` record states it.
    big_endian_if: tuple[str, ...] = ()  # C++ conditions that hold just where the subtarget is big-endian.
    first_element: FirstElement = ""  # Where a big-endian target keeps element 0 in a register, if stated.
    pointer_types: tuple[str, ...] = ()  # Those that `PointerType<>` records name.
    ordering_pass: str = ""  # The later pass that gives atomic accesses their ordering, if one is named.
    cleared_around: tuple[str, ...] = ()  # Subregisters whose writes clear the rest of their registers.
    nan_boxed: tuple[str, ...] = ()  # The register classes in which the bits above a float are all ones.
    fenced_atomics: tuple[FencedAtomics, ...] = ()
    implied_orderings: tuple[ImpliedOrdering, ...] = ()
    users_guards: dict[str, int] = {}  # By C++ function: if it holds of a node, users read so many low bits.
    unread_functions: tuple[str, ...] = ()  # C++ that patsel doesn't enter, since it couldn't finish there.
    invariants: tuple[
        tuple[str, str], ...
    ] = ()  # Conditions on every subtarget, after the C++ that sees to each.
    features: dict[str, dict[str, str]] = {}  # As `processors`, for each feature with those that it implies.
    extends_atomics: bool = True  # Before LLVM 19, an atomic load has no kind of extension.
    leaves_out_vectors: bool = False
    misfits: dict[str, str] = {}  # By the name in its head, why a packaged meaning doesn't fit the files.
    # For an instruction with a packaged meaning: its encoding, syntax and so on, each with a word for it.
    definitions: dict[str, tuple[tuple[str, str], ...]] = {}
    hardwired: dict[str, tuple[str, ...]] = {}  # For a register with a meaning, the classes that hold it.
    has_encodings: bool = False  # The files list real encodings, as LLVM's AMDGPU back end does.
    selector: str = ""  # The C++ file that has the ComplexPatterns' functions, if the rules are LLVM's.
    global_isel: GlobalISel | None = None
    is_global_isel: bool = False  # The entries and their C++ are GlobalISel's.

    @property
    def endianness(self) -> tuple[object, ...]:
        """All that the files say of the order of bytes and elements."""
        return self.byte_order, self.big_endian_if, self.first_element

    def is_immediate(self, operand: Operand) -> bool:
        """Whether the operand is a field of the encoding, which can't name a register."""
        is_typed = "IMM" in self.operand_types.get(operand.record, "")
        return not operand.register_class and (operand.record in self.immediate_fields or is_typed)

    def value_type(self, name: str) -> ValueType | None:
        """A declared type, or one that a DAG may spell without a record, such as `i24`."""
        if name in self.types:
            return self.types[name]
        spelled = spelled_type(name)
        return spelled and ValueType(name, cast(Literal["int", "float"], spelled.kind), *spelled[2:])
