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
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from patsel import files
from patsel.cache import Cache
from patsel.dag.inputs import Expression, Input
from patsel.diagnostics import InputError, PatselError
from patsel.report import display
from patsel.rules.load import load_fragments, load_records, load_rules, load_table
from patsel.rules.model import Entry, Rule, RuleSet
from patsel.verify.verdict import Change, Counterexample, Interrupted, Report, Status, Verdict

if TYPE_CHECKING:
    from patsel.analysis.explanation import Explanation
    from patsel.analysis.lint.finding import Finding
    from patsel.analysis.reproducers import Reproducer
    from patsel.dag.assembly import Assembly
    from patsel.dag.code import Code
    from patsel.dag.expression import Context
    from patsel.dag.expression_fragments import Fragment
    from patsel.dag.model import Dag
    from patsel.diagnostics import Span
    from patsel.matcher import Matcher
    from patsel.matcher.plan import Callback
    from patsel.report.decisions import DecisionTree
    from patsel.semantics.target import Target
    from patsel.verify.models import Subject
    from patsel.verify.prover import Prover

__all__ = [
    "LIBRARY",
    "Change",
    "Checks",
    "Counterexample",
    "Entry",
    "Expression",
    "Generated",
    "Input",
    "InputError",
    "Interrupted",
    "PatselError",
    "Patterns",
    "Refused",
    "Report",
    "Rule",
    "Selected",
    "Status",
    "Verdict",
    "format_report",
    "load",
    "records",
]

PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int, int], None]  # Rules done, and rules in all.

# A wheel has the library inside the package, and a checkout beside it.
_PACKAGE = Path(__file__).parent
LIBRARY = _PACKAGE / "patterns" if (_PACKAGE / "patterns").is_dir() else _PACKAGE.parent / "patterns"
DEFAULT_TIMEOUT = 30.0

display.install()


def _search(path: Path, include_dirs: Sequence[PathLike], defines: Sequence[str]) -> dict[str, Any]:
    return {
        "include_dirs": [Path(directory) for directory in include_dirs],
        "defines": defines,
        "library": [LIBRARY, LIBRARY / "prelude"],
        "stdin": files.read(path) if path == files.STDIN else None,
    }


def load(
    *paths: PathLike, include_dirs: Sequence[PathLike] = (), defines: Sequence[str] = (), cache: bool = True
) -> Patterns:
    """Read `.td` files or directories, each as a unit of its own. With no path, read the library."""
    store = Cache.default() if cache else Cache(None)

    searches = {
        path: _search(path, include_dirs, defines) for path in dict.fromkeys(map(Path, paths or [LIBRARY]))
    }
    patterns = Patterns(searches, store)
    if not any(unit.rules for unit in patterns._units.values()):
        raise InputError(f"there are no rules in {', '.join(map(str, paths))}")
    return patterns


def records(
    path: PathLike,
    *,
    include_dirs: Sequence[PathLike] = (),
    defines: Sequence[str] = (),
    of_class: str | None = None,
) -> tuple[dict[str, Any], list[str]]:
    """A file's records, as `llvm-tblgen --dump-json` gives them; and its warnings and `dump` output."""
    from patsel.tablegen import dump_json

    loaded = load_records(Path(path), **_search(Path(path), include_dirs, defines))
    if of_class is not None and not loaded.has_class(of_class):
        raise InputError(f"there is no class `{of_class}` in {path}")
    return dump_json(loaded, of_class), loaded.messages


def format_report(report: Report, format: str = "text") -> str:
    """What `patsel verify` prints, as "text", "json", "sarif", "junit" or "html"."""
    from patsel.report.formats import spell

    return spell(report, format)


class Refused(PatselError):
    """Rules that a matcher would use are refuted, or aren't proved although that was required."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        super().__init__(
            f"refusing to use {', '.join(f'{v.rule.name} ({v.status})' for v in verdicts[:5])}"
            + (f" and {len(verdicts) - 5} more" if len(verdicts) > 5 else "")
        )
        self.verdicts = list(verdicts)


@dataclass(frozen=True)
class Checks:
    """How `select` and `generate` verify the rules that they use."""

    verify: bool = True
    require_proved: bool = False  # Refuse trusted, unknown and unsupported rules too.
    drop_refuted: bool = False  # Go on without a refused rule, and don't raise `Refused`.
    timeout: float = DEFAULT_TIMEOUT
    jobs: int | None = None
    progress: Progress | None = None


@dataclass(frozen=True)
class Selected:
    dag: Dag
    code: Code
    unproved: list[Verdict]  # Used, though not proved.
    dropped: list[Verdict]
    left_out: list[tuple[Rule, str]]  # Rules that need a host's callback, each with the reason.
    checked: Verdict | None = None  # On the code as a whole, if that was asked for.
    mcpu: str = ""  # The processor that it is for.

    def _repr_html_(self) -> str:
        return display.as_html(self.code)


@dataclass(frozen=True)
class Generated:
    files: Mapping[str, str]
    callbacks: Sequence[Callback]  # What the host must supply for every rule to fire.
    unproved: list[Verdict]
    dropped: list[Verdict]
    left_out: list[tuple[Rule, str]]  # Rules that no matcher can run, each with the reason.


def _target_for(rules: RuleSet) -> Target:
    from patsel import targets

    return targets.target_for(rules)


def _collect(prover: Prover, indices: Sequence[int], progress: Progress | None) -> dict[int, Verdict]:
    found = {}
    for index, verdict in prover.rules(indices):
        found[index] = verdict
        if progress:
            progress(len(found), len(indices))
    return {index: found[index] for index in indices}


class Patterns:
    """Typed rules, ready to be proved, run or generated."""

    def __init__(self, searches: Mapping[Path, dict[str, Any]], cache: Cache) -> None:
        self._searches = searches
        self._units = units = {path: load_rules(path, cache=cache, **each) for path, each in searches.items()}
        self._cache = cache
        self._matchers: dict[object, Matcher] = {}  # Each keeps the trees that it has built.
        self.messages = [message for unit in units.values() for message in unit.messages]

    @functools.cached_property
    def rule_set(self) -> RuleSet:
        """All units together: `.rules` in source order, and `.entries` in priority order."""
        from patsel.rules.merge import merge

        return merge([*self._units.values()])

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
    ) -> Report:
        """Prove or refute each rule. `timeout` is in seconds for each. `hints` looks for repairs.

        With `changed`, a git ref, only the rules that differ from that commit's are tried. With that or
        with `baseline`, the path of a JSON report, each verdict says how it compares.
        """
        from msgspec.structs import replace

        from patsel.analysis.hints import hints as find_hints
        from patsel.rules import fingerprint
        from patsel.rules.choose import choose
        from patsel.verify.baseline import read
        from patsel.verify.review import Work, review

        known = read(Path(baseline)) if baseline is not None else None if changed is None else {}
        wanted = [(path, index) for path, unit in self._units.items() for index in range(len(unit.rules))]
        if only:
            wanted = [wanted[n] for n in sorted(choose([self._units[p].rules[i] for p, i in wanted], only))]
        works: list[Work] = []
        warnings: list[str] = []
        for path, unit in self._units.items():
            indices = {index for owner, index in wanted if owner is path}
            earlier = None if changed is None else self._at(changed, path, warnings)
            works.append(
                Work(
                    unit,
                    sorted(indices & fingerprint.changed(earlier, unit) if earlier else indices),
                    earlier,
                )
            )
        checks = Checks(timeout=timeout, jobs=jobs)
        report = review(
            works,
            lambda unit: self._prover(_target_for(unit), checks, mcpu),
            known,
            progress,
            find_hints if hints else None,
        )
        return replace(report, unchanged=len(wanted) - len(report.rules), warnings=tuple(warnings))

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
        """LLVM IR for each refuted rule of a report, written to `directory` if one is given.

        `mcpu` is the one that `verify` had. With `llc`, each says what that program selects.
        """
        from patsel.analysis.reproducer_llc import find
        from patsel.analysis.reproducers import reproducers
        from patsel.report.reproducer import as_text, names

        program = None if llc is None else find(os.fspath(llc))
        refuted = {verdict.rule: verdict for verdict in report.rules if verdict.status is Status.REFUTED}
        found: list[Reproducer] = []
        for unit in self._units.values():
            if own := [
                (index, refuted.pop(rule)) for index, rule in enumerate(unit.rules) if rule in refuted
            ]:
                prover = self._prover(_target_for(unit), Checks(timeout=timeout, jobs=jobs), mcpu)
                found += reproducers(prover, own, program)
        placed = {Path(directory or "", name): each for name, each in zip(names(found), found, strict=True)}
        if directory is not None:
            files.write({path: as_text(each) for path, each in placed.items()})
        return placed

    def _at(self, ref: str, path: Path, warnings: list[str]) -> RuleSet | None:
        from patsel.history import Commit

        if path == files.STDIN:
            raise InputError("--changed needs files in a git checkout, not standard input")
        commit = Commit(path, ref)
        if path.is_file() and not commit.is_file(path):
            return None
        try:
            return load_rules(path, cache=self._cache, disk=commit, **self._searches[path])
        except InputError as error:
            warnings.append(f"every rule of {path} counts as new, since at {ref}: {error.message}")
            return None

    @functools.cached_property
    def _target(self) -> Target:
        return _target_for(self.rule_set)

    def _prover(self, target: Target, checks: Checks, mcpu: str | None = None) -> Prover:
        from patsel.verify.prover import Budget, Prover

        return Prover(target, self._cache, Budget(checks.timeout, checks.jobs or os.cpu_count() or 1), mcpu)

    def _vet(self, indices: Sequence[int], checks: Checks) -> tuple[list[Verdict], dict[int, Verdict]]:
        """The unproved rules that may be used, and the refused ones by index."""
        if not checks.verify:
            if checks.require_proved:
                raise InputError("--require-proved needs the check that --no-verify skips")
            return [], {}
        verdicts = _collect(self._prover(self._target, checks), indices, checks.progress)
        unproved = {i: v for i, v in verdicts.items() if v.status is not Status.PROVED and not v.deliberate}
        refused = {i: v for i, v in unproved.items() if v.status is Status.REFUTED or checks.require_proved}
        if refused and not checks.drop_refuted:
            raise Refused(list(refused.values()))
        return [verdict for index, verdict in unproved.items() if index not in refused], refused

    def _unusable(self, indices: Sequence[int], checks: Checks) -> set[Subject]:
        """Faulty alternatives are patsel's to know of, so no option lets them through."""
        from patsel.verify.models import patterns_of

        patterns = patterns_of(self.rule_set, indices)
        return self._prover(self._target, checks).unusable(patterns) if patterns else set()

    def _vet_alternatives(self, unusable: Collection[Subject], checks: Checks) -> list[Verdict]:
        """The faulty alternatives that the files describe. They are refused as rules are."""
        patterns = {subject.pattern for subject in unusable if self._target.is_written(subject.pattern)}
        found = self._prover(self._target, checks).alternatives(patterns) if patterns else {}
        faults = [verdict for subject, verdict in found.items() if subject in unusable]
        refused = [v for v in faults if v.status is Status.REFUTED or checks.require_proved]
        if refused and checks.verify and not checks.drop_refuted:
            raise Refused(refused)
        return faults

    def _matcher(self, without: Collection[int], unusable: Collection[Subject]) -> Matcher:
        from patsel.matcher import Matcher

        key = frozenset(without), frozenset(unusable)
        if key not in self._matchers:
            self._matchers[key] = Matcher(self.rule_set, self._target.selection.without(unusable), key[0])
        return self._matchers[key]

    def matcher(self, checks: Checks | None = None) -> Matcher:
        """Of all rules, proved or not. Its class is not part of the public interface."""
        return self._matcher((), self._unusable(range(len(self.rule_set.rules)), checks or Checks()))

    def lint(self, *, mcpu: str | None = None, disable: Collection[str] = ()) -> list[Finding]:
        """Dead, shadowed and ambiguous rules. With `mcpu`, on that processor alone, and its gaps too."""
        from patsel.analysis.lint import lint
        from patsel.analysis.lint.finding import Subject
        from patsel.analysis.search import Search
        from patsel.rules.unused import unused_fragments

        def unused() -> list[tuple[str, Span]]:
            return unused_fragments(
                {path: load_records(path, **each) for path, each in self._searches.items()}
            )

        machines = self._prover(self._target, Checks(), mcpu).machines
        return lint(Subject(self._target, Search(self.matcher(), machines, mcpu), mcpu, unused), disable)

    @property
    def processors(self) -> list[str]:
        """What `mcpu` may be."""
        return list(self._target.selection.processors)

    def decision_tree(self, opcode: str | None = None) -> DecisionTree:
        """The matcher's tree, whole or for one node such as `add`. No rule is checked or left out."""
        from patsel.report.decisions import decision_tree

        return decision_tree(self._matcher((), ()), opcode)

    def read_dag(
        self,
        dag: PathLike | bytes | Mapping[str, Any] | Expression,
        *,
        uniform: Collection[str] = (),
        block: str | None = None,
        unknown_as_input: bool = False,
    ) -> Input:
        """A DAG from a file or its bytes (JSON, LLVM's text or a TableGen dag), or from a value."""
        import json

        from patsel.dag.inputs import read_input

        if isinstance(dag, Expression):
            data, name = files.encode(dag.text), "<expression>"
        elif isinstance(dag, Mapping | bytes):
            data, name = dag if isinstance(dag, bytes) else json.dumps(dag).encode(), "<dag>"
        else:
            data, name = files.read(Path(dag)), "<stdin>" if Path(dag) == files.STDIN else str(dag)
        return read_input(
            data,
            name,
            self._matcher((), ()).vocabulary,
            self._expression_context,
            self.processors,
            is_expression=isinstance(dag, Expression),
            block=block,
            uniform=uniform,
            lenient=unknown_as_input,
        )

    def _expression_context(self) -> Context:
        from patsel.matcher.usage import context_of

        return context_of(self.rule_set, self._matcher((), ()).vocabulary, lambda: self._fragments)

    @functools.cached_property
    def _fragments(self) -> Mapping[str, Fragment]:
        units = [load_fragments(path, cache=self._cache, **each) for path, each in self._searches.items()]
        return {name: fragment for unit in reversed(units) for name, fragment in unit.items()}

    def select(
        self,
        dag: PathLike | bytes | Mapping[str, Any] | Expression | Input,
        *,
        mcpu: str | None = None,
        checks: Checks | None = None,
        check: bool = False,
    ) -> Selected:
        """Select instructions for a DAG: anything that `read_dag` takes or gives.

        With `check`, also prove that the code as a whole refines the DAG.
        """
        from patsel.analysis.immediates import check_immediates

        given = dag if isinstance(dag, Input) else self.read_dag(dag)
        graph, mcpu = given.dag, mcpu or given.mcpu
        checks = checks or Checks()
        dropped: dict[int, Verdict] = {}
        unusable: set[Subject] = set()
        faults: list[Verdict] = []
        while True:
            matcher = self._matcher(dropped, unusable)
            code = matcher.select(graph, mcpu)
            if faulty := self._unusable(sorted(code.rules), checks) - unusable:
                unusable |= faulty
                faults += self._vet_alternatives(faulty, checks)
                continue
            unproved, refused = self._vet(sorted(code.rules), checks)
            if not refused:
                mcpu = mcpu or matcher.default_processor
                check_immediates(self._target, code, matcher.selection.processors.get(mcpu, {}))
                checked = self._check(graph, code, mcpu, checks) if check else None
                left_out = [
                    (self.rule_set.rules[index], reason) for index, reason in matcher.left_out_for(graph)
                ]
                return Selected(graph, code, unproved, [*dropped.values(), *faults], left_out, checked, mcpu)
            dropped |= refused

    def assemble(self, selected: Selected) -> Assembly:
        """Real instructions and registers for what `select` gave. It has no waits and no hazard handling."""
        from patsel.semantics.assembling import Assembling

        def read(file: str, key: str, shape: Any, make: Any) -> Any:
            library = [LIBRARY, LIBRARY / "prelude"]
            return load_table(LIBRARY / file, key, shape, make, library=library, cache=self._cache)

        nodes = self._matcher((), ()).selector(selected.dag, selected.mcpu or None).graph.nodes
        divergent = {name for name, node in nodes.items() if node.divergent}
        return self._target.assemble(Assembling(selected.dag, selected.code, divergent, selected.mcpu), read)

    def explain(
        self,
        dag: PathLike | bytes | Mapping[str, Any] | Expression | Input,
        node: str = "",
        *,
        mcpu: str | None = None,
        without: Collection[Rule] = (),
    ) -> list[Explanation]:
        """Why each node, or the one with this id, gets its rule or none. No rule is verified for this."""
        from patsel.analysis.explanation import explain

        given, rules = dag if isinstance(dag, Input) else self.read_dag(dag), self.rule_set.rules
        unusable = self._unusable(range(len(rules)), Checks())
        matcher = self._matcher([index for index, rule in enumerate(rules) if rule in without], unusable)
        return explain(matcher, given.dag, mcpu or given.mcpu, node)

    def _check(self, dag: Dag, code: Code, mcpu: str, checks: Checks) -> Verdict:
        from patsel.analysis.refinement import trial

        return self._prover(self._target, checks).run(trial(self._target, dag, code, mcpu))

    def generate(
        self,
        lang: Literal["cpp", "python"],
        directory: PathLike | None = None,
        *,
        namespace: str = "patsel",
        checks: Checks | None = None,
    ) -> Generated:
        """Generate a stand-alone matcher, and write it to `directory` if one is given."""
        from patsel.analysis.tree_proof import prove_matcher
        from patsel.codegen import check_replaceable, generate, leftovers

        indices, checks = range(len(self.rule_set.rules)), checks or Checks()
        unproved, dropped = self._vet(indices, checks)
        unusable = self._unusable(indices, checks)
        faults = self._vet_alternatives(unusable, checks)
        matcher = self._matcher(dropped, unusable)
        prove_matcher(matcher)
        output = generate(matcher, lang, namespace)
        if directory is not None:
            texts = {Path(directory, name): text for name, text in output.files.items()}
            check_replaceable(texts)
            files.write(texts)
            files.remove(leftovers(Path(directory), output.files) if lang == "cpp" else ())
        left_out = [(self.rule_set.rules[index], reason) for index, reason in output.left_out]
        return Generated(output.files, output.callbacks, unproved, [*dropped.values(), *faults], left_out)
