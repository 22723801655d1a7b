"""Lists the ComplexPattern models whose C++ differs in an LLVM tree, or records that tree's as theirs."""

import argparse
import json
import sys
from pathlib import Path

from patsel import api
from patsel.targets import target_for
from patsel.targets.amdgpu import sources


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", type=Path, help="llvm/lib/Target/AMDGPU")
    parser.add_argument("--record", action="store_true", help="after checking the models against that C++")
    arguments = parser.parse_args()
    found = sources.hashes(arguments.backend / sources.SELECTOR)
    if found is None:
        sys.exit(f"error: {arguments.backend} has no {sources.SELECTOR}")
    modelled = {name: found[name] for name in sorted(target_for(api.load().rule_set).models) if name in found}
    if arguments.record:
        sources.HASHES.write_text(json.dumps(modelled, indent=1) + "\n")
    recorded = json.loads(sources.HASHES.read_text())
    stale = [name for name in modelled if recorded.get(name) != modelled[name]]
    print(*stale, f"{len(stale)} of {len(modelled)} models may be stale", sep="\n")
    return bool(stale)


if __name__ == "__main__":
    sys.exit(main())
