"""Keeps refuted rules and illegal code out of a matcher: the checks that `select` and `gen` run first."""

from __future__ import annotations

import functools
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from patsel.cache import Cache, digest
from patsel.diagnostics import InputError, PatselError
from patsel.files import DISK, Disk
from patsel.refine.verdict import Status, Verdict
from patsel.rules.model import RuleSet

if TYPE_CHECKING:
    from patsel.dag.code import Code
    from patsel.dag.model import Dag
    from patsel.matcher import Matcher
    from patsel.refine.models import AlternativeId
    from patsel.semantics.target import Target
    from patsel.verify.prover import Prover

Progress: TypeAlias = Callable[[int, int], None]  # Rules done, and rules in all.
DEFAULT_TIMEOUT = 30.0
_RULES_A_JOB = 50  # Starting a worker costs about as much as proving this many.
# The findings that a matcher's own tests don't prevent. `select` checks the immediates that it emits.
_FOR_SELECT = ("register-class", "upper-bits")
_FOR_GEN = (*_FOR_SELECT, "operand-range")


class Refused(PatselError):
    """Rules that a matcher would use are refuted, or aren't proved although that was required."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        super().__init__(
            f"refusing to use {', '.join(f'{v.rule.name} ({v.status})' for v in verdicts[:5])}"
            + (f" and {len(verdicts) - 5} more" if len(verdicts) > 5 else "")
        )
        self.verdicts = list(verdicts)


@dataclass(frozen=True)
class Checks:
    """How `select` and `generate` verify the rules that they use."""

    verify: bool = True
    require_proved: bool = False  # Refuse trusted, unknown and unsupported rules too.
    drop_refuted: bool = False  # Go on without a refused rule, and don't raise `Refused`.
    timeout: float = DEFAULT_TIMEOUT
    jobs: int | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if not self.timeout > 0:  # A NaN fails this too.
            raise InputError(f"`timeout` is {self.timeout}, but must be above 0")
        if self.jobs is not None and self.jobs < 0:  # A pool with no process would wait forever.
            raise InputError(f"`jobs` is {self.jobs}, but can't be negative")

    def refuses(self, verdict: Verdict) -> bool:
        return verdict.status is Status.REFUTED or self.require_proved


class CheckedMatcher(NamedTuple):
    matcher: Matcher
    unproved: list[Verdict]  # Used, though not proved.
    dropped: list[Verdict]


def prover_of(target: Target, checks: Checks, mcpu: str | None) -> Prover:
    from patsel.verify.prover import Budget, Prover

    return Prover(target, target.cache, Budget(checks.timeout, checks.jobs or os.cpu_count() or 1), mcpu)


def _all_verdicts(prover: Prover, indices: Sequence[int]) -> Iterator[tuple[int, Verdict]]:
    from patsel.verify.prefetch import prefetched

    return prefetched(prover, indices)


def _sorted_out(verdicts: dict[int, Verdict], checks: Checks) -> tuple[list[Verdict], dict[int, Verdict]]:
    """The unproved rules that may be used, and the refused ones by index. Raises `Refused`."""
    found = sorted(verdicts.items())
    unproved = {i: v for i, v in found if v.status is not Status.PROVED and not v.deliberate}
    refused = {index: verdict for index, verdict in unproved.items() if checks.refuses(verdict)}
    if refused and not checks.drop_refuted:
        raise Refused(list(refused.values()))
    return [verdict for index, verdict in unproved.items() if index not in refused], refused


class ProofGate:
    def __init__(self, rules: RuleSet, cache: Cache, disk: Disk = DISK) -> None:
        """`disk` has the back end's C++."""
        self._rules = rules
        self._disk = disk
        self._cache = cache
        self._matchers: dict[object, Matcher] = {}  # Each keeps the trees that it has built.
        self._unusable: dict[tuple[str, float], set[AlternativeId]] = {}

    @functools.cached_property
    def target(self) -> Target:
        from patsel.targets import target_for

        return target_for(self._rules, self._cache, self._disk)

    def prover(self, checks: Checks, mcpu: str | None = None) -> Prover:
        return prover_of(self.target, checks, mcpu)

    def matcher(
        self,
        without: Collection[int] = (),
        unusable: Collection[AlternativeId] = (),
        as_written: bool = False,
    ) -> Matcher:
        """A matcher without these rules and alternatives. Nothing is proved. See `Selection.as_written`."""
        from patsel.matcher import Matcher

        key = frozenset(without), frozenset(unusable), as_written
        if key not in self._matchers:
            selection = self.target.selection.without(unusable)
            self._matchers[key] = Matcher(
                self._rules, selection.as_written() if as_written else selection, key[0]
            )
        return self._matchers[key]

    def unusable(self, checks: Checks, indices: Sequence[int] | None = None) -> set[AlternativeId]:
        """The faulty alternatives of these rules' ComplexPatterns. No option enables them."""
        from patsel.refine.models import patterns_of

        patterns = patterns_of(self._rules, range(len(self._rules.rules)) if indices is None else indices)
        for name in patterns:
            if (key := (name, checks.timeout)) not in self._unusable:
                self._unusable[key] = self.prover(checks).unusable([name])
        return {each for name in patterns for each in self._unusable[name, checks.timeout]}

    def for_all(self, checks: Checks) -> tuple[CheckedMatcher, Counter[str]]:
        """The matcher of all rules, and how many of those that it has got each verdict."""
        from patsel.verify.workers import keeping_workers

        with keeping_workers():
            verdicts = self._verdicts(range(len(self._rules.rules)), checks, None, None)
            unproved, dropped = _sorted_out(verdicts, checks)
            unusable = self.unusable(checks)
            faults = self._check_alternatives(unusable, checks)
        counts = Counter(
            "switched off" if each.deliberate else str(each.status)
            for index, each in verdicts.items()
            if index not in dropped
        )
        return CheckedMatcher(self.matcher(dropped, unusable), unproved, [*dropped.values(), *faults]), counts

    def for_dag(
        self, dag: Dag, mcpu: str, wave_size: int | None, checks: Checks
    ) -> tuple[Code, CheckedMatcher]:
        """Selects, and checks only the rules that were picked. If one is dropped, it selects again."""
        dropped: dict[int, Verdict] = {}
        unusable: set[AlternativeId] = set()
        faults: list[Verdict] = []
        while True:
            matcher = self.matcher(dropped, unusable)
            code = matcher.select(dag, mcpu or None, wave_size)
            sized = self._sized(checks, len(code.rules))
            if faulty := self.unusable(sized, sorted(code.rules)) - unusable:
                unusable |= faulty
                faults += self._check_alternatives(faulty, sized)
                continue
            unproved, refused = _sorted_out(
                self._verdicts(sorted(code.rules), sized, mcpu, wave_size), checks
            )
            if not refused:
                return code, CheckedMatcher(matcher, unproved, [*dropped.values(), *faults])
            dropped |= refused

    def _sized(self, checks: Checks, rules: int) -> Checks:
        """By default, few rules get few workers. A ComplexPattern's C++ may have thousands of forms."""
        if checks.jobs or self._rules.selector:
            return checks
        return replace(checks, jobs=min(1 + rules // _RULES_A_JOB, os.cpu_count() or 1))

    def _verdicts(
        self, indices: Sequence[int], checks: Checks, mcpu: str | None, wave_size: int | None
    ) -> dict[int, Verdict]:
        """By rule. Illegal code counts as refuted. `gen` gives no `mcpu`."""
        if not checks.verify:
            if checks.require_proved:
                raise InputError("--require-proved needs the check that --no-verify skips")
            return {}
        verdicts, prover = {}, self.prover(checks)
        for index, verdict in prover.rules(indices) if mcpu is not None else _all_verdicts(prover, indices):
            verdicts[index] = verdict
            if checks.progress:
                checks.progress(len(verdicts), len(indices))
        usable = [index for index in indices if verdicts[index].status is not Status.REFUTED]
        for index, fault in self._illegal(prover.inputs_digest, usable, mcpu, wave_size).items():
            rule, kind = verdicts[index].rule, verdicts[index].kind
            verdicts[index] = Verdict(rule, kind, Status.REFUTED, f"its code is illegal: {fault}")
        for index, needed in self._untranslated(prover, usable).items() if checks.require_proved else ():
            if (verdict := verdicts[index]).status is Status.PROVED:
                verdicts[index] = Verdict(verdict.rule, verdict.kind, Status.UNKNOWN, f"it needs {needed}")
        return verdicts

    def _untranslated(self, prover: Prover, indices: Sequence[int]) -> dict[int, str]:
        """By rule, C++ that only a host can run. No proof covers what the host's callback does."""
        from patsel.refine.untranslated import untranslated

        found = ((index, untranslated(self.target, prover.verifier, index)) for index in indices)
        return {index: needed for index, needed in found if needed}

    def _illegal(
        self, inputs_digest: str | None, indices: Sequence[int], mcpu: str | None, wave_size: int | None
    ) -> dict[int, str]:
        """The rules with an error that a matcher would emit. Each answer is cached, as a verdict is."""
        keys = {
            index: digest("illegal", inputs_digest or "", repr((mcpu, wave_size, index))) for index in indices
        }
        faults = self._cache.get_many([*keys.values()]) if inputs_digest else {}
        if missing := [index for index in indices if keys[index] not in faults]:
            from patsel.legality.checker import Checker

            machines = self.target.machines
            if mcpu:
                wave = self.target.selection.wave_answers[wave_size].items() if wave_size else set()
                machines = [each for each in self.target.machines_of(mcpu) if wave <= each.facts.items()][:1]
            checker = Checker(self.target, machines, _FOR_GEN if mcpu is None else _FOR_SELECT)
            for index in missing:
                errors = (each.message for each in checker.findings(index) if each.level == "error")
                faults[keys[index]] = next(errors, "").encode(errors="replace")
            if inputs_digest and not checker.gave_up:
                self._cache.put_many({keys[index]: faults[keys[index]] for index in missing})
        return {index: faults[key].decode() for index, key in keys.items() if faults[key]}

    def _check_alternatives(self, unusable: Collection[AlternativeId], checks: Checks) -> list[Verdict]:
        """The faulty alternatives that the files describe. Raises `Refused`, as for a rule."""
        patterns = {subject.pattern for subject in unusable if subject.pattern in self._rules.alternatives}
        found = self.prover(checks).alternatives(patterns) if patterns else {}
        faults = [verdict for subject, verdict in found.items() if subject in unusable]
        if (refused := [*filter(checks.refuses, faults)]) and checks.verify and not checks.drop_refuted:
            raise Refused(refused)
        return faults
