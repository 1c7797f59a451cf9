"""Jack's car rental."""

from collections.abc import Sequence

import numpy as np

from rl_envs.arrays import Floats
from rl_envs.building import Outcomes
from rl_envs.caching import cached_model
from rl_envs.checks import check_size, number, pair, whole_number
from rl_envs.env import TabularEnv
from rl_envs.labels import GridLabels
from rl_envs.layouts import CarRentalLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point

MAX_CARS = 40
MAX_MEAN = 100
RENT = 10.0
MOVE_COST = 2.0
FREE_PARKING = 10


@entry_point
def make(
    *,
    max_cars: int = 20,
    max_move: int = 5,
    requests: Sequence[float] = (3, 4),
    returns: Sequence[float] = (3, 2),
    free_moves: int = 0,
    parking_cost: float = 0.0,
    render_mode: str | None = None,
) -> TabularEnv:
    """Jack's car rental.

    ## Description
    Move cars between two sites overnight to meet the next day's Poisson requests. Returned cars can be
    rented from the day after, and surplus cars vanish. No Poisson tail is cut off. The task never ends.
    γ = 0.9.

    ## States
    `encode(first, second)`, the cars at each site in the evening. Episodes start in any state.

    ## Actions
    Action `a` moves `a - max_move` cars from the first site to the second. Moving cars that are not there is
    masked, and acts as moving all that are.

    ## Rewards
    +10 a rental and -2 a car moved. A step pays the **mean** of this given the state, action and next state,
    because the full joint law has tens of millions of outcomes. Transition probabilities, expected rewards
    and so all values are exact; sampled rewards vary less than Jack's takings would.

    ## Arguments
    - `max_cars`: the room at each site, up to 40.
    - `max_move`: the most cars moved in a night.
    - `requests`: the mean requests a day at each site.
    - `returns`: the mean returns a day at each site.
    - `free_moves`: how many cars go from the first site to the second for nothing. Exercise 4.7 has 1.
    - `parking_cost`: paid by each site that keeps more than 10 cars overnight. Exercise 4.7 has 4.

    ## Source
    Sutton and Barto, Example 4.2 and Exercise 4.7.
    """
    model = _model(
        CarRentalLayout(whole_number("max_cars", max_cars, 1, MAX_CARS), whole_number("max_move", max_move)),
        [number("requests", mean, 0, MAX_MEAN) for mean in pair("requests", requests)],
        [number("returns", mean, 0, MAX_MEAN) for mean in pair("returns", returns)],
        whole_number("free_moves", free_moves, 0, MAX_CARS),
        number("parking_cost", parking_cost),
    )
    return TabularEnv(model, render_mode)


@cached_model
def _model(
    layout: CarRentalLayout, requests: list[float], returns: list[float], free_moves: int, parking_cost: float
) -> TabularModel:
    max_cars, max_move = layout.max_cars, layout.max_move
    labels = GridLabels(max_cars + 1, max_cars + 1)
    n_states, n_actions = len(labels), 2 * max_move + 1
    check_size(n_states, n_actions, outcomes=n_states * n_actions * n_states)
    first, second = np.divmod(np.arange(n_states)[:, None], max_cars + 1)
    asked = np.arange(-max_move, max_move + 1)
    moved = np.clip(asked, -second, first)
    mornings = np.minimum(first - moved, max_cars), np.minimum(second + moved, max_cars)
    cost = MOVE_COST * (np.abs(moved) - np.clip(moved, 0, free_moves))
    cost += parking_cost * sum(cars > FREE_PARKING for cars in mornings)
    # The axes are the state, the action, and the next evening's cars at the first and second sites.
    chances_1, rented_1 = (table[mornings[0], :, None] for table in _day(max_cars, requests[0], returns[0]))
    chances_2, rented_2 = (table[mornings[1], None, :] for table in _day(max_cars, requests[1], returns[1]))
    outcomes = Outcomes(
        np.arange(n_states)[:, None, None, None],
        np.arange(n_actions)[:, None, None],
        np.arange(n_states, dtype=np.int32).reshape(max_cars + 1, -1),
        chances_1 * chances_2,
        (RENT * rented_1 - cost[..., None, None]) + RENT * rented_2,
    )
    return TabularModel.from_outcomes(
        n_states,
        n_actions,
        outcomes,
        legal=moved == asked,
        fallback=moved + max_move,
        gamma=0.9,
        labels=labels,
        action_names=[f"move {cars:+d}" if cars else "move 0" for cars in asked],
        layout=layout,
    )


def _day(max_cars: int, requests: float, returns: float) -> tuple[Floats, Floats]:
    """Return one site's p(evening | morning), and its mean rentals given both."""
    chances, rentals = np.zeros((2, max_cars + 1, max_cars + 1))
    refills = [_capped_poisson(returns, max_cars - left) for left in range(max_cars + 1)]
    for morning in range(max_cars + 1):
        for rented, chance in enumerate(_capped_poisson(requests, morning)):
            left = morning - rented
            chances[morning, left:] += chance * refills[left]
            rentals[morning, left:] += chance * refills[left] * rented
    return chances, np.divide(rentals, chances, out=rentals, where=chances > 0)


def _capped_poisson(mean: float, cap: int) -> Floats:
    """Return the law of min(X, cap)."""
    # The tail is summed far past rounding error: 1 minus the rest would lose a small tail altogether.
    law = np.exp(-mean) * np.cumprod(np.append(1.0, mean / np.arange(1, 4 * MAX_MEAN)))
    return np.append(law[:cap], law[cap:].sum())
