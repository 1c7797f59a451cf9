"""Calls from Python into a compiled method of a part."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from rl_agents.compiler.cache import cached
from rl_agents.compiler.failure import CompileError, explained
from rl_agents.compiler.generator import WORD
from rl_agents.compiler.layout import Layout, Words
from rl_agents.compiler.part_type import PartType
from rl_agents.part import Part


def compile_method(part: Part) -> None:
    """Compile `part.run()` ahead of its first call, or raise a `CompileError`."""
    _entry_point(Words(part).layout)


def call_compiled(part: Part) -> None:
    """Do what `part.run()` does, compiled and without the GIL."""
    words = Words(part)
    try:
        _entry_point(words.layout)(words.buffer)
    except IndexError as error:
        error.add_note("This was in compiled code; train(..., compiled=False) shows the line and the index.")
        raise
    words.put_back()


def _entry_point(layout: Layout) -> Callable[[bytearray], None]:
    result = _compile(layout)
    if isinstance(result, str):
        raise CompileError(result)
    return result


@cache
def _compile(layout: Layout) -> Any:
    """Return the compiled function, or the reason that there is none."""
    # Users' code is not covered by the cache's key, and its indices are not to be trusted.
    from_user = layout.has_user_code()
    part_type = PartType(layout, checked=from_user)

    def run(buffer: bytearray) -> None:
        part = _load(part_type, buffer)
        part.run()
        _store(part, buffer)

    dispatcher = numba.njit(run, nogil=True) if from_user else cached(run, part_type.name)
    try:
        with explained(), _collector_paused():
            return dispatcher.compile((numba.typeof(bytearray()),))
    except CompileError as error:
        return str(error)


@contextmanager
def _collector_paused() -> Iterator[None]:
    # Compiling makes many long-lived objects, and scanning them takes a tenth of its time.
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@intrinsic
def _load(typing_context: Any, part_type: Any, buffer: Any) -> Any:
    """Return a part whose words are a copy of `buffer`, on the stack, where no array can alias them."""
    part = part_type.instance_type

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # Loops over a few actions or outcomes run slower when they are made ready for many, or vectorised.
        builder.function.attributes.add("optsize")
        builder.function.attributes.add("noimplicitfloat")
        stack = builder.bitcast(
            cgutils.alloca_once(builder, ir.ArrayType(WORD, part.size)), WORD.as_pointer()
        )
        cgutils.raw_memcpy(
            builder, stack, context.make_helper(builder, buffer, args[1]).data, WORD(part.size), 8
        )
        return stack

    return part(part_type, buffer), generate


@intrinsic
def _store(typing_context: Any, part: Any, buffer: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(
            builder, context.make_helper(builder, buffer, args[1]).data, args[0], WORD(part.size), 8
        )
        return context.get_dummy_value()

    return types.none(part, buffer), generate
