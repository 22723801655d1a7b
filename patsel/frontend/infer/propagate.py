"""Type inference: each value's set of types is narrowed until no constraint changes it.

The constraints are first applied in LLVM's order. That matters, because a value of which nothing is known yet
can only take a legal type, while one that was cast may have any.
"""

from collections.abc import Iterable, Sequence
from functools import cache

from patsel.diagnostics import InputError, Note
from patsel.frontend.infer import errors
from patsel.frontend.infer.nodes import PatternNode
from patsel.frontend.records.instructions import InstructionOp
from patsel.frontend.records.ops import Complex, Constraint, Leaf, Literal, NodeOp, PatternOp, Role
from patsel.frontend.records.profiles import NAMED_TYPE_SMALLER
from patsel.frontend.records.typesets import UNKNOWN, TypeSet
from patsel.frontend.records.valuetypes import Types


class ConstraintSet:
    """The values of some trees, and the constraints between them that may have to be applied again."""

    __slots__ = ("casts", "equal", "named", "related", "values")

    def __init__(self) -> None:
        self.values: list[PatternNode] = []  # Operands before their users.
        self.named: dict[str, PatternNode] = {}  # The first node with each name.
        self.equal: list[tuple[PatternNode, PatternNode]] = []
        self.related: list[tuple[PatternNode, PatternNode, Constraint, PatternNode]] = []
        self.casts: list[PatternNode] = []

    def first_ambiguous(self) -> PatternNode | None:
        for value in self.values:
            if value.type.ambiguous:
                return value
        return None


class Inference:
    def __init__(self, types: Types, legal: int) -> None:
        self.types = types
        self._sets = types.sets
        self._legal = types.sets.plain(legal)
        self._integers = types.sets.plain(types.integers)
        self._legal_of = cache(lambda kind: types.sets.plain(kind.mask(0) & legal))

    def narrow(self, node: PatternNode, allowed: TypeSet, origin: object, owner: PatternOp) -> bool:
        known = node.type
        if known is allowed:
            return False
        types = allowed if known is UNKNOWN else known.meets.get(allowed) or self._sets.meet(known, allowed)
        if types is known:
            return False
        step = (node.history, allowed, origin, owner, node.dag, node.name)
        if types.empty:
            raise errors.contradiction(self.types, node, step)
        node.type = types
        node.history = step
        return True

    def equate(self, first: PatternNode, second: PatternNode) -> bool:
        changed = self.narrow(first, second.type, second.history, second.op)
        return self.narrow(second, first.type, first.history, first.op) or changed

    def start(self, trees: Iterable[PatternNode]) -> ConstraintSet:
        system = ConstraintSet()
        for tree in trees:
            if not tree.visited:
                self._visit(tree, system)
        return system

    def propagate(self, system: ConstraintSet, bound: Sequence[tuple[PatternNode, PatternNode]] = ()) -> None:
        """Apply constraints to a fixed point. In each `bound` pair, types flow only from second to first."""
        changed = True
        while changed:
            changed = False
            for node in system.casts:
                if not node.redundant and node.type.concrete and node.type.agrees(node.children[0].type):
                    self._drop_cast(node, system)
            for first, second in bound:
                if first.type is not second.type:
                    changed |= self.narrow(first, second.type, second.history, second.op)
            for first, second in system.equal:
                if first.type is not second.type:
                    changed |= self.equate(first, second)
            for first, second, constraint, owner in system.related:
                changed |= self._relate(first, second, constraint, owner)

    def choose(self, system: ConstraintSet) -> bool:
        """Give the first ambiguous instruction result its lowest type, and return whether there was one."""
        for value in system.values:
            if value.type.ambiguous and isinstance(value.op, InstructionOp):
                return self.narrow(value, self._sets.lowest(value.type), errors.CHOSEN, value.op)
        return False

    def choose_for_transform(self, node: PatternNode) -> None:
        """Pick a type for a fragment's transform, which LLVM leaves untyped. Prefer its operand's type."""
        fitting = self._sets.meet(node.type, node.children[0].type) if node.children else node.type
        self.narrow(node, self._sets.lowest(node.type if fitting.empty else fitting), errors.CHOSEN, node.op)

    def check_literals(self, system: ConstraintSet) -> None:
        for node in system.values:
            if type(node.op) is Literal and not -1 <= node.op.value <= 1 and node.type.concrete:
                for mask in node.type.masks.values():
                    value_type = self.types.only(mask)
                    bits = value_type.bits
                    if bits and not -(1 << bits - 1) <= node.op.value < 1 << bits:
                        raise errors.out_of_range(self.types, node, value_type.name)

    def require_types(self, system: ConstraintSet) -> None:
        """Raise unless every value has exactly one type."""
        for node in system.values:
            if node.type.ambiguous or node.type is UNKNOWN:
                raise errors.ambiguous(self.types, node)

    def constrain_results(self, node: PatternNode, op: InstructionOp) -> None:
        outputs = op.signature.typed_outputs
        for index, value in enumerate(node.values()):
            if index < len(outputs):
                self.narrow(value, outputs[index].types, outputs[index], op)
            elif op.implicit and index == len(outputs):
                self.narrow(value, op.implicit, errors.IMPLICIT, op)

    def _drop_cast(self, node: PatternNode, system: ConstraintSet) -> None:
        if node.calls:
            raise InputError("this `bitconvert` changes no type, so its guard has no node to test", node.span)
        node.redundant = True
        system.equal.append((node, node.children[0]))

    def _visit(self, node: PatternNode, system: ConstraintSet) -> None:
        node.visited = True
        op, children = node.op, node.children
        if type(op) is Leaf:
            if op.types is not UNKNOWN and node.type is not (
                types := op.types if node.name else op.bare_types
            ):
                self.narrow(node, types, op, op)
        elif type(op) is Literal:
            allowed = self._legal_of(self._integers) if node.type is UNKNOWN else self._integers
            self.narrow(node, allowed, op, op)
        else:
            if type(op) is InstructionOp:
                self._constrain_instruction(node, op, system)
            elif type(op) is Complex:
                self.narrow(node, op.types, op, op)
            for child in children:
                if not child.visited:
                    self._visit(child, system)
            if type(op) is NodeOp:
                self._constrain_operation(node, op, system)
        if op.results:
            system.values.append(node)
            if node.more:
                system.values += node.more
        if node.name and (first := system.named.setdefault(node.name, node)) is not node:
            system.equal.append((first, node))

    def _constrain_operation(self, node: PatternNode, op: NodeOp, system: ConstraintSet) -> None:
        values = (node, *node.more, *node.children) if op.results else node.children
        for constraint in op.constraints:
            number, allowed, is_kind, other, relation, message = constraint
            value = values[number]
            if relation is not None:
                if other < 0:
                    pair = self._fixed(value, allowed, constraint, op), value
                elif message is NAMED_TYPE_SMALLER:
                    if not (isinstance(value.op, Leaf) and value.op.role is Role.TYPE):
                        raise InputError(f"`{op.name}` takes a value type here, such as `i8`", value.span)
                    pair = self._fixed(value, value.op.types, value.dag, value.op), values[other]
                else:
                    pair = value, values[other]
                system.related.append((*pair, constraint, node))
                self._relate(*pair, constraint, node)
            elif other >= 0:
                system.equal.append((value, values[other]))
                if value.type is not values[other].type:
                    try:
                        self.equate(value, values[other])
                    except InputError as error:
                        error.notes.append(errors.equality_note(constraint, op))
                        raise
            elif is_kind and value.type is UNKNOWN:
                self.narrow(value, self._legal_of(allowed), constraint, op)
            elif value.type is not allowed:
                self.narrow(value, allowed, constraint, op)
        if op.name == "bitconvert" and not node.name and op.results == 1 and node.children:
            system.casts.append(node)

    def _fixed(self, at: PatternNode, types: TypeSet, origin: object, owner: PatternOp) -> PatternNode:
        """Return a dummy node for the side of a relation that is a fixed type."""
        return PatternNode(at.op, (), "", at.dag, types, (None, types, origin, owner, at.dag, ""))

    def _relate(
        self, first: PatternNode, second: PatternNode, constraint: Constraint, owner: PatternNode
    ) -> bool:
        assert constraint.relation is not None
        before = first.type, second.type
        after = self._sets.relate(
            constraint.relation,
            self._legal if first.type is UNKNOWN else first.type,
            self._legal if second.type is UNKNOWN else second.type,
        )
        if after == before:
            return False
        if after[0].empty or after[1].empty:
            raise errors.unrelated(self.types, first, second, constraint, owner)
        for node, types in (first, after[0]), (second, after[1]):
            if types is not node.type:
                node.type = types
                node.history = (node.history, types, constraint, owner.op, owner.dag, "")
        return True

    def _constrain_instruction(self, node: PatternNode, op: InstructionOp, system: ConstraintSet) -> None:
        signature, children, narrow = op.signature, node.children, self.narrow
        layout = signature.layout(tuple([child.op.width for child in children]))
        if layout.fault:
            defined = Note(f"{op.name} is defined here", op.record.span)
            raise InputError(f"{op.name} {layout.fault}", node.span, [defined])
        self.constrain_results(node, op)
        if op.name == "INSERT_SUBREG" and children:
            system.equal.append((node, children[0]))
            self.equate(node, children[0])
        elif op.name == "REG_SEQUENCE":
            _check_sequence(node)
        for index, decl in enumerate(layout.given):
            if children[index].type is not decl.types:
                narrow(children[index], decl.types, decl, op)


def _check_sequence(node: PatternNode) -> None:
    def is_a(child: PatternNode, name: str) -> bool:
        return child.op.record is not None and child.op.record.is_a(name)

    children = node.children
    if len(children) < 3 or len(children) % 2 == 0:
        message = "REG_SEQUENCE takes a register class, then pairs of a value and a subregister index"
        raise InputError(message, node.span)
    if not (is_a(children[0], "RegisterClass") or is_a(children[0], "RegClassByHwMode")):
        raise InputError("the first operand of REG_SEQUENCE must be a register class", children[0].span)
    for child in children[2::2]:
        if not is_a(child, "SubRegIndex"):
            raise InputError("REG_SEQUENCE takes a subregister index here", child.span)
