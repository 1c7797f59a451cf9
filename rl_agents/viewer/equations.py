"""An update or a backup, written out with its numbers."""

from math import isclose, isfinite
from typing import Any, NamedTuple

import numpy as np

from rl_agents.learning import DoubleQLearning, EpisodeAgent, LinearAgent, WindowAgent
from rl_agents.planning import Backup
from rl_agents.viewer.follower import Follower
from rl_agents.viewer.probe import Moment, Move
from rl_agents.viewer.stage import Stage
from rl_envs.snapshot import Step
from rl_envs.wording import figure

DOT = "  ·  "
_MOST_ACTIONS, _MOST_OUTCOMES, _MOST_VARIABLES = 4, 2, 4
_ARGUMENTS = ("state", "action", "next_state", "terminated", "reward")


class Equation(NamedTuple):
    numbers: str = ""
    context: str = ""
    states: tuple[int, ...] = ()
    """The rows that changed."""
    brief: str = ""
    """The context again, for a narrow panel."""


def rule_of(method: Any) -> str:
    """Return the first equation in the docstring of a method's class."""
    lines = [line.strip() for line in (type(method).__doc__ or "").splitlines()]
    updates = [line for line in lines if "←" in line]
    # Otherwise a formula that stands on a line of its own.
    others = [line for line in lines[1:] if " = " in line and not line.endswith((".", ","))]
    return next(iter(updates + others), "")


def number(value: float) -> str:
    """Return four significant digits, small numbers' too, so that the sums can be followed."""
    if 0 < abs(value) < 1:
        return f"{value:.3g}".replace("-", "−")
    return figure(value, 4) if abs(value) < 1e4 or not isfinite(value) else f"{value:.5g}".replace("-", "−")


def of_update(stage: Stage, agent: Any, moment: Moment, which: int) -> Equation:
    """Write out move `which` of an agent's step."""
    context = _step_in_words(stage, moment.step) if moment.step else ""
    if not moment.moves:
        return Equation(_why_no_update(agent), context)
    move = moment.moves[which]
    name = _entry_name(stage, agent, move)
    if move.call == "move_traced":
        numbers, context = _traced(name, move), _error_of_traces(move, moment.gamma) or context
    elif move.call == "write":
        numbers = f"{name}:  {number(move.old)} → {number(move.new)}"
        found = [f"{key} = {number(value)}" for key, value in move.rule.items() if key not in _ARGUMENTS]
        context = DOT.join(filter(None, [context, *found[:_MOST_VARIABLES]]))
    elif move.call == "move_preferences":
        change = f"{number(move.own['alpha'])} × {_factor(move.own['delta'])} × (1 − π)"
        numbers = f"{name} ← {number(move.old)} + {change} = {number(move.new)}"
    else:
        numbers = _towards_target(name, move, moment.gamma)
        if "weight" in move.own:
            context = f"weight W = {number(move.own['weight'])}"
    if moment.count > 1:
        own_step = all(key in move.rule for key in _ARGUMENTS)
        source = Step(*(_as_step(move.rule))) if own_step else None
        detail = _step_in_words(stage, source) if source else context if "weight" in move.own else ""
        context = DOT.join(filter(None, [f"update {which + 1:,} of {moment.count:,} in this step", detail]))
    row = moment.step.state if isinstance(agent, LinearAgent) and moment.step else move.entry[0]
    return Equation(numbers, context, (row,), context.replace(" in this step", ""))


def of_backup(stage: Stage, backup: Backup, gamma: float, policy: Any = None) -> Equation:
    """Write out a planner's backup. Given a `policy`, it improved that and left the value alone."""
    weights = None if policy is not None else backup.weights
    ranked = np.argsort(-(backup.q if weights is None else weights), kind="stable")
    used = ranked[np.isfinite(backup.q[ranked]) if weights is None else weights[ranked] > 0]
    shown, more = sorted(used[:_MOST_ACTIONS].tolist()), ["…"] * (len(used) > _MOST_ACTIONS)
    names, state = stage.action_symbols, _bare(stage.state_name(backup.state))
    if weights is None:
        listed = ", ".join([*(f"{names[a]}: {number(backup.q[a])}" for a in shown), *more])
        numbers = f"V({state}) ← max {{{listed}}} = {number(backup.new)}"
        if policy is not None:
            numbers = f"π({state}) ← argmax {{{listed}}} = {names[int(policy[backup.state].argmax())]}"
    else:
        listed = " + ".join([*(f"{number(weights[a])} × {_factor(backup.q[a])}" for a in shown), *more])
        numbers = f"V({state}) ← {listed} = {number(backup.new)}"
    terms = sorted(backup.terms(action := int(used[0])), reverse=True)
    sums = [
        f"{number(chance)} [{number(reward)} + {number(gamma)} × {_factor(value)}]"
        for chance, _, reward, value in terms[:_MOST_OUTCOMES]
    ]

    def context(most: int) -> str:
        total = " + ".join(sums[:most] + ["…"] * (len(terms) > most))
        total = f"{stage.action_names[action]}: {total} = {number(backup.q[action])}"
        return f"{total}{DOT}V was {number(backup.old)}"

    return Equation(numbers, context(_MOST_OUTCOMES), (backup.state,), context(1))


def _towards_target(name: str, move: Move, gamma: float) -> str:
    own, rule, old = move.own, move.rule, move.old
    if "target" not in own or not _agree(old + own.get("alpha", np.nan) * (own["target"] - old), move.new):
        return f"{name}:  {number(old)} → {number(move.new)}"
    # Someone's own rule may use these names otherwise, so a sum is written out only if it is true.
    target = number(own["target"])
    if _agree(rule.get("reward", np.nan) + gamma * rule.get("next_value", np.nan), own["target"]):
        target = _one_step(rule, gamma)
    return f"{name} ← {number(old)} + {number(own['alpha'])} [{target} − {_factor(old)}] = {number(move.new)}"


def _traced(name: str, move: Move) -> str:
    own = move.own
    if "alpha" not in own:
        return f"{name}:  {number(move.old)} → {number(move.new)}, with a trace of {number(own['trace'])}"
    change = f"{number(own['alpha'])} × {_factor(own['delta'])} × {number(own['trace'])}"
    return f"{name} ← {number(move.old)} + {change} = {number(move.new)}"


def _error_of_traces(move: Move, gamma: float) -> str:
    rule, delta, estimate = move.rule, move.own["delta"], move.own.get("estimate", move.old)
    target = rule.get("reward", np.nan) + gamma * rule.get("next_value", np.nan)
    sum_ = f"{_one_step(rule, gamma)} − {_factor(estimate)} = " if _agree(target - estimate, delta) else ""
    return f"δ = {sum_}{number(delta)}{DOT}live traces: {int(move.own['live']):,}"


def _one_step(rule: dict[str, float], gamma: float) -> str:
    return f"{number(rule['reward'])} + {number(gamma)} × {_factor(rule['next_value'])}"


def _entry_name(stage: Stage, agent: Any, move: Move) -> str:
    state, *action = move.entry
    actions = [stage.action_symbols[each] for each in action]
    if isinstance(agent, LinearAgent):
        return f"w({', '.join([str(state), *actions])})"
    letter = "H" if move.call == "move_preferences" else "Q" if action else "V"
    if isinstance(agent, DoubleQLearning):
        letter = "Q1"
    if getattr(agent, "offline", False) and move.call == "move_traced":
        letter = "ΔV"
    if action and stage.is_bandit:
        return f"{letter}({actions[0]})"
    place = stage.state_name(state)
    return f"{letter}({', '.join([place, *actions]) if action else _bare(place)})"


def _as_step(rule: dict[str, float]) -> tuple[int, int, float, int, bool]:
    state, action, next_state, terminated, reward = (rule[key] for key in _ARGUMENTS)
    return int(state), int(action), reward, int(next_state), bool(terminated)


def _step_in_words(stage: Stage, step: Step) -> str:
    parts = [f"A = {stage.action_symbols[step.action]}", f"R = {number(step.reward)}"]
    if stage.shows_tables and not stage.is_bandit:
        after = "terminal" if step.terminated else stage.state_name(step.next_state)
        parts = [f"S = {stage.state_name(step.state)}", *parts, f"S' = {after}"]
    return DOT.join(parts)


def _why_no_update(agent: Any) -> str:
    if isinstance(agent, Follower):
        return "it follows the policy, and learns nothing"
    if isinstance(agent, EpisodeAgent):
        return "no update yet: it waits for the episode to end"
    if isinstance(agent, WindowAgent):
        return "no update yet: it waits for more rewards"
    return "this step made no update of its own"


def _agree(first: float, second: float) -> bool:
    return isclose(first, second, rel_tol=1e-9, abs_tol=1e-12)


def _factor(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _bare(name: str) -> str:
    return name[1:-1] if name.startswith("(") and name.endswith(")") else name
