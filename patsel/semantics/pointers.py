"""Resolves `iPTR`, the one type that TableGen leaves open, for both the prover and the matcher."""

from msgspec.structs import replace

from patsel.rules.model import Entry, RuleSet, Tree


def pointer_types(rules: RuleSet) -> list[str]:
    """The types that a pointer or a vector index may have: those stated, or else those of the registers."""
    if rules.pointer_types:
        return [*rules.pointer_types]
    legal = {name for registers in rules.register_classes.values() for name in registers.types}
    return [name for name in ("i32", "i64") if name in legal] or ["i16" if "i16" in legal else "i32"]


def instances(entry: Entry, types: list[str]) -> list[Entry]:
    """The entry once for each pointer type of its hardware mode, or just itself if it names none."""
    if not _names_pointer(entry.source) and not _names_pointer(entry.result):
        return [entry]
    types = [entry.word] if entry.word else types
    typed = [(_with_pointer(entry.source, name), _with_pointer(entry.result, name)) for name in types]
    return [replace(entry, source=source, result=result) for source, result in dict.fromkeys(typed)]


def _names_pointer(tree: Tree) -> bool:
    return "iPTR" in tree.types or any(map(_names_pointer, tree.operands))


def _with_pointer(tree: Tree, pointer: str) -> Tree:
    types = tuple(pointer if name == "iPTR" else name for name in tree.types)
    return replace(tree, types=types, operands=tuple(_with_pointer(each, pointer) for each in tree.operands))
