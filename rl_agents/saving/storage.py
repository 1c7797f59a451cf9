"""`save` and `load`."""

import os
from collections.abc import Sequence
from typing import Any

import gymnasium as gym

from rl_agents.agent import Agent
from rl_agents.errors import MismatchError
from rl_agents.part import Part
from rl_agents.saving import archive
from rl_agents.saving.decoding import Decoder
from rl_agents.saving.encoding import encode
from rl_agents.saving.errors import LoadError, SaveError, UnsoundError
from rl_agents.saving.soundness import check_sound
from rl_agents.spaces import known_model
from rl_agents.training.bookmark import problem_name
from rl_agents.training.coupling import Coupling

# When a built-in class or one of its attributes changes, raise this, and bring older documents up to date in
# `load`. The files in tests/saving/format-1 must open for ever.
FORMAT = 1


def save(agent: Agent, path: str | os.PathLike[str]) -> None:
    """Write `agent` to `path`, as given. If that fails, a file already there stays as it was."""
    if not isinstance(agent, Agent):
        raise TypeError(f"agent must be an Agent, got {type(agent).__name__}")
    try:
        tree, arrays = encode(agent)
        check_sound(agent)
    except UnsoundError as error:
        raise SaveError(f"cannot save this {type(agent).__name__}: {error}") from None
    except RecursionError:
        raise SaveError(f"cannot save this {type(agent).__name__}: it is nested too deeply") from None
    archive.write(path, {"format": FORMAT, "agent": tree}, arrays)


def load(
    path: str | os.PathLike[str], env: gym.Env[Any, Any] | None = None, *, classes: Sequence[type] = ()
) -> Any:
    """Return the agent that `agent.save(path)` wrote. No code in the file runs, and nothing is imported.

    With `env`, raise a `MismatchError` unless it is the problem on which the agent last trained. Your own
    agents and parts are found among the classes already defined; `classes` settles any doubt.
    """
    path = os.fspath(path)
    if isinstance(classes, type) or not all(isinstance(c, type) and issubclass(c, Part) for c in classes):
        raise TypeError(f"classes must be a list of subclasses of Agent or Part, got {classes!r}")
    try:
        document, arrays = archive.read(path)
        _check_format(document["format"])
        agent = Decoder(arrays, classes).decode(document["agent"])
        if not isinstance(agent, Agent):
            raise UnsoundError("what it holds is not an agent")
        check_sound(agent)
    except UnsoundError as error:
        raise LoadError(f"cannot load {path}: {error}") from None
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise
        # Only a file that was edited and given a new checksum gets this far, and it can fail in any way.
        raise LoadError(f"cannot load {path}: it is malformed ({type(error).__name__}: {error})") from error
    if env is not None:
        _check_problem(agent, env)
    return agent


def _check_format(version: Any) -> None:
    if type(version) is not int or version < 1:
        raise UnsoundError(f"{version!r} is not the number of a format")
    if version > FORMAT:
        raise UnsoundError(
            f"it is in format {version}, and this release reads up to format {FORMAT}: upgrade rl-course"
        )


def _check_problem(agent: Agent, env: gym.Env[Any, Any]) -> None:
    agent.check_fits(env)
    model = known_model(env)
    coupling = Coupling(env, model) if model else None
    if agent.bookmark and agent.bookmark.problem != problem_name(env, coupling):
        raise MismatchError(
            "this agent was trained on another problem with the same spaces, or under other wrappers; "
            "to use it here all the same, load it without env"
        )
    if model and agent.bookmark and agent.bookmark.position and agent.bookmark.position[0] >= model.n_states:
        raise MismatchError("this agent stopped in a state that the env does not have")
