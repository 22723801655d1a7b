"""What `select --explain` prints."""

from collections.abc import Iterator, Sequence
from typing import Any

from patsel.matcher.explanation import Explanation, Remark
from patsel.rules.model import Rule


def _named(rule: Rule) -> str:
    place = f"{rule.span.file}:{rule.span.line}"
    chain = f", from line {rule.instantiated_at[-1].line}" if rule.instantiated_at else ""
    return f"{place}{chain}" if place.endswith(rule.name) else f"{rule.name} ({place}{chain})"


def _lines(found: Explanation) -> Iterator[str]:
    yield f"`{found.node}`, {found.shape}{'' if found.winner else f': {found.outcome}'}"
    if found.winner:
        yield f"  picked {_named(found.winner)}: {found.outcome}"
        yield f"    {found.winner.source} => {found.winner.result}"
    if found.runner_up:
        yield f"  next {_named(found.runner_up.rule)}: {found.runner_up.why}"
    for rule, why in found.misses:
        yield f"  missed {_named(rule)}: {why}"
        yield f"    {rule.source} => {rule.result}"


def as_text(explanations: Sequence[Explanation]) -> str:
    return "".join("\n".join(_lines(each)) + "\n\n" for each in explanations).removesuffix("\n")


def as_json(explanations: Sequence[Explanation]) -> list[dict[str, Any]]:
    def rule(rule: Rule) -> dict[str, Any]:
        return {"rule": rule.name, "file": rule.span.file, "line": rule.span.line}

    def remark(each: Remark) -> dict[str, Any]:
        return rule(each.rule) | {"why": each.why}

    return [
        {
            "node": each.node,
            "outcome": each.outcome,
            "picked": each.winner and rule(each.winner),
            "next": each.runner_up and remark(each.runner_up),
            "misses": [*map(remark, each.misses)],
        }
        for each in explanations
    ]
