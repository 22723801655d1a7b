"""Types one rule: a `Pattern` record, or the pattern inside an instruction."""

from typing import NamedTuple

from patsel.diagnostics import InputError, Note
from patsel.frontend import checks
from patsel.frontend.expand import Expander
from patsel.frontend.infer import errors
from patsel.frontend.infer.forms import Form, Forms
from patsel.frontend.infer.nodes import PatternNode, apply
from patsel.frontend.infer.propagate import ConstraintSet
from patsel.frontend.records.instructions import DeclaredOperand, InstructionOp, applies
from patsel.frontend.records.ops import Complex, Leaf, Role
from patsel.frontend.variants import MAX_VARIANTS, too_many
from patsel.spelling import closest
from patsel.tablegen import Dag, Record


class TypedPattern(NamedTuple):
    sources: list[Form]  # One for each choice of fragment alternatives.
    result: Form
    written: object  # The source as it stands in the file.
    output_order: tuple[int, ...] = ()
    result_registers: tuple[str, ...] = ()


class Patterns:
    def __init__(self, expander: Expander, forms: Forms) -> None:
        self._expander = expander
        self._inference = expander.inference
        self._forms = forms

    def of_pattern(self, source: Dag, results: tuple[Dag, ...]) -> TypedPattern:
        sources, named = self._expander.expand(source, "", source)
        checks.check_names(named)
        if len(results) != 1:
            raise InputError("a rule has one result; nest the instructions in it", results[1].span)
        result = self._expander.expand_one(results[0], results[0], "a result")
        return TypedPattern(*self._type(sources, result), source)

    def of_parts(self, source: Dag, result: PatternNode) -> TypedPattern:
        """Type a source with a result that is already expanded, as for a `ComplexAlternative<>`."""
        sources, named = self._expander.expand(source, "", source)
        checks.check_names(named)
        return TypedPattern(*self._type(sources, result), source)

    def of_instruction(self, record: Record, trees: tuple[Dag, ...]) -> TypedPattern:
        op = self._expander.catalog.operator(record)
        assert isinstance(op, InstructionOp)
        outputs: dict[str, PatternNode] = {}
        registers: list[str] = []
        matched: list[tuple[object, list[PatternNode]]] = []
        named: list[PatternNode] = []
        for tree in trees:
            is_set = applies(tree, "set")
            if is_set or applies(tree, "implicit"):
                listed = list(zip(tree.args, tree.names, strict=True))
                if not listed:
                    raise InputError("`set` takes destinations, then a value", tree.span)
                for value, name in listed[:-1] if is_set else listed:
                    self._destination(value, name, tree, outputs, registers)
                if not is_set:
                    continue
                value, name = listed[-1]
            else:
                value, name = tree, None
            sources, names = self._expander.expand(value, name, tree)
            if value is tree and any(source.op.results for source in sources):
                raise InputError("an instruction's pattern must `set` the value that it computes", tree.span)
            matched.append((value, sources))
            named += names
        if not matched:
            raise InputError(f"the pattern of {op.name} matches nothing", trees[0].span)
        result = self._own_result(op, outputs, checks.check_names(named), trees[0])
        order: tuple[int, ...] = ()
        if len(outputs) > 1:
            order = tuple([*outputs].index(decl.name) for decl in op.signature.outputs)
            order = () if order == tuple(sorted(order)) else order
        written, sources = matched[0]
        return TypedPattern(*self._type(sources, result), written, order, tuple(registers))

    def _destination(
        self, value: object, name: str | None, at: Dag, outputs: dict[str, PatternNode], registers: list[str]
    ) -> None:
        nodes, _ = self._expander.expand(value, name, at)
        role = nodes[0].op.role if len(nodes) == 1 and isinstance(nodes[0].op, Leaf) else None
        if role is Role.REGISTER:
            registers.append(nodes[0].op.name)
        elif role not in (Role.CLASS, Role.TYPE) or not nodes[0].name:
            raise InputError("`set` assigns to registers, and to named register classes or types", at.span)
        elif outputs.setdefault(nodes[0].name, nodes[0]) is not nodes[0]:
            raise InputError(f"{nodes[0].subject} is set twice", nodes[0].span)
        else:
            self._inference.start(nodes)

    def _own_result(
        self, op: InstructionOp, outputs: dict[str, PatternNode], inputs: dict[str, PatternNode], at: Dag
    ) -> PatternNode:
        """Build the result of an instruction's own pattern: the instruction applied to the named values."""
        signature = op.signature
        for name, node in outputs.items():
            if name not in [decl.name for decl in signature.outputs]:
                raise InputError(
                    f"{node.subject} is set, but is not among the first outputs of {op.name}", node.span
                )
        operands = []
        for decl in signature.inputs:
            if used := inputs.pop(decl.name, None):
                _check_class(used, decl, op)
                operand = used.copied()
                operand.calls = ()
                operands.append(_promoted(operand) if operand.transform else operand)
            elif not decl.default:
                raise InputError(
                    f"operand `${decl.name}` of {op.name} doesn't appear in its pattern", at.span
                )
        for node in inputs.values():
            raise InputError(
                f"{node.subject} is in the pattern of {op.name}, but is not one of its operands", node.span
            )
        result = apply(op, operands, "", at)
        for value, decl in zip(result.values(), signature.outputs, strict=False):
            _check_class(outputs[decl.name], decl, op)
            value.type, value.history = outputs[decl.name].type, outputs[decl.name].history
        return result

    def _type(self, sources: list[PatternNode], result: PatternNode) -> tuple[list[Form], Form]:
        if len(sources) > MAX_VARIANTS:
            raise too_many()
        inference = self._inference
        for source in sources:
            checks.check_source(source, {})
            if type(source.op) is Complex and source.op.pattern.function and not source.op.pattern.roots:
                raise InputError(
                    f"{source.op.name} is the root of a pattern, so it must list its root nodes", source.span
                )
        transformed = checks.check_result(result)
        matched = inference.start(sources)
        inference.propagate(matched)
        emitted = inference.start([result])
        bound = _bind(emitted, matched, result) if sources else []
        roots: list[tuple[PatternNode, PatternNode]] = []
        for source in sources:
            roots += zip(_root(source).values(), result.values(), strict=False)
        while True:
            inference.propagate(emitted, bound)
            changed = False
            for first, second in roots:
                if first.type is not second.type:
                    changed |= inference.equate(first, second)
            if changed:
                inference.propagate(matched)
            elif node := matched.first_ambiguous():
                raise errors.ambiguous(inference.types, node)
            elif not inference.choose(emitted):
                break
        if sources and (node := emitted.first_ambiguous()):
            raise errors.ambiguous(inference.types, node)
        inference.check_literals(matched)
        inference.check_literals(emitted)
        if transformed:
            result = _promoted(result.copied())
            inference.propagate(emitted := inference.start([result]))
            while node := emitted.first_ambiguous():
                inference.choose_for_transform(node)
                inference.propagate(emitted)
        frozen = [self._forms.freeze(source) for source in sources], self._forms.freeze(result)
        for form in frozen[0]:
            _check_uses(form, frozen[1], matched, emitted)
        return frozen


def _root(node: PatternNode) -> PatternNode:
    return _root(node.children[0]) if node.redundant else node


def _promoted(node: PatternNode) -> PatternNode:
    """Turn each transform that a fragment attached to a node into a node above it."""
    if not node.name:
        node.children = [_promoted(child) for child in node.children]
    transform, node.transform = node.transform, None
    return apply(transform, [node], "", node.dag) if transform else node


def _bind(
    emitted: ConstraintSet, matched: ConstraintSet, result: PatternNode
) -> list[tuple[PatternNode, PatternNode]]:
    bound = []
    for name, node in emitted.named.items():
        if name not in matched.named:
            close = closest(name, matched.named)
            notes = [Note(f"did you mean `${close}`?", matched.named[close].span)] if close else []
            raise InputError(
                f"{node.subject} is used in the result, but the source doesn't name it", node.span, notes
            )
        bound.append((node, matched.named[name]))
    # A result that is only a register class reads the same register at another type.
    return [] if type(result.op) is Leaf and result.op.role is Role.CLASS else bound


def _check_class(node: PatternNode, decl: DeclaredOperand, op: InstructionOp) -> None:
    if node.op.record is not decl.record and type(node.op) is Leaf and node.op.role is not Role.TYPE:
        message = (
            f"{node.subject} is a {node.op.name} in the pattern, but a {decl.operand.record} in the operands"
        )
        raise InputError(f"{message} of {op.name}", node.span)


def _check_uses(source: Form, result: Form, matched: ConstraintSet, emitted: ConstraintSet) -> None:
    used, named = set(result.names), set(source.names)
    if used == named:
        return
    for name in result.names:
        if name not in named:
            node = emitted.named[name]
            raise InputError(f"{node.subject} is named by only some alternatives of the source", node.span)
    for name in source.names:
        if name not in used and source.names.count(name) == 1:
            hint = Note("leave the name out, or write `srcvalue` for a value that the result doesn't need")
            raise InputError(f"`${name}` is never used in the result", matched.named[name].span, [hint])
