"""`rl-course solve`."""

from pathlib import Path
from typing import Any

import numpy as np

import rl_agents
from rl_agents.cli import answer_key
from rl_agents.cli.output import fixed, print_json
from rl_agents.cli.problems import Env, name_of
from rl_agents.files import replacing
from rl_envs import TabularModel
from rl_envs.belief import under_beliefs


def answer(
    env: Env,
    method: str | None,
    gamma: float | None,
    sweeps: int | None,
    with_q: bool,
    decimals: int,
    png: Path | None,
    as_json: bool,
) -> None:
    model = TabularModel.from_env(under_beliefs(env), gamma=gamma)
    facts: dict[str, Any] = {"problem": name_of(env), "gamma": model.gamma}
    if model.sensor and method is None:
        belief_value = rl_agents.PointBasedValueIteration(model, seed=0).start_value
        facts["belief_start_value"], model = belief_value, rl_agents.fully_observed(model)
    solution, policy_title = _plan(env, model, method, sweeps, facts)
    facts["start_value"] = solution.start_value
    if png:
        _draw(model, solution, png)
    if as_json:
        tables = {"v": solution.v, "q": np.where(model.legal, solution.q, np.nan), "policy": solution.policy}
        print_json(facts | {"states": list(model.labels), "actions": list(model.action_names)} | tables)
        return
    print(f"{facts['problem']}, γ = {model.gamma:g}")
    if rules := answer_key.describe_rules(model):
        print(rules)
    if "method" in facts:
        print(
            f"{facts['method']}: {facts['sweeps']:,} sweeps, {facts['backups']:,} backups"
            + ("" if facts["converged"] else ", not converged")
        )
    if "belief_start_value" in facts:
        reached = fixed(facts["belief_start_value"], decimals + 1)
        print(f"On beliefs, point-based value iteration reaches {reached}.")
        print("All that follows is for an agent that sees the state: an upper bound.")
    print(f"Value at the start: {fixed(solution.start_value, decimals + 1)}\n")
    answer_key.print_map(model)
    answer_key.print_tables(model, solution.v, solution.policy, decimals, policy_title)
    if np.isnan(solution.v).any():
        print("n/a: no episode from there is sure to end.\n")
    if with_q:
        answer_key.print_action_values(model, solution.q, decimals)
    if png:
        print(f"Wrote {png}")


def _plan(
    env: Env, model: TabularModel, name: str | None, sweeps: int | None, facts: dict[str, Any]
) -> tuple[rl_agents.Solution, str]:
    """Return the solution and what to call its policy. A planner's effort goes into `facts`."""
    if name is None:
        if sweeps is not None:
            raise ValueError("--sweeps needs a planner, such as value-iteration")
        return rl_agents.solve(model), "Optimal actions"
    method = rl_agents.find_method(name)
    if method.kind != "planner":
        planners = ", ".join(each.name for each in rl_agents.METHODS.values() if each.kind == "planner")
        raise ValueError(f"{method.name} is for `rl-course train`; the planners are {planners}")
    planner = method(env, seed=0, **({} if "gamma" in method.settings else {"gamma": model.gamma}))
    if planner.gamma != model.gamma:
        raise ValueError("give the discount as --gamma")
    if sweeps is None:
        planner.run()
    while not planner.converged and planner.sweeps < (sweeps or 0):
        planner.sweep()
    facts |= {
        "method": method.title,
        "sweeps": planner.sweeps,
        "backups": planner.backups,
        "converged": planner.converged,
    }
    return rl_agents.Solution.of(model, planner.v, planner.q, planner.greedy), "Greedy actions"


def _draw(model: TabularModel, solution: rl_agents.Solution, path: Path) -> None:
    from PIL import Image, ImageChops, ImageOps

    from rl_envs.rendering import Overlay, scene_for

    scene = scene_for(model)
    pixels = scene.frame(
        None, Overlay(v=solution.v, policy=solution.policy), (2 * scene.size[0], 2 * scene.size[1])
    )
    picture = Image.fromarray(pixels)
    paper = tuple(pixels[0, 0].tolist())
    drawn = ImageChops.difference(picture, Image.new("RGB", picture.size, paper)).getbbox()
    with replacing(path) as temporary:
        ImageOps.expand(picture.crop(drawn), border=32, fill=paper).save(temporary)
