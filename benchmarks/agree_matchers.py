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
from pathlib import Path

from benchmarks.support.matchers import matcher_of
from oracles.generated_matchers import Programs
from oracles.matchers import read
from oracles.naive_matcher import Naive
from patsel.matcher import Matcher
from patsel.matcher.plan import Check
from patsel.matcher.runtime.tables import Stuck
from patsel.search.dag_search import DagSearch, has_shape
from patsel.semantics.context import Machine
from patsel.targets import target_for
from patsel.terms import TRUE

_ALIKE = [
    ("add", "sub", "or"),
    ("and", "or", "xor"),
    ("shl", "srl", "sra"),
    ("fneg", "fabs"),
    ("zext", "sext"),
]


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


def shapes(matcher: Matcher) -> tuple[dict[str, list[dict]], set[object], Counter[str]]:
    """Return DAGs that match entries, by processor; the entries that can fire; and why others can't."""
    processors = [Machine(name, facts, name) for name, facts in matcher.selection.processors.items()]
    search, dags, able, unable = DagSearch(matcher, processors), defaultdict(list), set(), {}
    for opcode in matcher.opcodes:
        for number, plan in enumerate(matcher.plans(opcode)):
            key = _key(plan.entry)
            if key in able:
                continue
            if not has_shape(plan) or any(test.check in (Check.HOST, Check.HOLDS) for test in plan.tests):
                unable[key] = "need a callback"
            elif not search.enabled_on(plan):
                unable[key] = "are enabled on no processor"
            elif search.never(search.match_conditions(opcode, number).wins):
                unable[key] = "are proved never to win"
            elif witness := search.winning(opcode, number, {}, lambda _: TRUE) or search.matching(
                opcode, number
            ):
                able.add(key)
                dags[witness.mcpu].append(witness.dag)
            else:
                unable[key] = "got no DAG"
    able |= {key for key, why in unable.items() if why == "got no DAG"}
    return dags, able, Counter(why for key, why in unable.items() if key not in able)


def _key(entry) -> object:
    """Identify an entry, so that its 32-bit and 64-bit pointer instances count as one."""

    def bare(tree) -> object:
        types = tuple(name.replace("i64", "i32") for name in tree.types)
        return tree.op, tree.value, tree.names, tree.guards, types, tuple(map(bare, tree.operands))

    return entry.rule, entry.rank, bare(entry.source)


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
    by_processor, able, unable = shapes(matcher)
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
                fired.update(_key(entry) for entry in picked.values() if entry and not status)
            outcomes[("select", "can't be selected", "are malformed")[status] if agree else "DIFFER"] += 1
            if not agree:
                print(f"differ on {mcpu}: {data.decode()}\n{text}")
    print(", ".join(f"{count} {what}" for what, count in outcomes.most_common()))
    fired &= able
    print(f"{len(fired)} of the {len(able)} entries that can fire did: {len(fired) / len(able):.1%}")
    print(*(f"{count} {why}" for why, count in unable.most_common()), sep="\n")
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
