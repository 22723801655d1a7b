"""Times `verify` on an LLVM tree's AMDGPU, whole and after a one-line edit, beside `llvm-tblgen`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.support.llvm_tree import scratch_checkout, target_file, tblgen_command

EDITED, BEFORE = "SIInstructions.td", "(V_BCNT_U32_B32_e64 $popcnt, $val)"
EDITS = {
    "an empty cache": "(V_BCNT_U32_B32_e64 $val, $popcnt)",
    "the commit's rules cached": "(V_BCNT_U32_B32_e64 (V_MOV_B32_e32 $val), $popcnt)",
}


def timed(command: list[str], cache: Path) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PATSEL_CACHE_DIR": str(cache)})
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start, done.stdout


def table(report: dict) -> None:
    print(f"{'kind':12}" + "".join(f"{name:>12}" for name in (*report["summary"], "decided")))
    for kind, counts in (*report["by_kind"].items(), ("all", report["summary"])):
        row = [counts.get(name, 0) for name in report["summary"]]
        decided = (counts["proved"] + counts["refuted"]) / (sum(row) - counts["vacuous"])
        print(f"{kind:12}" + "".join(f"{count:12}" for count in row) + f"{decided:12.1%}")
    late = sum("time ran out" in rule["reason"] for rule in report["rules"])
    print(f"{report['wiring_only']} proofs are of the wiring only, and {late} rules ran out of time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="a checkout of LLVM 21")
    parser.add_argument("--tblgen", required=True)
    parser.add_argument("--report", type=Path, help="where to keep the whole tree's JSON")
    arguments = parser.parse_args()
    file = target_file(arguments.tree, "AMDGPU")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        directory, cache = scratch_checkout(file, scratch), scratch / "cache"
        verify = [sys.executable, "-m", "patsel", "verify", str(directory), "--format", "json", "-j2"]
        peer, _ = timed(tblgen_command(arguments.tblgen, file), cache)
        print(f"llvm-tblgen -gen-dag-isel: {peer:.1f} s")

        seconds, output = timed([*verify, "--no-cache"], cache)
        print(f"verify, no cache: {seconds:.0f} s, {seconds / peer:.1f} times")
        table(json.loads(output))
        if arguments.report:
            arguments.report.write_bytes(output)

        text = (directory / EDITED).read_text()
        assert BEFORE in text
        for state, edit in EDITS.items():
            (directory / EDITED).write_text(text.replace(BEFORE, edit, 1))
            seconds, output = timed([*verify, "--changed", "HEAD"], cache)
            verdicts = [rule["verdict"] for rule in json.loads(output)["rules"]]
            print(f"--changed, with {state}: {seconds:.1f} s, {seconds / peer:.2f} times; {verdicts}")


if __name__ == "__main__":
    main()
