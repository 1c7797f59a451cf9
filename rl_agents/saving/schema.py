"""What each built-in agent and part holds, beside what it inherits and the settings that check themselves.

S and A are the numbers of states and actions. A size in lower case belongs to one object; any other is
shared with the parts inside. To change an attribute here is to change the format: see `storage.FORMAT`.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rl_agents.bases.eligibility import Traces
from rl_agents.bases.episodes import Episode
from rl_agents.exploration import Exploration
from rl_agents.features import Features, TileCoding
from rl_agents.learning.dyna import LastOutcomes
from rl_agents.saving.rules import COUNT, FLAG, NUMBER, Is, Rule, Size, Table, Whole
from rl_agents.spaces import Numbering, Slots
from rl_agents.training.bookmark import Bookmark
from rl_agents.training.world import World

STATE, ACTION, ACTION_OR_NONE = Whole(below="S"), Whole(below="A"), Whole(below="A", low=-1)
PER_STATE, PER_ACTION, PER_PAIR = Table(float, "S"), Table(float, "A"), Table(float, "S A")
GENERATOR = Is(np.random.Generator)

ATTRIBUTES: dict[str, dict[str, Rule]] = {
    "Numbering": {"sizes": Is(tuple), "firsts": Is(tuple), "rank": COUNT},
    "Slots": {"shape": Is(tuple)},
    "Agent": {
        "n_states": Size("S"),
        "n_actions": Size("A"),
        "actions": Is(Numbering),
        "observations": Is(Numbering),
        "legal": Table(bool, "S A"),
        "terminal": Table(bool, "S"),
        "can_start_anywhere": FLAG,
        "starts": Table(STATE, "starts"),
        "rng": GENERATOR,
        "predict_rng": GENERATOR,
        "visits": Table(COUNT, "S A"),
        "steps": COUNT,
        "episodes": COUNT,
        "state": STATE,
        "action": ACTION_OR_NONE,
        "next_action": ACTION_OR_NONE,
        "bookmark": Is(Bookmark | None),
    },
    "ControlAgent": {"exploration": Is(Exploration), "probabilities": PER_ACTION},
    "FixedPolicy": {"table": PER_PAIR},
    "UpperConfidence": {"bounds": PER_ACTION},
    "PredictionAgent": {"pi": PER_PAIR},
    "QTable": {"q": PER_PAIR, "updates": Table(COUNT, "S A")},
    "StateValueAgent": {"v": PER_STATE, "updates": Table(COUNT, "S")},
    "GradientBandit": {"preferences": PER_PAIR, "v": PER_STATE, "pi": PER_ACTION},
    "DoubleQLearning": {
        "tables": Table(float, "2 S A"),
        "updates": Table(COUNT, "2 S A"),
        "coin": Whole(below="2"),
    },
    "BatchTD": {
        "initial": PER_STATE,
        "reward_sums": PER_STATE,
        "has_ended": Table(bool, "S"),
        "moves": Table(COUNT, "room"),
        "counts": Table(float, "room"),
        "held": Whole(up_to="room"),
    },
    "WindowAgent": {"episode": Is(Episode)},
    "Episode": {
        "states": Table(STATE, "room"),
        "actions": Table(ACTION, "room"),
        "rewards": Table(float, "room"),
        "notes": Table(float, "room"),
        "first": COUNT,
        "length": COUNT,
    },
    "EpisodeAgent": {"state_times": Table(COUNT, "S"), "pair_times": Table(COUNT, "S A")},
    "ImportanceSampling": {"b": PER_PAIR, "weighted": FLAG, "discounting_aware": FLAG, "per_decision": FLAG},
    "OffPolicyMonteCarloPrediction": {"v": PER_STATE, "c": PER_STATE},
    "WeightedQ": {"q": PER_PAIR, "c": PER_PAIR},
    "OffPolicyMonteCarloControl": {"pessimistic": FLAG},
    "TraceAgent": {"eligibility": Is(Traces)},
    "Traces": {
        "values": Table(float, "keys"),
        "keys": Table(Whole(below="keys"), "keys"),
        "places": Table(Whole(below="keys"), "keys"),
        "count": Whole(up_to="keys"),
        "scale": NUMBER,
    },
    "TDLambda": {"increments": PER_STATE, "visited": Is(Traces)},
    "LinearAgent": {
        "observations": Is(Numbering | Slots),
        "encoder": Is(Features | None),
        "weights": Table(float, "features"),
        "updates": Table(COUNT, "features"),
        "active": Table(Whole(below="features"), "S active"),
        "amounts": Table(float, "S active"),
    },
    "LinearSarsaLambda": {
        "weights": Table(float, "features A"),
        "updates": Table(COUNT, "features A"),
        "row": PER_ACTION,
    },
    "TileCoding": {
        "tiles": Table(Whole(low=1), "given"),
        "low": Is(np.ndarray | None),
        "high": Is(np.ndarray | None),
        "origin": Table(float, "axes"),
        "density": Table(float, "axes"),
        "last": Table(COUNT, "axes"),
        "strides": Table(COUNT, "axes"),
        "firsts": Table(COUNT, "tilings"),
        "offsets": Table(float, "tilings axes"),
    },
    "StateAggregation": {"groups": Is(np.ndarray)},
    "DynaQ": {"model": Is(LastOutcomes)},
    "LastOutcomes": {
        "rewards": PER_PAIR,
        "next_states": Table(STATE, "S A"),
        "ends": Table(bool, "S A"),
        "known": Table(bool, "S A"),
        "states": Table(STATE, "S"),
        "n_seen": COUNT,
        "actions": Table(ACTION, "S A"),
        "n_tried": Table(COUNT, "S"),
    },
    "MCTS": {
        "q": PER_PAIR,
        "counts": Table(COUNT, "S A"),
        "in_tree": Table(bool, "S"),
        "lowest": NUMBER,
        "highest": NUMBER,
        "path": Table(COUNT, "DEPTH 2"),
        "path_rewards": Table(float, "DEPTH"),
        "scores": PER_ACTION,
        "simulator": Is(World),
    },
    "World": {
        "n_actions": Size("A"),
        "time_limit": Size("DEPTH"),
        "cumulative": Table(float, "outcomes"),
        "offsets": Table(Whole(up_to="outcomes"), "offsets"),
        "next_states": Table(STATE, "outcomes"),
        "rewards": Table(float, "outcomes"),
        "ends": Table(bool, "outcomes"),
        "starts": Table(STATE, "starts"),
        "start_cumulative": Table(float, "starts"),
        "always_draws": FLAG,
        "rng": GENERATOR,
        "state": STATE,
        "elapsed": COUNT,
    },
}

RELATIONS: dict[str, dict[str, Callable[[Any], Any]]] = {
    "Numbering": {
        "each component must have a whole size and first point": lambda space: (
            len(space.sizes) == len(space.firsts) and set(map(type, space.sizes + space.firsts)) == {int}
        ),
    },
    "Agent": {
        "the spaces must have n_states and n_actions points": lambda agent: (
            (agent.observations.count, agent.actions.count) == agent.legal.shape
        ),
        "every state must have a legal action": lambda agent: agent.legal.any(axis=1).all(),
    },
    "BatchTD": {
        "there must be room for moves, and each must leave a visited state": lambda agent: (
            len(agent.moves)
            and agent.moves.max() < agent.n_states**2
            and agent.visits[agent.moves[: agent.held] // agent.n_states].any(axis=1).all()
        ),
    },
    "Episode": {
        "the room must be a power of two": lambda episode: len(episode.states).bit_count() == 1,
        "the steps must fit in the room": lambda episode: 0 <= episode.held() <= len(episode.states),
    },
    "EpisodeAgent": {"the episode must be held from its start": lambda agent: agent.episode.first == 0},
    "TraceAgent": {
        "each entry must have a trace": lambda agent: len(agent.eligibility.keys) == agent.updates.size,
    },
    "Traces": {
        "the scale must be in (0, 1]": lambda traces: 0 < traces.scale <= 1,
        "each live key must know its place": lambda traces: np.array_equal(
            traces.places[traces.keys[: traces.count]], np.arange(traces.count)
        ),
    },
    "TDLambda": {"each state must have a mark": lambda agent: len(agent.visited.keys) == agent.n_states},
    "LinearAgent": {
        "continuous observations, and only those, must have an encoder": lambda agent: (
            isinstance(agent.observations, Slots) == (agent.encoder is not None)
        ),
        "the tiles must fit the observations and the weights": lambda agent: (
            not isinstance(tiles := agent.encoder, TileCoding)
            or (
                len(tiles.origin) == math.prod(agent.observations.shape)
                and len(tiles.firsts) == agent.active.shape[1]
                and tiles.firsts.max() + tiles.last.astype(float) @ tiles.strides < len(agent.weights)
            )
        ),
    },
    "TileCoding": {
        "the grids must be finite, and offset by less than a tile": lambda tiles: (
            len(tiles.tiles) in (1, len(tiles.origin))
            and np.isfinite([tiles.origin, tiles.density]).all()
            and ((tiles.offsets >= 0) & (tiles.offsets < 1)).all()
        ),
    },
    "LastOutcomes": {
        "n_tried must count the known actions": lambda model: np.array_equal(
            model.n_tried, model.known.sum(axis=1)
        ),
        "n_seen must count the states tried": lambda model: model.n_seen == np.count_nonzero(model.n_tried),
    },
    "MCTS": {
        "each pair must have outcomes": lambda agent: (
            len(agent.simulator.offsets) == agent.q.size + 1 and (np.diff(agent.simulator.offsets) > 0).all()
        ),
        "the simulator must have a start": lambda agent: len(agent.simulator.starts),
    },
}
