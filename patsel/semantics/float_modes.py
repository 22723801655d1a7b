"""The state of a machine that float arithmetic depends on."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from patsel.terms import FALSE, TRUE, Term
from patsel.terms.ieee import Format

if TYPE_CHECKING:
    from patsel.semantics.context import Context


class Flushing(NamedTuple):
    """Whether denormals count as zero."""

    inputs: Term = FALSE
    outputs: Term = FALSE


class FloatModes:
    """Plain IEEE 754. A target with modes answers with inputs of the proof."""

    def flushing(self, context: Context, f: Format) -> Flushing:
        return Flushing()

    def signals(self, context: Context) -> Term:
        """Whether a signalling NaN differs from a quiet one."""
        return TRUE
