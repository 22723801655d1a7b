"""Edits to the C++ that selects instructions by hand. No proof reads it, so `--changed` can't pass them."""

import re
from collections.abc import Iterator, Set
from pathlib import Path

from tree_sitter import Node

from patsel.cache import digest
from patsel.cxx.definitions import Definition, words_in
from patsel.cxx.dependencies import first_edit
from patsel.cxx.syntax import parser
from patsel.diagnostics import Span
from patsel.files import DISK, Disk
from patsel.refine.verdict import Status, Verdict
from patsel.rules.fingerprint import roots
from patsel.rules.model import Rule, RuleSet
from patsel.rules.walk import subtrees
from patsel.verify.call_graph import call_graphs
from patsel.verify.report import UNJUDGED

_ENTRY_POINTS = (
    "Select",
    "PreprocessISelDAG",
    "PostprocessISelDAG",
    "SelectInlineAsmMemoryOperand",
    "select",
)
_MATCHERS = {"SelectCode", "selectImpl"}  # What TableGen generates from the rules.
_BUILDERS = {"getMachineNode", "SelectNodeTo", "BuildMI", "buildInstr"}
_AROUND, _DEFAULT = "", "default"


def edited_selection(rules: RuleSet, old_rules: RuleSet, earlier: Disk) -> list[Verdict]:
    """An `unknown` for each edited function of the selector's files whose use by hand no proof covers."""
    files = [Path(rules.selector), Path(rules.selector).with_suffix(".h")] if rules.selector else []
    sources = [{file: disk.read_if_there(file) for file in files} for disk in (DISK, earlier)]
    if sources[0] == sources[1]:
        return []
    now, then = call_graphs(*sources)
    reached = now.reach(_ENTRY_POINTS)
    if not first_edit(reached, then.reach(_ENTRY_POINTS)):
        return []
    judged = {*now.reach(words_in(" ".join(_snippets(rules))))}
    # A ComplexPattern may have an instruction built from fewer arguments than the selector's own code does.
    patterns = words_in(" ".join(each.function_name for each in rules.complex_patterns.values()))
    judged -= {each for each in now.reach(_ENTRY_POINTS, patterns) if _BUILDERS.intersection(each.words)}
    moved = _opcodes_with_new_rules(rules, old_rules)
    edited = [
        each
        for each in reached
        if each not in judged
        and not any(_selects_nothing_new(each, old, moved) for old in then.named(each.name))
    ]
    deleted = [each for name in _ENTRY_POINTS if not now.named(name) for each in then.named(name)]
    return [*map(_unknown, edited + deleted)]


def _opcodes_with_new_rules(rules: RuleSet, old: RuleSet) -> set[str]:
    known = {old.rules[entry.rule].id for entry in (*old.entries, *old.repeats)}
    opcodes = roots(rules, {index for index, rule in enumerate(rules.rules) if rule.id not in known})
    if rules.is_global_isel and rules.global_isel:
        nodes = (name for name, each in rules.operators.items() if each.opcode in opcodes)
        opcodes = {generic for node in nodes for generic in rules.global_isel.opcodes.get(node, ())}
    return opcodes


def _snippets(rules: RuleSet) -> Iterator[str]:
    entries = (*rules.entries, *rules.repeats)
    trees = [tree for entry in entries for tree in subtrees(entry.source, entry.result)]
    for name in {call.name for tree in trees for call in tree.guards}:
        yield f"{rules.guards[name].code} {rules.guards[name].immediate_code}"
    for name in {tree.op for tree in trees}:
        if name in rules.transforms:
            yield rules.transforms[name].code
        elif name in rules.complex_patterns:
            yield rules.complex_patterns[name].function_name
    yield from (each.code for each in rules.predicates.values())


def _selects_nothing_new(now: Definition, then: Definition, moved: Set[str]) -> bool:
    """Whether a function is as it was, or only leaves to the rules some of the opcodes in `moved`."""
    if not first_edit([now], [then]):
        return True
    ours, theirs = _cases(now), _cases(then)
    otherwise = {*theirs.get(_AROUND, ()), *theirs.get(_DEFAULT, ())}
    # A generic opcode may be written in any target's namespace.
    dropped = (re.sub(r"^case(\w+::(?=G_))?", "", label) for label in theirs.keys() - ours.keys())
    return bool(otherwise & _MATCHERS) and ours.items() <= theirs.items() and {*dropped} <= moved


def _cases(function: Definition) -> dict[str, list[str]]:
    """The words that run for each label of the function's first outermost `switch`, and those around it."""
    code = function.text.encode()
    bodies = (each.child_by_field_name("body") for each in parser().parse(code).root_node.named_children)
    statements = (each for body in bodies if body for each in body.named_children)
    switch = next((each for each in statements if each.type == "switch_statement"), None)
    if switch is None or switch.has_error:
        return {}
    block = switch.named_children[-1]
    if any(each.type != "case_statement" for each in block.named_children):
        return {}
    around = code[: block.start_byte] + code[block.end_byte :]
    found = {_AROUND: words_in(f"{around.decode()} {function.conditions}")}
    running: list[str] = []
    for case in reversed(block.named_children):
        colon = next(each for each in case.children if each.type == ":")
        own = words_in(code[colon.end_byte : case.end_byte].decode())
        running = own if _leaves(case) else own + running
        found["".join(words_in(code[case.start_byte : colon.start_byte].decode()))] = running
    return found


def _leaves(statement: Node) -> bool:
    """Whether it can't fall through to the next case."""
    if statement.type in ("case_statement", "compound_statement") and statement.named_children:
        return _leaves(statement.named_children[-1])
    return statement.type in ("break_statement", "return_statement")


def _unknown(function: Definition) -> Verdict:
    id, span = digest(function.qualified, *function.words)[:12], Span(function.file, function.line)
    reason = f"this C++ selects by hand, outside any rule, and was edited: {UNJUDGED}"
    return Verdict(Rule(id, function.name, span, (), "", ""), "other", Status.UNKNOWN, reason)
