"""The mutation benchmark's results as text."""

from collections import Counter
from collections.abc import Sequence

from oracles.mutation.experiment import Row
from patsel.refine.verdict import Status

_APART = ("refuted", "illegal", "undecided", "PASS")
_MUTANTS = ("mutants", "told apart", *_APART, "not apart", "not run")
_CONTROLS = ("controls", "accepted", "REJECTED")


def line(row: Row) -> str:
    answer = "not run" if row.why is None else row.why or "not told apart"
    verdict = ", ".join((row.outcome.status, *row.outcome.errors))
    return f"{row.kind}: {row.rule}: {row.change or 'unchanged'}: {verdict}: {answer}"


def _columns(row: Row) -> tuple[str, ...]:
    if not row.change:
        return ("controls",) if row.why is None else ("controls", "REJECTED" if row.why else "accepted")
    if not row.why:
        return "mutants", "not run" if row.why is None else "not apart"
    if row.outcome.status is Status.REFUTED:
        return "mutants", "told apart", "refuted"
    return (
        "mutants",
        "told apart",
        "illegal" if row.outcome.errors else "PASS" if row.outcome.passes else "undecided",
    )


def table(rows: Sequence[Row]) -> str:
    """Format the counts by kind. The four columns after "told apart" sum to it."""
    counts = Counter((kind, column) for row in rows for column in _columns(row) for kind in (row.kind, "all"))
    kinds, columns = [*dict.fromkeys(row.kind for row in rows), "all"], (*_MUTANTS, *_CONTROLS)
    lines = [f"{'':16}" + "".join(f"{column:>11}" for column in columns)]
    lines += (f"{kind:16}" + "".join(f"{counts[kind, column]:11}" for column in columns) for kind in kinds)
    return "\n".join(lines)
