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
from patsel.semantics.uniformity import subtrees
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
        """The models written in TableGen, by the name of the ComplexPattern."""
        written = filter(self.is_written, self.rules.complex_patterns)
        return {name: self._contracts.model(name) for name in written}

    def is_written(self, pattern: str) -> bool:
        """Whether a ComplexPattern's model is written in the `.td` files, and not built in."""
        return pattern in self.rules.meanings

    def _model(self, pattern: ComplexPattern) -> ComplexModel | None:
        return self.built_in.get(pattern.function) or self._written_models.get(pattern.name)

    def alternatives(self) -> dict[tuple[str, str], tuple[Alternative, ...]]:
        """The alternatives of each modelled ComplexPattern, at each type at which the rules use it."""
        trees = subtrees(*(entry.source for entry in self.rules.entries))
        uses = {(tree.op, tree.types[0]) for tree in trees if tree.kind is Kind.COMPLEX and tree.types}
        found = {}
        for name, written in sorted(uses):
            pattern = self.rules.complex_patterns[name]
            model = self._model(pattern)
            for type in pointer_types(self.rules) if written == "iPTR" else [written]:
                if model and model.alternatives and len(model.outputs) == pattern.outputs:
                    absent = () if self._backend.is_llvm else model.faulty
                    tried = filter(self._occurs, model.alternatives(self.rules.types[type]))
                    found[name, type] = tuple(each for each in tried if each.name not in absent)
        return found

    def _occurs(self, alternative: Alternative) -> bool:
        """Whether the rules define every node of the alternative. An older LLVM may lack one."""
        return all(t.op in self.rules.operators for _, t in walk(alternative.source) if t.kind is Kind.NODE)

    def model(self, pattern: ComplexPattern) -> ComplexModel:
        model = self._model(pattern)
        if model is None or len(model.outputs) != pattern.outputs:
            raise Unsupported(pattern.name, "is a ComplexPattern with no model")
        return model

    def staleness_note(self, pattern: ComplexPattern) -> str:
        """A note on why the pattern's model may not describe this tree's C++, or ""."""
        reason = self._backend.staleness(pattern.function)
        return f" ({STALE}: {reason})" if reason else ""
