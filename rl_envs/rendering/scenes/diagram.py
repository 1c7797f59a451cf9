"""Where the arrows and labels of a small model go, given where its states are."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import cos, dist, pi, sin

import numpy as np
from pygame import FRect

from rl_envs.model import TabularModel
from rl_envs.rendering.curves import bow, loop
from rl_envs.rendering.sprites import Point, towards
from rl_envs.wording import figure

NODE, DOT = 40, 7
ACTION_LABEL, NOTE = (116, 46), (108, 88)
_PITCH, _TIGHT_PITCH = (272, 176), (230, 176)
_BULGES = (0, 34, -34, 70, -70, 110, -110)
_ANGLES = [turn * pi / 4 for turn in (4, 6, 2, 0, 5, 7, 3, 1)]
_WIDEST_FAN, _FAN_GAP = 10, 28


@dataclass
class Edge:
    """An arrow that stands for a choice of `action`, for chance leading to `next_state`, or for both."""

    state: int
    action: int
    next_state: int | None
    path: list[Point]
    is_choice: bool
    words: str = ""
    reward: float | None = None
    label_at: Point = (0, 0)
    in_fan: bool = False


class Diagram:
    """Lays out edges one by one, each where it keeps clearest of what is already there."""

    def __init__(self, model: TabularModel) -> None:
        self.model = model
        pitch = _PITCH if model.n_actions > 1 else _TIGHT_PITCH
        self.nodes: list[Point] = [(x * pitch[0], y * pitch[1]) for x, y in model.layout.positions]
        self.edges: list[Edge] = []
        self.dots: list[Point] = []
        self.captions: list[tuple[Point, str]] = []
        self._ink = np.empty((0, 2))
        self._boxes = [_around(node, (2 * NODE, 2 * NODE)) for node in self.nodes]
        choices = [
            (state, actions)
            for state in np.flatnonzero(~model.terminal).tolist()
            for actions in self._alike(state)
        ]
        for state, actions in sorted(
            choices, key=lambda choice: len(self._outcomes(choice[0], choice[1][0]))
        ):
            self._add_choice(state, actions)
        for edge in self.edges:
            self._place_label(edge)
        self.notes = {state: self._place_note(self.nodes[state]) for state in dict(choices)}
        corners = [FRect(point, (0, 0)) for point in self._ink.tolist()]
        self.bounds = self._boxes[0].unionall(self._boxes + corners).inflate(24, 24)

    def _outcomes(self, state: int, action: int) -> tuple[tuple[float, int, float, float], ...]:
        model, span = self.model, self.model.outcomes(state, action)
        spreads = np.zeros(span.stop - span.start) if model.reward_std is None else model.reward_std[span]
        columns = model.probabilities[span], model.next_states[span], model.rewards[span], spreads
        return tuple(zip(*(column.tolist() for column in columns), strict=True))

    def _alike(self, state: int) -> Iterable[list[int]]:
        """Group the actions that surely lead to the same other state for the same reward."""
        groups = defaultdict(list)
        for action in np.flatnonzero(self.model.legal[state]).tolist():
            outcomes = self._outcomes(state, action)
            groups[outcomes if len(outcomes) == 1 and outcomes[0][1] != state else action].append(action)
        return groups.values()

    def _add_choice(self, state: int, actions: list[int]) -> None:
        action, here = actions[0], self.nodes[state]
        outcomes, name = self._outcomes(state, action), str(self.model.action_names[action])
        _, target, reward, spread = outcomes[0]
        if len(actions) > 1:
            self._add_fan(state, actions, target, _reward_words(reward, spread))
        elif self.model.n_actions == 1:
            self._add_chances(state, action, here, NODE, not self.model.layout.rewards_on_states)
        elif len(outcomes) == 1:
            words = f"{name}  {_reward_words(reward, spread)}"
            self._add(
                Edge(state, action, target, self._route(here, NODE, target, state), True, words, reward)
            )
        else:
            dot = self._place_dot(here, [self.nodes[outcome[1]] for outcome in outcomes])
            same = len({outcome[2:] for outcome in outcomes}) == 1
            words = f"{name}  {_reward_words(reward, spread)}" if same else name
            path = _trim(bow(here, dot, 0), here, NODE, dot, DOT)
            self._add(Edge(state, action, None, path, True, words, reward if same else None))
            self._add_chances(state, action, dot, DOT, not same)

    def _add_chances(self, state: int, action: int, source: Point, radius: float, with_rewards: bool) -> None:
        for chance, target, reward, spread in self._outcomes(state, action):
            words = f"{chance:.3g}" + (
                f", reward {_reward_words(reward, spread)}" if with_rewards and (reward or spread) else ""
            )
            path = self._route(source, radius, target, state if radius == NODE else None)
            self._add(Edge(state, action, target, path, False, words))

    def _add_fan(self, state: int, actions: list[int], target: int, reward: str) -> None:
        start, end, shown = self.nodes[state], self.nodes[target], actions[:_WIDEST_FAN]
        for place, action in enumerate(shown):
            arc = bow(start, end, (place - (len(shown) - 1) / 2) * _FAN_GAP)
            self._add(
                Edge(
                    state,
                    action,
                    target,
                    _trim(arc, start, NODE, end, NODE),
                    True,
                    label_at=arc[len(arc) // 2],
                    in_fan=True,
                )
            )
        top = min(start[1] - NODE + 12, *(edge.label_at[1] for edge in self.edges[-len(shown) :]))
        above = (start[0] + end[0]) / 2, top - 32
        self.captions.append((above, f"{len(actions):,} actions, each paying {reward}"))
        self._boxes += [_around(above, (340, 24)), _around(self.edges[-1].label_at, (60, 28))]

    def _add(self, edge: Edge) -> None:
        self.edges.append(edge)
        self._ink = np.vstack([self._ink, edge.path])

    def _route(self, source: Point, radius: float, target: int, state: int | None) -> list[Point]:
        end = self.nodes[target]
        if source == end:
            reach = 62 if self.model.n_actions > 1 else 42
            paths = [loop(source, angle, reach) for angle in _ANGLES]
        else:
            returns = state is not None and any(
                outcome[1] == state
                for action in np.flatnonzero(self.model.legal[target]).tolist()
                if len(outcomes := self._outcomes(target, action)) == 1 or self.model.n_actions == 1
                for outcome in outcomes
            )
            width = 1.9 if self.model.n_actions > 1 else 1
            paths = [bow(source, end, bulge * width) for bulge in _BULGES[returns:]]
        trimmed = [_trim(path, source, radius, end, NODE) for path in paths]
        others = [node for node in self.nodes + self.dots if node not in (source, end)]
        costs = [self._crowding(path[3:-3], others) + rank * 0.4 for rank, path in enumerate(trimmed)]
        return trimmed[int(np.argmin(costs))]

    def _crowding(self, points: list[Point], nodes: list[Point]) -> float:
        near_ink = np.maximum(1 - _gaps(points, self._ink) / 26, 0).sum()
        return float(near_ink + 5 * np.maximum(1 - _gaps(points, nodes) / (NODE + 22), 0).sum())

    def _place_dot(self, source: Point, targets: list[Point]) -> Point:
        def cost(dot: Point) -> float:
            clear = min(_gaps([dot], self.nodes)[0] - NODE, _gaps([dot], self._ink)[0], 140)
            others = [node for node in self.nodes if node != source]
            way = _trim(bow(source, dot, 0), source, NODE, dot, DOT)
            return (
                sum(dist(dot, target) for target in targets) / 400 - clear / 20 + self._crowding(way, others)
            )

        dot = min(
            ((source[0] + 215 * cos(angle), source[1] + 215 * sin(angle)) for angle in _ANGLES), key=cost
        )
        self.dots.append(dot)
        self._boxes.append(_around(dot, (4 * DOT, 4 * DOT)))
        return dot

    def _place_label(self, edge: Edge) -> None:
        if edge.in_fan:
            return
        size = ACTION_LABEL if edge.is_choice else (10 * len(edge.words) + 10, 26)
        others = [point for other in self.edges if other is not edge for point in other.path]
        places = [edge.path[int(len(edge.path) * share)] for share in (0.48, 0.4, 0.58, 0.32, 0.66, 0.25)]
        edge.label_at = self._claim(places, size, others)

    def _place_note(self, node: Point) -> Point:
        reach = NODE + NOTE[0] / 2 + 10, NODE + NOTE[1] / 2 + 6
        sides = ((0, 1), (0, -1), (-1, 0), (1, 0), (-0.9, 0.9), (0.9, 0.9), (-0.9, -0.9), (0.9, -0.9))
        return self._claim(
            [(node[0] + x * reach[0], node[1] + y * reach[1]) for x, y in sides],
            NOTE,
            [point for edge in self.edges for point in edge.path],
        )

    def _claim(self, places: list[Point], size: tuple[float, float], ink: list[Point]) -> Point:
        """Take the first of the least crowded places for a box of this size."""

        def cost(place: Point) -> float:
            box = _around(place, size)
            covered = sum(overlap.width * overlap.height for overlap in map(box.clip, self._boxes))
            return covered + 40 * sum(map(box.collidepoint, ink))

        place = min(places, key=cost)
        self._boxes.append(_around(place, size))
        return place


def _reward_words(reward: float, spread: float) -> str:
    return f"N({figure(reward)}, {figure(spread**2)})" if spread else figure(reward, signed=True)


def _around(centre: Point, size: tuple[float, float]) -> FRect:
    return FRect(centre, (0, 0)).inflate(size)


def _gaps(points: list[Point], others: "list[Point] | np.ndarray") -> np.ndarray:
    """Return each point's distance to the nearest of the others."""
    offsets = np.reshape(points, (-1, 1, 2)) - np.reshape(others, (1, -1, 2))
    return np.hypot(offsets[..., 0], offsets[..., 1]).min(axis=1, initial=np.inf)


def _trim(path: list[Point], start: Point, start_radius: float, end: Point, end_radius: float) -> list[Point]:
    outside = [p for p in path if dist(p, start) > start_radius - 3 and dist(p, end) > end_radius + 2]
    return [*outside[:-1], towards(end, outside[-1], end_radius + 3)] if len(outside) > 1 else path
