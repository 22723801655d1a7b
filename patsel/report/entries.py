"""The matcher's entries, as `patsel rules` lists them."""

import contextlib
import json

import msgspec

from patsel.rules.model import Entry, Kind, RuleSet
from patsel.rules.show import printer

_BATCH = 100  # So that the buffers stay small.


def _one_on_each_line(objects: list[dict[str, object]]) -> str:
    """As `json.dumps` of each, which is several times slower but escapes what isn't ASCII."""
    with contextlib.suppress(UnicodeEncodeError):
        text = msgspec.json.format(msgspec.json.encode(objects), indent=0)
        if text.isascii() and b"\x7f" not in text:
            # No string has an unescaped quote, so this is found only between the objects.
            return text.replace(b'}, {"name": ', b'},\n{"name": ')[1:-1].decode()
    return ",\n".join(map(json.dumps, objects))


def as_json(rules: RuleSet) -> str:
    plain, typed = printer(), printer(types=True)

    def listed(entry: Entry) -> dict[str, object]:
        rule = rules.rules[entry.rule]
        return {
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

    batches = (rules.entries[start : start + _BATCH] for start in range(0, len(rules.entries), _BATCH))
    lines = ",\n".join([_one_on_each_line([*map(listed, batch)]) for batch in batches])
    return f'{{"version": 1, "rules": [\n{lines}\n]}}\n'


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
