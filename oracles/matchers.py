"""The library's matcher, and shorthands for writing DAGs as JSON."""

import json
from functools import cache
from pathlib import Path

from oracles.tools import ROOT
from patsel.cache import Cache
from patsel.dag.read import read_dag
from patsel.frontend.load import load_rules
from patsel.matcher import Matcher
from patsel.targets import target_for

LIBRARY = ROOT / "patterns"


def load(path):
    return load_rules(Path(path), library=[LIBRARY, LIBRARY / "prelude"], cache=Cache(None))


@cache
def library():
    rules = load(LIBRARY)
    return Matcher(rules, target_for(rules).selection)


def node(id, op, *operands, type="i32", **more):
    return {"id": id, "op": op, **({"type": type} if type else {}), "operands": list(operands), **more}


def uniform(*ids, type="i32"):
    return [node(id, "arg", type=type, divergent=False) for id in ids]


def load_node(id, pointer, **mem):
    return node(id, "load", pointer, mem={"addrspace": 0, **mem})


def store_node(id, value, pointer, **more):
    return node(id, "store", value, pointer, type=None, mem={"addrspace": 0}, **more)


def encode(nodes, roots=(), mode=None, void=False):
    optional = {key: value for key, value in (("mode", mode), ("void", void)) if value}
    return json.dumps({"nodes": nodes, "roots": list(roots), **optional}).encode()


def read(matcher, data):
    return read_dag(data, "dag.json", matcher.vocabulary)


def listing(matcher, nodes, roots=(), mcpu=None, mode=None):
    """Select for a DAG, and return each instruction as a string."""
    code = matcher.select(read(matcher, encode(nodes, roots, mode)), mcpu)
    return [
        " ".join([*i.defs, *["="] * bool(i.defs), i.opcode, *map(str, i.operands)]) for i in code.instructions
    ]
