"""Types the `Meaning<>` records: the semantics of an instruction, node, register or ComplexPattern."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from msgspec.structs import replace

from patsel.diagnostics import InputError, Note
from patsel.frontend import checks, identity
from patsel.frontend.expand import Expander
from patsel.frontend.infer import errors
from patsel.frontend.infer.forms import Form, hardware_modes
from patsel.frontend.infer.nodes import PatternNode
from patsel.frontend.infer.propagate import ConstraintSet, Inference
from patsel.frontend.lower import Lowering, NotInMode
from patsel.frontend.meaning_body import Body, Step, read_body
from patsel.frontend.packaged import is_packaged
from patsel.frontend.records import fields, modifiers
from patsel.frontend.records.catalog import NoSuchRecord
from patsel.frontend.records.definition import definition_of
from patsel.frontend.records.instructions import InstructionOp
from patsel.frontend.records.ops import Complex, Leaf, NodeOp, Role
from patsel.frontend.records.promises import read_ordering
from patsel.frontend.tables import Tables
from patsel.rules import model
from patsel.rules.bodies import check_body
from patsel.rules.merge import add_meaning, head_types
from patsel.tablegen import Dag, Record


class Meanings:
    def __init__(self, tables: Tables, lowerings: Sequence[Lowering]) -> None:
        self._tables = tables
        self._rules = tables.rules
        self._lowerings = lowerings
        self._catalog = tables.catalog
        self._expanders = {self._catalog.types.legal: tables.expander}
        self._masks: dict[Record, int] = {}
        self.contracts: dict[str, Form] = {}  # The head of each ComplexPattern's meaning.
        # Meanings that records give to other heads than their own. A head's own records go first.
        self._derived: list[model.Meaning] = []

    def add(self, record: Record) -> None:
        """A packaged meaning must be added after the user's own, which it then yields to."""
        try:
            self._read(record)
        except NoSuchRecord:
            pass
        except InputError as error:
            if not is_packaged(record.span):
                raise
            subject = fields.dag(record, "MeaningHead").operator
            assert isinstance(subject, Record)
            self._rules.misfits.setdefault(self._catalog.resolved(subject).name, error.message)

    def _read(self, record: Record) -> None:
        head_dag, body_dag = fields.dag(record, "MeaningHead"), fields.dag(record, "MeaningBody")
        expander = self._expander(head_dag, body_dag)
        head, body = _head(expander, head_dag), read_body(expander, body_dag)
        if record.is_a("OperandsByName"):
            _sort_by_name(head)
        if record.is_a("ForIntrinsic"):
            intrinsic = fields.dag(record, "MeaningIntrinsic")
            node = expander.expand_one(intrinsic, intrinsic, "a meaning")
            identity.check_operands(head, node)
            self._add(record, expander, head.copied(), Body([Step(node)], False), is_reversed=True)
        if isinstance(head.op, NodeOp) and not body.is_list and isinstance(body.nodes[0].op, InstructionOp):
            instruction = identity.as_head(head, body.nodes[0])
            self._add(record, expander, instruction, Body([Step(head)], False), is_reversed=True)
        else:
            self._add(record, expander, head, body)

    def finish(self) -> None:
        """Adds the derived meanings, those that are stated before those that are only implied."""
        meanings = self._rules.meanings
        for meaning in sorted(self._derived, key=lambda each: each.implied):
            listed = meanings.setdefault(self._key(meaning.head), [])
            if not any(head_types(each.head) == head_types(meaning.head) for each in listed) and not (
                meaning.implied and any(not each.implied for each in listed)
            ):
                listed.append(meaning)

    def _key(self, head: model.Tree) -> str:
        return self._rules.operators[head.op].opcode if head.kind is model.Kind.NODE else head.op

    def _add(
        self,
        record: Record,
        expander: Expander,
        head_node: PatternNode,
        body: Body,
        is_reversed: bool = False,
    ) -> None:
        """`is_reversed` says that the record is about the node in the body, and not the instruction."""
        inputs = _bare_inputs(self._rules.target, head_node)
        head, steps = self._typed(expander, head_node, body, inputs)
        op = head.op
        if isinstance(op, Complex) and self.contracts.setdefault(op.name, head) is not head:
            given = [each.span for each in self._rules.meanings.get(op.name, [])[:1]]
            # A packaged file can't name a type that varies by mode, so it has a contract for each width.
            if not all(map(is_packaged, (record.span, *given))):
                notes = [Note("it is given here", each) for each in given]
                raise InputError(f"{op.name} already has a meaning", record.span, notes)
        ordering = read_ordering(record, [each.name for each in head.children])
        if ordering and not isinstance(op, InstructionOp):
            raise InputError("`WithOrdering<>` is only for the meaning of an instruction", record.span)
        if isinstance(op, Leaf) and op.record:
            self._rules.hardwired[op.name] = self._catalog.registers.classes_of(op.record)
        elif (
            isinstance(op, InstructionOp)
            and is_packaged(record.span)
            and op.name not in self._rules.definitions
        ):
            self._rules.definitions[op.name] = definition_of(op.record, record.is_a("OperandsByName"))
        for mode in hardware_modes(head, *steps) or [0]:
            lowering = self._lowerings[mode]
            try:
                lowered = body.joined([*map(lowering.source, steps)])
                meaning = model.Meaning(record.span, self._lower_head(lowering, head), lowered, inputs)
                meaning = replace(meaning, checks_nan_box=not record.is_a("IgnoresNaNBox"), ordering=ordering)
            except NotInMode:
                continue
            try:
                check_body(self._rules, meaning.head, meaning.body)
            except InputError as error:
                error.span = fields.dag(record, "MeaningBody").span
                raise
            stated = identity.reverse(meaning) if is_reversed else meaning
            add_meaning(self._rules.meanings.setdefault(self._key(stated.head), []), stated)
            if is_reversed:
                meaning = replace(meaning, implied=True)
                self._derived.append(meaning)
            elif identity.names_a_node(self._rules, meaning):
                self._derived.append(replace(identity.reverse(meaning), implied=True))
            for other in self._encodings(op) if isinstance(op, InstructionOp) and inputs else ():
                self._tables.add_instruction(other)
                self._derived.append(replace(meaning, head=replace(meaning.head, op=other.name)))

    def _encodings(self, op: InstructionOp) -> Iterator[InstructionOp]:
        """The instruction's other encodings that have the same operands, modifiers aside."""

        def operands(each: InstructionOp) -> object:
            inputs = modifiers.bare_inputs(self._rules.target, each.name, each.signature.flat_inputs)
            return inputs, [output.name for output in each.signature.flat_outputs], each.results

        for record in filter(None, map(self._catalog.records.get, modifiers.encodings(op.name))):
            other = self._catalog.operator(record)
            if isinstance(other, InstructionOp) and operands(other) == operands(op):
                yield other

    def _lower_head(self, lowering: Lowering, head: Form) -> model.Tree:
        if not isinstance(head.op, InstructionOp):
            return lowering.source(head)
        self._tables.add_instruction(head.op)
        operands = tuple(map(lowering.source, head.children))
        return model.Tree(model.Kind.INSTRUCTION, head.op.name, lowering.types(head.types), operands)

    def _expander(self, head_dag: Dag, body_dag: Dag) -> Expander:
        types = self._catalog.types
        # A meaning may compute in types that no register holds, if it names them.
        legal = types.legal | self._mentioned(head_dag) | self._mentioned(body_dag)
        if legal not in self._expanders:
            self._expanders[legal] = Expander(self._catalog, legal)
        return self._expanders[legal]

    def _mentioned(self, value: object) -> int:
        """The types that a dag or its fragments name, as a mask."""
        if isinstance(value, Dag):
            return reduce(or_, map(self._mentioned, _leaves(value)), 0)
        if not isinstance(value, Record):
            return 0
        if value not in self._masks:
            record, self._masks[value] = self._catalog.resolved(value), 0  # A fragment may contain itself.
            if record.is_a("ValueType"):
                self._masks[value] = reduce(or_, self._catalog.types.of(record).masks.values(), 0)
            elif record.is_a("PatFrags"):
                bodies = fields.many(record, "Fragments", Dag, "dags")
                self._masks[value] = reduce(or_, map(self._mentioned, bodies), 0)
        return self._masks[value]

    def _typed(
        self, expander: Expander, head: PatternNode, body: Body, inputs: Sequence[str]
    ) -> tuple[Form, list[Form]]:
        types = self._catalog.types
        for node in body.nodes:
            checks.check_source(node, {}, placeholders=True)
        _infer(expander.inference, head, body, inputs)
        for output in head.children if isinstance(head.op, Complex) else ():
            # An i1 `true` would be read as 1 when zero-extended, and as -1 when sign-extended.
            if output.op.constant and any(mask == types.bit("i1") for mask in output.type.masks.values()):
                raise InputError(
                    f"{output.subject} is an immediate, so it must be wider than i1", output.span
                )
        return self._tables.forms.freeze(head), [*map(self._tables.forms.freeze, body.nodes)]


def _leaves(dag: Dag) -> Iterator[object]:
    """Its operators and other values. A dag that stands in it many times is walked once."""
    waiting, seen = [dag], set()
    for each in waiting:
        for value in (each.operator, *each.args):
            if not isinstance(value, Dag):
                yield value
            elif id(value) not in seen:
                seen.add(id(value))
                waiting.append(value)


def _head(expander: Expander, dag: Dag) -> PatternNode:
    if isinstance(dag.operator, Record) and (named := expander.catalog.resolved(dag.operator)).is_a(
        "Register"
    ):
        if dag.args:
            raise InputError(f"{named.name} is a register, so it takes no operands", dag.span)
        return expander.expand_one(named, dag, "a meaning")
    alternatives, _ = expander.expand(dag, "", dag)
    # If a fragment's alternatives are an intrinsic and a node, the meaning is the node's.
    nodes = [each for each in alternatives if not (isinstance(each.op, NodeOp) and each.op.intrinsic)]
    head = nodes[0] if len(nodes) == 1 else alternatives[0] if len(alternatives) == 1 else None
    applied = head.op if head and not (head.calls or head.op.leaf) else None
    if head is None or not isinstance(applied, InstructionOp | NodeOp | Complex):
        message = "the head of a meaning must apply one instruction, node, register or ComplexPattern"
        raise InputError(message, dag.span)
    is_contract = isinstance(head.op, Complex)
    if is_contract and head.op.width != len(head.children):
        message = f"{head.op.name} has {head.op.width} outputs, but this meaning names {len(head.children)}"
        raise InputError(message, dag.span)
    seen = set()
    for child in head.children:
        role = child.op.role if isinstance(child.op, Leaf) else None
        if role is Role.CONDITION and isinstance(head.op, NodeOp) and not child.name:
            continue
        is_value = (role is Role.TYPE or _is_block(child)) and not child.calls
        is_immediate = is_contract and isinstance(child.op, NodeOp) and child.op.constant
        if not (child.name and (is_value or is_immediate)):
            spelling = "`type:$name`" + ", or as an `imm` or an `ImmLeaf` with a name" * is_contract
            raise InputError(f"each operand in the head of a meaning must be written {spelling}", child.span)
        if child.name in seen:
            raise InputError(f"{child.subject} stands twice in the head of this meaning", child.span)
        seen.add(child.name)
    return head


def _sort_by_name(head: PatternNode) -> None:
    """Put the operands in the order in which the instruction lists inputs of those names."""
    inputs = head.op.signature.flat_inputs if isinstance(head.op, InstructionOp) else ()
    names = [each.name for each in inputs]
    for child in head.children:
        if child.name not in names:
            raise InputError(f"{head.op.name} has no input named `${child.name}`", child.span)
    head.children = sorted(head.children, key=lambda child: names.index(child.name))


def _is_block(node: PatternNode) -> bool:
    return isinstance(node.op, NodeOp) and node.op.operator.opcode == "ISD::BasicBlock"


def _bare_inputs(target: str, head: PatternNode) -> tuple[str, ...]:
    """The inputs that a head names, if it is an instruction's bare operation. It may add `clamp`."""
    if not isinstance(op := head.op, InstructionOp):
        return ()
    every = [each.name for each in op.signature.flat_inputs]
    bare = modifiers.bare_inputs(target, op.name, op.signature.flat_inputs)
    choices = [bare, (*bare, "clamp")] if bare and "clamp" in every else [bare]
    count = len(head.children)
    found = next((each for each in choices if len(each) == count), ())
    if not found and count != len(every):
        also = f", or {len(bare)} without its modifiers ({', '.join(bare)})" * (0 < len(bare) < len(every))
        message = (
            f"{op.name} has {len(every)} inputs ({', '.join(every)}){also}, but this meaning gives it {count}"
        )
        raise InputError(message, head.span, [Note(f"{op.name} is defined here", op.record.span)])
    return found if count < len(every) or list(found) == every else ()


def _constrain_head(inference: Inference, head: PatternNode, inputs: Sequence[str]) -> ConstraintSet:
    op = head.op
    if not isinstance(op, InstructionOp):
        return inference.start([head])
    # Unlike a result, a head lists every input, those with defaults too.
    decls = [part for decl in op.signature.inputs for part in decl.parts or [decl]]
    decls = [next(decl for decl in decls if decl.name == name) for name in inputs] or decls
    system = inference.start(head.children)
    for child, decl in zip(head.children, decls, strict=True):
        inference.narrow(child, decl.types, decl, op)
    inference.constrain_results(head, op)
    system.values += head.values()
    return system


def _infer(inference: Inference, head: PatternNode, body: Body, inputs: Sequence[str]) -> None:
    declared, results = _constrain_head(inference, head, inputs), body.results
    _give_types(inference, body, declared)
    system = inference.start(body.nodes)
    # An instruction's first implicit def counts as a result, but a body gives that with `set`.
    wanted = head.op.results - (isinstance(head.op, InstructionOp) and head.op.implicit is not None)
    too_many = len(results) > (wanted if body.is_list else head.op.results)
    if too_many or len(results) < (wanted if body.is_list else min(wanted, 1)):
        message = f"`{head.op.name}` has {wanted} results, but its meaning has {len(results)}"
        raise InputError(message, (body.nodes or [head])[0].span)
    system.values += declared.values
    system.equal += [*declared.equal, *zip(results, head.values(), strict=False)]
    system.related += declared.related
    inference.propagate(system)
    # The outputs that the body doesn't define can have any type, so pick the lowest.
    for value in head.values()[len(results) :]:
        inference.narrow(value, inference.types.sets.lowest(value.type), errors.CHOSEN, head.op)
    inference.require_types(system)
    inference.check_literals(system)


def _give_types(inference: Inference, body: Body, declared: ConstraintSet) -> None:
    named = [node for node in body.walk() if node.name]
    own = {node.name for node in named if node.children}
    for node in named:
        if operand := declared.named.get(node.name):
            if not (node.op.leaf or _is_block(node)):
                message = f"{node.subject} names an operand of the head, so it can't name a node"
                raise InputError(message, node.span)
            inference.narrow(node, operand.type, operand.history, operand.op)
        elif node.name not in own:
            raise InputError(
                f"{node.subject} is used in the meaning, but its head doesn't name it", node.span
            )
