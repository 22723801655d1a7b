"""Compares the waits, cache bits, fences and no-ops of `select --format asm` with those of llc 22.

Exits with 1 if any is weaker than llc's. --plant also weakens each in turn, to check that the comparison
notices.
"""

import argparse
import sys
from collections import Counter

from oracles.amdgpu import dags, memory_dags
from oracles.amdgpu.asm import assemblers, llc_model, llc_passes, sequences, weakenings
from patsel.matcher import CannotSelect
from patsel.targets.amdgpu import asm


def _report(what: str, faults: list[list[object]]) -> int:
    failed = [(seed, each) for seed, each in enumerate(faults) if each]
    print(f"  {what}: {len(failed)} of {len(faults)}", *failed[:3])
    return len(failed)


def _noticed(what: str, planted: list[tuple[str, bool]]) -> None:
    missed = Counter(kind for kind, noticed in planted if not noticed)
    print(f"  {what} planted: {len(planted)}, noticed: {len(planted) - missed.total()}, not: {dict(missed)}")


def compare_dags(mcpu: str, count: int, plant: bool) -> int:
    isa = assemblers.isa(mcpu)
    graphs = [llc_model.random_dag(seed, mcpu) for seed in range(count)]
    programs = [assemblers.assigned(dag, mcpu) for dag in graphs]
    blocks = [asm.synchronized(isa, program) for program in programs]
    listings = [[asm.line(isa, op) for op in ops] for ops in blocks]
    wanted = llc_model.required(graphs, mcpu)
    found = [llc_model.differences(*each, mcpu) for each in zip(listings, wanted, strict=True)]
    ordered = sum(steps is not None for each in wanted for steps in each.values())
    print(f"  fences, and atomic or volatile accesses: {ordered}")
    failed = _report("DAGs with weaker fences or cache bits than llc's", [weaker for weaker, _ in found])
    _report("DAGs with more cache bits", [stronger for _, stronger in found])
    failed += _report("DAGs to which llc adds a wait or a no-op", llc_passes.missing(isa, blocks))
    total, extra = llc_passes.needless(isa, programs)
    kinds = Counter(kind for each in extra for _, kind in each)
    print(f"  waits and no-ops: {total}, stronger than llc's: {kinds.total()} {dict(kinds)}")
    if plant:
        _noticed("weaker cache bits and fences", weakenings.of_the_model(listings, wanted, mcpu))
        _noticed("weaker waits and no-ops", weakenings.of_the_waits(isa, blocks, wanted))
    return failed


def compare_other_code(mcpu: str, wave64: bool, count: int) -> int:
    isa, blocks = assemblers.isa(mcpu, wave64), []
    for seed in range(count):
        dag = memory_dags.random_program(seed).dag if seed % 2 else dags.random_dag(seed)
        try:
            blocks.append(asm.synchronized(isa, assemblers.assigned(dag, mcpu, wave64)))
        except CannotSelect:
            continue  # The DAG needs another processor's instructions.
    failed = _report("the library's test programs to which llc adds one", llc_passes.missing(isa, blocks))
    joined = [sequences.two_blocks(seed, mcpu, wave64) for seed in range(5 * count)]
    return failed + _report("random sequences to which llc adds one", llc_passes.missing(isa, joined))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="DAGs for each processor")
    parser.add_argument("--plant", action="store_true")
    options, failed = parser.parse_args(), 0
    for mcpu in dags.PROCESSORS:
        print(mcpu, flush=True)
        failed += compare_dags(mcpu, options.count, options.plant)
        failed += compare_other_code(mcpu, False, options.count)
    for mcpu in ("gfx1100", "gfx1200"):
        print(f"{mcpu}, wave64", flush=True)
        failed += compare_other_code(mcpu, True, options.count)
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
