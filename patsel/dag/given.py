"""A DAG with what else its file says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from patsel.dag.function import Function
from patsel.dag.model import Dag
from patsel.diagnostics import InputError, Note


@dataclass(frozen=True)
class Input:
    dag: Dag
    mcpu: str | None = None  # The processor that LLVM's stack dump, or the function's "target-cpu", names.
    warnings: Sequence[Note] = ()
    wave_size: int | None = None  # The wave size that the input asks for.
    function: Function | None = None  # If the DAG came from LLVM's IR.
    # The error for each processor on which no DAG does what that function says.
    refused: Mapping[str, InputError] = field(default_factory=dict, compare=False)
    needs_mcpu: bool = False  # The function names a processor that the rules lack, so there is no default.

    def _repr_html_(self) -> str | None:
        draw = getattr(self.dag, "_repr_html_", None)
        return draw() if draw else None
