"""Chapter 8: planning and learning."""

from functools import partial

import gymnasium as gym

from rl_agents.figures import pictures
from rl_agents.figures.numbers import PLOT_ACCURACY, exact, positive, sampled
from rl_agents.figures.style import BLUE, COLOURS, Drawn, finish, level, panels
from rl_agents.learning import DynaQ
from rl_agents.planning import solve
from rl_agents.studies import compare


def dyna_maze(runs: int, seed: int) -> Drawn:
    """Figure 8.2. As in the book, the plot leaves out the first episode, which is a random walk."""
    env = gym.make("Gridworld-v0", layout="dyna")
    agents = {f"{n} planning steps": partial(DynaQ, planning_steps=n) for n in (0, 5, 50)}
    lengths = compare(agents, env, runs=runs, episodes=50, seed=seed, progress=False).lengths
    best = solve(env)

    figure, (left, right) = panels(1, 2, (10, 4.6), width_ratios=[2, 3])
    pictures.grid(left, env, "A shortest path")
    pictures.route(left, env, best.policy, BLUE, shift=0.25)
    for (name, table), colour in zip(lengths.items(), COLOURS, strict=False):
        right.plot(range(2, 51), table[:, 1:].mean(axis=0), color=colour, linewidth=2, label=name)
    level(right, 14, "Shortest: 14")
    finish(right, xlabel="Episodes", ylabel="Steps per episode", ylim=(0, None), legend="upper right")
    none, few, many = (table[:, 1:].sum(axis=1) for table in lengths.values())
    return figure, [
        exact("v* at the start", best.start_value, 0.95**13),
        sampled("Steps in the first episode", lengths["0 planning steps"][:, 0], 868.73),
        # The book names the episodes in which its curves, on an axis of 800 steps, reach the shortest path.
        *(
            sampled(
                f"Steps in episode {episode}, {name}", table[:, episode - 1], 14, slack=800 * PLOT_ACCURACY
            )
            for (name, table), episode in zip(lengths.items(), (25, 5, 3), strict=True)
        ),
        positive("Steps saved by 5 planning steps over 0", none - few),
        positive("Steps saved by 50 planning steps over 5", few - many),
    ]
