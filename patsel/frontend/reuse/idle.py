"""Leaves out the includes that nothing uses. Every target includes the intrinsics of all the others.

One is left out only if it and every file before it are as at the commit, so it would define what it did
there, with no error. `were_idle` then checks that nothing spelled, asked for, listed or defined any of that.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import count

from patsel.frontend.reuse.snapshot import IdleInclude, Snapshot
from patsel.tablegen import Records
from patsel.tablegen.lexer import Included, Inputs, Lexer
from patsel.tablegen.outline import Outliner


def find_idle(records: Records, outliner: Outliner) -> list[IdleInclude]:
    """For records whose rules have been built. Only the outermost of nested includes is listed."""
    if records.messages:  # An include's `dump` would be lost.
        return []
    finder, found, end = _Finder(records, outliner), [], 0
    for included in sorted(outliner.lexer.included, key=lambda each: (each.tokens.start, -each.tokens.stop)):
        if included.tokens.start >= end and (idle := finder.as_idle(included)):
            found.append(idle)
            end = included.tokens.stop
    return found


def _watched(records: Records) -> set[str]:
    """The classes whose records matter even if no name of theirs is used."""
    session = records.session
    order_dependent = {name for name, cls in session.classes.items() if cls.queries_records}
    return session.listed | (session.listed_defs - {"Intrinsic"}) | order_dependent


class _Finder:
    def __init__(self, records: Records, outliner: Outliner) -> None:
        self._session, self._statements, self._watched = (
            records.session,
            outliner.statements,
            _watched(records),
        )
        self._paths = [*records.inputs]
        self._starts = [each.tokens.start for each in outliner.statements]
        self._last_spelled = dict(zip(outliner.lexer.tokens, count()))

    def as_idle(self, included: Included) -> IdleInclude | None:
        path, tokens, inputs = included
        first, end = (bisect_left(self._starts, each) for each in (tokens.start, tokens.stop))
        statements = self._statements[first:end]
        if not statements or path not in self._paths[inputs.start : inputs.stop]:  # It was read before.
            return None
        # It must be whole statements, and start and end outside any `let`.
        if self._starts[first] != tokens.start or self._starts[end : end + 1] != [tokens.stop]:
            return None
        if statements[0].head is not None or self._statements[end].head is not None:
            return None
        if any(each.keyword == "defset" for each in statements):  # The outline doesn't list what it declares.
            return None
        made = self._session.records[statements[0].records.start : statements[-1].records.stop]
        types = {record.shape.type for record in made} | {
            cls.body.type for each in statements for cls in each.instantiates
        }
        classes = {name for type in types for name in type.ancestors}
        names = [each.declared for each in statements if each.declared]
        names += (record.name for record in made if not record.anonymous)
        asked, after = self._session.asked, statements[-1].records.stop
        if not classes.isdisjoint(self._watched) or any(
            self._last_spelled.get(name, 0) >= tokens.stop or asked.get(name, -1) >= after for name in names
        ):
            return None
        return IdleInclude(path, (inputs.start, inputs.stop), (first, end), names, classes)


def skippable(snapshot: Snapshot, unchanged: int) -> list[IdleInclude]:
    """Those that lie within the first `unchanged` inputs."""
    return [
        each for each in (snapshot.outline.idle if snapshot.outline else ()) if each.inputs[1] <= unchanged
    ]


def inputs_of(snapshot: Snapshot, skipped: Sequence[IdleInclude]) -> dict[str, Inputs]:
    inputs = [*snapshot.inputs.items()]
    return {each.path: dict(inputs[slice(*each.inputs)]) for each in skipped}


def were_idle(skipped: Sequence[IdleInclude], records: Records, lexer: Lexer) -> bool:
    """For records whose rules have been built without these includes."""
    names, watched, session = (
        {name for each in skipped for name in each.names},
        _watched(records),
        records.session,
    )
    return (
        not lexer.skipped
        and all(map(names.isdisjoint, (lexer.tokens[lexer.last_skip :], session.asked, session.by_name)))
        and all(each.classes.isdisjoint(watched) for each in skipped)
    )


def with_intrinsics(
    own: Sequence[str], snapshot: Snapshot, skipped: Sequence[IdleInclude]
) -> tuple[str, ...]:
    """The names of all intrinsics. Up to the last skipped one, they are the commit's."""
    known, names = snapshot.rules.intrinsics, {name for each in skipped for name in each.names}
    end = max((number + 1 for number, name in enumerate(known) if name in names), default=0)
    return tuple(dict.fromkeys((*known[:end], *own)))
