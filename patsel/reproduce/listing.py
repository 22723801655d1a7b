"""The assembly that an `llc` emits for a reproducer, and the lines of it that come from the refuted rule."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from patsel.reproduce.function import NAME
from patsel.reproduce.llc import LlcOutcome, run
from patsel.semantics.ir import IrDialect

_BODY = re.compile(rf"^{NAME}:.*?$(.*?)^\.Lfunc_end", re.M | re.S)
# With `-asm-show-inst`, one of the comments after an instruction gives its opcode.
_LINE = re.compile(r"^(?:\t([^\s.;][^;\n]*?)\s*(?:;.*\n +)*?; <MCInst #\d+ (\w+)|(\.?\w+:))", re.M)


@dataclass(frozen=True)
class Listing:
    version: str
    lines: Sequence[str] = ()  # The function's instructions and labels.
    marked: Sequence[int] = ()  # The indices of the lines that the rule made.
    is_complete: bool = False  # Each instruction of `LlcOutcome.made` is among them.
    failure: str = ""  # Why there are no lines, in words that follow "llc".


def listing(llc: str, dialect: IrDialect, flags: Sequence[str], module: str, found: LlcOutcome) -> Listing:
    output = run(llc, [*flags, "-asm-show-inst"], module)
    if isinstance(output, LlcOutcome):
        return Listing(version(llc), failure=output.message)
    if not (body := _BODY.search(output)):
        return Listing(version(llc), failure="printed no assembly")
    rows = _LINE.findall(body[1])
    marked: set[int] = set()
    for opcode, count in Counter(each.opcode for each in found.made).items():
        same = [
            index for index, (_, real, _) in enumerate(rows) if real and dialect.is_emitted_as(opcode, real)
        ]
        marked.update(same[-count:])  # Any others prepare the operands, and so come first.
    lines = [" ".join(text.split()) or label for text, _, label in rows]
    return Listing(version(llc), lines, sorted(marked), len(marked) == len(found.made))


@functools.cache
def version(llc: str) -> str:
    output = run(llc, ["--version"], "")
    found = re.search(r"^.*LLVM version.*$", output, re.M) if isinstance(output, str) else None
    return found[0].strip() if found else "an unknown version"
