"""Keeps small models, which are immutable, so that making the same env again costs almost nothing."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec

import numpy as np

from rl_envs.model import TabularModel

Arguments = ParamSpec("Arguments")
_MAX_MODELS = 32
_MAX_OUTCOMES = 5_000_000
_kept: dict[Any, TabularModel] = {}


def cached_model(build: Callable[Arguments, TabularModel]) -> Callable[Arguments, TabularModel]:
    """Remember what `build` returns for its arguments: numbers, text, arrays and containers of them."""

    @wraps(build)
    def cached(*arguments: Arguments.args, **named: Arguments.kwargs) -> TabularModel:
        key = (build, _key(arguments), _key(named))
        model = _kept.get(key)
        if model is None:
            model = build(*arguments, **named)
            if len(model.rewards) <= _MAX_OUTCOMES:
                held = sum(len(each.rewards) for each in list(_kept.values()))
                if len(_kept) >= _MAX_MODELS or held + len(model.rewards) > _MAX_OUTCOMES:
                    _kept.clear()
                _kept[key] = model
        return model

    return cached


def _key(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return tuple(map(_key, value))
    if isinstance(value, dict):
        return dict, _key(list(value.items()))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    # With the type in the key, a bad True is not taken for a good 1 that came before.
    return (type(value), value) if isinstance(value, Hashable) else object()
