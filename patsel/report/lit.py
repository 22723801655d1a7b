"""The RUN and CHECK lines of a reproducer.

patsel doesn't know the right code, so they forbid the wrong code: the test fails while the fault stands.
"""

import re
from collections.abc import Iterator

from patsel.reproduce.driver import Reproducer
from patsel.reproduce.function import NAME
from patsel.reproduce.llc import Closeness
from patsel.reproduce.mir import MirInstruction

PREFIXES = "CHECK", "ISEL"  # Of the assembly, and of the machine code just after selection.
_GAP = "{{(.|[[:space:]])*}}"  # With this between them, instructions are forbidden only all together.
_END = "{{ *(;|$)}}"  # A repair may only add a modifier to the line.
_REGISTER = "{{[^,]*}}"


def run_lines(reproducer: Reproducer) -> Iterator[str]:
    llc = " ".join(["llc", *reproducer.options])
    yield f"RUN: {llc} < %s | FileCheck %s"
    if _selected(reproducer):
        yield f"RUN: {llc} -stop-after={reproducer.selection_pass} < %s | FileCheck --check-prefix=ISEL %s"


def check_lines(reproducer: Reproducer) -> Iterator[str]:
    yield f"CHECK-LABEL: name: {NAME}" if reproducer.is_mir else f"CHECK-LABEL: {NAME}:"
    if emitted := _emitted(reproducer):
        yield f"CHECK-NOT: {_GAP.join(emitted)}"
    if selected := _selected(reproducer):
        yield f"ISEL-LABEL: name: {NAME}"
        yield f"ISEL-NOT: {_GAP.join(selected)}"


def purpose(reproducer: Reproducer) -> str:
    """What the CHECK lines assert, and whether they are known to fail."""
    probe = reproducer.probe
    if _emitted(reproducer):
        return "This test forbids the code that is marked as wrong, so it fails while the fault stands."
    if reproducer.is_confirmed:
        return (
            "This test forbids what llc selected, so it fails while the fault stands."
            " Later passes rewrite some of that, which is then not marked in the assembly."
        )
    if _selected(reproducer):
        how = "so it passes with that llc" if probe else "whatever their operands. --llc gives an exact test"
        return f"This test forbids the rule's instructions, {how}."
    why = "llc wasn't seen to emit the wrong code" if probe else "that needs --llc"
    if probe and probe.closeness is Closeness.AMONG_OTHERS:
        why = "the other instructions may mend the result, so read the code"
    return f"This test only compiles the function, and doesn't check for the fault: {why}."


def _emitted(reproducer: Reproducer) -> list[str]:
    """The lines of assembly to forbid."""
    listing = reproducer.listing
    if listing and listing.is_complete and reproducer.is_confirmed:
        return [_literal(listing.lines[index]) + _END for index in listing.marked]
    return []


def _selected(reproducer: Reproducer) -> list[str]:
    """The machine instructions to forbid, where no line of assembly is known to be wrong."""
    probe = reproducer.probe
    if probe and reproducer.is_confirmed:
        return [] if _emitted(reproducer) else [*map(_pattern, probe.made)]
    # If llc has the opcodes with other operands, its code may be right.
    is_absent = probe is None or probe.closeness is Closeness.MISSED
    return [_opcode(each) for each in reproducer.opcodes] * is_absent


def _pattern(instruction: MirInstruction) -> str:
    explicit = (text for text in instruction.operands if text and "implicit" not in text)
    operands = (text if re.fullmatch(r"-?\d+", text) else _REGISTER for text in explicit)
    return _opcode(instruction.opcode) + ", ".join(operands)


def _opcode(name: str) -> str:
    return "{{ }}" + re.sub(r"\W", "_", name, flags=re.A) + "{{( |$)}}"


def _literal(text: str) -> str:
    """FileCheck reads `[[` and `{{` as its own."""
    return re.sub(r"([\[{])(?=\1)", r"{{[\1]}}", text)
