"""Rules that break a guard's claim that the bits around a value are clear, as `def32` claims of most nodes.

Such a guard goes by the opcode of the value's node, and SUBREG_TO_REG then widens the value with no code. So
every rule for an opcode that it accepts must end in a real instruction.
"""

from collections.abc import Iterator
from typing import NamedTuple

from patsel.cxx.facts import Ask, Translation, facts_of
from patsel.diagnostics import Note
from patsel.legality.matching import CheckContext, Fault, Matching
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Kind, Tree
from patsel.rules.walk import subtrees, walk
from patsel.semantics import pseudo
from patsel.terms import TRUE, Term, const, substitute

# LLVM selects these to a copy, with no rule. An old version may lack those that records describe.
_FROM_ANOTHER_BLOCK = "ISD::CopyFromReg"
_COPIES = ("ISD::AssertSext", "ISD::AssertZext", "ISD::AssertAlign", "ISD::FREEZE")


class _Claim(NamedTuple):
    entry: Entry
    leaf: Tree
    guard: Condition
    holds: Term

    def accepts(self, opcode: str) -> bool:
        asked = (
            fact for fact in facts_of(self.holds) if (fact.ask, fact.path) == (Ask.OPCODE, self.guard.path)
        )
        return substitute(self.holds, {fact.term: const(fact.detail == opcode, 1) for fact in asked}) is TRUE


class _Claims:
    def __init__(self, context: CheckContext) -> None:
        self.all = [claim for entry in context.rules.entries for claim in _claims_of(context, entry)]


def _claims_of(context: CheckContext, entry: Entry) -> Iterator[_Claim]:
    widened = (tree.operands[-2] for tree in subtrees(entry.result) if tree.op == "SUBREG_TO_REG")
    names = {name for tree in widened if tree.kind is Kind.VALUE for name in tree.names}
    for path, leaf in walk(entry.source) if names else ():
        if leaf.kind is Kind.VALUE and leaf.guards and not names.isdisjoint(leaf.names):
            for each in context.guards.conditions(entry):
                if each.path == path and each.kind == "guard" and isinstance(each.meaning, Translation):
                    holds = each.meaning.value
                    if any((fact.ask, fact.path) == (Ask.OPCODE, path) for fact in facts_of(holds)):
                        yield _Claim(entry, leaf, each, holds)


def faults(matching: Matching) -> Iterator[Fault]:
    context, root, result = matching.context, matching.entry.source, matching.entry.result
    operators = context.rules.operators
    for claim in context.shared(_Claims).all:
        name = claim.guard.name
        note = Note(f"`{name}` takes the upper bits for clear", claim.guard.span)
        if claim.entry == matching.written:
            described = {each.opcode for each in operators.values()}
            for opcode in filter(
                claim.accepts, (_FROM_ANOTHER_BLOCK, *filter(described.__contains__, _COPIES))
            ):
                message = f"widens a value with no code{{on}}, but `{name}` accepts {opcode}, which is a copy"
                yield Fault(opcode, message, matching.present, name, note=note)
        is_accepted = root.kind is Kind.NODE and claim.accepts(operators[root.op].opcode)
        if is_accepted and root.types[:1] == claim.leaf.types and not _clears(matching, result, name):
            message = (
                f"may leave the bits above its {root.types[0]} set{{on}}, but `{name}` accepts `{root.op}`"
            )
            own = sorted({*matching.entry.predicates} - {*claim.entry.predicates})
            unsure = f"{own[0]} may rule out the wider register" if own else ""
            if result.op == "EXTRACT_SUBREG" and result.operands[0].kind is Kind.INSTRUCTION:
                unsure = f"{result.operands[0].op} may give a value that fits"
            yield Fault(name, message, matching.present, name, note=note, why_undecided=unsure)


def _clears(matching: Matching, tree: Tree, guard: str) -> bool:
    """Whether the last write to the whole of this value's register is a real instruction's."""
    if tree.kind is Kind.VALUE:
        path = matching.path_of(tree)
        return path is not None and any(each.name == guard for each in matching.nodes[path].guards)
    if tree.kind is not Kind.INSTRUCTION or tree.op not in pseudo.INSTRUCTIONS:
        return True
    if not tree.operands or tree.op in ("SUBREG_TO_REG", "REG_SEQUENCE"):
        return tree.op != "IMPLICIT_DEF"
    whole = tree.operands[0]
    held = matching.context.rules.types.get(next(iter(whole.types), ""))
    if held and (held.kind != "int" or held.vector_length):  # A copy from another bank is a real move.
        return True
    return tree.op != "EXTRACT_SUBREG" and _clears(matching, whole, guard)
