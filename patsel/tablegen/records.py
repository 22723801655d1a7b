"""Loading `.td` files, and the records that come of it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from patsel.tablegen.lexer import Lexer
from patsel.tablegen.parse_statements import Parser
from patsel.tablegen.record import Record
from patsel.tablegen.runtime import TOO_DEEP, deep_stack, paused_gc
from patsel.tablegen.session import Session


class Records:
    """Every def, and the `Class<args>` values that have been made so far."""

    def __init__(self, session: Session, inputs: dict[str, str | None]) -> None:
        self.session = session
        # The digest of each file read, and None for each place where an include was sought in vain.
        self.inputs = inputs
        # What `dump` statements said.
        self.messages = session.messages

    def get(self, name: str) -> Record | None:
        return self.session.by_name.get(name)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.session.records.copy())

    def __len__(self) -> int:
        return len(self.session.records)

    def has_class(self, name: str) -> bool:
        return name in self.session.classes

    def derived(self, class_name: str) -> list[Record]:
        """The records of a class, in the order of their definition.

        As for LLVM's back ends, they include the `Class<args>` values in the fields of other records,
        so the statements that could give rise to one have their fields computed first.
        """
        session = self.session
        for maker in [m for m in session.makers if any(class_name in c.body.type.ancestors for c in m[0])]:
            self.check(session.records[maker[1].start : maker[1].stop])
            session.makers.remove(maker)
        return session.derived(class_name)

    def check(self, records: Iterable[Record]) -> None:
        """Compute every field of these records, so as to meet each error that llvm-tblgen would."""
        with paused_gc(), deep_stack():
            self.session.force(list(records))


def load(
    roots: Sequence[Path],
    *,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    stdin: bytes | None = None,
    once: bool = False,
) -> Records:
    """Read the roots as one unit. With several, or with `once`, no file is read twice at the top level."""
    with paused_gc(), deep_stack():
        lexer = Lexer(include_dirs, defines, once or len(roots) > 1)
        lexer.read_roots(roots, stdin)
        session = Session(lexer.sources)
        parser = Parser(lexer, session)
        try:
            parser.read()
        except RecursionError:
            raise parser.error(TOO_DEEP, parser.at - 1) from None
    return Records(session, lexer.inputs)
