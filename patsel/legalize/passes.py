"""The order of the rewrites."""

from collections.abc import Sequence

from patsel.legalize import division, floats, integers, memory, simplify, vectors, wide
from patsel.legalize.merge import merge_accesses
from patsel.legalize.rewriter import Block, Context, Rewriter, Table, joined

_ALWAYS = joined(
    simplify.ALWAYS,
    vectors.ALWAYS,
    integers.ALWAYS,
    wide.ALWAYS,
    division.ALWAYS,
    floats.ALWAYS,
    memory.ALWAYS,
)
_IF_STUCK = joined(
    vectors.IF_STUCK, division.IF_STUCK, integers.IF_STUCK, wide.IF_STUCK, floats.IF_STUCK, memory.IF_STUCK
)


def run(context: Context, block: Block, first: Table, last: Sequence[Table]) -> Block:
    always = joined(first, _ALWAYS)
    block = Rewriter(context, always, _IF_STUCK).run(block)
    # Only now are the users of the legal nodes known.
    block = Rewriter(context, always, _IF_STUCK).run(merge_accesses(context, block))
    ops = {node.op for node in block.live()}
    for table in (*last, vectors.LAST):
        if not ops.isdisjoint(table):
            block = Rewriter(context, table, {}).run(block)
            ops = {node.op for node in block.live()}
    return block
