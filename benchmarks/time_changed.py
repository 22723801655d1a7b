"""Times `verify --changed` on an LLVM tree's AMDGPU after a one-line edit, beside `llvm-tblgen`."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.support.llvm_tree import scratch_checkout, target_file, tblgen_command
from benchmarks.support.timing import timed_run

EDITED, BEFORE = "SIInstructions.td", "(V_BCNT_U32_B32_e64 $popcnt, $val)"
# In this order, since the first run fills the cache for the second.
EDITS = {
    "an empty cache": "(V_BCNT_U32_B32_e64 $val, $popcnt)",
    "the commit's rules cached": "(V_BCNT_U32_B32_e64 (V_MOV_B32_e32 $val), $popcnt)",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="a checkout of LLVM 21")
    parser.add_argument("--tblgen", required=True)
    arguments = parser.parse_args()
    file = target_file(arguments.tree, "AMDGPU")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        directory, cache = scratch_checkout(file, scratch), scratch / "cache"
        verify = [sys.executable, "-m", "patsel", "verify", str(directory), "--format", "json", "-j2"]
        peer = timed_run(tblgen_command(arguments.tblgen, file), cache)
        print(f"llvm-tblgen -gen-dag-isel: {peer.seconds:.1f} s; CPU {peer.cpu_seconds:.1f} s")

        text = (directory / EDITED).read_text()
        assert BEFORE in text
        for state, edit in EDITS.items():
            (directory / EDITED).write_text(text.replace(BEFORE, edit, 1))
            seconds, cpu, output = timed_run([*verify, "--changed", "HEAD"], cache)
            verdicts = [rule["verdict"] for rule in json.loads(output)["rules"]]
            print(
                f"--changed, with {state}: {seconds:.1f} s, {seconds / peer.seconds:.2f} times;"
                f" CPU {cpu:.1f} s, {cpu / peer.cpu_seconds:.2f} times; {verdicts}"
            )


if __name__ == "__main__":
    main()
