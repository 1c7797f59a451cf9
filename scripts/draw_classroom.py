"""Record the classroom's pictures in docs/images: the README's animation and the manual's stills."""

from pathlib import Path

from rl_agents import watch

FOLDER = Path(__file__).parents[1] / "docs" / "images"
LESSONS = {
    "classroom.gif": (("Cliff-v0", "sarsa", "q-learning"), {"seconds": 12, "size": (1024, 576)}),
    "classroom-planning.png": (("Gridworld-v0", "value-iteration"), {"steps": 100, "overlays": "q,policy"}),
    "classroom-blackjack.png": (("CourseBlackjack-v0", "mc-es"), {"episodes": 2_000_000}),
}


def main() -> None:
    for name, (lesson, options) in LESSONS.items():
        watch(*lesson, save=FOLDER / name, overwrite=True, **options)


if __name__ == "__main__":
    main()
