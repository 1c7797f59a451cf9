"""The runs on show, the clock that drives them, and all that a user can do to them."""

import math
import time
from collections.abc import Iterable, Sequence
from typing import Any

from rl_agents.learning import Schedule
from rl_agents.planning import MCTS, Planner
from rl_agents.viewer import pace
from rl_agents.viewer.follower import Follower
from rl_agents.viewer.follower_run import FollowerRun
from rl_agents.viewer.human_run import HumanRun
from rl_agents.viewer.knobs import AFTER_A_SCHEDULE, KNOBS, Knob, next_stop
from rl_agents.viewer.learner_run import LearnerRun
from rl_agents.viewer.lineup import Entry
from rl_agents.viewer.planner_run import PlannerRun
from rl_agents.viewer.run import Run, Setup
from rl_envs import ModelError
from rl_envs.layouts import Cell, GraphLayout, TigerLayout

OVERLAYS = ("v", "q", "policy", "route", "traces", "visits", "error")
_NOTICE_SECONDS = 5


class Classroom:
    def __init__(
        self,
        setup: Setup,
        entries: Sequence[Entry],
        *,
        speed: float | str | None = None,
        paused: bool = False,
        overlays: Iterable[str] | str | None = None,
        playing: bool = False,
    ) -> None:
        self.setup, self.stage, self.playing = setup, setup.stage, playing
        self.speed, self.paused = pace.checked_speed(speed), paused
        chosen = None if overlays is None else _checked_overlays(overlays)
        self.runs = [self._start(entry) for entry in entries]
        self.overlays = self._natural_overlays() if chosen is None else chosen
        self.chart: str | None = None
        """The curve that the user has picked."""
        self.selected: int | None = None
        """The run whose settings the knobs change, or None for all."""
        self.is_zoomed = False
        """Whether the scenes have the room of the chart and the sliders too."""
        self.clock = 0.0
        self.steps_a_second = 0.0
        self._notice, self._notice_until = "", 0.0
        self._episodes_to_finish: dict[Run, int] = {}

    # The clock.

    def tick(self, seconds: float, budget: float = math.inf) -> bool:
        """Let `seconds` of the lesson pass, within a time `budget`. Return whether a run moved."""
        self.clock += seconds
        before = sum(run.steps for run in self.runs)
        going = [] if self.paused or self.playing else [run for run in self.runs if not run.is_over]
        for run in going:
            speed = self.speed_of(run)
            if isinstance(run, LearnerRun):
                run.expect(self.speed or run.story_length / 6)
            run.owed += speed * seconds
            count, run.owed = divmod(run.owed, 1) if speed < math.inf else (math.inf, 0.0)
            run.advance(count, time.perf_counter() + budget / len(going))
        for run, number in list(self._episodes_to_finish.items()):
            if run.finish_episode(number, time.perf_counter() + budget / len(self.runs)):
                del self._episodes_to_finish[run]
        for run in self.runs:
            run.keep_score()
        taken = sum(run.steps for run in self.runs) - before
        if going and seconds:
            self.steps_a_second += (taken / len(going) / seconds - self.steps_a_second) * min(2 * seconds, 1)
        return taken > 0

    def settle(self) -> None:
        """Pause, and bring the tables and the scores up to date, for a last picture."""
        self.paused = True
        self.clock += 1
        for run in self.runs:
            run.tables(fresh=True)
            run.keep_score(now=True)

    def speed_of(self, run: Run) -> float:
        return self.speed or run.story_speed()

    @property
    def is_over(self) -> bool:
        return all(run.is_over for run in self.runs)

    @property
    def has_told_story(self) -> bool:
        return all(run.has_told_story() for run in self.runs)

    @property
    def is_at_full_speed(self) -> bool:
        return self.speed == math.inf

    def toggle_full_speed(self) -> None:
        self.speed, self.paused = None if self.is_at_full_speed else math.inf, False

    @property
    def present_speed(self) -> float:
        return max((self.speed_of(run) for run in self.runs if not run.is_over), default=self.speed or 1.0)

    def shows_numbers(self, run: Run) -> bool:
        return self.paused or self.playing or run.is_over or self.speed_of(run) <= pace.READABLE

    def toggle_pause(self) -> None:
        self.paused = not self.paused
        self._episodes_to_finish.clear()

    def step(self) -> None:
        """Pause, and take one step or backup in every run."""
        self.paused = True
        self._episodes_to_finish.clear()
        for run in self.runs:
            if not run.is_over:
                run.step()

    def step_episode(self) -> None:
        """Pause, and let the next ticks finish every run's episode or sweep."""
        self.paused = True
        for run in self.runs:
            self._episodes_to_finish[run] = self._episodes_to_finish.get(run, run.episodes) + 1

    def browse(self) -> None:
        for run in self.runs:
            run.browse()

    def change_speed(self, up: bool) -> None:
        self.speed = next_stop(pace.SPEEDS, self.present_speed, up)

    # Steering.

    def steered(self, knob: Knob) -> list[Run]:
        """Return the runs that `knob` would change."""
        runs = self.runs if self.selected is None else [self.runs[self.selected]]
        return [run for run in runs if run.setting(knob.name) is not None]

    @property
    def knob_count(self) -> int:
        """How many sliders there can be, the speed's included."""
        knobs = sum(any(run.setting(knob.name) is not None for run in self.runs) for knob in KNOBS)
        return knobs + (not self.playing)

    def turn(self, knob: Knob, value: float) -> None:
        for run in self.steered(knob):
            self._steer(run, knob, value)

    def nudge(self, knob: Knob, up: bool) -> None:
        for run in self.steered(knob):
            now = run.setting(knob.name)
            self._steer(
                run, knob, AFTER_A_SCHEDULE if isinstance(now, Schedule) else next_stop(knob.stops, now, up)
            )

    def select_next(self) -> None:
        following = 0 if self.selected is None else self.selected + 1
        self.selected = following if following < len(self.runs) else None

    def edit(self, cell: tuple[int, int], kind: Cell) -> None:
        """Add or remove a wall or a cliff. Every run goes on with what it has learned."""
        if any(run.entry.maker is None and isinstance(run.method, MCTS) for run in self.runs):
            return self.say("a ready-made search keeps its own model: pass its name or class to edit the map")
        try:
            self.stage.toggle_cell(cell, kind)
        except ModelError as error:
            return self.say(str(error))
        for run in self.runs:
            run.follow_edit()

    @property
    def can_restart(self) -> bool:
        return all(run.entry.maker or run.method is None for run in self.runs)

    def restart(self) -> None:
        """Begin again with blank tables, on the map and with the settings as they are now."""
        self._episodes_to_finish.clear()
        for place, old in enumerate(self.runs):
            with old.guarded():
                self.runs[place] = new = self._start(old.entry)
                for knob in KNOBS:
                    if isinstance(value := old.setting(knob.name), float):
                        self._steer(new, knob, value)

    # What is shown.

    def toggle(self, overlay: str) -> None:
        self.overlays ^= {overlay}

    def toggle_zoom(self) -> None:
        self.is_zoomed = not self.is_zoomed

    def say(self, notice: str) -> None:
        self._notice, self._notice_until = notice, self.clock + _NOTICE_SECONDS

    @property
    def notice(self) -> str:
        return self._notice if self.clock < self._notice_until else ""

    def _start(self, entry: Entry) -> Run:
        env = self.stage.new_env()
        nobody = entry.maker is None and entry.ready is None
        method = None if nobody else entry.make(env, self.setup.seed)
        if self.playing:
            return HumanRun(self.setup, entry, env, method)
        if isinstance(method, Planner):
            return PlannerRun(self.setup, entry, env, method)
        kind = FollowerRun if isinstance(method, Follower) else LearnerRun
        return kind(self.setup, entry, env, method)

    def _steer(self, run: Run, knob: Knob, value: float) -> None:
        try:
            if run.setting(knob.name) != value:
                run.steer(knob.name, value)
        except (ValueError, AttributeError) as error:
            self.say(f"{run.title}: {error}")

    def _natural_overlays(self) -> set[str]:
        if self.stage.is_bandit:
            return {"q", "policy", "visits"}
        has_room_for_q = self.stage.model and isinstance(
            self.stage.model.layout, GraphLayout | TigerLayout | None
        )
        return {"v", "policy", "route", "traces"} | ({"q"} if has_room_for_q else set())


def _checked_overlays(overlays: Any) -> set[str]:
    names = overlays.replace(",", " ").split() if isinstance(overlays, str) else list(overlays)
    if unknown := [name for name in names if name not in (*OVERLAYS, "all")]:
        raise ValueError(f"there is no overlay {unknown[0]!r}; choose from {', '.join(OVERLAYS)}, or all")
    return set(OVERLAYS if "all" in names else names)
