"""Each kind of problem as text, for `render_mode="ansi"`. Nothing here needs pygame."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rl_envs import layouts
from rl_envs.dealing import deal, describe
from rl_envs.layouts import Cell
from rl_envs.maps import GRID_SYMBOLS
from rl_envs.model import TabularModel
from rl_envs.snapshot import Snapshot
from rl_envs.wording import figure, one_line, status

_SYMBOLS = {cell: symbol for symbol, cell in GRID_SYMBOLS.items()}
_MOST_LISTED = 8
_BAR = 40


def text_frame(model: TabularModel, snapshot: Snapshot) -> str:
    """Return the problem and the last step as lines of text. On a map the agent is `@`."""
    lines = [*_WRITERS.get(type(model.layout), _choices)(model, snapshot)]
    if model.sensor and snapshot.observation is not None:
        lines.append(f"observed: {model.sensor.names[snapshot.observation]}")
    if (belief := snapshot.belief) is not None:
        likeliest = np.argsort(-belief, kind="stable")[:4].tolist()
        lines.append(
            "belief: " + ", ".join(f"{model.labels[s]} {belief[s]:.1%}" for s in likeliest if belief[s])
        )
    lines.append(status(model, snapshot))
    return "".join(one_line(line) + "\n" for line in lines if line)


def _map(cells: layouts.Cells, agent: Any, goal: str = "G") -> Iterator[str]:
    symbols = np.array([goal if cell == Cell.GOAL else _SYMBOLS[cell] for cell in Cell])[cells]
    if agent is not None:
        symbols[agent] = "@"
    return map(" ".join, symbols.tolist())


def _grid(model: TabularModel, snapshot: Snapshot) -> Iterator[str]:
    layout, state = model.layout, snapshot.state
    yield from _map(
        layout.cells, None if state is None or state >= layout.cells.size else divmod(state, layout.width)
    )
    if layout.wind:
        yield " ".join(map(str, layout.wind)) + "  wind"


def _racetrack(model: TabularModel, snapshot: Snapshot) -> Iterator[str]:
    layout, state = model.layout, snapshot.state
    car = None if state is None or state >= len(layout.cars) else layout.cars[state].tolist()
    yield from _map(layout.cells, car and tuple(car[:2]), goal="F")
    if car:
        yield f"speed: {car[2]} up, {car[3]} right"


def _bandit(model: TabularModel, snapshot: Snapshot) -> Iterator[str]:
    means = model.layout.means if snapshot.means is None else snapshot.means
    yield "arm    mean   pulls"
    for arm, mean in enumerate(means):
        pulls = 0 if snapshot.pulls is None else snapshot.pulls[arm]
        yield f"{arm:3} {mean:7.2f} {pulls:7}" + (
            "  <" if snapshot.last and snapshot.last.action == arm else ""
        )


def _blackjack(model: TabularModel, snapshot: Snapshot) -> Iterator[str]:
    game = deal(model.layout, snapshot)
    for name, hand in (("dealer", game.dealer), ("player", game.player)):
        cards = " ".join(card.face + card.suit for card in hand)
        yield f"{name}: {cards} " + (f"({describe(hand)})" if len(hand) > 1 else "??")


def _gambler(model: TabularModel, snapshot: Snapshot) -> Iterator[str]:
    capital, goal = snapshot.state or 0, model.layout.goal
    yield f"[{'#' * round(_BAR * capital / goal):.<{_BAR}}] capital {capital} of {goal}"


def _car_rental(model: TabularModel, snapshot: Snapshot) -> Iterator[str]:
    most = model.layout.max_cars
    for name, cars in zip(("first ", "second"), divmod(snapshot.state or 0, most + 1), strict=True):
        yield f"{name} [{'#' * cars:.<{most}}] {cars} cars"


def _choices(model: TabularModel, snapshot: Snapshot) -> Iterator[str]:
    """List where each action leads from the present state."""
    if (state := snapshot.state) is None:
        yield repr(model)
        return
    if model.n_states <= 4 * _MOST_LISTED:
        yield "  ".join(f"[{label}]" if s == state else str(label) for s, label in enumerate(model.labels))
    else:
        yield f"state [{model.labels[state]}] of {model.n_states:,}"
    actions = [] if model.terminal[state] else np.flatnonzero(model.legal[state]).tolist()
    for action in actions[:_MOST_LISTED]:
        span = model.outcomes(state, action)
        outcomes = range(span.start, span.stop)
        ways = [_outcome(model, outcome) for outcome in outcomes[:_MOST_LISTED]]
        name = model.action_names[action] if model.n_actions > 1 else "next"
        yield f"  {name}: {', '.join(ways)}" + (", …" if len(outcomes) > _MOST_LISTED else "")
    if len(actions) > _MOST_LISTED:
        yield f"  and {len(actions) - _MOST_LISTED} more actions"


def _outcome(model: TabularModel, outcome: int) -> str:
    label = model.labels[int(model.next_states[outcome])]
    return f"{label} (p {model.probabilities[outcome]:.3g}, r {figure(model.rewards[outcome])})"


_WRITERS: dict[type, Callable[[TabularModel, Snapshot], Iterator[str]]] = {
    layouts.GridLayout: _grid,
    layouts.RacetrackLayout: _racetrack,
    layouts.BanditLayout: _bandit,
    layouts.BlackjackLayout: _blackjack,
    layouts.GamblerLayout: _gambler,
    layouts.CarRentalLayout: _car_rental,
}
