"""Time rl-course beside its peers and print a Markdown table. See docs/speed.md for what to install."""

import argparse
import importlib
import pkgutil

import benchmarks
from benchmarks.timing import Row


def figure(value: float, unit: str) -> str:
    for scale, suffix in ((1e9, " G"), (1e6, " M"), (1e3, " k")):
        if value >= scale and unit.endswith("/s"):
            return f"{value / scale:.3g}{suffix} {unit}"
    return f"{value:,.0f} {unit}" if value >= 1000 else f"{value:.3g} {unit}"


def line(row: Row) -> str:
    peer = "" if row.peer is None else f"{row.peer_name}: {figure(row.peer, row.unit)}"
    ratio = "" if row.ratio is None else f"{row.ratio:.2f}×" if row.ratio < 10 else f"{row.ratio:.1f}×"
    target = "" if row.target is None else f"{row.target:.3g}×" if ratio else figure(row.target, row.unit)
    cells = (row.work, figure(row.ours, row.unit), peer, ratio, target + ("" if row.met else " **missed**"))
    return f"| {' | '.join(cells)} |"


def main() -> None:
    modules = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    known = [name for name in modules if name != "timing" and not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(known)}; default: all")
    sections = parser.parse_args().sections or known
    if unknown := set(sections) - set(known):
        parser.error(f"there is no section {min(unknown)!r}")
    for section in sections:
        print(f"\n### {section.capitalize()}\n")
        print("| Work | rl-course | Peer | Ratio | Goal |\n|---|---|---|---|---|")
        for row in importlib.import_module(f"benchmarks.{section}").measure():
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
