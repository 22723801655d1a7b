"""Runs the checks of `CHECKS`, confirms that each fault can occur, and turns the faults into findings.

A rule is checked alone, as it is proved alone, since the order of rules may change. The exception is a
fallback: a rule that is picked for some DAGs, but provably never for the faulty ones. In LLVM's tree, where
the order of rules often replaces a predicate, a rule may also be a fallback on some processors only.
"""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from importlib import import_module
from typing import NamedTuple

from patsel.cxx.facts import facts_of
from patsel.diagnostics import Note
from patsel.legality import CHECKS
from patsel.legality.feature_sets import checked_machines
from patsel.legality.matching import CheckContext, Fault, Matching
from patsel.matcher import Matcher
from patsel.rules.model import Entry
from patsel.search.dag_search import DagSearch
from patsel.search.machines import Mask
from patsel.semantics.context import Machine
from patsel.semantics.pointers import instances, pointer_types
from patsel.semantics.target import Target
from patsel.terms import TRUE
from patsel.verify.finding import Cause, Finding, named


class _Confirmed(NamedTuple):
    fault: Fault  # Its `machines` are only those on which it can occur.
    matching: Matching


class Checker:
    def __init__(
        self,
        target: Target,
        machines: Sequence[Machine] = (),
        lints: Collection[str] = CHECKS,
        witnesses: bool = False,
        matcher: Matcher | None = None,
    ) -> None:
        """Runs the checks named in `lints`. If `machines` are given, only faults on them are reported.

        `matcher` is one of the rules as written, if the caller has its plans already.
        """
        matcher = matcher or Matcher(target.rules, target.selection.as_written())
        search = DagSearch(matcher, checked_machines(target, matcher.planner.guards))
        self._context = context = CheckContext(target, search)
        # The search has all machines, since being a fallback mustn't depend on which are reported on.
        self._chosen = context.machines.named({each.name for each in machines}) or context.machines.all
        self._witnesses = witnesses
        modules = {name: f"patsel.legality.{each.module}" for name, each in CHECKS.items() if name in lints}
        self._checks = {name: import_module(module).faults for name, module in modules.items()}
        self._pointers = pointer_types(target.rules)
        self._entries: dict[int, list[Entry]] = defaultdict(list)
        for entry in (*target.rules.entries, *target.rules.repeats):
            self._entries[entry.rule].append(entry)

    @property
    def gave_up(self) -> bool:
        """Whether the solver left a query undecided. The findings then mustn't be cached."""
        return self._context.machines.satisfier.gave_up

    def findings(self, index: int) -> list[Finding]:
        """The findings of the rule with this index: at most one for each check."""
        pairs = ((each, entry) for entry in self._entries[index] for each in instances(entry, self._pointers))
        matchings = [each for pair in pairs if (each := Matching(self._context, *pair)).enabled]
        confirmed = {lint: [*self._confirmed(lint, matchings)] for lint in self._checks}
        return [self._finding(index, lint, found) for lint, found in confirmed.items() if found]

    def _confirmed(self, lint: str, matchings: Sequence[Matching]) -> Iterator[_Confirmed]:
        context = self._context
        seen: dict[tuple[str, str], Mask] = defaultdict(int)
        for matching in matchings:
            whole = matching.enabled if lint == "missing-instruction" else matching.present
            for fault in self._checks[lint](matching):
                key = fault.subject, fault.repair
                if not fault.machines & self._chosen & ~seen[key]:
                    continue
                mask = self._chosen & matching.where(fault.condition, fault.machines)
                if mask and (fault.condition is not TRUE or context.is_llvm):
                    taken = matching.outranked(fault.condition, mask)
                    # What a ComplexPattern gives to a rule that never wins is no fault of that rule's.
                    is_given = any(matching.is_output(fact.path) for fact in facts_of(fault.condition))
                    if taken and (is_given or any(each.is_picked for each in matchings)):
                        mask &= ~taken
                if not mask:
                    continue
                why, undecided = matching.unreadable_guard(fault.condition, fault.machines != whole)
                if fault.why_undecided:
                    why, undecided = fault.why_undecided, mask
                seen[key] |= mask & ~undecided
                why_unreachable = functools.partial(context.legality.why_unreachable, matching.entry)
                for legalizer, part in context.machines.partition(why_unreachable, mask):
                    repair = legalizer or fault.repair
                    if certain := part & ~undecided:
                        yield _Confirmed(fault._replace(machines=certain, repair=repair), matching)
                    if (uncertain := part & undecided) and not repair:
                        yield _Confirmed(fault._replace(machines=uncertain, why_undecided=why), matching)

    def _finding(self, index: int, lint: str, found: list[_Confirmed]) -> Finding:
        machines, rule = self._context.machines, self._context.rules.rules[index]
        found.sort(key=lambda each: (bool(each.fault.repair), bool(each.fault.why_undecided)))
        masks: dict[tuple[str, bool, bool], Mask] = defaultdict(int)
        for each, _ in found:
            masks[each.subject, bool(each.repair), bool(each.why_undecided)] |= each.machines
        causes = tuple(
            Cause(subject, "warning" if repaired or undecided else "error", machines.processors(m), undecided)
            for (subject, repaired, undecided), m in masks.items()
        )
        fault, matching = found[0]
        name = machines.first(fault.machines).name
        everywhere = fault.machines == matching.present and lint != "missing-instruction"
        where = "" if everywhere or not name else f" on {name}"
        message = f"{named(rule)} {fault.message.replace('{on}', where)}"
        notes = [fault.note] if fault.note else []
        if caveat := fault.repair or fault.why_undecided:
            message += f"; {caveat}"
        if others := dict.fromkeys(each.subject for each in causes if each.subject != fault.subject):
            notes.append(Note(f"also at {', '.join(others)}"))
        reason = f"{fault.reason}; {caveat}"
        witness = matching.witness(fault.condition, fault.machines) if self._witnesses else None
        return Finding(lint, causes[0].level, message, rule.span, rule, tuple(notes), witness, causes, reason)
