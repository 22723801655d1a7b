"""What a ComplexPattern's descriptor of global memory must hold."""

import pytest

from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.registers import Register
from patsel.targets.amdgpu.memory.linear_buffers import ADDR64, has_role
from patsel.targets.amdgpu.subtargets import GENERATION, GFX9
from patsel.terms import const

FORMAT, ATC = 0xF << 108, 1 << 120


@pytest.mark.parametrize("is_hsa", [False, True])
@pytest.mark.parametrize("has_bit", [False, True])
@pytest.mark.parametrize("generation", [GFX9 - 1, GFX9])
def test_the_atc_bit_is_set_just_under_hsa_until_gfx9(generation, has_bit, is_hsa):
    context = ProofContext(Machine("gpu", {GENERATION: generation, "isAmdHsaOS()": int(is_hsa)}))
    descriptor = Register(context, "descriptor", const(FORMAT | ATC * has_bit, 128))
    descriptor.role = ADDR64
    assert has_role(context, descriptor) is const(generation == GFX9 or has_bit == is_hsa, 1)
