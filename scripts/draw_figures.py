"""Recompute the gallery in docs/images/figures, as small palette PNGs."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

from rl_agents.figures import save_figures

GALLERY = Path(__file__).parents[1] / "docs" / "images" / "figures"

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for saved in save_figures("all", folder):
            with Image.open(saved.path) as large:
                small = ImageOps.contain(large.convert("RGB"), (1000, 10_000), Image.Resampling.LANCZOS)
            palette = small.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            palette.save(GALLERY / saved.path.name, optimize=True)
            print(saved.name, "agrees" if saved.agrees else "DISAGREES")
