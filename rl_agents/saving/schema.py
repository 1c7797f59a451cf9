"""What each built-in agent and part holds, beside its settings and what it inherits.

S and A are the numbers of states and actions. A size in capitals is shared with the parts inside; any other
belongs to one object.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rl_agents.exploration import Exploration
from rl_agents.saving.rules import COUNT, Is, Rule, Size, Table, Whole
from rl_agents.spaces import Numbering
from rl_agents.training.bookmark import Bookmark

STATE, ACTION, ACTION_OR_NONE = Whole(below="S"), Whole(below="A"), Whole(below="A", low=-1)

ATTRIBUTES: dict[str, dict[str, Rule]] = {
    "Agent": {
        "n_states": Size("S"),
        "n_actions": Size("A"),
        "actions": Is(Numbering),
        "observations": Is(Numbering),
        "legal": Table(bool, "S A"),
        "terminal": Table(bool, "S"),
        "starts": Table(STATE, "starts"),
        "rng": Is(np.random.Generator),
        "visits": Table(COUNT, "S A"),
        "steps": COUNT,
        "episodes": COUNT,
        "state": STATE,
        "action": ACTION_OR_NONE,
        "next_action": ACTION_OR_NONE,
        "bookmark": Is(Bookmark | None),
    },
    "ActionValueAgent": {
        "exploration": Is(Exploration),
        "q": Table(float, "S A"),
        "updates": Table(COUNT, "S A"),
    },
}

RELATIONS: dict[str, dict[str, Callable[[Any], Any]]] = {
    "Agent": {
        "the spaces must have n_states and n_actions points": lambda agent: (
            (agent.observations.count, agent.actions.count) == agent.legal.shape
        ),
        "every state must have a legal action": lambda agent: agent.legal.any(axis=1).all(),
    },
}
