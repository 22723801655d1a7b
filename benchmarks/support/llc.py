"""Times `llc`'s instruction selection on a DAG."""

import re
import subprocess

from oracles.amdgpu.llvm_ir import module_of

OPTIONS = ["-mtriple=amdgcn-amd-amdpal", "-stop-after=amdgpu-isel", "-o", "/dev/null"]


def selection_seconds(llc: str, dag: dict, mcpu: str, copies: int) -> float:
    """Return the "Instruction Selection" time of `-time-passes`, averaged over `copies` of the function."""
    module = module_of({f"f{number}": dag for number in range(copies)})
    command = [llc, f"-mcpu={mcpu}", "-time-passes", *OPTIONS]
    done = subprocess.run(command, input=module, capture_output=True, text=True, check=True)
    line = next(each for each in done.stderr.splitlines() if each.endswith("%)  Instruction Selection"))
    return float(re.findall(r"([\d.]+) \(", line)[-2]) / copies
