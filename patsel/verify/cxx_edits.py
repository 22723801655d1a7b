"""Reports edits to C++ that patsel only models: a proof that rests on it says nothing of the edit."""

from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from patsel.diagnostics import InputError
from patsel.files import Disk
from patsel.refine.kinds import kind_of
from patsel.refine.verdict import Change, Status, Verdict
from patsel.rules.model import Rule
from patsel.semantics.backend import STALE
from patsel.semantics.target import Target
from patsel.verify.report import Report


class _EmptyIfUnreadable(Disk):
    """A file whose earlier state isn't known reads as empty, so all that it defines counts as edited."""

    def __init__(self, earlier: Disk) -> None:
        self._earlier = earlier

    def read_if_there(self, path: Path) -> bytes:
        try:
            return self._earlier.read_if_there(path)
        except InputError:
            return b""


def edited_verdicts(target: Target, indices: Collection[int], earlier: Disk, all_new: bool) -> list[Verdict]:
    """An `unknown` verdict for each of these rules that uses C++ which was edited since `earlier`.

    `all_new` says that the earlier rules couldn't be loaded, so every rule is tried as without `--changed`.
    """
    try:
        edits, what = target.backend.edits(earlier), "was edited"
    except InputError as error:
        edits = {} if all_new else target.backend.edits(_EmptyIfUnreadable(earlier))
        what = f"may have been edited ({error.message})"
    sources = {entry.rule: entry.source for entry in reversed((*target.rules.entries, *target.rules.repeats))}
    return [
        Verdict(
            target.rules.rules[index],
            kind_of(target, sources[index]),
            Status.UNKNOWN,
            f"it rests on the C++ of `{name}`, which {what}: patsel can't judge that change",
            change=Change.NEW,
        )
        for index, name in edits.items()
        if index in indices
    ]


def with_edits(report: Report, edited: Sequence[Verdict], order: Sequence[Rule]) -> Report:
    """Replaces verdicts by those in `edited`. A new refutation stays, since it is the worse result."""
    if not edited:
        return report
    verdicts = {verdict.rule: verdict for verdict in (*report.rules, *edited)}
    verdicts |= {verdict.rule: verdict for verdict in report.counted if verdict.status is Status.REFUTED}
    return replace(report, rules=[verdicts[rule] for rule in dict.fromkeys(order) if rule in verdicts])


def stale_warnings(report: Report) -> list[str]:
    proved = (verdict for verdict in report.counted if verdict.status is Status.PROVED)
    count = sum(any(STALE in assumption for assumption in verdict.assumptions) for verdict in proved)
    if not count:
        return []
    return [
        f"{count} {'proof rests' if count == 1 else 'proofs rest'} on a model of C++ that differs in this"
        " tree, or is missing; `--format json` names the functions under `assumptions`"
    ]
