"""Users' classes: what they may hold, and how `load` finds them."""

import sys
from collections import defaultdict

import numpy as np
import pytest

import rl_agents as rl
from rl_agents.saving import archive
from tests.saving.specimens import Hoarder, contents, trained, walk


def test_what_was_shared_stays_shared(path):
    trained("own")[0].save(path)
    agent = rl.load(path)
    agent.q[-1, 2] = 7.0
    assert agent.flat[-2] == agent.backwards[0, 2] == 7.0
    assert agent.alias is agent.recent
    assert agent.friend.owner is agent
    assert (agent.recent.maxlen, agent.lists["new"], type(agent.odds["small"])) == (3, [], np.float32)


@pytest.mark.parametrize("bits", ["PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"])
def test_generators_draw_and_spawn_alike(bits, path):
    agent = Hoarder(walk())
    agent.noise = np.random.Generator(getattr(np.random, bits)(3))
    agent.noise.spawn(2), agent.noise.integers(9, dtype=np.int32)
    agent.save(path)
    draws = [
        (*rng.integers(99, size=5, dtype=np.int32), rng.spawn(1)[0].random())
        for rng in (agent.noise, rl.load(path).noise)
    ]
    assert draws[0] == draws[1]


def test_a_note_on_a_built_in_agent_and_values_that_diverged_are_kept(path):
    agent, _ = trained("QLearning")
    agent.note, agent.q[3] = {"run": 7}, [np.nan, np.inf, -np.inf, -0.0]
    agent.save(path)
    assert contents(rl.load(path)) == contents(agent)


class Slotted(rl.Part):
    __slots__ = ("hidden",)


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (lambda: [print], r"agent.extra\[0\] is of type builtin_function"),
        (walk, "agent.extra is of type TimeLimit"),
        (lambda: np.array([None]), "agent.extra is an array of object"),
        (lambda: defaultdict(lambda: 1), "agent.extra is a defaultdict"),
        (Slotted, "__slots__"),
        (lambda: [(table := np.zeros(2)), table.view(np.int64)], "shares memory"),
        (lambda: nested(5000), "nested too deeply"),
    ],
)
def test_what_a_file_cannot_hold_is_named_and_nothing_is_written(value, message, path):
    agent = Hoarder(walk())
    agent.extra = value()
    with pytest.raises(rl.SaveError, match=message):
        agent.save(path)
    assert not list(path.parent.iterdir())


def renamed(path, name):
    trained("own")[0].save(path)
    document, arrays = archive.read(path)
    document["agent"]["class"] = name
    archive.write(path, document, arrays)
    return path


@pytest.mark.parametrize("name", ["this:Zen", "os:system", "subprocess:Popen", "builtins:dict"])
def test_a_file_can_name_only_parts_and_imports_nothing(name, path):
    with pytest.raises(rl.LoadError, match="is not defined; import it first"):
        rl.load(renamed(path, name))
    assert "this" not in sys.modules


def test_a_class_is_found_after_its_script_became_a_module(path):
    assert type(rl.load(renamed(path, "__main__:Hoarder"))) is Hoarder


def test_a_class_that_moved_can_be_given(path):
    with pytest.raises(rl.LoadError, match=r"classes=\[Hoarder\]"):
        rl.load(renamed(path, "elsewhere:Hoarder"))
    assert type(rl.load(path, classes=[Hoarder])) is Hoarder
    with pytest.raises(TypeError, match="list of subclasses"):
        rl.load(path, classes=Hoarder)


def test_a_redefined_class_is_taken_as_it_now_stands(path, monkeypatch):
    first, second = (type("Draft", (rl.QLearning,), {"__module__": __name__}) for _ in range(2))
    first(walk()).save(path)
    with pytest.raises(rl.LoadError, match="more than once"):
        rl.load(path)
    monkeypatch.setattr(sys.modules[__name__], "Draft", second, raising=False)
    assert type(rl.load(path)) is second


def test_a_users_class_with_one_of_our_names_stays_apart(path):
    own = type("Sarsa", (rl.QLearning,), {"__module__": __name__})
    for kind in (own, rl.Sarsa):
        kind(walk()).save(path)
        assert type(rl.load(path)) is kind
