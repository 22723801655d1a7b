"""Edits to a ComplexPattern's C++ whose effect no form shows, so that no proof can judge them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from patsel.cxx.dependencies import first_edit
from patsel.semantics.backend import Backend
from patsel.semantics.complex_lookup import ComplexModels
from patsel.semantics.forms.alternatives import form_id
from patsel.semantics.forms.model import Exploration, Form
from patsel.semantics.target import Target
from patsel.verify.edited_definitions import EditedDefinitions, reach
from patsel.verify.form_changes import drops_a_copy, same_before
from patsel.verify.report import PatternSummary
from patsel.verify.scalar_outputs import loosened

_REFUSALS = ("returnfalse;", "returnstd::nullopt;")


class PatternEdits:
    def __init__(self, new: Target, old: Target, edited: EditedDefinitions, patterns: Sequence[str]) -> None:
        """`patterns` are those whose C++ was edited."""
        self._new, self._old, self._edited, self._edited_patterns = new, old, edited, patterns

    def unjudged(self, name: str, summaries: Sequence[PatternSummary]) -> str:
        """An edited function of which no path of this ComplexPattern shows the effect, or ""."""
        if not self._new.complex_models.is_executed(name):
            return self._edited.in_pattern(name)
        if self._is_only_renamed(name):
            return ""
        found = self._new.complex_models.finder.explore(name)
        if function := next(filter(None, map(self._edited.in_function, found.unread)), ""):
            return function
        now, before = (_bodies(each.backend, found.site.text) for each in (self._new, self._old))
        for function, words in found.unreached:
            code = "".join(words)
            if function == found.site.text and code.strip("{}") in _REFUSALS and not self._is_recursive(name):
                continue
            is_new = now[function].count(code) > before[function].count(code)
            edited = function if is_new and self._edited.in_function(function) else ""
            # What such code calls may be unreached as well.
            if not edited and (callee := self._edited.in_code(words)) not in found.entered:
                edited = callee
            if edited and (found.bound is not None or not self._is_reached(function, code)):
                return edited
        if self._old.complex_models.is_executed(name):
            if function := self._dropped_test(name, now, before):
                return function
            if drops_a_copy(self._old.complex_models, name, found.forms) or self._is_loosened(name, found):
                return self._edited.in_pattern(name)
        has_proofs = any(
            each.proved for each in summaries if (each.name, each.function) == (name, found.site)
        )
        return self._edited.in_pattern(name) if self._differs_only_beyond(name, found, has_proofs) else ""

    def _is_recursive(self, name: str) -> bool:
        """Whether the pattern's C++ calls its function, so that a refusal there may lead to a match."""
        function = self._new.rules.complex_patterns[name].function_name
        reach = self._new.complex_models.finder.reach(name)
        return any(each.words.count(function) > (each.name == function) for each in reach)

    def _is_reached(self, function: str, code: str) -> bool:
        """Whether some edited pattern runs this code of a helper, as one that passes other arguments may."""
        models = self._new.complex_models
        return any(
            function in found.entered
            and not any(name == function and code in "".join(words) for name, words in found.unreached)
            for found in map(models.finder.explore, filter(models.is_executed, self._edited_patterns))
        )

    def _dropped_test(self, name: str, now: Mapping[str, str], before: Mapping[str, str]) -> str:
        """A function that has lost an `if` which held on no DAG of any pattern, or ""."""
        earlier = self._old.complex_models
        for function, code in earlier.finder.explore(name).untaken:
            if now[function].count(code) < before[function].count(code):
                others = map(earlier.finder.explore, filter(earlier.is_executed, self._edited_patterns))
                if all((function, code) in each.untaken for each in others if function in each.entered):
                    return function
        return ""

    def _is_loosened(self, name: str, found: Exploration) -> bool:
        """Whether a form that isn't new has lost a test of uniformity, which its frame indices never had."""
        earlier = self._old.complex_models
        old = earlier.finder.explore(name).forms
        known = {(each.source, each.outputs, each.matches) for each in old}
        edited = (each for each in found.forms if (each.source, each.outputs, each.matches) not in known)
        return any(same_before(earlier, name, form) for form, _ in loosened(self._new, name, old, edited))

    def _is_only_renamed(self, name: str) -> bool:
        sides = self._new, self._old
        return name in self._old.rules.complex_patterns and not first_edit(
            *(each.complex_models.finder.reach(name) for each in sides)
        )

    def _differs_only_beyond(self, name: str, found: Exploration, has_proofs: bool) -> bool:
        """Whether the search has a bound, and the edit changes no form that it found."""
        now, earlier = self._new.complex_models, self._old.complex_models
        if found.bound is None or not earlier.is_executed(name):
            return False
        old = earlier.finder.explore(name).forms
        shared = {*map(form_id, found.forms)} & {*map(form_id, old)}

        # An edit also changes which larger DAGs are sampled, so each side's C++ is run on the other's.
        def are_kept(forms: Iterable[Form], other: ComplexModels) -> bool:
            return all(form_id(form) in shared or same_before(other, name, form) for form in forms)

        # A new form that has no proof is vacuous, and shows nothing.
        return (not has_proofs or are_kept(found.forms, earlier)) and are_kept(old, now)


def _bodies(backend: Backend, function: str) -> dict[str, str]:
    """By name, the text without spaces of each definition that a function may use."""
    found: dict[str, str] = defaultdict(str)
    for each in reach(backend, (function,)):
        found[each.name] += "".join(each.words)
    return found
