"""One run of `verify`: the chosen rules of each unit, compared with what was known before."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from patsel.rules.model import RuleSet
from patsel.verify.baseline import compared
from patsel.verify.models import patterns_of
from patsel.verify.prover import Prover, is_fault
from patsel.verify.verdict import Interrupted, Report, Status, Verdict


class Work(NamedTuple):
    unit: RuleSet
    indices: Sequence[int]
    earlier: RuleSet | None = None  # The unit at another commit.


def review(
    works: Sequence[Work],
    prover_for: Callable[[RuleSet], Prover],
    known: Mapping[str, Status] | None,
    progress: Callable[[int, int], None] | None,
    hints: Callable[[Prover, Sequence[int]], Iterable[tuple[int, str]]] | None = None,
) -> Report:
    """Verdicts are compared unless `known` is None."""
    found: dict[tuple[int, int], Verdict] = {}
    models: list[Verdict] = []
    before = dict(known or {})
    total = sum(len(work.indices) for work in works)

    def report() -> Report:
        verdicts = [found[key] if known is None else compared(found[key], before) for key in sorted(found)]
        faults = [compared(each, before) if each.written and known is not None else each for each in models]
        return Report(verdicts, faults, unfinished=total - len(found))

    try:
        for number, (unit, indices, earlier) in enumerate(works):
            prover = prover_for(unit)
            for index, verdict in prover.rules(indices):
                found[number, index] = verdict
                if progress:
                    progress(len(found), total)
            refuted = [index for index in indices if found[number, index].status is Status.REFUTED]
            for index, hint in hints(prover, refuted) if hints and refuted else ():
                found[number, index] = replace(found[number, index], hint=hint)
            if earlier:
                # These stayed as they were while something that they name changed.
                ids = {v.rule.id for (n, _), v in found.items() if n == number and not v.acceptable}
                ids -= before.keys()
                twins = [index for index, rule in enumerate(earlier.rules) if rule.id in ids]
                before |= {v.rule.id: v.status for _, v in prover_for(earlier).rules(twins)} if twins else {}
            faults = filter(is_fault, prover.alternatives(patterns_of(unit, indices)).values())
            models += [fault for fault in faults if fault not in models]
            if earlier and any(fault.written for fault in models):
                then = prover_for(earlier).alternatives(earlier.alternatives).values()
                before = {verdict.rule.id: verdict.status for verdict in then} | before
    except KeyboardInterrupt:
        raise Interrupted(report()) from None
    return report()
