"""Finds the unit and the selector that each refutation of a report belongs to, and makes its reproducer."""

from collections.abc import Callable, Iterable

from patsel.refine.verdict import Status, Verdict
from patsel.reproduce.combines import mir_reproducer
from patsel.reproduce.driver import Reproducer, reproducers
from patsel.reproduce.forms import form_reproducer
from patsel.rules.global_isel import GLOBAL_ISEL, for_global_isel
from patsel.rules.model import RuleSet
from patsel.verify.prover import Prover
from patsel.verify.report import Report


def for_report(
    report: Report, units: Iterable[RuleSet], prover_for: Callable[[RuleSet], Prover], llc: str | None
) -> list[Reproducer]:
    refuted = {verdict.rule: verdict for verdict in report.rules if verdict.status is Status.REFUTED}
    forms = [each for each in report.models if each.status is Status.REFUTED and not each.unnamed]
    found: list[Reproducer] = []
    for unit in (each for whole in units for each in (whole, for_global_isel(whole)) if each):
        mir = [(each, refuted.pop(each.rule)) for each in unit.mir_rules if each.rule in refuted]
        its = {verdict.rule for verdict in _under(unit, refuted.values())}
        own = [(index, refuted.pop(rule)) for index, rule in enumerate(unit.rules) if rule in its]
        its_forms = _under(unit, forms) if unit.selector else []
        if own or mir or its_forms:
            prover = prover_for(unit)
            made = {
                verdict.rule: each for verdict in its_forms if (each := form_reproducer(prover, verdict, llc))
            }
            forms = [verdict for verdict in forms if verdict.rule not in made]
            found += [*reproducers(prover, own, llc), *made.values()]
            found += (mir_reproducer(prover, rule, verdict, llc) for rule, verdict in mir)
    return found


def _under(unit: RuleSet, verdicts: Iterable[Verdict]) -> list[Verdict]:
    return [each for each in verdicts if (each.selector == GLOBAL_ISEL) == unit.is_global_isel]
