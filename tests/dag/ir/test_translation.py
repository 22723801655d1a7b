"""What instructions become, where the comparison with `lli` can't tell."""

import pytest

from patsel import api

UNCHECKED = api.Checks(verify=False)
G = "ptr addrspace(1)"


def read(library, header, *lines, before=""):
    return library.read_dag("\n".join([before, f"define {header} {{", *lines, "}"]).encode())


def effects(given):
    return [given.dag.nodes[index] for index in given.dag.effects]


def test_poison_and_undef_stay_apart(library):
    given = read(
        library,
        "{ <3 x i8>, i8 } @f(<2 x i8> %v)",
        "%s = shufflevector <2 x i8> %v, <2 x i8> undef, <3 x i32> <i32 1, i32 poison, i32 2>",
        "%e = extractelement <2 x i8> %v, i32 2",
        "%a = insertvalue { <3 x i8>, i8 } poison, <3 x i8> %s, 0",
        "%b = insertvalue { <3 x i8>, i8 } %a, i8 %e, 1",
        "ret { <3 x i8>, i8 } %b",
    )
    assert [*library.evaluate(given, {"v": [1, 2]}).roots.values()] == [
        api.Bits("v3i8", 2, poison=0xFF00, free=0xFF0000),
        api.Bits("i8", 0, poison=0xFF),
    ]


def test_unreachable_returns_poison(library):
    (root,) = library.evaluate(read(library, "i8 @f()", "unreachable")).roots.values()
    assert root.poison == 0xFF


@pytest.mark.parametrize(
    ("fence", "numbers"),
    [
        ("acquire", [4, 1]),
        ('syncscope("workgroup") release', [5, 3]),
        ('syncscope("agent-one-as") seq_cst', [7, 2]),
    ],
)
def test_a_fence_has_its_ordering_and_its_scope(library, fence, numbers):
    given = read(library, "void @f()", f"fence {fence}", "ret void")
    (node,) = effects(given)
    assert (node.op, [given.dag.nodes[each.node].value for each in node.operands]) == (
        "atomic_fence",
        numbers,
    )


@pytest.mark.parametrize(
    ("attributes", "earlier", "expected"),
    [
        ("", "", True),
        ("", f"store i32 0, {G} %q", False),
        ("noalias", f"store i32 0, {G} %q", True),
        ("noalias", f"store i8 0, {G} %next", True),
        ("noalias", f"store i64 0, {G} %back", False),
        ("noalias", f"store i32 0, {G} %any", False),
        ("noalias", f"%l = load {G}, {G} %q\nstore i32 0, {G} %l", False),
        ("", "store i32 0, ptr addrspace(3) null", True),
        ("", "store i32 0, ptr null", False),
        ("", f"%o = atomicrmw add {G} %q, i32 1 monotonic", False),
        ("", f"call void @llvm.memset({G} %back, i8 0, i64 5, i1 false)", False),
        ("noalias", "fence acquire", False),
        ("", "fence release", True),
        ("noalias", "%o = load atomic i32, ptr addrspace(3) null acquire, align 4", False),
        ("noalias readonly", "fence acquire", True),
        ("readonly", f"store i32 0, {G} %q", False),
    ],
)
def test_a_kernels_load_is_invariant_unless_something_earlier_may_clobber_it(
    library, attributes, earlier, expected
):
    given = read(
        library,
        f"amdgpu_kernel void @f({G} {attributes} %p, {G} %q, i64 %i)",
        *(
            f"%{name} = getelementptr i8, {G} %p, i64 {n}"
            for name, n in [("next", 4), ("back", -4), ("any", "%i")]
        ),
        earlier,
        f"%x = load i32, {G} %p",
        "ret void",
    )
    assert effects(given)[-1].memory.invariant == expected


@pytest.mark.parametrize(("convention", "kind"), [("", ""), ("amdgpu_kernel", "volatile")])
def test_other_loads_are_not_invariant(library, convention, kind):
    given = read(
        library, f"{convention} void @f({G} noalias readonly %p)", f"%x = load {kind} i32, {G} %p", "ret void"
    )
    assert not effects(given)[0].memory.invariant


def test_a_store_to_the_same_bytes_stays_after_a_scalar_load(library):
    lines = f"%x = load i32, {G} %p", f"store i32 7, {G} %p", f"%y = load i32, {G} %p", "%z = add i32 %x, %y"
    given = read(library, f"amdgpu_kernel void @f({G} %p)", *lines, f"store i32 %z, {G} %p", "ret void")
    selected = library.select(given, mcpu="gfx1030", checks=UNCHECKED, check=True)
    assert selected.checked.status is api.Status.PROVED
    assert library.evaluate(selected, {"p": 64}, {(1, 64): b"\5\0\0\0"}).bytes_at(1, 64, 4) == b"\14\0\0\0"
    texts = [
        line.text for line in library.assemble(selected).lines if "load" in line.text or "v_" not in line.text
    ]
    assert [text.split()[0] for text in texts[:4]] == [
        *("s_load_dword", "s_waitcnt", "global_store_dword", "global_load_dword")
    ]
    load = next(line for line in library.machine_ir(selected).splitlines() if "addrspace 1" in line)
    assert "noclobber" in load and "invariant" not in load


def test_an_atomic_that_only_some_processors_have_is_refused_for_the_others(library):
    update = f'%x = atomicrmw umax {G} %p, i32 %a syncscope("agent") monotonic'
    given = read(library, f"void @f({G} %p, i32 %a)", update, "ret void")
    assert "UMAX" in library.select(given, mcpu="gfx1200", checks=UNCHECKED).code.instructions[-1].opcode
    with pytest.raises(api.InputError, match=r":3:1: error: on gfx1100, an atomic `umax` may fail"):
        library.select(given, mcpu="gfx1100", checks=UNCHECKED)


@pytest.mark.parametrize(("op", "wanted"), [("and", 0x0A), ("or", 0xAF), ("xor", 0xA5)])
@pytest.mark.parametrize(("size", "offset", "align"), [(1, 3, 1), (1, 0, 4), (2, 2, 2)])
def test_a_narrow_bitwise_atomic_updates_its_word(library, op, wanted, size, offset, align):
    type, pointer = f"i{8 * size}", "ptr addrspace(3) %p"
    update = f"%x = atomicrmw {op} {pointer}, {type} %a monotonic, align {align}"
    given = read(library, f"{type} @f({pointer}, {type} %a)", update, f"ret {type} %x")
    before = bytes([0x11] * offset + [0xAA] + [0] * (size - 1)).ljust(4, b"\x77")
    code = library.select(given, checks=UNCHECKED)
    run = library.evaluate(code, {"p": 8 + offset, "a": 0x0F}, {(3, 8): before})
    assert run.roots["x"].value == 0xAA
    assert run.bytes_at(3, 8, 4) == before.replace(b"\xaa", bytes([wanted]))


def test_a_private_atomic_is_plain(library):
    update = "%x = atomicrmw fmax ptr addrspace(5) %p, half 2.0 seq_cst"
    given = read(library, "void @f(ptr addrspace(5) %p)", update, "ret void")
    assert [(node.op, node.memory.ordering) for node in effects(given)] == [("ld", "none"), ("st", "none")]
    assert library.evaluate(given, {"p": 8}, {(5, 8): b"\0\x3c"}).bytes_at(5, 8, 2) == b"\0\x40"


def test_what_clang_writes_without_optimization_needs_no_memory(library):
    given = read(
        library,
        "i1 @f(i1 %a)",
        "%slot = alloca i1, addrspace(5)",
        "%p = addrspacecast ptr addrspace(5) %slot to ptr",
        "call void @llvm.lifetime.start(ptr addrspace(5) %slot)",
        "store i1 %a, ptr %p",
        "%b = load i1, ptr %p",
        "ret i1 %b",
    )
    assert not effects(given)
    assert [library.evaluate(given, {"a": a}).roots["b"].value for a in (0, 1)] == [0, 1]


def test_a_poison_element_in_an_alloca_spreads_to_no_other(library):
    lines = "%p = alloca i32, addrspace(5)", "store <2 x i16> <i16 poison, i16 5>, ptr addrspace(5) %p"
    given = read(
        library, "<4 x i8> @f()", *lines, "%x = load <4 x i8>, ptr addrspace(5) %p", "ret <4 x i8> %x"
    )
    assert library.evaluate(given).roots["x"].value == (None, None, 5, 0)


def test_a_kernel_has_byref_arguments_and_local_variables(library):
    given = read(
        library,
        "amdgpu_kernel void @f(ptr addrspace(4) byref({ i8, <2 x i16> }) align 16 %r)",
        "%p = getelementptr i8, ptr addrspace(4) %r, i32 6",
        "%x = load i16, ptr addrspace(4) %p",
        "store i8 9, ptr addrspace(3) @a",
        "store i16 %x, ptr addrspace(3) getelementptr (i16, ptr addrspace(3) @b, i32 1)",
        "ret void",
        before="@a = addrspace(3) global i8 undef\n@b = addrspace(3) global [2 x i16] poison, align 8",
    )
    (parameter,) = given.function.parameters
    assert (parameter.size, parameter.align, parameter.offsets) == (8, 16, (0, 4))
    assert dict(given.function.attributes)["amdgpu-lds-size"] == "12"
    written = library.evaluate(given, {"r.0": 0, "r.1": [1, 0x203]}).written
    assert {address: byte.bits for (_, address), byte in written.items()} == {0: 9, 10: 3, 11: 2}


def test_a_buffer_is_accessed_in_the_pieces_that_llc_has(library):
    given = read(
        library,
        "void @f(ptr addrspace(8) inreg %b, <11 x i16> %v)",
        "%p = addrspacecast ptr addrspace(8) %b to ptr addrspace(7)",
        "%q = getelementptr i32, ptr addrspace(7) %p, i32 2",
        "store <11 x i16> %v, ptr addrspace(7) %q",
        "ret void",
    )
    code = library.select(given, mcpu="gfx1030", checks=UNCHECKED).code
    stores = [
        (each.opcode, max(o for o in each.operands if isinstance(o, int)))
        for each in code.instructions
        if "BUFFER" in each.opcode
    ]
    assert [(name.split("_")[2], offset) for name, offset in stores] == [
        ("DWORDX4", 8),
        ("DWORD", 24),
        ("SHORT", 28),
    ]


def test_a_constrained_intrinsic_is_a_strict_node(library):
    told = 'metadata !"olt", metadata !"fpexcept.ignore"'
    call = f"@llvm.experimental.constrained.fcmps(float %a, float 1.0, {told})"
    given = read(library, "i1 @f(float %a) strictfp", f"%x = call i1 {call}", "ret i1 %x")
    (node,) = effects(given)
    assert (node.op, node.operands[2], {*node.flags}) == ("strict_fsetccs", "SETOLT", {"nofpexcept"})


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("float @llvm.fmuladd(float %a, float 2.0, float 0.5)", 3.5),
        ("float @llvm.powi(float %a, i32 5)", 1.5**5),
        ("float @llvm.convert.from.fp16.f32(i16 16640)", 2.5),
        ("i16 @llvm.convert.to.fp16.f32(float %a)", 0x3E00),
        ("i32 @llvm.lround(float %a)", 2),
        ("i32 @llvm.amdgcn.workitem.id.y(), !range !{i32 0, i32 64}", 37),
    ],
)
def test_an_intrinsic(library, call, expected):
    type = call.split()[0]
    given = read(library, f"{type} @f(float %a)", f"%x = call {call}", f"ret {type} %x")
    assert library.evaluate(given, {"a": 1.5}, state={"work-item id y": 37}).roots["x"].value == expected


def test_frexp_of_a_vector(library):
    type = "{ <2 x float>, <2 x i16> }"
    given = read(
        library,
        f"{type} @f(<2 x float> %a)",
        f"%x = call {type} @llvm.frexp(<2 x float> %a)",
        f"ret {type} %x",
    )
    roots = library.evaluate(given, {"a": [12.0, 0.125]}).roots
    assert [each.value for each in roots.values()] == [(0.75, 0.5), (4, 0xFFFE)]
