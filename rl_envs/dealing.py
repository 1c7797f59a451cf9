"""The cards behind a game of blackjack.

The env samples totals, not cards. Here cards are drawn by the rules and kept only if they lead to the sampled
transition, which gives their exact law given the episode.
"""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np

from rl_envs.layouts import BlackjackLayout
from rl_envs.snapshot import Snapshot, Step

STICK, HIT = 0, 1
_MOST_TRIES = 20_000


class Card(NamedTuple):
    rank: int
    """From 1, the ace, to 13, the king."""
    suit: str

    @property
    def value(self) -> int:
        return min(self.rank, 10)

    @property
    def face(self) -> str:
        return {1: "A", 11: "J", 12: "Q", 13: "K"}.get(self.rank, str(self.rank))


Hand = tuple[Card, ...]
_DECK = [Card(rank, suit) for rank in range(1, 14) for suit in "♠♥♦♣"]


class Game(NamedTuple):
    """The cards face up. The dealer shows one, until it is the dealer's turn."""

    player: Hand = ()
    dealer: Hand = ()


def total(hand: Hand) -> tuple[int, bool]:
    """Return a hand's total, and whether an ace counts 11 in it."""
    points = sum(card.value for card in hand)
    usable = points <= 11 and any(card.rank == 1 for card in hand)
    return points + 10 * usable, usable


def is_natural(hand: Hand) -> bool:
    return len(hand) == 2 and total(hand)[0] == 21


def describe(hand: Hand) -> str:
    points, usable = total(hand)
    if is_natural(hand):
        return "a natural"
    return f"{points}, bust" if points > 21 else f"soft {points}" if usable else str(points)


def deal(layout: BlackjackLayout, snapshot: Snapshot) -> Game:
    """Return the cards of an episode. Those of earlier steps stay as they were."""
    first = snapshot.steps[0].state if snapshot.steps else snapshot.state
    end = layout.first_natural + layout.table_shape[1]
    if first is None or first == end:
        return Game()
    croupier = _Croupier(layout, snapshot.seed)
    game = croupier.opening(first)
    for step in snapshot.steps:
        if step.state != end:
            game = croupier.after(game, step)
    return game


class _Croupier:
    def __init__(self, layout: BlackjackLayout, seed: tuple[int, ...]) -> None:
        self.layout, self.random = layout, Random(str(seed))

    def opening(self, state: int) -> Game:
        natural = state - self.layout.first_natural
        showing = 1 + (natural if natural >= 0 else np.unravel_index(state, self.layout.table_shape)[1])
        dealer = self._until(lambda: self._hit(()), lambda hand: hand[0].value == showing)
        player = self._until(lambda: self._draw_to((), 12), lambda hand: self._state(hand, dealer) == state)
        return Game(player, dealer)

    def after(self, game: Game, step: Step) -> Game:
        player, dealer = game
        if is_natural(player):
            dealer = self._until(lambda: self._hit(game.dealer), lambda hand: is_natural(hand) != step.reward)
        elif step.action == HIT:
            wanted = None if step.terminated else step.next_state
            player = self._until(
                lambda: self._hit(game.player), lambda hand: self._state(hand, dealer) == wanted
            )
        else:
            dealer = self._until(
                lambda: self._draw_to(game.dealer, 17), lambda hand: _payoff(player, hand) == step.reward
            )
        return Game(player, dealer)

    def _state(self, player: Hand, dealer: Hand) -> int | None:
        points, usable = total(player)
        if is_natural(player):
            return self.layout.first_natural + dealer[0].value - 1
        _, cards, aces = self.layout.table_shape
        return None if points > 21 else ((points - 12) * cards + dealer[0].value - 1) * aces + usable

    def _hit(self, hand: Hand) -> Hand:
        return *hand, self.random.choice(_DECK)

    def _draw_to(self, hand: Hand, points: int) -> Hand:
        while total(hand)[0] < points:
            hand = self._hit(hand)
        return hand

    def _until(self, propose: Callable[[], Hand], fits: Callable[[Hand], bool]) -> Hand:
        for _ in range(_MOST_TRIES):
            if fits(hand := propose()):
                return hand
        raise ValueError("no cards can lead to these steps under the rules of blackjack")


def _payoff(player: Hand, dealer: Hand) -> int:
    ours, theirs = total(player)[0], total(dealer)[0]
    return 1 if theirs > 21 else (ours > theirs) - (ours < theirs)
