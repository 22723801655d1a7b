"""Finds each ComplexPattern's contract, and the shapes that it matches: from records, or from its C++."""

import functools
from collections.abc import Mapping

from patsel.cache import Cache
from patsel.cxx.definitions import words_in
from patsel.diagnostics import InputError, Note
from patsel.rules.model import ComplexPattern, Entry
from patsel.rules.walk import subtrees
from patsel.semantics.backend import Backend
from patsel.semantics.complex_model import ComplexModel
from patsel.semantics.context import ProofContext
from patsel.semantics.contracts import Contracts, SnippetTarget
from patsel.semantics.forms import alternatives
from patsel.semantics.forms.finder import FormFinder, uses_of
from patsel.semantics.registers import Immediate, Register
from patsel.semantics.selection import Alternative
from patsel.semantics.values import Unsupported
from patsel.terms import FALSE


class ComplexModels:
    def __init__(
        self, target: SnippetTarget, backend: Backend, cache: Cache, built_in: Mapping[str, ComplexModel]
    ) -> None:
        self.rules = target.rules
        self.built_in = built_in  # By the name of the C++ function.
        self._target = target
        self._contracts = Contracts(target)
        self._backend = backend
        self._cache = cache
        self.alternatives = functools.cache(self._alternatives)

    @functools.cached_property
    def uses(self) -> Mapping[str, Mapping[str, list[Entry]]]:
        return uses_of(self.rules)

    @functools.cached_property
    def finder(self) -> FormFinder:
        return FormFinder(
            self.rules,
            self._backend,
            self._target.environment,
            self._cache,
            functools.cache(self._types),
            lambda: self.uses,
            self._target.lowering,
        )

    def _types(self, name: str) -> list[str]:
        """The types that it matches. `iPTR` stands for every size of pointer, and the contract says which."""
        if known := self._target.lowering.operands.get(self.rules.complex_patterns[name].function):
            return [known.type] if known.type in self.uses.get(name, {}) else []
        used = self.uses.get(name, {})
        is_pointer = {
            t.types for each in used.values() for t in subtrees(each[0].source) if t.op == name
        } >= {("iPTR",)}
        sized = [
            type
            for type in used
            if self.rules.types[type].kind != "other" and not self.rules.types[type].scalable
        ]
        return [type for type in sized if not is_pointer or self._has_contract_at(name, type)]

    def _has_contract_at(self, name: str, type: str) -> bool:
        if self.is_written(name):
            return any(each.head.types[0] == type for each in self.rules.meanings[name])
        model, context = (
            self._model(self.rules.complex_patterns[name]),
            ProofContext(self._target.machines[0]),
        )
        if model is None:
            return True
        outputs = [
            Register(context, "", None) if letter == "r" else Immediate(context.new_input("", 32))
            for letter in model.outputs
        ]
        try:
            return model.contract(context, self.rules.types[type], outputs)[0] is not FALSE
        except Unsupported:
            return False

    @functools.cached_property
    def _written_models(self) -> Mapping[str, ComplexModel]:
        """The models written in TableGen, by the name of the ComplexPattern."""
        written = filter(self.is_written, self.rules.complex_patterns)
        return {name: self._contracts.model(name) for name in written}

    def is_written(self, pattern: str) -> bool:
        """Whether a ComplexPattern's contract is a `Meaning<>` record, and not built in."""
        return pattern in self.rules.meanings

    def contract_words(self, pattern: str) -> tuple[str, ...]:
        """The C++ of the guards in a ComplexPattern's `Meaning<>` records."""
        heads = (each.head for each in self.rules.meanings.get(pattern, ()))
        guards = (
            self.rules.guards[call.name] for head in heads for tree in head.operands for call in tree.guards
        )
        return tuple(word for each in guards for word in words_in(f"{each.code} {each.immediate_code}"))

    def is_executed(self, name: str) -> bool:
        """Whether it has a contract, and the back end's C++ is what must meet that."""
        pattern = self.rules.complex_patterns.get(name)
        has_contract = pattern is not None and self._model(pattern) is not None
        return has_contract and self._backend.program is not None and name in self.uses

    def _model(self, pattern: ComplexPattern) -> ComplexModel | None:
        model = self.built_in.get(pattern.function) or self._written_models.get(pattern.name)
        return model if model and len(model.outputs) == pattern.outputs else None

    def _alternatives(self, name: str, type: str) -> tuple[Alternative, ...] | None:
        """What a matcher tries at this type, in order. None if only a host's callback can match."""
        if name in self.rules.alternatives:
            return self.written_alternatives(name, type)
        if not self.is_executed(name):
            return None
        if type not in self.finder.types(name):
            return ()
        letters = self.model(self.rules.complex_patterns[name]).outputs
        answered = next(iter(self._target.processors.values()), {})
        return (
            tuple(
                alternatives.alternatives(self.rules, self.finder.for_matchers(name), type, letters, answered)
            )
            or None
        )

    def written_alternatives(self, name: str, type: str) -> tuple[Alternative, ...]:
        """Translates a ComplexPattern's `ComplexAlternative<>` records of one type."""
        pattern, records = self.rules.complex_patterns[name], self.rules.alternatives.get(name, [])
        if (model := self._model(pattern)) is None:
            message = f"{name} has an alternative, but no `Meaning<>` to prove it against"
            raise InputError(message, records[0].span, [Note(f"{name} is defined here", pattern.span)])
        typed = (each for each in records if each.entry.result.types == (type,))
        return tuple(self._contracts.alternative(each, model.outputs) for each in typed)

    def model(self, pattern: ComplexPattern) -> ComplexModel:
        if (model := self._model(pattern)) is None:
            raise Unsupported(pattern.name, "is a ComplexPattern with no model")
        return model
