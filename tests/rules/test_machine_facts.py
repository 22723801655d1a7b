"""What the rule form says of the machine: byte order and atomic accesses."""

import pytest

from patsel.diagnostics import InputError
from patsel.rules.fingerprint import changed
from patsel.rules.merge import merge
from tests.frontend.support import on_toy

RULE = "def : Pat<(add i32:$a, i32:$b), (ADD $a, $b)>;"


def with_orders(*big_endian):
    stated = "".join(f"def : ByteOrder<{bit}>;" for bit in big_endian)
    return on_toy(f"class ByteOrder<bit big> {{ bit IsBigEndian = big; }} {stated} {RULE}")


def test_byte_order_is_what_the_records_agree_on():
    assert on_toy(RULE).byte_order == with_orders().byte_order == ""
    assert with_orders(0, 0).byte_order == "little"
    assert with_orders(1).byte_order == "big"
    with pytest.raises(InputError, match="both big-endian and little-endian"):
        with_orders(0, 1)


def test_byte_order_is_merged():
    assert merge([with_orders(), with_orders(1)]).byte_order == "big"
    with pytest.raises(InputError, match="different byte orders"):
        merge([with_orders(0), with_orders(1)])


def test_a_change_of_byte_order_reaches_every_rule():
    assert changed(with_orders(0), with_orders(0)) == set()
    assert changed(with_orders(0), with_orders(1)) == {0}


def test_an_instruction_may_be_atomic_unless_it_says_otherwise():
    rules = on_toy(f"""{RULE}
        def PLAIN : Inst<(outs GPR:$d), (ins GPR:$a)> {{ bit maybeAtomic = 0; }}
        def : Pat<(sub i32:$a, i32:$a), (PLAIN $a)>;""")
    assert rules.instructions["ADD"].maybe_atomic
    assert not rules.instructions["PLAIN"].maybe_atomic


def test_naming_an_ordering_pass_reaches_every_rule():
    named = on_toy(f'class OrderingPass {{ string OrderingPassName = "Fences"; }} def : OrderingPass; {RULE}')
    assert merge([on_toy(RULE), named]).ordering_pass == "Fences"
    assert changed(on_toy(RULE), named) == {0}
