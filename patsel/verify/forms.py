"""Proves the forms of the ComplexPatterns' C++, and reports each cause of a failure once."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from patsel.cache import digest
from patsel.cxx.definitions import Sort
from patsel.cxx.facts import UNCHECKED, Site
from patsel.diagnostics import Span
from patsel.refine.forms import form_rule_id
from patsel.refine.verdict import Change, Status, Verdict
from patsel.rules.model import Rule
from patsel.rules.show import show
from patsel.rules.walk import subtrees
from patsel.semantics.forms.alternatives import form_id
from patsel.semantics.forms.finder import FormFinder, uses_of
from patsel.semantics.forms.model import ALL_TYPES_UP_TO, Exploration, Form, Stop
from patsel.semantics.forms.operands import newly_unusual
from patsel.verify.baseline import Baseline, compared
from patsel.verify.form_changes import (
    newly_excluded,
    same_before,
    stopped_before,
    undefined_before,
    undefined_paths,
)
from patsel.verify.missing_instructions import newly_missing
from patsel.verify.prover import Prover, is_fault
from patsel.verify.report import PatternSummary
from patsel.verify.scalar_outputs import loosened

_FIRST_BATCH = 4
_POINTED_TO = 3  # The refuted forms whose places a rule lists.


class FormVerifier:
    """The forms of one unit's ComplexPatterns. `earlier` is the unit at the commit of `--changed`."""

    def __init__(self, prover: Prover, earlier: Prover | None, baseline: Baseline | None) -> None:
        self._prover, self._earlier, self._baseline = prover, earlier, baseline
        self._models = prover.target.complex_models
        self.faults: list[Verdict] = []
        self.summaries: dict[str, PatternSummary] = {}
        self._refuted: dict[str, list[Span]] = {}
        self._explored: dict[str, Exploration] = {}
        self._verdicts: dict[str, Verdict] = {}  # By a form's id. The cache doesn't keep undecided ones.
        self._has_same_inputs = functools.cache(self._inputs_are_same)

    def refutes_an_edit(self, names: Sequence[str]) -> bool:
        """Looks for one new refuted form, the cheapest searches first. Only that pattern is then reported."""
        edited = [*filter(self._has_same_inputs, names)]
        for search, name in itertools.product((FormFinder.preview, FormFinder.explore), edited):
            found, waiting = search(self._models.finder, name), self._new_forms(name, search)
            tried: list[tuple[Form, Verdict]] = []
            while batch := [*itertools.islice(waiting, max(len(tried), _FIRST_BATCH))]:
                tried += zip(batch, self._forms([(name, form) for form in batch]), strict=True)
                refuted = (verdict for _, verdict in tried if verdict.status is Status.REFUTED)
                if any(self._compared(each, False).change is not Change.KNOWN for each in refuted):
                    self._report(name, found, tried, ())
                    return True
        return False

    def _new_forms(self, name: str, search: Callable[[FormFinder, str], Exploration]) -> Iterator[Form]:
        """Smallest first. With the same records, those that do what they did at the commit are left out."""
        forms = sorted(search(self._models.finder, name).forms, key=_size)
        if not (self._earlier and self._has_same_inputs(name)):
            return iter(forms)
        earlier = self._earlier.target.complex_models
        listed = {*map(form_id, search(earlier.finder, name).forms)}
        return (
            each for each in forms if form_id(each) not in listed and not same_before(earlier, name, each)
        )

    def _forms(self, forms: Sequence[tuple[str, Form]]) -> list[Verdict]:
        ids = [form_rule_id(*each) for each in forms]
        new = {id: each for id, each in zip(ids, forms, strict=True) if id not in self._verdicts}
        self._verdicts |= zip(new, self._prover.forms([*new.values()]), strict=True)
        return [self._verdicts[id] for id in ids]

    def prove(self, names: Sequence[str]) -> None:
        finder = self._models.finder
        unchanged = {name for name in names if not self._earlier or self._has_same_inputs(name)}
        waiting = [(name, form) for name in names for form in self._new_forms(name, FormFinder.explore)]
        tried: dict[str, list[tuple[Form, Verdict]]] = defaultdict(list)
        skipped: dict[str, list[tuple[Form, Verdict]]] = defaultdict(list)
        # One fault shows in hundreds of forms. So small ones go first, and spare those that extend them.
        for is_small in (True, False):
            wave = []
            for name, form in waiting:
                if (form.size <= ALL_TYPES_UP_TO) == is_small:
                    # With other records, a fault may be a known one, and mustn't hide a new one.
                    if name in unchanged and (cause := _refuted_within(form, tried[name])):
                        skipped[name].append((form, cause))
                    else:
                        wave.append((name, form))
            for (name, form), verdict in zip(wave, self._forms(wave), strict=True):
                tried[name].append((form, verdict))
        for name in names:
            self._report(name, finder.explore(name), tried[name], skipped[name])

    def _inputs_are_same(self, name: str) -> bool:
        assert self._earlier
        earlier = self._earlier.target.complex_models
        is_old = earlier.is_executed(name)
        return is_old and self._earlier.form_proofs.inputs(name) == self._prover.form_proofs.inputs(name)

    def _report(
        self,
        name: str,
        found: Exploration,
        tried: Sequence[tuple[Form, Verdict]],
        skipped: Sequence[tuple[Form, Verdict]],
    ) -> None:
        failing = [(form, verdict) for form, verdict in tried if is_fault(verdict)]
        blame, known = _Blame(found.site, tried), self._failed_before(name, failing)
        placed = [_placed(verdict, form, blame.of(form, verdict)) for form, verdict in failing]
        if self._baseline and not self._earlier and found.bound is not None:
            # Which larger DAGs are sampled varies with the C++, so a known cause explains those.
            listed = [v.rule.span for v in placed if self._baseline.verdicts.get(v.rule.id) is Status.REFUTED]
            sampled = (pair for pair in zip(failing, placed, strict=True) if pair[0][0].size > found.bound)
            known |= {verdict.rule.id for _, verdict in sampled if verdict.rule.span in listed}
        causes = {verdict.rule.id: verdict for verdict in placed}
        for form, cause in skipped:
            first = causes[cause.rule.id]
            if (
                found.bound is not None
                and form.size > found.bound
                and self._compared(first, False).change is Change.KNOWN
            ):
                known.add(form_rule_id(name, form))
            placed.append(replace(first, rule=replace(first.rule, id=form_rule_id(name, form))))
        faults = _folded([self._compared(verdict, verdict.rule.id in known) for verdict in placed])
        self.faults += [*faults, *self._stops(name, found)]
        self.faults += itertools.islice(self._loosened(name, found.site, tried), 1)
        self._refuted[name] = list(
            dict.fromkeys(each.rule.span for each in faults if each.status is Status.REFUTED)
        )
        self._explored[name] = found
        counts = Counter(verdict.status for _, verdict in tried)
        self.summaries[name] = PatternSummary(
            name,
            found.site,
            counts[Status.PROVED],
            counts[Status.REFUTED],
            len(failing) - counts[Status.REFUTED],
            len(found.forms) - len(tried),
            found.bound,
            tuple(f"{Span(*stop.site[:2])}: {stop.reason}" for stop in found.gaps),
        )

    def _loosened(self, name: str, site: Site, tried: Sequence[tuple[Form, Verdict]]) -> Iterator[Verdict]:
        proved = {id(form): verdict for form, verdict in tried if verdict.status is Status.PROVED}
        earlier = self._earlier and self._earlier.target.complex_models
        if not (proved and earlier and earlier.is_executed(name)):
            return
        old, new = earlier.finder.explore(name).forms, [form for form, _ in tried if id(form) in proved]
        letters = self._models.model(self._models.rules.complex_patterns[name]).outputs
        untested = (
            (form, f"it no longer tests that the value for {operand} is uniform")
            for form, operand in loosened(self._prover.target, name, old, new)
        )
        unusual = (
            (form, f"it now gives {what}, which may be illegal")
            for form, what in newly_unusual(self._models.rules, old, new, letters)
        )
        assert self._earlier
        missing = (
            (form, f"it now leads to {what}, where that isn't available")
            for form, what in newly_missing(self._prover, self._earlier, name, new)
        )
        for form, reason in itertools.chain(untested, unusual, missing):
            verdict = _placed(proved[id(form)], form, site)
            yield replace(verdict, status=Status.UNKNOWN, reason=reason, change=Change.NEW)

    def _compared(self, verdict: Verdict, is_known: bool) -> Verdict:
        if self._baseline is None:
            return verdict
        if is_known or self._baseline.lacks_forms:
            return replace(verdict, change=Change.KNOWN)
        return compared(verdict, self._baseline.verdicts)

    def _failed_before(self, name: str, failing: Sequence[tuple[Form, Verdict]]) -> set[str]:
        """The ids of the forms that the earlier C++ had too, and that failed with the earlier records."""
        if not (self._earlier and failing) or self._has_same_inputs(name):
            return set()
        earlier = self._earlier.target.complex_models
        matched = [(verdict, same_before(earlier, name, form)) for form, verdict in failing]
        old = iter(self._earlier.forms([(name, form) for _, forms in matched for form in forms]))
        statuses = [(verdict, {next(old).status for _ in forms}) for verdict, forms in matched]
        return {verdict.rule.id for verdict, then in statuses if {verdict.status, Status.REFUTED} & then}

    def _stops(self, name: str, found: Exploration) -> Iterator[Verdict]:
        earlier = self._earlier and self._earlier.target.complex_models
        for stop in found.stops:
            yield self._stopped(name, stop, bool(earlier and stopped_before(earlier, name, stop)))
        for stop in newly_excluded(earlier, name, found.excluded) if earlier else ():
            yield self._stopped(name, stop, False)
        undefined = {each.source: each for each in undefined_paths(self._prover, name, found)}.values()
        known = (bool(self._earlier and undefined_before(self._earlier, name, each)) for each in undefined)
        yield from _folded([self._stopped(name, *each) for each in zip(undefined, known, strict=True)])

    def _stopped(self, name: str, stop: Stop, is_known: bool) -> Verdict:
        function = self._models.rules.complex_patterns[name].function_name
        what = "" if stop.crashes else "has a path that isn't translated: "
        source, span = show(stop.source, types=True), Span(*stop.site[:2])
        rule = Rule(
            digest(name, stop.reason, source)[:12],
            f"{name}, {show(stop.source)}",
            span,
            (),
            source,
            "nothing",
        )
        # A function with no definition is no limit of patsel's: its file is empty, cut short or missing.
        named = self._prover.target.backend.dependencies.named(function)
        is_lost = all(each.sort is not Sort.FUNCTION for each in named)
        reason = "has no definition in the back end's files" if is_lost else f"{what}{stop.reason}"
        verdict = Verdict(rule, "other", Status.UNKNOWN, f"`{function}` {reason}", written=is_lost)
        return self._compared(verdict, is_known)

    def assumptions(self, indices: Collection[int]) -> dict[int, tuple[str, ...]]:
        """For each of these rules that uses LLVM's ComplexPatterns, what their contracts rest on."""
        found: dict[int, tuple[str, ...]] = defaultdict(tuple)
        wanted = indices if self._prover.target.backend.is_llvm else ()
        for name, by_type in uses_of(self._models.rules, {*wanted}).items():
            notes = tuple(self._assumed(name))
            for index in {entry.rule for entries in by_type.values() for entry in entries}:
                found[index] += tuple(each for each in notes if each not in found[index])
        return found

    def _assumed(self, name: str) -> Iterator[str]:
        models = self._models
        function = models.rules.complex_patterns[name].function_name
        if not models.is_executed(name):
            if self._prover.target.backend.program is None:
                yield f"{UNCHECKED}: the contract of `{function}`, since the back end's files are missing"
            return
        found = self._explored.get(name) or models.finder.explore(name, ALL_TYPES_UP_TO)
        yield from (f"`{function}`: {each}" for each in found.assumptions)
        for stop in found.gaps[:1]:
            where = f"{Span(*stop.site[:2])}: {stop.reason}"
            yield f"{UNCHECKED}: the contract of `{function}` on an untranslated path ({where})"
        if name in self.summaries and found.bound is not None:
            yield f"`{function}` meets its contract beyond size {found.bound}, where DAGs were sampled"
        if places := self._refuted.get(name):
            more = f" and {len(places) - _POINTED_TO} more" * (len(places) > _POINTED_TO)
            listed = ", ".join(map(str, places[:_POINTED_TO]))
            yield f"`{function}` doesn't take its refuted forms, at {listed}{more}"


class _Blame:
    """Finds the branch that best explains a failure: the one after which the fewest forms hold."""

    def __init__(self, function: Site, tried: Sequence[tuple[Form, Verdict]]) -> None:
        self._function = function
        self._taken: Counter[tuple[tuple[str, ...], Site, Status | None]] = Counter()
        for form, verdict in tried:
            for site in form.branches if verdict.status is not Status.VACUOUS else ():
                self._taken.update((form.source.types, site, each) for each in (verdict.status, None))

    def of(self, form: Form, verdict: Verdict) -> Site:
        def share(site: Site) -> tuple[float, int]:
            failing, every = (self._taken[form.source.types, site, each] for each in (verdict.status, None))
            return failing / every, failing

        return max(reversed(form.branches), key=share, default=self._function)


def _size(form: Form) -> int:
    return sum(1 for _ in subtrees(form.source))


def _refuted_within(form: Form, tried: Iterable[tuple[Form, Verdict]]) -> Verdict | None:
    """A refuted form of the same type, all of whose branches this one takes."""
    refuted = (
        pair
        for pair in tried
        if pair[1].status is Status.REFUTED and pair[0].source.types == form.source.types
    )
    return next((verdict for other, verdict in refuted if {*other.branches} <= {*form.branches}), None)


def _placed(verdict: Verdict, form: Form, site: Site) -> Verdict:
    return replace(
        verdict, rule=replace(verdict.rule, span=Span(site.file, site.line)), branches=form.branches
    )


def _folded(failing: Sequence[Verdict]) -> list[Verdict]:
    """Keeps the first of the forms that fail at one line, or that take all the branches of a failing one."""
    firsts: list[tuple[Verdict, list[str]]] = []
    for verdict in failing:
        for first, variants in firsts:
            is_alike = (first.status, first.change, first.reason) == (
                verdict.status,
                verdict.change,
                verdict.reason,
            )
            if is_alike and (
                first.rule.span == verdict.rule.span or {*first.branches} <= {*verdict.branches}
            ):
                variants.append(verdict.rule.id)
                break
        else:
            firsts.append((verdict, []))
    return [replace(first, variants=tuple(variants)) for first, variants in firsts]
