"""One pair's outcomes, in the form that Python samples quickest."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rl_envs.model import TabularModel

Outcome: TypeAlias = tuple[int, float, bool, NDArray[np.int8], int]
"""The next state, the reward, whether it ends, the next state's mask and the outcome's place in the model."""
Row: TypeAlias = tuple[Sequence[float], Any]
"""The running sums of all probabilities but the last, and the outcomes by their index."""
MOST_LISTED = 32


class _Unlisted:
    """Reads an outcome when it is drawn. Most of a wide row's never are."""

    def __init__(self, model: TabularModel, first: int) -> None:
        self.model, self.first = model, first

    def __getitem__(self, index: int) -> Outcome:
        model, place = self.model, self.first + index
        state = model.next_states.item(place)
        return state, model.rewards.item(place), model.ends.item(place), model.masks[state], place


def row_of(model: TabularModel, state: int, action: int) -> Row:
    span = model.outcomes(state, action)
    outcomes, cumulative = _Unlisted(model, span.start), model.cumulative[span.start : span.stop - 1]
    if len(cumulative) >= MOST_LISTED:
        return cumulative.data, outcomes
    return cumulative.tolist(), [outcomes[index] for index in range(len(cumulative) + 1)]
