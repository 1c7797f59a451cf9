"""Whatever a file holds, `load` gives a clear error or a sound agent.

The plain loop is the judge of soundness. It runs the same code as the compiled one, and NumPy raises an
`IndexError` wherever that would reach past an array. RL_FUZZ_ROUNDS multiplies the effort.
"""

import copy
import hashlib
import json
import os
import random
from contextlib import suppress

import gymnasium as gym
import numpy as np
import pytest

import rl_agents as rl
from rl_agents.saving import archive
from rl_agents.saving.encoding import encode
from rl_agents.saving.storage import FORMAT
from tests.saving.specimens import ALL, trained, walk

ROUNDS = int(os.environ.get("RL_FUZZ_ROUNDS", "1"))
NUMBERS = [-(2**70), -2, -1, 0, 1, 2, 3, 4, 15, 16, 17, 63, 64, 65, 2**62, 2**70]
VALUES = [*NUMBERS, None, True, 0.0, 0.5, 3.0, float("nan"), float("inf"), "", "QLearning", "Traces", [], {}]
# A large value of one of these is a sound wish for a very long run.
EFFORTS = ("planning_steps", "simulations")


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def with_bytes_changed(content, rng):
    content, at = bytearray(content), rng.randrange(len(content))
    match rng.randrange(4):
        case 0:
            del content[at : at + rng.choice([1, 8, len(content)])]
        case 1:
            content[at:at] = rng.randbytes(rng.randint(1, 8))
        case _:
            content[at] ^= 1 << rng.randrange(8)
    return bytes(content)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def change_document(document, rng):
    found = list(places(document))
    (node, key), (other, other_key) = rng.choice(found), rng.choice(found)
    match rng.randrange(6):
        case 0:
            del node[key]
        case 1:
            node[key] = copy.deepcopy(other[other_key])
        case 2:
            node[key] = {"type": "same", "id": rng.randrange(25)}
        case _:
            node[key] = rng.choice(NUMBERS if type(node[key]) is int else VALUES)


def change_array(arrays, rng):
    name = rng.choice(list(arrays))
    array = arrays[name] = arrays[name].copy()
    changes = [
        lambda: np.atleast_1d(array)[..., :-1],
        lambda: np.atleast_1d(array)[:0],
        lambda: np.asfortranarray(array),
        lambda: np.zeros_like(array, dtype=rng.choice(["?", "i1", "i4", "u8", "f4", "f8", "U1"])),
        lambda: np.roll(array, 1),
        lambda: rng.choice(list(arrays.values())),
    ]
    if array.size and rng.random() < 0.6:
        value = rng.choice(NUMBERS[1:-2] + [np.nan, np.inf, 1e308] * (array.dtype.kind == "f"))
        array.flat[rng.choice([0, rng.randrange(array.size), slice(None)])] = np.array(value).astype(
            array.dtype
        )
    else:
        arrays[name] = rng.choice(changes)()


def is_taken(path, env, compiled=False):
    """Return whether the file loads. If so, it must train, or stop with an error of ours."""
    try:
        agent = rl.load(path, env)
    except (rl.LoadError, rl.MismatchError):
        return False
    # NumPy would take a negative index, but compiled code would not.
    for part in (agent, *(value for value in vars(agent).values() if isinstance(value, rl.Part))):
        for name in set(vars(part)) - {"groups"}:
            table = getattr(part, name)
            assert not (isinstance(table, np.ndarray) and table.dtype.kind == "i" and (table < 0).any()), name
    if all(getattr(agent, name, 0) < 100 for name in EFFORTS):
        # Compiled code too carries on through an overflow, until the check for divergence.
        with np.errstate(all="ignore"), suppress(rl.DivergenceError, rl.MismatchError):
            rl.train(agent, env, steps=2000 if compiled else 25, compiled=compiled, progress=False)
    return True


def test_any_changed_byte_is_noticed(path):
    trained("SarsaLambda")[0].save(path)
    content, rng = path.read_bytes(), random.Random(0)
    for _ in range(500 * ROUNDS):
        path.write_bytes(with_bytes_changed(content, rng))
        with pytest.raises(rl.LoadError, match=r"damaged or cut short|not an agent|empty"):
            rl.load(path)


def test_changed_bytes_under_a_new_checksum(path):
    trained("SarsaLambda")[0].save(path)
    content, rng = path.read_bytes(), random.Random(0)
    for _ in range(300 * ROUNDS):
        body = with_bytes_changed(content[:-64], rng)
        path.write_bytes(body + hashlib.sha256(body).hexdigest().encode())
        is_taken(path, walk())


def count_taken(name, path, attempts, compiled=False):
    trained(name, steps=31)[0].save(path)
    (original, tables), rng, env, taken = archive.read(path), random.Random(name), ALL[name][0](), 0
    for _ in range(attempts):
        document, arrays = json.loads(json.dumps(original)), dict(tables)
        for _ in range(rng.choice([1, 1, 2])):
            if rng.random() < 0.5:
                change_document(document, rng)
            else:
                change_array(arrays, rng)
        archive.write(path, document, arrays)
        if is_taken(path, env, compiled):
            # Only an env that was never used moves to the bookmark.
            env, taken = ALL[name][0](), taken + 1
    return taken


@pytest.mark.parametrize("name", sorted(set(ALL) - {"own"}))
def test_changed_contents(name, path):
    assert 0 < count_taken(name, path, 30 * ROUNDS) < 30 * ROUNDS


def test_changed_contents_in_the_compiled_loop(path):
    assert count_taken("SarsaLambda", path, 100 * ROUNDS, compiled=None) > 0


def changing(name, value):
    def edit(agent):
        *owners, last = name.split(".")
        for owner in owners:
            agent = getattr(agent, owner)
        vars(agent)[last] = value(agent) if callable(value) else value

    return edit


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("Sarsa", changing("state", 16), "agent.state must be a whole number from 0 to 15"),
        ("Sarsa", changing("gamma", 2.0), r"agent.gamma must be in \[0, 1\]"),
        ("Sarsa", changing("choose", 1), "hides a member"),
        ("Sarsa", changing("bookmark", lambda a: a.bookmark._replace(position=[16, 0])), "agent.bookmark"),
        ("NStepTD", changing("n", 4.0), "agent.n must be of type int"),
        ("NStepTD", changing("episode.length", 1000), "fit in the room"),
        ("MonteCarloES", changing("pair_times", lambda agent: agent.visits), "must not share memory"),
        ("SarsaLambda", changing("eligibility", rl.Traces(65)), "each entry must have a trace"),
        ("SarsaLambda", changing("eligibility.count", 64), "each live key must know its place"),
        ("TDLambda", changing("visited", lambda agent: agent.eligibility), "must not share memory"),
        ("DynaQ", changing("model.n_seen", 16), "n_seen must count"),
        ("DynaQ", changing("model.known", np.zeros((16, 4), dtype=bool)), "n_tried must count"),
        ("MCTS", changing("simulator.time_limit", 5), "time_limit must be 4"),
        ("MCTS", changing("simulator.offsets", np.zeros(65, dtype=np.int64)), "each pair must have outcomes"),
    ],
)
def test_what_would_reach_past_an_array_is_named(name, edit, message, path):
    agent, _ = trained(name)
    edit(agent)
    tree, arrays = encode(agent)
    archive.write(path, {"format": FORMAT, "agent": tree}, arrays)
    with pytest.raises(rl.LoadError, match=message):
        rl.load(path)


def test_a_hidden_state_that_the_env_lacks(path):
    agent, env = trained("hidden")
    agent.bookmark.position[0] = env.unwrapped.model.n_states
    agent.save(path)
    with pytest.raises(rl.MismatchError, match="a state that the env does not have"):
        rl.load(path, env)
    with pytest.raises(rl.MismatchError, match="a state that the env does not have"):
        rl.train(rl.load(path), gym.make(env.spec), steps=1)


def test_a_users_agent_is_stopped_by_bounds_checks(path):
    class Mine(rl.Agent):
        def choose(self, state):
            return 0

    agent = Mine(walk())
    agent.visits = np.zeros((1, 1), dtype=np.int64)
    agent.save(path)
    with pytest.raises(IndexError):
        rl.train(rl.load(path), walk(), steps=100, compiled=True)
