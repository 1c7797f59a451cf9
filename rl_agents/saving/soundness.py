"""Whether an agent is safe to hand to compiled code, which trusts the shapes and indices of built-in agents.

Users' own agents compile with bounds checks, so they are free to hold what they like.
"""

from typing import Any

from rl_agents.agent import Agent
from rl_agents.part import Part, Setting
from rl_agents.saving import generators
from rl_agents.saving.classes import is_built_in
from rl_agents.saving.errors import UnsoundError
from rl_agents.saving.rules import COUNT, NUMBER, Is, Rule, Sizes
from rl_agents.saving.schema import ATTRIBUTES, RELATIONS
from rl_agents.training.bookmark import Bookmark


def check_sound(agent: Agent) -> None:
    """Raise an `UnsoundError` that names the first attribute at fault."""
    if is_built_in(type(agent)):
        _check_part(agent, "agent", {})
    if agent.bookmark is not None:
        _check_bookmark(agent.bookmark)


def rules_of(cls: type) -> dict[str, Rule]:
    """Return the rule of each attribute of a built-in class. Its settings have checked themselves."""
    rules: dict[str, Rule] = {}
    for base in reversed(cls.__mro__):
        rules |= {name: Is(object) for name, member in vars(base).items() if isinstance(member, Setting)}
        rules |= ATTRIBUTES.get(base.__name__, {})
    return rules


def _check_part(part: Part, path: str, sizes: Sizes) -> None:
    attributes = vars(part)
    for name, rule in rules_of(type(part)).items():
        if name not in attributes:
            raise UnsoundError(f"{path}.{name} is missing")
        value = attributes[name]
        _require(rule, value, f"{path}.{name}", sizes)
        if isinstance(value, Part) and is_built_in(type(value)):
            _check_part(value, f"{path}.{name}", {size: sizes[size] for size in sizes if size.isupper()})
    for base in reversed(type(part).__mro__):
        for claim, holds in RELATIONS.get(base.__name__, {}).items():
            if not holds(part):
                raise UnsoundError(f"in {path}, {claim}")


def _check_bookmark(bookmark: Bookmark) -> None:
    total, length, first_action, regret = bookmark.episode
    checks: list[tuple[Rule, Any]] = [(Is(str), bookmark.problem), (NUMBER, total), (NUMBER, regret)]
    state, elapsed = bookmark.position or (0, 0)
    checks += [(COUNT, count) for count in (state, elapsed, length, bookmark.agent_steps)]
    checks += [(Is(int), first_action), *((NUMBER, mean) for mean in bookmark.drifted_means or ())]
    for rule, value in checks:
        _require(rule, value, "an entry of agent.bookmark", {})
    generators.restore(bookmark.generator)


def _require(rule: Rule, value: Any, path: str, sizes: Sizes) -> None:
    if fault := rule.fault(value, sizes):
        raise UnsoundError(f"{path} must be {fault}")
