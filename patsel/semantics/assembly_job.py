"""The inputs of `Target.assemble` and `Target.machine_function`."""

from collections.abc import Callable, Container
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from patsel.dag.code import Code
from patsel.dag.function import Function
from patsel.dag.model import Dag
from patsel.dag.parts import Parts

if TYPE_CHECKING:
    from patsel.tablegen import Records

_Table = TypeVar("_Table")


class ReadLibrary(Protocol):
    def __call__(
        self, file: str, key: str, shape: type[_Table], make: Callable[["Records"], _Table]
    ) -> _Table:
        """Return what `make` builds from the records of a library file, cached under `key`."""


class AssemblyJob(NamedTuple):
    dag: Dag
    code: Code
    divergent: Container[str]  # The ids of the nodes whose values may differ from lane to lane.
    processor: str
    function: Function | None = None  # If the DAG came from LLVM's IR.
    parts: Parts = Parts()
    wave_size: int | None = None  # None for the processor's usual one.
    given: Dag | None = None  # The DAG before it was made legal.
