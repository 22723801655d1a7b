"""Picks the `GICombineRule` and `GINodeEquiv` records that a unit answers for, and reads them."""

from collections import Counter
from operator import attrgetter
from pathlib import PurePath

from patsel.cache import digest
from patsel.frontend.mir.combines import read_combine
from patsel.frontend.mir.equivalences import read_equivalence
from patsel.frontend.records import fields
from patsel.frontend.records.names import title
from patsel.rules.model import MirRule, Rule, RuleSet
from patsel.tablegen import Record, Records

_GENERIC_DIRECTORY = ("llvm", "Target", "GlobalISel")


def read_mir_rules(records: Records, rules: RuleSet) -> list[MirRule]:
    """The unit's own records, and those of LLVM's generic ones that it uses.

    Every file that includes Target.td has the generic equivalences, but only a back end with an
    instruction selector in C++ uses them. Only a combiner uses a generic combine.
    """
    used = _used_combines(records)
    if rules.global_isel and rules.global_isel.selector:
        used.update(records.derived("GINodeEquiv"))
    every = {*records.derived("GICombineRule"), *records.derived("GINodeEquiv")}
    occurrences: Counter[str] = Counter()
    found = []
    for record in sorted(every, key=attrgetter("index")):
        if record in used or not _is_generic(record):
            is_combine = record.is_a("GICombineRule")
            body, source, result, content = (
                read_combine(record) if is_combine else read_equivalence(record, records, rules)
            )
            occurrences[content] += 1
            id = digest(content, str(occurrences[content]))[:12]
            rule = Rule(id, title(record), record.span, record.instantiated_at, source, result)
            found.append(MirRule(rule, body))
    return found


def _is_generic(record: Record) -> bool:
    spans = (record.span, *record.instantiated_at)
    return all(PurePath(span.file).parts[-4:-1] == _GENERIC_DIRECTORY for span in spans)


def _used_combines(records: Records) -> set[Record]:
    reached = dict.fromkeys(records.derived("GICombiner"))
    waiting = list(reached)
    for group in waiting:
        new = [each for each in fields.records(group, "Rules") if each not in reached]
        waiting += new
        reached |= dict.fromkeys(new)
    return set(reached)
