"""Lints for dead code: literals and rules that can never match, and unused fragments."""

from collections.abc import Iterator

from patsel.diagnostics import Note
from patsel.lint.context import LintContext, Problem
from patsel.rules.model import Kind, RuleSet, Tree
from patsel.rules.walk import walk
from patsel.terms import mask, signed
from patsel.verify.finding import named


def literals(context: LintContext) -> Iterator[Problem]:
    rules, waiting = context.target.rules, {*context.indices}
    for entry in rules.entries:
        for literal, wanted in _unmatched(rules, entry.source) if entry.rule in waiting else ():
            waiting.remove(entry.rule)
            rule = rules.rules[entry.rule]
            message = f"{named(rule)} never matches the {literal.types[0]} literal {literal.value} in LLVM"
            note = Note(f"LLVM sign-extends a constant before it compares; write {wanted}")
            yield Problem(message, rule, [note])
            break
    for rule in context.rules:
        if "constant" in rule.unmatchable:
            yield Problem(f"{named(rule)} never matches: {rule.unmatchable}", rule)


def _unmatched(rules: RuleSet, source: Tree) -> Iterator[tuple[Tree, int]]:
    for _, tree in walk(source):
        for index, literal in [(None, tree)] * (tree is source) + [*enumerate(tree.operands)]:
            type = rules.types.get(literal.types[0]) if literal.kind is Kind.INT and literal.types else None
            if type is None or not 0 < type.bits < 64:
                continue
            wanted = signed(literal.value & mask(type.bits), type.bits)
            # LLVM compares the mask of an `and` or an `or` without sign-extending, unless just 1 bit is set.
            bare = tree.op in ("and", "or") and index == 1 and not tree.guards and not literal.guards
            if wanted != literal.value and not (bare and (literal.value & mask(32)).bit_count() != 1):
                yield literal, wanted


def unmatchable(context: LintContext) -> Iterator[Problem]:
    for rule in context.rules:
        if rule.unmatchable and "constant" not in rule.unmatchable:
            yield Problem(f"{named(rule)} never matches: {rule.unmatchable}", rule)


def fragments(context: LintContext) -> Iterator[Problem]:
    for name, span in context.unused_fragments():
        yield Problem(f"nothing uses {name}", span)
