"""Checks that four matchers of an LLVM tree's AMDGPU rules agree on seeded random DAGs.

The four are `select`, the naive matcher, and the generated Python and C++.
"""

import argparse
import copy
import dataclasses
import json
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import IntEnum, auto
from pathlib import Path

from benchmarks.support.matchers import matcher_of
from oracles.generated_matchers import Programs
from oracles.matchers import read
from oracles.naive_matcher import Naive
from patsel.matcher import Matcher
from patsel.matcher.plan import Check
from patsel.matcher.runtime.tables import Stuck
from patsel.rules.model import Entry
from patsel.search.dag_search import DagSearch, has_shape
from patsel.semantics.context import Machine
from patsel.semantics.pointers import instances, pointer_types
from patsel.targets import target_for
from patsel.terms import TRUE

_ALIKE = [
    ("add", "sub", "or"),
    ("and", "or", "xor"),
    ("shl", "srl", "sra"),
    ("fneg", "fabs"),
    ("zext", "sext"),
]


class Prospect(IntEnum):
    """Whether an entry can fire, the likeliest first."""

    DRAWN = auto()
    NOT_DRAWN = auto()
    CALLBACK = auto()
    LEFT_OUT = auto()
    NEVER_WIN = auto()
    DISABLED = auto()
    NEVER_MATCH = auto()
    REPEAT = auto()


_IF_NOT_FIRED = {
    Prospect.DRAWN: "got a DAG, and didn't fire",
    Prospect.NOT_DRAWN: "may fire, and got no DAG",
    Prospect.CALLBACK: "need a callback, or have a ComplexPattern at the root",
    Prospect.LEFT_OUT: "are left out by the matcher",
    Prospect.NEVER_WIN: "are proved never to win",
    Prospect.DISABLED: "are enabled on no processor",
    Prospect.NEVER_MATCH: "have tests that can't all hold",
    Prospect.REPEAT: "repeat an earlier entry of their rule",
}


def in_every_mode(matcher: Matcher) -> Matcher:
    """Return a matcher with a processor for each wave size and 16-bit mode, with options off and on."""
    selection, found = matcher.selection, {}
    for machine in target_for(matcher.rules).machines:
        usual = selection.processors[machine.processor]
        found.setdefault(machine.name, usual | machine.facts)
        found[f"{machine.name}, options"] = usual | dict.fromkeys(machine.options, 1) | machine.facts
    distinct = {frozenset(facts.items()): name for name, facts in reversed(found.items())}
    processors = {name: facts for name, facts in found.items() if name in distinct.values()}
    selection = dataclasses.replace(
        selection, processors=processors, default_processor=next(iter(processors))
    )
    return Matcher(matcher.rules, selection)


def entry_numbers(matcher: Matcher) -> dict[object, int]:
    """Map the `_key` of each instance of an entry, such as one for each pointer type, to that entry."""
    pointers, numbers = pointer_types(matcher.rules), {}
    for number, entry in enumerate(matcher.rules.entries):
        for instance in instances(entry, pointers):
            numbers.setdefault(_key(instance), number)
    return numbers


def _key(entry: Entry) -> object:
    return entry.rule, entry.rank, entry.predicates, entry.source


def shapes(matcher: Matcher, numbers: dict[object, int]) -> tuple[dict[str, list[dict]], list[Prospect]]:
    """Return DAGs that match entries, by processor, and for each entry the best prospect of its plans."""
    processors = [Machine(name, facts, name) for name, facts in matcher.selection.processors.items()]
    search, dags = DagSearch(matcher, processors), defaultdict(list)
    prospects = [Prospect.REPEAT] * len(matcher.rules.entries)
    for entry in numbers.values():
        prospects[entry] = Prospect.NEVER_MATCH
    for opcode in matcher.opcodes:
        for refused, _ in matcher.refusals(opcode):
            entry = numbers[_key(refused)]
            prospects[entry] = min(prospects[entry], Prospect.LEFT_OUT)
        for number, plan in enumerate(matcher.plans(opcode)):
            entry = numbers[_key(plan.entry)]
            if prospects[entry] is Prospect.DRAWN:
                continue
            if not has_shape(plan) or any(test.check in (Check.HOST, Check.HOLDS) for test in plan.tests):
                prospect = Prospect.CALLBACK
            elif not search.enabled_on(plan):
                prospect = Prospect.DISABLED
            elif search.never(search.match_conditions(opcode, number).wins):
                prospect = Prospect.NEVER_WIN
            elif witness := search.winning(opcode, number, {}, lambda _: TRUE) or search.matching(
                opcode, number
            ):
                prospect = Prospect.DRAWN
                dags[witness.mcpu].append(witness.dag)
            else:
                prospect = Prospect.NOT_DRAWN
            prospects[entry] = min(prospects[entry], prospect)
    return dags, prospects


def joined(parts: list[dict]) -> dict:
    whole = {"nodes": [], "roots": []}
    for number, part in enumerate(parts):
        ids = {node["id"] for node in part["nodes"]}

        def renamed(names, ids=ids, number=number):
            return [f"p{number}{name}" if name.partition(":")[0] in ids else name for name in names]

        for node in copy.deepcopy(part["nodes"]):
            whole["nodes"].append(
                node | {"id": f"p{number}{node['id']}", "operands": renamed(node.get("operands", []))}
            )
        whole["roots"] += renamed(part["roots"])
    return whole


def miss(dag: dict, rng: random.Random) -> None:
    """Turn `dag` into a near miss by one small random change."""
    node = rng.choice(dag["nodes"])
    if "value" in node:
        node["value"] = hex(
            int(node["value"], 16) ^ 1 << rng.choice([0, 0, rng.randrange(8)]) * (node["type"] != "i1")
        )
    elif node["op"] == "arg":
        node["divergent"] = not node["divergent"]
    elif "mem" in node and rng.random() < 0.7:
        node["mem"] |= rng.choice([{"addrspace": rng.randrange(7)}, {"align": 1 << rng.randrange(5)}])
    elif (alike := [each for each in _ALIKE if node["op"] in each]) and rng.random() < 0.5:
        node["op"] = rng.choice(rng.choice(alike))
    elif "type" in node and node["id"] not in dag["roots"]:
        dag["roots"].append(node["id"])


def random_dags(by_processor: dict[str, list[dict]], count: int) -> Iterator[tuple[bytes, str]]:
    """Yield `count` DAGs with processors: every given DAG once, joined in pairs, then near misses."""
    rng, made = random.Random(0), []
    for mcpu, dags in by_processor.items():
        rng.shuffle(dags)
        made += [(joined(dags[start : start + 2]), mcpu) for start in range(0, len(dags), 2)]
    everything = [(dag, mcpu) for mcpu, dags in by_processor.items() for dag in dags]
    while len(made) < count:
        dag, mcpu = rng.choice(everything)
        miss(dag := joined([dag]), rng)
        made.append((dag, mcpu if rng.random() < 0.7 else rng.choice([*by_processor])))
    return ((json.dumps(dag).encode(), mcpu) for dag, mcpu in made[:count])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--count", type=int, default=10_000)
    arguments = parser.parse_args()
    matcher = in_every_mode(matcher_of(arguments.tree))
    numbers = entry_numbers(matcher)
    by_processor, prospects = shapes(matcher, numbers)
    naive, fired, outcomes = Naive(matcher.rules, matcher.selection), set(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(matcher, Path(scratch), flags=("-O1",))
        for data, mcpu in random_dags(by_processor, arguments.count):
            status, text = ours = programs.by_select(data, mcpu)
            agree = ours == programs.by_python(data, mcpu) == programs.by_cpp(data, mcpu)
            if status != 2:
                dag = read(matcher, data)
                picked = naive.picks(dag, mcpu)
                agree &= _same_picks(matcher, dag, mcpu, picked)
                fired.update(numbers[_key(entry)] for entry in picked.values() if entry and not status)
            outcomes[("select", "can't be selected", "are malformed")[status] if agree else "DIFFER"] += 1
            if not agree:
                print(f"differ on {mcpu}: {data.decode()}\n{text}")
    print(", ".join(f"{count} {what}" for what, count in outcomes.most_common()))
    print(f"Of {len(prospects)} entries, {len(fired)} fired")
    others = Counter(each for number, each in enumerate(prospects) if number not in fired)
    print(*(f"{count} {_IF_NOT_FIRED[each]}" for each, count in sorted(others.items())), sep="\n")
    return "DIFFER" in outcomes


def _same_picks(matcher: Matcher, dag, mcpu: str, picked: dict) -> bool:
    selector = matcher.selector(dag, mcpu)
    try:
        selector.run()
        ours = {}
    except Stuck as stuck:
        ours = {} if stuck.reason else {stuck.node.id: None}
    ours |= {node.id: node.rule for node in selector.graph.order if node.rule >= 0}
    return ours == {name: entry and entry.rule for name, entry in picked.items()}


if __name__ == "__main__":
    sys.exit(main())
