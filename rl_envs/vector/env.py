"""Any model as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any, cast

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.belief import BeliefWrapper
from rl_envs.checks import whole_number
from rl_envs.env import TabularEnv
from rl_envs.model import TabularModel
from rl_envs.vector import arguments
from rl_envs.vector.beliefs import BeliefCopies
from rl_envs.vector.copies import Copies
from rl_envs.vector.singles import Singles
from rl_envs.wrappers import layers

MAX_ENVS = 1_000_000
_NOBODY = np.zeros(0, dtype=np.intp)


class TabularVectorEnv(VectorEnv[Any, Any, Any]):
    """`num_envs` copies of a model or an env. From the same seeds it gives what `SyncVectorEnv` would.

    An env is a `TabularEnv`, with or without a `BeliefWrapper`. It lends its render mode and its time limit.

    `reset` takes one seed, which gives copy i the seed `seed + i`, or one for each copy. Its options are
    "reset_mask", and "state": one start state, or a state or None for each copy.
    """

    def __init__(
        self,
        problem: TabularModel | gym.Env[Any, Any],
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        single = arguments.single_env(problem, render_mode)
        self._inner = cast(TabularEnv, single.unwrapped)
        self.model = self._inner.model
        self.render_mode = single.render_mode
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.autoreset_mode = arguments.autoreset_mode(autoreset_mode)
        self.metadata = {**single.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = single.observation_space
        self.single_action_space = single.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._time_limit = arguments.time_limit(max_episode_steps, single)
        self._copies = _copies_of(single, self.num_envs)
        self._n_actions = self.model.n_actions
        # One clock and a deadline for each copy, so that a step need not count for them all.
        self._clock, self._deadlines = 0, np.zeros(self.num_envs, dtype=np.int64)
        self._first_deadline = 0
        """No deadline comes sooner."""
        self._finished: Ints = _NOBODY
        self._was_reset = False
        self._everyone = np.ones(self.num_envs, dtype=bool)
        self._masks = self.model.masks
        self._constant_masks = np.tile(self._masks[0], (self.num_envs, 1)) if self._masks.all() else None

    @property
    def states(self) -> Ints:
        """The true state of each copy, hidden or not."""
        self._require_reset("states")
        return self._copies.states.copy()

    def action_masks(self) -> Bools:
        """Return which actions are legal now, as a (num_envs, A) array."""
        self._require_reset("action_masks()")
        return self.model.legal.take(self._copies.states, axis=0)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        options = options or {}
        seeds = arguments.seeds(seed, self.num_envs)
        chosen = arguments.reset_mask(options.get("reset_mask"), self.num_envs)
        copies = np.flatnonzero(chosen)
        if len(copies) < self.num_envs:
            self._require_reset("resetting only some copies")
        states = arguments.start_states(options.get("state"), self._inner, self.num_envs, copies)
        super().reset(seed=seeds[0] if chosen[0] else None)
        self._copies.seed(copies, seeds)
        free = states == arguments.ANY_START
        self._restart(copies[free])
        self._restart(copies[~free], states[~free])
        self._finished, self._was_reset = self._finished[~chosen[self._finished]], True
        return self._copies.observations(), self._infos(chosen)

    def step(self, actions: ArrayLike) -> tuple[Any, Floats, Bools, Bools, dict[str, Any]]:
        self._require_reset("step()")
        actions = arguments.actions(actions, self.num_envs, self._n_actions)
        idle = self._finished
        if len(idle) and self.autoreset_mode is AutoresetMode.DISABLED:
            raise gym.error.ResetNeeded(
                f"the episode of copy {idle[0]} is over: call reset(options={{'reset_mask': ...}}) first"
            )
        rewards, terminated = self._copies.step(actions, idle)
        self._clock += 1
        if len(idle):
            rewards[idle], terminated[idle] = 0.0, False
            self._restart(idle)
        if self._clock < self._first_deadline:
            truncated, over = np.zeros(self.num_envs, bool), terminated
        else:
            truncated = self._deadlines <= self._clock
            over = terminated | truncated
            self._first_deadline = self._deadlines.item(self._deadlines.argmin())
        (finished,) = over.nonzero()
        finals = None
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._finished = finished
        elif len(finished):
            finals = self._finals(over, finished)
            self._restart(finished)
        infos = self._infos(self._everyone)
        if finals:
            infos |= finals
        return self._copies.observations(), rewards, terminated, truncated, infos

    def render(self) -> tuple[Any, ...] | None:
        """Return the frame or the text of each copy. Under "human" each copy has its own window."""
        if isinstance(self._copies, Singles):
            return tuple(env.render() for env in self._copies.envs)
        return self._inner.render()

    def close_extras(self, **options: Any) -> None:
        # Gymnasium 1.1 closes even an env whose constructor raised.
        if isinstance(copies := getattr(self, "_copies", None), Singles):
            for env in copies.envs:
                env.close()

    def _require_reset(self, what: str) -> None:
        if not self._was_reset:
            raise gym.error.ResetNeeded(f"call reset() before {what}")

    def _restart(self, copies: Ints, states: Ints | None = None) -> None:
        self._copies.restart(copies, states)
        self._deadlines[copies] = self._clock + self._time_limit

    def _infos(self, given: Bools) -> dict[str, Any]:
        constant = self._constant_masks
        masks = self._masks.take(self._copies.states, axis=0) if constant is None else constant.copy()
        return {"action_mask": masks, "_action_mask": given.copy()}

    def _finals(self, over: Bools, finished: Ints) -> dict[str, Any]:
        observations = np.empty(self.num_envs, dtype=object)
        last = self._copies.observations()[finished]
        observations[finished] = last if last.ndim == 1 else np.fromiter(last, dtype=object)
        return {
            "final_obs": observations,
            "_final_obs": over.copy(),
            "final_info": self._infos(over),
            "_final_info": over.copy(),
        }


def _copies_of(single: gym.Env[Any, Any], count: int) -> Copies | Singles:
    if single.render_mode:
        return Singles(single, count)
    for layer in layers(single):
        if isinstance(layer, BeliefWrapper):
            return BeliefCopies(layer.filter, count)
    return Copies(TabularModel.from_env(single), count)
