"""Places in the user's files, and the errors that point at them."""

from collections.abc import Sequence

from msgspec import Struct


class Span(Struct, frozen=True, array_like=True, gc=False):
    """A source location. It holds its line's text, so it can be shown without opening the file again."""

    file: str
    line: int
    column: int = 1
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Note(Struct, frozen=True):
    """A hint or a related location that goes with an error."""

    message: str
    span: Span | None = None


def render(severity: str, message: str, span: Span | None) -> str:
    """`file:line:col: severity: message`, then the source line and a caret."""
    if span is None or not span.file:
        return f"{severity}: {message}"
    head = f"{span}: {severity}: {message}"
    if not span.text:
        return head
    start = max(0, span.column - 1 - _CONTEXT)
    before = span.text[start : span.column - 1].expandtabs()
    line = span.text[start : span.column + 2 * _CONTEXT].expandtabs().rstrip()
    return f"{head}\n{line}\n{' ' * len(before)}^"


# How many characters before the caret are shown. A one-line JSON file would otherwise be echoed whole.
_CONTEXT = 120


class PatselError(Exception):
    """The base of every error that patsel reports, with the source location that caused it."""

    def __init__(self, message: str, span: Span | None = None, notes: Sequence[Note] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.notes = list(notes)

    def __reduce__(self) -> tuple[object, ...]:
        """Unpickling would call a subclass's constructor with the wrong arguments, which hangs a pool."""
        return Exception.__new__, (type(self), *self.args), vars(self)

    def __str__(self) -> str:
        notes = (render("note", note.message, note.span) for note in self.notes)
        return "\n".join([render("error", self.message, self.span), *notes])


class InputError(PatselError):
    """A file or an argument is malformed."""


class InputErrors(InputError):
    """Several independent errors, collected so that one run shows them all."""

    def __init__(self, errors: Sequence[InputError]) -> None:
        super().__init__(errors[0].message, errors[0].span, errors[0].notes)
        self.errors = list(errors)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


class InternalError(PatselError):
    """A fault of patsel or of its installation. It says nothing of the rules."""


class WorkerError(InternalError):
    """A worker process can't start, or has died."""


def describe(error: BaseException) -> str:
    """An exception, as a part of another message."""
    return error.message if isinstance(error, PatselError) else f"{type(error).__name__}: {error}"
