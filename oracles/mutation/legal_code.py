"""Changes to a rule's predicates and registers."""

import difflib
import functools
import re
from collections.abc import Iterator

from msgspec import structs

from oracles.mutation.edits import Edit, in_result, instructions
from patsel.rules.model import Entry, Instruction, Kind, RuleSet, Tree
from patsel.rules.walk import walk

_NEIGHBOURS = 3
# Regex substitutions from an instruction's name to its variants of another register size or bank.
_SIBLINGS = (
    *((r"_t16(?=_|$)", other) for other in ("_fake16", "")),
    *((r"_fake16(?=_|$)", other) for other in ("_t16", "")),
    *((r"(?<=16)(?=_e64$)", other) for other in ("_t16", "_fake16")),
    (r"^(S_.*_B)32", r"\g<1>64"),
    (r"^(S_.*_B)64", r"\g<1>32"),
    *((r"^S_(.*)", rf"V_\1_{encoding}") for encoding in ("e32", "e64")),
    (r"^V_(.*)_e(32|64)$", r"S_\1"),
)


class LegalCode:
    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._used = sorted({name for entry in rules.entries for name in entry.predicates})
        self._near = functools.cache(self._nearest)

    def _nearest(self, predicate: str) -> list[str]:
        others = [name for name in self._used if name != predicate]
        return difflib.get_close_matches(predicate, others, n=_NEIGHBOURS, cutoff=0)

    def dropped_predicates(self, entry: Entry) -> Iterator[Edit]:
        for name in entry.predicates:
            rest = tuple(each for each in entry.predicates if each != name)
            yield f"{name} dropped", structs.replace(entry, predicates=rest)

    def other_predicates(self, entry: Entry) -> Iterator[Edit]:
        for name in entry.predicates:
            for other in self._near(name):
                changed = tuple(other if each == name else each for each in entry.predicates)
                yield f"{name} to {other}", structs.replace(entry, predicates=changed)

    def classes(self, entry: Entry) -> Iterator[Edit]:
        """Replace a register class by one of another bank, or of half or twice the size."""
        classes = self._rules.register_classes
        for path, tree in walk(entry.result):
            if tree.kind is Kind.SYMBOL and (old := classes.get(tree.op)):
                for new in classes.values():
                    resized = new.banks == old.banks and new.bits in (old.bits // 2, old.bits * 2)
                    moved = new.bits == old.bits and new.banks != old.banks
                    if (resized or moved) and re.fullmatch(r"[SV](Reg|GPR)_\d+", new.name):
                        yield f"{old.name} to {new.name}", in_result(entry, path, op=new.name)

    def subregisters(self, entry: Entry) -> Iterator[Edit]:
        """Replace a subregister index by one that overlaps it or is adjacent to it."""
        indices = self._rules.subregisters
        for path, tree in walk(entry.result):
            if tree.kind is Kind.SYMBOL and (old := indices.get(tree.op)):
                for new in indices.values():
                    if new != old and old.offset - new.bits <= new.offset <= old.offset + old.bits:
                        yield f"{old.name} to {new.name}", in_result(entry, path, op=new.name)

    def siblings(self, entry: Entry) -> Iterator[Edit]:
        for path, tree, old in instructions(self._rules, entry):
            for pattern, replacement in _SIBLINGS:
                new = self._rules.instructions.get(re.sub(pattern, replacement, tree.op, count=1))
                if new and new != old and (operands := _operands_for(new, old, tree)) is not None:
                    yield f"{old.name} to {new.name}", in_result(entry, path, op=new.name, operands=operands)


def _operands_for(new: Instruction, old: Instruction, tree: Tree) -> tuple[Tree, ...] | None:
    """Map the operands of `old` to those of `new` by name, or return None if a register is missing.

    A modifier that only `new` has gets 0.
    """
    given = {operand.name: value for operand, value in zip(old.inputs, tree.operands, strict=False)}
    if any(operand.register_class and operand.name not in given for operand in new.inputs):
        return None
    return tuple(given.get(operand.name, Tree(Kind.INT, types=("i32",))) for operand in new.inputs)
