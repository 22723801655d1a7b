"""Selected code as LLVM's machine IR."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from patsel.diagnostics import InputError


class MachineFunction(NamedTuple):
    name: str
    triple: str
    processor: str
    definition: str  # The function in LLVM's IR: its signature and attributes, with a stand-in for a body.
    document: str  # Its machine IR, as one YAML document.
    prologue: int  # How many instructions fetch its arguments from memory, or unpack them.


def module_text(functions: Sequence[MachineFunction]) -> str:
    """One file of machine IR."""
    machines = sorted({f"{each.processor} with {each.triple}" for each in functions})
    if len(machines) != 1:
        found = " and ".join(machines) or "none"
        raise InputError(f"a file of machine IR is for one processor and triple, but these are for {found}")
    name, count = Counter(function.name for function in functions).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} functions are named `{name}`, and a file of machine IR may have only one")
    module = f"target triple = {quoted(functions[0].triple)}\n" + "".join(
        each.definition for each in functions
    )
    indented = "".join(f"  {line}\n" for line in module.splitlines())
    usage = f"# llc -mcpu={functions[0].processor} -start-after=amdgpu-isel -filetype=obj FILE.mir"
    return f"{usage}\n--- |\n{indented}...\n" + "".join(function.document for function in functions)


def quoted(text: str) -> str:
    """A string of LLVM's IR, in printable ASCII."""
    data = text.encode(errors="backslashreplace")
    return '"' + "".join(chr(n) if 32 <= n < 127 and n not in b'"\\' else f"\\{n:02X}" for n in data) + '"'
