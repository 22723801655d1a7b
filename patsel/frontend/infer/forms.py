"""`Form`: an immutable pattern after type inference. Forms are interned, so they compare by identity."""

from msgspec import Struct

from patsel.diagnostics import InputError
from patsel.frontend.infer.nodes import PatternNode, Tag
from patsel.frontend.records.instructions import InstructionOp
from patsel.frontend.records.ops import Complex, GuardUse, Literal, NodeOp, PatternOp, Transform
from patsel.frontend.records.typesets import UNKNOWN, TypeSet
from patsel.frontend.records.valuetypes import Types

# Every later stage recurses on a pattern's depth.
MAX_DEPTH = 100
TOO_DEEP = f"this pattern is nested too deeply: the limit is {MAX_DEPTH} levels"

# Bits of `Form.flags`, above `ops.EFFECTS`. Each is set if it holds of the form or of any form inside it.
UNTYPED = 1 << 3  # Nothing gave some value a type.
UNMATCHABLE = 1 << 4  # A constant stands on the left of a commutative node.
VARIES = 1 << 5  # A node is commutative or associative.
SPLITS = 1 << 6  # A name stands for the outputs of a ComplexPattern.
NO_FUNCTION = 1 << 7  # A ComplexPattern has no C++ function: it exists only for GlobalISel.
MODES = 8  # From this bit up, the hardware modes that the types mention.


class Form(Struct, eq=False, gc=False):
    op: PatternOp
    types: tuple[TypeSet, ...]
    children: "tuple[Form, ...]"
    name: str
    calls: tuple[GuardUse, ...]
    transform: Transform | None
    tags: tuple[Tag, ...]
    flags: int
    depth: int
    size: int  # What it adds to the complexity of a source, as an operand.
    names: tuple[str, ...]  # All `$names` in the form, with repeats.
    instructions: tuple[InstructionOp, ...]


# The fields of a `Form` up to `tags`. The others are derived from them.
_Key = tuple[
    PatternOp,
    tuple[TypeSet, ...],
    tuple[Form, ...],
    str,
    tuple[GuardUse, ...],
    Transform | None,
    tuple[Tag, ...],
]


class Forms:
    def __init__(self, types: Types) -> None:
        self._interned: dict[_Key, Form] = {}
        self._not_a_value = types.bit("OtherVT")

    def freeze(self, node: PatternNode) -> Form:
        op, below = node.op, node.children
        if node.redundant:
            inner = self.freeze(below[0])
            return self.make(inner, inner.children, node.tags) if node.tags else inner
        children = tuple([self.freeze(child) for child in below]) if below else ()
        types = (node.type,) if op.results == 1 else tuple([value.type for value in node.values()])
        key = (op, types, children, node.name, node.calls, node.transform, node.tags)
        return self._interned.get(key) or self._create(key)

    def make(self, like: Form, children: tuple[Form, ...], tags: tuple[Tag, ...] = ()) -> Form:
        key = (like.op, like.types, children, like.name, like.calls, like.transform, like.tags + tags)
        return self._interned.get(key) or self._create(key)

    def _create(self, key: _Key) -> Form:
        op, types, children, name, calls, _, _ = key
        flags = op.effects | VARIES * (op.commutative or op.associative)
        for each in types:
            flags |= UNTYPED if each is UNKNOWN else each.modes << MODES
        names: tuple[str, ...] = (name,) if name else ()
        instructions: tuple[InstructionOp, ...] = (op,) if type(op) is InstructionOp else ()
        size = depth = 0
        for child in children:
            if child.depth >= depth:
                depth = child.depth + 1
            flags |= child.flags
            size += child.size
            names += child.names
            instructions += child.instructions
        if depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if op.commutative and not children[-1].op.constant and any(child.op.constant for child in children):
            flags |= UNMATCHABLE
        if type(op) is Complex:
            size = 3 + op.size
            flags |= SPLITS * bool(name and not children) | NO_FUNCTION * (not op.pattern.function)
        elif op.leaf:
            flags |= SPLITS * (op.width > 1)
            size = 5 if type(op) is Literal else 4 if op.constant else bool(calls)
        elif types and types[0].mask(0) == self._not_a_value:
            size = 0
        else:
            size += _own_size(op, calls)
        form = self._interned[key] = Form(*key, flags, depth, size, names, instructions)
        return form


def _own_size(op: PatternOp, calls: tuple[GuardUse, ...]) -> int:
    # An intrinsic's number counts as a constant operand.
    return 3 + bool(calls) + 5 * (type(op) is NodeOp and op.intrinsic)


def complexity(source: Form) -> int:
    if type(source.op) is Complex:
        return source.size
    own = _own_size(source.op, source.calls) + 2 * (type(source.op) is Literal)
    for child in source.children:
        own += child.size
    return own


def hardware_modes(*forms: Form) -> list[int]:
    """Return the modes that need their own entry, the default last, or [] if no type depends on the mode."""
    mentioned = 0
    for form in forms:
        if form.flags >> MODES > 1:
            mentioned |= form.flags >> MODES
    if not mentioned:
        return []
    return [mode for mode in (*range(1, mentioned.bit_length()), 0) if mentioned >> mode & 1]
