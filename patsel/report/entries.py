"""The matcher's entries, as `patsel rules` lists them."""

import contextlib
import json

import msgspec

from patsel.rules.model import Kind, RuleSet
from patsel.rules.show import printer


def _one_line(value: object) -> str:
    """As `json.dumps`, which is several times slower but escapes what isn't ASCII."""
    with contextlib.suppress(UnicodeEncodeError):
        if (
            line := msgspec.json.format(msgspec.json.encode(value), indent=0)
        ).isascii() and b"\x7f" not in line:
            return line.decode()
    return json.dumps(value)


def as_json(rules: RuleSet) -> str:
    lines, plain, typed = [], printer(), printer(types=True)
    for entry in rules.entries:
        rule = rules.rules[entry.rule]
        listed = {
            "name": rule.name,
            "file": rule.span.file,
            "line": rule.span.line,
            "source": plain(entry.source),
            "result": plain(entry.result),
            "opcode": entry.result.op if entry.result.kind is Kind.INSTRUCTION else None,
            "complexity": entry.complexity,
            "id": rule.id,
            "predicates": entry.predicates,
            "typed_source": typed(entry.source),
            "typed_result": typed(entry.result),
        }
        lines.append(_one_line(listed))
    return '{"version": 1, "rules": [\n' + ",\n".join(lines) + "\n]}\n"


def as_text(rules: RuleSet) -> str:
    lines, plain, typed = [], printer(), printer(types=True)
    for entry in rules.entries:
        rule = rules.rules[entry.rule]
        needs = f", if {' and '.join(entry.predicates)}" if entry.predicates else ""
        lines += [
            f"{rule.span.file}:{rule.span.line}: {rule.name}, complexity {entry.complexity}{needs}",
            f"     {typed(entry.source)}",
            f"  => {plain(entry.result)}",
        ]
    return "\n".join([*lines, f"{len(rules.entries)} entries from {len(rules.rules)} rules\n"])
