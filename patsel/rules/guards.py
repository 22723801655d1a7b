"""The conditions and computed immediates of an entry, as terms over facts about its source."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from msgspec import structs

from patsel.cxx import translate
from patsel.cxx.environment import Environment, MachineIr, SnippetContext
from patsel.cxx.facts import Opaque, Translation
from patsel.cxx.shapes import CONSTANTS, MachineType, NodeShape
from patsel.cxx.values import SDValue
from patsel.diagnostics import Span
from patsel.rules.guard_fields import fields_hold
from patsel.rules.model import Entry, GuardCall, Kind, Operator, RuleSet, Tree
from patsel.rules.walk import Path, walk
from patsel.terms import TRUE, const

_MEMORY = frozenset({"SDNPMayLoad", "SDNPMayStore", "SDNPMemOperand"})
_ALWAYS = Translation(TRUE)


@dataclass(frozen=True)
class Condition:
    name: str  # Of the fragment, transform or Predicate. Also names the host callback, if it is opaque.
    span: Span
    kind: Literal["guard", "predicate", "transform"]
    path: Path  # Of the guarded node from the source's root; () for a Predicate.
    meaning: Translation | Opaque  # Every fact's path is from the source's root.
    never: bool = False  # The C++ is a plain `return false`: switched off on purpose.
    instruction: str = ""  # For a Predicate that isn't the rule's own: the instruction that needs it.


class Guards:
    """Translates the C++ of entries, caching by snippet and by the `NodeShape` that it is applied to."""

    def __init__(self, rules: RuleSet, environment: Environment) -> None:
        self._rules = rules
        self._types = {name: MachineType(*structs.astuple(type)) for name, type in rules.types.items()}
        subregisters = {(each.offset, each.bits): name for name, each in reversed(rules.subregisters.items())}
        self.context = SnippetContext(
            environment, self._types, _arities(rules), subregisters, machine_ir(rules)
        )
        self._shapes: dict[Tree, NodeShape] = {}
        self._sources: dict[Tree, list[Condition]] = {}
        self._guards: dict[tuple[GuardCall, Path, NodeShape], list[Condition]] = {}
        self._predicates: dict[str, Condition] = {}
        self._predicates_with = functools.cache(self._find_predicates)
        self._tests: dict[str, tuple[Translation | Opaque, bool]] = {}  # By a Predicate's code.
        self._transforms: dict[tuple[str, SDValue, SDValue | None, str], Translation | Opaque] = {}

    def conditions(self, entry: Entry) -> list[Condition]:
        """Return the entry's and its instructions' Predicates, then its guards, except those always true."""
        guards = self._sources.get(entry.source)
        if guards is None:
            guards = self._sources[entry.source] = list(self._guards_in(entry.source))
        return self.predicates(entry) + guards

    def predicates(self, entry: Entry) -> list[Condition]:
        used = [tree.op for _, tree in walk(entry.result) if tree.kind is Kind.INSTRUCTION]
        return [*self._predicates_with(entry.predicates, *used)]

    def _find_predicates(self, own: tuple[str, ...], *used: str) -> list[Condition]:
        needed = {name: op for op in used for name in self._rules.instructions[op].predicates}
        predicates = [*map(self.predicate, dict.fromkeys(own))]
        predicates += (self._needed(name, op) for name, op in needed.items() if name not in own)
        return [condition for condition in predicates if condition.meaning != _ALWAYS]

    def immediate(self, entry: Entry, transform: Tree) -> Condition:
        """Translate a transform in the entry's result. The `path` is that of its innermost operand."""
        record, operand = self._rules.transforms[transform.op], transform.operands[0]
        path: Path = ()
        defined = TRUE
        node: SDValue | Opaque
        if operand.kind is Kind.TRANSFORM:
            inner = self.immediate(entry, operand)
            path = inner.path
            if isinstance(inner.meaning, Opaque):
                node = Opaque(f"in `{inner.name}`: {inner.meaning.reason}")
            else:
                node, defined = _made(inner.meaning), inner.meaning.defined
        else:
            node = self._argument(entry, operand)
            path = node.path or () if isinstance(node, SDValue) else ()
        if isinstance(node, Opaque):
            return Condition(record.name, record.span, "transform", path, node)
        user = None
        if record.node_class == "MachineOperand" and path:
            user = SDValue(path[:-1], self._shape(dict(walk(entry.source))[path[:-1]]))
        key = (record.name, node, user, entry.word)
        if key not in self._transforms:
            context = structs.replace(self.context, word=entry.word)
            self._transforms[key] = translate.transform(context, record.code, node, record.node_class, user)
        meaning = self._transforms[key]
        if isinstance(meaning, Translation):
            meaning = replace(meaning, defined=defined & meaning.defined)
        return Condition(record.name, record.span, "transform", path, meaning)

    def predicate(self, name: str) -> Condition:
        if name not in self._predicates:
            record = self._rules.predicates[name]
            if (code := record.code) not in self._tests:
                never = translate.is_switched_off(f"return {code};")
                self._tests[code] = translate.predicate(self.context, code), never
            meaning, never = self._tests[code]
            self._predicates[name] = Condition(name, record.span, "predicate", (), meaning, never)
        return self._predicates[name]

    def _needed(self, name: str, instruction: str) -> Condition:
        """Return an instruction's predicate. Even if it is `false`, the rule isn't deliberately disabled."""
        return replace(self.predicate(name), never=False, instruction=instruction)

    def _guards_in(self, source: Tree) -> Iterator[Condition]:
        for path, tree, is_output in _walk(source):
            # LLVM's matcher tests nothing of what a ComplexPattern's C++ gives.
            for call in () if is_output and self._rules.selector else tree.guards:
                key = (call, path, self._output(tree) if is_output else self._shape(tree))
                if key not in self._guards:
                    self._guards[key] = [found for found in self._guard(*key) if found.meaning != _ALWAYS]
                yield from self._guards[key]

    def _guard(self, call: GuardCall, path: Path, shape: NodeShape) -> Iterator[Condition]:
        guard, node, context = self._rules.guards[call.name], SDValue(path, shape), self.context
        if guard.fields:
            meaning = translate.attempt(context, lambda run: fields_hold(run, dict(guard.fields), node))
            yield Condition(guard.name, guard.span, "guard", path, meaning)
        if (code := guard.immediate_code).strip():
            meaning = translate.immediate_guard(context, code, node, guard.immediate_type)
        elif (code := guard.code).strip():
            operands = [_descend(node, steps) for steps in call.operands]
            meaning = translate.guard(context, code, node, guard.node_class, operands)
        else:
            return
        yield Condition(guard.name, guard.span, "guard", path, meaning, translate.is_switched_off(code))

    def _argument(self, entry: Entry, operand: Tree) -> SDValue | Opaque:
        """Return a transform's operand: a literal, or the part of the source that it names."""
        if operand.kind in (Kind.INT, Kind.SYMBOL):
            return SDValue(None, self._shape(operand))
        if operand.kind is not Kind.VALUE:
            return Opaque("its operand is neither a constant nor a part of the source")
        places = [place for place in _walk(entry.source) if operand.names[0] in place[1].names]
        if not places:
            return Opaque(f"the source has no `${operand.names[0]}`")
        path, tree, is_output = min(places, key=lambda place: place[1].kind is Kind.VALUE)
        if tree.kind is Kind.COMPLEX:
            if self._rules.complex_patterns[tree.op].outputs != 1:
                return Opaque(f"its operand stands for all the outputs of `{tree.op}`")
            return SDValue((*path, 0), self._output(tree.operands[0] if tree.operands else tree))
        shape = self._output(tree) if is_output else self._shape(tree)
        # `imm:$x` in a result is a target constant, but a renderer gets the `G_CONSTANT`.
        if operand.op == "imm" and shape.opcode == CONSTANTS[0] and not self._rules.is_global_isel:
            shape = structs.replace(shape, opcode=CONSTANTS[1])
        return SDValue(path, shape)

    def _type(self, tree: Tree) -> MachineType | None:
        return self._types.get(tree.types[0]) if tree.types else None

    def _output(self, tree: Tree) -> NodeShape:
        # The outputs of a leaf have no types of their own: they are given that of the matched node.
        written = tree.kind is not Kind.COMPLEX and not any("." in name for name in tree.names)
        return NodeShape(type=self._type(tree) if written else None, constant=True, output=True)

    def _shape(self, tree: Tree) -> NodeShape:
        shape = self._shapes.get(tree)
        if shape is None:
            shape = self._shapes[tree] = self._new_shape(tree)
        return shape

    def _new_shape(self, tree: Tree) -> NodeShape:
        type = self._type(tree)
        if tree.kind is Kind.INT and type and type.bits and not type.vector_length:
            return NodeShape(type=type, constant=True, value=const(tree.value, type.bits))
        if tree.kind is Kind.SYMBOL and tree.op in self._rules.condition_codes:
            return NodeShape("ISD::CONDCODE", type, symbol=tree.op)
        if tree.kind is Kind.SYMBOL and tree.op in self._types:
            return NodeShape("ISD::VALUETYPE", type, symbol=tree.op)
        if tree.kind is not Kind.NODE:
            return NodeShape(type=type, complex=tree.kind is Kind.COMPLEX)
        operator = self._rules.operators[tree.op]
        opcode, chained = operator.opcode, "SDNPHasChain" in operator.properties
        if _is_intrinsic(operator):
            opcode = "ISD::INTRINSIC_" + (
                "WO_CHAIN" if not chained else "W_CHAIN" if operator.results else "VOID"
            )
        if "::" not in opcode:  # `immAllOnesV` and its like stand for several opcodes.
            return NodeShape(type=type)
        return NodeShape(
            opcode,
            type,
            tuple(map(self._shape, tree.operands)),
            hidden=chained + _is_intrinsic(operator),
            results=operator.results,
            memory=bool(_MEMORY & operator.properties),
            constant=opcode in CONSTANTS,
        )


def _is_intrinsic(operator: Operator) -> bool:
    return operator.opcode.startswith("int_")


def machine_ir(rules: RuleSet) -> MachineIr | None:
    if not (rules.is_global_isel and (own := rules.global_isel)):
        return None
    known = (name for name in own.opcodes if name in rules.operators)
    opcodes = {rules.operators[name].opcode: own.opcodes[name] for name in known}
    sizes = {name: each.bits for name, each in rules.register_classes.items() if not each.size_varies}
    return MachineIr(opcodes, own.banks, own.has_float_types, sizes)


def _arities(rules: RuleSet) -> dict[str, int]:
    """Return the operand count of each opcode whose C++ operands are exactly those that patterns write."""
    counts: dict[str, set[int]] = {}
    for operator in rules.operators.values():
        unseen = operator.properties & {"SDNPHasChain", "SDNPInGlue", "SDNPOptInGlue", "SDNPVariadic"}
        plain = not unseen and not _is_intrinsic(operator) and "INTRINSIC" not in operator.opcode
        counts.setdefault(operator.opcode, set()).add(operator.operands if plain else -1)
    return {opcode: min(found) for opcode, found in counts.items() if len(found) == 1 and min(found) >= 0}


def _walk(tree: Tree) -> Iterator[tuple[Path, Tree, bool]]:
    """Each subtree, with its path and whether it names an output of a ComplexPattern."""
    patterns: set[Path] = set()
    for path, each in walk(tree):
        yield path, each, bool(patterns) and path[:-1] in patterns
        if each.kind is Kind.COMPLEX:
            patterns.add(path)


def _descend(node: SDValue, steps: Path) -> SDValue | None:
    shape = node.shape
    for step in steps:
        if step >= len(shape.operands):
            return None
        shape = shape.operands[step]
    return SDValue((*(node.path or ()), *steps), shape) if steps else None


def _made(meaning: Translation) -> SDValue:
    width = meaning.value.width
    type = MachineType(f"i{width}", "int", width)
    return SDValue(
        None, NodeShape(CONSTANTS[meaning.target_constant], type, constant=True, value=meaning.value)
    )
