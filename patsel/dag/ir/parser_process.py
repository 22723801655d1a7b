"""What the process of `isolated.py` runs. It is a module of its own so that the process imports little."""

import contextlib
import faulthandler
import gc
import sys

from patsel.dag.ir.limits import MAX_MEMORY
from patsel.dag.ir.model import IrModule


def prepare() -> None:
    gc.disable()  # A collection may free one of LLVM's contexts before the modules in it.
    faulthandler.disable()
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


def run(source: str | bytes, layout: str, only: str | None) -> IrModule:
    try:
        from patsel.dag.ir.parse import parse
    except OSError as error:  # Its shared library is missing.
        raise ImportError(str(error)) from error
    return parse(source, layout, only)
