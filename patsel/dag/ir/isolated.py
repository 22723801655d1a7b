"""Parses a module in another process, since LLVM aborts on some bad input."""

import atexit
import functools
import importlib.util
import os
import threading

from patsel.dag.ir import parser_process
from patsel.dag.ir.model import IrModule
from patsel.processes.worker import Call, Worker

# The process frees no module, so it is replaced after this much text.
_MOST_BYTES = 4 << 20
_LEAST_BYTES = 8 << 10  # What a small module counts for.


def parse_isolated(source: str | bytes, layout: str, only: str | None) -> IrModule:
    """As `parse`. Raises `Died` if LLVM aborts, and `ImportError` without llvmlite."""
    if importlib.util.find_spec("llvmlite") is None:
        raise ModuleNotFoundError(name="llvmlite")
    return _parser(os.getpid()).parse(source, layout, only)


class _Parser:
    """Keeps its process for the next module, since starting one takes longer than most parses."""

    def __init__(self) -> None:
        self._worker, self._lock, self._read = Worker(parser_process.prepare), threading.Lock(), 0

    def parse(self, source: str | bytes, layout: str, only: str | None) -> IrModule:
        with self._lock:
            self._read += max(len(source), _LEAST_BYTES)
            try:
                module: IrModule = self._worker.run(Call(parser_process.run, source, layout, only))
                return module
            finally:
                # Bad bitcode may also corrupt LLVM's memory without a crash.
                if isinstance(source, bytes) or self._read > _MOST_BYTES:
                    self.close()

    def close(self) -> None:
        self._worker.close()
        self._read = 0


@functools.cache
def _parser(process: int) -> _Parser:
    """One for each process, since a forked child inherits its parent's."""
    parser = _Parser()

    @atexit.register
    def close() -> None:
        if os.getpid() == process:
            parser.close()

    return parser
