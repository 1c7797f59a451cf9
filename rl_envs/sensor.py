"""What an agent gets to see of a hidden state."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rl_envs.arrays import Floats, frozen
from rl_envs.checks import ModelError, distributions


class Sensor:
    """The observation law of a POMDP.

    `after_step` is O(o | s', a) as an (A, S, O) array, or (S, O) where the action does not matter.
    `at_reset` is the (S, O) law of an episode's first observation. Left out, it is an (S, O) `after_step`;
    beside an (A, S, O) one it is a blank observation, numbered O, that tells nothing.
    """

    def __init__(
        self, after_step: ArrayLike, at_reset: ArrayLike | None = None, names: Sequence[str] | None = None
    ) -> None:
        later = np.asarray(after_step, dtype=np.float64)
        if later.ndim not in (2, 3) or not later.size:
            raise ModelError(f"observation probabilities must be (A, S, O) or (S, O), got {later.shape}")
        if names is None:
            names = [str(observation) for observation in range(later.shape[-1])]
        if at_reset is None and later.ndim == 3:
            later = np.pad(later, ((0, 0), (0, 0), (0, 1)))
            at_reset = np.zeros(later.shape[1:])
            at_reset[:, -1] = 1.0
            names = [*names, "nothing"]
        first = np.asarray(later if at_reset is None else at_reset, dtype=np.float64)
        if first.shape != later.shape[-2:]:
            raise ModelError(f"at_reset must have shape {later.shape[-2:]}, got {first.shape}")
        if len(names) != first.shape[1]:
            raise ModelError(f"{len(names)} names were given for {first.shape[1]} observations")
        self.at_reset = frozen(distributions(first, "the first observation in state {}".format))
        later = later.reshape(-1, *first.shape)
        self.after_step = frozen(
            distributions(later, "the observations in state {1} after action {0}".format)
        )
        self.names = tuple(names)
        self.n_observations = len(self.names)

    def likelihood(self, action: int | None) -> Floats:
        """Return the (S, O) law that follows `action`, or a reset if it is None."""
        return self.at_reset if action is None else self.after_step[action % len(self.after_step)]

    @cached_property
    def cumulative(self) -> Floats:
        """Running sums for sampling: the tables of `after_step`, and last that of `at_reset`."""
        sums = np.concatenate([self.after_step, self.at_reset[None]]).cumsum(axis=-1)
        return frozen(sums / sums[..., -1:])
