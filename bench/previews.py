"""The speed, size and fidelity of previews, beside those of libvips."""

import runpy
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from PIL import Image

from inputs import Inputs, png_chunks
from product import Library, digest
from ssim import ssim
from table import Row, Target, size_row, speed_row

SPEED = Target(floor=2, goal=3)
SIZE = Target(floor=1.3, at_most=True)
SSIM_DIFFERENCE = Target(floor=-0.005)
LONG_EDGE = 512
COLOR_MODES = {"luma": "L", "RGB": "RGB"}


def measure(inputs: Inputs) -> Iterator[Row]:
    folder = inputs.pictures
    folder.warm_cache()
    baselines, seconds = [], []
    for run in range(1, inputs.runs + 1):
        baselines.append(inputs.baseline("vips", folder.output))
        with inputs.new_library() as library:
            library.run("scan", "--quick", folder.output)
            if library.previews():
                raise RuntimeError("the first pass made previews, which would go untimed")
            seconds.append(library.seconds("previews"))
            previews = previews_by_original(library, list(folder.truth))
            if run == inputs.runs:
                baseline = median(figures["seconds"] for figures in baselines)
                yield speed_row(f"{len(previews)} previews, with hashes", median(seconds), baseline, SPEED)
                size = sum(preview.stat().st_size for preview in previews.values())
                yield size_row("Size of the previews", size, int(baselines[-1]["bytes"]), SIZE)
                yield from fidelity(inputs, previews, scratch=library.folder.with_name("vips.webp"))


def previews_by_original(library: Library, originals: list[Path]) -> dict[Path, Path]:
    made = library.previews()
    hashes = {original: digest(original.read_bytes()).hex() for original in originals}
    if missing := [original for original in originals if hashes[original] not in made]:
        raise RuntimeError(f"{len(missing)} files have no preview, such as {missing[0]}")
    return {original: made[hashes[original]] for original in originals}


def fidelity(inputs: Inputs, previews: dict[Path, Path], scratch: Path) -> Iterator[Row]:
    # The baseline deletes what it makes, so its function is called again here.
    vips_preview = runpy.run_path(str(inputs.tools / "baseline.py"))["vips_preview"]
    # The folder repeats its pictures, and the same preview of the same pixels needs scoring only once.
    known: dict[tuple[bytes, bytes], tuple[dict[str, float], dict[str, float]]] = {}
    scores = []
    for original, preview in previews.items():
        key = (digest(b"".join(png_chunks(original, b"IDAT"))), digest(preview.read_bytes()))
        if key not in known:
            vips_preview(original, scratch)
            known[key] = (score(preview, original), score(scratch, original))
        scores.append(known[key])

    for name in COLOR_MODES:
        ours, theirs = (mean(score[name] for score in side) for side in zip(*scores, strict=True))
        judgement = SSIM_DIFFERENCE.judge(ours - theirs, str)
        yield Row(f"Mean SSIM, {name}", f"{ours:.4f}", f"{theirs:.4f}", f"{ours - theirs:+.4f}", *judgement)


def score(preview_file: Path, original_file: Path) -> dict[str, float]:
    """A preview's SSIM against a Lanczos reduction of the original, in each colour mode."""
    with Image.open(preview_file) as preview, Image.open(original_file) as original:
        scale = LONG_EDGE / max(original.size)
        if any(abs(side - full * scale) > 1 for side, full in zip(preview.size, original.size, strict=True)):
            raise RuntimeError(f"{original_file} is {original.size}, but its preview is {preview.size}")
        reference = original.convert("RGB").resize(preview.size, Image.Resampling.LANCZOS)
        return {name: ssim(preview.convert(mode), reference.convert(mode)) for name, mode in COLOR_MODES.items()}
