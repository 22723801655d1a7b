"""Finds the model of each ComplexPattern, built in or written in the files, and its alternatives."""

import functools
from collections.abc import Mapping

from patsel.diagnostics import InputError, Note
from patsel.rules.model import ComplexPattern, Kind
from patsel.semantics.backend import STALE, Backend
from patsel.semantics.complex_model import ComplexModel
from patsel.semantics.contracts import Contracts, SnippetTarget
from patsel.semantics.pointers import pointer_types
from patsel.semantics.selection import Alternative
from patsel.semantics.uniformity import subtrees
from patsel.semantics.values import Unsupported


class ComplexModels:
    def __init__(self, target: SnippetTarget, backend: Backend, built_in: Mapping[str, ComplexModel]) -> None:
        self.rules = target.rules
        self.built_in = built_in  # By the name of the C++ function.
        self._contracts = Contracts(target)
        self._backend = backend

    @functools.cached_property
    def _written_models(self) -> Mapping[str, ComplexModel]:
        """The models written in TableGen, by the name of the ComplexPattern."""
        written = filter(self.is_written, self.rules.complex_patterns)
        return {name: self._contracts.model(name) for name in written}

    def is_written(self, pattern: str) -> bool:
        """Whether a ComplexPattern's contract is a `Meaning<>` record, and not built in."""
        return pattern in self.rules.meanings

    def _model(self, pattern: ComplexPattern) -> ComplexModel | None:
        model = self.built_in.get(pattern.function) or self._written_models.get(pattern.name)
        return model if model and len(model.outputs) == pattern.outputs else None

    def alternatives(self) -> dict[tuple[str, str], tuple[Alternative, ...]]:
        """The alternatives of each ComplexPattern that has some, at each type at which the rules use it."""
        trees = subtrees(*(entry.source for entry in self.rules.entries))
        uses = {(tree.op, tree.types[0]) for tree in trees if tree.kind is Kind.COMPLEX and tree.types}
        found = {}
        for name, written in sorted(uses):
            for type in pointer_types(self.rules) if written == "iPTR" else [written]:
                if name in self.rules.alternatives:
                    found[name, type] = self.written_alternatives(name, type)
        return found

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

    def staleness_note(self, pattern: ComplexPattern) -> str:
        """A note on why the pattern's model may not describe this tree's C++, or ""."""
        reason = self._backend.staleness(pattern.function)
        return f" ({STALE}: {reason})" if reason else ""
