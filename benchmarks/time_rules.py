"""Times `patsel rules` on targets of an LLVM tree, cold and warm, beside `llvm-tblgen -gen-dag-isel`."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.llvm_tree import target_file, tblgen_command

TARGETS = ("Mips", "SystemZ", "AArch64", "X86", "AMDGPU")


class Cost(NamedTuple):
    seconds: float  # Of CPU, user and system.
    megabytes: float  # At the peak.


def measure(command: list[str], cache: str | None, exit_codes: Collection[int] = (0,)) -> Cost:
    environment = {**os.environ, "PATSEL_CACHE_DIR": cache} if cache else None
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in exit_codes:
            errors.seek(0)
            sys.exit(f"{errors.read().decode(errors='replace')}error: {' '.join(command)} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def time_target(file: Path, tblgen: str, rounds: int) -> None:
    path = file.parent if file.parent.name == file.stem else file
    patsel = [sys.executable, "-m", "patsel", "rules", str(path), "--format", "json"]
    commands = {
        "llvm-tblgen": tblgen_command(tblgen, file),
        "patsel, cold": patsel,
        "patsel, warm": patsel,
    }

    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as cache:
            for name, command in commands.items():
                costs[name].append(measure(command, cache))

    reference = min(costs["llvm-tblgen"])
    print(f"{file.stem:14}{'CPU s':>8}{'ratio':>8}{'peak MB':>10}{'ratio':>8}")
    for name, measured in costs.items():
        seconds, megabytes = min(measured)
        ratios = seconds / reference.seconds, megabytes / reference.megabytes
        print(f"{name:14}{seconds:8.2f}{ratios[0]:8.2f}{megabytes:10.0f}{ratios[1]:8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--tblgen", required=True, help="the llvm-tblgen of that version")
    parser.add_argument("--target", action="append", metavar="NAME", help=f"[{', '.join(TARGETS)}]")
    parser.add_argument(
        "--repeat", type=int, default=3, metavar="N", help="rounds; the fastest of each counts"
    )
    arguments = parser.parse_args()
    for file in [target_file(arguments.tree, name) for name in arguments.target or TARGETS]:
        time_target(file, arguments.tblgen, max(1, arguments.repeat))


if __name__ == "__main__":
    main()
