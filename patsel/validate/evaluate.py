"""Runs a DAG or its selected code on values, by the meanings that proofs use.

What the values leave open stays a variable, such as an `undef` or the upper half of a register. Samples,
and then the solver, find the bits of the results that depend on one.
"""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from patsel.dag.code import Code
from patsel.dag.evaluation import Argument, Bits, Evaluation, argument_bits
from patsel.dag.model import ARG, Dag, Node
from patsel.dag.parts import Part, Parts
from patsel.dag.vocabulary import DagType, Mistake, unknown
from patsel.diagnostics import InputError, Note, PatselError
from patsel.semantics.context import Machine
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.isd.control import ADDRESSES
from patsel.semantics.target import Target
from patsel.semantics.values import LABEL, Unsupported, Value, width_of
from patsel.smt.limits import Undecided
from patsel.terms import Term, any_of, concat, const, substitute, variables
from patsel.validate.code_values import CodeValues
from patsel.validate.concrete import (
    Address,
    ConcreteContext,
    ConcreteEffects,
    address_of,
    variations,
    varying,
)
from patsel.validate.dag_values import DagValues


class Values(NamedTuple):
    """What `Patterns.evaluate` is given."""

    arguments: Mapping[str, Argument]
    memory: Mapping[tuple[int, int], bytes]
    fill: Callable[[int, int], int] | None
    state: Mapping[str, int]


class Lowered(NamedTuple):
    """What stands for a DAG: its legal form, and perhaps the code for that."""

    dag: Dag
    parts: Parts
    code: Code | None = None


def evaluate(
    target: Target, mcpu: str, wave_size: int | None, given: Dag, lowered: Lowered, values: Values
) -> Evaluation:
    """Runs `lowered` on the arguments of `given`, and gives the roots of `given`."""
    facts = {**target.selection.answers(mcpu, given.mode, wave_size), **target.implied_facts(given)}
    facts |= target.implied_facts(lowered.dag)  # A merged access may be misaligned, if the runtime allows.
    try:
        return _Run(target, Machine(mcpu, facts, mcpu), given, values).of(lowered)
    except Unsupported as missing:
        raise PatselError(f"can't evaluate this: {missing}") from None
    except Undecided:
        raise PatselError("can't evaluate this: the solver couldn't tell which bits are free") from None


class _Run:
    def __init__(self, target: Target, machine: Machine, given: Dag, values: Values) -> None:
        self._given, self._values = given, values
        self._context = ConcreteContext(machine, {**target.state(given.mode), **values.state})
        target.registers.run_alone(self._context)
        # A block gets an address that no indirect branch is likely to give.
        blocks = (node.id for node in given.nodes if node.opcode == "ISD::BasicBlock")
        self._blocks = {name: (1 << LABEL.bits) - number for number, name in enumerate(blocks, 1)}
        self._memory: dict[Address, int] = {}
        for (space, address), data in values.memory.items():
            place, _ = target.memory.locate(self._context, const(space, 32), const(address, 64), 1, False)
            memory, start = address_of(place)
            self._memory.update(((memory, start + offset), byte) for offset, byte in enumerate(data))
        self._effects = ConcreteEffects(self._context, self._initial)
        self._interpreter = Interpreter(target, self._effects)

    def _initial(self, address: Address) -> int | None:
        fill = self._values.fill
        return fill(*address) if fill and address not in self._memory else self._memory.get(address)

    def of(self, lowered: Lowered) -> Evaluation:
        arguments, dag, type = self._arguments(lowered.parts), lowered.dag, self._interpreter.type
        if lowered.code is None:
            source = DagValues(dag, self._interpreter)
            source.values |= {i: [arguments[n.id]] for i, n in enumerate(dag.nodes) if _is_input(n)}
            for index in source.effects:
                source.of(index)
            roots, undefined = {name: source.at(root) for name, root in dag.roots.items()}, source.undefined
        else:
            result = CodeValues(self._interpreter, arguments.__getitem__)
            for instruction in lowered.code.instructions:
                result.run(instruction)
            roots, undefined = {}, result.undefined
            for name, root in dag.roots.items():
                held = type(dag.nodes[root.node].types[root.result])
                roots[name] = Value.of(held, result.read(lowered.code.roots[name], held))
        return self._finish(roots, lowered.parts, any_of(undefined))

    def _arguments(self, parts: Parts) -> dict[str, Value]:
        given = self._values.arguments
        found = {name: Value.of(LABEL, const(address, LABEL.bits)) for name, address in self._blocks.items()}
        inputs = (node for node in self._given.nodes if _is_input(node) and node.id not in self._blocks)
        types = {node.id: node.types[0] for node in inputs}
        for name in given.keys() - types:
            raise InputError(unknown("argument", str(name), list(types)))
        for name, spelled in types.items():
            type = self._interpreter.type(spelled)
            if name not in given:
                raise InputError(f"the argument `{name}` needs a value")
            try:
                shape = DagType(type.name, type.kind, width_of(type), type.vector_length, type.element)
                whole = const(argument_bits(given[name], shape), type.bits)
            except Mistake as mistake:
                raise InputError(f"argument `{name}`: {mistake}") from None
            for part in parts.arguments.get(name, [Part(name, spelled, 0, type.bits)]):
                held, bits = self._interpreter.type(part.type), whole.extract(part.offset, part.bits)
                if spare := held.bits - part.bits:
                    bits = concat(self._context.new_input(f"${part.name} (upper bits)", spare), bits)
                found[part.name] = Value.of(held, bits)
        return found

    def _joined(self, name: str, roots: Mapping[str, Value], parts: Parts) -> tuple[str, Term, Term]:
        """The type, the bits and the poison mask of a root of the given DAG."""
        root = self._given.roots[name]
        type = self._interpreter.type(self._given.nodes[root.node].types[root.result])
        bits, poison = const(0, type.bits), const(0, type.bits)
        for part in parts.roots.get(name, [Part(name, type.name, 0, type.bits)]):
            value = roots[part.name]
            flags = concat(*(each.any_poison.sext(each.bits.width) for each in reversed(value.elements)))
            bits |= value.bits.zext(part.bits).zext(type.bits) << part.offset
            poison |= flags.zext(part.bits).zext(type.bits) << part.offset
        return type.name, bits, poison

    def _finish(self, roots: Mapping[str, Value], parts: Parts, undefined: Term) -> Evaluation:
        context, effects = self._context, self._effects
        written = sorted(effects.written.items())
        results = [self._joined(name, roots, parts) for name in self._given.roots]
        results += [("i8", bits, poison.sext(8)) for _, (bits, poison) in written]
        hidden = {*context.opaque, *effects.unknown, *effects.world.answers.values(), *context.unknown}
        terms = [undefined, effects.is_stray, *effects.exit]
        terms += [term for _, *pair in results for term in pair]
        if not (rows := variations(context.constraints, terms)):
            return Evaluation({}, {}, undefined=True)
        is_undefined, is_stray, taken, target, *columns = zip(*rows, strict=True)
        found = []
        for (type, term, _), bits, poison in zip(results, columns[::2], columns[1::2], strict=True):
            poisoned, unsure = poison[0] | varying(poison), _depending(term, hidden)
            free, kept = varying(bits) | unsure, ~poisoned
            found.append(Bits(type, bits[0] & kept, poisoned, free & kept, unsure & kept))
        failed = any(is_undefined)
        if not failed and any(is_stray):
            labels = sorted(each.name for each in context.unknown)
            notes = [Note(f"`state` has no value for {', '.join(labels)}")] if labels else []
            raise PatselError(
                "can't evaluate this: an address depends on bits that have no one value", None, notes
            )
        names = {address: name for name, address in self._blocks.items()}
        exits = {names.get(to, to) if is_taken else None for is_taken, to in zip(taken, target, strict=True)}
        if len(exits) > 1 and not failed:
            raise PatselError("can't evaluate this: a branch depends on bits that have no one value")
        return Evaluation(
            dict(zip(self._given.roots, found, strict=False)),
            dict(zip((address for address, _ in written), found[len(self._given.roots) :], strict=True)),
            failed,
            tuple(event.name for event in effects.events),
            tuple(context.estimates),
            exits.pop(),
        )


def _is_input(node: Node) -> bool:
    return node.opcode == ARG or node.opcode in ADDRESSES


def _depending(term: Term, hidden: Collection[Term]) -> int:
    """A mask of the bits that may depend on the `hidden` variables while all others are 0."""
    if term.is_const or not any(each in hidden for each in variables(term)):
        return 0
    term = substitute(term, {each: each.like(0) for each in variables(term) if each not in hidden})
    return sum(1 << number for number in range(term.width) if not term.bit(number).is_const)
