"""A form of a ComplexPattern inside a rule, on one machine: finds inputs that pass the guards of both."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from patsel.cxx.facts import Ask, Fact, Translation, facts_of
from patsel.cxx.shapes import USER
from patsel.refine.accesses import AccessForms
from patsel.refine.answers import Answers
from patsel.refine.cases import predicates_hold, residues
from patsel.refine.rule_verifier import RuleVerifier
from patsel.refine.source import FormEntry, Matched, SourceValues
from patsel.refine.trace import Valuation
from patsel.reproduce.hosts import Host
from patsel.reproduce.scene import Scene
from patsel.rules.model import Kind
from patsel.rules.walk import Path, walk
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.forms.model import Form
from patsel.semantics.ir import Unspellable
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported
from patsel.smt.solver import Solver, Undecided
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, mask, substitute, variables
from patsel.terms.conjunctions import forced

_KNOWN = (Ask.KNOWN_ZERO, Ask.KNOWN_ONE)


def written_guard(target: Target, form: Form) -> Term:
    """When the C++ takes the form, given that each of its plain values is an argument."""
    trees = dict(walk(form.source))

    def is_there(fact: Fact) -> bool:
        tree = trees.get(fact.path)
        return bool(tree and tree.kind is Kind.NODE and target.rules.operators[tree.op].opcode == fact.detail)

    asked = (fact for fact in facts_of(form.matches) if fact.ask is Ask.OPCODE)
    return substitute(form.matches, {fact.term: const(is_there(fact), 1) for fact in asked}) & form.defined


def machines_for(verifier: RuleVerifier, host: Host, guard: Term, among: Sequence[Machine]) -> list[Machine]:
    """Those that enable the host, and on which the guard may hold."""
    holds = predicates_hold(verifier.guards.predicates(host.entry)) & guard
    allowed = {machine for machines in residues(holds, among).values() for machine in machines}
    return [machine for machine in among if machine in allowed]


class Placement:
    """Raises `Unspellable` if the host's source has no meaning."""

    def __init__(
        self, target: Target, verifier: RuleVerifier, form: Form, host: Host, machine: Machine
    ) -> None:
        self._target, self.form, self.host, self.machine = target, form, host, machine
        self._context = context = ProofContext(machine)
        conditions = verifier.guards.conditions(host.entry)
        entry = FormEntry(-1, host.grafted(form.source), host.entry.result, (), 0, (), made=form.made)
        guard = written_guard(target, form)
        self._facts = facts_of(guard) + tuple(fact for each in form.immediates for fact in facts_of(each))
        meanings = (each.meaning for each in conditions if isinstance(each.meaning, Translation))
        asked = {fact for each in meanings for fact in facts_of(each.value)} | {
            *map(self._moved, self._facts)
        }
        try:
            accesses = AccessForms(target.rules).forms(entry.source, conditions)
            if not accesses:
                raise Unspellable("no access passes the rule's guards")
            self.source = SourceValues(target, Effects(World(context)), entry, asked, accesses[0])
            self._answers = Answers(target, context, self.source.root, self.source.made)
            self._allowed = all_of(map(self._answers.value, conditions)) & self.answered(guard)
        except Unsupported as error:
            raise Unspellable(str(error)) from error
        self.immediates = [*map(self.answered, form.immediates)]
        self._nodes = {path: self.source.at(path) for path, _ in walk(entry.source)}
        self._divergent = {
            node: self._answers.fact(Fact(Ask.DIVERGENT, path)) for path, node in self._nodes.items()
        }
        self._allowed &= context.constraints & any_of(self._spaces())

    def at(self, path: Path) -> Matched:
        """The node at a path of the form's source."""
        return self._nodes[(*self.host.path, *path)]

    def answered(self, term: Term) -> Term:
        """A term of the form, over the inputs of this source."""
        return substitute(term, {fact.term: self._answers.fact(self._moved(fact)) for fact in facts_of(term)})

    def _moved(self, fact: Fact) -> Fact:
        path = self.host.path
        if fact.path[:1] == (USER,):
            # The user's operands are counted from the end.
            count = len(dict(walk(self.host.entry.source))[path[:-1]].operands)
            return Fact(fact.ask, (*path[:-1], *(step % count for step in fact.path[1:])), fact.detail)
        is_below = fact.ask is not Ask.SUBTARGET and min(fact.path, default=0) >= 0
        return Fact(fact.ask, (*path, *fact.path), fact.detail) if is_below else fact

    def _spaces(self) -> list[Term]:
        """If the form is an address, that it is in each of the spaces whose pointers have its width."""
        user = self._nodes[self.host.path[:-1]]
        if user.access and user.tree.types and self.host.path[-1:] == (0,):
            return [
                *map(
                    user.access[1].space.eq, self._target.dialect.address_spaces(self.at(()).value.type.bits)
                )
            ]
        return [TRUE]

    def as_llvm_sees_it(self) -> Iterator[Term]:
        """What LLVM's analyses will say of the IR. A proof lets them say anything that is true."""
        for node, divergent in self._divergent.items():
            below = any_of(self._divergent[each] for each in node.operands)
            if node.operands:  # The root may be divergent in itself, as a flat load is.
                yield divergent | ~below if node is self.source.root else divergent.eq(below)
        for node in (*self._divergent, *self.source.made):
            for ask in _KNOWN if node.operands else ():
                if (known := node.facts.get((ask, ""))) is not None:
                    extends = self._target.rules.operators[node.tree.op].opcode == "ISD::ZERO_EXTEND"
                    low = node.operands[0].value.type.bits if extends and ask is Ask.KNOWN_ZERO else 64
                    yield known.eq(mask(node.value.type.bits) & ~mask(low))
        for label, variable in self._context.inputs.items():
            if label.startswith("subtarget ") and label.partition(" ")[2] not in self.machine.options:
                yield variable.eq(0)

    def _plainest(self) -> Iterator[Term]:
        yield from self._spaces()
        is_scalar = self._target.registers.is_scalar(self.host.instruction)
        for node, divergent in self._divergent.items():
            if node.access:
                access, operand = node.access
                yield operand.alignment.eq(1 << max(access.type.bits // 8 - 1, 0).bit_length())
            yield divergent.ne(const(is_scalar, 1))
            yield from (node.facts[key] for key in node.facts if key[0] in (Ask.ONE_USE, Ask.NODE_ONE_USE))
        yield from (variable.eq(0) for variable in variables(self._allowed))

    def scene(self, needed: Term, wishes: Iterable[Term]) -> Scene | None:
        """Inputs for which `needed` holds, and each wish in turn if it can. None if there are none."""
        solver, holds = Solver(), self._allowed & needed
        try:
            inputs: Mapping[str, int] | None = None if holds is FALSE else solver.find(holds)
            if inputs is None:
                return None
            settled: dict[Term, Term] = {}
            for wish in (*wishes, *self._plainest()):
                if (wish := substitute(wish, settled)).is_const:
                    continue
                # Most wishes give a variable a value that harms nothing, which takes no solver to see.
                given = forced(wish, self._context.inputs)
                near = {**inputs, **{variable.name: value.value for variable, value in given.items()}}
                found = near if Valuation(near)(holds & wish) else solver.find(holds & wish)
                if found is not None:
                    settled |= given
                    inputs = {
                        **inputs,
                        **found,
                        **{each.name: value.value for each, value in settled.items()},
                    }
                    holds = substitute(holds & wish, given)
        except Undecided:
            return None
        state = {variable.name: inputs.get(variable.name, 0) for variable in variables(self._allowed)}
        fixed = forced(self._allowed, self._context.inputs)
        return Scene(self.source, self.host.entry.result, inputs, fixed, state, lambda _: False)
