"""Every method under its command-line name, and the problems that it fits."""

import ast
import difflib
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import rl_agents
from rl_agents.errors import MismatchError
from rl_agents.planning.inputs import mdp_of
from rl_agents.signatures import full_signature
from rl_agents.spaces import Env, Numbering, action_numbering
from rl_envs import ModelError

__all__ = ["METHODS", "Method", "find_method", "methods_for"]

Kind: TypeAlias = Literal["bandit", "planner", "prediction", "control", "search", "belief"]

# Name, class, title and summary, under the kind, in the order of the syllabus.
_TABLE = """
bandit
  simple-bandit | SimpleBandit | Simple bandit | ε-greedy on sample averages, or a constant step size
  ucb | UCB | UCB | Pulls the arm with the highest upper confidence bound
  gradient-bandit | GradientBandit | Gradient bandit | Gradient ascent on softmax preferences
  thompson-sampling | ThompsonSampling | Thompson sampling | Pulls the best arm of a posterior draw
planner
  policy-evaluation | IterativePolicyEvaluation | Policy evaluation | Sweeps towards one policy's values
  policy-iteration | PolicyIteration | Policy iteration | Evaluates exactly, improves greedily, and repeats
  value-iteration | ValueIteration | Value iteration | Sweeps with the Bellman optimality backup
  modified-policy-iteration | ModifiedPolicyIteration | Modified policy iteration | Improves every k sweeps
  prioritized-sweeping | PrioritizedSweeping | Prioritized sweeping | Backs up the largest Bellman error first
  real-time-dp | RealTimeDP | Real-time DP | Backs up the states that a greedy agent meets
prediction
  mc-prediction | MonteCarloPrediction | Monte Carlo prediction | Averages the returns from each state
  mc-q-prediction | MonteCarloQPrediction | Monte Carlo prediction of q | Averages the returns from each pair
control
  mc-es | MonteCarloES | Monte Carlo ES | Greedy control with exploring starts
  mc-control | MonteCarloControl | Monte Carlo control | On-policy control with an ε-soft policy
prediction
  off-policy-mc-prediction | OffPolicyMonteCarloPrediction | Off-policy MC | v by importance sampling
  off-policy-mc-q-prediction | OffPolicyMonteCarloQPrediction | Off-policy MC of q | q by importance sampling
control
  off-policy-mc-control | OffPolicyMonteCarloControl | Off-policy MC control | Learns from greedy tails
prediction
  td0 | TD0 | TD(0) | Moves each value towards the reward and the next value
  batch-td | BatchTD | Batch TD(0) | The certainty-equivalence estimate
  batch-mc | BatchMonteCarlo | Batch Monte Carlo | The average return of every visit
control
  sarsa | Sarsa | Sarsa | On-policy TD control
  q-learning | QLearning | Q-learning | Off-policy TD control
  expected-sarsa | ExpectedSarsa | Expected Sarsa | TD control with the expectation over the next action
  double-q-learning | DoubleQLearning | Double Q-learning | Q-learning without maximisation bias
prediction
  n-step-td | NStepTD | n-step TD | Bootstraps after n rewards
control
  n-step-sarsa | NStepSarsa | n-step Sarsa | Sarsa that bootstraps after n rewards
  dyna-q | DynaQ | Dyna-Q | Q-learning that also replays a learned model
search
  mcts | MCTS | Monte Carlo tree search | Chooses each action by simulating the model (UCT)
prediction
  lambda-return | LambdaReturn | λ-return | The forward view: moves towards each λ-return
  td-lambda | TDLambda | TD(λ) | The backward view, with eligibility traces
control
  sarsa-lambda | SarsaLambda | Sarsa(λ) | Sarsa with eligibility traces
  q-lambda | WatkinsQLambda | Watkins's Q(λ) | Q-learning with traces, cut at each exploring action
prediction
  linear-td-lambda | LinearTDLambda | Linear TD(λ) | Semi-gradient TD(λ) over features
control
  linear-sarsa-lambda | LinearSarsaLambda | Linear Sarsa(λ) | Semi-gradient Sarsa(λ) over features
belief
  qmdp | QMDP | QMDP | Acts as if the state would be seen from the next step on
  exhaustive-search | ExhaustiveSearch | Exhaustive search | Searches every future of its belief to a horizon
  pbvi | PointBasedValueIteration | Point-based value iteration | Backs up the beliefs that its plan meets
"""
_WORDS = {"true": "True", "false": "False", "none": "None", "1/n": "OneOverN()", "1/k": "OneOverEpisode()"}
_SETTING_NAMES = {"lambda": "lam", "α": "alpha", "ε": "epsilon", "γ": "gamma", "λ": "lam"}
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^()\[\]]*[)\]])")


@dataclass(frozen=True)
class Method:
    """An algorithm with any settings. `method(env, seed=0)` makes its agent or planner."""

    name: str
    class_name: str
    title: str
    summary: str
    kind: Kind
    """A "planner" is a `Planner`. All the others speak the agent protocol."""
    settings: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def cls(self) -> Any:
        return getattr(rl_agents, self.class_name)

    def __call__(self, env: Env, *, seed: int | None = None, **settings: Any) -> Any:
        """Make it for `env`. If it does not fit, the `MismatchError` lists the methods that do."""
        if reason := self.why_not(env):
            fitting = ", ".join(method.name for method in methods_for(env)) or "none"
            problem = env.spec.id if env.spec else "this problem"
            raise MismatchError(f"{self.name} does not fit {problem}: {reason}.\nMethods that fit: {fitting}")
        return make_seeded(self.cls, env, seed, **{**self.settings, **settings})

    def read_sweep(self, name: str, values: str) -> tuple[str, list[Any]]:
        """Return a setting's own name, and the values in a text such as "0.1,0.5,1/n"."""
        settings = [_read_setting(f"{name}={piece}") for piece in _COMMA_OUTSIDE_BRACKETS.split(values)]
        _check_names(self, dict(settings))
        return settings[0][0], [value for _, value in settings]

    def why_not(self, env: Env) -> str | None:
        """Return why the method does not fit `env`, or None if it does."""
        model = getattr(env.unwrapped, "model", None)
        try:
            action_numbering(env)
            if self.kind == "belief":
                return None if getattr(model, "sensor", None) else "it plans on beliefs, and this is no POMDP"
            if self.kind in ("planner", "search"):
                mdp_of(env)
            elif not self.name.startswith("linear"):
                Numbering.of(env.observation_space)
            if self.kind == "bandit" and not _ends_at_once(env):
                return "it is for bandits, whose episodes last one step"
            if self.name.startswith("linear") or self.name == "real-time-dp":
                # Only these can tell whether they fit.
                self.cls(env, **self.settings)
        except (MismatchError, ModelError) as error:
            return str(error)
        except ValueError as error:
            # With no settings to blame, the defaults do not suit the problem, as with too many tiles.
            if self.settings:
                raise
            return str(error)
        return None


def _read_table() -> dict[str, Method]:
    methods: dict[str, Method] = {}
    kind: Any = None
    for line in _TABLE.strip().splitlines():
        if "|" in line:
            name, class_name, title, summary = line.strip().split(" | ")
            methods[name] = Method(name, class_name, title, summary, kind)
        else:
            kind = line
    return methods


METHODS = _read_table()
"""Every method by name, in the order of the syllabus."""


def find_method(spec: str) -> Method:
    """Return the method of a name such as "q-learning" or "QLearning", or of "sarsa:alpha=0.5,epsilon=0.05".

    A setting is a number, true or false, a word, a list, 1/n, 1/k or a part such as Softmax(0.5).
    """
    name, _, written = (piece.strip() for piece in spec.partition(":"))
    known = {_plain(alias): m for m in METHODS.values() for alias in (m.title, m.class_name, m.name)}
    if _plain(name) not in known:
        close = dict.fromkeys(known[key].name for key in difflib.get_close_matches(_plain(name), known))
        hint = f"did you mean {' or '.join(close)}?" if close else f"the methods are {', '.join(METHODS)}"
        raise ValueError(f"there is no method {name!r}; {hint}")
    method = known[_plain(name)]
    if not written:
        return method
    pieces = [piece.strip() for piece in _COMMA_OUTSIDE_BRACKETS.split(written)]
    settings = dict(map(_read_setting, pieces))
    if len(settings) < len(pieces):
        raise ValueError(f"{spec!r} gives a setting twice")
    _check_names(method, settings)
    return replace(method, title=f"{method.title} ({', '.join(pieces)})", settings=settings)


def methods_for(env: Env) -> list[Method]:
    """Return the methods that fit `env`, in the order of the syllabus."""
    return [method for method in METHODS.values() if method.why_not(env) is None]


def make_seeded(maker: Callable[..., Any], env: Env, seed: int | None, **settings: Any) -> Any:
    """Call a class, a partial or a function with `env`, and with `seed` if it takes one and has none."""
    target, given = getattr(maker, "func", maker), getattr(maker, "keywords", {})
    takes = (full_signature(target) if isinstance(target, type) else inspect.signature(target)).parameters
    has_room = "seed" in takes or any(each.kind is each.VAR_KEYWORD for each in takes.values())
    seeding = {"seed": seed} if has_room and "seed" not in given else {}
    return maker(env, **{**seeding, **settings})


def _check_names(method: Method, settings: dict[str, Any]) -> None:
    names = list(full_signature(method.cls).parameters)[1:]
    for name in settings:
        if name not in names:
            close = difflib.get_close_matches(name, names, 1)
            hint = f"did you mean {close[0]}?" if close else f"it has {', '.join(names)}"
            raise ValueError(f"{method.name} has no setting {name!r}; {hint}")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower().replace("λ", "lambda"))


def _ends_at_once(env: Env) -> bool:
    model: Any = getattr(env.unwrapped, "model", None)
    # An env that tells nothing of itself may be someone's own bandit.
    return bool(model.ends.all()) if hasattr(model, "ends") else env.spec is None


def _read_setting(piece: str) -> tuple[str, Any]:
    name, _, text = (part.strip() for part in piece.partition("="))
    if not name or not text:
        raise ValueError(f"a setting must be name=value, as in sarsa:alpha=0.5,epsilon=0.05; got {piece!r}")
    try:
        value = _value_of(ast.parse(_WORDS.get(text.lower(), text), mode="eval").body)
    except (SyntaxError, ValueError, TypeError) as error:
        cause = "" if isinstance(error, SyntaxError) or "malformed" in str(error) else f": {error}"
        raise ValueError(f"cannot read the setting {piece!r}{cause}") from None
    return _SETTING_NAMES.get(name, name.lower().replace("-", "_")), value


def _value_of(node: ast.expr) -> Any:
    """Return a literal, a bare word, or one of our parts made from those. Nothing else is run."""
    if isinstance(node, ast.Name):
        return node.id
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
        return ast.literal_eval(node)
    part = getattr(rl_agents, node.func.id, None)
    if not (isinstance(part, type) and issubclass(part, rl_agents.Part)):
        raise ValueError(f"{node.func.id} is no schedule, behaviour policy or set of features")
    return part(*map(_value_of, node.args), **{str(key.arg): _value_of(key.value) for key in node.keywords})
