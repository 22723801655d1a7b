"""The rules on vectors that `VectorsLeftOut` spares `verify`."""

from patsel.rules.model import Entry, Kind, RuleSet, Tree


def left_out(rules: RuleSet) -> set[int]:
    """Those with a scalable vector, or with any vector and an instruction that has no meaning."""
    if not rules.leaves_out_vectors:
        return set()
    scalable = {name for name, type in rules.types.items() if type.scalable}
    vectors = {name for name, type in rules.types.items() if type.vector_length}

    def has_any(tree: Tree, types: set[str]) -> bool:
        return not types.isdisjoint(tree.types) or any(has_any(each, types) for each in tree.operands)

    def lacks_meaning(tree: Tree) -> bool:
        is_bare = tree.kind is Kind.INSTRUCTION and tree.op not in rules.meanings
        return is_bare or any(map(lacks_meaning, tree.operands))

    def is_left_out(entry: Entry) -> bool:
        sides = entry.source, entry.result
        if any(has_any(each, scalable) for each in sides):
            return True
        return any(has_any(each, vectors) for each in sides) and lacks_meaning(entry.result)

    found: set[int] = set()
    for entry in (*rules.entries, *rules.repeats):
        if entry.rule not in found and is_left_out(entry):
            found.add(entry.rule)
    return found
