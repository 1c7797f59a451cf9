"""The base of agents whose values are linear in features."""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.agent import Agent
from rl_agents.features import Features, OneHot, TileCoding
from rl_agents.schedules import Schedule, scheduled
from rl_agents.spaces import Env, Slots, box_of, coordinates_of
from rl_agents.tables import filled, same_shape
from rl_envs.arrays import Floats, Ints
from rl_envs.checks import check_size


class LinearAgent(Agent):
    """Keeps `weights`, with a row for each feature and a column for each value that a state has.

    `features` defaults to one for each discrete state, or to tile coding of a Box. `alpha` defaults to
    0.1 / xᵀx (Section 9.6), and `initial` gives the first weights. Rules see state numbers either way:
    the features of a continuous observation are written into a slot, which stands for it during one step.
    """

    alpha = scheduled(0, 1)
    weights = same_shape()
    per_action = False

    def __init__(
        self,
        env: Env,
        *,
        features: Features | None = None,
        alpha: float | Schedule | None = None,
        initial: ArrayLike = 0.0,
        **settings: Any,
    ) -> None:
        super().__init__(env, **settings)
        box = box_of(env)
        if features is None:
            features = OneHot() if box is None else TileCoding()
        if not isinstance(features, Features):
            raise TypeError(f"features must be a part such as TileCoding(), got {features!r}")
        features = deepcopy(features)
        if box is None:
            count, active, amounts = features.tabulate(coordinates_of(env))
        else:
            low, high = (bound.ravel().astype(np.float64) for bound in (box.low, box.high))
            count = features.fit(low, high)
            active, amounts = features.encode(np.clip(np.zeros((self.n_states, len(low))), low, high))
        self.encoder = None if box is None else features
        self.active = np.array(active, dtype=np.int64, order="C")
        self.amounts = filled("the amounts of the features", amounts, self.active.shape)
        shape = (count, self.n_actions) if self.per_action else (count,)
        check_size(count, self.n_actions if self.per_action else 1)
        self.weights = filled("initial", initial, shape)
        self.updates = np.zeros(shape, dtype=np.int64)
        self._check_active(self.active)
        self.alpha = 0.1 / max(0.1, np.square(self.amounts).sum(axis=1).max()) if alpha is None else alpha

    def number_observations(self, env: Env) -> Any:
        box = box_of(env)
        return super().number_observations(env) if box is None else Slots(box.shape)

    def state_of(self, observation: Any) -> int:
        if self.encoder is None:
            return super().state_of(observation)
        slot = 1 - self.state
        active, self.amounts[slot] = self.encoder.encode(self.observations.point(observation)[None])
        self._check_active(active)
        self.active[slot], self.legal[slot] = active, True
        return slot

    def estimate(self, observation: Any) -> Any:
        """Return v̂ of one observation, or its q̂ for each action."""
        self.check_finite()
        state = self.state_of(observation)
        return self.amounts[state] @ self.weights[self.active[state]]

    def all_estimates(self) -> Floats:
        """Return the table of `estimate` for discrete observations. Terminal states are worth 0."""
        self.require_table()
        self.check_finite()
        table = np.einsum("sk,sk...->s...", self.amounts, self.weights[self.active])
        table[self.terminal] = 0.0
        return table

    def require_table(self) -> None:
        if self.encoder is not None:
            raise AttributeError("continuous observations have no table: use estimate or predict on each")

    def _check_active(self, active: Ints) -> None:
        if not 0 <= active.min() <= active.max() < len(self.weights):
            raise ValueError(f"active features must be numbered from 0 to {len(self.weights) - 1}")
