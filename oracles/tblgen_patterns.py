"""Compares a rule set with the `// Src:` and `// Dst:` comments of `llvm-tblgen -gen-dag-isel`.

Both sides are normalized to the same text, with `?` for the name of an anonymous record. llvm-tblgen prints
intrinsics as numbers, so numbers and names are checked to correspond one to one.
"""

import functools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from patsel.rules.model import Kind

TYPE_NAMES = {"OtherVT": "Other", "untyped": "Untyped", "FlagVT": "Glue", "MetadataVT": "Metadata"}

HEAD = re.compile(r"(\(?)([^\s:(),<]+)((?::\{[^}]*\})*) ?")
TAIL = re.compile(r"((?:<<[^>]*>>)*)(?::\$(?!pred:)([^\s:(),]+))?(?::\$pred:\d+:\w+)*(?:, )?")
TABLE_LINE = re.compile(r"/\* *\d+\*/( *)(?:OPC_CheckPatternPredicate\w*,[^/]*// (.*))?")


class Row(NamedTuple):
    source: str
    result: str
    complexity: int
    predicates: tuple

    def __str__(self):
        return (
            f"{self.source} -> {self.result} [{self.complexity}] if {' && '.join(self.predicates) or 'true'}"
        )


@dataclass
class Comparison:
    """The differences between llvm-tblgen's entries and patsel's. Each list is empty if they agree."""

    expected: int
    found: int
    missing: list = field(default_factory=list)  # Rows that only llvm-tblgen has.
    extra: list = field(default_factory=list)  # Rows that only patsel has, each with its rule's name.
    reordered: list = field(default_factory=list)  # For each source shape, the first pair in another order.
    intrinsics: list = field(default_factory=list)  # Names and numbers that aren't one to one.

    @property
    def equal(self):
        return self.expected - len(self.missing)

    def differences(self):
        return [
            *(f"only llvm-tblgen: {row}" for row in self.missing),
            *(f"only patsel ({rule}): {row}" for row, rule in self.extra),
            *(f"in llvm-tblgen, {pair}" for pair in self.reordered),
            *(f"intrinsic {name} is numbered {number}" for name, number in self.intrinsics),
        ]


def compare(ruleset, tblgen_output):
    """Compares number, source, guards, types, complexity, result, predicates and order."""
    theirs, ours = list(read_rows(tblgen_output)), list(rows_of(ruleset))
    their_counts, our_counts = Counter(row for row, _ in theirs), Counter(row for row, _, _ in ours)
    comparison = Comparison(len(theirs), len(ours), missing=list((their_counts - our_counts).elements()))
    rule_names = {row: ruleset.rules[entry.rule].name for row, _, entry in ours}
    comparison.extra = [(row, rule_names[row]) for row in (our_counts - their_counts).elements()]

    # llvm-tblgen's table is a tree, which preserves order only among entries that can match the same DAG.
    shared = {row for row, count in their_counts.items() if our_counts[row] == count}
    shapes = {row: _shape(entry.source) for row, _, entry in ours if row in shared and our_counts[row] == 1}
    their_order = _rivals([row for row, _ in theirs], shapes)
    our_order = _rivals([row for row, _, _ in ours], shapes)
    for shape, rows in their_order.items():
        pairs = zip(rows, our_order[shape], strict=True)
        comparison.reordered += [
            f"{first} comes before {second}" for first, second in pairs if first != second
        ][:1]

    numbers = {row: found for row, found in theirs if their_counts[row] == 1}
    pairs = {
        pair
        for row, names, _ in ours
        if row in shared
        for pair in zip(names, numbers.get(row, ()), strict=False)
    }
    uses = Counter(part for pair in pairs for part in pair)
    comparison.intrinsics = sorted(pair for pair in pairs if uses[pair[0]] > 1 or uses[pair[1]] > 1)
    return comparison


def compare_imported(ruleset, tblgen_output):
    """Compares the sources and results in `-gen-global-isel`'s table with the entries of its rule set."""
    whole = replace(ruleset, entries=ruleset.entries + ruleset.repeats)
    lines = (
        line.partition("// ")[2].split("  =>  ") for line in tblgen_output.splitlines() if "  =>  " in line
    )
    theirs = Counter(
        Row(_read(source, 0, [])[0], _read(result, 0, None)[0], 0, ()) for source, result in lines
    )
    rows = [(row._replace(complexity=0, predicates=()), entry) for row, _, entry in rows_of(whole)]
    ours, names = (
        Counter(row for row, _ in rows),
        {row: ruleset.rules[entry.rule].name for row, entry in rows},
    )
    extra = [(row, names[row]) for row in (ours - theirs).elements()]
    return Comparison(theirs.total(), ours.total(), list((theirs - ours).elements()), extra)


def _shape(tree):
    """A source without its guards, names, classes and ComplexPatterns."""
    if tree.kind in (Kind.VALUE, Kind.COMPLEX, Kind.REGISTER):
        return _text("_", tree.types)
    return _text(tree.op or str(tree.value), tree.types, [_shape(operand) for operand in tree.operands])


def _rivals(rows, shapes):
    groups = defaultdict(list)
    for row in rows:
        if row in shapes:
            groups[shapes[row]].append(row)
    return groups


@functools.cache
def conjuncts(code):
    """The operands of the `&&`s at the top of a C++ expression, without spaces or outer parentheses."""
    code = "".join(code.split())
    depth, cuts, alternatives, wrapped = 0, [], False, code.startswith("(")
    for token in re.finditer(r"[()]|&&|\|\|", code):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            wrapped &= token.end() == len(code)
            alternatives |= token[0] == "||"
            cuts += [token.start()] * (token[0] == "&&")
    if wrapped:
        return conjuncts(code[1:-1])
    if cuts and not alternatives:
        return conjuncts(code[: cuts[0]]) | conjuncts(code[cuts[0] + 2 :])
    return frozenset({code} - {"true", ""})


def read_rows(output):
    """Yield each entry of llvm-tblgen's table in order, with the numbers of the intrinsics in its source."""
    condition, depth, source = "", 0, None
    for line in output.splitlines():
        if table_line := TABLE_LINE.match(line):
            # A predicate check applies until the table's indentation falls below its own.
            if len(table_line[1]) < depth:
                condition = ""
            if table_line[2]:
                condition, depth = table_line[2], len(table_line[1])
        elif (text := line.strip()).startswith("// Src: "):
            source = text.removeprefix("// Src: ").rsplit(" - Complexity = ", 1)
        elif text.startswith("// Dst: "):
            numbers = []
            trees = _read(source[0], 0, numbers)[0], _read(text.removeprefix("// Dst: "), 0, None)[0]
            yield Row(*trees, int(source[1]), tuple(sorted(conjuncts(condition)))), numbers


def _read(text, position, numbers):
    """Parse one tree, and return its text and end. `numbers` collects intrinsics; None for a result."""
    head = HEAD.match(text, position)
    op, types = "?" if "anonymous_" in head[2] else head[2], re.findall(r"\[([\w ]+)\]", head[3])
    position, operands = head.end(), []
    if head[1]:
        if op in ("intrinsic_wo_chain", "intrinsic_w_chain", "intrinsic_void"):
            number, position = _read(text, position, numbers)
            numbers.append(int(number.split(":")[0]))
        while text[position] != ")":
            operand, position = _read(text, position, numbers)
            operands.append(operand)
        position += 1
    tail = TAIL.match(text, position)
    if numbers is None:
        # llvm-tblgen leaves the type of a fragment's transform open; patsel takes its operand's if it fits.
        if types and len(choices := types[0].split()) > 1:
            own = re.search(r":(\w+)", operands[0])[1]
            types = [own if own in choices else choices[0]]
        op = "IMPLICIT_DEF" if op == "undef_tied_input" else op
        return _text("", types, name=tail[2]) if tail[2] else _text(op, types, operands), tail.end()
    guards = ["?" if "anonymous_" in name else name for name in re.findall(r"Predicate_([^>]+)>>", tail[1])]
    return _text(op, types, operands, guards, tail[2]), tail.end()


def _text(op, types, operands=(), guards=(), name=None):
    text = ":".join([op, *types]) + "".join(f"<{guard}>" for guard in guards) + (f"${name}" if name else "")
    return f"({text} {', '.join(operands)})" if operands else text


def rows_of(ruleset):
    """Yield a row for each of patsel's entries in order, with the intrinsics in its source and the entry."""
    for entry in ruleset.entries:
        intrinsics = []
        tests = frozenset().union(*(conjuncts(ruleset.predicates[name].code) for name in entry.predicates))
        source = _source(entry.source, ruleset, intrinsics)
        row = Row(source, _result(entry.result), entry.complexity, tuple(sorted(tests)))
        # llvm-tblgen repeats an entry for each root node of the ComplexPattern at its root.
        is_complex = entry.source.kind is Kind.COMPLEX
        for _ in ruleset.complex_patterns[entry.source.op].roots if is_complex else range(1):
            yield row, intrinsics, entry


def _name(name):
    return name if re.fullmatch(r"[\w.]+", name) else "?"


def _types(tree):
    return [TYPE_NAMES.get(name, name) for name in tree.types]


def _whole(operands):
    """Drop defaulted operands, and all but the first of a ComplexPattern's outputs that share one name."""
    return [
        each for each in operands if not each.default and not re.search(r"\.[1-9]\d*$", "".join(each.names))
    ]


def _source(tree, ruleset, intrinsics):
    op, operands = str(tree.value) if tree.kind is Kind.INT else _name(tree.op), _whole(tree.operands)
    if tree.kind is Kind.NODE and ruleset.operators[tree.op].opcode.startswith("int_"):
        chained = "SDNPHasChain" in ruleset.operators[tree.op].properties
        op = "intrinsic_void" if not tree.types else "intrinsic_w_chain" if chained else "intrinsic_wo_chain"
        intrinsics.append(tree.op)
    if tree.names and operands and operands[0].names == (f"{tree.names[0]}.0",):
        operands = []
    operands = [_source(operand, ruleset, intrinsics) for operand in operands]
    name = tree.names[0].removesuffix(".0") if tree.names else None
    return _text(op, _types(tree), operands, [_name(guard.name) for guard in tree.guards], name)


def _result(tree):
    if tree.kind is Kind.VALUE:
        return _text("", _types(tree), name=tree.names[0].removesuffix(".0"))
    op = str(tree.value) if tree.kind is Kind.INT else _name(tree.op)
    return _text(op, _types(tree), [_result(operand) for operand in _whole(tree.operands)])
