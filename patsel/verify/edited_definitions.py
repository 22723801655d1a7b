"""Which definitions of a back end's C++ differ from the commit's, among those that some code may use."""

import functools
from collections.abc import Sequence

from patsel.cxx.definitions import Definition
from patsel.cxx.dependencies import first_edit
from patsel.semantics.backend import Backend
from patsel.semantics.target import Target


class EditedDefinitions:
    """Each method gives the name of the first edited definition, or ""."""

    def __init__(self, new: Target, old: Target) -> None:
        self._new, self._old = new, old
        self.is_same = new.backend.digest == old.backend.digest
        self.in_code = functools.cache(self._in_code)

    def _in_code(self, words: tuple[str, ...]) -> str:
        sides = (reach(each.backend, words) for each in (self._new, self._old))
        return "" if self.is_same else first_edit(*sides)

    def in_function(self, name: str) -> str:
        return self.in_code((name, ".", name))

    def in_pattern(self, name: str) -> str:
        return self.in_function(self._new.rules.complex_patterns[name].function_name)


def reach(backend: Backend, words: Sequence[str]) -> list[Definition]:
    dependencies = backend.dependencies
    return dependencies.reach(dependencies.mentioned(words))
