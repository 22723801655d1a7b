"""Runs a ComplexPattern's function on every DAG that it can tell apart, smallest first."""

import heapq
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from patsel.cxx.call_memo import CallMemo
from patsel.cxx.definitions import Definition
from patsel.cxx.environment import SnippetContext
from patsel.cxx.facts import Site
from patsel.cxx.questions import QuestionLog
from patsel.cxx.run import Excluded, Run, Stopped
from patsel.cxx.shapes import NodeShape
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import SDValue, Untranslatable
from patsel.rules.model import ComplexPattern, Tree
from patsel.semantics.forms.assemble import Assembler
from patsel.semantics.forms.calls import PatternCall
from patsel.semantics.forms.draft import Accepted
from patsel.semantics.forms.feasibility import Feasibility
from patsel.semantics.forms.model import MAX_STEPS, OTHER_USER, Exploration, Stop
from patsel.semantics.forms.open_dag import SHARED, Impossible, OpenDag, Trail, User
from patsel.semantics.forms.signatures import Signatures
from patsel.terms import TRUE, all_of

_EXHAUSTIVE_SHARE = 0.75
_DIVE = 5
_DAGS_OF_A_STOP = 64
_KEPT_CALLS = 10_000  # Patterns share helpers, so a search starts with the earlier calls, up to this many.
_UNDEFINED = "has undefined behaviour on a path that returns false"

_Stops: TypeAlias = dict[tuple[Site, str], Stop]


class _Start(NamedTuple):
    """The answers with which a run begins."""

    size: int
    scramble: int  # Orders the DAGs of one size, so that those of an unfinished size are a fair sample.
    text: str
    trail: Trail

    @staticmethod
    def of(size: int, trail: Trail) -> "_Start":
        return _Start(size, zlib.crc32((text := repr(trail)).encode()), text, trail)


def _search(
    attempt: Callable[[_Start], list[_Start]], spent: Callable[[], float], largest: int | None
) -> int | None:
    """Tries DAGs by size, then samples larger ones. Returns `Exploration.bound`."""
    waiting, size, runs = [_Start.of(0, ())], 0, 0
    while waiting and spent() < _EXHAUSTIVE_SHARE and (largest is None or waiting[0].size <= largest):
        if waiting[0].size > size and largest is None:
            size = waiting[0].size
            # A sample of a size that can't be finished finds less than dives do.
            if spent() / runs * sum(each.size == size for each in waiting) > 1:
                break
        runs += 1
        for other in attempt(heapq.heappop(waiting)):
            heapq.heappush(waiting, other)
    while waiting and spent() < 1 and largest is None:
        start = heapq.heappop(waiting)
        for depth in range(_DIVE):
            if not (others := sorted(attempt(start), key=lambda each: each.scramble)):
                break
            if depth % 2 == 0:  # Few large DAGs share a value, and code that follows sharing errs most.
                others.sort(key=lambda each: each.trail[-1] != SHARED)
            start, *rest = others
            for other in rest:
                heapq.heappush(waiting, other)
        else:
            heapq.heappush(waiting, start)
    return waiting[0].size - 1 if waiting else None


class Explorer:
    def __init__(self, context: SnippetContext, signatures: Signatures, assembler: Assembler) -> None:
        self._context = context
        self._signatures = signatures
        self._assembler = assembler
        self.feasibility = Feasibility()
        self._log = QuestionLog()
        self._calls = CallMemo(self._log)

    def explore(
        self,
        pattern: ComplexPattern,
        types: Sequence[str],
        users: Collection[User],
        largest: int | None = None,
        seen: Tree | None = None,
        steps: int = MAX_STEPS,
    ) -> Exploration:
        """Tries the DAGs of these types up to the size `largest`, or only the one that a form has `seen`."""
        root = sum({1 << self._signatures.numbers[name] for name in types})
        name = pattern.function_name
        if not root:
            return Exploration(Site(pattern.span.file, pattern.span.line, name))
        try:
            call = PatternCall(Run(self._context), pattern, OTHER_USER not in users)
        except Untranslatable as error:
            site = Site(pattern.span.file, pattern.span.line, name)
            dag = OpenDag(self._signatures, root, (), self.feasibility.roughly)
            return Exploration(
                site, stops=(Stop(site, str(error), False, *self._assembler.shape(dag)()),), unread=(name,)
            )
        if self._calls.size > _KEPT_CALLS:
            self._calls = CallMemo(self._log)
        found, known = _Findings(), self._signatures.known_operands.get(pattern.function)

        def attempt(start: _Start) -> list[_Start]:
            dag = OpenDag(self._signatures, root, start.trail, self.feasibility.roughly, users, known)
            if seen:
                dag.fix(seen)
            self._run(dag, call, start.size, found)
            dag.close()
            return [_Start.of(start.size + more, trail) for more, trail in dag.others]

        bound = _search(attempt, lambda: found.steps / steps, largest)
        return Exploration(
            call.site,
            self._assembler.forms(found.accepted, self.feasibility.roughly, bound is None, types),
            tuple(found.stops.values()),
            tuple(sorted(found.assumptions)),
            bound,
            tuple(sorted(found.unread)),
            tuple(found.unreached()),
            tuple(sorted({each.name for each in found.entered})),
            tuple(found.excluded.values()),
            tuple(found.undefined),
            tuple(found.untaken()),
        )

    def _run(self, dag: OpenDag, call: PatternCall, cost: int, found: "_Findings") -> None:
        self._log.start(dag)
        run, site = Run(self._context, self._log, self._calls), call.site
        try:
            if (outputs := call.outputs(run, SDValue((), NodeShape(dag=self._log)))) is not None:
                found.accepted.append(self._assembler.accept(dag, run, outputs, cost + dag.cost))
            elif run.defined is not TRUE and dag.is_satisfiable((*dag.decided, ~run.defined)):
                # The compiled code may accept these values, with any outputs.
                where = all_of((*dag.decided, ~run.defined, *dag.amounts_fit()))
                found.undefined.append(Stop(site, _UNDEFINED, True, *self._assembler.shape(dag)(), where))
        except Impossible:
            found.steps += run.steps
            return
        except (Stopped, Untranslatable, RecursionError) as error:
            why = "the C++ nests too deeply" if isinstance(error, RecursionError) else str(error)
            stop = error if isinstance(error, Stopped) else Stopped(why, site, False, [*run.entered])
            stop.__traceback__ = None  # It leads back to this frame, and would keep the whole run alive.
            try:
                shape = self._assembler.shape(dag)
            except Impossible:
                return
            if isinstance(stop, Excluded):
                run.assumptions.add(str(stop))
            stops = found.excluded if isinstance(stop, Excluded) else found.stops
            if _wants(stops, place := stop.site if stop.site.file else site, str(stop)):
                _add_stop(stops, Stop(place, str(stop), stop.crashes, *shape()))
            found.unread.update(() if stop.crashes else (site.text, *(each.name for each in stop.stack)))
        found.steps += run.steps
        found.assumptions |= run.assumptions | dag.assumptions
        found.unread |= run.unread
        found.executed |= run.executed
        found.entered |= run.entered


def _wants(stops: _Stops, site: Site, reason: str) -> bool:
    return (first := stops.get((site, reason))) is None or len(first.seen) < _DAGS_OF_A_STOP


def _add_stop(stops: _Stops, stop: Stop) -> None:
    first = stops.setdefault((stop.site, stop.reason), stop)
    if first is not stop:
        stops[stop.site, stop.reason] = replace(first, seen=first.seen + stop.seen)


class _Findings:
    def __init__(self) -> None:
        self.steps = 0
        self.accepted: list[Accepted] = []
        self.stops: _Stops = {}
        self.excluded: _Stops = {}
        self.undefined: list[Stop] = []
        self.assumptions: set[str] = set()
        self.unread: set[str] = set()
        self.executed: set[object] = set()
        self.entered: dict[Definition, Syntax] = {}

    def unreached(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        for definition, body in self.entered.items():
            yield from ((definition.name, each.words) for each in self._skipped(body) if definition.file)

    def untaken(self) -> Iterator[tuple[str, str]]:
        for definition, body in self.entered.items():
            waiting = [body] if definition.file else []
            for node in waiting:
                waiting += node.children
                is_tested = node.kind == "if_statement" and node in self.executed
                if is_tested and node["consequence"] not in self.executed:
                    yield definition.name, node["condition"].text + node["consequence"].text

    def _skipped(self, node: Syntax) -> Iterator[Syntax]:
        if node.words[:1] in (("assert",), ("LLVM_DEBUG",)):
            return
        optional = [each for each in node.children if each.kind.endswith(("_statement", "declaration"))]
        if node.kind in ("condition_clause", "switch_statement"):  # Only a switch's cases are executed.
            optional = []
        elif node.kind == "conditional_expression":
            optional = [node["consequence"], node["alternative"]]
        elif node.kind == "binary_expression" and node["operator"].text in ("&&", "||"):
            optional = [node["right"]]
        for child in node.children:
            is_skipped = child in optional and child.kind not in ("case_statement", "parameter_declaration")
            yield from [child] if is_skipped and child not in self.executed else self._skipped(child)
