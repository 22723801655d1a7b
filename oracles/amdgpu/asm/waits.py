"""Reads the waits, no-ops and cache controls of assembly text, patsel's or llc's."""

import re
import subprocess
from collections import defaultdict

from oracles.amdgpu.asm import assemblers
from oracles.tools import tool

CACHE_CONTROL = re.compile(r"buffer_(wb|inv|gl)|global_(wb|inv)")
ACCESS = re.compile(r"(flat|global|scratch|buffer|image|ds|lds)_|s_load")


def llc(text, mcpu, *options, wave64=False):
    features = "+enable-flat-scratch" + ",+wavefrontsize64" * wave64
    command = [tool("llc-22"), "-mtriple=amdgcn", f"-mcpu={mcpu}", f"-mattr={features}"]
    command += ["-amdgpu-enable-delay-alu=0", *options, "-o", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, (
        re.findall(r"\*\*\* Bad.*|- instruction.*", done.stderr)[:6] or done.stderr[:600]
    )
    return done.stdout


def from_mir(mir, mcpu, start, wave64=False):
    """Run llc on MIR from the pass option `start`, and return each function's lines of assembly.

    From gfx10 on, llc 22 crashes on the DS records that read M0, so they are replaced by their `_gfx9`
    variants, which have the same encodings.
    """
    reals = assemblers.isa(mcpu).reals
    mir = re.sub(r"\bDS_\w+", lambda name: name[0] + "_gfx9" * (f"{name[0]}_gfx9" in reals), mir)
    return _bodies(llc(mir, mcpu, "-x", "mir", start, wave64=wave64))


def _bodies(assembly):
    """Return each function's lines up to its return, without directives and `s_clause`."""
    found = re.findall(r"^f\d+:.*?\n(.*?)^\ts_setpc_b64", assembly, re.M | re.S)
    return [
        [line.strip() for line in re.findall(r"^\t(?!s_clause)([a-z].*|; node.*)", each, re.M)]
        for each in found
    ]


def counts(text):
    """Return the counters that a line waits for, each with its highest possible value afterwards."""
    mnemonic, _, rest = text.partition(" ")
    if mnemonic in ("s_waitcnt", "s_waitcnt_depctr", "s_wait_alu"):
        found = {name: int(count) for name, count in re.findall(r"(\w+)\((\d+)\)", rest)}
        assert found, text
        return found
    if not mnemonic.startswith("s_wait"):
        return {}
    number = int(rest.split()[-1], 0)
    names = mnemonic.split("_")[2:]
    return dict(zip(names, divmod(number, 256) if len(names) == 2 else [number], strict=True))


def gaps(lines):
    """Return each ordinary instruction, then "end", with the strength of each wait and no-op before it.

    A higher number is a longer wait, and an absent wait has strength 0.
    """
    found, gap = [], defaultdict(int)
    for text in [*lines, "end"]:
        limits = counts(text)
        if text.startswith(("lds_", "ds_direct", "ds_param")):
            limits = {name: int(count) for name, count in re.findall(r" (wait_\w+):(\d+)", text)}
        for name, count in limits.items():
            gap[name] = max(gap[name], 64 - count)
        if text.startswith(("s_nop", "v_nop")):
            gap[text[:5]] += 1 + int(text[5:] or 0)
        elif not text.startswith("s_wait"):
            found.append((re.sub(r" wait_\w+:\d+", "", text), gap))
            gap = defaultdict(int)
    return found
