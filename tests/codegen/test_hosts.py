"""Generated matchers in a host that has its own node type and supplies callbacks for untranslated C++."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from oracles.generated_matchers import gxx, run

SELECTED = "SHLI $0 3; ROTI %0 -3; REV %1; CLZ %2; FASTPOP %3; SW %4 $0 0; "


def test_the_callbacks_are_listed(toy):
    listed = {callback.name: callback.kind for callback in toy.generated.callbacks}
    assert listed == {"HasClz": "predicate", "Scaled": "complex", "lucky": "guard", "scrambled": "transform"}


def test_a_cpp_host(toy, library, tmp_path):
    headers = [
        f'-D{name}_HEADER="{each.directory}/matcher.h"' for name, each in (("TOY", toy), ("LIBRARY", library))
    ]
    gxx(
        *headers,
        Path(__file__).with_name("host.cpp"),
        *toy.library,
        *library.library,
        "-o",
        tmp_path / "host",
    )
    done = run(tmp_path / "host")
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.decode().splitlines() == [
        "node 6: no rule matches",
        SELECTED,
        "node 7: it is on a cycle",
        "node 7: it is glued to a node with no instruction",
        "FASTPOP $0; SW %0 $0 0; ",
        "uniform",
        "V_BFI_B32_e64",
        "sdst:SReg_32:-1 ;src0:SReg_32:-1 src1:SReg_32:-1 src2:SReg_32:0 ;",
        "v_add_u32_e64 $vdst, $src0, $src1 $clamp",
        "v_add_nc_u32_e64 $vdst, $src0, $src1 $clamp",
        "2, 1, 2, 1 owner",  # In IEEE mode, the operand is made quiet first.
    ]


@dataclass
class Expr:
    id: int
    op: str
    kids: tuple = ()
    number: int = 0
    glue: object = None
    type: str = "i32"


def test_a_python_host_with_a_chain_of_token_factors(library):
    module, asked = library.module, []

    class Host(module.Adapter):
        """Node 0 is an argument. An odd one is a store after the `TokenFactor` of all earlier stores."""

        def id(self, node):
            asked.append(node)
            return f"t{node}"

        def opcode(self, node):
            return "ISD::STORE" if node % 2 else "ISD::TokenFactor" if node else "arg"

        def types(self, node):
            return [] if node else ["i32"]

        def operands(self, node):
            return [(0, 0), (0, 0)] if node % 2 else []

        def value(self, node):
            raise AssertionError

        def memory(self, node):
            return module.Memory(3, 4, "i32") if node % 2 else None

        def chain(self, node):
            return [each for each in range(node - 2 + node % 2, node) if each > 0]

    code = module.select(Host(), {}, range(1, 2000, 2))
    assert [each.covers for each in code.instructions if each.mem] == [(f"t{n}",) for n in range(1, 2000, 2)]
    assert len(asked) < 8 * 2000


def test_a_python_host(toy):
    module = toy.module

    class Adapter(module.Adapter):
        def id(self, node):
            return str(node.id)

        def opcode(self, node):
            return node.op if node.op == "arg" else f"ISD::{node.op}"

        def types(self, node):
            return [] if node.op == "STORE" else [node.type]

        def operands(self, node):
            return [(kid, 0) for kid in node.kids]

        def value(self, node):
            return node.number

        def glue(self, node):
            return node.glue

        def memory(self, node):
            return module.Memory(0, 4, "i32") if node.op == "STORE" else None

    x, three = Expr(0, "arg"), Expr(1, "Constant", number=3)
    value = Expr(3, "BSWAP", (Expr(2, "SHL", (x, three)),))
    value = Expr(5, "BITREVERSE", (Expr(4, "ROTR", (value, three)),), 7)
    value = Expr(7, "CTPOP", (Expr(6, "CTLZ", (value,)),))
    store = Expr(8, "STORE", (value, x))
    callbacks = {
        "HasClz": lambda: True,
        "lucky": lambda node: node.number == 7,
        "scrambled": lambda node: [-node.number],
        "Scaled": lambda node: [(node.kids[0], 0), node.kids[1].number] if node.op == "SHL" else None,
    }
    code = module.select(Adapter(), {}, [store], answers={"hasFastCount()": 1}, callbacks=callbacks)
    assert "".join(" ".join([i.opcode, *map(str, i.operands)]) + "; " for i in code.instructions) == SELECTED
    for name in callbacks:
        with pytest.raises(module.Stuck):
            module.select(Adapter(), {}, [store], callbacks={k: v for k, v in callbacks.items() if k != name})
    with pytest.raises(module.Mistake, match=r"question `hasFastCount`; did you mean `hasFastCount\(\)`"):
        module.select(Adapter(), {}, [store], answers={"hasFastCount": 1})
    with pytest.raises(module.Mistake, match="callback `luky`; did you mean `lucky`"):
        module.select(Adapter(), {}, [store], callbacks={"luky": print})
    stranger = callbacks | {"Scaled": lambda node: [(Expr(9, "arg"), 0), 1]}
    with pytest.raises(module.Mistake, match="node `9` is not in this DAG"):
        module.select(Adapter(), {}, [store], callbacks=stranger)
    with pytest.raises(module.Mistake, match="node `1`: unknown type `int`"):
        module.select(Adapter(), {"k": (Expr(1, "Constant", type="int"), 0)})
    with pytest.raises(module.Mistake, match="id is '', and must be a string"):
        module.select(Adapter(), {"k": (Expr("", "Constant"), 0)})
    value.glue = x
    with pytest.raises(module.Mistake, match="node `7` is glued to `0`, which has no instruction"):
        module.select(Adapter(), {}, [store])
    value.kids = (value,)
    with pytest.raises(module.Mistake, match="node `7` is on a cycle"):
        module.select(Adapter(), {}, [store])
