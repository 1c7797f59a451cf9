"""The exact answers beside a run, worked out no more often than they can be afforded."""

import math
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from rl_agents.planning import NeverEndsError, NoFiniteValueError, Solution, evaluate
from rl_agents.studies import Scorer
from rl_agents.viewer.background import Background
from rl_agents.viewer.tables import Tables
from rl_envs import TabularModel

_LEAST_GAP, _QUICK = 0.1, 0.03
_REST_PER_WORK = 4


@dataclass(frozen=True, eq=False)
class Score:
    """NaN stands for a number that is not known."""

    x: int = 0
    gamma: float = 1.0
    """The discount of `value`, `optimum` and `truth`."""
    value: float = math.nan
    """The exact start value of the policy, or −inf if it may never finish."""
    optimum: float = math.nan
    """In a POMDP, the bound that seeing the state would reach."""
    best_return: float = math.nan
    """The undiscounted return of an optimal policy, which is what a learning curve can reach."""
    truth: Solution | None = None
    """What the method's values are estimates of."""
    error: float = math.nan
    """Their root-mean-square error."""


class Scorecard:
    """Holds the latest `score`, and asks for the next once the last has had its rest."""

    def __init__(self, model: TabularModel, background: Background) -> None:
        self.model, self.background, self.score = model, background, Score()
        self._optimum = lru_cache(maxsize=4)(partial(_optimum, model))
        self._pending: Future[Score] | None = None
        self._free_at = 0.0

    def is_free(self) -> bool:
        return self._pending is None and time.perf_counter() >= self._free_at

    def ask(self, tables: Tables, gamma: float, x: int) -> None:
        self._pending = self.background.submit("scores", partial(self._work_out, tables, gamma, x))

    def collect(self) -> bool:
        """Take in a new `score` if one has arrived, and return whether it has."""
        if self._pending is None or not self._pending.done():
            return False
        self.score, self._pending = self._pending.result(), None
        return True

    def _work_out(self, tables: Tables, gamma: float, x: int) -> Score:
        score = replace(self._optimum(gamma), x=x, gamma=gamma)
        began, own = time.thread_time(), None
        if tables.policy is not None:
            try:
                own = evaluate(self.model, tables.policy, gamma=gamma)
                score = replace(score, value=own.start_value)
            except NeverEndsError:
                score = replace(score, value=-math.inf)
            except NoFiniteValueError:
                pass
        if tables.predicted is not None and not self.model.sensor:
            if not tables.only_predicts:
                own = evaluate(self.model, tables.predicted, gamma=gamma)
            score = replace(score, truth=own)
        if score.truth and tables.v is not None:
            errors = (tables.v - score.truth.v)[~self.model.terminal]
            errors = errors[np.isfinite(errors)]
            score = replace(
                score, error=float(np.hypot.reduce(errors, initial=0)) / math.sqrt(len(errors) or math.nan)
            )
        # The first takes long because of imports, which must not hold up the second.
        seconds = time.thread_time() - began if self.score.x else 0.0
        if self.background.threaded or seconds > _QUICK:
            self._free_at = time.perf_counter() + max(_LEAST_GAP, _REST_PER_WORK * seconds)
        return score


def _optimum(model: TabularModel, gamma: float) -> Score:
    score = Score()
    with suppress(NoFiniteValueError):
        best = Scorer(model).best(gamma)
        score = Score(optimum=best.start_value, truth=None if model.sensor else best)
        if gamma == 1 or model.is_bandit:
            score = replace(score, best_return=best.start_value)
        elif not model.sensor:
            score = replace(score, best_return=evaluate(model, best.policy, gamma=1.0).start_value)
    # Drifting arms leave the model's own means behind.
    return Score() if model.drift else score
