"""A finite problem, held exactly and sparsely. Everything else derives from it."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rl_envs import importing
from rl_envs.arrays import Bools, Floats, Ints, frozen
from rl_envs.building import Details, Outcomes, build_fields, start_distribution
from rl_envs.checks import ModelError, number
from rl_envs.sensor import Sensor

if TYPE_CHECKING:
    import gymnasium as gym

ToyTextTable: TypeAlias = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


@dataclass(frozen=True, eq=False, repr=False)
class TabularModel:
    """The joint law p(s', r | s, a) of a finite problem. Build one with a `from_...` method.

    The outcomes of action `a` in state `s` are the entries `offsets[s * n_actions + a]` up to
    `offsets[s * n_actions + a + 1]` of `next_states`, `probabilities`, `rewards` and `ends`. Every pair has
    outcomes: a terminal state absorbs with reward 0, and a masked action copies a legal one.
    """

    offsets: Ints
    next_states: Ints
    probabilities: Floats
    rewards: Floats
    ends: Bools
    """Whether the outcome ends the episode. Always so on entering a terminal state."""
    start: Floats
    terminal: Bools
    legal: Bools
    gamma: float
    reward_std: Floats | None
    """The spread of Gaussian noise around each outcome's reward."""
    drift: float
    """In a bandit, each arm's mean takes a Gaussian step of this spread after every pull."""
    sensor: Sensor | None
    """Present in a POMDP, where it stands between the state and the agent."""
    labels: Sequence[Any]
    """What people call each state: a name, or a tuple such as (row, column)."""
    action_names: Sequence[str]
    layout: Any
    """Plain data from which a scene draws the problem."""

    @classmethod
    def from_outcomes(
        cls, n_states: int, n_actions: int, outcomes: Outcomes, **details: Unpack[Details]
    ) -> "TabularModel":
        """Build a model from parallel arrays with one entry for each outcome."""
        model = cls(**build_fields(n_states, n_actions, outcomes, details))
        if model.drift and not model.is_bandit:
            raise ModelError("only a bandit's rewards can drift")
        return model

    @classmethod
    def from_dynamics(
        cls,
        states: Iterable[Hashable],
        actions: Sequence[str],
        dynamics: Callable[[Any, str], Iterable[tuple[Any, ...]] | None],
        *,
        start: Hashable | Mapping[Any, float],
        terminal: Iterable[Hashable] = (),
        **details: Any,
    ) -> "TabularModel":
        """Build a model from `dynamics(state, action)`, which lists (probability, next_state, reward).

        States go by their labels and actions by their names. An action with no outcomes is masked.
        A fourth item gives the reward Gaussian noise of that spread.
        """
        n_states, n_actions, outcomes, found = importing.read_dynamics(
            states, actions, dynamics, start, terminal
        )
        return cls.from_outcomes(n_states, n_actions, outcomes, **{**found, **details})

    @classmethod
    def from_arrays(cls, P: Any, R: ArrayLike, **details: Unpack[Details]) -> "TabularModel":
        """Build a model from P, dense (S, A, S) or SciPy sparse (S * A, S), and R, (S, A) or (S, A, S).

        Unless `terminal` is given, the states that absorb with reward 0 are terminal.
        """
        n_states, n_actions, outcomes, found = importing.read_arrays(P, R, details)
        return cls.from_outcomes(n_states, n_actions, outcomes, **{**found, **details})

    @classmethod
    def from_table(cls, P: Any, *, start: ArrayLike, **details: Any) -> "TabularModel":
        """Build a model from `P[state][action]`, which lists (probability, next_state, reward, ends)."""
        n_states, n_actions, outcomes, found = importing.read_table(P, start)
        return cls.from_outcomes(n_states, n_actions, outcomes, **{**found, **details})

    @classmethod
    def from_env(cls, env: "gym.Env[Any, Any]", *, gamma: float | None = None) -> "TabularModel":
        """Return the model of one of our envs, or of any env with toy_text's `P` and start.

        A wrapper or a subclass that may change rewards, observations or actions is refused by name.
        """
        importing.refuse_changed(env)
        model = getattr(env.unwrapped, "model", None)
        if not isinstance(model, cls):
            n_states, n_actions, outcomes, found = importing.read_toy_text(env.unwrapped)
            model = cls.from_outcomes(n_states, n_actions, outcomes, **found)
        return model if gamma is None else model.with_gamma(gamma)

    def with_gamma(self, gamma: float) -> "TabularModel":
        """Return the same problem with another discount."""
        return replace(self, gamma=number("gamma", gamma, 0, 1))

    def with_start(self, start: ArrayLike) -> "TabularModel":
        """Return the same problem with another start state or (S,) start distribution."""
        return replace(self, start=frozen(start_distribution(start, self.terminal)))

    @property
    def n_states(self) -> int:
        return self.legal.shape[0]

    @property
    def n_actions(self) -> int:
        return self.legal.shape[1]

    @property
    def n_observations(self) -> int:
        return self.sensor.n_observations if self.sensor else self.n_states

    @cached_property
    def is_bandit(self) -> bool:
        """Whether state 0 is the only choice, and each action there has one outcome: the end."""
        arms = self.n_actions
        return bool(self.terminal[1:].all() and self.offsets[arms] == arms and self.ends[:arms].all())

    def outcomes(self, state: int, action: int) -> slice:
        """Return where the outcomes of one pair lie in the outcome arrays."""
        pair = state * self.n_actions + action
        return slice(int(self.offsets[pair]), int(self.offsets[pair + 1]))

    def encode(self, *label: Any) -> int:
        """Return the number of the state with this label: `encode("C1")`, `encode(3, 0)`."""
        wanted = label[0] if len(label) == 1 else label
        try:
            return self.labels.index(wanted)
        except ValueError:
            raise ValueError(f"there is no state {wanted!r}; states look like {self.labels[0]!r}") from None

    def decode(self, state: int) -> Any:
        """Return the label of a state."""
        if not 0 <= state < self.n_states:
            raise ValueError(f"state must be from 0 to {self.n_states - 1}, got {state!r}")
        return self.labels[state]

    @cached_property
    def expected_rewards(self) -> Floats:
        """r(s, a) as an (S, A) array."""
        means = np.add.reduceat(self.probabilities * self.rewards, self.offsets[:-1])
        return frozen(means.reshape(self.legal.shape))

    @cached_property
    def masks(self) -> NDArray[np.int8]:
        """`legal`, in the type that Gymnasium's masks have."""
        return self.legal.view(np.int8)

    @cached_property
    def cumulative(self) -> Floats:
        """Each pair's running sum of probabilities, for sampling. The last of a pair is exactly 1."""
        sums = np.ones(len(self.probabilities))
        sizes = np.diff(self.offsets)
        # Pair by pair, because differences of one global sum would lose digits.
        for size in np.unique(sizes[sizes > 1]):
            entries = self.offsets[:-1][sizes == size, None] + np.arange(size - 1)
            sums[entries] = self.probabilities[entries].cumsum(axis=1)
        return frozen(sums)

    @cached_property
    def start_table(self) -> tuple[Ints, Floats]:
        """The possible start states, and the running sum of their probabilities."""
        states = np.flatnonzero(self.start)
        return states, np.append(self.start[states[:-1]].cumsum(), 1.0)

    @cached_property
    def P(self) -> ToyTextTable:
        """toy_text's table: `P[state][action]` lists (probability, next_state, reward, terminated)."""
        columns = (self.probabilities, self.next_states, self.rewards, self.ends)
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        return {
            state: {action: rows[self.outcomes(state, action)] for action in range(self.n_actions)}
            for state in range(self.n_states)
        }

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the dynamics, the same in every process."""
        digest = hashlib.sha256()
        for table in (self.offsets, self.next_states, self.probabilities, self.rewards, self.ends):
            digest.update(table.data)
        return digest.hexdigest()[:16]

    def __getstate__(self) -> dict[str, Any]:
        # Derived tables such as `P` can be far larger than the model, so copies work them out again.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for value in state.values():
            if isinstance(value, np.ndarray):
                frozen(value)

    def __repr__(self) -> str:
        return f"TabularModel({self.n_states} states, {self.n_actions} actions, gamma={self.gamma:g})"
