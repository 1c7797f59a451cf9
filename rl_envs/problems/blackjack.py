"""Blackjack by the book's rules. A card is 1 (an ace) to 10, and a hand is its total and usable ace."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from rl_envs.caching import cached_model
from rl_envs.env import TabularEnv
from rl_envs.layouts import BlackjackLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point

CARD_PROBABILITIES = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}


class Hand(NamedTuple):
    """An ace is usable while it can count 11 without a bust."""

    total: int = 0
    usable_ace: bool = False

    def add(self, card: int) -> "Hand":
        """Return the hand with one more card."""
        low = self.total - 10 * self.usable_ace + card
        usable = (self.usable_ace or card == 1) and low + 10 <= 21
        return Hand(low + 10 * usable, usable)


def hand_of(cards: Iterable[int]) -> Hand:
    """Return the hand that these cards make."""
    hand = Hand()
    for card in cards:
        hand = hand.add(card)
    return hand


def dealer_hits(hand: Hand) -> bool:
    """The dealer draws to 17, and stands on a soft 17."""
    return hand.total < 17


def must_hit(hand: Hand) -> bool:
    """Below 12 no card can bust the player, who draws without being asked."""
    return hand.total < 12


def payoff(player: int, dealer: int) -> int:
    """Return the reward of sticking on the total `player` when the dealer ends on `dealer`."""
    return 1 if dealer > 21 else (player > dealer) - (player < dealer)


@cache
def final_hands(hand: Hand, hits: Callable[[Hand], bool]) -> dict[Hand, float]:
    """Return the probability of each hand that `hand` ends as, drawing while `hits` says so."""
    if not hits(hand):
        return {hand: 1.0}
    chances: dict[Hand, float] = defaultdict(float)
    for card, probability in CARD_PROBABILITIES.items():
        for final, chance in final_hands(hand.add(card), hits).items():
            chances[final] += probability * chance
    return dict(chances)


@entry_point
def make(*, render_mode: str | None = None) -> TabularEnv:
    """Blackjack.

    ## Description
    Cards come from an endless deck. Totals below 12 draw by themselves; the dealer draws to 17 and stands on
    a soft 17. A natural wins at once unless the dealer has one too. The best play is worth -0.0431. γ = 1.

    ## States
    `encode(total, dealer_card, usable_ace)` for totals 12 to 21 and cards 1 (ace) to 10, so that
    `v[:200].reshape(10, 10, 2)` is the book's table. States 200 to 209 are `encode("natural", dealer_card)`,
    which are worth more than a drawn 21. State 210 is the end.

    ## Actions
    0 stick, 1 hit. Either one settles a natural.

    ## Rewards
    +1, 0 or -1 for a win, a draw or a loss.

    ## Arguments
    None.

    ## Source
    Sutton and Barto, Example 5.1.
    """
    return TabularEnv(_model(), render_mode)


@cached_model
def _model() -> TabularModel:
    hands = product(range(12, 22), CARD_PROBABILITIES, (False, True))
    return TabularModel.from_dynamics(
        [*hands, *(("natural", showing) for showing in CARD_PROBABILITIES), "end"],
        ["stick", "hit"],
        _play,
        start=_deal(),
        terminal=["end"],
        layout=BlackjackLayout(),
    )


def _deal() -> dict[Any, float]:
    chances: dict[Any, float] = defaultdict(float)
    for (first, p_first), (second, p_second), (showing, p_showing) in product(
        CARD_PROBABILITIES.items(), repeat=3
    ):
        dealt = hand_of([first, second])
        for hand, chance in final_hands(dealt, must_hit).items():
            state = ("natural", showing) if dealt.total == 21 else (hand.total, showing, hand.usable_ace)
            chances[state] += p_first * p_second * p_showing * chance
    return chances


def _play(state: Any, action: str) -> Iterator[tuple[float, Any, int]]:
    showing = state[1]
    if state[0] == "natural":
        for hidden, probability in CARD_PROBABILITIES.items():
            yield probability, "end", 0 if hand_of([showing, hidden]).total == 21 else 1
    elif action == "stick":
        for dealer, probability in final_hands(hand_of([showing]), dealer_hits).items():
            yield probability, "end", payoff(state[0], dealer.total)
    else:
        for card, probability in CARD_PROBABILITIES.items():
            total, usable_ace = Hand(state[0], state[2]).add(card)
            yield (probability, "end", -1) if total > 21 else (probability, (total, showing, usable_ace), 0)
