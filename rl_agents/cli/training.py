"""`rl-course train`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import rl_agents
from rl_agents.cli import answer_key
from rl_agents.cli.output import fixed, print_json, print_table
from rl_agents.cli.problems import Env, name_of
from rl_agents.cli.runs import agent_method, last_tenth, run_length
from rl_envs import ModelError
from rl_envs.layouts import GridLayout

_TITLES = {
    "episodes": "Episodes",
    "steps": "Steps",
    "mean_return": "Mean return",
    "late_return": "Mean return, last tenth",
    "gamma": "Exact values, with no time limit, at γ",
    "policy_value": "  its policy",
    "optimal_value": "  the optimum",
    "value_error": "RMS error of its values",
}


def train_one(
    env: Env,
    name: str | None,
    episodes: int | None,
    steps: int | None,
    seed: int | None,
    save: Path | None,
    resume: Path | None,
    as_json: bool,
) -> None:
    if (name is None) == (resume is None):
        raise ValueError("name a method, such as q-learning, or give --resume with a saved agent")
    if resume is not None:
        agent = rl_agents.load(resume, env)
        title = type(agent).__name__
    else:
        method, seed = agent_method(str(name)), seed or 0
        agent, title = method(env, seed=seed), method.title
    if save and not hasattr(agent, "save"):
        raise ValueError(f"{title} plans afresh from the model, and has nothing to save")
    interrupted = False
    try:
        history = rl_agents.train(agent, env, **run_length(episodes, steps), seed=seed)
    except rl_agents.TrainingInterrupted as stop:
        history, interrupted = stop.history, True
    if save:
        agent.save(save)
    returns = history.returns if len(history.returns) else np.array([np.nan])
    facts: dict[str, Any] = {
        "episodes": len(history.returns),
        "steps": history.steps,
        "mean_return": returns.mean(),
        "late_return": returns[-last_tenth(len(returns)) :].mean(),
    }
    scorer = None if interrupted else _score(agent, env, facts)
    if as_json:
        tables = {key: getattr(agent, key) for key in ("v", "policy") if scorer}
        print_json({"problem": name_of(env), "method": title, **facts, "returns": history.returns, **tables})
    else:
        print(f"{title} on {name_of(env)}" + (", stopped by Ctrl-C\n" if interrupted else "\n"))
        print_table(
            ["Measure", "Value"], ([_TITLES[key], _shown(value)] for key, value in facts.items()), "<>"
        )
        if scorer and isinstance(scorer.model.layout, GridLayout) and not scorer.model.sensor:
            answer_key.print_tables(scorer.model, agent.v, agent.policy, 1, "Policy")
        if save:
            print(f"Wrote {save}")
    if interrupted:
        sys.exit(130)


def _score(agent: Any, env: Env, facts: dict[str, Any]) -> Any:
    """Add the exact scores that exist to `facts`. Return the scorer, if the agent has tables to score."""
    if not isinstance(agent, rl_agents.Agent):
        return None
    try:
        scorer = rl_agents.Scorer(env)
    except ModelError:
        return None
    with suppress(rl_agents.NoFiniteValueError):
        facts["gamma"] = scorer.gamma_for(agent)
        facts["policy_value"] = scorer.value(agent)
        if not scorer.model.sensor:
            facts["optimal_value"] = scorer.best(facts["gamma"]).start_value
            facts["value_error"] = scorer.error(agent)
    return scorer


def _shown(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else "never finishes" if value == -np.inf else fixed(value)
