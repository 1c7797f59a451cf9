"""Where an agent's training stopped, so that it can go on as if it had not."""

from typing import Any, NamedTuple

import gymnasium as gym

from rl_agents.errors import MismatchError
from rl_agents.training.coupling import Coupling
from rl_agents.training.ledger import Ledger


class Bookmark(NamedTuple):
    """The env's side of a run, in values that JSON can hold."""

    problem: str
    generator: dict[str, Any]
    position: list[int] | None
    drifted_means: list[float] | None
    agent_steps: int
    episode: list[Any]
    """The return, length, first action and regret of the episode under way."""


class Loaded(Bookmark):
    """A bookmark from a file. The env has not been in step with it, whether it was ever used or not."""


def problem_name(env: gym.Env[Any, Any], coupling: Coupling | None) -> str:
    return coupling.model.digest if coupling else type(env.unwrapped).__name__


def mark(env: gym.Env[Any, Any], coupling: Coupling | None, ledger: Ledger, agent_steps: int) -> Bookmark:
    """Return the bookmark of `env` as it stands."""
    return Bookmark(
        problem_name(env, coupling),
        dict(env.np_random.bit_generator.state),
        list(coupling.position) if coupling else None,
        ledger.means.tolist() if ledger.means.flags.writeable else None,
        agent_steps,
        [float(ledger.total), int(ledger.length), int(ledger.first_action), float(ledger.regret)],
    )


def resume(
    bookmark: Bookmark, env: gym.Env[Any, Any], coupling: Coupling | None, ledger: Ledger, agent_steps: int
) -> bool:
    """Move a new env, or a loaded agent's, to the bookmark. Return whether the marked episode can go on."""
    if bookmark.problem != problem_name(env, coupling) or bookmark.agent_steps != agent_steps:
        return False
    if env.unwrapped._np_random is None or isinstance(bookmark, Loaded):
        env.reset()
        env.np_random.bit_generator.state = bookmark.generator
        if coupling and bookmark.position:
            if not 0 <= bookmark.position[0] < coupling.model.n_states:
                raise MismatchError("this agent stopped in a state that the env does not have")
            coupling.position = bookmark.position[0], bookmark.position[1]
        if bookmark.drifted_means and ledger.means.flags.writeable:
            ledger.means[:] = bookmark.drifted_means
    ledger.total, ledger.length, ledger.first_action, ledger.regret = bookmark.episode
    return coupling is not None and mark(env, coupling, ledger, agent_steps) == bookmark
