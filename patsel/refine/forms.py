"""Proves each form that a ComplexPattern's C++ has against the pattern's contract."""

import functools
from collections.abc import Iterator

from msgspec.structs import replace

from patsel.cache import digest
from patsel.cxx.facts import Ask, Fact, Translation, facts_of
from patsel.cxx.shapes import USER
from patsel.diagnostics import Span
from patsel.refine.case import Claim
from patsel.refine.cases import predicates_hold, residue_on_each
from patsel.refine.rule_verifier import ProofTask, RuleVerifier
from patsel.refine.source import FormEntry
from patsel.refine.verdict import Status, Verdict
from patsel.rules import fingerprint
from patsel.rules.guards import Condition
from patsel.rules.model import ComplexPattern, Entry, Kind, Rule, Tree
from patsel.rules.show import show
from patsel.rules.walk import subtrees, walk
from patsel.semantics.forms.alternatives import form_id, is_unfolded
from patsel.semantics.forms.model import Form
from patsel.semantics.forms.operands import misplaced
from patsel.semantics.machine_facts import last_word, readable
from patsel.semantics.target import Target
from patsel.terms import FALSE, Term, all_of, any_of, substitute, variables
from patsel.terms.conjunctions import conjuncts

_NOWHERE = Span("", 0)
_SIZE = Fact(Ask.MEMORY_SIZE, (USER,)).term
_SPACE = Fact(Ask.ADDRESS_SPACE, (USER,)).term
_ACCESS_SIZES = (1, 2, 4, 8, 12, 16, 32, 64)


def form_rule_id(pattern: str, form: Form) -> str:
    return digest(pattern, form_id(form))[:12]


def form_rule(pattern: ComplexPattern, form: Form) -> Rule:
    """The rule that stands for the form in a verdict."""
    result = Tree(Kind.COMPLEX, pattern.name, (), form.outputs)
    name, source = f"{pattern.name}, {show(form.source)}", show(form.source, types=True)
    return Rule(form_rule_id(pattern.name, form), name, pattern.span, (), source, show(result))


def _of_subtarget(guard: Term) -> Term:
    """The parts of a guard that ask only about the subtarget."""
    return all_of(
        each for each in conjuncts(guard) if all(fact.ask is Ask.SUBTARGET for fact in facts_of(each))
    )


class FormProofs:
    def __init__(self, target: Target, verifier: RuleVerifier) -> None:
        self._target = target
        self._uses = target.complex_models.uses
        self._verifier = verifier
        self.enabled = functools.cache(self._enabled)
        self._word = functools.cache(self._word_of)
        self._spaces = functools.cache(self._user_spaces)

    def _enabled(self, name: str, type: str) -> Term:
        """Where some rule uses the ComplexPattern at this type. Elsewhere its outputs go unused."""
        distinct = {(entry.predicates, entry.result): entry for entry in self._uses[name][type]}
        found = {predicates_hold(self._verifier.guards.predicates(entry)) for entry in distinct.values()}
        return any_of(sorted(found, key=lambda term: term.order))

    def _word_of(self, name: str, type: str) -> str:
        """That of the hardware mode in which rules use the ComplexPattern at this type, if there is one."""
        words = {entry.word for entry in self._uses[name][type]}
        return words.pop() if len(words) == 1 else ""

    def _is_in_mode(self, form: Form, word: str, enabled: Term) -> bool:
        """A search mixes the modes. In each, SelectionDAG has made every scalar integer a word."""
        rules = self._target.rules
        types = (rules.types[name] for tree in subtrees(form.source) for name in tree.types)
        integers = {type.name for type in types if type.kind == "int" and not type.vector_length}
        is_legal = rules.is_global_isel or integers <= {word}
        return is_legal and self._target.complex_models.finder.is_satisfiable(
            enabled & _of_subtarget(form.guard)
        )

    def _user_spaces(self, name: str, type: str) -> Term:
        """What the rules ask of the address space of the access whose operand the pattern matches."""
        found: dict[Term, None] = {}
        for entry in {(each.source, each.predicates): each for each in self._uses[name][type]}.values():
            enabled = predicates_hold([*map(self._verifier.guards.predicate, entry.predicates)])
            guards = [each.meaning for each in self._verifier.guards.conditions(entry)]
            tests = [
                term for each in guards if isinstance(each, Translation) for term in conjuncts(each.value)
            ]
            for path, tree in walk(entry.source):
                if tree.kind is Kind.COMPLEX and tree.op == name:
                    space = Fact(Ask.ADDRESS_SPACE, path[:-1]).term
                    asked = all_of(each for each in tests if [*variables(each)] == [space])
                    found[enabled & substitute(asked, {space: _SPACE})] = None
        return any_of(sorted(found, key=lambda term: term.order))

    def inputs(self, name: str) -> object:
        """All that the proofs of a pattern's forms read, other than its C++, with no places in it."""
        target, rules = self._target, self._target.rules
        finder = target.complex_models.finder
        promised, cxx = target.complex_models.contract_words(name), target.backend.dependencies
        contract = promised, [each.words for each in cxx.reach(cxx.mentioned(promised))]
        words = {word for each in finder.reach(name) for word in each.words}
        words.update(promised, *contract[1])
        machines = self._verifier.machines
        facts = readable(target, machines, words)
        where = {}
        for type in finder.types(name):
            columns = (residue_on_each(each(name, type), machines) for each in (self.enabled, self._spaces))
            where[type] = {row for row in zip(*columns, facts, strict=True) if row[0] is not FALSE}
        built = [
            replace(rules.instructions[each], span=_NOWHERE, predicates=())
            for each in sorted(words & rules.instructions.keys())
        ]
        named = (
            each
            for key, found in rules.meanings.items()
            if key == name or last_word(key).removeprefix("int_") in words
            for each in found
        )
        meanings = {*fingerprint.of_trees(rules, [each.head for each in named])}
        pattern = replace(rules.complex_patterns[name], span=_NOWHERE)
        in_mir = finder.users(name), finder.generic_opcodes(name)
        return pattern, where, in_mir, built, meanings, contract, rules.endianness, finder.records_digest

    def task(self, pattern: ComplexPattern, form: Form) -> ProofTask:
        verdict = yield from self._verifier.prove(
            form_rule(pattern, form), "other", self.claims(pattern, form)
        )
        if verdict.status is not Status.VACUOUS and (absent := self._absent(pattern, form)):
            reason = f"it builds {absent.instruction} in a hardware mode that rules out {absent.name}"
            return Verdict(verdict.rule, verdict.kind, Status.UNKNOWN, reason)
        if verdict.status is Status.PROVED:
            letters = self._target.complex_models.model(pattern).outputs
            if reason := form.misbuilt or next(misplaced(self._target.rules, pattern, form, letters), ""):
                return Verdict(verdict.rule, verdict.kind, Status.UNKNOWN, reason)
        return verdict

    def _absent(self, pattern: ComplexPattern, form: Form) -> Condition | None:
        """A predicate of an instruction that the form builds, which can't hold where the form is used."""
        type, finder = form.source.types[0], self._target.complex_models.finder
        if not self._word(pattern.name, type):
            return None
        built = Entry(-1, form.source, Tree(Kind.COMPLEX, pattern.name, (), form.outputs), (), 0, ())
        used = self.enabled(pattern.name, type) & _of_subtarget(form.guard)
        needed = self._verifier.guards.predicates(built)
        return next(
            (each for each in needed if not finder.is_satisfiable(used & predicates_hold([each]))), None
        )

    def claims(self, pattern: ComplexPattern, form: Form) -> Iterator[Claim]:
        """The form as entries whose result is the contract, applied to its outputs."""
        result = Tree(Kind.COMPLEX, pattern.name, form.source.types, form.outputs)
        enabled = Translation(self.enabled(pattern.name, form.source.types[0]))
        computed = {tree for tree in subtrees(result) if tree.kind is Kind.TRANSFORM}
        sizes = _ACCESS_SIZES if _SIZE in variables(form.guard, *form.immediates) else (0,)
        guard = form.guard & is_unfolded(self._target.rules, form)
        if _SPACE in variables(guard):
            guard &= self._spaces(pattern.name, form.source.types[0])
        word = self._word(pattern.name, form.source.types[0])
        if word and not self._is_in_mode(form, word, enabled.value):
            return
        for size in sizes:

            def condition(term: Term, size: int = size) -> Translation:
                value, defined = (
                    substitute(each, {_SIZE: _SIZE.like(size)}) if size else each
                    for each in (term, form.defined)
                )
                return Translation(value, defined)

            conditions = [
                Condition("its rules' predicates", _NOWHERE, "predicate", (), enabled),
                Condition(pattern.executed, _NOWHERE, "guard", (), condition(guard)),
            ]
            transforms = {
                tree: Condition(
                    pattern.executed, _NOWHERE, "transform", (), condition(form.immediates[tree.value])
                )
                for tree in computed
            }
            yield (
                FormEntry(-1, form.source, result, (), 0, (), word=word, made=form.made, access_size=size),
                conditions,
                transforms,
            )
