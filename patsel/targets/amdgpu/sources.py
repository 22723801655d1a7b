"""The C++ of an LLVM tree's AMDGPU back end, and whether it is what the models were written from."""

import functools
import json
from pathlib import Path
from typing import TYPE_CHECKING

from patsel.files import DISK, Disk

if TYPE_CHECKING:
    from patsel.cxx.definitions import Definitions

_CONSTANTS = "SIDefines.h"
# The files that define the functions that patterns call, and all that those functions use.
FILES = (
    *("AMDGPUISelDAGToDAG.cpp", "AMDGPUISelDAGToDAG.h", "AMDGPUISelLowering.cpp", "SIISelLowering.cpp"),
    *("SIISelLowering.h", "AMDGPUInstrInfo.cpp", "SIInstrInfo.cpp", "SIInstrInfo.h", "SIRegisterInfo.cpp"),
    *("SIRegisterInfo.h", "AMDGPUSubtarget.cpp", "AMDGPUSubtarget.h", "GCNSubtarget.cpp", "GCNSubtarget.h"),
    *("Utils/AMDGPUBaseInfo.cpp", "Utils/AMDGPUBaseInfo.h", "SIMachineFunctionInfo.h", "AMDGPU.h"),
    *("SIModeRegisterDefaults.h", _CONSTANTS),
)
# Relative to the back end's directory. A tree may keep its `include` elsewhere.
_ADDRESS_SPACES = "../../../include/llvm/Support/AMDGPUAddrSpace.h"
# Hashes of the C++ that the models were written from. `benchmarks/model_hashes.py` writes the file.
HASHES = Path(__file__).with_name("sources.json")


@functools.cache
def recorded() -> dict[str, str]:
    hashes: dict[str, str] = json.loads(HASHES.read_text())
    return hashes


class Sources:
    def __init__(self, backend: Path, disk: Disk = DISK) -> None:
        self._files = {name: disk.read_if_there(backend / name) for name in (*FILES, _ADDRESS_SPACES)}

    @property
    def contents(self) -> list[bytes]:
        return list(self._files.values())

    @functools.cached_property
    def definitions(self) -> "Definitions":
        from patsel.cxx.definitions import Definitions

        return Definitions(self.contents)

    def constants(self) -> dict[str, int]:
        """The enumerators that transforms and guards may name, with this tree's values."""
        from patsel.cxx.definitions import Definitions
        from patsel.cxx.headers import Header

        return dict(Header(Definitions([self._files[_CONSTANTS], self._files[_ADDRESS_SPACES]])).constants())

    def staleness(self, function: str) -> str:
        """Why the model of a function may not describe this tree's version of it, or ""."""
        if missing := [name for name in FILES if not self._files[name]]:
            return f"this tree has no {missing[0]}"
        hash_of = self.definitions.hash_of
        if not hash_of(function):
            return f"this tree doesn't define `{function}`"
        names = self.definitions.reached_from(function)
        differing = next((name for name in names if hash_of(name) != recorded().get(name)), None)
        return f"this tree's `{differing}` differs from the one it was written from" if differing else ""

    def edited(self, function: str, earlier: "Sources") -> str:
        """The nearest definition that `function` uses and that differs from `earlier`, or ""."""
        now, then = self.definitions, earlier.definitions
        names = (*now.reached_from(function), *then.reached_from(function))
        return next((name for name in names if now.hash_of(name) != then.hash_of(name)), "")
