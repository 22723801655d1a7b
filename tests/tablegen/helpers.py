from pathlib import Path

from patsel.diagnostics import InputError
from patsel.tablegen import load

HERE = Path(__file__).parent


def read(text, **options):
    """Load text as a root file, whose records are all checked at once."""
    return load([Path("-")], stdin=text if isinstance(text, bytes) else text.encode(), **options)


def read_lazily(directory, text):
    """Load text as an included file, whose fields are evaluated on demand."""
    (directory / "lazy.td").write_text(text)
    return read('include "lazy.td"', include_dirs=[directory])


def refusal(text, **options):
    try:
        read(text, **options)
    except InputError as error:
        return error
    raise AssertionError("the input was accepted")
