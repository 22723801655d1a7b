from oracles.tools import llvm_includes
from patsel import api
from tests.verify.helpers import TOY

RULE = "def : Pat<(add i32:$x, 0), (i32 GPR:$x)>;"
SINCE_LLVM_22 = {"v2i128", "v256bf16", "v512bf16", "v2048bf16"}


def test_the_prelude_has_llvms_value_types_in_llvms_order():
    ours, theirs = (
        api.loads(TOY + RULE, include_dirs=dirs).rule_set.types for dirs in ([], [llvm_includes(22)])
    )
    named = [each for each in theirs.values() if each.name.isidentifier()]
    assert [each for each in ours.values() if each.name not in SINCE_LLVM_22] == named
