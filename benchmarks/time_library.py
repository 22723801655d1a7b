"""Times whole `patsel` processes on the packaged library, each against a baseline command."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
PATSEL = [sys.executable, "-m", "patsel"]


def seconds(command: list[str], runs: int, cache: str) -> float:
    """The median wall time."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        environment = {**os.environ, "PATSEL_CACHE_DIR": cache}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=ROOT, env=environment)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tblgen", default="llvm-tblgen-22")
    parser.add_argument("--includes", default="/usr/lib/llvm-22/include", help="LLVM's include directory")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        unit = Path(scratch, "all.td")
        unit.write_text("".join(f'include "{path.name}"\n' for path in sorted(ROOT.glob("patterns/*.td"))))
        select = [*PATSEL, "select", "examples/sha256-round.json"]
        seconds(select, 1, scratch)
        tblgen = [arguments.tblgen, "-gen-dag-isel", "-I", arguments.includes, "-I", "patterns", str(unit)]
        rows = [
            (
                "verify, no cache",
                [*PATSEL, "verify", "patterns", "--no-cache", "-j2"],
                "-gen-dag-isel",
                tblgen,
            ),
            ("select, warm cache", select, "an empty Python", [sys.executable, "-c", "pass"]),
        ]
        for name, command, peer_name, peer in rows:
            ours, theirs = (seconds(each, arguments.runs, scratch) for each in (command, peer))
            print(f"{name}: {ours:.2f} s, {ours / theirs:.1f} times {peer_name} ({theirs:.2f} s)")


if __name__ == "__main__":
    main()
