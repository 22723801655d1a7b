"""A temporary directory that is removed even if the process is killed."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

# Its input ends when this process and its workers do.
_CLEAN_UP = "import sys; sys.stdin.read(); import shutil; shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextlib.contextmanager
def scratch_directory() -> Iterator[Path]:
    with contextlib.ExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory())
        with contextlib.suppress(OSError):
            # In a session of its own, it gets no signal that is sent to the whole group.
            command = [sys.executable or "", "-I", "-S", "-c", _CLEAN_UP, directory]
            cleaner = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
            stack.enter_context(cleaner)
            stack.callback(cleaner.kill)
        yield Path(directory)
