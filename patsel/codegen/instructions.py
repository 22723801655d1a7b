"""The tables of a generated matcher's instructions, with names for the rows that many of them share."""

from collections.abc import Iterable

from patsel.codegen.text import Identifiers, hashed
from patsel.matcher import Matcher
from patsel.matcher.runtime.tables import InstructionInfo


class InstructionTables:
    def __init__(self, matcher: Matcher, names: Iterable[str]) -> None:
        self.layouts = {"COPY": InstructionInfo(1)}
        self.layouts |= {name: matcher.tables.layouts[name] for name in sorted(names)}
        sources, ranges = Identifiers("sources_"), Identifiers("constants_")
        for listed in sorted({each.sources for each in self.layouts.values() if each.sources}):
            sources.of(listed, hashed(" ".join(str(each.bits) for each in listed), listed))
            for each in listed:
                ranges.of(each.constants, hashed(str(each.bits), each.constants))
        self.sources = {name: listed for listed, name in sources.given.items()}
        self.ranges = {name: listed for listed, name in ranges.given.items()}
        self.names = sources.given | ranges.given
