"""Reads a dag as a pattern, with its fragments inlined: one tree for each choice of their alternatives."""

from collections.abc import Sequence
from itertools import count, product
from typing import NamedTuple

from patsel.diagnostics import InputError, Note
from patsel.frontend.infer.nodes import PatternNode, apply, locate
from patsel.frontend.infer.propagate import Inference
from patsel.frontend.records import fields
from patsel.frontend.records.catalog import Catalog
from patsel.frontend.records.instructions import applies
from patsel.frontend.records.names import describe
from patsel.frontend.records.ops import FragmentGuard, GuardUse, Leaf, NodeOp, PatternOp, Role, Transform
from patsel.frontend.records.typesets import TypeSet
from patsel.tablegen import Bits, Dag, Record

# Nested fragments grow a pattern exponentially. LLVM's largest expands to under a thousand nodes.
MAX_NODES = 100_000


class Fragment(NamedTuple):
    """A `PatFrags` record, with nested fragments inlined and its types partly inferred."""

    record: Record
    parameters: dict[str, int]
    trees: list[PatternNode]
    condition: FragmentGuard | None


def is_placeholder(op: PatternOp) -> bool:
    return type(op) is Leaf and op.role is Role.PLACEHOLDER


class Expander:
    def __init__(self, catalog: Catalog, legal: int) -> None:
        self.catalog = catalog
        self.inference = Inference(catalog.types, legal)
        self._heads: dict[Record, PatternOp | Fragment | TypeSet] = {}
        self._leaves: dict[Record, PatternOp] = {}
        self._reading: list[Record] = []
        self._scopes = count(1)
        self._nodes = 0
        self._named: list[PatternNode] = []

    def expand(self, value: object, name: str | None, at: Dag) -> tuple[list[PatternNode], list[PatternNode]]:
        """Return a tree for each choice of fragment alternatives, and the named nodes of the dag itself."""
        outer = self._nodes, self._named
        self._nodes, self._named = 0, []
        try:
            return self._read(value, name or "", at), self._named
        finally:
            self._nodes, self._named = outer

    def expand_one(self, value: object, at: Dag, what: str, name: str | None = "") -> PatternNode:
        trees, _ = self.expand(value, name, at)
        if len(trees) != 1:
            raise InputError(f"a fragment in {what} must have exactly one alternative", at.span)
        return trees[0]

    def _read(self, value: object, name: str, at: Dag) -> list[PatternNode]:
        if isinstance(value, Dag):
            # As in LLVM, the name in the cast `(i32:$name ...)` is ignored.
            if value.name and not _is_cast(value):
                name = value.name
            trees = self._read_dag(value, name)
        elif isinstance(value, Record):
            if op := self._leaves.get(value):
                trees = [PatternNode(op, (), name, at)]
            elif value.is_a("SDNode") or value.is_a("PatFrags"):
                trees = self._apply(self._heads.get(value) or self._head(value, at), [], name, at)
            elif op := self.catalog.leaf(value):
                trees = [PatternNode(self._leaves.setdefault(value, op), (), name, at)]
            elif value.is_a("RecordNamed"):
                return self._read(self.catalog.resolved(value), name, at)
            else:
                hint = "; to apply it, put it in parentheses" if self.catalog.operator(value) else ""
                notes = [Note(f"{describe(value)} is defined here", value.span)]
                raise InputError(
                    f"`{describe(value)}` can't be an operand in a pattern{hint}", at.span, notes
                )
        elif value is None:
            if not name:
                raise InputError("an operand of this dag is unset", at.span)
            trees = [PatternNode(self.catalog.placeholder, (), name, at)]
        else:
            number = value.to_int() if isinstance(value, Bits) else value
            if not isinstance(number, int):
                raise InputError("a pattern's operands must be records, dags or known integers", at.span)
            if name:
                raise InputError(f"the constant {number} can't have a name", locate(at, name))
            return [PatternNode(self.catalog.literal(number), (), "", at)]
        if name and trees:
            self._named.append(trees[0])
        return trees

    def _read_dag(self, dag: Dag, name: str) -> list[PatternNode]:
        operator = dag.operator
        if not isinstance(operator, Record):
            listed = operator if isinstance(operator, tuple) else ()
            types = [each for each in listed if isinstance(each, Record) and each.is_a("ValueType")]
            if types and len(types) == len(listed):
                return self._cast(dag, name, [self.catalog.types.of(each) for each in types])
            raise InputError("a pattern's operator must be a record", dag.span)
        head = self._heads.get(operator) or self._head(operator, dag)
        if type(head) is TypeSet:
            return self._cast(dag, name, (head,))
        operands, names = [], dag.names
        for index, arg in enumerate(dag.args):
            operands.append(self._read(arg, names[index] or "", dag))
        return self._apply(head, operands, name, dag)

    def _head(self, record: Record, at: Dag) -> PatternOp | Fragment | TypeSet:
        head: PatternOp | Fragment | TypeSet | None
        if record.is_a("PatFrags"):
            head = self._fragment(record, at)
        elif record.is_a("ValueType"):
            head = self.catalog.types.of(record)
        elif record.is_a("RecordNamed"):
            named = self.catalog.resolved(record)
            head = self._heads.get(named) or self._head(named, at)
        else:
            head = self.catalog.operator(record)
        if head is None:
            message = (
                f"`{describe(record)}` is not a node, fragment, instruction or type, so it can't be applied"
            )
            raise InputError(message, at.span, [Note(f"{describe(record)} is defined here", record.span)])
        self._heads[record] = head
        return head

    def _cast(self, dag: Dag, name: str, types: Sequence[TypeSet]) -> list[PatternNode]:
        if len(dag.args) != 1:
            raise InputError(f"a type cast takes one operand, but is given {len(dag.args)}", dag.span)
        if name:
            raise InputError(f"a type cast can't have a name; put `${name}` on its operand", dag.span)
        trees = self._read(dag.args[0], dag.names[0] or "", dag)
        for tree in trees:
            if tree.op.results != len(types):
                message = f"this cast gives {_counted(len(types), 'type')}, but `{tree.op.name}` has"
                raise InputError(f"{message} {_counted(tree.op.results, 'result')}", dag.span)
            for index, value in enumerate(tree.values()):
                own, value.dag = value.dag, dag  # So that an error points at the cast.
                self.inference.narrow(value, types[index], dag, tree.op)
                value.dag = own
        return trees

    def _apply(
        self, head: PatternOp | Fragment | TypeSet, operands: list[list[PatternNode]], name: str, at: Dag
    ) -> list[PatternNode]:
        if isinstance(head, Fragment):
            return self._inline(head, operands, name, at)
        assert isinstance(head, PatternOp)
        if type(head) is NodeOp:
            wanted = head.operator.operands
            if len(operands) < head.min_operands or len(operands) != wanted >= 0:
                wrong = len(operands) != wanted >= 0
                raise _miscount(
                    head, "" if wrong else "at least ", wanted if wrong else head.min_operands, operands, at
                )
        elif type(head) is Transform and len(operands) != 1:
            raise _miscount(head, "", 1, operands, at)
        trees = [apply(head, children, name, at) for children in self._choices(operands, at)]
        for alternatives in operands:
            for child in alternatives:
                if not child.op.results:
                    raise InputError(
                        f"`{child.op.name}` has no result, so it can't be an operand", child.span
                    )
        return trees

    def _choices(self, operands: list[list[PatternNode]], at: Dag) -> "product[tuple[PatternNode, ...]]":
        choices = 1
        for alternatives in operands:
            choices *= len(alternatives)
        self._nodes += choices
        if self._nodes > MAX_NODES:
            raise InputError(f"this pattern's fragments expand to more than {MAX_NODES:,} nodes", at.span)
        return product(*operands)

    def _inline(
        self, fragment: Fragment, operands: list[list[PatternNode]], name: str, at: Dag
    ) -> list[PatternNode]:
        record, parameters, templates, condition = fragment
        if len(operands) != len(parameters):
            raise _miscount(PatternOp(describe(record), record), "", len(parameters), operands, at)
        calls: tuple[GuardUse, ...] = ()
        if condition:
            calls = condition.plain_use
            if condition.reads_operands:
                scope = next(self._scopes)
                calls = (GuardUse(condition, scope, len(operands)),)
                operands = [[_tagged(n, ((scope, i),)) for n in nodes] for i, nodes in enumerate(operands)]
        unused = dict(enumerate(operands))
        trees = []
        for template in templates:
            for tree in self._substitute(template, parameters, operands, unused):
                if template.name in parameters and is_placeholder(template.op):
                    tree = tree.rebuilt(tree.children)
                    tree.name = name or tree.name
                    tree.calls += template.calls
                else:
                    tree.name, tree.dag = name, at
                tree.calls += calls
                trees.append(tree)
        return trees

    def _substitute(
        self,
        template: PatternNode,
        parameters: dict[str, int],
        operands: list[list[PatternNode]],
        unused: dict[int, list[PatternNode]],
    ) -> list[PatternNode]:
        if template.children:
            below = [self._substitute(child, parameters, operands, unused) for child in template.children]
            return [template.rebuilt(children) for children in self._choices(below, template.dag)]
        if template.name not in parameters or not is_placeholder(template.op):
            return [template.rebuilt(())]
        # As in LLVM, a parameter's own types are dropped, and only leaves are shared between its uses.
        number = parameters[template.name]
        trees = unused.pop(number, None) or [self._clone(tree) for tree in operands[number]]
        return [_tagged(tree, template.tags) for tree in trees] if template.tags else trees

    def _clone(self, node: PatternNode) -> PatternNode:
        if not node.children:
            return node
        self._choices([], node.dag)
        return node.rebuilt([self._clone(child) for child in node.children])

    def _fragment(self, record: Record, at: Dag) -> Fragment:
        if record in self._reading:
            cycle = " -> ".join(map(describe, [*self._reading[self._reading.index(record) :], record]))
            raise InputError(f"fragment {describe(record)} contains itself ({cycle})", at.span)
        self._reading.append(record)
        try:
            return self._read_fragment(record)
        except InputError as error:
            error.notes.append(Note(f"in fragment {describe(record)}, used here", at.span))
            raise
        finally:
            self._reading.pop()

    def _read_fragment(self, record: Record) -> Fragment:
        parameters = fragment_parameters(record)
        transform = None
        if fields.raw(record, "OperandTransform") is not None:
            transform = self.catalog.operator(fields.one(record, "OperandTransform", "SDNodeXForm"))
        trees, used = [], set()
        for body in fields.many(record, "Fragments", Dag, "dags"):
            alternatives, named = self.expand(body, "", body)
            for node in named:
                if is_placeholder(node.op):
                    if node.name not in parameters:
                        raise InputError(f"`${node.name}` is not an operand of {describe(record)}", node.span)
                    used.add(node.name)
            if isinstance(transform, Transform) and transform.transform.code:
                if _starts_with_fragment(body):
                    message = (
                        f"the transform of {describe(record)} is not applied, since its root is a fragment"
                    )
                    self.catalog.warnings.append(InputError(message, record.span))
                else:
                    for tree in alternatives:
                        tree.transform = transform
            trees += alternatives
        if missing := [name for name in parameters if name not in used]:
            raise InputError(f"operand `${missing[0]}` of {describe(record)} is never used", record.span)
        self.inference.propagate(self.inference.start(trees))
        root = trees[0].op if trees else None
        is_node = isinstance(root, NodeOp) and not root.intrinsic
        node_class = (
            fields.text(root.record, "SDClass", "SDNode") if root and root.record and is_node else "SDNode"
        )
        return Fragment(record, parameters, trees, self.catalog.condition(record, node_class))


def fragment_parameters(record: Record) -> dict[str, int]:
    operands = fields.dag(record, "Operands")
    parameters = {name: number for number, name in enumerate(operands.names) if name}
    are_nodes = all(isinstance(arg, Record) and arg.name == "node" for arg in operands.args)
    is_list = any(applies(operands, operator) for operator in ("ops", "ins", "outs"))
    if len(parameters) != len(operands.args) or not (is_list and are_nodes):
        message = f"the operands of {describe(record)} must be distinct, as in `(ops node:$a, node:$b)`"
        raise InputError(message, operands.span)
    return parameters


def _starts_with_fragment(value: object) -> bool:
    if not isinstance(value, Dag):
        return isinstance(value, Record) and value.is_a("PatFrags")
    return _starts_with_fragment(value.args[0] if _is_cast(value) else value.operator)


def _is_cast(dag: Dag) -> bool:
    return not isinstance(dag.operator, Record) or dag.operator.is_a("ValueType")


def _tagged(node: PatternNode, tags: tuple[tuple[int, int], ...]) -> PatternNode:
    node = node.rebuilt(node.children)
    node.tags += tags
    return node


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _miscount(op: PatternOp, bound: str, wanted: int, operands: Sequence[object], at: Dag) -> InputError:
    notes = [Note(f"{op.name} is defined here", op.record.span)] if op.record else []
    message = f"`{op.name}` takes {bound}{_counted(wanted, 'operand')}, but is given {len(operands)}"
    return InputError(message, at.span, notes)
