"""Compares the forms that patsel finds in an LLVM tree's ComplexPatterns with what its `llc` selects.

Each form is put into a rule that uses its pattern, with seeded constants, on a seeded processor. It is
*reached* if `llc` holds exactly its DAG when selection starts, and selects that rule's instruction. It
*agrees* if the instruction then has the form's outputs as operands. Any other operands are a disagreement.
"""

import argparse
import itertools
import random
import sys
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path

from benchmarks.support.form_dag import FormShape, dag_of
from benchmarks.support.form_ir import FormFunction, has_opcode
from benchmarks.support.llvm_tree import target_file
from patsel import api
from patsel.cache import Cache
from patsel.cxx.facts import Ask, Fact
from patsel.refine.forms import form_rule_id
from patsel.refine.rule_verifier import RuleVerifier
from patsel.reproduce import outputs
from patsel.reproduce.function import NAME
from patsel.reproduce.hosts import Host, hosts
from patsel.reproduce.llc import Closeness, LlcOutcome, machine_code, options
from patsel.reproduce.placement import Placement, machines_for, written_guard
from patsel.rules.show import show
from patsel.rules.walk import walk
from patsel.semantics.forms.model import ALL_TYPES_UP_TO, Form
from patsel.semantics.ir import Unspellable
from patsel.semantics.target import Target
from patsel.smt.sampling import samples
from patsel.targets import target_for
from patsel.terms import FALSE, Term, all_of, variables

ATTEMPTS = 8  # Rules and processors that `llc` is run on for one form.
DRAWS = 40  # Those that are looked at to find them.
ROUNDS = 4  # Choices of constants to reach, for a form that has some.
MISSES = 3  # Attempts in which `llc` holds another DAG.


class Outcome(IntEnum):
    """A form's is the highest of its attempts'."""

    NO_IR = 0  # It needs a frame index, or no rule, processor and constants were found for it.
    LLC_FAILS = 1  # As it does on an illegal type.
    OTHER_DAG = 2  # The combiner or the legalizer changed it.
    OTHER_RULE = 3
    AGREES = 4
    DISAGREES = 5


def wishes(placement: Placement, pick: random.Random) -> Iterator[Term]:
    """Seeded constants, at edges and near the guard's own, and seeded facts."""
    nodes = [placement.at(path) for path, _ in walk(placement.form.source)]
    constants = variables(*(node.value.bits for node in nodes if node.constant))
    guard = placement.answered(placement.form.guard)
    yield ~nodes[0].value.any_poison
    if pick.random() < 0.25:
        yield ~placement.answered(Fact(Ask.DIVERGENT).term)
    yield from (a.ne(b) for a, b in itertools.combinations(constants, 2) if a.width == b.width)
    yield from (each.ne(0) for each in constants if pick.random() < 0.9 and each.width > 1)
    drawn = list(samples(guard, constants, 200))
    for inputs in pick.sample(drawn, min(len(drawn), 8)):
        yield from (each.eq(inputs[each.name]) for each in constants)
    for each in constants:  # The guard may allow none of the samples.
        yield from (each.extract(bit, 1).eq(pick.getrandbits(1)) for bit in pick.sample(range(each.width), 1))
    for node in nodes:
        yield from (term.eq(pick.getrandbits(1)) for (ask, _), term in node.facts.items() if ask is Ask.FLAG)
    if access := placement.source.at(placement.host.path[:-1]).access:
        # Some rules are picked only for an access that is aligned to half its size.
        yield access[1].alignment.eq(max(access[0].type.bits // pick.choice((8, 16)), 4))


class Comparison:
    def __init__(self, target: Target, llc: str, seed: int) -> None:
        self._target, self._llc, self._seed = target, llc, seed
        self._verifier = RuleVerifier(target, target.machines)
        self._hosts: dict[tuple[str, str], list[Host]] = {}
        self._scores: Counter[Host] = Counter()
        self.compared = 0  # Functions whose operands were.

    def outcome(self, pattern: str, form: Form) -> Outcome:
        pick, found = random.Random(f"{self._seed} {form_rule_id(pattern, form)}"), Counter[Outcome]()
        rounds = ROUNDS if any(tree.op in ("imm", "fpimm") for _, tree in walk(form.source)) else 1
        for placement in itertools.islice(self._placements(pattern, form, pick), DRAWS):
            outcome = self._attempt(pattern, placement, pick)
            found[outcome] += 1
            if outcome is not Outcome.OTHER_DAG or not self._scores[placement.host]:
                self._scores[placement.host] += 2 if outcome >= Outcome.AGREES else -1
            is_lost = found[Outcome.OTHER_DAG] >= MISSES and self._scores[placement.host] > 0
            if found[Outcome.AGREES] == rounds or is_lost or found.total() - found[Outcome.NO_IR] == ATTEMPTS:
                break
        return max(found, default=Outcome.NO_IR)

    def _placements(self, pattern: str, form: Form, pick: random.Random) -> Iterator[Placement]:
        """Each time in the rule that has served best so far, of those that have been tried least."""
        target, key = self._target, (pattern, form.source.types[0])
        if key not in self._hosts:
            self._hosts[key] = [each for each in hosts(target, *key) if len(each.entry.source.types) == 1]
        guard, tries = written_guard(target, form), Counter[Host]()
        waiting = [*self._hosts[key]] if guard is not FALSE else []
        while waiting:
            host = min(waiting, key=lambda each: tries[each] // 2 * 4 - min(self._scores[each], 5))
            tries[host] += 1
            try:
                machines = machines_for(self._verifier, host, guard, target.machines)
                placement = machines and Placement(target, self._verifier, form, host, pick.choice(machines))
            except Unspellable:
                placement = None
            if placement:
                yield placement
            else:
                waiting.remove(host)

    def _attempt(self, pattern: str, placement: Placement, pick: random.Random) -> Outcome:
        target, form = self._target, placement.form
        scene = placement.scene(all_of(placement.as_llvm_sees_it()), wishes(placement, pick))
        if scene is None:
            return Outcome.NO_IR
        try:
            function = FormFunction(target, placement, scene)
        except Unspellable:
            return Outcome.NO_IR
        setup, outcome = target.dialect.setup(placement.machine, scene.state.get), Outcome.LLC_FAILS
        flags = [*options(setup, False), "-start-before=amdgpu-isel", "-stop-after=amdgpu-isel"]
        flags += ["-amdgpu-use-sdag-ptradd"] * has_opcode(form, "ISD::PTRADD")
        # Some shapes survive only without the generic combines, and some are made only by them.
        for more in (["-combiner-disabled"], []):
            if dag := dag_of(self._llc, flags + more, function.unselectable(setup)):
                outcome = Outcome.OTHER_DAG
                if FormShape(target, placement, scene, dag).is_there():
                    return self._compare(pattern, placement, function, flags + more, function.module(setup))
        return outcome

    def _compare(
        self, pattern: str, placement: Placement, function: FormFunction, flags: list[str], module: str
    ) -> Outcome:
        code = machine_code(self._llc, flags, module)
        if isinstance(code, LlcOutcome):
            return Outcome.LLC_FAILS
        found = outputs.compare(placement, function, code[NAME])
        if found.closeness is Closeness.MISSED:
            return Outcome.OTHER_RULE
        self.compared += 1
        if found.closeness is Closeness.SELECTED:
            return Outcome.AGREES
        form = placement.form
        print(
            f"; DISAGREES: {pattern} {show(form.source, types=True)} => {', '.join(map(show, form.outputs))}"
        )
        print(f"; llc {found.message}\n; RUN: llc {' '.join(flags)}\n{module}")
        return Outcome.DISAGREES


def sample(forms: tuple[Form, ...], small: int, large: int, pick: random.Random) -> list[Form]:
    chosen = []
    for is_small, count in ((True, small), (False, large)):
        group = [form for form in forms if (form.size <= ALL_TYPES_UP_TO) == is_small]
        chosen += pick.sample(group, min(count, len(group)))
    # The plainest forms show which rules `llc` selects.
    return sorted(chosen, key=lambda form: sum(1 for _ in walk(form.source)))


def row(name: str, forms: int, found: Counter[Outcome]) -> str:
    reached = found[Outcome.AGREES] + found[Outcome.DISAGREES]
    numbers = forms, found.total(), reached, found[Outcome.AGREES], *(found[each] for each in [*Outcome][:4])
    return f"{name:26}" + "".join(f"{each:11}" for each in numbers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--llc", required=True, help="the llc of that version")
    parser.add_argument("--only", action="append", help="a ComplexPattern")
    parser.add_argument("--small", type=int, default=100, help="the most small forms of one pattern to try")
    parser.add_argument("--large", type=int, default=40, help="the most of its other forms")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print each form's outcome")
    arguments = parser.parse_args()
    target = target_for(api.load(target_file(arguments.tree, "AMDGPU").parent).rule_set, Cache.default())
    models, comparison = target.complex_models, Comparison(target, arguments.llc, arguments.seed)
    titles = "forms", "tried", "reached", "agreeing", "no IR", "llc fails", "other DAG", "other rule"
    print(" " * 26 + "".join(f"{each:>11}" for each in titles))
    count, total = 0, Counter[Outcome]()
    for name in arguments.only or models.uses:
        forms, found = models.finder.explore(name).forms, Counter[Outcome]()
        for form in sample(forms, arguments.small, arguments.large, random.Random(arguments.seed)):
            found[outcome := comparison.outcome(name, form)] += 1
            if arguments.verbose:
                print(f"  {outcome.name} {form_rule_id(name, form)} {show(form.source, types=True)}")
        print(row(name, len(forms), found), flush=True)
        count, total = count + len(forms), total + found
    print(row("all", count, total))
    print(f"The operands of {comparison.compared} functions were compared.")
    return int(total[Outcome.DISAGREES] > 0)


if __name__ == "__main__":
    sys.exit(main())
