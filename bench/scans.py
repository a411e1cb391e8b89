"""The speed of the first scan and of a rescan, and the size of the database that they leave."""

import shutil
import subprocess
from collections.abc import Iterator
from statistics import median

from inputs import Folder, Inputs
from product import Library
from table import Row, Target, Verdict, fault_row, size_row, speed_row

FIRST_SCAN = Target(floor=6, goal=10)
RESCAN = Target(floor=30)
DATABASE_SIZE = Target(floor=1 / 3, goal=1 / 5, at_most=True)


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
