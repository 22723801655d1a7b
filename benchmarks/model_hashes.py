"""Lists the models whose C++ has changed in an LLVM tree, or records the hashes of that tree's C++."""

import argparse
import json
import sys
from pathlib import Path

from patsel import api
from patsel.targets import target_for
from patsel.targets.amdgpu import sources
from patsel.targets.amdgpu.backend import LLVMBackend


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", type=Path, help="llvm/lib/Target/AMDGPU")
    parser.add_argument("--record", action="store_true", help="after checking the models against that C++")
    arguments = parser.parse_args()
    backend = target_for(api.load(arguments.backend).rule_set).backend
    if not isinstance(backend, LLVMBackend):
        sys.exit(f"error: {arguments.backend} is not LLVM's AMDGPU back end")
    definitions = backend.sources.definitions
    if arguments.record:
        defined = backend.modelled & definitions.by_name.keys()
        names = sorted({name for function in defined for name in definitions.reached_from(function)})
        sources.HASHES.write_text(json.dumps({n: definitions.hash_of(n) for n in names}, indent=1) + "\n")
        sources.recorded.cache_clear()
    functions = sorted(backend.modelled & sources.recorded().keys())
    stale = [f"{name}: {reason}" for name in functions if (reason := backend.staleness(name))]
    print(*stale, f"{len(stale)} of {len(functions)} models may be stale", sep="\n")
    return bool(stale)


if __name__ == "__main__":
    sys.exit(main())
