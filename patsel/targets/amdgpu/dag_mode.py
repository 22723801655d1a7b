"""How a DAG's `mode` answers the questions that predicates ask of the MODE register."""

from patsel.dag.model import FloatMode, ModeAnswer
from patsel.semantics.context import Machine, ProofContext
from patsel.targets.amdgpu.floats import modes
from patsel.terms import const


def _answers(mode: FloatMode) -> dict[str, int]:
    """As a proof reads them, so that the two can't differ."""
    context = ProofContext(Machine())
    for single, flushes in ((True, mode.flush_f32), (False, mode.flush_f64_f16)):
        context.fix_input(modes.flushing_label(single), const(modes.FLUSHES_BOTH * flushes, 2))
    context.fix_input(modes.IEEE_OFF_LABEL, const(not mode.ieee, 1))
    context.fix_input(modes.CLAMP_LABEL, const(mode.dx10_clamp, 1))
    return {question: answer(context).value for question, answer in modes.ANSWERS.items()}


def mode_answers() -> tuple[ModeAnswer, ...]:
    found = []
    for key in FloatMode._fields:
        off, on = (_answers(FloatMode(**{key: value})) for value in (False, True))
        found += [ModeAnswer(q, key, off[q], on[q]) for q in off if off[q] != on[q]]
    return tuple(found)
