"""The speed of the first scan and of a rescan, and the size of the database that they leave."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from inputs import Folder, Inputs
from product import Library
from table import Row, Target, Verdict, fault_row, size_row, speed_row

FIRST_SCAN = Target(floor=6, goal=10)
RESCAN = Target(floor=30)
DATABASE_SIZE = Target(floor=1 / 3, goal=1 / 5, at_most=True)
WIDE_FOLDER = Target(floor=2 / 3, goal=0.9)
WIDE, NARROW = 150_000, 500


def measure_speed(inputs: Inputs) -> Iterator[Row]:
    folder = inputs.small
    folder.warm_cache()
    baselines, scans, rescans = [], [], []
    for _ in range(inputs.runs):
        baselines.append(inputs.baseline("index", folder.output)["seconds"])
        with inputs.new_library() as library:
            scans.append(library.seconds("scan", "--quick", folder.output))
            library.require_images(len(folder.truth))
            rescans.append(library.seconds("scan", "--quick", folder.output))
    yield speed_row(f"First scan of {len(folder.truth):,} files", median(scans), median(baselines), FIRST_SCAN)
    yield speed_row("Rescan, nothing changed", median(rescans), median(baselines), RESCAN)

    name = "Files opened by that rescan"
    if not shutil.which("strace"):
        yield Row(name, "needs strace", floor="0", verdict=Verdict.SKIPPED)
        return
    with inputs.new_library() as library:
        if count_opens(library, folder) < len(folder.truth):
            raise RuntimeError("strace missed opens of the first scan, so it can prove nothing about the rescan")
        yield fault_row(name, count_opens(library, folder), len(folder.truth))


def measure_width(inputs: Inputs) -> Iterator[Row]:
    """Scans the same files in one folder and in many small ones."""
    pictures = list(inputs.small.truth)
    inputs.small.warm_cache()
    medians = []
    for width in (WIDE, NARROW):
        scans, rescans = [], []
        with tempfile.TemporaryDirectory(dir=inputs.work) as scratch:
            for number in range(WIDE):
                file = Path(scratch) / str(number // width) / f"{number}.png"
                file.parent.mkdir(exist_ok=True)
                file.hardlink_to(pictures[number % len(pictures)])
            for _ in range(inputs.runs):
                with inputs.new_library() as library:
                    scans.append(library.seconds("scan", "--quick", scratch))
                    library.require_images(WIDE)
                    rescans.append(library.seconds("scan", "--quick", scratch))
        medians.append((median(scans), median(rescans)))
    for name, wide, narrow in zip(("First scan", "Rescan"), *medians, strict=True):
        title = f"{name} of {WIDE:,} files in one folder, against folders of {NARROW}"
        yield speed_row(title, wide, narrow, WIDE_FOLDER)


def count_opens(library: Library, folder: Folder) -> int:
    """How many times a quick scan opens a picture."""
    trace = library.folder.with_name("trace")
    scan = library.command("scan", "--quick", folder.output)
    subprocess.check_output(["strace", "--follow-forks", "--seccomp-bpf", "--trace=/^open", "--output", trace, *scan])
    return trace.read_bytes().count(b'.png"')


def measure_size(inputs: Inputs) -> Iterator[Row]:
    folder = inputs.small
    baseline = int(inputs.baseline("index", folder.output)["bytes"])
    with inputs.new_library() as library:
        for name, options in (("the first pass", ["--quick"]), ("both passes", [])):
            library.run("scan", *options, folder.output)
            size = library.database_size()
            library.require_images(len(folder.truth))
            yield size_row(f"Database after {name}", size, baseline, DATABASE_SIZE)
