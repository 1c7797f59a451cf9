"""What `train` and `compare` share: which methods can run, and for how long."""

from typing import Any

import rl_agents

DEFAULT_EPISODES = 1000


def agent_method(name: str) -> rl_agents.Method:
    method = rl_agents.find_method(name)
    if method.kind == "planner":
        raise ValueError(f"{method.name} is a planner and takes no steps; use `rl-course solve` or `watch`")
    return method


def run_length(episodes: int | None, steps: int | None) -> dict[str, Any]:
    return {"episodes": episodes or (None if steps else DEFAULT_EPISODES), "steps": steps}


def last_tenth(count: int) -> int:
    return max(1, count // 10)
