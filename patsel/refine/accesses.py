"""The forms in which a source's nodes may access memory: each type in memory, with each extension.

A form fixes the size of an access, so each one that the guards allow is a case of its own.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from patsel.cxx.facts import EXTENSIONS, Ask, Fact, Translation
from patsel.rules.guards import Condition
from patsel.rules.model import Kind, Operator, RuleSet, Tree, ValueType
from patsel.rules.walk import Path, walk
from patsel.semantics.values import Unsupported
from patsel.terms import FALSE, Term, all_of, const, substitute, variables

_MOST_FORMS = 256


class Form(NamedTuple):
    type: ValueType
    extension: str

    def answer(self, fact: Fact) -> Term | None:
        if fact.ask is Ask.MEMORY_TYPE:
            return const(fact.detail == self.type.name, 1)
        return const(EXTENSIONS.index(self.extension), fact.term.width) if fact.ask is Ask.EXTENSION else None


Forms: TypeAlias = Mapping[Path, Form]


class AccessForms:
    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._known: dict[tuple[object, ...], list[Form]] = {}

    def forms(self, source: Tree, conditions: Sequence[Condition]) -> list[Forms]:
        meanings = (each.meaning for each in conditions if each.kind == "guard")
        possible = all_of(m.value | ~m.defined for m in meanings if isinstance(m, Translation))
        options: dict[Path, list[Form]] = {}
        for path, tree in walk(source):
            operator = self._rules.operators.get(tree.op) if tree.kind is Kind.NODE else None
            if operator and "SDNPMemOperand" in operator.properties:
                key = (operator, _moved(operator, tree), path, possible)
                if key not in self._known:
                    self._known[key] = self._allowed(*key)
                options[path] = self._known[key]
        found = list(itertools.islice(itertools.product(*options.values()), _MOST_FORMS + 1))
        if len(found) > _MOST_FORMS:
            raise Unsupported("its source", f"accesses memory in more than {_MOST_FORMS} forms")
        return [dict(zip(options, forms, strict=True)) for forms in found]

    def _allowed(self, operator: Operator, moved: str, path: Path, possible: Term) -> list[Form]:
        facts = [fact for fact in map(Fact.of, variables(possible)) if fact.path == path]
        asked = {fact.detail for fact in facts if fact.ask is Ask.MEMORY_TYPE}
        allowed = []
        for form in self._candidates(operator, self._rules.types[moved], asked):
            answers = {fact.term: answer for fact in facts if (answer := form.answer(fact)) is not None}
            if substitute(possible, answers) is not FALSE:
                allowed.append(form)
        return allowed

    def _candidates(self, operator: Operator, moved: ValueType, asked: set[str]) -> list[Form]:
        types = self._rules.types.values()
        if not operator.opcode.startswith("ISD::") or moved.kind == "other" or moved.scalable:
            return [Form(type, "none") for type in types if type == moved or type.name in asked]
        narrower = [
            type
            for type in types
            if (type.kind, type.vector_length, type.scalable) == (moved.kind, moved.vector_length, False)
            and type.bits < moved.bits
            and (type.bits // (type.vector_length or 1) % 8 == 0 or type.bits == 1 or type.name in asked)
        ]
        extensions: Sequence[str] = ("none",)  # An atomic update, whose upper bits are free.
        if operator.opcode.endswith("LOAD"):
            has_kinds = moved.kind == "int" and (
                self._rules.extends_atomics or "ATOMIC" not in operator.opcode
            )
            extensions = EXTENSIONS[1:] if has_kinds else ("anyext",)
        elif operator.opcode.endswith("STORE"):
            extensions = ("anyext",)
        else:
            narrower = [type for type in narrower if type.kind == "int" and type.bits > 1]
        return [Form(moved, "none"), *itertools.starmap(Form, itertools.product(narrower, extensions))]


def _moved(operator: Operator, tree: Tree) -> str:
    """The type of the value that the node loads or stores."""
    if operator.opcode == "ISD::STORE" and tree.operands:  # The result of an indexed one is an address.
        return next(iter(tree.operands[0].types), "OtherVT")
    address_first = ("SDTCisPtrTy", (0,), "") in operator.constraints and len(tree.operands) > 1
    holders = [tree, *tree.operands[address_first:]]
    return next((name for holder in holders for name in holder.types), "OtherVT")
