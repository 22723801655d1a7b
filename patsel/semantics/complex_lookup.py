"""Finds the model of each ComplexPattern: a built-in one, or one that the files describe."""

import functools
from collections.abc import Mapping

from patsel.rules.model import ComplexPattern, Kind
from patsel.rules.walk import walk
from patsel.semantics.backend import STALE, Backend
from patsel.semantics.complex_model import ComplexModel
from patsel.semantics.contracts import Contracts
from patsel.semantics.interfaces import TargetSemantics
from patsel.semantics.pointers import pointer_types
from patsel.semantics.selection import Alternative
from patsel.semantics.values import Unsupported


class ComplexModels:
    def __init__(
        self, target: TargetSemantics, backend: Backend, built_in: Mapping[str, ComplexModel]
    ) -> None:
        self.rules = target.rules
        self.built_in = built_in  # By the name of the C++ function.
        self._contracts = Contracts(target)
        self._backend = backend

    @functools.cached_property
    def _written_models(self) -> Mapping[str, ComplexModel]:
        """By the name of the ComplexPattern."""
        return {
            name: self._contracts.model(name) for name in self.rules.complex_patterns if self.is_written(name)
        }

    def is_written(self, pattern: str) -> bool:
        """Whether a ComplexPattern is described by the files, and not by patsel."""
        return pattern in self.rules.meanings

    def _model(self, pattern: ComplexPattern) -> ComplexModel | None:
        return self.built_in.get(pattern.function) or self._written_models.get(pattern.name)

    def alternatives(self) -> dict[tuple[str, str], tuple[Alternative, ...]]:
        """Those of each modelled ComplexPattern, at each type at which the rules use it."""
        trees = [entry.source for entry in self.rules.entries]
        for tree in trees:  # Every `select` pays for this walk, so it keeps no paths.
            trees += tree.operands
        found = {}
        for name, written in sorted(
            {(t.op, t.types[0]) for t in trees if t.kind is Kind.COMPLEX and t.types}
        ):
            pattern = self.rules.complex_patterns[name]
            model = self._model(pattern)
            for type in pointer_types(self.rules) if written == "iPTR" else [written]:
                if model and model.alternatives and len(model.outputs) == pattern.outputs:
                    absent = () if self._backend.is_llvm else model.faulty
                    tried = filter(self._occurs, model.alternatives(self.rules.types[type]))
                    found[name, type] = tuple(each for each in tried if each.name not in absent)
        return found

    def _occurs(self, alternative: Alternative) -> bool:
        """An older tree may lack one of its nodes."""
        return all(t.op in self.rules.operators for _, t in walk(alternative.source) if t.kind is Kind.NODE)

    def model(self, pattern: ComplexPattern) -> ComplexModel:
        model = self._model(pattern)
        if model is None or len(model.outputs) != pattern.outputs:
            raise Unsupported(pattern.name, "is a ComplexPattern with no model")
        return model

    def staleness_note(self, pattern: ComplexPattern) -> str:
        """Why the pattern's model may not describe this tree's C++, if there is a reason."""
        reason = self._backend.staleness(pattern.function)
        return f" ({STALE}: {reason})" if reason else ""
