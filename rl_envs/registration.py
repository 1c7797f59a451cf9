"""Registers every problem with Gymnasium. A problem's module is imported when it is first made."""

import gymnasium as gym

# In the order of the syllabus: the entry point under `rl_envs.problems`, and the time limit if it can loop.
_PROBLEMS: dict[str, tuple[str, int | None]] = {
    "SmallGridworld-v0": ("small_gridworld:make", 1_000),
    "Maze-v0": ("maze:make", 20_000),
    "Cliff-v0": ("cliff:make", 10_000),
}
IDS = tuple(_PROBLEMS)


def register_all() -> None:
    """Register the ids that are not registered yet."""
    for env_id, (entry_point, time_limit) in _PROBLEMS.items():
        if env_id not in gym.registry:
            # `TabularEnv` checks its own input, several times faster than Gymnasium's two wrappers would.
            gym.register(
                env_id,
                entry_point=f"rl_envs.problems.{entry_point}",
                max_episode_steps=time_limit,
                order_enforce=False,
                disable_env_checker=True,
            )
