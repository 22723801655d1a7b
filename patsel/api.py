"""The public calls.

>>> patterns = load("my-rules.td")
>>> report = patterns.verify()
>>> code = patterns.select("dag.json").code
>>> patterns.generate("cpp", "out")

Each stage is imported when it is first used, so that a command pays only for those that it runs.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar, cast

from patsel import files
from patsel.cache import Cache
from patsel.dag.builder import DagBuilder, Value
from patsel.dag.code import Code
from patsel.dag.evaluation import Argument, Bits, Evaluation
from patsel.dag.inputs import Expression, Input
from patsel.dag.model import Dag
from patsel.diagnostics import InputError, InternalError, PatselError, WorkerError, render
from patsel.files import LIBRARY
from patsel.frontend.load import Search, load_fragments, load_records, load_rules
from patsel.gen_driver import Generated, generate_matcher
from patsel.proof_gate import DEFAULT_TIMEOUT, Checks, Progress, ProofGate, Refused
from patsel.refine.verdict import Change, Counterexample, Status, Verdict
from patsel.report import display
from patsel.rules.model import Entry, Rule, RuleSet
from patsel.select_driver import SelectDriver, Selected
from patsel.verify.finding import Finding
from patsel.verify.report import Interrupted, Report

if TYPE_CHECKING:
    from networkx import DiGraph, MultiDiGraph

    from patsel.dag.assembly import Assembly
    from patsel.dag.expr.fragments import Fragment
    from patsel.dag.expr.read import ExpressionScope
    from patsel.dag.ir.read import IrFile
    from patsel.dag.machine_ir import MachineFunction
    from patsel.frontend.earlier import Versions
    from patsel.matcher import Matcher
    from patsel.matcher.explanation import Explanation
    from patsel.report.decisions import DecisionTree
    from patsel.reproduce.driver import Reproducer
    from patsel.scope import Scope
    from patsel.verify.baseline import Baseline

__all__ = [
    "DEFAULT_TIMEOUT",
    "LIBRARY",
    "Bits",
    "Change",
    "Checks",
    "Code",
    "Counterexample",
    "Dag",
    "DagBuilder",
    "Entry",
    "Evaluation",
    "Expression",
    "Finding",
    "Generated",
    "Input",
    "InputError",
    "InternalError",
    "Interrupted",
    "PatselError",
    "Patterns",
    "Progress",
    "Refused",
    "Report",
    "Rule",
    "Selected",
    "Status",
    "Value",
    "Verdict",
    "WorkerError",
    "code_from_networkx",
    "dag_to_json",
    "format_report",
    "load",
    "loads",
    "records",
    "to_networkx",
]

PathLike: TypeAlias = str | os.PathLike[str]
DagSource: TypeAlias = PathLike | bytes | Mapping[str, Any] | Expression | Dag | Input
_Item = TypeVar("_Item", bound=PathLike)

display.install()


def _listed(given: Collection[_Item] | _Item) -> list[_Item]:
    """A lone name or path stands for a list of one, and not for its letters."""
    return [cast("_Item", given)] if isinstance(given, str | os.PathLike) else [*given]


def _search(
    path: Path,
    include_dirs: Sequence[PathLike],
    defines: Sequence[str],
    meanings: Sequence[PathLike],
    text: bytes | None = None,
) -> Search:
    described = [*map(Path, _listed(meanings))]
    if files.STDIN in described:
        raise InputError("--meanings needs a file, not standard input")
    files.reopen([path, *described])
    return {
        "meanings": described,
        "include_dirs": [*map(Path, _listed(include_dirs))],
        "defines": _listed(defines),
        "library": [LIBRARY, LIBRARY / "prelude"],
        "stdin": files.read(path) if path == files.STDIN and text is None else text,
    }


def _named_bytes(path: PathLike) -> tuple[bytes, str]:
    return files.read(Path(path)), "<stdin>" if Path(path) == files.STDIN else str(path)


def load(
    *paths: PathLike,
    include_dirs: Sequence[PathLike] = (),
    defines: Sequence[str] = (),
    cache: bool = True,
    meanings: Sequence[PathLike] = (),
    for_selection: bool = False,
    changed: str | None = None,
) -> Patterns:
    """Read `.td` files or directories, each as a unit of its own. With no path, read the library.

    The files in `meanings` are read after each path, and have more `Meaning<>` records.
    `select`, `explain` and `generate` read LLVM's back end again, with stand-ins for its C++. With
    `for_selection` that is the first reading, which saves time if nothing else is called.
    `changed` is the git ref that `verify` or `lint` will be given. It saves typing the unedited rules again.
    """
    searches = {
        path: _search(path, include_dirs, defines, meanings)
        for path in dict.fromkeys(map(Path, paths or [LIBRARY]))
    }
    return _patterns(searches, cache, ", ".join(map(str, paths)), for_selection, changed)


def loads(
    text: str,
    *,
    include_dirs: Sequence[PathLike] = (),
    defines: Sequence[str] = (),
    cache: bool = True,
    meanings: Sequence[PathLike] = (),
) -> Patterns:
    """Read rules from a string, as `load` does from a file. Messages call it `<stdin>`."""
    search = _search(files.STDIN, include_dirs, defines, meanings, files.encode(text))
    return _patterns({files.STDIN: search}, cache, "this text")


def _patterns(
    searches: Mapping[Path, Search],
    cache: bool,
    name: str,
    for_selection: bool = False,
    changed: str | None = None,
) -> Patterns:
    patterns = Patterns(searches, Cache.default() if cache else Cache(None), changed)
    units = (patterns._selected_units if for_selection else patterns._units).values()
    if not any(unit.rules or unit.mir_rules for unit in units):
        raise InputError(f"there are no rules in {name}")
    return patterns


def records(
    path: PathLike,
    *,
    include_dirs: Sequence[PathLike] = (),
    defines: Sequence[str] = (),
    of_class: str | None = None,
    meanings: Sequence[PathLike] = (),
) -> tuple[dict[str, Any], list[str]]:
    """A file's records, as `llvm-tblgen --dump-json` gives them; and its warnings and `dump` output."""
    from patsel.tablegen import dump_json

    loaded = load_records(Path(path), **_search(Path(path), include_dirs, defines, meanings))
    if of_class is not None and not loaded.has_class(of_class):
        raise InputError(f"there is no class `{of_class}` in {path}")
    return dump_json(loaded, of_class), loaded.messages


def format_report(report: Report, format: str = "text", verbose: bool = False) -> str:
    """What `patsel verify` prints, as "text", "json", "sarif", "junit" or "html". `verbose` is its `-v`."""
    from patsel.report import formats

    write = formats.writer(formats.VERIFY, format)
    return write(report, verbose) if format == "text" else write(report)


def dag_to_json(dag: Dag) -> str:
    """The JSON that `read_dag` reads back."""
    from patsel.dag.write import json_text

    return json_text(dag)


def to_networkx(subject: Dag | Selected) -> MultiDiGraph[Any]:
    """The graph of a DAG's nodes, or of the selected instructions."""
    from patsel.dag.graphs import code_to_graph, dag_to_graph

    return dag_to_graph(subject) if isinstance(subject, Dag) else code_to_graph(subject.dag, subject.code)


def code_from_networkx(graph: DiGraph[Any]) -> Code:
    """The code for a graph of instructions, such as `to_networkx` gives."""
    from patsel.dag.graphs import graph_to_code

    return graph_to_code(graph)


def _merged(units: Mapping[Path, RuleSet]) -> RuleSet:
    from patsel.rules.merge import merge

    if not any(unit.rules for unit in units.values()):
        raise InputError(
            "there are no selection patterns here; only `verify` reads combines and equivalences"
        )
    return merge([*units.values()])


class Patterns:
    """Typed rules, ready to be proved, run or generated."""

    def __init__(self, searches: Mapping[Path, Search], cache: Cache, changed: str | None = None) -> None:
        self._searches = searches
        self._cache = cache
        self._unit = functools.cache(functools.partial(self._load, changed))
        self.messages: list[str] = []

    def _load(self, changed: str | None, path: Path) -> RuleSet:
        if changed is None:
            return load_rules(path, cache=self._cache, **self._searches[path])
        return self._versions.current(path, changed)

    @functools.cached_property
    def _versions(self) -> Versions:
        from patsel.frontend.earlier import Versions

        return Versions(self._searches, self._cache)

    @functools.cached_property
    def _units(self) -> dict[Path, RuleSet]:
        return self._read(self._unit)

    @functools.cached_property
    def _selected_units(self) -> dict[Path, RuleSet]:
        from patsel.frontend.stand_ins import with_stand_ins

        return self._read(lambda path: with_stand_ins(path, self._searches[path], self._cache, self._unit))

    def _read(self, load: Callable[[Path], RuleSet]) -> dict[Path, RuleSet]:
        units, told = {path: load(path) for path in self._searches}, set(self.messages)
        self.messages += (
            message for unit in units.values() for message in unit.messages if message not in told
        )
        return units

    @functools.cached_property
    def rule_set(self) -> RuleSet:
        """All units together: `.rules` in source order, and `.entries` in priority order."""
        return _merged(self._units)

    @functools.cached_property
    def selection_rules(self) -> RuleSet:
        """`rule_set`, with the stand-ins for a back end's C++. Selected code numbers its rules by this."""
        return _merged(self._selected_units)

    def verify(
        self,
        *,
        only: Sequence[str] = (),
        mcpu: str | None = None,
        baseline: PathLike | None = None,
        changed: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        jobs: int | None = None,
        progress: Progress | None = None,
        hints: bool = True,
        emit_smt: PathLike | None = None,
    ) -> Report:
        """Prove or refute each rule, and find illegal code. `timeout` is in seconds for each case.

        `hints` looks for repairs. `emit_smt` is a directory for the obligations, as SMT-LIB.
        With `changed`, a git ref, only the rules that differ from that commit's are tried. With that or
        with `baseline`, the path of a JSON report, each verdict says how it compares.
        """
        from patsel.verify.baseline import Baseline, read
        from patsel.verify_driver import verify

        known = read(Path(baseline)) if baseline is not None else None if changed is None else Baseline()
        checks = Checks(timeout=timeout, jobs=jobs, progress=progress)
        directory = None if emit_smt is None else Path(emit_smt)
        return verify(self._scope(only, changed, mcpu, known), known, checks, mcpu, hints, directory)

    def _scope(
        self, only: Sequence[str], changed: str | None, mcpu: str | None, known: Baseline | None = None
    ) -> Scope:
        from patsel.scope import Scope

        return Scope(self._units, self._versions, self._cache, _listed(only), changed, mcpu, known)

    def reproducers(
        self,
        report: Report,
        directory: PathLike | None = None,
        *,
        llc: PathLike | None = None,
        mcpu: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        jobs: int | None = None,
    ) -> dict[Path, Reproducer]:
        """A lit test for each refuted rule and form of a report, written to `directory` if one is given.

        `mcpu` is the one that `verify` had. With `llc`, each says what that program selects.
        """
        from patsel.report.reproducer import as_text, names
        from patsel.reproduce.llc import find
        from patsel.reproduce.refuted import for_report

        program, checks = None if llc is None else find(os.fspath(llc)), Checks(timeout=timeout, jobs=jobs)
        found = for_report(
            report,
            self._units.values(),
            lambda unit: ProofGate(unit, self._cache).prover(checks, mcpu),
            program,
        )
        placed = {Path(directory or "", name): each for name, each in zip(names(found), found, strict=True)}
        if directory is not None:
            files.write({path: as_text(each) for path, each in placed.items()})
        return placed

    @functools.cached_property
    def _gate(self) -> ProofGate:
        return ProofGate(self.selection_rules, self._cache)

    @functools.cached_property
    def _own_gate(self) -> ProofGate:
        """For the rules as the files have them, without stand-ins."""
        return ProofGate(self.rule_set, self._cache)

    def matcher(self, checks: Checks | None = None, as_written: bool = False) -> Matcher:
        """The matcher for all rules, proved or not. Its class is not part of the public interface."""
        return self._own_gate.matcher((), self._own_gate.unusable(checks or Checks()), as_written)

    def lint(
        self,
        *,
        only: Sequence[str] = (),
        mcpu: str | None = None,
        baseline: PathLike | None = None,
        changed: str | None = None,
        disable: Collection[str] = (),
    ) -> list[Finding]:
        """Dead, shadowed and ambiguous rules. With `mcpu`, on that processor alone, and its gaps too.

        `only`, `baseline` and `changed` are as for `verify`. With the last two, a finding says whether it
        is `known`. If a commit's rules can't be read, `messages` gets a warning.
        """
        from patsel.lint.baseline import KnownFindings, read
        from patsel.lint_driver import LintRun

        known = read(Path(baseline)) if baseline is not None else None if changed is None else KnownFindings()
        scope = None if changed is None else self._scope((), changed, mcpu)
        found = LintRun(self._own_gate, self._searches, self._cache, mcpu, _listed(disable)).findings(
            _listed(only), known, scope
        )
        self.messages += (render("warning", text, None) for text in (scope.warnings if scope else ()))
        return found

    @property
    def processors(self) -> list[str]:
        """What `mcpu` may be."""
        return list(self._gate.target.selection.processors)

    def decision_tree(self, opcode: str | None = None) -> DecisionTree:
        """The matcher's tree, whole or for one node such as `add`. No rule is checked or left out."""
        from patsel.report.decisions import decision_tree

        return decision_tree(self._own_gate.matcher(), opcode)

    def read_dag(
        self,
        dag: DagSource,
        *,
        uniform: Collection[str] = (),
        block: str | None = None,
        unknown_as_input: bool = False,
        mode: Mapping[str, bool] | None = None,
    ) -> Input:
        """A DAG from a file or its bytes (JSON, LLVM's IR or text, a TableGen dag), or from a value.

        `mode` sets keys of the DAG's float mode, such as `{"flush_f32": True}`.
        """
        import json

        from patsel.dag.inputs import read_input, with_mode

        if isinstance(dag, Dag | Input):
            if uniform or block or unknown_as_input:
                raise InputError(
                    "`uniform`, `block` and `unknown_as_input` are for a DAG that isn't read yet"
                )
            found = dag if isinstance(dag, Input) else Input(dag)
            return with_mode(found, mode) if mode else found
        if isinstance(dag, Expression):
            data, name = files.encode(dag.text), "<expression>"
        elif isinstance(dag, Mapping | bytes):
            try:
                data, name = dag if isinstance(dag, bytes) else json.dumps(dag).encode(), "<dag>"
            except (TypeError, ValueError) as error:
                raise InputError(f"this DAG is not JSON: {error}") from None
        else:
            data, name = _named_bytes(dag)
        found = read_input(
            data,
            name,
            self._gate.matcher().vocabulary,
            self._expression_context,
            self.processors,
            lambda: self._gate.target.ir,
            is_expression=isinstance(dag, Expression),
            block=block,
            uniform=_listed(uniform),
            lenient=unknown_as_input,
        )
        return with_mode(found, mode) if mode else found

    def read_ir(self, module: PathLike | bytes) -> IrFile:
        """A module of LLVM's IR, parsed once. `.functions` has the names that `.read(name)` takes."""
        from patsel.dag.ir.read import IrFile

        data, name = (module, "<module>") if isinstance(module, bytes) else _named_bytes(module)
        return IrFile(data, name, self._gate.target.ir, self._gate.matcher().vocabulary, self.processors)

    def builder(self) -> DagBuilder:
        """A builder for a DAG of the nodes that these rules' files define."""
        return DagBuilder(self._gate.matcher().vocabulary)

    def dag_from_networkx(self, graph: DiGraph[Any]) -> Dag:
        """The DAG for a graph of nodes, such as `to_networkx` gives, with the checks that a file gets."""
        from patsel.dag.graphs import graph_to_json

        return self.read_dag(graph_to_json(graph, self._gate.matcher().vocabulary)).dag

    def _expression_context(self) -> ExpressionScope:
        from patsel.matcher.expression_scope import expression_scope

        return expression_scope(
            self.selection_rules, self._gate.matcher().vocabulary, lambda: self._fragments
        )

    @functools.cached_property
    def _fragments(self) -> Mapping[str, Fragment]:
        units = [load_fragments(path, cache=self._cache, **each) for path, each in self._searches.items()]
        return {name: fragment for unit in reversed(units) for name, fragment in unit.items()}

    def select(
        self,
        dag: DagSource,
        *,
        mcpu: str | None = None,
        wave_size: int | None = None,
        checks: Checks | None = None,
        check: bool = False,
    ) -> Selected:
        """Select instructions for a DAG: anything that `read_dag` takes.

        `mcpu` and `wave_size` default to the input's, and then to the target's.
        With `check`, also prove that the code as a whole refines the DAG.
        """
        return self._driver.select(self.read_dag(dag), mcpu, wave_size, checks or Checks(), check)

    @functools.cached_property
    def _driver(self) -> SelectDriver:
        return SelectDriver(self.selection_rules, self._gate, self._cache)

    def evaluate(
        self,
        subject: DagSource | Selected,
        arguments: Mapping[str, Argument] | None = None,
        memory: Mapping[tuple[int, int], bytes] | None = None,
        *,
        fill: Callable[[int, int], int] | None = None,
        state: Mapping[str, int] | None = None,
    ) -> Evaluation:
        """Run a DAG, or the selected code, in one lane. Both have the given DAG's arguments and roots.

        `memory` has bytes by their address space and first address. `fill` gives any other byte.
        `state` has what else the lane may read, such as "work-item id x".
        """
        from patsel.validate.evaluate import Values

        given = subject if isinstance(subject, Selected) else self.read_dag(subject)
        return self._driver.evaluate(given, Values(arguments or {}, memory or {}, fill, state or {}))

    def assemble(self, selected: Selected) -> Assembly:
        """Real instructions and registers for what `select` gave, with the waits and fences they need."""
        return self._driver.assemble(selected)

    def machine_function(self, selected: Selected, name: str | None = None) -> MachineFunction:
        """What `select` gave as a function of machine IR, with its calling convention. `name` renames it."""
        return self._driver.machine_function(selected, name)

    def machine_ir(self, *functions: Selected | MachineFunction) -> str:
        """A file that `llc -start-after=amdgpu-isel` takes. The functions must be for one machine."""
        from patsel.dag.machine_ir import module_text

        return module_text([self.machine_function(f) if isinstance(f, Selected) else f for f in functions])

    def explain(
        self,
        dag: DagSource,
        node: str = "",
        *,
        mcpu: str | None = None,
        wave_size: int | None = None,
        without: Collection[Rule] = (),
    ) -> list[Explanation]:
        """Why each node, or the one with this id, gets its rule or none. No rule is verified for this."""
        return self._driver.explain(self.read_dag(dag), node, mcpu, wave_size, without)

    def generate(
        self,
        lang: Literal["cpp", "python"],
        directory: PathLike | None = None,
        *,
        namespace: str = "patsel",
        checks: Checks | None = None,
    ) -> Generated:
        """Generate a stand-alone matcher, and write it to `directory` if one is given."""
        place, read = None if directory is None else Path(directory), self._driver.read_library
        return generate_matcher(self._gate, self._searches, lang, place, namespace, checks or Checks(), read)
