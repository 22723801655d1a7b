"""The functions of LLVM's tests that have one block, and how many instructions `llc` makes of each."""

import re
import subprocess
from pathlib import Path

_FUNCTION = re.compile(r'^define [^@]*@("[^"]*"|[-\w$.]+)\(.*?^\s*\}\s*$', re.M | re.S)
_BRANCH = re.compile(
    r"^\s*(br|switch|indirectbr|(%\S+ = )?(invoke|callbr)) |^\s*(ret|unreachable)\b[^}]*:\s*$", re.M
)
_CALL = re.compile(r"(?:^|=)\s*(?:\w*tail )?call (?![^@\n]*@llvm\.(?!amdgcn\.|r600\.))", re.M)
_OPCODE = re.compile(r"^[ \t]+((?:[sv]|ds|flat|global|scratch|buffer)_\w+)(.*)", re.M)
# What patsel assumes too. The atomic optimizer would add instructions, to save time.
_ALIKE = (
    "-mtriple=amdgcn--",
    "-mattr=+enable-flat-scratch,+unaligned-access-mode",
    "-amdgpu-atomic-optimizer-strategy=None",
)
_UNCOUNTED = ("s_wait", "s_setpc", "s_nop", "s_delay", "s_clause", "s_endpgm", "s_code_end", "s_sendmsg")


def one_block_functions(text: str) -> list[str]:
    """Those with no call, inline assembly or target intrinsic."""
    found = _FUNCTION.finditer(re.sub(r'("[^"\n]*")|;.*', r"\1", text))
    return [each[1].strip('"') for each in found if not _BRANCH.search(each[0]) and not _CALL.search(each[0])]


def without_processors(text: str) -> str:
    return re.sub(r'"target-(cpu|features)"\s*=\s*"[^"]*"', '"unused"', text)


def count(assembly: str) -> int:
    """Without waits, no-ops, returns, and the set-up of scratch."""
    lines = _OPCODE.findall(assembly)
    return sum(not opcode.startswith(_UNCOUNTED) and "flat_scr" not in rest.lower() for opcode, rest in lines)


def llc_code(path: Path, names: list[str], mcpu: str, version: str) -> dict[str, str]:
    """The assembly of each function that `llc` compiles. A module that it fails on is halved."""
    text = without_processors(path.read_text(errors="replace"))
    text = re.sub(r"^(target (triple|datalayout).*)|(?<=^define )(internal|private) ", "", text, flags=re.M)

    def compiled(wanted: list[str]) -> dict[str, str]:
        extract = [f"llvm-extract-{version}", *(f"--func={name}" for name in wanted), "-S"]
        module = subprocess.run(extract, input=text, capture_output=True, text=True, errors="replace")
        if module.returncode:
            return {}
        llc = [f"llc-{version}", f"-mcpu={mcpu}", *_ALIKE]
        done = subprocess.run(llc, input=module.stdout, capture_output=True, text=True, errors="replace")
        if not done.returncode:
            return dict(re.findall(r'^"?([^\s":]+)"?: +; @.*?\n(.*?)^\.Lfunc_end', done.stdout, re.M | re.S))
        half = len(wanted) // 2
        return compiled(wanted[:half]) | compiled(wanted[half:]) if half else {}

    return compiled(names)
