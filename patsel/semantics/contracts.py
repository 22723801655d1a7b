"""Translates the contracts and the alternatives of ComplexPatterns that are written in TableGen."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Protocol

from msgspec.structs import replace

from patsel.cxx.environment import Environment
from patsel.cxx.facts import Ask, Fact, Opaque
from patsel.cxx.shapes import CONSTANTS, FLOAT_CONSTANTS
from patsel.diagnostics import InputError, Note, Span
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import ComplexAlternative, Entry, Kind, Meaning, Tree, ValueType
from patsel.rules.show import show
from patsel.rules.walk import walk
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.interfaces import TargetSemantics
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.lowering import Lowering
from patsel.semantics.registers import Immediate
from patsel.semantics.selection import Alternative, Build, Output, Physical
from patsel.semantics.values import Unsupported, Value, width_of
from patsel.terms import Term, all_of, const, postorder, substitute, variables
from patsel.terms.ops import FLOAT_OPS

_OWN_VALUE = Fact(Ask.VALUE).term


class SnippetTarget(TargetSemantics, Protocol):
    """A target, with what the C++ in its records may ask."""

    @property
    def environment(self) -> Environment: ...

    @property
    def lowering(self) -> Lowering: ...

    @property
    def machines(self) -> Sequence[Machine]: ...

    @property
    def processors(self) -> Mapping[str, Mapping[str, int]]: ...


class Contracts:
    def __init__(self, target: SnippetTarget) -> None:
        self._target = target
        self._rules = target.rules

    @cached_property
    def _guards(self) -> Guards:
        return Guards(self._rules, self._target.environment)

    def model(self, name: str) -> ComplexModel:
        """Raises `InputError` for C++ that can't be translated: a host has no callback for one guard."""
        records = {record.head.types[0]: record for record in self._rules.meanings[name]}
        first = next(iter(records.values()))
        promises = {key: [self._promise(o, r.span) for o in r.head.operands] for key, r in records.items()}

        def contract(context: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
            if type.name not in records:
                raise Unsupported(name, f"has no meaning at type {type.name}")
            return self._apply(context, records[type.name], promises[type.name], outputs)

        letters = "".join("i" if output.kind is Kind.NODE else "r" for output in first.head.operands)
        return ComplexModel(letters, f"it matches {show(first.body)}", contract)

    def _apply(
        self, context: ProofContext, record: Meaning, promises: Sequence[Term], outputs: Outputs
    ) -> tuple[Term, Term]:
        interpreter = Interpreter(self._target, Effects(World(context)))
        args, holds = [], []
        for declared, promise, output in zip(record.head.operands, promises, outputs, strict=True):
            type = interpreter.type(declared.types[0])
            if isinstance(output, Immediate):
                # The proof would cover only the immediates that fit the rule's narrower type.
                if output.value.width < type.bits:
                    reason = f"has no meaning with `${declared.names[0]}` narrower than {type.name}"
                    raise Unsupported(record.head.op, reason)
                bits = output.read(width_of(type))
                holds.append(bits.sext(output.value.width).eq(output.value))
                asked = (each for each in variables(promise) if each is not _OWN_VALUE)
                answers = {each: context.answer(Fact.of(each).detail) for each in asked}
                holds.append(substitute(promise, {**answers, _OWN_VALUE: bits.zext(64)}))
            else:
                bits = self._target.registers.read(context, output, width_of(type), type)
                if declared.kind is Kind.NODE and output.value is not None:
                    # It is an operand of a target's node, such as a symbol, which a relocation may scale.
                    context.require(context.opaque_bit("what the linker makes of a symbol as an immediate"))
            args.append(Value.of(type, bits))
        earlier = len(context.choices)
        body = interpreter.expand(record, args)
        bits, goal = body.values[0].bits, context.contract_goal
        # Rules are proved for every value of the body's choices, so a form needs only one that fits.
        witnesses = {
            context.choices_to_inputs(each): goal
            for each in context.choices[earlier:]
            if goal is not None and each.width == goal.width
        }
        holds.append(~body.undefined & ~body.values[0].any_poison)
        value = substitute(context.choices_to_inputs(bits), witnesses)
        return context.choices_to_inputs(all_of(holds)), value

    def _promise(self, output: Tree, at: Span) -> Term:
        """The condition that the guards on one output of the contract put on its value."""
        conditions = self._guards.conditions(Entry(-1, output, Tree(Kind.INT), (), 0, ()))
        promise = all_of(term for each in conditions for term in self._translated(each, at))
        others = (Fact.of(each) for each in variables(promise) if each is not _OWN_VALUE)
        if any(fact.ask is not Ask.SUBTARGET for fact in others):
            message = f"the guard on `${output.names[0]}` may ask only for its value and the subtarget"
            raise InputError(message, at)
        return promise

    def alternative(self, written: ComplexAlternative, letters: str) -> Alternative:
        """`letters` is the contract's `ComplexModel.outputs`."""
        entry, at = written.entry, written.span
        for number, (given, letter) in enumerate(zip(entry.result.operands, letters, strict=True), 1):
            if self._is_immediate(given, entry.source) != (letter == "i"):
                wanted, other = ("an immediate", "a register")[:: 1 if letter == "i" else -1]
                message = f"the contract says that output {number} is {wanted}, but this gives {other}"
                raise InputError(message, at)
        guards = [term for each in self._guards.conditions(entry) for term in self._translated(each, at)]

        def output(tree: Tree, widen: bool = False) -> Output:
            width = self._rules.types[tree.types[0]].bits if tree.types else 0
            match tree.kind:
                case Kind.VALUE:
                    return tree.names[0]
                case Kind.REGISTER:
                    return Physical(tree.op)
                case Kind.INSTRUCTION:
                    return Build(self._rules.instructions[tree.op], tuple(map(output, tree.operands)))
                case Kind.INT:
                    return const(tree.value, width if 0 < width < 64 else 64)
            defined, value = self._translated(self._guards.immediate(entry, tree), at)
            guards.append(defined)
            return value.sext(max(width, value.width)) if widen else value

        outputs = tuple(output(each, widen=True) for each in entry.result.operands)
        return Alternative(written.name, _unguarded(entry.source), outputs, all_of(guards))

    def _is_immediate(self, output: Tree, source: Tree) -> bool:
        if output.kind is not Kind.VALUE:
            return output.kind in (Kind.INT, Kind.TRANSFORM)
        named = [tree for _, tree in walk(source) if output.names[0] in tree.names]
        opcodes = {self._rules.operators[tree.op].opcode for tree in named if tree.kind is Kind.NODE}
        return any(tree.kind is Kind.INT for tree in named) or bool(opcodes & {*CONSTANTS, *FLOAT_CONSTANTS})

    def _translated(self, condition: Condition, at: Span) -> tuple[Term, Term]:
        """The condition under which the C++ is defined, and its value."""
        meaning = condition.meaning
        if isinstance(meaning, Opaque):
            reason = meaning.reason
        elif not (reason := self._obstacle(meaning.defined, meaning.value)):
            return meaning.defined, meaning.value
        message = f"a ComplexPattern can't use `{condition.name}`: {reason}"
        raise InputError(message, at, [Note(f"{condition.name} is defined here", condition.span)])

    def _obstacle(self, *terms: Term) -> str:
        """Why a matcher couldn't compute these terms without a host callback, or ""."""
        if any(term.width > 64 or term.op in FLOAT_OPS for term in postorder(terms)):
            return "it computes with floats, or with more than 64 bits"
        answered = next(iter(self._target.processors.values()), {})
        for fact in map(Fact.of, variables(*terms)):
            if fact.ask is Ask.SUBTARGET and fact.detail not in answered:
                return f"no processor's features answer `{fact.detail}`"
        return ""


def _unguarded(tree: Tree) -> Tree:
    return replace(tree, guards=(), operands=tuple(map(_unguarded, tree.operands)))
