"""A temporary directory that is removed even if the process is killed."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

# Its input ends when this process does. Workers may write to the directory for a moment longer.
_CLEAN_UP = """
import sys
sys.stdin.read()
import shutil, time
for pause in 0, 1:
    time.sleep(pause)
    shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


@contextlib.contextmanager
def scratch_directory() -> Iterator[Path]:
    with contextlib.ExitStack() as stack:
        # Windows can't remove a file that another process has open.
        directory = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        with contextlib.suppress(OSError):
            # In a session of its own, it gets no signal that is sent to the whole group.
            command = [sys.executable or "", "-I", "-S", "-c", _CLEAN_UP, directory]
            cleaner = subprocess.Popen(
                command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
            )
            stack.enter_context(cleaner)
            stack.callback(cleaner.kill)
        yield Path(directory)
