"""Whether a tree's ComplexPatterns are the C++ that their models were written from."""

import functools
import json
from pathlib import Path

from patsel.rules.model import ComplexPattern

SELECTOR = "AMDGPUISelDAGToDAG.cpp"
# `benchmarks/model_hashes.py` writes it.
HASHES = Path(__file__).with_name("sources.json")


class Sources:
    def __init__(self) -> None:
        self._hashes = functools.cache(hashes)

    def doubt(self, pattern: ComplexPattern) -> str:
        selector = Path(pattern.span.file).with_name(SELECTOR)
        found = self._hashes(selector)
        if found is None or found.get(pattern.function) == _recorded().get(pattern.function, ""):
            return ""
        return f" (the model may be stale: this tree's {SELECTOR} differs from the one it was written from)"


@functools.cache
def _recorded() -> dict[str, str]:
    recorded: dict[str, str] = json.loads(HASHES.read_text())
    return recorded


def hashes(selector: Path) -> dict[str, str | None] | None:
    """None where there is no such file, as beside the library."""
    try:
        source = selector.read_bytes()
    except OSError:
        return None
    from patsel.cxx.definitions import Definitions

    definitions = Definitions(source)
    return {name: definitions.hash_of(name) for name in definitions.names if name.startswith("Select")}
