"""The protocol that every agent speaks, and the hooks that an algorithm fills in."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.errors import DivergenceError, MismatchError
from rl_agents.part import Part, within
from rl_agents.spaces import Numbering, action_numbering, facts_of, known_model
from rl_envs.arrays import Floats, Ints
from rl_envs.building import state_mask
from rl_envs.checks import whole_number

if TYPE_CHECKING:
    import os

    import gymnasium as gym

    from rl_agents.training.bookmark import Bookmark

NO_ACTION = -1
ANY_START = -1
# Sets an agent's stream apart from that of an env with the same seed.
_AGENT_STREAM = (0xA6E27,)


class Agent(Part):
    """A learner that answers an env's `reset` and `step` with its own.

    An algorithm fills in `choose` and `update`, and if it needs them `start_episode` and `end_episode`.

    `gamma` defaults to the problem's own, and to 1 in others' envs. `starts` lists the states in which
    `train` starts episodes, uniformly, or is "all"; by default the env decides.
    """

    gamma = within(0, 1)

    def __init__(
        self,
        env: "gym.Env[Any, Any]",
        *,
        gamma: float | None = None,
        starts: ArrayLike | str | None = None,
        seed: int | None = None,
    ) -> None:
        self.actions = action_numbering(env)
        self.observations = self.number_observations(env)
        self.n_states, self.n_actions = self.observations.count, self.actions.count
        self.legal, self.terminal, own_gamma = facts_of(env, known_model(env), self.n_states, self.n_actions)
        self.gamma = own_gamma if gamma is None else gamma
        self.starts = self._start_states(starts)
        entropy = None if seed is None else whole_number("seed", seed)
        self.rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=_AGENT_STREAM))
        self.visits = np.zeros((self.n_states, self.n_actions), dtype=np.int64)
        self.steps = self.episodes = 0
        self.state = 0
        self.action = self.next_action = NO_ACTION
        self.bookmark: Bookmark | None = None

    # The protocol.

    def reset(self, observation: Any, info: dict[str, Any] | None = None) -> int:
        """Begin an episode with what `env.reset` returned, and return the first action."""
        self.begin(self.observe(observation, info))
        return self.action + self.actions.firsts[0]

    def step(
        self,
        observation: Any,
        reward: float,
        terminated: bool,
        truncated: bool,
        info: dict[str, Any] | None = None,
    ) -> int | None:
        """Learn from what `env.step` returned. Return the next action, or None once the episode is over."""
        if self.action == NO_ACTION:
            raise RuntimeError("no episode is under way: call agent.reset(*env.reset()) first")
        if self.needs_room():
            self.make_room()
        next_state = self.observe(observation, None if terminated else info)
        self.advance(float(reward), next_state, bool(terminated), bool(truncated))
        return None if self.action == NO_ACTION else self.action + self.actions.firsts[0]

    def start_options(self) -> dict[str, int] | None:
        """Return the `options` for the next `env.reset`: None, unless the agent has its own `starts`."""
        state = self.pick_start()
        return None if state == ANY_START else {"state": state}

    @property
    def policy(self) -> Floats:
        """The (S, A) policy that the agent has learned, or that it evaluates."""
        raise NotImplementedError

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write the agent to one file, for `rl_agents.load`."""
        from rl_agents.saving import save

        save(self, path)

    def check_fits(self, env: "gym.Env[Any, Any]") -> None:
        """Raise a `MismatchError` unless `env` has the spaces that this agent was made for."""
        actions, observations = action_numbering(env), self.number_observations(env)
        if (actions, observations) != (self.actions, self.observations):
            raise MismatchError(
                f"this agent was made for {self.n_states} states and {self.n_actions} actions, but the env "
                f"has observations {env.observation_space} and actions {env.action_space}"
            )

    # The hooks.

    def choose(self, state: int) -> int:
        """Return the action to take in `state`."""
        raise NotImplementedError

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        """Learn from one step. A time-limit cut is not `terminated`, so its next state still has value."""

    def start_episode(self, state: int) -> None:
        """Prepare for an episode, before its first action is chosen."""

    def end_episode(self, final_state: int, terminated: bool) -> None:
        """Finish an episode, after its last update."""

    def needs_room(self) -> bool:
        """Return whether a buffer must grow before the next step. Compiled code cannot grow one."""
        return False

    def make_room(self) -> None:
        """Grow the buffers. This always runs in Python."""

    def number_observations(self, env: "gym.Env[Any, Any]") -> Numbering:
        """Return how observations become the state numbers that the rules see."""
        return Numbering.of(env.observation_space)

    # What rules may call.

    def choose_next(self, next_state: int) -> int:
        """Choose the next action now, before the update, and commit to taking it."""
        self.next_action = self.choose(next_state)
        return self.next_action

    def visits_to(self, state: int) -> int:
        """Return how often the agent has acted in `state`."""
        total = 0
        for action in range(self.n_actions):
            total += self.visits[state, action]
        return total

    # The protocol on state numbers, which the compiled loop calls too.

    def begin(self, state: int) -> None:
        self.state, self.next_action = state, NO_ACTION
        self.start_episode(state)
        self.action = self.choose(state) if self.next_action == NO_ACTION else self.next_action

    def advance(self, reward: float, next_state: int, terminated: bool, truncated: bool) -> None:
        self.visits[self.state, self.action] += 1
        self.steps += 1
        self.next_action = NO_ACTION
        self.update(self.state, self.action, reward, next_state, terminated)
        self.state = next_state
        if terminated or truncated:
            self.end_episode(next_state, terminated)
            self.episodes += 1
            self.action = NO_ACTION
        else:
            self.action = self.choose(next_state) if self.next_action == NO_ACTION else self.next_action

    def pick_start(self) -> int:
        if len(self.starts) == 0:
            return ANY_START
        return int(self.starts[int(self.rng.random() * len(self.starts))])

    def observe(self, observation: Any, info: dict[str, Any] | None) -> int:
        """Return the state number of an observation, and note its mask."""
        state = self.observations.number(observation)
        if info and (mask := info.get("action_mask")) is not None:
            if len(mask) != self.n_actions or not np.count_nonzero(mask):
                raise MismatchError(
                    f"an action mask must allow one of {self.n_actions} actions, got {mask!r}"
                )
            self.legal[state] = mask
        return state

    def check_finite(self) -> None:
        """Raise if a table of values holds infinity or NaN."""
        for name in ("q", "v", "weights"):
            table = vars(self).get(name)
            if isinstance(table, np.ndarray) and not np.isfinite(table).all():
                raise DivergenceError

    def _start_states(self, starts: ArrayLike | str | None) -> Ints:
        if starts is None:
            return np.zeros(0, dtype=np.int64)
        if isinstance(starts, str):
            if starts != "all":
                raise ValueError(
                    f"starts must be state numbers or 'all', got {starts!r}; see env.unwrapped.encode"
                )
            return np.flatnonzero(~self.terminal)
        states = np.flatnonzero(state_mask("starts", starts, self.n_states))
        if not len(states) or self.terminal[states].any():
            raise ValueError(f"starts must name at least one state and no terminal one, got {starts!r}")
        return states
