"""Writes obligations as SMT-LIB, for `--emit-smt`."""

import functools
import re
from pathlib import Path

from patsel import files
from patsel.cache import digest
from patsel.refine.obligation import Answer, Obligation
from patsel.refine.rule_verifier import ProofTask
from patsel.rules.model import Rule
from patsel.smt.smtlib import Script, script
from patsel.terms.ops import FLOAT_OPS
from patsel.terms.walk import among, contains

_STATUS = {
    Answer.HOLDS: "unsat",
    Answer.NEVER_ALLOWED: "unsat",
    Answer.NEVER_DEFINED: "unsat",
    Answer.FAILS: "sat",
    Answer.FAILS_IF_OPAQUE_DOES: "sat",
}


def writing_obligations(task: ProofTask, directory: Path) -> ProofTask:
    """The same task, which at its end writes a file for each distinct obligation."""
    answers: dict[Obligation, Answer] = {}
    try:
        asked = next(task)
        while True:
            outcome = yield asked
            answers[asked] = outcome.answer
            asked = task.send(outcome)
    except StopIteration as end:
        rule = end.value.rule
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", rule.name).strip("-")[:60] or "rule"
        texts = (_text(rule, *each) for each in answers.items())
        files.write({directory / f"{stem}-{rule.id}-{digest(text)[:8]}.smt2": text for text in texts})
        return end.value  # type: ignore[no-any-return]


def _text(rule: Rule, obligation: Obligation, answer: Answer) -> str:
    logic, (body, symbols) = _script(obligation)
    comments = [f"{rule.name!a}, at {str(rule.span)!a}. `unsat` means that this case of it is right."]
    comments += (f"{symbol} is {variable.name!a}" for variable, symbol in symbols.items())
    head = "".join(f"; {each}\n" for each in comments)
    status = _STATUS.get(answer, "unknown")
    return f"{head}(set-logic {logic})\n(set-info :status {status})\n{body}(check-sat)\n"


@functools.lru_cache(maxsize=1 << 9)
def _script(obligation: Obligation) -> tuple[str, Script]:
    """The guesses follow from the quantifier, and spare a solver most of its search."""
    bound, wrong = among(obligation.choices, obligation.wrong), obligation.wrong
    logic = f"{'' if bound else 'QF_'}BV{'FP' if contains(wrong, FLOAT_OPS) else ''}"
    return logic, script(wrong, bound, also=obligation.guessed if bound else None)
