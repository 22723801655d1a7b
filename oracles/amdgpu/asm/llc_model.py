"""llc as the oracle for the memory model: it compiles the IR of a seeded DAG of accesses and fences."""

import random
import re

from oracles.amdgpu.asm import waits
from oracles.amdgpu.dags import Builder

FLAT, GLOBAL, REGION, LOCAL, CONSTANT, PRIVATE = range(6)
SCOPES = ("singlethread", "wavefront", "workgroup", "agent", "system")
ORDERINGS = {
    "load": ("unordered", "monotonic", "acquire", "seq_cst"),
    "store": ("unordered", "monotonic", "release", "seq_cst"),
    "update": ("monotonic", "acquire", "release", "acq_rel", "seq_cst"),
}
_UPDATES = {"atomic_swap": "xchg", **{f"atomic_load_{op}": op for op in ("add", "and", "xor", "umax")}}
_FAILURE = {"release": "monotonic", "acq_rel": "acquire"}
# Metadata that keeps llc from expanding an atomic into a loop: patsel's DAGs are already legal.
_AS_IT_IS = ", !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0, !noalias.addrspace !1"
_FENCE_ORDERINGS = {4: "acquire", 5: "release", 6: "acq_rel", 7: "seq_cst"}
_FENCE_SCOPES = ("singlethread", "", "agent", "workgroup", "wavefront")
_WIDTHS = ("CU", "SE", "DEV", "SYS")


def random_dag(seed, mcpu):
    rng, build = random.Random(f"{seed} {mcpu}"), Builder()
    values, made = {"i32": [], "i64": []}, []

    def value(type):
        if not values[type] or (rng.random() < 0.3 and len(values[type]) < 4):
            values[type].append(build.node("arg", type=type, divergent=rng.random() < 0.6))
        return rng.choice(values[type])

    spaces = [FLAT, FLAT, GLOBAL, GLOBAL, GLOBAL, LOCAL, LOCAL, CONSTANT, PRIVATE]
    for _ in range(rng.randint(4, 10)):
        if rng.random() < 0.15:
            numbers = rng.choice([*_FENCE_ORDERINGS]), rng.randrange(len(_FENCE_SCOPES))
            operands = [build.node("timm", value=number) for number in numbers]
            build.node("atomic_fence", *operands, type=None)
        space = rng.choice(spaces + [REGION] * (mcpu not in ("gfx90a", "gfx1200")))
        kind = rng.choice({CONSTANT: ["load"], PRIVATE: ["load", "store"]}.get(space, [*ORDERINGS]))
        mem = {"addrspace": space, "volatile": rng.random() < 0.25}
        if kind == "update" or (space in (FLAT, GLOBAL, LOCAL) and rng.random() < 0.5):
            mem |= {"ordering": rng.choice(ORDERINGS[kind]), "scope": rng.choice(SCOPES)}
        type = "i32" if space == REGION else rng.choice(["i32", "i64"])
        pointer = value("i64" if space in (FLAT, GLOBAL, CONSTANT) else "i32")
        op = f"atomic_{kind}" if "ordering" in mem else kind
        if kind == "store":
            build.node(op, value(type), pointer, type=None, mem=mem)
            continue
        op = rng.choice([*_UPDATES, "atomic_cmp_swap"]) if kind == "update" else op
        data = [value(type) for _ in range((kind == "update") + (op == "atomic_cmp_swap"))]
        result = build.node(op, pointer, *data, type=type, mem=mem)
        if kind == "load" or rng.random() < 0.6:
            result = build.node("add", result, value(type), type=type) if rng.random() < 0.3 else result
            values[type].append(result)
            made.append(result)
    return build.dag(*made)


def _mark(name):
    return f'call void asm sideeffect "; node {name}", "~{{memory}}"()'


def _is_ordered(node):
    mem = node.get("mem", {})
    return node["op"] == "atomic_fence" or mem.get("volatile") or "ordering" in mem


def _access(node, types):
    name, op, mem = node["id"], node["op"], node["mem"]
    *data, address = (
        node["operands"] if op.endswith("store") else [*node["operands"][1:], node["operands"][0]]
    )
    type = types[data[0] if data else name]
    # llc selects only atomics in the region space.
    space = LOCAL if mem["addrspace"] == REGION and "ordering" not in mem else mem["addrspace"]
    pointer = f"ptr addrspace({space})"
    scope = f'syncscope("{mem["scope"]}") ' if mem.get("scope", "system") != "system" else ""
    ordering, volatile = mem.get("ordering", ""), "volatile " * mem["volatile"]
    operands = [f"{pointer} %p{name}", *(f"{type} %{each}" for each in data)]
    tail = f" {scope}{ordering}, align {int(type[1:]) // 8}"
    yield _mark(name)
    yield f"%p{name} = inttoptr {types[address]} %{address} to {pointer}"
    if op.endswith("load"):
        yield f"%{name} = load {'atomic ' * bool(ordering)}{volatile}{type}, {operands[0]}{tail}"
    elif op.endswith("store"):
        yield f"store {'atomic ' * bool(ordering)}{volatile}{', '.join(operands[::-1])}{tail}"
    elif op == "atomic_cmp_swap":
        tail = tail.replace(",", f" {_FAILURE.get(ordering, ordering)},")
        yield f"%pair{name} = cmpxchg {volatile}{', '.join(operands)}{tail}{_AS_IT_IS}"
        yield f"%{name} = extractvalue {{{type}, i1}} %pair{name}, 0"
    else:
        yield f"%{name} = atomicrmw {volatile}{_UPDATES[op]} {', '.join(operands)}{tail}{_AS_IT_IS}"


def _function(number, dag):
    """Return the DAG as an IR function. An inline-asm comment marks each access, and stops reordering."""
    types = {node["id"]: node.get("type") for node in dag["nodes"]}
    values = {node["id"]: node.get("value") for node in dag["nodes"]}
    arguments, body = [], []
    for node in dag["nodes"]:
        name = node["id"]
        if node["op"] == "arg":
            arguments.append(f"{node['type']} {'inreg ' * (not node['divergent'])}%{name}")
        elif node["op"] == "add":
            body.append(f"%{name} = add {node['type']} %{', %'.join(node['operands'])}")
        elif node["op"] == "atomic_fence":
            ordering, scope = (values[each] for each in node["operands"])
            body += [_mark(name), f'fence syncscope("{_FENCE_SCOPES[scope]}") {_FENCE_ORDERINGS[ordering]}']
        elif node["op"] != "timm":
            body += _access(node, types)
    body += [f'call void asm sideeffect "", "v"({types[root]} %{root})' for root in dag["roots"]]
    return "\n".join([f"define void @f{number}({', '.join(arguments)}) {{", *body, "ret void", "}", ""])


def required(dags, mcpu):
    """Return, for each DAG, the `_steps` that llc emits for each effect, or None for a plain access.

    SIInsertWaitcnts is skipped: it would drop the waits that the function's prologue makes redundant, and add
    waits for llc's own registers.
    """
    text = "".join(_function(*each) for each in enumerate(dags)) + "!0 = !{}\n!1 = !{i32 5, i32 6}\n"
    options = ["-amdgpu-atomic-optimizer-strategy=None", "-stop-after=si-memory-legalizer"]
    mir = re.sub(r" *S_WAITCNT_lds_direct.*\n|_soft\b", "", waits.llc(text, mcpu, *options))
    functions = waits.from_mir(mir, mcpu, "-start-after=si-insert-waitcnts")
    found = []
    for dag, lines in zip(dags, functions, strict=True):
        parts = (part.split("\n") for part in "\n".join(lines).split("; node ")[1:])
        by_node = {name: rest for name, *rest in parts}
        effects = [node for node in dag["nodes"] if node["id"] in by_node]
        found.append({n["id"]: _steps(by_node[n["id"]]) if _is_ordered(n) else None for n in effects})
    return found


def _steps(lines):
    """Return each cache control and the access, then "next", with the counters that must be 0 before it."""
    steps, zero = [], set()
    for text in lines:
        zero |= {name for name in waits.counts(text) if not name.startswith("depctr")}
        if waits.ACCESS.match(text):
            steps.append((text, zero))
            zero = set()
    return [*steps, ("next", zero)]


def _counters(text, mcpu):
    """Return the wait counters that an instruction increments."""
    if waits.CACHE_CONTROL.match(text) and not re.match("buffer_wbl2|global_", text):
        return set()
    gfx12, gfx9 = mcpu == "gfx1200", mcpu.startswith("gfx9")
    local, scalar = ("dscnt", "kmcnt") if gfx12 else ("lgkmcnt", "lgkmcnt")
    if text.startswith(("ds_", "s_load")):
        return {local if text.startswith("ds_") else scalar}
    returns = re.search(r"_load_|global_inv|_atomic_.*(glc|RETURN)", text)
    vector = ("loadcnt" if returns else "storecnt") if gfx12 else "vmcnt" if returns or gfx9 else "vscnt"
    return {vector, local} if text.startswith("flat_") else {vector}


def _bits(text):
    """Return a line's cache bits and scopes. A scope implies the narrower ones."""
    scope = re.search(r"SCOPE_(\w+)", text)
    return {*re.findall(r"\b[gsd]lc\b", text), *_WIDTHS[1 : 1 + _WIDTHS.index(scope[1] if scope else "CU")]}


def _kind(text):
    return text.split()[0] if waits.CACHE_CONTROL.match(text) else "access"


def differences(lines, wanted, mcpu):
    """Return where patsel's lines are weaker than `wanted`, and where they set more cache bits.

    `wanted` comes from `required`. Any counter may be above 0 when the block starts.
    """
    timeline, zero = [], set()
    for line in lines:
        zero = zero | {name for name, count in waits.counts(line.text).items() if count == 0}
        if waits.ACCESS.match(line.text):
            timeline.append((line.origin.covers[0], line.text, zero))
            zero = zero - _counters(line.text, mcpu)
    timeline.append((None, "end", zero))
    weaker, stronger = [], []
    after = 0
    for node, steps in wanted.items():
        places = [index for index, (name, _, _) in enumerate(timeline) if name == node]
        after = places[-1] + 1 if places else after  # A fence may be only waits.
        if steps is None:
            continue
        ours = [timeline[index] for index in [*places, after]]
        if [_kind(text) for _, text, _ in ours[:-1]] != [_kind(text) for text, _ in steps[:-1]]:
            weaker.append((node, "cache controls", [text for text, _ in steps]))
            continue
        for (_, text, zero), (theirs, needed) in zip(ours, steps, strict=True):
            bits = (_bits(text), _bits(theirs)) if theirs != "next" else (set(), set())
            weaker += [(node, text, lacked) for lacked in sorted(needed - zero | bits[1] - bits[0])]
            stronger += [(node, text, extra) for extra in sorted(bits[0] - bits[1])]
    return weaker, stronger
