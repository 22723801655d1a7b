"""What one run of `verify` or `lint` covers: all rules, or those that `--only` and `--changed` pick."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from patsel.cache import Cache
from patsel.diagnostics import InputError
from patsel.files import Disk
from patsel.frontend.earlier import EarlierUnit, Versions
from patsel.history import Commit
from patsel.legality.rivals import affected_rivals
from patsel.refine.models import patterns_of
from patsel.refine.verdict import Change, Status, Verdict
from patsel.rules.choose import choose, is_named, named_patterns
from patsel.rules.global_isel import for_global_isel, with_edited_code
from patsel.rules.left_out import left_out
from patsel.rules.model import Rule, RuleSet
from patsel.rules.respelling import as_spelled_today
from patsel.semantics.target import Target
from patsel.targets import target_for
from patsel.verify import changes, cxx_changes
from patsel.verify.baseline import Baseline, compared
from patsel.verify.custom_selection import edited_selection
from patsel.verify.definition_changes import redefined
from patsel.verify.driver import UnitPlan
from patsel.verify.mir_rules import MirPlan
from patsel.verify.report import Report


class _CxxEdit(NamedTuple):
    target: Target
    old: Target
    changes: cxx_changes.CxxChanges
    judged: set[int]
    doubt: str  # Why the earlier state of some file isn't known.
    redefined: Mapping[int, str]
    earlier_files: Disk | None  # None if the commit lacks the unit.


class Scope:
    def __init__(
        self,
        units: Mapping[Path, RuleSet],
        versions: Versions,
        cache: Cache,
        only: Sequence[str],
        changed: str | None,
        mcpu: str | None,
        known: Baseline | None = None,
    ) -> None:
        """`changed` is a git ref."""
        self._left_out: list[Rule] = []
        self._units, self._versions, self._cache = units, versions, cache
        self._only, self._changed, self._mcpu = only, changed, mcpu
        self.warnings: list[str] = []
        self._edits: list[_CxxEdit] = []
        self._known = known
        self.earlier: dict[Path, EarlierUnit] = {}  # The units at the commit. Filled along with `plans`.
        self._commits: dict[Path, cxx_changes.EarlierFiles] = {}
        self._global_isel = functools.cache(lambda path: for_global_isel(self._units[path]))
        views = [*units.values(), *filter(None, map(self._global_isel, units if only else ()))]
        named = {text: [name for unit in views for name in named_patterns(unit, text)] for text in only}
        self._all_named = {name for names in named.values() for name in names}
        self._wanted = [(path, index) for path, unit in units.items() for index in range(len(unit.rules))]
        self._mir_wanted = [each.rule for unit in units.values() for each in unit.mir_rules]
        self.mir_plans: list[MirPlan] = []  # Filled along with `plans`.
        if only:
            rules = [*(units[path].rules[index] for path, index in self._wanted), *self._mir_wanted]
            chosen = sorted(choose(rules, [text for text in only if not named[text]]))
            self._mir_wanted = [rules[n] for n in chosen if n >= len(self._wanted)]
            self._wanted = [self._wanted[n] for n in chosen if n < len(self._wanted)]
        elif changed is None:
            self._units = {path: self._without_vectors(path, known) for path in units}

    def _without_vectors(self, path: Path, known: Baseline | None) -> RuleSet:
        """Drops the entries of the rules that are only counted. One that a baseline doesn't list is new."""
        unit = self._units[path]
        left = {index for index in left_out(unit) if not known or known.lists(unit.rules[index].id)}
        if not left:
            return unit
        self._left_out += (unit.rules[index] for index in sorted(left))
        self._wanted = [
            (owner, index) for owner, index in self._wanted if owner is not path or index not in left
        ]
        entries, repeats = ([e for e in each if e.rule not in left] for each in (unit.entries, unit.repeats))
        return replace(unit, entries=entries, repeats=repeats)

    @functools.cached_property
    def plans(self) -> list[UnitPlan]:
        """For each unit, the rules and ComplexPatterns to try."""
        return [self._plan(path, unit) for path, unit in self._units.items()]

    @property
    def proof_plans(self) -> list[UnitPlan]:
        """The same for `verify`, which checks a rival only for illegal code."""
        return [
            plan._replace(rivals=affected_rivals(plan.earlier, plan.unit, plan.rivals))
            if plan.earlier
            else plan
            for plan in self.plans
        ]

    @functools.cached_property
    def global_isel_plans(self) -> list[UnitPlan | None]:
        """The same under GlobalISel, for each unit that it selects with."""
        return [self._global_isel_plan(path) for path, _ in zip(self._units, self.plans, strict=True)]

    def _plan(self, path: Path, unit: RuleSet) -> UnitPlan:
        whole = self._whole(unit, {index for owner, index in self._wanted if owner is path})
        wanted = {*self._mir_wanted}
        mir_rules = [each for each in unit.mir_rules if each.rule in wanted]
        self.mir_plans.append(MirPlan(whole.unit, mir_rules, self._only))
        if self._changed is None:
            return whole
        commit = Commit(path, self._changed)
        earlier, disk = self._earlier(path, commit), cxx_changes.EarlierFiles(commit)
        self.mir_plans[-1] = MirPlan(
            whole.unit, mir_rules, self._only, earlier.rules if earlier else None, disk
        )
        old = target_for(earlier.rules if earlier else unit, self._cache, disk)
        if earlier and self._mcpu and not old.machines_of(self._mcpu):
            if whole.unit.machines_of(self._mcpu):
                self._all_new(path, f"there is no processor `{self._mcpu}`")
            return whole
        self._commits[path] = disk
        if earlier:
            self.earlier[path] = earlier
        return self._narrowed(whole, old, earlier, disk)

    def _global_isel_plan(self, path: Path) -> UnitPlan | None:
        if (unit := self._global_isel(path)) is None:
            return None
        imported = {entry.rule for entry in (*unit.entries, *unit.repeats)}
        whole = self._whole(unit, {index for owner, index in self._wanted if owner is path} & imported)
        if path not in self._commits:
            return whole
        earlier, disk = self.earlier.get(path), self._commits[path]
        if earlier is None or earlier.rules == self._units[path]:
            return self._narrowed(whole, target_for(unit, self._cache, disk), earlier, disk)
        before = for_global_isel(earlier.rules)
        return (
            self._narrowed(whole, target_for(before, self._cache, disk), earlier, disk) if before else whole
        )

    def _whole(self, unit: RuleSet, indices: set[int]) -> UnitPlan:
        patterns = patterns_of(unit, indices) | self._named_patterns(unit)
        return UnitPlan(target_for(unit, self._cache), sorted(indices), patterns)

    def _named_patterns(self, unit: RuleSet) -> set[str]:
        return {name for text in self._only for name in named_patterns(unit, text)}

    def _narrowed(
        self, whole: UnitPlan, old: Target, earlier: EarlierUnit | None, disk: cxx_changes.EarlierFiles
    ) -> UnitPlan:
        """Without `earlier`, every rule is new, and `old` has only the commit's C++."""
        target, indices = whole.unit, {*whole.indices}
        cxx = cxx_changes.CxxChanges(target, old)
        if earlier or not disk.doubt:
            judged = indices | cxx.users(self._named_patterns(target.rules))
            files = disk if earlier else None
            self._edits.append(_CxxEdit(target, old, cxx, judged, disk.doubt, redefined(old, target), files))
        if earlier is None:
            return whole
        plan = changes.plan_changed(old, target, cxx, indices, {*whole.patterns}, self._mcpu)
        uncompared = {*plan.uncompared, *changes.with_meanings_from(target.rules, earlier.lacked)}
        uncompared |= with_edited_code(old.rules, target.rules)
        return plan._replace(uncompared=uncompared, stops_early=not self._only)

    def _earlier(self, path: Path, commit: Commit) -> EarlierUnit | None:
        try:
            found = self._versions.earlier(path, commit)
        except InputError as error:
            self._all_new(path, error.message)
            return None
        return found and found._replace(rules=as_spelled_today(found.rules, self._units[path]))

    def _all_new(self, path: Path, cause: str) -> None:
        self.warnings.append(f"every rule of {path} counts as new, since at {self._changed}: {cause}")

    def complete(self, report: Report) -> Report:
        """Adds the edits to the C++ that no proof could judge, and says what was left out."""
        order = (rule for unit in self._units.values() for rule in unit.rules)
        report = cxx_changes.with_unjudged(report, self._unjudged(report), order)
        if self._changed is not None:
            models = [each for each in report.models if each.change is not Change.KNOWN]
            report = replace(report, rules=changes.excusing_idle_variants(report.rules), models=models)
        return replace(
            report,
            rules=[*report.rules, *self._custom_selection()],
            models=[replace(each, unnamed=not self._names(each)) for each in report.models],
            unchanged=max(len(self._wanted) - len(report.rules), 0),
            left_out=self._left_out,
            warnings=(*self.warnings, *report.warnings),
        )

    def _unjudged(self, report: Report) -> list[Verdict]:
        is_searched = bool(self._only) or not any(each.status is Status.REFUTED for each in report.faults)
        found = []
        for target, _, cxx, judged, doubt, parts, _ in self._edits:
            what = f"may have been edited ({doubt})" if doubt else "was edited"
            edits = {
                index: f"{part}, which was edited under its packaged meaning" for index, part in parts.items()
            }
            for index, name in cxx.unjudged(is_searched, report.complex_patterns).items():
                edits[index] = f"the C++ of `{name}`, which {what}"
            found += cxx_changes.unjudged_verdicts(target, edits, judged)
        return found

    def _custom_selection(self) -> Iterator[Verdict]:
        for edit in self._edits:
            files = edit.earlier_files
            for each in edited_selection(edit.target.rules, edit.old.rules, files) if files else ():
                if not self._only or is_named(each.rule, self._only):
                    yield compared(each, self._known.verdicts if self._known else {})

    def _names(self, form: Verdict) -> bool:
        """Whether `--only`, if given, names this form of a ComplexPattern, and not just its users."""
        pattern = form.rule.name.partition(",")[0]
        return not self._only or is_named(form.rule, self._only) or pattern in self._all_named
