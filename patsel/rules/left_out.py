"""The rules on vectors that `VectorsLeftOut` spares `verify`."""

import functools

from patsel.rules.model import Kind, RuleSet, Tree


def left_out(rules: RuleSet) -> set[int]:
    """Those with a scalable vector, or with any vector and an instruction that has no meaning."""
    if not rules.leaves_out_vectors:
        return set()
    scalable = {name for name, type in rules.types.items() if type.scalable}
    vectors = {name for name, type in rules.types.items() if type.vector_length}

    @functools.cache
    def types_in(tree: Tree) -> frozenset[str]:
        return frozenset(tree.types).union(*map(types_in, tree.operands))

    def lacks_meaning(tree: Tree) -> bool:
        is_bare = tree.kind is Kind.INSTRUCTION and tree.op not in rules.meanings
        return is_bare or any(map(lacks_meaning, tree.operands))

    found: set[int] = set()
    for entry in (*rules.entries, *rules.repeats):
        if entry.rule not in found:
            types = types_in(entry.source) | types_in(entry.result)
            if types & scalable or (types & vectors and lacks_meaning(entry.result)):
                found.add(entry.rule)
    return found
