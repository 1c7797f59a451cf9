"""Blackjack: the cards on the table, and the book's two tables of states."""

import numpy as np
from pygame import FRect

from rl_envs.arrays import Ints
from rl_envs.dealing import HIT, STICK, Card, Hand, deal, describe
from rl_envs.model import TabularModel
from rl_envs.rendering import theme
from rl_envs.rendering.board import Board, middle
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.heat import CellOverlay, Ground
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.sprites import Point
from rl_envs.snapshot import Snapshot
from rl_envs.wording import figure

_FELT = FRect(0, 0, 312, 392)
_TABLES = FRect(364, 34, 310, 310), FRect(714, 34, 310, 310)
_TITLES = "no usable ace", "usable ace"
_DEALER_CARDS = dict(enumerate(["A", *map(str, range(2, 11))]))
_TOTALS = {row: str(21 - row) for row in range(10)}
_CARD = 80, 112
_BAIZE, _CHALK, _HEARTS = (16, 96, 78), (224, 244, 236), (204, 44, 44)
_CHOICES = np.array(
    [theme.PANEL, theme.tint(theme.AMBER, 0.45), theme.tint(theme.SKY, 0.5), theme.PANEL], np.uint8
)


class BlackjackScene(Scene):
    body = 1028, 392
    overlays = Scene.overlays - {"true_v", "true_q"}
    caption = "stick or hit  ·  the dealer draws to 17  ·  a win pays +1 and a loss −1"

    def __init__(self, model: TabularModel) -> None:
        super().__init__(model)
        table = np.arange(model.layout.first_natural).reshape(model.layout.table_shape)
        self.states = [table[::-1, :, usable] for usable in (0, 1)]
        self.ground = Ground.plain(self.states[0].shape)
        self._shows_tables = False

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        for board, states in zip(self._boards(canvas), self.states, strict=True):
            if self._shows_tables and (cell := board.cell_at(point)):
                return int(states[cell])
        return None

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        game, self._shows_tables = deal(self.model.layout, snapshot), not layers.is_empty
        if layers.is_empty:
            # With no tables to show, the cards get all the room.
            canvas.box(FRect((0, 0), self.body), _BAIZE, 14)
            for left, name, hand in ((20, "dealer", game.dealer), (534, "player", game.player)):
                _draw_hand(
                    Canvas(canvas.surface, canvas.scale * 1.6, canvas.pixel((left, 0))), name, hand, 40
                )
            _draw_verdict(canvas, (self.body[0] / 2, 336), 32, snapshot, layers)
            return []
        canvas.box(_FELT, _BAIZE, 14)
        _draw_hand(canvas, "dealer", game.dealer, 22)
        _draw_hand(canvas, "player", game.player, 184)
        _draw_verdict(canvas, (_FELT.centerx, _FELT.bottom - 36), 22, snapshot, layers)
        return self._draw_tables(canvas, snapshot, layers)

    def _draw_tables(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        state = snapshot.last.state if snapshot.last and snapshot.ended else snapshot.state
        for board, states, title in zip(self._boards(canvas), self.states, _TITLES, strict=True):
            board.label_axes(title, "dealer's card", _DEALER_CARDS, _TOTALS)
            choices = None if layers.best is None else layers.best[states] @ (1, 2)
            ground = self.ground if choices is None else self.ground._replace(colours=_CHOICES[choices])
            overlay = CellOverlay(board, ground, states, layers)
            scales = overlay.fill() + overlay.draw_traces()
            if choices is None:
                overlay.annotate()
            else:
                _draw_policy(board, choices)
                overlay.outline(layers.highlight, theme.HIGHLIGHT)
            if state is not None:
                overlay.mark(state, lettered=choices is not None or overlay.has_numbers)
        return scales

    def _boards(self, canvas: Canvas) -> list[Board]:
        return [Board(canvas, area, self.states[0].shape) for area in _TABLES]


def _draw_verdict(canvas: Canvas, centre: Point, size: float, snapshot: Snapshot, layers: Layers) -> None:
    """Say who won, or else what each action is worth."""
    if snapshot.last and snapshot.ended:
        words = ("a draw", "the player wins", "the player loses")[int(np.sign(snapshot.last.reward))]
        canvas.text(words, centre, size, theme.PAPER, bold=True)
    elif layers.q is not None and snapshot.state is not None:
        for action, name, aside in ((STICK, "stick", -70), (HIT, "hit", 70)):
            words = f"{name} {figure(layers.q[snapshot.state, action])}"
            chosen = layers.best is not None and bool(layers.best[snapshot.state, action])
            canvas.text(words, (centre[0] + aside, centre[1]), 19, _CHALK, bold=chosen, width=130)


def _draw_policy(board: Board, choices: Ints) -> None:
    """Letter each cell, and draw the book's staircase between the choices."""
    for (row, column), choice in np.ndenumerate(choices):
        board.text(("", "S", "H", "=")[choice], middle((row, column)), 0.56, bold=choice == 1)
        if row and choices[row - 1, column] != choice:
            board.line([(column, row), (column + 1, row)], theme.INK, 0.07)
        if column and choices[row, column - 1] != choice:
            board.line([(column, row), (column, row + 1)], theme.INK, 0.07)


def _draw_hand(canvas: Canvas, name: str, hand: Hand, top: float) -> None:
    words = f"{name}: {describe(hand)}" if len(hand) > 1 else name
    canvas.text(words, (20, top), 21, _CHALK, anchor="midleft", bold=True)
    cards: list[Card | None] = [*hand, None] if len(hand) == 1 else [*hand]
    pitch = min((_FELT.width - 40 - _CARD[0]) / max(len(cards) - 1, 1), _CARD[0] + 10)
    for place, card in enumerate(cards):
        area = FRect((20 + place * pitch, top + 18), _CARD)
        canvas.box(area, theme.PAPER, 8, theme.FAINT, 1)
        if card is None:
            canvas.box(area.inflate(-12, -12), theme.BLUE, 5)
            canvas.text("?", area.center, 40, theme.tint(theme.SKY, 0.7), bold=True)
            continue
        colour, index = _HEARTS if card.suit in "♥♦" else theme.INK, min(pitch, 40)
        canvas.text(
            card.face, (area.left + index / 2 + 1, area.top + 17), 22, colour, bold=True, width=index - 2
        )
        if pitch >= 70 or place == len(cards) - 1:
            canvas.text(card.suit, area.move(0, 14).center, 52, colour)
        else:
            canvas.text(card.suit, (area.left + index / 2 + 1, area.top + 42), min(index, 22), colour)
