"""Times `verify` on an LLVM tree's AMDGPU beside `llvm-tblgen`."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.support.llvm_tree import scratch_checkout, target_file, tblgen_command
from benchmarks.support.timing import timed_run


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
        peer = timed_run(tblgen_command(arguments.tblgen, file), cache).seconds
        print(f"llvm-tblgen -gen-dag-isel: {peer:.1f} s")

        seconds, _, output = timed_run([*verify, "--no-cache"], cache)
        print(f"verify, no cache: {seconds:.0f} s, {seconds / peer:.1f} times")
        table(json.loads(output))
        if arguments.report:
            arguments.report.write_bytes(output)


if __name__ == "__main__":
    main()
