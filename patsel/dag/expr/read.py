"""Reads a DAG from a TableGen dag, written as the source of a pattern is."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from patsel.dag.build import build_dag
from patsel.dag.expr.fragments import Fragment
from patsel.dag.expr.syntax import MAX_DEPTH, ParsedDag, parse
from patsel.dag.expr.types import UntypedNode, Usage, infer_types, restrict
from patsel.dag.model import ARG, CONSTANT, CONSTANTS, FLAGS, FLOAT_CONSTANT, Dag
from patsel.dag.vocabulary import DagType, Mistake, Signature, Vocabulary, counted, unknown
from patsel.diagnostics import InputError, Note
from patsel.spelling import respelled

_MAX_NODES = 2000
_Named = dict[str, UntypedNode]  # The value of each `$name`.
_SYMBOL = "a condition code or a value type"


class ExpressionScope(NamedTuple):
    """The names and types, from the rules' files, that a TableGen dag is resolved against."""

    vocabulary: Vocabulary
    classes: Mapping[str, Sequence[str]]  # The types of each register class.
    others: Mapping[str, str]  # For each name that a DAG can't use, a description for the error.
    usage: Usage
    fragments: Callable[[], Mapping[str, Fragment]]  # Lazy, since it may parse the files again.


def read_expression(
    text: str, file: str, names: ExpressionScope, uniform: Collection[str]
) -> tuple[Dag, list[Note]]:
    """The DAG and its warnings. `uniform` names the inputs that aren't divergent."""
    reader = _ExpressionReader(names)
    root = reader.read(parse(text, file), reader.named, 0)
    if root.signature is None and root.value is None:
        raise InputError("this has no node to select", root.span)
    infer_types(reader.nodes, names.usage)
    inputs = [name for name, each in reader.named.items() if each.signature is None and each.value is None]
    for name in uniform:
        if name.removeprefix("$") not in inputs:
            raise InputError(f"in --uniform: {unknown('input', name, inputs)}")
    warnings = list(dict.fromkeys(reader.warnings))
    uniform = {name.removeprefix("$") for name in uniform}
    return _build(reader.nodes, root, names.vocabulary, uniform), warnings


class _ExpressionReader:
    def __init__(self, names: ExpressionScope) -> None:
        self.nodes: list[UntypedNode] = []
        self.named: _Named = {}
        self.warnings: list[Note] = []
        self._known, self._vocabulary = names, names.vocabulary
        self._types = [each for each in self._vocabulary.types.values() if each.bits and each.kind != "other"]
        self._outermost = ""  # The fragment that the user wrote.

    def read(self, parsed: ParsedDag, scope: _Named, depth: int) -> UntypedNode:
        if depth > 2 * MAX_DEPTH or len(self.nodes) > _MAX_NODES:
            raise InputError(
                f"with its fragments, this is too deep or has over {_MAX_NODES} nodes", parsed.span
            )
        head, name = parsed.head, parsed.name
        operands = [self.read(operand, scope, depth + 1) for operand in parsed.operands or ()]
        for operand in operands:
            if not operand.results:
                raise InputError(f"{operand.label} has no value, so it can't be an operand", operand.span)
        if head is None:
            return self._input(parsed, self._types, scope)
        if not isinstance(head, str):
            kinds = ("float",) if isinstance(head, float) else ("int", "float")
            scalars = [each for each in self._types if each.kind in kinds and not each.vector_length]
            made = self._add(UntypedNode(f"`{head}`", parsed.span, [scalars], value=head))
        elif parsed.operands is None and not name and self._vocabulary.is_symbol(head):
            return UntypedNode(f"`{head}`", parsed.span, [self._vocabulary.typed([head])], is_symbol=True)
        elif types := self._types_of(head):
            if parsed.operands is None:
                return self._input(parsed, types, scope)
            if len(operands) != 1:
                raise InputError(f"a cast to `{head}` takes one operand", parsed.span)
            if not (made := operands[0]).is_symbol:  # LLVM writes a condition code as `(OtherVT SETEQ)`.
                restrict(made, types, parsed.span)
        elif head in self._vocabulary.operators and head != ARG:
            made = self._node(parsed, self._vocabulary.operators[head], operands)
        else:
            made = self._fragment(parsed, head, operands, scope, depth)
        made.flags += parsed.flags
        if name and scope.setdefault(name, made) is not made:
            raise InputError(f"`${name}` already names another value", parsed.span)
        if scope is self.named:
            made.name = made.name or name
        return made

    def _add(self, pending: UntypedNode) -> UntypedNode:
        self.nodes.append(pending)
        return pending

    def _types_of(self, name: str) -> list[DagType]:
        known = self._vocabulary.types
        if name in known:
            return [known[name]] if known[name].bits else self._types
        return [known[each] for each in self._known.classes.get(name, ()) if each in known]

    def _input(self, parsed: ParsedDag, types: Sequence[DagType], scope: _Named) -> UntypedNode:
        if not parsed.name:
            raise InputError("an input needs a name, as in `i32:$x`", parsed.span)
        if parsed.name not in scope:
            fresh = UntypedNode(f"`${parsed.name}`", parsed.span, [list(types)], name=parsed.name)
            scope[parsed.name] = self._add(fresh)
        elif not scope[parsed.name].is_symbol:
            restrict(scope[parsed.name], types, parsed.span)
        return scope[parsed.name]

    def _node(self, parsed: ParsedDag, signature: Signature, operands: list[UntypedNode]) -> UntypedNode:
        label = f"`{parsed.head}`"
        if signature.opcode in CONSTANTS:
            raise InputError(f"{label} stands for any constant; write one, such as `(i32 5)`", parsed.span)
        if not signature.takes(len(operands)):
            wanted = counted(signature.operands, "operand")
            raise InputError(f"{label} takes {wanted}, but is given {len(operands)}", parsed.span)
        symbols = signature.positions("symbol")
        for number, operand in enumerate(operands, signature.results):
            if operand.is_symbol != (number in symbols):
                wanted = _SYMBOL if number in symbols else "a value, such as `i32:$x`"
                raise InputError(f"{label} takes {wanted} here", operand.span)
        results = [list(self._types) for _ in range(signature.results)]
        return self._add(UntypedNode(label, parsed.span, results, signature, operands))

    def _fragment(
        self, parsed: ParsedDag, head: str, operands: list[UntypedNode], scope: _Named, depth: int
    ) -> UntypedNode:
        if parsed.flags and parsed.flags[0] not in FLAGS:
            raise InputError(f"a class can't be used here; write the node that `{head}` wraps", parsed.span)
        if head in self._known.others:
            raise InputError(f"`{head}` is {self._known.others[head]}", parsed.span)
        fragments = self._known.fragments()
        if (found := fragments.get(head)) is None:
            raise InputError(self._unknown(head, fragments), parsed.span)
        if scope is self.named:
            self._outermost = head
        if len(operands) != len(found.parameters):
            wanted = counted(len(found.parameters), "operand")
            raise InputError(f"`{head}` takes {wanted}, but is given {len(operands)}", parsed.span)
        if found.has_code:
            self.warnings.append(Note(f"`{self._outermost}` is read without its C++ guard", parsed.span))
        arguments = dict(zip(found.parameters, operands, strict=True))
        made = self.read(found.body.at(parsed.span), arguments, depth + 1)
        made.mem |= found.mem
        if made.signature and made.signature.memory != "no" and made not in operands:
            made.label = f"`{head}`"  # Errors name the fragment, such as `load`, rather than `ld`.
        return made

    def _unknown(self, name: str, fragments: Collection[str]) -> str:
        vocabulary, others = self._vocabulary, self._known.others
        known = [*vocabulary.operators, *vocabulary.symbols(), *fragments, *self._known.classes]
        if not respelled(name, known, vocabulary.opcodes()) and (other := respelled(name, others)):
            return f"`{name}` is {others[other]}"
        return unknown("name", name, known, vocabulary.opcodes())


def _build(
    nodes: Sequence[UntypedNode], root: UntypedNode, vocabulary: Vocabulary, uniform: Collection[str]
) -> Dag:
    """Builds the DAG from typed nodes. As in LLVM, equal nodes without an effect are merged."""
    taken = {pending.name for pending in nodes}
    fresh = (id for number in itertools.count() if (id := f"t{number}") not in taken)
    ops = {signature.opcode: signature.name for signature in vocabulary.operators.values()}
    ids: dict[UntypedNode, str] = {}
    shared: dict[str, str] = {}
    listed: list[tuple[dict[str, Any], UntypedNode]] = []
    for pending in nodes:
        types = [slot[0] for slot in pending.results]
        node: dict[str, Any] = {"type": [each.name for each in types], "flags": pending.flags}
        if signature := pending.signature:
            operands = [each.results[0][0].name if each.is_symbol else ids[each] for each in pending.operands]
            node |= {"op": signature.name, "operands": operands}
            if signature.memory == "must" or pending.mem:
                node["mem"] = {"addrspace": 0} | pending.mem
        elif pending.value is not None:
            opcode = FLOAT_CONSTANT if types[0].kind == "float" else CONSTANT
            node |= {"op": ops.get(opcode, opcode), "value": pending.value}
        else:
            node |= {"op": ARG, "divergent": pending.name not in uniform}
        key = repr(node) if node["op"] != ARG and not (signature and signature.effect) else str(len(ids))
        if key not in shared:
            # An input that a fragment introduces may have the same name as one of the user's.
            shared[key] = pending.name if pending.name and pending.name not in ids.values() else next(fresh)
            listed.append((node | {"id": shared[key]}, pending))
        ids[pending] = shared[key]
    roots = [f"{ids[root]}:{number}" if number else ids[root] for number in range(len(root.results))]
    try:
        return build_dag([node for node, _ in listed], roots, vocabulary)
    except Mistake as mistake:
        raise InputError(str(mistake), listed[mistake.node or 0][1].span) from None
