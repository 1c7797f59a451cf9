"""A Stable-Baselines3 model as one run of a study. A callback follows its own training loop."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rl_agents.errors import MismatchError
from rl_agents.training import History


def check_budget(model: Any, steps: int | None) -> int:
    if steps is None:
        raise MismatchError(
            f"{type(model).__name__} plans its schedules by steps: give steps=, not episodes="
        )
    return steps


def run_sb3(
    model: Any, steps: int, marks: Sequence[int], measure: Callable[[], None], is_stopped: Callable[[], bool]
) -> History | None:
    """Learn for `steps` steps and call `measure` at each of the `marks`. Return None if it was stopped."""
    returns: list[float] = []
    lengths: list[int] = []
    first_actions: list[int] = []
    ahead = list(reversed(marks))

    def reach(step: int) -> None:
        if ahead and ahead[-1] == step:
            ahead.pop()
            measure()

    def follow(variables: dict[str, Any], _: Any) -> bool:
        # One step more is begun, so that the model has learned from all those that count.
        reach(model.num_timesteps - 1)
        if model.num_timesteps > steps:
            return False
        if len(first_actions) == len(returns):
            first_actions.append(int(variables["actions"][0]))
        if episode := variables["infos"][0].get("episode"):
            returns.append(episode["r"])
            lengths.append(episode["l"])
        return not is_stopped()

    model.learn(steps, callback=follow)
    if is_stopped():
        return None
    reach(steps)
    counts = np.array([lengths, first_actions[: len(lengths)]], dtype=np.int64)
    return History(np.array(returns, dtype=np.float64), counts[0], counts[1], None, steps, compiled=False)
