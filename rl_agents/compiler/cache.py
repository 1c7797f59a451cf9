"""Compiled functions, kept on disk under a key that covers every source they may call."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba

import rl_envs

Function = TypeVar("Function", bound=Callable[..., Any])
OWN_FOLDERS = (str(Path(__file__).parents[1]), str(Path(rl_envs.__file__).parent))
_NEVER_COMPILED = {"cli", "figures", "problems", "rendering", "studies", "viewer"}


@cache
def _sources_digest() -> bytes:
    # Numba's own key covers one file, so it would go on running a callee that was edited in another.
    paths = [path for folder in OWN_FOLDERS for path in sorted(Path(folder).rglob("*.py"))]
    sources = [path.read_bytes() for path in paths if path.parent.name not in _NEVER_COMPILED]
    return hashlib.sha256(b"".join(sources)).digest()


def cached(function: Any, variant: str = "") -> Any:
    """Return a dispatcher with cache files of its own for these sources and this `variant`."""
    twin = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    twin.__qualname__ += "_" + hashlib.sha256(_sources_digest() + variant.encode()).hexdigest()[:16]
    dispatcher = numba.njit(twin, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    with suppress(RuntimeError):  # Nowhere is writable, so each process compiles for itself.
        dispatcher.enable_caching()
    return dispatcher


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and checks no bounds."""
    return cached(function)


def inlined(function: Function) -> Function:
    """Compile a small function that only kernels call."""
    return numba.njit(function, inline="always", error_model="numpy")
