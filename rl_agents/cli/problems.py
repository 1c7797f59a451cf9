"""From what was typed to an env."""

import ast
import inspect
import os
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

import rl_envs

Env = gym.Env[Any, Any]


def make_env(problem: str, arguments: Iterable[str] | None = None) -> Env:
    """Return the env of an id, in any case and with or without its version, or of a map file."""
    settings = {name: read_value(text) for name, text in read_assignments(arguments).items()}
    # Later entries win: ours over Gymnasium's, and newer versions over older.
    ids = {key.lower(): name for name in [*gym.registry, *rl_envs.IDS] for key in (name, gym.spec(name).name)}
    env_id = ids.get(problem.lower(), problem if ":" in problem and not os.path.exists(problem) else None)
    if os.path.isfile(problem) and problem not in gym.registry:
        if "layout" in settings:
            raise ValueError(f"{problem} is already the map, so leave out -e layout")
        env_id, settings = "Gridworld-v0", {"layout": problem, **settings}
    if env_id is None:
        close = dict.fromkeys(ids[key] for key in get_close_matches(problem.lower(), ids))
        hint = f"did you mean {' or '.join(close)}?" if close else "see `rl-course list problems`"
        raise ValueError(f"{problem!r} is neither a problem nor a map file; {hint}")
    if env_id in rl_envs.IDS:
        _check_names(env_id, settings)
    try:
        return gym.make(env_id, **settings)
    except TypeError as error:
        # Gymnasium repeats every argument after the message.
        raise TypeError(str(error).partition(" was raised from the environment creator")[0]) from None
    except (gym.error.Error, ImportError, AssertionError, KeyError) as error:
        raise ValueError(f"cannot make {env_id}: {error}") from None


def maker_of(env_id: str) -> Any:
    """Return the function that makes one of our envs."""
    return load_env_creator(str(gym.spec(env_id).entry_point))


def name_of(env: Env) -> str:
    """Return the id, or the map's file, with any arguments."""
    assert env.spec is not None
    settings = {
        name: value
        for name, value in env.spec.kwargs.items()
        if gym.spec(env.spec.id).kwargs.get(name) != value
    }
    name = (
        settings.pop("layout")
        if env.spec.id == "Gridworld-v0" and os.path.isfile(str(settings.get("layout")))
        else env.spec.id
    )
    return f"{name} ({', '.join(f'{key}={value}' for key, value in settings.items())})" if settings else name


def read_assignments(texts: Iterable[str] | None) -> dict[str, str]:
    """Return the text after each NAME=."""
    found = {}
    for text in texts or ():
        name, _, value = (piece.strip() for piece in text.partition("="))
        if not (name and value):
            raise ValueError(f"expected NAME=VALUE, as in slip=0.1, got {text!r}")
        if (name := name.replace("-", "_")) in found:
            raise ValueError(f"{name} is given twice")
        found[name] = value
    return found


def read_value(text: str) -> Any:
    """Return the number, flag, list or dict that `text` spells, or else the text."""
    text = text.strip()
    try:
        value = ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
    except (ValueError, SyntaxError, TypeError):
        return text
    return text if value is ... else value


def _check_names(env_id: str, settings: dict[str, Any]) -> None:
    parameters = inspect.signature(maker_of(env_id)).parameters
    names = [*(name for name in parameters if name != "render_mode"), "max_episode_steps"]
    for name in settings:
        if name not in names:
            close = get_close_matches(name, names, 1)
            hint = f"did you mean {close[0]}?" if close else f"it has {', '.join(names)}"
            raise ValueError(f"{env_id} has no argument {name!r}; {hint}")
