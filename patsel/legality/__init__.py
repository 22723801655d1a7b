"""Finds rules whose code the machine can't run, for `verify` and `lint` alike."""

from typing import NamedTuple


class _Check(NamedTuple):
    module: str  # In this package. It has a function `faults`, from a `Matching` to its `Fault`s.
    description: str


# To add a check, write its module and list it here. Modules are named and not imported, so that a report
# can list the checks without loading the matcher.
CHECKS = {
    "divergent-scalar": _Check("divergence", "A scalar instruction may get a divergent value"),
    "missing-instruction": _Check("instructions", "A rule is enabled where its instruction is absent"),
    "operand-range": _Check("immediates", "An immediate may not fit its operand or its encoding"),
    "register-class": _Check("registers", "A register may have the wrong size or bank, or lack a part"),
    "upper-bits": _Check(
        "upper_bits", "A guard takes a register's upper bits for clear, and they may be set"
    ),
}
