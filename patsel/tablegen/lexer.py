"""Turns files into one stream of tokens, with includes spliced in and the preprocessor applied.

A token is a plain string. The empty string ends the stream.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from patsel.cache import digest
from patsel.diagnostics import InputError, Note, Span
from patsel.files import Disk
from patsel.tablegen import limits
from patsel.tablegen.preprocessor import Preprocessor
from patsel.tablegen.source import END, TOKEN, Chunk, Inclusion, SourceFile, SourceMap, include_notes

# Gives the files to read after the roots, from the tokens of the roots.
Appended = Callable[[list[str]], Sequence[Path]]
Inputs = dict[str, str | None]  # See `Records.inputs`.


class Included(NamedTuple):
    """An include that defines no macro, with what it and the includes in it gave."""

    path: str
    tokens: range
    inputs: range  # Their places in `Lexer.inputs`.


class Lexer:
    def __init__(self, include_dirs: Sequence[Path], defines: Sequence[str], once: bool, disk: Disk) -> None:
        for name in defines:
            if not (name.isascii() and name.isidentifier()):
                raise InputError(f"'{name}' is not a valid macro name")
        self.tokens: list[str] = []
        self.sources = SourceMap()
        self.inputs: Inputs = {}
        self.included: list[Included] = []
        # The files to leave out where they are first included, each with the inputs that it would add.
        self.skipped: dict[str, Inputs] = {}
        self.last_skip = 0  # The position after the last of those.
        # A lexical error. The parser raises it on reaching it, so that errors come in source order.
        self.failure: InputError | None = None
        self._include_dirs = include_dirs
        self._macros = set(defines)
        self._once = once
        self._disk = disk
        self._seen: set[str] = set()
        self._open_braces = 0
        self._includes = 0
        self._counts: Counter[str] = Counter()
        self._tokens_left = limits.TOKENS

    def read_roots(self, roots: Sequence[Path], stdin: bytes | None, appended: Appended) -> None:
        def files() -> Iterator[Path]:
            yield from roots
            yield from appended(self.tokens)

        file = SourceFile("<no input>", b"")
        try:
            for number, root in enumerate(files()):
                self._once |= number == len(roots)
                if str(root) == "-":
                    file = SourceFile("<stdin>", stdin or b"")
                elif self._should_read(str(root)):
                    file = self._open(str(root))
                else:
                    continue
                self._read(file, None, 0)
        except InputError as error:
            self.failure = error
        self.sources.add(len(self.tokens), Chunk(file, len(file.text)), 0, None)
        self.tokens.append("")

    def _should_read(self, path: str) -> bool:
        """With `once`, skip a file that was read before, unless the include stands between braces."""
        real = str(self._disk.real(Path(path)))
        wanted = not self._once or self._open_braces > 0 or real not in self._seen
        self._seen.add(real)
        return wanted

    def _open(self, path: str) -> SourceFile:
        try:
            data = self._disk.read(Path(path))
        except OSError as error:
            raise InputError(f"can't read '{path}': {error.strerror}") from None
        self.inputs[path] = digest(data)
        return SourceFile(path, data)

    def _read(self, file: SourceFile, inclusion: Inclusion | None, depth: int) -> None:
        text = file.text
        self._count("characters", len(text), limits.CHARACTERS, file)
        self._count("lines", text.count("\n"), limits.LINES, file)
        preprocessor = Preprocessor(file, inclusion, self._macros)
        offset = 0
        while True:
            tokens = self._split(file, offset)
            is_whole = tokens[-1:] == [END]
            if is_whole:
                tokens.pop()
            chunk = Chunk(file, offset)
            self._splice(tokens, chunk, inclusion, depth)
            if is_whole:
                break
            self._count("directives and nested comments", 1, limits.DIRECTIVES, file)
            offset = chunk.offset(len(tokens))
            if text[offset] == '"':
                raise preprocessor.error("this string doesn't end on its line", offset)
            if text[offset] == "[":
                raise preprocessor.error("this code block has no closing '}]'", offset)
            if text[offset] == "/":
                offset = preprocessor.skip_comment(offset)
            elif _starts_line(text, chunk.start, offset):
                offset = preprocessor.run_directive(offset)
            else:
                self._emit(["#"], chunk, len(tokens), inclusion)
                offset += 1
        preprocessor.finish()

    def _count(self, what: str, more: int, most: int, file: SourceFile) -> None:
        self._counts[what] += more
        if self._counts[what] > most:
            raise InputError(f"the input has more than {most:,} {what}", Span(file.name, 1))

    def _split(self, file: SourceFile, offset: int) -> list[str]:
        text = file.terminated
        if len(text) - offset <= self._tokens_left:
            tokens: list[str] = TOKEN.findall(text, offset)
        else:  # Slower than `findall`, but stops at the token limit.
            tokens = [match[1] for match in islice(TOKEN.finditer(text, offset), self._tokens_left + 1)]
        while tokens and not tokens[-1]:
            tokens.pop()
        self._tokens_left -= len(tokens) - (tokens[-1:] == [END])
        if self._tokens_left < 0:
            raise InputError(f"the input has more than {limits.TOKENS:,} tokens", file.span(offset))
        return tokens

    def _splice(self, tokens: list[str], chunk: Chunk, inclusion: Inclusion | None, depth: int) -> None:
        start = 0
        for _ in range(tokens.count("include")):
            index = tokens.index("include", start)
            self._emit(tokens[start:index], chunk, start, inclusion)
            name = tokens[index + 1] if index + 1 < len(tokens) else ""
            self._include(name, Inclusion(chunk, index + 1, inclusion), depth + 1)
            start = index + 2
        self._emit(tokens[start:], chunk, start, inclusion)

    def _emit(self, tokens: list[str], chunk: Chunk, first: int, inclusion: Inclusion | None) -> None:
        self.sources.add(len(self.tokens), chunk, first, inclusion)
        self.tokens += tokens
        if self._once:
            self._open_braces += tokens.count("{") - tokens.count("}")

    def _include(self, token: str, here: Inclusion, depth: int) -> None:
        def error(message: str, *notes: Note) -> InputError:
            return InputError(message, here.chunk.span(here.token), [*notes, *include_notes(here.outer)[:8]])

        if len(token) < 2 or token[0] != '"':
            raise error("expected a file name in quotes after 'include'")
        if depth > limits.INCLUDE_DEPTH:
            raise error(f"includes nest more than {limits.INCLUDE_DEPTH} deep; does a file include itself?")
        self._includes += 1
        if self._includes > limits.INCLUDES:
            raise error(f"the input has more than {limits.INCLUDES:,} includes")
        name = token[1:-1].replace("\\\\", "\\")
        directories = [os.path.dirname(here.chunk.file.name), *map(str, self._include_dirs)]
        for directory in directories:
            path = _normalised(os.path.join(directory, name), self._disk)
            if self._disk.is_file(Path(path)):
                break
            if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
                raise error(f"can't include '{path}': it is a device or a pipe")
            self.inputs[path] = None
        else:
            searched = ", ".join(dict.fromkeys(directory or "." for directory in directories))
            raise error(f"can't find the include file '{name}'", Note(f"looked in {searched}"))
        if not self._should_read(path):
            return
        if path in self.skipped:
            self.inputs |= self.skipped.pop(path)
            self.last_skip = len(self.tokens)
            return
        tokens, inputs, macros = len(self.tokens), len(self.inputs), len(self._macros)
        try:
            file = self._open(path)
        except InputError as failure:
            failure.notes += include_notes(here)
            raise
        self._read(file, here, depth)
        if len(self._macros) == macros:
            self.included.append(
                Included(path, range(tokens, len(self.tokens)), range(inputs, len(self.inputs)))
            )


def _starts_line(text: str, start: int, offset: int) -> bool:
    """Whether only blanks stand between `offset` and the start of its line, or a comment's end."""
    end = start + len(text[start:offset].rstrip(" \t"))
    return end == 0 or text.endswith(("\n", "*/"), 0, end)


def _normalised(path: str, disk: Disk) -> str:
    """Remove `.` and `..` from a path, unless a symbolic link would make the result another file."""
    short = os.path.normpath(path)
    return short if ".." not in path or disk.real(Path(short)) == disk.real(Path(path)) else path
