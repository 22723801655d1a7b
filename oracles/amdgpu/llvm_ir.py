"""Writes a DAG as a function in LLVM's IR, and reads back the opcodes that `llc` selects for it."""

import re
import subprocess
from collections import Counter

from oracles.amdgpu.dags import BITS
from oracles.tools import tool

_FLOATS = {"f16": "half", "f32": "float", "f64": "double"}
_PLAIN = {"srl": "lshr", "sra": "ashr"}
_SAME = ["smin", "smax", "umin", "umax", "ctpop", "bitreverse", "bswap", "fshr", "fma", "fabs"]
_INTRINSICS = {name: name for name in _SAME} | {f"f{name}": name for name in ("floor", "ceil", "trunc")}
_INTRINSICS |= {f"{name}sat": f"{name}.sat" for name in ("uadd", "usub", "sadd", "ssub")}
_CASTS = {"zext": "zext", "sext": "sext", "trunc": "trunc", "bitconvert": "bitcast", "fpextend": "fpext"}
_CASTS |= {"fpround": "fptrunc", "sint_to_fp": "sitofp", "uint_to_fp": "uitofp"}
_CASTS |= {"fp_to_sint": "fptosi", "fp_to_uint": "fptoui"}
_UPDATES = {"atomic_swap": "xchg"}
# Metadata that keeps llc from expanding an atomic into a loop or a branch on its address.
_PROMISES = "!amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0"
_NOT_PRIVATE = "!noalias.addrspace !1"
_OPTIONS = [
    "-mtriple=amdgcn-amd-amdpal",
    "-mattr=+enable-flat-scratch,-real-true16",
    "-amdgpu-atomic-optimizer-strategy=None",
    "-amdgpu-scalarize-global-loads=false",
    "-stop-after=amdgpu-isel",
]
COPIES = {"COPY", "COPY_TO_REGCLASS", "REG_SEQUENCE", "EXTRACT_SUBREG", "IMPLICIT_DEF"}
COPIES |= {"SPLIT_B64_PSEUDO", "SI_RETURN"}


def _type(name):
    if vector := re.fullmatch(r"v(\d+)(\w+)", name or ""):
        return f"<{vector[1]} x {_type(vector[2])}>"
    return _FLOATS.get(name, name or "void")


class _Function:
    def __init__(self, name, dag):
        self.nodes, self.lines = {node["id"]: node for node in dag["nodes"]}, []
        args = [node for node in dag["nodes"] if node["op"] == "arg"]
        for node in dag["nodes"]:
            if node["op"] not in ("arg", "imm"):
                text = self.access(node) if "mem" in node else self.compute(node)
                self.lines.append(f"%{node['id']} = {text}" if "type" in node else text)
        (root,) = dag["roots"] or [None]
        self.lines.append(f"ret {self.typed(root)}" if root else "ret void")
        listed = ", ".join(f"{_type(a['type'])} {'' if a['divergent'] else 'inreg'} %{a['id']}" for a in args)
        head = f"define {_type(root and self.nodes[root]['type'])} @{name}({listed}) {{"
        self.text = "\n  ".join([head, *self.lines]) + "\n}\n"

    def value(self, name):
        return str(self.nodes[name]["value"]) if self.nodes[name]["op"] == "imm" else f"%{name}"

    def typed(self, name):
        return f"{_type(self.nodes[name]['type'])} {self.value(name)}"

    def step(self, text):
        self.lines.append(f"%t{len(self.lines)} = {text}")
        return f"%t{len(self.lines) - 1}"

    def compute(self, node):
        op, operands, type = node["op"], node.get("operands", []), _type(node.get("type"))
        if op.startswith("int_"):
            name = op.removeprefix("int_").replace("_", ".")
            return f"call {type} @llvm.{name}({', '.join(map(self.typed, operands))})"
        if op in _INTRINSICS or op in ("rotr", "ctlz_zero_undef", "cttz_zero_undef"):
            listed = [
                *map(self.typed, operands[:1] * (op == "rotr") + operands),
                *["i1 true"] * ("undef" in op),
            ]
            name = _INTRINSICS.get(op, "fshr" if op == "rotr" else op[:4])
            return f"call {type} @llvm.{name}({', '.join(listed)})"
        if op in _CASTS:
            return f"{_CASTS[op]} {self.typed(operands[0])} to {type}"
        if op == "fneg":
            return f"fneg {self.typed(operands[0])}"
        if op == "ptradd":
            base = self.step(f"inttoptr {self.typed(operands[0])} to ptr")
            sum = self.step(f"getelementptr inbounds i8, ptr {base}, {self.typed(operands[1])}")
            return f"ptrtoint ptr {sum} to i64"
        if op == "select":
            return f"select {', '.join(map(self.typed, operands))}"
        if op == "setcc":
            relation = operands[2].removeprefix("SET").lower()
            kind = "fcmp" if self.nodes[operands[0]]["type"] in _FLOATS else "icmp"
            op = f"{kind} {'s' * (relation in ('lt', 'le', 'gt', 'ge'))}{relation}"
        flags = " ".join(node.get("flags", ()))
        return f"{_PLAIN.get(op, op)} {flags} {self.typed(operands[0])}, {self.value(operands[1])}"

    def access(self, node):
        op, operands, mem = node["op"], node["operands"], node["mem"]
        kind = f"ptr addrspace({mem['addrspace']})"
        pointer = f"{kind} {self.step(f'''inttoptr {self.typed(operands[op == 'store'])} to {kind}''')}"
        stored = mem.get("type") or node.get("type") or self.nodes[operands[0]]["type"]
        align = f"align {mem.get('align', 1 << (BITS[stored] // 8 - 1).bit_length())}"
        ordered = 'syncscope("agent") monotonic'
        atomic, tail = ("atomic", f"{ordered}, {align}") if "ordering" in mem else ("", f", {align}")
        atomic += " volatile" * mem.get("volatile", False)
        if op == "load":
            text = f"load {atomic} {_type(stored)}, {pointer} {tail}"
            return f"{mem['ext']} {stored} {self.step(text)} to {node['type']}" if "ext" in mem else text
        if op == "store":
            value = self.typed(operands[0])
            value = f"{stored} {self.step(f'trunc {value} to {stored}')}" if "type" in mem else value
            return f"store {atomic} {value}, {pointer} {tail}"
        data = ", ".join(map(self.typed, operands[1:]))
        tail = f"{align}, {_PROMISES}, {_NOT_PRIVATE}"
        if op == "atomic_cmp_swap":
            pair = self.step(f"cmpxchg {pointer}, {data} {ordered} monotonic, {tail}")
            return f"extractvalue {{{stored}, i1}} {pair}, 0"
        name = _UPDATES.get(op, op.removeprefix("atomic_load_"))
        return f"atomicrmw {name} {pointer}, {data} {ordered}, {tail}"


def module_of(dags):
    functions = "".join(_Function(name, dag).text for name, dag in dags.items())
    return functions + "!0 = !{}\n!1 = !{i32 5, i32 6}\n"


def selected_by_llc(dags, mcpu, llc=None, *options):
    """Return the opcodes that `llc` selects for each named DAG, other than copies."""
    command = [llc or tool("llc-22"), f"-mcpu={mcpu}", *_OPTIONS, *options, "-o", "-"]
    done = subprocess.run(command, input=module_of(dags), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = {}
    for name, body in re.findall(r"^name: +(\w+)$.*?^body: +\|$(.*?)^\.\.\.", done.stdout, re.M | re.S):
        opcodes = re.findall(r"^    (?:[^=\n]*= )?(?:[a-z-]+ )*([A-Z]\w+)", body, re.M)
        found[name] = Counter(opcode for opcode in opcodes if opcode not in COPIES)
    return found
