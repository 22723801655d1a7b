"""One way in which an entry's result may be illegal."""

from typing import NamedTuple

from patsel.diagnostics import Note
from patsel.legality.machines import Mask
from patsel.terms import TRUE, Term


class Fault(NamedTuple):
    subject: str  # The instruction or the operand.
    words: str  # They follow the rule's name. The machine's name is put in place of "{on}".
    machines: Mask
    reason: str  # Faults of one file with the same reason have one cause.
    condition: Term = TRUE  # What must hold of the source.
    repair: str = ""  # The C++ that makes it legal later, if there is any.
    note: Note | None = None
    undecided: str = ""  # What may rule it out, unknown to patsel.
