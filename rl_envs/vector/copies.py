"""A model's sampler over a batch of copies. It draws what each copy's own `TabularEnv` would."""

import numpy as np

from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.model import TabularModel
from rl_envs.vector.streams import Streams


def first_above(cumulative: Floats, firsts: Ints, lasts: Ints, widest: int, uniforms: Floats) -> Ints:
    """Return for each range, at most `widest` long, the first index whose running sum exceeds its uniform."""
    found, jump = firsts, 1 << (widest - 1).bit_length() >> 1
    while jump > 1:
        found = found + jump * (cumulative.take(np.minimum(found + (jump - 1), lasts)) <= uniforms)
        jump >>= 1
    return found + (cumulative.take(found) <= uniforms)


class Copies:
    """The states of `count` copies of a model, and what is seen of them.

    `step` moves them all, because that is quicker than picking some out. The `idle` ones use up no random
    numbers, and must be restarted afterwards.
    """

    def __init__(self, model: TabularModel, count: int) -> None:
        self.model = model
        # NumPy multiplies by a 0-d array sooner than by an int.
        self.n_actions = np.array(model.n_actions)
        self.next_states = model.next_states.astype(np.int64)
        self.widest = int(np.diff(model.offsets).max())
        self.states: Ints = np.zeros(count, dtype=np.int64)
        self.sensed: Ints = np.zeros(count, dtype=np.int64)
        self.seeded = np.zeros(count, dtype=bool)
        self.means = np.tile(model.rewards[: model.n_actions], (count, 1)) if model.drift else None
        """Where a bandit's arms drift, each copy's mean rewards now."""
        by_chance = self.widest > 1 or len(model.start_table[0]) > 1 or model.sensor is not None
        self.streams: list[Streams] = []
        self.normals: Streams | None = None
        if by_chance:
            self.uniforms = Streams(count, "random")
            self.streams.append(self.uniforms)
        if model.drift or model.reward_std is not None:
            self.normals = Streams(count, "standard_normal", model.n_actions, jumped=by_chance)
            self.streams.append(self.normals)

    def seed(self, copies: Ints, seeds: list[int | None]) -> None:
        """Seed `copies`. None leaves a stream as it is, or takes fresh entropy the first time."""
        for copy in copies.tolist() if self.streams else ():
            seed = seeds[copy]
            if seed is not None or not self.seeded[copy]:
                self.seeded[copy] = True
                for stream in self.streams:
                    stream.seed(copy, seed)
                if self.means is not None:
                    self.means[copy] = self.model.rewards[: self.model.n_actions]

    def observations(self) -> Ints:
        """Return what each copy shows, in a new array."""
        return (self.sensed if self.model.sensor else self.states).copy()

    def restart(self, copies: Ints, states: Ints | None = None) -> None:
        """Begin an episode in each of `copies`, in `states` or where the model says."""
        if states is None:
            states, cumulative = self.model.start_table
            if len(states) > 1:
                states = states[cumulative.searchsorted(self.uniforms.draw_for(copies), "right")]
        self.states[copies] = states
        if sensor := self.model.sensor:
            uniforms = self.uniforms.draw_for(copies)
            self.sensed[copies] = self._sense(len(sensor.after_step), self.states[copies], uniforms)

    def step(self, actions: Ints, idle: Ints) -> tuple[Floats, Bools]:
        """Take one action in each copy. Return the rewards, and whether each episode terminated."""
        model = self.model
        outcomes = self.states * self.n_actions
        outcomes += actions
        if self.widest > 1:
            firsts, lasts = model.offsets.take(outcomes), model.offsets[1:].take(outcomes) - 1
            uniforms = self.uniforms.draw(_except(idle, lasts > firsts))
            outcomes = first_above(model.cumulative, firsts, lasts, self.widest, uniforms)
        # Every index is valid, and "wrap" is the quickest mode.
        self.states = self.next_states.take(outcomes, mode="wrap")
        rewards = model.rewards.take(outcomes, mode="wrap")
        if self.normals:
            rewards = self._vary(rewards, outcomes, actions, idle, self.normals)
        if sensor := model.sensor:
            uniforms = self.uniforms.draw(_except(idle, np.ones(len(actions), dtype=bool)))
            self.sensed = self._sense(actions if len(sensor.after_step) > 1 else 0, self.states, uniforms)
        return rewards, model.ends.take(outcomes, mode="wrap")

    def _vary(self, rewards: Floats, outcomes: Ints, actions: Ints, idle: Ints, normals: Streams) -> Floats:
        """Return the rewards with their drift and noise."""
        model, means = self.model, self.means
        if means is not None:
            rewards = means[np.arange(len(means)), actions]
        if model.reward_std is not None:
            spreads = model.reward_std.take(outcomes)
            rewards += spreads * normals.draw(_except(idle, spreads > 0))
        if means is not None:
            pulled = np.flatnonzero(_except(idle, np.ones(len(means), dtype=bool)))
            means[pulled] += model.drift * normals.draw_rows(pulled, model.n_actions)
        return rewards

    def _sense(self, tables: Ints | int, states: Ints, uniforms: Floats) -> Ints:
        assert self.model.sensor is not None
        cumulative = self.model.sensor.cumulative
        _, n_states, n_observations = cumulative.shape
        firsts = (tables * n_states + states) * n_observations
        lasts = firsts + (n_observations - 1)
        return first_above(cumulative.ravel(), firsts, lasts, n_observations, uniforms) - firsts


def _except(copies: Ints, mask: Bools) -> Bools:
    mask[copies] = False
    return mask
