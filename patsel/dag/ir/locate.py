"""Finds a function or an instruction in the user's text. LLVM's objects don't remember where they were."""

import re

from patsel.dag.ir import printed
from patsel.dag.ir.model import IrFunction
from patsel.dag.read import span_at
from patsel.diagnostics import Span

_NAME = r'("[^"]*"|[-\w$.]+)'


class Locator:
    def __init__(self, file: str, text: str) -> None:
        """`text` is empty for bitcode."""
        self._file, self._text = file, text
        # Comments become spaces, so offsets stay.
        self._code = re.sub(r'("[^"]*")|;.*', lambda found: found[1] or " " * len(found[0]), text)
        headers = [*re.finditer(rf"(?<![-\w$.%@!\"])define\b[^@]*@{_NAME}", self._code)]
        ends = [*(header.start() for header in headers[1:]), len(text)]
        self._extents = {
            printed.string(h[1]): (h.start(), end) for h, end in zip(headers, ends, strict=False)
        }

    def _at(self, offset: int) -> Span:
        return span_at(self._file, self._text, offset)

    def first(self, pattern: str) -> Span:
        found = re.search(pattern, self._code, re.M)
        return self._at(found.start() if found else 0)

    def function(self, function: IrFunction) -> Span:
        return self._at(self._extents.get(function.name, (0, 0))[0])

    def instruction(self, function: IrFunction, number: int) -> Span:
        """By its name if it has one, since LLVM may have replaced old intrinsics. Else by its opcode."""
        wanted = function.instructions[number]
        start, end = self._extents.get(function.name, (0, 0))
        if wanted.name and not wanted.name.isdecimal():
            for found in re.compile(rf"%{_NAME}\s*=").finditer(self._code, start, end):
                if printed.string(found[1]) == wanted.name:
                    return self._at(found.start())
        earlier = sum(each.opcode == wanted.opcode for each in function.instructions[:number])
        opcode = rf"(?:^|[={{:])[ \t]*((?:\w*tail\s+)?{wanted.opcode}\b(?!.*@llvm\.dbg\.))"
        alike = [*re.compile(opcode, re.M).finditer(self._code, start, end)]
        return self._at(alike[earlier].start(1) if earlier < len(alike) else start)

    def rejection(self, message: str) -> tuple[str, Span]:
        """What LLVM's parser or verifier said, in one line, and where."""
        if found := re.search(r"^<string>:(\d+):(\d+): error: (.*)", message, re.M):
            line = int(found[1]) - 1  # The text that LLVM gets has a line before the user's.
            text = [*self._text.split("\n")[line - 1 : line], ""][0]
            return found[3], Span(self._file, line, int(found[2]), text)
        first, *rest = [line.strip() for line in message.splitlines() if "parsing error" not in line] or [""]
        # The verifier prints the values at fault, and the user of a value last.
        starts = [printed.split(line, ",")[0] for line in reversed(rest[:4]) if line]
        patterns = (r"\s+".join(map(re.escape, start.split())) for start in starts)
        return first, self.first(next((each for each in patterns if re.search(each, self._code)), ""))
