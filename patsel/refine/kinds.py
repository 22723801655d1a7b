"""Classifies a rule by its source, for reports: integer, float, memory and so on."""

from patsel.rules.model import Kind, Tree
from patsel.rules.walk import walk
from patsel.semantics.isd import shuffle
from patsel.semantics.target import Target

# A source's kind is the first in this list that any of its nodes has.
_KINDS = ("buffer", "memory", "cross-lane", "other", "float", "integer", "shuffle")
_SIGN_NODES = ("FNEG", "FABS", "FCOPYSIGN")


def kind_of(target: Target, source: Tree) -> str:
    nodes = [tree for _, tree in walk(source) if tree.kind is Kind.NODE and (tree.operands or tree is source)]
    return min((_kind(target, node) for node in nodes), key=_KINDS.index, default="other")


def _kind(target: Target, node: Tree) -> str:
    operator = target.rules.operators.get(node.op)
    if operator is None:
        return "other"
    if special := target.meanings.kind(operator):
        return special
    if operator.properties & {"SDNPMayLoad", "SDNPMayStore"} and "SDNPSideEffect" not in operator.properties:
        return "memory"
    name = operator.opcode.removeprefix("ISD::")
    if "SDNPHasChain" in operator.properties and not name.startswith("STRICT_"):
        return "other"
    if name in shuffle.NODES and name not in _SIGN_NODES:
        return "shuffle"
    types = [target.rules.types.get(name) for tree in (node, *node.operands) for name in tree.types]
    return "float" if any(type and type.kind == "float" for type in types) else "integer"
