"""NumPy generators in compiled code.

Numba reaches a generator through C function pointers, and each call spills the loop's registers. For the
default PCG64, the draw of a uniform is emitted inline instead. It works on NumPy's own state, so Python and
compiled draws interleave freely.
"""

import ctypes
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

WORD = ir.IntType(64)
_WIDE = ir.IntType(128)
_PCG_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def address(generator: np.random.Generator) -> int:
    """Return the address of the `bitgen_t` of NumPy's C API."""
    return _capsule_pointer(generator.bit_generator.capsule, b"BitGenerator")


def can_inline(generator: np.random.Generator) -> bool:
    return type(generator.bit_generator) is np.random.PCG64 and _state_is_two_native_integers()


@cache
def _state_is_two_native_integers() -> bool:
    # Not so where the C compiler has no 128-bit type, as on Windows.
    bits = np.random.PCG64(0)
    memory = ctypes.string_at(ctypes.c_void_p.from_address(bits.ctypes.state_address).value or 0, 32)
    state = bits.state["state"]
    return memory == state["state"].to_bytes(16, "little") + state["inc"].to_bytes(16, "little")


def lower_generator(context: Any, builder: Any, bitgen_address: Any, inline: bool) -> Any:
    """Return Numba's form of the generator at `bitgen_address`."""
    generator = context.make_helper(builder, numba.typeof(np.random.default_rng(0)))
    bits = context.make_helper(builder, numba.typeof(np.random.PCG64(0)))
    bitgen = builder.inttoptr(bitgen_address, WORD.as_pointer())
    for index, member in enumerate(("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")):
        setattr(bits, member, builder.load(builder.gep(bitgen, [WORD(index)])))
    if inline:
        bits.fnptr_next_double = builder.ptrtoint(_pcg_uniform(builder.module), WORD)
    generator.bit_generator = bits._getvalue()
    return generator._getvalue()


def _pcg_uniform(module: ir.Module) -> ir.Function:
    function = cgutils.get_or_insert_function(
        module, ir.FunctionType(ir.DoubleType(), [WORD]), "pcg64_uniform"
    )
    if function.blocks:
        return function
    function.linkage = "linkonce_odr"
    function.attributes.add("alwaysinline")
    emit = ir.IRBuilder(function.append_basic_block())
    slot = emit.load(emit.inttoptr(function.args[0], _WIDE.as_pointer().as_pointer()))
    increment = emit.load(emit.gep(slot, [WORD(1)]), align=8)
    state = emit.add(emit.mul(emit.load(slot, align=8), _WIDE(_PCG_MULTIPLIER)), increment)
    emit.store(state, slot, align=8)
    high = emit.trunc(emit.lshr(state, _WIDE(64)), WORD)
    folded, turn = emit.xor(high, emit.trunc(state, WORD)), emit.lshr(high, WORD(58))
    rotated = emit.or_(emit.lshr(folded, turn), emit.shl(folded, emit.and_(emit.neg(turn), WORD(63))))
    emit.ret(emit.fmul(emit.sitofp(emit.lshr(rotated, WORD(11)), ir.DoubleType()), ir.DoubleType()(2.0**-53)))
    return function
