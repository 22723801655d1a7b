"""The model of a ComplexPattern whose contract and alternatives are written in TableGen."""

from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from patsel.cxx.environment import Environment
from patsel.cxx.facts import Ask, Fact, Opaque
from patsel.diagnostics import InputError, Note, Span
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import ComplexAlternative, Entry, Kind, Meaning, Tree, ValueType
from patsel.rules.show import show
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.features import getters
from patsel.semantics.interfaces import TargetSemantics
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Immediate
from patsel.semantics.selection import Alternative, Build, Output, Physical
from patsel.semantics.values import Unsupported, Value, width_of
from patsel.terms import Term, all_of, const, postorder, substitute, variables
from patsel.terms.ops import FLOAT_OPS

_OWN_VALUE = Fact(Ask.VALUE).term


class Contracts:
    def __init__(self, target: TargetSemantics) -> None:
        self._target = target
        self._rules = target.rules

    @cached_property
    def _guards(self) -> Guards:
        return Guards(self._rules, Environment())

    def model(self, name: str) -> ComplexModel:
        """Raises `InputError` for C++ that can't be translated: a host has no callback for one guard."""
        records = {record.head.types[0]: record for record in self._rules.meanings[name]}
        first = next(iter(records.values()))
        promises = {key: [self._promise(o, r.span) for o in r.head.operands] for key, r in records.items()}
        written = [(each.entry.result.types[0], each) for each in self._rules.alternatives.get(name, ())]
        alternatives = [(key, self._alternative(each, records[key].head)) for key, each in written]

        def contract(context: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
            if type.name not in records:
                raise Unsupported(name, f"has no meaning at type {type.name}")
            return self._apply(context, records[type.name], promises[type.name], outputs)

        def at(type: ValueType) -> list[Alternative]:
            return [alternative for key, alternative in alternatives if key == type.name]

        letters = "".join("i" if output.kind is Kind.NODE else "r" for output in first.head.operands)
        return ComplexModel(letters, f"it matches {show(first.body)}", contract, at if written else None)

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
                holds.append(substitute(promise, {_OWN_VALUE: bits.zext(64)}))
            else:
                bits = self._target.registers.read(context, output, width_of(type), type)
            args.append(Value.of(type, bits))
        body = interpreter.expand(record, args)
        # Rules assume the contract, so an alternative must satisfy it for every value of the body's choices.
        holds.append(~body.undefined & ~body.values[0].any_poison)
        return context.choices_to_inputs(all_of(holds)), context.choices_to_inputs(body.values[0].bits)

    def _promise(self, output: Tree, at: Span) -> Term:
        """The condition that the guards on one output of the contract put on its value."""
        conditions = self._guards.conditions(Entry(-1, output, Tree(Kind.INT), (), 0, ()))
        promise = all_of(term for each in conditions for term in self._translated(each, at))
        if any(variable is not _OWN_VALUE for variable in variables(promise)):
            raise InputError(f"the guard on `${output.names[0]}` may ask only for its value", at)
        return promise

    def _alternative(self, written: ComplexAlternative, head: Tree) -> Alternative:
        entry, at = written.entry, written.span
        guards = [term for each in self._guards.conditions(entry) for term in self._translated(each, at)]

        def output(tree: Tree, least: int = 0) -> Output:
            match tree.kind:
                case Kind.VALUE:
                    return tree.names[0]
                case Kind.REGISTER:
                    return Physical(tree.op)
                case Kind.INSTRUCTION:
                    return Build(self._rules.instructions[tree.op], tuple(map(output, tree.operands)))
                case Kind.INT:
                    width = self._rules.types[tree.types[0]].bits if tree.types else 0
                    return const(tree.value, width if 0 < width < 64 else 64)
            defined, value = self._translated(self._guards.immediate(entry, tree), at)
            guards.append(defined)
            return value.sext(max(least, value.width))

        widths = (self._rules.types[declared.types[0]].bits for declared in head.operands)
        outputs = tuple(map(output, entry.result.operands, widths))
        return Alternative(written.name, _unguarded(entry.source), outputs, all_of(guards))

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
        answered = next(iter(getters(self._rules.processors).values()), {})
        for fact in map(Fact.of, variables(*terms)):
            if fact.ask is Ask.SUBTARGET and fact.detail not in answered:
                return f"no processor's features answer `{fact.detail}`"
        return ""


def _unguarded(tree: Tree) -> Tree:
    return replace(tree, guards=(), operands=tuple(map(_unguarded, tree.operands)))
