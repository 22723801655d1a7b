"""`load`, which reads `.td` files, and the `Records` that it returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from patsel.files import DISK, Disk
from patsel.gc_pause import paused_gc
from patsel.tablegen.lexer import Appended, Inputs, Lexer
from patsel.tablegen.limits import deep_stack
from patsel.tablegen.outline import Outliner
from patsel.tablegen.parse.statements import parse
from patsel.tablegen.record import Record
from patsel.tablegen.session import Session


class Records:
    """Every def, and the `Class<args>` values that have been made so far."""

    def __init__(self, session: Session, inputs: dict[str, str | None], outliner: Outliner | None) -> None:
        self.session = session
        # The digest of each file read, and None for each path where an include was looked for and missing.
        self.inputs = inputs
        self.outliner = outliner
        # The output of `dump` statements.
        self.messages = session.messages

    def get(self, name: str) -> Record | None:
        return self.session.find(name)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.session.records.copy())

    def __len__(self) -> int:
        return len(self.session.records)

    def has_class(self, name: str) -> bool:
        self.session.asked[name] = len(self)
        return name in self.session.classes

    def derived(self, class_name: str) -> list[Record]:
        """The records of a class, in the order of their definition.

        As for LLVM's back ends, they include the `Class<args>` values that other records hold. Where a
        statement may give rise to such a value, the fields that could hold it are computed first.
        """
        session = self.session
        session.listed.add(class_name)
        for cls in [cls for cls in session.pending_instances if class_name in cls.body.type.ancestors]:
            with paused_gc(), deep_stack():
                for made in session.pending_instances[cls]:
                    session.force(session.records[made.start : made.stop], record_fields_only=True)
                del session.pending_instances[cls]
        return session.derived(class_name)

    def defs(self, class_name: str) -> list[Record]:
        """The records of a class that a `def` made. Unlike `derived`, this never computes a field."""
        self.session.listed_defs.add(class_name)
        return [record for record in self.session.derived(class_name) if not record.instance_depth]

    def check(self, records: Iterable[Record]) -> None:
        """Compute every field of these records, to raise each error that llvm-tblgen would."""
        with paused_gc(), deep_stack():
            self.session.force(list(records))


def load(
    roots: Sequence[Path],
    *,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    stdin: bytes | None = None,
    once: bool = False,
    disk: Disk = DISK,
    appended: Appended = lambda tokens: (),
    outlined: bool = False,
    skipped: Mapping[str, Inputs] = {},
) -> Records:
    """Read the roots as one unit. With several, or with `once`, no file is read twice at the top level.

    The `appended` files come last, and skip any include that was read before.
    With `outlined`, the result lists the top-level statements. `skipped` is as in `Lexer`.
    """
    with paused_gc(), deep_stack():
        lexer = Lexer(include_dirs, defines, once or len(roots) > 1, disk)
        lexer.skipped.update(skipped)
        lexer.read_roots(roots, stdin, appended)
        session = Session(lexer.sources)
        outliner = Outliner(lexer, session) if outlined else None
        parse(lexer, session, outliner)
    return Records(session, lexer.inputs, outliner)
