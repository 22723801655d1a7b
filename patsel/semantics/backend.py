"""The C++ of the compiler that the rules belong to, as far as proofs rest on it."""

from collections.abc import Mapping

from patsel.files import Disk

STALE = "the model may be stale"


class Backend:
    """This one has no C++."""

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
