"""The protocol that every agent speaks, and the hooks that an algorithm fills in."""

import inspect
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.choices import best_action, kept_to, sample_action
from rl_agents.errors import DivergenceError, MismatchError
from rl_agents.part import Fitted, Part, within
from rl_agents.signatures import full_signature, refuse_unknown
from rl_agents.spaces import Env, Numbering, action_numbering, facts_of, known_model
from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.building import state_mask
from rl_envs.checks import whole_number

if TYPE_CHECKING:
    import os

    from rl_agents.training.bookmark import Bookmark

NO_ACTION = -1
ANY_START = -1
# These set an agent's streams apart from that of an env with the same seed.
_TRAINING_STREAM, _PREDICT_STREAM = 0xA6E27, 0xA6E28


class Agent(Part):
    """A learner that answers an env's `reset` and `step` with its own.

    An algorithm fills in `choose` and `update`, and if it needs them `start_episode` and `end_episode`.

    `gamma` defaults to the problem's own, and to 1 in others' envs. `starts` lists the states in which
    `train` starts episodes, uniformly, or is "all"; by default the env decides.
    """

    gamma = within(0, 1)
    starts = Fitted(lambda agent, name, starts: agent._start_states(starts))

    def __init_subclass__(cls) -> None:
        if inspect.isfunction(cls.policy):
            raise TypeError(f"{cls.__name__}.policy must be the (S, A) table: write @property above it")
        cls.__signature__ = full_signature(cls)  # type: ignore[attr-defined]

    def __init__(
        self,
        env: Env,
        *,
        gamma: float | None = None,
        starts: ArrayLike | str | None = None,
        seed: int | None = None,
        **unknown: Any,
    ) -> None:
        refuse_unknown(type(self), unknown)
        self.actions = action_numbering(env)
        self.observations = self.number_observations(env)
        self.n_states, self.n_actions = self.observations.count, self.actions.count
        model = known_model(env)
        self.legal, self.terminal, own_gamma = facts_of(env, model, self.n_states, self.n_actions)
        self.can_start_anywhere = model is not None and model.sensor is None
        self.gamma = own_gamma if gamma is None else gamma
        self.starts = starts
        entropy = None if seed is None else whole_number("seed", seed)
        self.rng, self.predict_rng = (
            np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=(stream,)))
            for stream in (_TRAINING_STREAM, _PREDICT_STREAM)
        )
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
        if not math.isfinite(reward):
            raise DivergenceError(f"the env paid a reward of {reward}, which would make the values diverge")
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

    @property
    def behaviour(self) -> Floats:
        """The (S, A) policy that the agent follows while it learns."""
        return self.policy

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: ArrayLike | None = None,
    ) -> tuple[Any, None]:
        """Return the action of `policy` for one observation, or an array of them for a batch, and None.

        This is Stable-Baselines3's call. `deterministic` takes the first of the likeliest actions. Nothing
        is learned, and training goes on as if the call had not been made.
        """
        batch = self.observations.split(observation)
        points = [observation] if batch is None else batch
        masks = None if action_masks is None else self._checked_masks(action_masks, len(points))
        actions = np.zeros(len(points), dtype=np.int64)
        for row, point in enumerate(points):
            number = self.state_of(point)
            chances = self.policy_in(number, self.legal[number] if masks is None else masks[row])
            actions[row] = chances.argmax() if deterministic else sample_action(chances, self.predict_rng)
        actions += self.actions.firsts[0]
        return (actions[0] if batch is None else actions), None

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write the agent to one file, for `rl_agents.load`."""
        from rl_agents.saving import save

        save(self, path)

    def check_fits(self, env: Env) -> None:
        """Raise a `MismatchError` unless `env` has the spaces that this agent was made for."""
        if not hasattr(self, "actions"):
            raise TypeError(f"{type(self).__name__}.__init__ must call super().__init__(env, **settings)")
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

    def number_observations(self, env: Env) -> Any:
        """Return how observations become the state numbers that the rules see."""
        return Numbering.of(env.observation_space)

    def state_of(self, observation: Any) -> int:
        """Return the state number of an observation."""
        return self.observations.number(observation)

    def policy_in(self, state: int, legal: Bools) -> Floats:
        """Return the row of `policy` for `state`, kept to the `legal` actions."""
        return kept_to(self.policy[state], legal)

    # What rules may call.

    def choose_next(self, next_state: int) -> int:
        """Choose the next action now, before the update, and commit to taking it."""
        self.next_action = self.choose(next_state)
        return self.next_action

    def sample(self, probabilities: Floats) -> int:
        """Return an action drawn with these probabilities."""
        return sample_action(probabilities, self.rng)

    def argmax(self, values: Floats, state: int) -> int:
        """Return an action of the largest of `values` that is legal in `state`. Ties break at random."""
        return best_action(values, self.legal[state], self.rng)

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
        state = self.state_of(observation)
        if info and (mask := info.get("action_mask")) is not None:
            if len(mask) != self.n_actions or not np.count_nonzero(mask):
                raise MismatchError(
                    f"an action mask must allow one of {self.n_actions} actions, got {mask!r}"
                )
            self.legal[state] = mask
        return state

    def check_finite(self) -> None:
        """Raise if a table of values holds infinity or NaN."""
        for name in ("q", "v", "weights", "preferences"):
            table = vars(self).get(name)
            if isinstance(table, np.ndarray) and not np.isfinite(table).all():
                raise DivergenceError

    def _checked_masks(self, action_masks: ArrayLike, rows: int) -> Bools:
        masks = np.atleast_2d(np.asarray(action_masks, dtype=bool))
        if masks.shape not in ((rows, self.n_actions), (1, self.n_actions)) or not masks.any(axis=1).all():
            raise MismatchError(
                f"action_masks must allow one of {self.n_actions} actions for each of {rows} observations, "
                f"got {action_masks!r}"
            )
        return np.broadcast_to(masks, (rows, self.n_actions))

    def _start_states(self, starts: ArrayLike | str | None) -> Ints:
        if starts is None:
            return np.zeros(0, dtype=np.int64)
        if not isinstance(self.observations, Numbering):
            raise MismatchError("starts are state numbers, and continuous observations have none")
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
