"""Value types that a DAG may use although no record declares them, such as `i24` and `v5f16`."""

import re
from typing import Any

from patsel.dag.vocabulary import DagType

_SPELLING = re.compile(r"(?:v([1-9][0-9]{0,4}))?(i([1-9][0-9]{0,4})|b?f16|f32|f64)")
WIDEST = 1 << 16


def spelled_type(name: str) -> DagType | None:
    """The type that a name of the form `iN`, `fN` or `v<N><element>` stands for."""
    if not (match := _SPELLING.fullmatch(name)):
        return None
    length, element = int(match[1] or 0), match[2]
    bits = int(match[3] or element[-2:]) * (length or 1)
    kind = "int" if match[3] else "float"
    return DagType(name, kind, bits, length, element if length else "") if bits <= WIDEST else None


class TypeTable(dict[str, DagType]):
    """Iterating gives the declared types. A lookup also finds every `spelled_type`."""

    def __missing__(self, name: str) -> DagType:
        if found := spelled_type(name):
            return found
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or (isinstance(name, str) and spelled_type(name) is not None)

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name) or spelled_type(name) or default
