"""Gives each obligation that `--emit-smt` writes for a back end to both solvers, and compares the answers."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import bitwuzla
import z3
from pebble import ProcessPool

from benchmarks.support.llvm_tree import target_file


def ask_z3(text: str, seconds: float) -> str:
    context = z3.Context()
    solver = z3.SolverFor("QF_BV", ctx=context) if "(set-logic QF_BV)" in text else z3.Solver(ctx=context)
    solver.set(timeout=int(seconds * 1000))
    solver.from_string(text)
    return str(solver.check())


def ask_bitwuzla(text: str, seconds: float) -> str:
    options = bitwuzla.Options()
    options.set(bitwuzla.Option.TIME_LIMIT_PER, int(seconds * 1000))
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    parser.parse(text, True, False)
    return str(parser.bitwuzla().check_sat())


SOLVERS = {"Z3": ask_z3, "bitwuzla": ask_bitwuzla}


def timed(solver: str, text: str, seconds: float) -> tuple[str, float]:
    start = time.process_time()
    return SOLVERS[solver](text, seconds), time.process_time() - start


def obligations(directory: Path) -> dict[str, tuple[Path, str]]:
    """Each distinct formula, with a file that has it and patsel's answer."""
    found = {}
    for file in sorted(directory.glob("*.smt2")):
        text = file.read_text()
        status = re.search(r":status (\w+)", text)[1]
        found.setdefault(re.sub(r"(?m)^(;|\(set-info|\(check-sat).*\n", "", text), (file, status))
    return found


def compare(directory: Path, seconds: float, jobs: int) -> int:
    formulas, counts, times = obligations(directory), Counter(), Counter()
    with ProcessPool(jobs) as pool:
        asked = {
            text: {
                name: pool.schedule(timed, [name, text, seconds], timeout=5 * seconds + 5) for name in SOLVERS
            }
            for text in formulas
        }
        for text, (file, status) in formulas.items():
            results = {
                name: ("unknown", seconds) if isinstance(each.exception(), TimeoutError) else each.result()
                for name, each in asked[text].items()
            }
            decided = [name for name, (answer, _) in results.items() if answer != "unknown"]
            counts[" and ".join(decided) or "neither"] += 1
            times.update({name: spent for name, (_, spent) in results.items() if len(decided) == 2})
            if {status, *(answer for answer, _ in results.values())} >= {"sat", "unsat"}:
                counts["disagreements"] += 1
                print(f"{file.name}: patsel says {status}, and the solvers {results}")
    wrong = counts.pop("disagreements", 0)
    print(f"{len(formulas)} distinct obligations, and {wrong} on which the solvers or patsel disagree")
    print("decided by", "; ".join(f"{names}: {count}" for names, count in counts.most_common()))
    print("CPU on those that both decide:", ", ".join(f"{name} {each:.0f} s" for name, each in times.items()))
    return int(wrong > 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="an LLVM checkout, or a directory that --emit-smt filled")
    parser.add_argument("--target", default="AMDGPU")
    parser.add_argument("--seconds", type=float, default=2, help="for each solver and obligation")
    parser.add_argument("-j", "--jobs", type=int, default=2)
    arguments = parser.parse_args()
    if any(arguments.path.glob("*.smt2")):
        return compare(arguments.path, arguments.seconds, arguments.jobs)
    with tempfile.TemporaryDirectory() as scratch:
        back_end = target_file(arguments.path, arguments.target).parent
        verify = [sys.executable, "-m", "patsel", "verify", back_end, "--no-hints", "--emit-smt", scratch]
        if subprocess.run(verify, stdout=subprocess.DEVNULL).returncode not in (0, 1, 3):
            return 2
        return compare(Path(scratch), arguments.seconds, arguments.jobs)


if __name__ == "__main__":
    sys.exit(main())
