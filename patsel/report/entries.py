"""The matcher's entries, as `patsel rules` lists them."""

import json

from patsel.rules.model import Kind, RuleSet
from patsel.rules.show import show


def as_json(rules: RuleSet) -> str:
    lines = []
    for entry in rules.entries:
        rule = rules.rules[entry.rule]
        listed = {
            "name": rule.name,
            "file": rule.span.file,
            "line": rule.span.line,
            "source": show(entry.source),
            "result": show(entry.result),
            "opcode": entry.result.op if entry.result.kind is Kind.INSTRUCTION else None,
            "complexity": entry.complexity,
            "id": rule.id,
            "predicates": entry.predicates,
            "typed_source": show(entry.source, types=True),
            "typed_result": show(entry.result, types=True),
        }
        lines.append(json.dumps(listed))
    return '{"version": 1, "rules": [\n' + ",\n".join(lines) + "\n]}\n"


def as_text(rules: RuleSet) -> str:
    lines = []
    for entry in rules.entries:
        rule = rules.rules[entry.rule]
        needs = f", if {' and '.join(entry.predicates)}" if entry.predicates else ""
        lines += [
            f"{rule.span.file}:{rule.span.line}: {rule.name}, complexity {entry.complexity}{needs}",
            f"     {show(entry.source, types=True)}",
            f"  => {show(entry.result)}",
        ]
    return "\n".join([*lines, f"{len(rules.entries)} entries from {len(rules.rules)} rules\n"])
