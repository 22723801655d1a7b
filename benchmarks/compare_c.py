"""Compiles a C file with clang, selects each function, and counts instructions beside `llc`.

python -m benchmarks.compare_c [FILE.c] [--mcpu CPU ...]
"""

import argparse
import re
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.support import llvm_tests
from oracles import sampled_runs
from patsel import api
from patsel.report.selection import as_assembly


def _output(*command: str, text: str | None = None) -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def compare(patterns: api.Patterns, path: Path, mcpu: str) -> bool:
    clang = [
        "clang-22",
        "--target=amdgcn-amd-amdhsa",
        f"-mcpu={mcpu}",
        "-nogpulib",
        "-O2",
        "-fno-slp-vectorize",
    ]
    text = _output(*clang, "-S", "-emit-llvm", str(path), "-o", "-")
    theirs = dict(re.findall(r"^(\w+): +; @(.*?)^\.Lfunc_end", _output("llc-22", text=text), re.M | re.S))
    module, ratios, faults = patterns.read_ir(text.encode()), [], 0
    for name in module.functions:
        try:
            selected = patterns.select(module.read(name), check=True)
            code = as_assembly(patterns.assemble(selected))
        except api.PatselError as error:
            print(f"{name}: {str(error).splitlines()[0]}")
            continue
        _output("llvm-mc-22", "-triple=amdgcn", f"-mcpu={mcpu}", text=code)
        wrong = sampled_runs.differences(patterns, selected, 0, 4)[0]
        if wrong or not selected.checked.acceptable:
            faults += 1
            print(f"{name}: {wrong[0] if wrong else f'{selected.checked.status}: {selected.checked.reason}'}")
        ratios.append(max(1, llvm_tests.count(code)) / max(1, llvm_tests.count(theirs[name])))
    mean = statistics.geometric_mean(ratios)
    print(
        f"{mcpu}: {len(ratios)} of {len(module.functions)} selected, at {mean:.2f} times llc's instructions"
    )
    return len(ratios) == len(module.functions) and mean <= 1.1 and not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=Path(__file__).with_name("everyday.c"))
    parser.add_argument("--mcpu", action="append")
    options, patterns = parser.parse_args(), api.load()
    passed = [compare(patterns, options.file, mcpu) for mcpu in options.mcpu or patterns.processors]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
