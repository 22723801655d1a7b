"""Groups the verdicts and findings that probably have one cause. A wrong guess changes no verdict."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias, TypeVar

from patsel.diagnostics import Span
from patsel.refine.verdict import Verdict
from patsel.rules.model import Rule
from patsel.verify.finding import Finding

Groups: TypeAlias = list[list[Verdict]]
_Item = TypeVar("_Item")

_PLACES = 6  # The most other places that a group lists.
_OPERATOR = re.compile(r"\((\w+)")
# Nodes that only pack, convert or modify a value. They are seldom what a rule is about.
_PLUMBING = re.compile(r"build_vector|bitconvert|extractelt|fneg|fabs|fpround|trunc|srl|\w*clamp")
_SPELLINGS = {"add", "ptradd", "or", "sub", "zext", "extractelt"}  # These vary among the forms of one fault.
_COPIES = re.compile(r"COPY\w+|REG_SEQUENCE|\w+_SUBREG|\w+_MOV_\w+")
# The parts of a name that tell apart the types and the encodings of one operation.
_VARIANT = re.compile(r"_(t|fake)16|\d+|\$\w+")


def by_line(verdicts: Iterable[Verdict]) -> Groups:
    return _connected(verdicts, lambda verdict: [(_line(verdict), verdict.status)])


def by_reason(verdicts: Iterable[Verdict]) -> Groups:
    return _connected(verdicts, lambda verdict: [(verdict.status, verdict.missing or verdict.reason)])


def of_rules(refuted: Iterable[Verdict]) -> Groups:
    return _connected(refuted, _rule_clues)


def of_forms(refuted: Iterable[Verdict]) -> Groups:
    return _connected(refuted, _form_clues)


def of_findings(findings: Iterable[Finding]) -> list[list[Finding]]:
    return _connected(findings, _finding_clues)


def other_verdicts(group: Sequence[Verdict]) -> str:
    if len(group) > 1 and all(each.branches for each in group):  # Forms, whose lines are only the best guess.
        patterns = dict.fromkeys(f"`{each.rule.name.partition(', ')[0]}`" for each in group[1:])
        return f"and {len(group) - 1} more with this cause, in {_some([*patterns])}"
    return _others([(each.rule.span, each.rule) for each in group])


def other_findings(group: Sequence[Finding]) -> str:
    return _others([(each.span, each.rule) for each in group])


def _others(group: Sequence[tuple[Span, Rule | None]]) -> str:
    """Says where the members after the first are, with their names if they have any. Empty if it is alone."""
    (first, _), *rest = group
    places: dict[tuple[str, int], str] = {}
    for span, rule in rest:
        name = rule.name.partition(", ")[0] if rule else ""
        is_named = name and not name.endswith(f":{span.line}")
        file = "" if span.file == first.file else f"{os.path.basename(span.file)}:"
        places.setdefault((file, span.line), f" (`{name}`)" if is_named else "")
    if {*places} <= {("", first.line)}:
        return f"and {len(rest)} more from this line" * bool(rest)
    listed = [f"{file}{line}{name}" for (file, line), name in sorted(places.items())]
    return f"and {len(rest)} more with this cause, from line{'s' * (len(listed) > 1)} {_some(listed)}"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_PLACES]) + f" and {len(names) - _PLACES} more" * (len(names) > _PLACES)


def _connected(items: Iterable[_Item], clues: Callable[[_Item], Iterable[Hashable]]) -> list[list[_Item]]:
    """Two items that share a clue are in one group. Groups and their members keep their order."""
    listed = [*items]
    parents, first_with = [*range(len(listed))], dict[Hashable, int]()

    def root(number: int) -> int:
        while parents[number] != number:
            number = parents[number]
        return number

    for number, item in enumerate(listed):
        for clue in clues(item):
            earlier, later = sorted([root(first_with.setdefault(clue, number)), root(number)])
            parents[later] = earlier
    groups = defaultdict(list)
    for number, item in enumerate(listed):
        groups[root(number)].append(item)
    return [*groups.values()]


def _line(verdict: Verdict) -> tuple[str, int]:
    return verdict.rule.span.file, verdict.rule.span.line


def _plain(text: str) -> str:
    return _VARIANT.sub("", text)


def _rule_clues(verdict: Verdict) -> Iterator[Hashable]:
    """Rules of one file that fail in the same way, and that are written, built or mended alike."""
    rule, hint = verdict.rule, verdict.hint.partition(": ")[0]
    failure = rule.span.file, verdict.selector, _plain(verdict.reason)
    operation = _operation(rule.source)
    made = [name for name in _OPERATOR.findall(rule.result) if not _COPIES.fullmatch(name)][:1]
    yield failure, rule.span.line
    if verdict.kind in ("combine", "equivalence"):
        # These name no instruction. A combine that fails only with a flag set has inherited it.
        if verdict.kind == "combine" and verdict.counterexample and verdict.counterexample.state:
            yield failure, "flags"
        return
    yield failure, "family", operation, *("_".join(name.split("_")[:2]) for name in made)
    if made and len(_OPERATOR.findall(rule.source)) > 1:
        yield failure, "shape", _plain(made[0]), _plain(_OPERATOR.sub("(", rule.source))
    if hint.startswith("holds with") and "`(" in hint:
        yield failure, "transform", _plain(hint)
    elif hint.startswith("holds when"):
        yield failure, "guard", operation, *hint.split()[-2:]


def _operation(source: str) -> str:
    """The innermost node that computes something, or else the root."""
    names: Sequence[str] = _OPERATOR.findall(source) or [source]
    # By LLVM's custom, a ComplexPattern's name has no underscore and starts with a capital.
    nodes = [name for name in names if not re.fullmatch(r"(?!AMDGPU|SI)[A-Z][A-Za-z0-9]+", name)]
    return _plain(next((name for name in reversed(nodes) if not _PLUMBING.fullmatch(name)), names[0]))


def _form_clues(verdict: Verdict) -> Iterator[Hashable]:
    """Forms that are blamed on one line, or that fail alike on the same nodes in code that they share."""
    pattern, _, shape = verdict.rule.name.partition(", ")
    failure = verdict.selector, verdict.reason, frozenset(_OPERATOR.findall(shape)) - _SPELLINGS
    yield _line(verdict)
    yield failure, pattern
    yield from ((failure, file, line) for file, line, _ in verdict.branches)


def _finding_clues(finding: Finding) -> Iterator[Hashable]:
    kind, span = (finding.lint, finding.level, finding.known, finding.undecided), finding.span
    if finding.lint != "missing-instruction":
        yield kind, finding.reason or (span.file, span.line)
        return
    # One wrong predicate enables the rules of a file, and one wrong feature those of a processor.
    processors = finding.causes[0].processors if finding.causes else ()
    yield kind, span.file, finding.reason
    yield kind, processors, span.file * (len(processors) != 1)
