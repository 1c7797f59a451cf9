"""Any model as a Gymnasium environment."""

from bisect import bisect_right
from operator import index
from typing import TYPE_CHECKING, Any, SupportsIndex

import gymnasium as gym

from rl_envs.arrays import Bools, Floats
from rl_envs.building import named
from rl_envs.checks import checked_action, whole_number
from rl_envs.model import TabularModel, ToyTextTable
from rl_envs.randomness import DrawsAhead
from rl_envs.rows import MOST_LISTED, Row, row_of
from rl_envs.snapshot import Record, Snapshot

if TYPE_CHECKING:
    from rl_envs.rendering.display import Display

_MAX_CACHED_OUTCOMES = 500_000


class TabularEnv(DrawsAhead):
    """Samples a `TabularModel`.

    `reset(options={"state": s})` starts in any state that is not terminal. `info["action_mask"]` marks the
    legal actions; a masked one acts as a legal one, as in `P`.
    """

    metadata = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, model: TabularModel, render_mode: str | None = None) -> None:
        if not isinstance(model, TabularModel):
            raise TypeError(f"model must be a TabularModel, got {type(model).__name__}")
        if render_mode is not None and render_mode not in self.metadata["render_modes"]:
            raise ValueError(
                f"render_mode must be one of {self.metadata['render_modes']}, got {render_mode!r}"
            )
        super().__init__()
        self.model = model
        self.render_mode = render_mode
        self.observation_space = gym.spaces.Discrete(model.n_observations)
        self.action_space = gym.spaces.Discrete(model.n_actions)
        self.state: Any = None
        """The true state, hidden or not. None before the first reset."""
        self.mean_rewards = model.rewards.copy() if model.drift else model.rewards
        """Each outcome's mean reward now: the model's, plus any drift."""
        self._is_noisy = bool(model.sensor or model.drift or model.reward_std is not None)
        self._is_plain = not (render_mode or self._is_noisy)
        self._record = Record(model) if render_mode else None
        self._display: Display | None = None
        self._belief: Floats | None = None
        # Python lists are several times quicker to sample than arrays, so pairs are converted on first use.
        self._rows: dict[int, dict[int, Row]] = {}
        self._cached_outcomes = 0
        self._starts = model.start_table[1][:-1].tolist(), model.start_table[0].tolist()

    @property
    def P(self) -> ToyTextTable:
        return self.model.P

    @property
    def initial_state_distrib(self) -> Floats:
        return self.model.start

    @property
    def belief(self) -> Floats | None:
        """The (S,) belief that scenes draw. `BeliefWrapper` sets it after each reset and step."""
        return self._belief

    @belief.setter
    def belief(self, belief: Floats | None) -> None:
        self._belief = belief
        if self.render_mode == "human" and belief is not None and self.state is not None:
            self.render()

    def encode(self, *label: Any) -> int:
        """Return the number of the state with this label: `encode("C1")`, `encode(3, 0)`."""
        return self.model.encode(*label)

    def decode(self, state: int) -> Any:
        """Return the label of a state."""
        return self.model.decode(state)

    def action_masks(self) -> Bools:
        """Return which actions are legal now, as MaskablePPO asks."""
        self._require_reset("action_masks")
        return self.model.legal[self.state].copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        state = self._chosen_start(options) if options else None
        if seed is not None:
            self._seed(whole_number("seed", seed))
            if self.model.drift:
                self.mean_rewards[:] = self.model.rewards
            if self._record:
                self._record.start_run()
        elif self._np_random is None:
            self._seed(None)
        if state is None:
            cumulative, states = self._starts
            ahead = self._ahead
            state = states[
                bisect_right(cumulative, ahead.pop() if ahead else self._uniform()) if cumulative else 0
            ]
        self.state = state
        observation = state if self._is_plain else self._observe(None)
        if self._record:
            self._record.start_episode(state, observation)
            if self.render_mode == "human":
                self._show()
        return observation, {"action_mask": self.model.masks[state].copy()}

    def step(self, action: SupportsIndex) -> tuple[int, float, bool, bool, dict[str, Any]]:
        try:
            cumulative, outcomes = self._rows[self.state][index(action)]
        except (KeyError, TypeError):
            cumulative, outcomes = self._convert_row(action)
        observation, reward, terminated, mask, outcome = outcomes[
            bisect_right(cumulative, self._ahead.pop() if self._ahead else self._uniform())
            if cumulative
            else 0
        ]
        if self._is_plain:
            self.state = observation
            return observation, reward, terminated, False, {"action_mask": mask.copy()}
        state, action, self.state = self.state, index(action), observation
        if self._is_noisy:
            reward = self._pay(outcome)
            observation = self._observe(action)
        if self._record:
            self._record.add((state, action, reward, self.state, terminated), observation)
            if self.render_mode == "human":
                self._show()
        return observation, reward, terminated, False, {"action_mask": mask.copy()}

    def skip_to(self, state: int) -> None:
        """Take up a state that was reached without `step`, and forget the recorded steps."""
        self.state = state
        if self._record:
            self._record.forget()

    def snapshot(self) -> Snapshot:
        """Return the present moment for a scene to draw. Steps are recorded only under a `render_mode`."""
        record, model = self._record, self.model
        return Snapshot(
            self.state,
            belief=self._belief,
            means=self.mean_rewards[: model.n_actions].copy() if model.is_bandit else None,
            seed=(abs(self._np_random_seed or 0), record.episode if record else 0),
            **(record.recall(self.state) if record else {}),
        )

    def render(self) -> Any:
        """Return a fresh (H, W, 3) frame under "rgb_array" or text under "ansi"; "human" shows a window."""
        if self.render_mode is None:
            gym.logger.warn('render() needs a render_mode, as in gym.make(..., render_mode="rgb_array")')
            return None
        if self.render_mode == "ansi":
            from rl_envs.ansi import text_frame

            return text_frame(self.model, self.snapshot())
        if self._display is None:
            from rl_envs.rendering.display import Display

            self._display = Display(self.model, self.spec.id if self.spec else "rl-course")
        if self.render_mode == "rgb_array":
            return self._display.scene.frame(self.snapshot())
        return self._display.show(self.snapshot(), self.metadata["render_fps"])

    def close(self) -> None:
        """Close this env's window, and no other."""
        if self._display is not None:
            self._display.close()
            self._display = None

    def __getstate__(self) -> dict[str, Any]:
        # Surfaces, windows and views of memory cannot be copied. The copy makes its own when it needs them.
        return vars(self) | {
            "_display": None,
            "_rows": {},
            "_cached_outcomes": 0,
            "_ahead": self._ahead.copy(),
        }

    def _show(self) -> None:
        # Under a BeliefWrapper the frame waits for the new belief.
        if self._belief is None:
            self.render()

    def _require_reset(self, method: str) -> None:
        if self.state is None:
            raise gym.error.ResetNeeded(f"call reset() before {method}()")

    def _chosen_start(self, options: dict[str, Any]) -> int | None:
        if options.get("state") is None:
            return None
        state = whole_number("options['state']", options["state"], 0, self.model.n_states - 1)
        if self.model.terminal[state]:
            raise ValueError(
                f"an episode cannot start in {named('state', state, self.model.labels)}: it is terminal"
            )
        return state

    def _convert_row(self, action: SupportsIndex) -> Row:
        self._require_reset("step")
        action = checked_action(action, self.model.n_actions)
        row = row_of(self.model, self.state, action)
        self._cached_outcomes += min(len(row[0]) + 1, MOST_LISTED)
        if self._cached_outcomes > _MAX_CACHED_OUTCOMES:
            self._rows, self._cached_outcomes = {}, 0
        self._rows.setdefault(self.state, {})[action] = row
        return row

    def _pay(self, outcome: int) -> float:
        reward, spreads = self.mean_rewards.item(outcome), self.model.reward_std
        if spreads is not None and (spread := spreads.item(outcome)):
            reward += spread * self.np_random.standard_normal()
        if self.model.drift:
            drifting = self.mean_rewards[: self.model.n_actions]
            drifting += self.model.drift * self.np_random.standard_normal(len(drifting))
        return reward

    def _observe(self, action: int | None) -> int:
        sensor = self.model.sensor
        if sensor is None:
            return self.state
        table = -1 if action is None else action % len(sensor.after_step)
        return int(sensor.cumulative[table, self.state].searchsorted(self.np_random.random(), "right"))
