"""The `llvm.experimental.constrained` intrinsics, as `strict_` nodes. Those hold in every rounding mode."""

import re
from collections.abc import Mapping

from patsel.dag.builder import Value
from patsel.dag.ir.context import Step
from patsel.dag.ir.operations import condition_code
from patsel.dag.vocabulary import Mistake

PREFIX = "experimental.constrained."
_COMPARES = {"fcmp": "fsetcc", "fcmps": "fsetccs"}


def constrained(step: Step, name: str, plain_nodes: Mapping[str, str]) -> Value:
    """`name` is without the prefix, and `plain_nodes` has the node for each unconstrained one."""
    op = f"strict_{_COMPARES.get(name) or plain_nodes.get(name)}"
    if op not in step.emit.vocabulary.operators:
        raise Mistake(f"these rules' files define no strict node for `{name}`")
    told = re.findall(r'metadata !"([\w.]+)"', step.instruction.text)
    operands: list[Value | str] = [*map(step.operand, range(len(step.instruction.operands) - len(told)))]
    operands += [condition_code(told[0])] if name in _COMPARES else []
    flags = [*step.flags, *["nofpexcept"] * ("fpexcept.ignore" in told)]
    return step.emit.node(op, *operands, type=step.type, flags=flags)
