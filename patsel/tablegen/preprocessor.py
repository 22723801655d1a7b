"""Preprocessor directives and nested comments, which the token regex can't handle."""

import re
from dataclasses import dataclass

from patsel.diagnostics import InputError, Note
from patsel.tablegen.source import DIRECTIVE, Inclusion, SourceFile, include_notes

_DIRECTIVE = re.compile(DIRECTIVE)
_MACRO = re.compile(r"[ \t]*([A-Za-z_]\w*)", re.ASCII)
_BLANKS = re.compile(r"[ \t]*")
_COMMENT_EDGE = re.compile(r"/\*|\*/")


@dataclass
class _Conditional:
    offset: int
    live: bool
    in_else: bool = False


class Preprocessor:
    """The directives of one file. Each method takes an offset and returns the offset to go on from."""

    def __init__(self, file: SourceFile, inclusion: Inclusion | None, macros: set[str]) -> None:
        self._file = file
        self._text = file.text
        self._inclusion = inclusion
        self._macros = macros
        self._open: list[_Conditional] = []

    def error(self, message: str, offset: int, *notes: Note) -> InputError:
        return InputError(message, self._file.span(offset), [*notes, *include_notes(self._inclusion)])

    def finish(self) -> None:
        if self._open:
            note = Note("the conditional starts here", self._file.span(self._open[-1].offset))
            raise self.error("the file ends without #endif", len(self._text), note)

    def run_directive(self, offset: int) -> int:
        offset = self._directive(offset)
        while self._open and not self._open[-1].live and offset < len(self._text):
            offset = self._skip_blanks(self._text.find("\n", offset) + 1 or len(self._text))
            if (match := _DIRECTIVE.match(self._text, offset)) and match[1] != "define":
                offset = self._directive(offset)
        return offset

    def skip_comment(self, offset: int) -> int:
        depth = 0
        for edge in _COMMENT_EDGE.finditer(self._text, offset):
            depth += 1 if edge[0] == "/*" else -1
            if not depth:
                return edge.end()
        raise self.error("this comment has no closing '*/'", offset)

    def _skip_blanks(self, offset: int) -> int:
        while blanks := _BLANKS.match(self._text, offset):
            offset = blanks.end()
            if not self._text.startswith("/*", offset):
                break
            offset = self.skip_comment(offset)
        return offset

    def _directive(self, start: int) -> int:
        match = _DIRECTIVE.match(self._text, start)
        assert match
        word, offset = match[1], match.end()
        if word in ("else", "endif"):
            if not self._open:
                raise self.error(f"#{word} without #ifdef or #ifndef", start)
            last = self._open.pop()
            if word == "else":
                if last.in_else:
                    raise self.error("a second #else", start, Note("the first", self._file.span(last.offset)))
                self._enter(start, not last.live, in_else=True)
        elif not (macro := _MACRO.match(self._text, offset)):
            raise self.error(f"expected a macro name after #{word}", offset)
        else:
            offset = macro.end()
            if word == "define":
                self._macros.add(macro[1])
            else:
                self._enter(start, (macro[1] in self._macros) == (word == "ifdef"), in_else=False)
        offset = self._skip_blanks(offset)
        if offset < len(self._text) and not self._text.startswith(("\n", "//"), offset):
            raise self.error(f"only a comment may follow #{word}", offset)
        return offset

    def _enter(self, offset: int, live: bool, in_else: bool) -> None:
        self._open.append(_Conditional(offset, live and (not self._open or self._open[-1].live), in_else))
