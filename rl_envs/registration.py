"""Registers every problem with Gymnasium. A problem's module is imported when it is first made."""

import gymnasium as gym

# In the order of the syllabus: the entry point under `rl_envs.problems`, and the time limit if it can loop.
_PROBLEMS: dict[str, tuple[str, int | None]] = {
    "Bandit-v0": ("bandit:make", None),
    "StudentChain-v0": ("student_chain:make", 1_000),
    "StudentMDP-v0": ("student_mdp:make", 1_000),
    "Gridworld-v0": ("gridworld:make", 10_000),
    "Maze-v0": ("maze:make", 20_000),
    "SmallGridworld-v0": ("small_gridworld:make", 1_000),
    "CarRental-v0": ("car_rental:make", 100),
    "Gambler-v0": ("gambler:make", 100_000),
    "CourseBlackjack-v0": ("blackjack:make", None),
    "InfiniteVariance-v0": ("infinite_variance:make", 1_000),
    "Racetrack-v0": ("racetrack:make", 50_000),
    "RandomWalk-v0": ("random_walk:make", 100_000),
    "WindyGridworld-v0": ("windy_gridworld:make", 10_000),
    "Cliff-v0": ("cliff:make", 10_000),
    "MaximizationBias-v0": ("maximization_bias:make", None),
    "Tiger-v0": ("tiger:make", 200),
    "POMDPGrid-v0": ("pomdp_grid:make", 100),
    "BeliefGrid-v0": ("pomdp_grid:make_with_belief", 100),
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
                vector_entry_point=f"rl_envs.vector.entry_points:{env_id}",
                max_episode_steps=time_limit,
                order_enforce=False,
                disable_env_checker=True,
            )
