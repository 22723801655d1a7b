"""One run of `select`: legalize, match and check a DAG, then evaluate or assemble the code."""

from __future__ import annotations

import functools
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from patsel.cache import Cache
from patsel.dag.code import Code
from patsel.dag.inputs import Input
from patsel.dag.model import Dag
from patsel.dag.parts import Parts
from patsel.diagnostics import InputError, Note
from patsel.files import LIBRARY
from patsel.frontend.load import load_table
from patsel.gc_pause import paused_gc
from patsel.legal_form import LegalForms, with_rewrites
from patsel.proof_gate import Checks, ProofGate
from patsel.refine.verdict import Verdict
from patsel.report import display
from patsel.rules.model import Rule, RuleSet

if TYPE_CHECKING:
    from patsel.dag.assembly import Assembly
    from patsel.dag.evaluation import Evaluation
    from patsel.dag.machine_ir import MachineFunction
    from patsel.matcher import Matcher
    from patsel.matcher.explanation import Explanation
    from patsel.semantics.assembly_job import AssemblyJob
    from patsel.validate.evaluate import Values


@dataclass(frozen=True)
class Selected:
    dag: Dag
    code: Code
    unproved: list[Verdict]  # Used, though not proved.
    dropped: list[Verdict]
    left_out: list[tuple[Rule, str]]  # Rules that need a host's callback and might have won, and why.
    checked: Verdict | None = None  # The verdict on the code as a whole, with `check`.
    mcpu: str = ""  # The processor that the code is for.
    given: Input | None = None  # What was selected. `dag` is its DAG, or the legal form of that.
    parts: Parts = Parts()  # noqa: RUF009
    wave_size: int | None = None  # The one that the code is for. None if the target has no waves.

    def _repr_html_(self) -> str:
        return display.as_html(self.code)


@dataclass
class _DivergentNodes:
    """Their ids. Finding them takes another walk of the DAG, which is made only if it is needed."""

    matcher: Matcher
    selected: Selected

    @functools.cached_property
    def _ids(self) -> set[str]:
        graph = self.matcher.selector(self.selected.dag, self.selected.mcpu or None).graph
        return {node.id for node in graph.order if node.divergent}

    def __contains__(self, id: object) -> bool:
        return id in self._ids


class SelectDriver:
    def __init__(self, rule_set: RuleSet, gate: ProofGate, cache: Cache) -> None:
        self._rules = rule_set.rules
        self._gate = gate
        self._cache = cache
        self._legal_forms = LegalForms(gate)
        self._tables: dict[tuple[str, str], Any] = {}

    def select(
        self, given: Input, mcpu: str | None, wave_size: int | None, checks: Checks, check: bool
    ) -> Selected:
        from patsel.validate.immediates import check_immediates
        from patsel.verify.workers import keeping_workers

        if given.needs_mcpu and mcpu is None:
            known = ", ".join(self._gate.matcher().selection.processors)
            advice = Note(f"compile it for one of {known}, or pick one with --mcpu")
            raise InputError("can't select for the processor that the function names", None, [advice])
        mcpu, wave_size = self._machine(given, mcpu, wave_size)
        if mcpu in given.refused:
            raise given.refused[mcpu]
        run = functools.partial(self._gate.for_dag, mcpu=mcpu, wave_size=wave_size, checks=checks)
        for_rewrites = replace(checks, verify=True) if check else checks
        with keeping_workers():
            legal = self._legal_forms.select(given, mcpu, wave_size, for_rewrites, run)
            graph, parts, rewrites, (code, (matcher, unproved, dropped)) = legal
            check_immediates(self._gate.target, code, matcher.selection.facts(mcpu, wave_size))
            checked = None
            if check:
                checked = with_rewrites(self._check(graph, code, mcpu, wave_size, checks), rewrites)
        left_out = [
            (self._rules[index], reason)
            for index, reason in matcher.left_out_for(graph, mcpu or None, wave_size)
        ]
        return Selected(
            graph, code, rewrites + unproved, dropped, left_out, checked, mcpu, given, parts, wave_size
        )

    def _machine(self, given: Input, mcpu: str | None, wave_size: int | None) -> tuple[str, int | None]:
        size, asker = (given.wave_size, "the input") if wave_size is None else (wave_size, "")
        return self._gate.matcher().machine(mcpu or given.mcpu, size, asker)

    def _check(self, dag: Dag, code: Code, mcpu: str, wave_size: int | None, checks: Checks) -> Verdict:
        from patsel.validate.selection import proof_task

        return self._gate.prover(checks).run(proof_task(self._gate.target, dag, code, mcpu, wave_size))

    def explain(
        self, given: Input, node: str, mcpu: str | None, wave_size: int | None, without: Collection[Rule]
    ) -> list[Explanation]:
        from patsel.matcher.explanation import explain

        left_out = [index for index, rule in enumerate(self._rules) if rule in without]

        def matcher(dag: Dag) -> Matcher:
            # Only the ComplexPatterns of the rules that are tried at its nodes need proofs.
            return self._gate.matcher(
                left_out, self._gate.unusable(Checks(), self._gate.matcher().tried(dag))
            )

        mcpu, wave_size = self._machine(given, mcpu, wave_size)
        graph = self._legal_forms.matched(given, mcpu, wave_size, matcher)
        return explain(matcher(graph), graph, mcpu or None, node, wave_size)

    def evaluate(self, subject: Input | Selected, values: Values) -> Evaluation:
        from patsel.validate.evaluate import Lowered, evaluate

        if isinstance(subject, Selected):
            given, machine = subject.given or Input(subject.dag), (subject.mcpu, subject.wave_size)
            lowered = Lowered(subject.dag, subject.parts, subject.code)
        else:
            given = subject
            lowered, machine = Lowered(given.dag, Parts()), self._machine(given, None, None)
        return evaluate(self._gate.target, *machine, given.dag, lowered, values)

    @paused_gc()
    def assemble(self, selected: Selected) -> Assembly:
        return self._gate.target.assemble(self._job(selected), self.read_library)

    @paused_gc()
    def machine_function(self, selected: Selected, name: str | None) -> MachineFunction:
        return self._gate.target.machine_function(self._job(selected), self.read_library, name)

    def _job(self, selected: Selected) -> AssemblyJob:
        from patsel.semantics.assembly_job import AssemblyJob

        given = selected.given or Input(selected.dag)
        return AssemblyJob(
            selected.dag,
            selected.code,
            _DivergentNodes(self._gate.matcher(), selected),
            selected.mcpu,
            given.function,
            selected.parts,
            selected.wave_size,
            given.dag,
        )

    def read_library(self, file: str, key: str, shape: Any, make: Any) -> Any:
        if (file, key) not in self._tables:
            library = [LIBRARY, LIBRARY / "prelude"]
            found = load_table(LIBRARY / file, key, shape, make, library=library, cache=self._cache)
            self._tables[file, key] = found
        return self._tables[file, key]
