"""Teaches Numba what a `Part` is.

A compiled part is a pointer to its words, on the stack. Once its methods are inlined, LLVM
dissolves them into registers, which is what a hand-fused loop would have had.
"""

import hashlib
import inspect
from functools import cache
from itertools import accumulate
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import errors, types
from numba.core.typing import templates
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numba.np.arrayobj import populate_array

from rl_agents.compiler.failure import CompileError, explained
from rl_agents.compiler.functions import jit
from rl_agents.compiler.generator import WORD, lower_generator
from rl_agents.compiler.layout import GRID_WIDTH, ArrayKind, GeneratorKind, Layout, word_count
from rl_agents.compiler.user_code import is_own

_SCALAR_TYPES = {float: types.float64, int: types.int64, bool: types.boolean}
# Numba would round a float into an int attribute, where Python keeps it.
_ASSIGNABLE: dict[type, tuple[type, ...]] = {
    types.Boolean: (types.Boolean,),
    types.Integer: (types.Boolean, types.Integer),
    types.Float: (types.Boolean, types.Integer, types.Float),
    types.Array: (types.Array,),
}


class PartType(types.Type):
    """The Numba type of the parts with one layout. `checked` turns bounds checks on in their methods."""

    def __init__(self, layout: Layout, checked: bool) -> None:
        self.layout, self.checked = layout, checked
        self.fields = {name: _field_type(kind, checked) for name, kind in layout.fields}
        sizes = [word_count(kind) for _, kind in layout.fields]
        self.offsets = dict(zip(self.fields, accumulate(sizes, initial=0), strict=False))
        self.size = sum(sizes)
        digest = hashlib.sha256(repr(self.key).encode()).hexdigest()[:12]
        super().__init__(f"{layout.cls.__name__}_{digest}")

    @property
    def key(self) -> tuple[Layout, bool]:
        return self.layout, self.checked

    def member(self, name: str) -> Any:
        """Return the class attribute `name`, with a function in place of a static method."""
        member = inspect.getattr_static(self.layout.cls, name, None)
        return member.__func__ if isinstance(member, staticmethod) else member

    def check_assignment(self, name: str, given: types.Type, in_place: bool) -> None:
        """Refuse an assignment that would not do compiled what it does in Python."""
        field, where = self.fields.get(name), f"{self.layout.cls.__name__}.{name}"
        if field is None and isinstance(member := self.member(name), property) and member.fset:
            return
        if isinstance(field, types.Array) and not in_place:
            raise errors.TypingError(f"the array {where} is replaced; write {name}[:] = ... instead")
        if not isinstance(given, _ASSIGNABLE.get(type(field), ())):
            raise errors.TypingError(f"{where} cannot take a {given}; give it one of that type in __init__")


def _field_type(kind: Any, checked: bool) -> types.Type:
    if isinstance(kind, Layout):
        return PartType(kind, checked)
    if isinstance(kind, ArrayKind):
        return types.Array(numba.from_dtype(kind.dtype), kind.ndim, "C")
    return numba.typeof(np.random.default_rng(0)) if isinstance(kind, GeneratorKind) else _SCALAR_TYPES[kind]


@register_model(PartType)
class _PartModel(models.PrimitiveModel):
    def __init__(self, manager: Any, part: PartType) -> None:
        super().__init__(manager, part, WORD.as_pointer())


def _dispatcher_type(part: PartType, function: FunctionType) -> types.Dispatcher:
    return types.Dispatcher(jit(function, part.checked))


@cache
def _method_template(part: PartType, name: str) -> type:
    """Return the typing of `part.name(...)`, with its lowering registered."""
    dispatcher = _dispatcher_type(part, part.member(name))

    class Method(templates.AbstractTemplate):
        key = (part, name)

        def generic(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
            # A literal argument would compile the method once more.
            args = (part, *map(types.unliteral, args))
            kws = {keyword: types.unliteral(kind) for keyword, kind in kws.items()}
            with explained():
                return dispatcher.get_call_type(self.context, args, kws).as_method()

    @lower_builtin((part, name), part, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, dispatcher, signature, args)

    dispatcher.dispatcher.targetctx.refresh()
    return Method


def _call(context: Any, builder: Any, dispatcher: types.Dispatcher, signature: Any, args: Any) -> Any:
    implementation = context.get_function(dispatcher, signature)
    context.add_linking_libs(getattr(implementation, "libs", ()))
    return implementation(builder, args)


def _call_accessor(context: Any, builder: Any, accessor: Any, kinds: tuple[Any, ...], args: Any) -> Any:
    dispatcher = _dispatcher_type(kinds[0], accessor)
    return _call(
        context, builder, dispatcher, dispatcher.get_call_type(context.typing_context, kinds, {}), args
    )


@templates.infer_getattr
class _PartAttributes(templates.AttributeTemplate):
    key = PartType

    def generic_resolve(self, part: PartType, name: str) -> types.Type:
        if name in part.fields:
            return part.fields[name]
        owner, member = part.layout.cls.__name__, part.member(name)
        if name in part.layout.hidden:
            raise errors.TypingError(
                f"{owner}.{name} is not a number, a contiguous array, a generator or a part with one owner"
            )
        if isinstance(member, FunctionType):
            return types.BoundFunction(_method_template(part, name), part)
        if isinstance(member, property) and isinstance(member.fget, FunctionType):
            try:
                return (
                    _dispatcher_type(part, member.fget).get_call_type(self.context, (part,), {}).return_type
                )
            except (errors.NumbaError, CompileError):
                if not is_own(member.fget):
                    raise
                raise errors.TypingError(
                    f"{owner}.{name} builds a whole table; read one state, as max_q and behaviour_in do"
                ) from None
        if type(member) in _SCALAR_TYPES:
            return _SCALAR_TYPES[type(member)]
        raise errors.TypingError(f"{owner} has no attribute {name} that compiled code can use")


def _word(builder: Any, pointer: Any, index: int) -> Any:
    return builder.gep(pointer, [WORD(index)], inbounds=True)


def _array(context: Any, builder: Any, kind: types.Array, words: Any, has_grid_width: bool) -> Any:
    # Python owns the memory for the whole call. With no owner here, reference counting compiles to nothing.
    array = context.make_array(kind)(context, builder)
    shape = [builder.load(_word(builder, words, 1 + axis)) for axis in range(kind.ndim)]
    if has_grid_width:
        shape[1] = WORD(GRID_WIDTH)
    strides = [WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for size in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], size))
    data = builder.inttoptr(builder.load(words), array.data.type)
    populate_array(array, data, shape, strides[: kind.ndim], itemsize=strides[-1], meminfo=None)
    return array._getvalue()


@lower_getattr_generic(PartType)
def _get(context: Any, builder: Any, part: PartType, pointer: Any, name: str) -> Any:
    if name not in part.fields:
        member = part.member(name)
        if not isinstance(member, property):
            return context.get_constant(_SCALAR_TYPES[type(member)], member)
        return _call_accessor(context, builder, member.fget, (part,), [pointer])
    field, words = part.fields[name], _word(builder, pointer, part.offsets[name])
    if isinstance(field, PartType):
        return words
    if isinstance(field, types.Array):
        return _array(context, builder, field, words, dict(part.layout.fields)[name].has_grid_width)
    if field == types.float64:
        return builder.bitcast(builder.load(words), ir.DoubleType())
    if field in _SCALAR_TYPES.values():
        return context.cast(builder, builder.load(words), types.int64, field)
    return lower_generator(context, builder, builder.load(words), dict(part.layout.fields)[name].inline)


@lower_setattr_generic(PartType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (part, field), (pointer, value) = signature.args, args
    if name not in part.fields:
        _call_accessor(context, builder, part.member(name).fset, signature.args, args)
        return
    word = _word(builder, pointer, part.offsets[name])
    if field == types.float64:
        builder.store(builder.bitcast(value, WORD), word)
    elif not isinstance(field, types.Array):  # `array += ...` has already written in place.
        builder.store(context.cast(builder, value, field, types.int64), word)
