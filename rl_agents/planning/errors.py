"""Why a problem or a policy may have no value at γ = 1."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_envs import TabularModel
from rl_envs.building import named

_LISTED = 8


class NoFiniteValueError(ValueError):
    """The undiscounted return has no finite value. `states` holds all the states that are the cause."""

    def __init__(self, message: str, states: ArrayLike = ()) -> None:
        super().__init__(message)
        self.states = np.asarray(states, dtype=np.int64)

    @classmethod
    def naming(cls, model: TabularModel, states: Any, message: str) -> "NoFiniteValueError":
        """Return the error, with the first few states by name in place of `{states}`."""
        names = ", ".join(named("state", int(state), model.labels) for state in states[:_LISTED])
        more = f" and {len(states) - _LISTED:,} more" if len(states) > _LISTED else ""
        return cls(message.format(states=names + more), states)


class NeverEndsError(NoFiniteValueError):
    """An episode from the start may go on for ever."""


class GainingCycleError(NoFiniteValueError):
    """A cycle gains reward, so going round it for ever is worth more than any number."""


class SweepLimitWarning(UserWarning):
    """A planner reached its limit before its values were within the tolerance."""
