"""Plain Python functions as compiled ones, along with the functions that they call."""

from collections.abc import Hashable
from types import CellType, FunctionType
from typing import Any

import numba
from numba.core import types
from numba.extending import overload

from rl_agents.compiler.pipeline import Checked, InlineOnly
from rl_agents.compiler.user_code import frozen, global_names
from rl_agents.schedules import current

_dispatchers: dict[Hashable, Any] = {}


def jit(function: FunctionType, checked: bool) -> Any:
    """Return a dispatcher for `function` that inlines into its caller. `checked` turns bounds checks on."""
    function = vars(function).get("compiled_as", function)
    key = (function, frozen(function), checked)
    if key not in _dispatchers:
        scope = dict(function.__globals__)
        closure = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
        twin = FunctionType(function.__code__, scope, None, function.__defaults__, closure)
        _dispatchers[key] = numba.njit(
            twin,
            pipeline_class=Checked if checked else InlineOnly,
            forceinline=True,
            boundscheck=checked,
            error_model="numpy",
            no_cpython_wrapper=True,
            no_cfunc_wrapper=True,
        )
        for name in global_names(function.__code__):
            if _is_helper(scope.get(name)):
                scope[name] = jit(scope[name], checked)
        for cell in closure:
            if _is_helper(cell.cell_contents):
                cell.cell_contents = jit(cell.cell_contents, checked)
    return _dispatchers[key]


def _is_helper(value: Any) -> bool:
    return (
        isinstance(value, FunctionType) and value is not current and not value.__module__.startswith("numpy")
    )


@overload(current, inline="always")
def _current(setting, n, episode):  # type: ignore[no-untyped-def]
    if isinstance(setting, types.Number):
        return lambda setting, n, episode: setting
    return lambda setting, n, episode: setting.at(n, episode)
