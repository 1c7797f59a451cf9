"""The cards drawn for blackjack are those of a real game."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from scipy.stats import chi2_contingency, chisquare

from rl_envs.dealing import deal
from rl_envs.layouts import BlackjackLayout
from rl_envs.snapshot import Snapshot, Step


def points(values):
    hard = sum(values)
    return hard + 10 if 1 in values and hard <= 11 else hard


def values_of(hand):
    return [min(card.rank, 10) for card in hand]


@pytest.fixture(scope="module")
def games():
    """For each episode of sticking on 18: the states and cards frame by frame, and the reward."""
    env, episodes = gym.make("CourseBlackjack-v0", render_mode="ansi").unwrapped, []
    for episode in range(3000):
        state, _ = env.reset(seed=None if episode else 0)
        frames, ended = [(state, deal(env.model.layout, env.snapshot()))], False
        while not ended:
            state, reward, ended, _, _ = env.step(int(points(values_of(frames[-1][1].player)) < 18))
            frames.append((state, deal(env.model.layout, env.snapshot())))
        episodes.append((frames, reward))
    return episodes


def test_cards_stay_put_and_agree_with_states_and_rewards(games):
    for frames, reward in games:
        last = frames[-1][1]
        for state, game in frames[:-1]:
            assert game == (last.player[: len(game.player)], last.dealer[:1])
            player, showing = values_of(game.player), values_of(game.dealer)[0]
            if sorted(player) == [1, 10]:
                assert state == 199 + showing
            else:
                assert state == (points(player) - 12) * 20 + (showing - 1) * 2 + (
                    points(player) != sum(player)
                )
        player, dealer = values_of(last.player), values_of(last.dealer)
        if sorted(player) == [1, 10]:
            assert (len(dealer), reward) == (2, sorted(dealer) != [1, 10])
        elif points(player) > 21:
            assert (len(dealer), reward) == (1, -1)
        else:
            assert points(dealer[:-1]) < 17 <= points(dealer)
            assert reward == (1 if points(dealer) > 21 else np.sign(points(player) - points(dealer)))


def test_over_many_games_the_cards_are_those_of_a_fair_shoe(games):
    finals = [frames[-1][1] for frames, _ in games]
    for hand in ("player", "dealer"):
        for place in range(2):
            cards = [getattr(game, hand)[place] for game in finals if len(getattr(game, hand)) > place]
            assert chisquare(np.bincount([card.rank for card in cards])[1:]).pvalue > 1e-4

    rng = np.random.default_rng(0)

    def draw_to(total):
        hand = []
        while points(hand) < total:
            hand.append(min(int(rng.integers(1, 14)), 10))
        return hand

    # The dealer plays on only if the player neither went bust nor had a natural.
    played_out = [game for game in finals if game.dealer[1:] and sorted(values_of(game.player)) != [1, 10]]
    for dealt, total in (([game.player for game in finals], 18), ([game.dealer for game in played_out], 17)):
        hands = map(values_of, dealt)
        real = [draw_to(total) for _ in range(6000)]
        counts = [Counter((min(len(h), 4), min(points(h), 22)) for h in each) for each in (hands, real)]
        kinds = sorted(counts[0] | counts[1])
        assert chi2_contingency([[count[kind] for kind in kinds] for count in counts]).pvalue > 1e-4


def test_the_seed_fixes_the_cards_and_each_episode_has_its_own():
    def first_frames():
        env = gym.make("CourseBlackjack-v0", render_mode="ansi")
        return [
            (env.reset(seed=None if again else 3, options={"state": 80}), env.render())[1]
            for again in range(9)
        ]

    assert first_frames() == first_frames()
    assert len(set(first_frames())) > 5


def test_every_state_can_be_dealt_on_its_own():
    hands = [deal(BlackjackLayout(), Snapshot(state)).player for state in range(211)]
    assert [points(values_of(hand)) for hand in hands] == [*np.repeat(range(12, 22), 20), *[21] * 10, 0]


def test_an_impossible_step_is_refused():
    with pytest.raises(ValueError, match="no cards can lead to these steps"):
        deal(BlackjackLayout(), Snapshot(2, steps=(Step(0, 1, 0.0, 2, False),)))
