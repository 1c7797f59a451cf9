"""The problems that are not grids, against hand cases and published values."""

from collections import Counter
from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from rl_envs.problems.blackjack import dealer_hits, final_hands, hand_of
from rl_envs.problems.racetrack import path
from tests.envs.oracles import law, model_of, optimal_values, policy_values


def pulls(env, action, count):
    return np.array([(env.reset(), env.step(action))[1][1] for _ in range(count)])


def test_a_bandit_pays_gaussian_rewards_and_ends():
    env = gym.make("Bandit-v0", means=[0, 3], reward_std=2)
    env.reset(seed=0)
    assert env.unwrapped.model.is_bandit
    assert env.step(0)[2]
    assert stats.kstest(pulls(env, 1, 4000), stats.norm(3, 2).cdf).pvalue > 1e-6


def test_the_arms_belong_to_the_problem_seed():
    first, other, again = (model_of("Bandit-v0", arms=2000, problem_seed=seed) for seed in (1, 2, 1))
    assert first.expected_rewards[0].tolist() == list(again.layout.means) != list(other.layout.means)
    assert stats.kstest(first.layout.means, stats.norm.cdf).pvalue > 1e-6


def test_arms_drift_in_one_env_only_until_a_seeded_reset():
    env, other = (gym.make("Bandit-v0", means=np.zeros(1000), drift=0.01) for _ in range(2))
    env.reset(seed=0), pulls(env, 0, 100)
    assert stats.kstest(env.unwrapped.mean_rewards[:1000], stats.norm(0, 0.1).cdf).pvalue > 1e-6
    assert not other.unwrapped.mean_rewards.any()
    env.reset(seed=0)
    assert not env.unwrapped.mean_rewards.any()


def test_student_chain():
    model = model_of("StudentChain-v0")
    assert law(model, "Pub", 0) == {("C1", 1): 0.2, ("C2", 1): 0.4, ("C3", 1): 0.4}
    assert optimal_values(model) @ model.start == approx(-1016 / 81)
    assert optimal_values(model_of("StudentChain-v0", gamma=0.9))[0] == approx(-5.012729)


def test_student_mdp():
    model = model_of("StudentMDP-v0")
    assert model.legal[:4].sum(axis=1).tolist() == [2] * 4
    assert law(model, "FB", "Study") == law(model, "FB", "Facebook") == {("FB", -1): 1}
    assert policy_values(model, model.legal / 2) @ model.start == approx(-17 / 13)
    assert optimal_values(model) @ model.start == 6


@pytest.mark.parametrize(
    ("cards", "hand"),
    [([1, 1], (12, True)), ([1, 6, 10], (17, False)), ([10, 1], (21, True)), ([5, 6, 1], (12, False))],
)
def test_an_ace_counts_eleven_while_it_can(cards, hand):
    assert hand_of(cards) == hand


def test_blackjack_has_the_books_rules():
    model = model_of("CourseBlackjack-v0")
    assert model.start[200:210].sum() == approx(8 / 169)
    for action in ("stick", "hit"):
        assert law(model, ("natural", 1), action) == approx({("end", 0): 4 / 13, ("end", 1): 9 / 13})
    assert law(model, (20, 5, False), "hit") == approx({((21, 5, False), 0): 1 / 13, ("end", -1): 12 / 13})
    assert model.encode(13, 2, True) == np.ravel_multi_index((1, 1, 1), model.layout.table_shape)
    busts = sum(chance for hand, chance in final_hands(hand_of([6]), dealer_hits).items() if hand.total > 21)
    assert busts == approx(0.4232, abs=5e-5)
    assert optimal_values(model) @ model.start == approx(-0.043113105, abs=1e-9)


def test_blackjack_agrees_statistically_with_gymnasiums():
    """Compare the joint law of the first decision's state and the result, when sticking on 18."""
    theirs, ours = gym.make("Blackjack-v1").unwrapped, gym.make("CourseBlackjack-v0")
    theirs.reset(seed=0), ours.reset(seed=0)

    def their_game():
        seen, _ = theirs.reset()
        natural = seen[0] == 21
        while seen[0] < 12:
            seen = theirs.step(1)[0]
        first, ended = ("natural", seen[1]) if natural else seen, False
        while not ended:
            seen, reward, ended, _, _ = theirs.step(int(seen[0] < 18))
        return first, reward

    def our_game():
        state, _ = ours.reset()
        first, ended = ours.unwrapped.decode(state), False
        while not ended:
            state, reward, ended, _, _ = ours.step(int(state < ours.unwrapped.encode(18, 1, False)))
        return first, reward

    games = [[game() for _ in range(15_000)] for game in (their_game, our_game)]
    for feature in (lambda first: (first[0], *first[2:]), lambda first: first[1]):
        counts = [Counter((feature(first), reward) for first, reward in played) for played in games]
        table = [[count[key] for key in counts[0] | counts[1]] for count in counts]
        assert stats.chi2_contingency(table).pvalue > 1e-6


@pytest.mark.parametrize(("states", "values"), [(5, np.arange(1, 6) / 6), (19, np.arange(-9, 10) / 10)])
def test_random_walks(states, values):
    model = model_of("RandomWalk-v0", states=states)
    assert model.start[states // 2 + 1] == 1
    assert policy_values(model, model.legal)[1:-1] == approx(values)


def test_long_steps_of_a_random_walk_stop_at_the_end():
    model = model_of("RandomWalk-v0", reach=2, left_reward=-3)
    assert law(model, "A", 0) == {("left end", -3): 0.5, ("B", 0): 0.25, ("C", 0): 0.25}


def test_gambler():
    model = model_of("Gambler-v0")
    assert model.legal[[1, 50, 60, 99]].sum(axis=1).tolist() == [1, 50, 40, 1]
    assert law(model, 60, "stake 40") == law(model, 60, "stake 50") == {(100, 1): 0.4, (20, 0): 0.6}
    assert optimal_values(model)[[25, 51]] == approx([0.16, 0.40309844])
    assert optimal_values(model_of("Gambler-v0", heads=0.5, goal=7))[:7] == approx(np.arange(7) / 7)


@pytest.mark.parametrize(("cars", "moved"), [((3, 1), 2), ((2, 3), -3), ((3, 3), 1), ((0, 0), 0)])
def test_car_rental_equals_a_sum_over_requests_and_returns(cars, moved):
    model = model_of("CarRental-v0", max_cars=3, max_move=3, requests=(1, 2), returns=(1.5, 0.5))
    counts = np.indices((20,) * 4).reshape(2, 2, -1)
    chances = stats.poisson.pmf(counts, np.array([[1, 2], [1.5, 0.5]])[..., None]).prod(axis=(0, 1))
    morning = np.minimum([[cars[0] - moved], [cars[1] + moved]], 3)
    rented = np.minimum(counts[0], morning)
    evening = np.ravel_multi_index(np.minimum(morning - rented + counts[1], 3), (4, 4))
    takings = 10 * rented.sum(axis=0) - 2 * abs(moved)
    span = model.outcomes(model.encode(cars), moved + 3)
    assert model.probabilities[span] == approx(np.bincount(evening, chances))
    assert model.probabilities[span] * model.rewards[span] == approx(np.bincount(evening, chances * takings))


def test_car_rental_masks_missing_cars_and_has_the_books_value():
    model = model_of("CarRental-v0")
    assert np.flatnonzero(model.legal[model.encode(2, 1)]).tolist() == [4, 5, 6, 7]
    assert law(model, (2, 1), "move +5") == law(model, (2, 1), "move +2")
    onward = np.zeros((model.legal.size, model.n_states))
    onward[np.repeat(np.arange(model.legal.size), np.diff(model.offsets)), model.next_states] = (
        model.probabilities
    )
    v = np.zeros(model.n_states)
    for _ in range(170):
        v = (model.expected_rewards + model.gamma * (onward @ v).reshape(model.legal.shape)).max(axis=1)
    assert v[0] == approx(421.4141, abs=1e-4)


def test_car_rental_with_a_free_move_and_paid_parking():
    plain = model_of("CarRental-v0", max_cars=12)
    exercise = model_of("CarRental-v0", max_cars=12, free_moves=1, parking_cost=4)
    gain = (exercise.expected_rewards - plain.expected_rewards)[plain.encode(12, 10)]
    # Moving -1, 0, 1 and 2 cars leaves (12, 9), (12, 10), (11, 11) and (10, 12).
    assert gain[4:8] == approx([-4, -4, 2 - 8, 2 - 4])


def test_infinite_variance():
    model = model_of("InfiniteVariance-v0")
    assert law(model, "s", "left") == {("s", 0): 0.9, ("end", 1): 0.1}
    assert law(model, "s", "right") == {("end", 0): 1}


def test_maximization_bias():
    env = gym.make("MaximizationBias-v0")
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [1, 1] + [0] * 8
    assert env.step(1)[1:3] == (0, True)
    rewards = []
    for action in list(range(10)) * 500:
        env.reset()
        assert env.step(0)[:3] == (1, 0, False)
        rewards.append(env.step(action)[1])
    assert stats.kstest(rewards, stats.norm(-0.1, 1).cdf).pvalue > 1e-6
    assert env.unwrapped.model.expected_rewards[1].tolist() == [-0.1] * 10


def test_a_cars_path_is_the_cells_whose_interior_it_enters():
    assert path(2, 2) == [(1, 1), (2, 2)]
    assert path(1, 2) == [(0, 1), (1, 1), (1, 2)]
    times = (np.arange(1000) + 0.37) / 1000
    for up, right in product(range(5), repeat=2):
        visited = dict.fromkeys((round(up * time), round(right * time)) for time in times)
        assert path(up, right) == list(visited)[1:]


def test_racetrack_rules_on_a_small_track():
    model = model_of("Racetrack-v0", track=["..F", "..#", "SS#"], noise=0.2)
    starts = [(2, 0, 0, 0), (2, 1, 0, 0)]
    assert law(model, starts[0], "up +1, right 0") == {((1, 0, 1, 0), -1): 0.8, (starts[0], -1): 0.2}
    assert law(model, starts[1], "up 0, right +1") == approx({(starts[0], -1): 0.4, (starts[1], -1): 0.6})
    assert law(model, (1, 1, 1, 1), "up 0, right 0") == {("finished", -1): 1}
    assert law(model, (1, 1, 1, 1), "up +1, right +1") == {("finished", -1): 1}
    assert np.flatnonzero(model.legal[model.encode(1, 0, 1, 0)]).tolist() == [2, 4, 5, 7, 8]
    assert law(model, (1, 0, 1, 0), "up -1, right 0") == {((0, 0, 1, 0), -1): 1}


def test_the_books_racetracks():
    left, right = (model_of("Racetrack-v0", track=track) for track in ("left", "RIGHT"))
    for model, counts in ((left, [298, 6, 6]), (right, [515, 23, 9])):
        cells = model.layout.cells
        assert [(cells != 1).sum(), (cells == 2).sum(), (cells == 3).sum()] == counts
    assert (~left.terminal).sum() == 2349
    assert optimal_values(left) @ left.start == approx(-11.832974)
