"""Rules that pick an instruction which the machine can't run there."""

from collections.abc import Iterable, Iterator
from functools import partial

from patsel.analysis.lint.finding import Found, Subject, named
from patsel.analysis.lint.priority import entries_by_rule
from patsel.analysis.search import Contest, Witness, has_shape
from patsel.cxx.facts import Ask, Fact, Translation
from patsel.diagnostics import Note
from patsel.matcher.plan import Choice, Path, Plan, Slot, Use, is_output
from patsel.rules.model import Entry, Kind
from patsel.rules.walk import walk
from patsel.semantics import pseudo
from patsel.terms import Term, all_of, any_of


def scalar(subject: Subject) -> Iterator[Found]:
    search, rules = subject.search, subject.target.rules.rules
    for rule, places in entries_by_rule(search).items():
        for opcode, number in places:
            read = _scalar_inputs(subject, search.matcher.plans(opcode)[number])
            witnesses = (
                (instruction, search.winning(opcode, number, partial(_divergent, paths)))
                for instruction, paths in read.items()
                if paths
            )
            if found := next((each for each in witnesses if each[1]), None):
                instruction, witness = found
                message = f"{named(rules[rule])} gives {instruction} a value that may be divergent"
                note = Note("a scalar instruction computes one value for all lanes")
                yield Found(message, rules[rule], [note], witness)
                break


def _divergent(paths: Iterable[Path], contest: Contest) -> Term:
    """A lane mask is meant for scalar instructions."""
    parts = (part for part in map(contest.reach.at, paths) if part.type != "i1")
    return any_of(contest.sketch.fact(part, Fact(Ask.DIVERGENT)) for part in parts)


def _scalar_inputs(subject: Subject, plan: Plan) -> dict[str, list[Path]]:
    """The places whose values each scalar instruction reads, straight or through copies."""
    assert isinstance(plan.leaf, Choice)
    found: dict[str, list[Path]] = {}
    carried: list[list[Path]] = []
    for step in plan.leaf.action.steps:
        paths = []
        for slot in (each for each in step.operands if isinstance(each, Slot)):
            if slot.is_step:
                paths += carried[slot.number]
            elif isinstance(use := plan.leaf.inputs[slot.number], Use):
                # An output of a ComplexPattern is a part of the value that it matched.
                paths.append(use.path[:-2] if is_output(use.path) else use.path)
        carried.append(paths if step.instruction in pseudo.INSTRUCTIONS else [])
        if subject.target.is_scalar(step.instruction):
            found.setdefault(step.instruction, []).extend(paths)
    return found


def lacking(subject: Subject) -> Iterator[Found]:
    search, rules = subject.search, subject.target.rules
    # A target of one's own is proved on one machine with open features, which lacks nothing.
    known = [each for each in search.machines if each.processor] or search.processors
    seen = set()
    for entry in rules.entries:
        names = (tree.op for _, tree in walk(entry.result) if tree.kind is Kind.INSTRUCTION)
        for name in names if entry.rule not in seen else ():
            instruction, rule = rules.instructions[name], rules.rules[entry.rule]
            allowed = _all_hold(subject, entry.predicates)
            needed = [p for p in instruction.predicates if p not in entry.predicates]
            absent = allowed & ~_all_hold(subject, tuple(needed))
            # An option that a processor leaves open is no proof that the instruction is absent.
            machines = [m for m, left in search.on_each(absent, known) if left.is_const] if needed else []
            if machines and _can_match(subject, entry):
                seen.add(entry.rule)
                where = f" on {machines[0].name}" if machines[0].name else ""
                message = f"{named(rule)} is enabled{where}, which has no {name}"
                note = Note(f"{name} needs {' and '.join(needed)}", instruction.span)
                yield Found(message, rule, [note], _shape_of(subject, entry, machines[0].processor))
                break


def _all_hold(subject: Subject, predicates: tuple[str, ...]) -> Term:
    meanings = (subject.search.matcher.planner.guards.predicate(name).meaning for name in predicates)
    return all_of(meaning.value for meaning in meanings if isinstance(meaning, Translation))


def _can_match(subject: Subject, entry: Entry) -> bool:
    return not any(condition.never for condition in subject.search.matcher.planner.guards.conditions(entry))


def _shape_of(subject: Subject, entry: Entry, mcpu: str) -> Witness | None:
    """A DAG that the rule matches. patsel's own matchers know better than to use it on that processor."""
    search = subject.search
    for opcode in search.matcher.planner.root_opcodes(entry.source):
        for number, plan in enumerate(search.matcher.plans(opcode)):
            if (plan.entry.rule, plan.entry.rank) == (entry.rule, entry.rank) and has_shape(plan):
                found = search.matching(opcode, number)
                return found and Witness(found.dag, mcpu)
    return None
