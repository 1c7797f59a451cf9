"""The record of one backup, for display."""

from dataclasses import dataclass, field

import numpy as np

from rl_envs import TabularModel
from rl_envs.arrays import Floats


def span_of(model: TabularModel, state: int) -> slice:
    """Return where the outcomes of all the actions of `state` lie."""
    return slice(model.offsets[state * model.n_actions], model.offsets[(state + 1) * model.n_actions])


@dataclass(frozen=True, eq=False)
class Backup:
    """The numbers of one backup: `new` is the best of `q`, or its mean under `weights`."""

    state: int
    old: float
    new: float
    q: Floats
    """Each action's one-step lookahead, or −inf for one that is not considered."""
    weights: Floats | None
    """π(· | state), or None if the backup took the maximum."""
    _model: TabularModel = field(repr=False)
    _next_values: Floats = field(repr=False)

    def terms(self, action: int) -> list[tuple[float, int, float, float]]:
        """Return the (probability, next_state, reward, next value) of each outcome behind `q[action]`."""
        model, span = self._model, self._model.outcomes(self.state, action)
        seen = self._next_values[np.arange(span.start, span.stop) - span_of(model, self.state).start]
        columns = (model.probabilities[span], model.next_states[span], model.rewards[span])
        columns_seen = (*columns, np.where(model.ends[span], 0.0, seen))
        return list(zip(*(column.tolist() for column in columns_seen), strict=True))
