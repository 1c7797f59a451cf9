"""`rl-course figure`."""

import sys
from pathlib import Path

from rl_agents.cli.output import print_json, print_table
from rl_agents.figures import KeyNumber, save_figures


def reproduce_all(
    names: list[str], folder: Path, runs: int | None, seed: int, overwrite: bool, as_json: bool
) -> None:
    """Write the figures and print their numbers. The exit code is 1 if a number disagrees."""
    results = []
    for result in save_figures(names, folder, runs=runs, seed=seed, overwrite=overwrite):
        results.append(result)
        if not as_json:
            print(f"{result.title}\nWrote {result.path}" + (f" ({result.note})\n" if result.note else "\n"))
            print_table(["Number", "Measured", "Expected", "Agrees"], map(_row, result.numbers), "<>><")
    if as_json:
        print_json(
            [
                result._asdict()
                | {"numbers": [each._asdict() | {"agrees": each.agrees} for each in result.numbers]}
                for result in results
            ]
        )
    if disagreeing := [result.name for result in results if not result.agrees]:
        sys.exit(f"Some numbers disagree, in {', '.join(disagreeing)}.")


def _row(number: KeyNumber) -> list[str]:
    return [number.label, f"{number.measured:.7g}", number.wanted, "yes" if number.agrees else "NO"]
