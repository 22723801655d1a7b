"""The C++ of the compiler that the rules belong to, as far as proofs rest on it."""

from collections.abc import Mapping
from pathlib import Path

from patsel.files import Disk
from patsel.rules.model import RuleSet

STALE = "the model may be stale"


class Backend:
    """This one has no C++."""

    is_llvm = False  # Whether LLVM selects with the rules, after its legalizer and before its other passes.
    digest = ""  # Of all the C++ that is read.

    def constants(self) -> Mapping[str, int]:
        """The enumerators that guards and transforms may name."""
        return {}

    def staleness(self, function: str) -> str:
        """Why patsel's model of a C++ function may not describe it, if there is a reason."""
        return ""

    def stale_callees(self, rule: int) -> list[str]:
        """An assumption for each function that the rule's snippets call, and whose model may be stale."""
        return []

    def edits(self, earlier: Disk) -> Mapping[int, str]:
        """The rules that use C++ which patsel doesn't read and which was edited since, with its name."""
        return {}

    def mentions(self, function: str, name: str) -> bool | None:
        """Whether a function's body has this name. None if the function wasn't read."""
        return None


class UnreadBackend(Backend):
    """One of LLVM's, whose C++ patsel knows nothing of."""

    is_llvm = True
    digest = "unread"


def backend_of(rules: RuleSet) -> Backend:
    directories = {Path(file).parent for file in {rule.span.file for rule in rules.rules}}
    has_lowering = any(any(each.glob("*ISelLowering.cpp")) for each in directories)
    return UnreadBackend() if has_lowering else Backend()
