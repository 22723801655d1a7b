"""Which alternatives of a ComplexPattern a matcher may use."""

import functools
from collections.abc import Mapping

from patsel.refine.models import AlternativeId
from patsel.semantics.forms.alternatives import form_name
from patsel.semantics.forms.model import Form
from patsel.verify.prover import Prover, is_fault


class UsableAlternatives:
    """Answers as `Prover.unusable` does, but proves a form of the C++ only when it is asked about."""

    def __init__(self, prover: Prover) -> None:
        self._prover = prover
        self._models = prover.target.complex_models
        self._forms = functools.cache(self._find_forms)
        self._unusable = functools.cache(lambda pattern: prover.unusable([pattern]))
        self.is_usable = functools.cache(self._decide)

    def _find_forms(self, pattern: str) -> Mapping[str, Form]:
        return {form_name(each): each for each in self._models.finder.for_matchers(pattern).forms}

    def _decide(self, pattern: str, alternative: str) -> bool:
        if pattern in self._models.rules.alternatives or not self._models.is_executed(pattern):
            return AlternativeId(pattern, alternative) not in self._unusable(pattern)
        [verdict] = self._prover.forms([(pattern, self._forms(pattern)[alternative])])
        return not is_fault(verdict)
