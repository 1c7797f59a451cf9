"""The commands, their options and their help. The algorithms load only once a command runs."""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from rl_agents.files import check_target


def _examples(*commands: str) -> str:
    return "Examples:\n\n\b\n" + "\n".join(f"rl-course {command}" for command in commands)


app = typer.Typer(
    help="Learn, teach and test tabular reinforcement learning.",
    epilog=_examples("watch Cliff-v0 sarsa q-learning", "solve homework.txt", "figure example-6.6"),
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Problem = Annotated[str, Argument(help="An id such as Cliff-v0, or a map file.", show_default=False)]
_METHOD_HELP = "A name from `rl-course list methods`, with any settings: sarsa:alpha=0.5,epsilon=0.05"
Methods = Annotated[list[str], Argument(help=_METHOD_HELP, show_default=False)]
EnvArguments = Annotated[
    list[str] | None,
    Option(
        "--env", "-e", metavar="NAME=VALUE", help="An argument of the problem, as in -e slip=0.1. Repeatable."
    ),
]
Episodes = Annotated[int | None, Option(min=1, help="Stop after this many episodes.")]
Steps = Annotated[int | None, Option(min=1, help="Stop after this many steps.")]
Seed = Annotated[int, Option(min=0, help="One seed fixes the whole run.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a file that exists already.")]
Json = Annotated[bool, Option("--json", help="Print JSON for other programs.")]


@app.command("list", epilog=_examples("list", "list methods --for Tiger-v0"))
def list_(
    what: Annotated[
        Literal["problems", "methods", "figures"] | None, Argument(help="Default: all three.")
    ] = None,
    problem: Annotated[
        str | None, Option("--for", help="List only the methods that fit this problem.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the problems, methods and figures."""
    from rl_agents.cli import listing

    listing.show(what, problem, as_json)


@app.command(epilog=_examples("play Maze-v0", "play CourseBlackjack-v0 q-learning"))
def play(
    problem: Problem,
    method: Annotated[str | None, Argument(help="An agent that learns from your moves.")] = None,
    env: EnvArguments = None,
    seed: Annotated[int | None, Option(min=0, help="Default: a new game every time.")] = None,
) -> None:
    """Drive a problem from the keyboard."""
    import rl_agents
    from rl_agents.cli.problems import make_env

    rl_agents.play(make_env(problem, env), method, seed=seed)


@app.command(
    epilog=_examples(
        "watch Cliff-v0 sarsa q-learning",
        "watch Maze-v0 value-iteration --paused",
        "watch homework.txt sarsa-lambda:lam=0.9 -e slip=0.2 --save lecture.gif",
    )
)
def watch(
    problem: Problem,
    methods: Annotated[list[str] | None, Argument(help=_METHOD_HELP, show_default=False)] = None,
    env: EnvArguments = None,
    episodes: Episodes = None,
    steps: Steps = None,
    seed: Seed = 0,
    speed: Annotated[str | None, Option(metavar="N|full", help="Steps a second.")] = None,
    paused: Annotated[bool, Option("--paused", help="Start paused.")] = False,
    overlays: Annotated[str | None, Option(help="The overlays to start with, between commas.")] = None,
    save: Annotated[
        Path | None, Option(help="Record a .gif, or a .png of the outcome, with no window.")
    ] = None,
    seconds: Annotated[float, Option(help="The length of a recorded GIF.")] = 12,
    overwrite: Overwrite = False,
) -> None:
    """Watch methods learn or plan, side by side."""
    import rl_agents
    from rl_agents.cli.problems import make_env, read_value

    rl_agents.watch(
        make_env(problem, env),
        *methods or (),
        seed=seed,
        episodes=episodes,
        steps=steps,
        speed=speed and read_value(speed),
        paused=paused,
        overlays=overlays,
        save=save,
        seconds=seconds,
        overwrite=overwrite,
    )


@app.command(
    epilog=_examples(
        "train Cliff-v0 q-learning:alpha=0.5 --save cliff.npz",
        "train Cliff-v0 --resume cliff.npz --episodes 2000 --save cliff.npz",
        "train FrozenLake-v1 expected-sarsa:gamma=0.99 --steps 1000000 --json",
    )
)
def train(
    problem: Problem,
    method: Annotated[str | None, Argument(help=_METHOD_HELP, show_default=False)] = None,
    env: EnvArguments = None,
    episodes: Episodes = None,
    steps: Steps = None,
    seed: Annotated[int | None, Option(min=0, help="Default: 0, or where a resumed run stopped.")] = None,
    save: Annotated[Path | None, Option(help="Write the agent here, after Ctrl-C too.")] = None,
    resume: Annotated[Path | None, Option(help="Go on with a saved agent, in place of a method.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train one agent and score it exactly. The default is 1000 episodes."""
    from rl_agents.cli import training
    from rl_agents.cli.problems import make_env

    if save:
        is_resumed = resume is not None and save.resolve() == resume.resolve()
        check_target(save, overwrite=overwrite or is_resumed)
    training.train_one(make_env(problem, env), method, episodes, steps, seed, save, resume, as_json)


@app.command(
    epilog=_examples(
        "solve homework.txt -e slip=0.2 --q --png key.png",
        "solve StudentMDP-v0 --gamma 0.9 --json",
        "solve SmallGridworld-v0 policy-evaluation --sweeps 3",
    )
)
def solve(
    problem: Problem,
    method: Annotated[str | None, Argument(help="A textbook planner. Default: the fastest method.")] = None,
    env: EnvArguments = None,
    gamma: Annotated[float | None, Option(min=0, max=1, help="Default: the problem's own.")] = None,
    sweeps: Annotated[int | None, Option(min=0, help="Stop the planner after this many sweeps.")] = None,
    q: Annotated[bool, Option("--q", help="Print the action values too.")] = False,
    decimals: Annotated[int, Option(min=0, max=12, help="Decimals in the tables.")] = 3,
    png: Annotated[Path | None, Option(help="Draw the values and the policy to this file.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Print the answer key: exact values and every optimal action."""
    from rl_agents.cli import solving
    from rl_agents.cli.problems import make_env

    if png:
        check_target(png, ".png", overwrite=overwrite)
    solving.answer(make_env(problem, env), method, gamma, sweeps, q, decimals, png, as_json)


@app.command(
    epilog=_examples(
        "compare Cliff-v0 sarsa q-learning --runs 100 --plot cliff.png",
        "compare Cliff-v0 sarsa expected-sarsa --sweep alpha=0.1,0.5,0.9 --csv runs.csv",
    )
)
def compare(
    problem: Problem,
    methods: Methods,
    env: EnvArguments = None,
    runs: Annotated[int, Option(min=1, help="Runs of each method.")] = 30,
    episodes: Episodes = None,
    steps: Steps = None,
    seed: Seed = 0,
    sweep: Annotated[
        list[str] | None, Option(metavar="NAME=A,B,...", help="A setting and the values to try. Repeatable.")
    ] = None,
    regret: Annotated[bool, Option("--regret", help="Score each run's last policy exactly.")] = False,
    workers: Annotated[int | None, Option(min=1, help="Default: all cores.")] = None,
    folder: Annotated[Path | None, Option(help="Keep finished runs here, and resume from them.")] = None,
    csv: Annotated[Path | None, Option(help="Write every episode to this file.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the curves, or one sweep, to this file.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Compare methods over many seeds. The default is 1000 episodes a run."""
    from rl_agents.cli import comparing
    from rl_agents.cli.problems import make_env

    if csv:
        check_target(csv, overwrite=overwrite)
    if plot:
        check_target(plot, ".png", ".pdf", ".svg", overwrite=overwrite)
    options = {
        "runs": runs,
        "seed": seed,
        "workers": workers,
        "folder": folder,
        "checkpoints": 1 if regret else None,
    }
    comparing.compare_many(
        make_env(problem, env), methods, episodes, steps, sweep, options, csv, plot, as_json
    )


@app.command(epilog=_examples("figure 2.2", "figure example-6.6 --runs 20", "figure all --out slides"))
def figure(
    names: Annotated[
        list[str], Argument(help="Names from `rl-course list figures`, or all.", show_default=False)
    ],
    out: Annotated[Path, Option(help="The folder for the PNGs.")] = Path("figures"),
    runs: Annotated[
        int | None, Option(help="Default: the book's count, wherever it fits in minutes.")
    ] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Recompute figures of the book, and check their key numbers."""
    from rl_agents.cli import figures

    figures.reproduce_all(names, out, runs, seed, overwrite, as_json)


def main(arguments: list[str] | None = None) -> None:
    """Run the command. A user's mistake ends with one message and exit code 2."""
    # Python's last collection would walk all of Numba and matplotlib, just before their memory goes anyway.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, a pipe's own encoding has no γ and no arrows.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="rl-course")
    except (ValueError, TypeError, ArithmeticError, OSError, MemoryError) as error:
        typer.echo(
            " ".join([f"Error: {error or type(error).__name__}", *getattr(error, "__notes__", ())]), err=True
        )
        sys.exit(2)
