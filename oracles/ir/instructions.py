"""Each step adds a random instruction on a given value, and returns the results.

The IR itself tests what would make a result poison, and then selects a constant. So every function has
exactly one result, and a reader that gives too much poison is as wrong as one that gives other bits.
"""

from oracles.ir.body import FLOATS, Type, Value

WIDTHS = (1, 3, 8, 8, 16, 16, 17, 24, 32, 32, 32, 48, 64, 64, 65, 128)
MEMORY = 96  # The bytes at `%m` that a function may use as it likes.
_I32, _BIT = Type("i32"), Type("i1")
_INTEGER_TESTS = "eq ne ult ule ugt uge slt sle sgt sge"
_FLOAT_TESTS = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
_UPDATES = "xchg add sub and or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat"


def random_type(rng):
    scalar = rng.choice([*FLOATS]) if rng.random() < 0.3 else f"i{rng.choice(WIDTHS)}"
    return Type(scalar, rng.choice((0, 0, 0, 1, 2, 3, 4, 5)) if Type(scalar).width <= 64 else 0)


def _pick(body, words):
    return body.rng.choice(words.split())


def _members(body, types, text):
    struct = f"{{ {', '.join(map(str, types))} }}"
    whole = body.emit(struct, text.format(struct))
    return [body.emit(type, f"extractvalue {whole}, {number}") for number, type in enumerate(types)]


def _wrapping(body, a):
    op, sign, b = _pick(body, "add sub mul"), _pick(body, "s u"), body.operand(a.type)
    call = f"call {{}} @llvm.{sign}{op}.with.overflow({a}, {b})"
    plain, overflows = _members(body, [a.type, a.type.of("i1")], call)
    return plain, overflows, body.select(overflows, a, body.binary(f"{op} n{sign}w", a, b))


def _bitwise(body, a):
    b = body.operand(a.type)
    apart = body.compare("eq", body.binary("and", a, b), body.number(a.type, 0))
    plain = body.binary(_pick(body, "add sub mul and or xor"), a, b)
    return plain, body.guarded(apart, body.binary("or disjoint", a, b))


def _shift(body, a):
    amount = body.binary(
        "and", body.operand(a.type), body.number(a.type, 2 ** a.type.width.bit_length() // 2 - 1)
    )
    pairs = [("shl nuw", "lshr"), ("shl nsw", "ashr"), ("lshr exact", "shl"), ("ashr exact", "shl")]
    op, back = body.rng.choice(pairs)
    plain = body.binary(op.split()[0], a, amount)
    keeps = body.compare("eq", body.binary(back, plain, amount), a)
    saturated = body.call(a.type, _pick(body, "sshl.sat ushl.sat"), a, amount)
    return plain, body.guarded(keeps, body.binary(op, a, amount)), saturated


def _divide(body, a):
    if a.type.width == 1:
        return ()
    sign, b, one = _pick(body, "s u"), body.operand(a.type), body.number(a.type, 1)
    b = body.guarded(body.compare("ugt", body.binary("add", b, one), one), b)  # Neither 0 nor -1.
    rest = body.binary(f"{sign}rem", a, b)
    exact = body.guarded(
        body.compare("eq", rest, body.number(a.type, 0)), body.binary(f"{sign}div exact", a, b)
    )
    return body.binary(f"{sign}div", a, b), rest, exact


def _integer_intrinsic(body, a):
    type, b = a.type, body.operand(a.type)
    op = _pick(body, "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat")
    count = body.call(type, _pick(body, "ctlz cttz"), a, "i1 true")
    return (
        body.call(type, op, a, b),
        body.call(type, _pick(body, "ctpop bitreverse" + " bswap" * (type.width % 16 == 0)), a),
        body.call(type, _pick(body, "ctlz cttz abs"), a, "i1 false"),
        body.guarded(body.compare("ne", a, body.number(type, 0)), count),
        body.call(type, _pick(body, "fshl fshr"), a, b, body.operand(type)),
        body.call(type.of(_pick(body, "i2 i8 i32")), _pick(body, "scmp ucmp"), a, b),
    )


def _resize(body, a):
    type = a.type.of(f"i{body.rng.choice([each for each in WIDTHS if each <= 64 or not a.type.length])}")
    plain = body.resize(a, type, _pick(body, "zext sext"))
    if type.width >= a.type.width:
        positive = body.compare("sge", a, body.number(a.type, 0))
        return plain, body.guarded(positive, body.cast("zext nneg", a, type))
    flag, back = body.rng.choice([("nuw", "zext"), ("nsw", "sext")])
    keeps = body.compare("eq", body.cast(back, plain, a.type), a)
    return plain, body.guarded(keeps, body.cast(f"trunc {flag}", a, type))


def _to_float(body, a):
    # The host would convert to a `half` through a `float`, and so round twice.
    scalar = _pick(body, "float double" + " half" * (a.type.width <= 24))
    return [body.cast(_pick(body, "sitofp uitofp"), a, a.type.of(scalar))]


def _arithmetic(body, a):
    op, b = _pick(body, "fadd fsub fmul fdiv"), body.operand(a.type)
    plain = body.binary(op, a, b)
    flagged = body.guarded(body.compare("ord", plain, plain), body.binary(f"{op} nnan", a, b))
    return body.without_nan(plain), flagged, body.emit(a.type, f"fneg {a}")


def _float_intrinsic(body, a):
    type, b = a.type, body.operand(a.type)
    least = body.call(type, _pick(body, "minnum maxnum"), a, b)
    computed = [
        body.call(type, _pick(body, "sqrt floor ceil trunc rint nearbyint round roundeven"), a),
        body.call(type, _pick(body, "minimum maximum minimumnum maximumnum"), a, b),
        body.binary("fadd", least, body.number(type, 0)),  # Either zero may be the lesser.
        body.call(type, "ldexp", a, body.number(type.of("i32"), body.rng.randrange(-20, 20))),
        body.call(type, "powi", a, f"i32 {body.rng.randrange(-1, 3)}"),
        *([] if type.scalar == "half" else [body.call(type, "fma", a, b, body.operand(type))]),
    ]
    tested = body.call(type.of("i1"), "is.fpclass", a, f"i32 {body.rng.randrange(1024)}")
    return (
        *map(body.without_nan, computed),
        body.call(type, "copysign", body.call(type, "fabs", a), b),
        tested,
    )


def _from_float(body, a):
    other, whole = a.type.of(body.rng.choice([*FLOATS])), a.type.of(_pick(body, "i16 i17 i32 i64"))
    converted = body.cast("fpext" if other.width > a.type.width else "fptrunc", a, other)
    size = body.call(a.type, "fabs", a)
    op, operand = body.rng.choice([("fptosi", a), ("fptoui", size)])
    fits = body.guarded(body.compare("olt", size, body.number(a.type, 16384)), body.cast(op, operand, whole))
    saturated = body.call(whole, _pick(body, "fptosi.sat fptoui.sat"), body.without_nan(a))
    return body.without_nan(converted), fits, saturated


def _choose(body, a):
    b = body.operand(a.type)
    condition = body.compare(_pick(body, _FLOAT_TESTS if a.type.is_float else _INTEGER_TESTS), a, b)
    whole = body.select(body.operand(_BIT), body.emit(a.type, f"freeze {a}"), b)
    return condition, body.select(condition, body.operand(a.type), b), whole


def _bit_cast(body, a):
    widths = [each for each in (1, 3, 8, 16, 32, 64) if not a.type.bits % each and a.type.bits <= 16 * each]
    width = body.rng.choice([*widths, a.type.bits][: len(widths) + (a.type.bits <= 128)])
    return [body.cast("bitcast", a, Type(f"i{width}", a.type.bits // width * (width < a.type.bits)))]


def _elements(body, a):
    rng, element, length = body.rng, Type(a.type.scalar), a.type.length
    if not length:
        return [body.emit(Type(a.type.scalar, 1), f"insertelement <1 x {element}> poison, {a}, i32 0")]
    variable = body.binary("urem", body.operand(_I32), body.number(_I32, length))
    index = rng.choice([variable, f"i64 {rng.randrange(length)}"])
    picks = [f"i32 {rng.randrange(2 * length)}" for _ in range(rng.randint(1, 4))]
    type = Type(a.type.scalar, len(picks) + 1)
    mask = f"<{type.length} x i32> <i32 poison, {', '.join(picks)}>"
    shuffled = body.emit(type, f"shufflevector {a}, {body.operand(a.type)}, {mask}")
    found = [
        body.emit(element, f"extractelement {a}, {index}"),
        body.emit(a.type, f"insertelement {a}, {body.operand(element)}, {index}"),
        body.emit(type, f"insertelement {shuffled}, {body.operand(element)}, i8 0"),
    ]
    if a.type.is_float:
        reduced = body.call(element, f"vector.reduce.{_pick(body, 'fadd fmul')}", body.operand(element), a)
        return *found, body.without_nan(reduced)
    return *found, body.call(element, f"vector.reduce.{_pick(body, 'add mul and or xor smin umax')}", a)


def _aggregate(body, a):
    b, type = body.operand(_I32), f"{{ i32, [2 x {a.type}] }}"
    whole = body.emit(type, f"insertvalue {type} zeroinitializer, {a}, 1, {body.rng.randrange(2)}")
    whole = body.emit(type, f"insertvalue {whole}, {b}, 0")
    return body.emit(a.type, f"extractvalue {whole}, 1, 1"), body.emit(_I32, f"extractvalue {whole}, 0")


def _address(body, base):
    """An address less than 48 bytes after `base`."""
    type = Type(_pick(body, "i8 i16 i32 i64"))
    index = body.binary("and", body.operand(type), body.number(type, 1))
    back = body.binary("sub", body.number(type, 0), index)
    flags, indices = body.rng.choice(
        [
            (
                "inbounds nuw",
                f"{{ i8, [3 x i16], i64 }}, {base}, {index}, i32 1, i32 {body.rng.randrange(3)}",
            ),
            ("inbounds", f"[2 x <{{ i8, i32 }}>], {base}, i32 2, {back}, i32 1"),
            ("nusw", f"[3 x i32], {base}, {index}, {index}"),
            ("", f"i8, {base}, i64 {body.rng.randrange(48)}"),
        ]
    )
    return body.emit(base.type, f"getelementptr {body.rng.choice([flags, ''])} {indices}")


def _access(body, a):
    if a.type.size > MEMORY // 2:
        return ()
    base = Value(f"ptr addrspace({body.space})", "%m")
    address, other = _address(body, base), Type(_pick(body, "i8 i16 i32 i64"), body.rng.choice((0, 2, 3)))
    if a.type.width % 8:  # The padding of such a store is unspecified, so only its own type may read it.
        body.lines.append(f"store {a}, {address}, align 1")
        loaded = body.emit(a.type, f"load {a.type}, {address}, align 1")
        body.lines.append(f"store {body.as_bytes(a)}, {address}, align 1")
        return [loaded]
    body.lines.append(f"store {a}, {address}, align 1")
    return [body.emit(other, f"load {other}, {_address(body, base)}, align 1")]


def _transfer(body, a):
    base = Value(f"ptr addrspace({body.space})", "%m")
    source = body.rng.choice([_address(body, base), body.operand(Type("i8"))])
    name, length = "memset" if source.type == Type("i8") else "memmove", body.rng.randrange(40)
    body.lines.append(f"call void @llvm.{name}({_address(body, base)}, {source}, i64 {length}, i1 false)")
    return ()


def _slot(body, a):
    if a.type.width % 8 or a.type.size > 16:
        return ()
    slot = body.emit("ptr addrspace(5)", "alloca [2 x <4 x i64>], align 16, addrspace(5)")
    for number in range(8):
        place = body.emit(slot.type, f"getelementptr i64, {slot}, i32 {number}")
        body.lines.append(f"store {body.operand(Type('i64'))}, {place}")
    index = body.rng.choice([body.binary("and", body.operand(_I32), body.number(_I32, 1)), "i32 1"])
    place = body.emit(slot.type, f"getelementptr [2 x i64], {slot}, {index}")
    body.lines.append(f"store {a}, {place}, align 16")
    other = Type(_pick(body, "i8 i16 i32 i64"), body.rng.choice((0, 2)))
    place = body.emit(slot.type, f"getelementptr {other.scalar}, {slot}, {body.rng.choice([index, 'i32 2'])}")
    return [body.emit(other, f"load {other}, {place}, align {other.width // 8}")]


def _atomic(body, a):
    type, pointer = Type(_pick(body, "i32 i64")), f"ptr addrspace({body.space})"
    address = body.emit(pointer, f"getelementptr i64, {pointer} %m, i32 {body.rng.randrange(4)}")
    op = _pick(body, _UPDATES + " nand" * (body.space == 5))
    hint = "!amdgpu.no.fine.grained.memory !{}"
    old = body.emit(type, f"atomicrmw {op} {address}, {body.operand(type)} monotonic, {hint}")
    now = body.emit(type, f"load atomic {type}, {address} acquire, align {type.size}")
    expected = body.rng.choice([now, old])
    swap = f"cmpxchg {address}, {expected}, {body.operand(type)} seq_cst monotonic"
    return old, *_members(body, [type, _BIT], swap)


_ANY = (_choose, _bit_cast, _elements, _aggregate, _access, _transfer, _slot, _atomic)
_INTEGER = (_wrapping, _bitwise, _shift, _divide, _integer_intrinsic, _resize, _to_float)
_FLOAT = (_arithmetic, _float_intrinsic, _from_float)


def add_step(body):
    a = body.rng.choice(body.values)
    step = body.rng.choice([*_ANY, *(_FLOAT * 4 if a.type.is_float else _INTEGER * 2)])
    return [*step(body, a)]
