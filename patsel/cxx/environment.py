"""The names that a target adds to what snippets may use."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Environment:
    # Enumerators by qualified name, such as "AMDGPUAS::LOCAL_ADDRESS".
    constants: Mapping[str, int] = field(default_factory=dict)
    # Models of the functions that its snippets call, as C++ definitions in the subset that translates.
    functions: str = ""
    # The `TargetLowering` methods that test one value, and become `Ask.ANALYSIS` facts.
    analyses: frozenset[str] = frozenset()
