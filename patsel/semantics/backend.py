"""The C++ back end that the rules belong to, as far as proofs depend on it."""

from collections.abc import Mapping
from pathlib import Path

from patsel.files import Disk
from patsel.rules.model import RuleSet

STALE = "the model may be stale"


class Backend:
    """The base class stands for a target with no C++, such as the packaged library."""

    is_llvm = False  # Whether LLVM selects with the rules, after its legalizer and before its other passes.
    digest = ""  # A hash of all the C++ that patsel reads.

    def constants(self) -> Mapping[str, int]:
        """The enumerators that guards and transforms may name."""
        return {}

    def staleness(self, function: str) -> str:
        """Why patsel's model of a C++ function may be out of date, or ""."""
        return ""

    def stale_callees(self, rule: int) -> list[str]:
        """An assumption for each function that the rule's snippets call, and whose model may be stale."""
        return []

    def edits(self, earlier: Disk) -> Mapping[int, str]:
        """By rule, the name of a C++ function that it uses, that patsel can't read, and that was edited."""
        return {}

    def mentions(self, function: str, name: str) -> bool | None:
        """Whether a C++ function's body contains this name. None if the function wasn't read."""
        return None


class UnreadBackend(Backend):
    """An LLVM back end whose C++ patsel doesn't read."""

    is_llvm = True
    digest = "unread"


def backend_of(rules: RuleSet) -> Backend:
    directories = {Path(file).parent for file in {rule.span.file for rule in rules.rules}}
    has_lowering = any(any(each.glob("*ISelLowering.cpp")) for each in directories)
    return UnreadBackend() if has_lowering else Backend()
