"""Reads a DAG from a TableGen dag, written as the source of a pattern is."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from patsel.dag.build import build_dag
from patsel.dag.expr.fragments import Fragment
from patsel.dag.expr.syntax import MOST_DEPTH, Written, parse
from patsel.dag.expr.types import Draft, Usage, restrict, settle
from patsel.dag.model import ARG, CONSTANT, CONSTANTS, FLAGS, FLOAT_CONSTANT, Dag
from patsel.dag.vocabulary import Mistake, Signature, Type, Vocabulary, counted, unknown
from patsel.diagnostics import InputError, Note

_MOST_NODES = 2000


class ExpressionScope(NamedTuple):
    """What the rules and their files know."""

    vocabulary: Vocabulary
    classes: Mapping[str, Sequence[str]]  # The types of each register class.
    others: Mapping[str, str]  # What each name is that can't stand in a DAG.
    usage: Usage
    fragments: Callable[[], Mapping[str, Fragment]]  # It may have to read the files again.


def read_expression(
    text: str, file: str, context: ExpressionScope, uniform: Collection[str]
) -> tuple[Dag, list[Note]]:
    """`uniform` names the inputs that aren't divergent. The notes are warnings."""
    reader = _ExpressionReader(context)
    root = reader.draft(parse(text, file), reader.named, 0)
    if root.signature is None and root.value is None:
        raise InputError("this has no node to select", root.span)
    settle(reader.drafts, context.usage)
    inputs = [name for name, each in reader.named.items() if each.signature is None and each.value is None]
    for name in uniform:
        if name.removeprefix("$") not in inputs:
            raise InputError(f"in --uniform: {unknown('input', name, inputs)}")
    warnings = list(dict.fromkeys(reader.warnings))
    return _build(reader.drafts, root, context.vocabulary, {n.removeprefix("$") for n in uniform}), warnings


class _ExpressionReader:
    def __init__(self, context: ExpressionScope) -> None:
        self.drafts: list[Draft] = []
        self.named: dict[str, Draft] = {}
        self.warnings: list[Note] = []
        self._context, self._vocabulary = context, context.vocabulary
        self._types = [each for each in self._vocabulary.types.values() if each.bits and each.kind != "other"]
        self._outermost = ""  # The fragment that the user wrote.

    def draft(self, written: Written, scope: dict[str, Draft], depth: int) -> Draft:
        if depth > 2 * MOST_DEPTH or len(self.drafts) > _MOST_NODES:
            raise InputError(
                f"with its fragments, this is too deep or has over {_MOST_NODES} nodes", written.span
            )
        head, name = written.head, written.name
        operands = [self.draft(operand, scope, depth + 1) for operand in written.operands or ()]
        for operand in operands:
            if not operand.results:
                raise InputError(f"{operand.label} has no value, so it can't be an operand", operand.span)
        if head is None:
            return self._input(written, self._types, scope)
        if not isinstance(head, str):
            kinds = ("float",) if isinstance(head, float) else ("int", "float")
            scalars = [each for each in self._types if each.kind in kinds and not each.vector_length]
            made = self._add(Draft(f"`{head}`", written.span, [scalars], value=head))
        elif written.operands is None and not name and self._vocabulary.is_symbol(head):
            return Draft(f"`{head}`", written.span, [self._vocabulary.typed([head])], is_symbol=True)
        elif types := self._stands_for(head):
            if written.operands is None:
                return self._input(written, types, scope)
            if len(operands) != 1:
                raise InputError(f"a cast to `{head}` takes one operand", written.span)
            if not (made := operands[0]).is_symbol:  # LLVM writes a condition code as `(OtherVT SETEQ)`.
                restrict(made, types, written.span)
        elif head in self._vocabulary.operators and head != ARG:
            made = self._node(written, self._vocabulary.operators[head], operands)
        else:
            made = self._fragment(written, head, operands, scope, depth)
        made.flags += written.flags
        if name and scope.setdefault(name, made) is not made:
            raise InputError(f"`${name}` already names another value", written.span)
        if scope is self.named:
            made.name = made.name or name
        return made

    def _add(self, draft: Draft) -> Draft:
        self.drafts.append(draft)
        return draft

    def _stands_for(self, name: str) -> list[Type]:
        known = self._vocabulary.types
        if name in known:
            return [known[name]] if known[name].bits else self._types
        return [known[each] for each in self._context.classes.get(name, ()) if each in known]

    def _input(self, written: Written, types: Sequence[Type], scope: dict[str, Draft]) -> Draft:
        if not written.name:
            raise InputError("an input needs a name, as in `i32:$x`", written.span)
        if written.name not in scope:
            fresh = Draft(f"`${written.name}`", written.span, [list(types)], name=written.name)
            scope[written.name] = self._add(fresh)
        elif not scope[written.name].is_symbol:
            restrict(scope[written.name], types, written.span)
        return scope[written.name]

    def _node(self, written: Written, signature: Signature, operands: list[Draft]) -> Draft:
        label = f"`{written.head}`"
        if signature.opcode in CONSTANTS:
            raise InputError(f"{label} stands for any constant; write one, such as `(i32 5)`", written.span)
        if len(operands) < signature.operands or (
            len(operands) > signature.operands and not signature.variadic
        ):
            wanted = counted(signature.operands, "operand")
            raise InputError(f"{label} takes {wanted}, but is given {len(operands)}", written.span)
        symbols = signature.positions("symbol")
        for number, operand in enumerate(operands, signature.results):
            if operand.is_symbol != (number in symbols):
                wanted = (
                    "a value, such as `i32:$x`" if operand.is_symbol else "a condition code or a value type"
                )
                raise InputError(f"{label} takes {wanted} here", operand.span)
        results = [list(self._types) for _ in range(signature.results)]
        return self._add(Draft(label, written.span, results, signature, operands))

    def _fragment(
        self, written: Written, head: str, operands: list[Draft], scope: dict[str, Draft], depth: int
    ) -> Draft:
        if written.flags and written.flags[0] not in FLAGS:
            raise InputError(f"a class can't be used here; write the node that `{head}` wraps", written.span)
        if head in self._context.others:
            raise InputError(f"`{head}` is {self._context.others[head]}", written.span)
        fragments = self._context.fragments()
        if (found := fragments.get(head)) is None:
            known = [*self._vocabulary.operators, *self._vocabulary.types, *self._vocabulary.condition_codes]
            raise InputError(unknown("name", head, [*known, *fragments]), written.span)
        if scope is self.named:
            self._outermost = head
        if len(operands) != len(found.parameters):
            wanted = counted(len(found.parameters), "operand")
            raise InputError(f"`{head}` takes {wanted}, but is given {len(operands)}", written.span)
        if found.has_code:
            self.warnings.append(Note(f"`{self._outermost}` is read without its C++ guard", written.span))
        made = self.draft(
            found.body.at(written.span), dict(zip(found.parameters, operands, strict=True)), depth + 1
        )
        made.mem |= found.mem
        if made.signature and made.signature.memory != "no" and made not in operands:
            made.label = f"`{head}`"  # Nobody writes `ld` or `st`.
        return made


def _build(drafts: Sequence[Draft], root: Draft, vocabulary: Vocabulary, uniform: Collection[str]) -> Dag:
    """As in LLVM, equal nodes without an effect are one node."""
    taken = {draft.name for draft in drafts}
    fresh = (id for number in itertools.count() if (id := f"t{number}") not in taken)
    ops = {signature.opcode: signature.name for signature in vocabulary.operators.values()}
    ids: dict[Draft, str] = {}
    shared: dict[str, str] = {}
    listed: list[tuple[dict[str, Any], Draft]] = []
    for draft in drafts:
        types = [slot[0] for slot in draft.results]
        node: dict[str, Any] = {"type": [each.name for each in types], "flags": draft.flags}
        if signature := draft.signature:
            operands = [each.results[0][0].name if each.is_symbol else ids[each] for each in draft.operands]
            node |= {"op": signature.name, "operands": operands}
            if signature.memory == "must" or draft.mem:
                node["mem"] = {"addrspace": 0} | draft.mem
        elif draft.value is not None:
            opcode = FLOAT_CONSTANT if types[0].kind == "float" else CONSTANT
            node |= {"op": ops.get(opcode, opcode), "value": draft.value}
        else:
            node |= {"op": ARG, "divergent": draft.name not in uniform}
        key = repr(node) if node["op"] != ARG and not (signature and signature.effect) else str(len(ids))
        if key not in shared:
            # An input of a fragment's own has a name that the user's inputs may have too.
            shared[key] = draft.name if draft.name and draft.name not in ids.values() else next(fresh)
            listed.append((node | {"id": shared[key]}, draft))
        ids[draft] = shared[key]
    roots = [f"{ids[root]}:{number}" if number else ids[root] for number in range(len(root.results))]
    try:
        return build_dag([node for node, _ in listed], roots, vocabulary)
    except Mistake as mistake:
        raise InputError(str(mistake), listed[mistake.node or 0][1].span) from None
