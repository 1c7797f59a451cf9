"""Whether an agent is safe to hand to compiled code, which trusts the shapes and indices of built-in agents.

Users' own agents compile with bounds checks, so they are free to hold what they like.
"""

from itertools import combinations
from typing import Any

import numpy as np

from rl_agents.agent import Agent
from rl_agents.part import Part, Setting
from rl_agents.saving import generators
from rl_agents.saving.archive import Arrays
from rl_agents.saving.classes import RECORDS, is_built_in
from rl_agents.saving.errors import UnsoundError
from rl_agents.saving.rules import COUNT, COUNTLESS, NUMBER, Is, Rule, Sizes, Whole
from rl_agents.saving.schema import ATTRIBUTES, RELATIONS, STATE


def check_sound(agent: Agent) -> None:
    """Raise an `UnsoundError` that names the first attribute at fault."""
    if is_built_in(type(agent)):
        indices: Arrays = {}
        _check_part(agent, "agent", {"2": 2}, indices)
        for (path, array), (other_path, other) in combinations(indices.items(), 2):
            if np.may_share_memory(array, other):
                raise UnsoundError(f"{path} and {other_path} must not share memory")
    if agent.bookmark is not None:
        _check_bookmark(agent)


def rules_of(cls: type) -> dict[str, Rule | Setting]:
    """Return what checks each attribute of a built-in class: a rule of the schema, or else its setting."""
    rules: dict[str, Rule | Setting] = {}
    for base in reversed(cls.__mro__):
        rules |= ATTRIBUTES.get(base.__name__, {})
    members = {name: getattr(cls, name, None) for name in dir(cls) if name not in rules}
    return rules | {name: member for name, member in members.items() if type(member) is Setting}


def _check_part(part: Any, path: str, sizes: Sizes, indices: Arrays) -> None:
    """Check `part` and the parts inside it, and gather in `indices` the arrays that steer its indexing."""
    attributes, rules = vars(part), rules_of(type(part))
    for name in attributes:
        if name not in rules and hasattr(type(part), name):
            raise UnsoundError(f"{path}.{name} hides a member of {type(part).__name__}")
    for name, rule in rules.items():
        place = f"{path}.{name}"
        if name not in attributes:
            raise UnsoundError(f"{place} is missing")
        value = attributes[name]
        if isinstance(rule, Rule):
            _require(rule, value, place, sizes)
        if isinstance(value, (Part, *RECORDS)) and is_built_in(type(value)):
            _check_part(value, place, {size: sizes[size] for size in sizes if not size.islower()}, indices)
        if isinstance(rule, Setting):
            _check_setting(rule, value, place)
        if isinstance(value, np.ndarray) and value.dtype.kind != "f":
            indices[place] = value
    for base in reversed(type(part).__mro__):
        for claim, holds in RELATIONS.get(base.__name__, {}).items():
            if not holds(part):
                raise UnsoundError(f"in {path}, {claim}")


def _check_setting(setting: Setting, value: Any, path: str) -> None:
    try:
        kind = type(setting.check(path, value))
    except (TypeError, ValueError) as error:
        raise UnsoundError(str(error)) from None
    if type(value) is not kind:
        raise UnsoundError(f"{path} must be of type {kind.__name__}")


def _check_bookmark(agent: Any) -> None:
    bookmark = agent.bookmark
    total, length, first_action, regret = bookmark.episode
    state, elapsed = bookmark.position or (0, 0)
    checks: list[tuple[Rule, Any]] = [
        (Is(str), bookmark.problem),
        (Is(list | None), bookmark.drifted_means),
        # The hidden states of a POMDP may outnumber what the agent sees.
        (STATE if agent.can_start_anywhere else COUNT, state),
        (Whole(low=-COUNTLESS), first_action),
        *((COUNT, count) for count in (elapsed, length, bookmark.agent_steps)),
        *((NUMBER, number) for number in (total, regret, *(bookmark.drifted_means or ()))),
    ]
    for rule, value in checks:
        _require(rule, value, "an entry of agent.bookmark", {"S": agent.n_states})
    if bookmark.position and len(bookmark.drifted_means or ()) not in (0, agent.n_actions):
        raise UnsoundError("agent.bookmark must have one mean for each arm")
    generators.restore(bookmark.generator)


def _require(rule: Rule, value: Any, path: str, sizes: Sizes) -> None:
    if fault := rule.fault(value, sizes):
        raise UnsoundError(f"{path} must be {fault}")
