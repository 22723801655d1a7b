"""Confirms the faults that each check suspects, and makes findings of them.

A rule is judged alone, as it is proved, since the ranking of the rules may change. The exception is a
fallback: a rule that is picked for some DAGs, and provably never for those at fault. In LLVM's tree, where
the order of rules often stands for a predicate, a rule may also be a fallback for some processors.
"""

import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from patsel.diagnostics import Note
from patsel.legality import divergence, instructions, registers
from patsel.legality.fault import Fault
from patsel.legality.immediates import Immediates
from patsel.legality.machines import Mask
from patsel.legality.matching import Matching, Survey
from patsel.matcher import Matcher
from patsel.rules.model import Entry
from patsel.search.search import Search
from patsel.semantics.context import Machine
from patsel.semantics.pointers import instances, pointer_types
from patsel.semantics.target import Target
from patsel.terms import TRUE
from patsel.verify.finding import LEGALITY, Cause, Finding, named


class _Confirmed(NamedTuple):
    fault: Fault  # With the machines on which it can happen.
    matching: Matching


class Checker:
    def __init__(
        self,
        target: Target,
        machines: Sequence[Machine] = (),
        lints: Collection[str] = LEGALITY,
        witnesses: bool = False,
    ) -> None:
        """With `machines`, only faults on those are reported."""
        matcher = Matcher(target.rules, target.selection.as_written())
        self._survey = survey = Survey(target, Search(matcher, target.machines))
        # Whether a rule is a fallback is asked of all machines, whichever are reported on.
        self._chosen = survey.machines.named({each.name for each in machines}) or survey.machines.all
        self._witnesses = witnesses
        checks: dict[str, Callable[[Matching], Iterable[Fault]]] = {
            "divergent-scalar": divergence.scalar,
            "missing-instruction": instructions.missing,
            "operand-range": Immediates(survey).faults,
            "register-class": registers.misfits,
        }
        self._checks = {name: check for name, check in checks.items() if name in lints}
        self._pointers = pointer_types(target.rules)
        self._entries: dict[int, list[Entry]] = defaultdict(list)
        for entry in (*target.rules.entries, *target.rules.repeats):
            self._entries[entry.rule].append(entry)

    @property
    def gave_up(self) -> bool:
        """Whether the solver left a question open, so that another try may do better."""
        return self._survey.machines.gave_up

    def findings(self, index: int) -> list[Finding]:
        """Of the rule with this index: at most one of each lint."""
        entries = (
            (each, entry) for entry in self._entries[index] for each in instances(entry, self._pointers)
        )
        matchings = [each for pair in entries if (each := Matching(self._survey, *pair)).enabled]
        confirmed = {lint: [*self._confirmed(check, matchings)] for lint, check in self._checks.items()}
        return [self._finding(index, lint, found) for lint, found in confirmed.items() if found]

    def _confirmed(
        self, check: Callable[[Matching], Iterable[Fault]], matchings: Sequence[Matching]
    ) -> Iterator[_Confirmed]:
        survey = self._survey
        seen: dict[tuple[str, str], Mask] = defaultdict(int)
        for matching in matchings:
            whole = matching.enabled if check is instructions.missing else matching.present
            for fault in check(matching):
                key = fault.subject, fault.repair
                if not fault.machines & self._chosen & ~seen[key]:
                    continue
                mask = self._chosen & matching.where(fault.condition, fault.machines)
                if mask and (fault.condition is not TRUE or survey.is_llvm):
                    taken = matching.outranked(fault.condition, mask)
                    if taken and any(each.is_picked for each in matchings):
                        mask &= ~taken
                if not mask:
                    continue
                undecided, undecided_machines = matching.undecided_on(
                    fault.condition, fault.machines != whole
                )
                if fault.undecided:
                    undecided, undecided_machines = fault.undecided, mask
                seen[key] |= mask & ~undecided_machines
                why_unreachable = functools.partial(survey.legality.why_unreachable, matching.entry)
                for keeper, part in survey.machines.partition(why_unreachable, mask):
                    repair = keeper or fault.repair
                    if part & ~undecided_machines:
                        yield _Confirmed(
                            fault._replace(machines=part & ~undecided_machines, repair=repair), matching
                        )
                    if part & undecided_machines and not repair:
                        yield _Confirmed(
                            fault._replace(machines=part & undecided_machines, undecided=undecided), matching
                        )

    def _finding(self, index: int, lint: str, found: list[_Confirmed]) -> Finding:
        machines, rule = self._survey.machines, self._survey.rules.rules[index]
        found.sort(key=lambda each: (bool(each.fault.repair), bool(each.fault.undecided)))
        masks: dict[tuple[str, bool, bool], Mask] = defaultdict(int)
        for each, _ in found:
            masks[each.subject, bool(each.repair), bool(each.undecided)] |= each.machines
        causes = tuple(
            Cause(
                subject,
                "warning" if repaired or undecided_machines else "error",
                machines.processors(mask),
                undecided_machines,
            )
            for (subject, repaired, undecided_machines), mask in masks.items()
        )
        fault, matching = found[0]
        name = machines.first(fault.machines).name
        everywhere = fault.machines == matching.present and lint != "missing-instruction"
        message = (
            f"{named(rule)} {fault.words.replace('{on}', '' if everywhere or not name else f' on {name}')}"
        )
        notes = [fault.note] if fault.note else []
        if fault.repair or fault.undecided:
            message += f"; {fault.repair or fault.undecided}"
        if others := dict.fromkeys(each.subject for each in causes if each.subject != fault.subject):
            notes.append(Note(f"also at {', '.join(others)}"))
        reason = f"{fault.reason}; {fault.repair or fault.undecided}"
        witness = matching.witness(fault.condition, fault.machines) if self._witnesses else None
        return Finding(lint, causes[0].level, message, rule.span, rule, tuple(notes), witness, causes, reason)
