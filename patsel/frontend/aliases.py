"""Finds the fragments that only give a node another name."""

from patsel.frontend.records import fields
from patsel.frontend.records.catalog import Catalog
from patsel.frontend.records.ops import NodeOp
from patsel.tablegen import Dag, Record


def find_aliases(catalog: Catalog) -> dict[str, str]:
    renamed: dict[Record, list[Record]] = {}
    for fragment in catalog.records.defs("PatFrags"):
        targets = [] if fragment.anonymous else _targets(fragment, renamed)
        if targets and not catalog.is_guarded(fragment):
            renamed[fragment] = targets
    aliases = {}
    for fragment, targets in renamed.items():
        ops = [catalog.operator(target) for target in targets if target.is_a("SDNode")]
        nodes = [op.operator for op in ops if isinstance(op, NodeOp)]
        # `any_fadd` stands for the plain node and the strict one, which has a chain.
        if len(nodes) > 1:
            nodes = [node for node in nodes if "SDNPHasChain" not in node.properties]
        if len(nodes) == 1:
            aliases[catalog.names.of(fragment)] = nodes[0].name
    return aliases


def _targets(fragment: Record, renamed: dict[Record, list[Record]]) -> list[Record]:
    """Return the nodes that a fragment renames, or [] if an alternative does more than pass operands on."""
    targets = []
    for body in fields.many(fragment, "Fragments", Dag, "dags"):
        operator = body.operator
        if not isinstance(operator, Record) or not body.args:
            return []
        if not (operator in renamed or operator.is_a("SDNode") or operator.is_a("Intrinsic")):
            return []
        if not all(arg is None or (isinstance(arg, Record) and arg.name == "node") for arg in body.args):
            return []
        if body.names != fields.dag(fragment, "Operands").names:
            return []
        targets += renamed.get(operator, [operator])
    return targets
