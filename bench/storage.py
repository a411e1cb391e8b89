"""Backup, restore, move, check and the duplicate search in a large library, and how long edits wait meanwhile."""

import itertools
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from inputs import Inputs
from memory import PEAK_MEMORY, peak_until_exit
from product import PATIENCE_SECONDS, Library, Record, Server
from table import Row, duration, megabytes

COPIES = 10_000


def measure(inputs: Inputs) -> Iterator[Row]:
    folder = inputs.large
    count = len(folder.truth)
    with inputs.new_library() as library:
        library.run("scan", folder.output)
        yield Row(f"Database of {count:,} images", megabytes(library.database_size()))
        yield from time_commands(library, count, inputs.runs)
        yield from time_edits(library, inputs.runs)
        library.require_images(count)
        yield from time_duplicates(library, list(folder.truth)[:COPIES], count, inputs.runs)


def time_duplicates(library: Library, originals: list[Path], count: int, runs: int) -> Iterator[Row]:
    copies = library.folder.parent / "copies"
    copies.mkdir()
    for number, original in enumerate(originals):
        shutil.copyfile(original, copies / f"{number}.png")
    library.run("scan", copies)
    yield Row(
        f"`duplicates` with {COPIES:,} copies", duration(median(library.seconds("duplicates") for _ in range(runs)))
    )
    started = time.perf_counter()
    with library.spawn("duplicates", "--remove", "--keep=oldest", "--yes") as process:
        peak = peak_until_exit(process)
    yield Row("Removing them, with the backup", duration(time.perf_counter() - started))
    yield Row("Its peak memory", megabytes(peak), "", "", *PEAK_MEMORY.judge(peak, megabytes))
    library.require_images(count)


def time_commands(library: Library, count: int, runs: int) -> Iterator[Row]:
    scratch = library.folder.parent
    seconds: dict[str, list[float]] = defaultdict(list)
    peaks: dict[str, int] = defaultdict(int)
    for run in range(runs):
        backup = scratch / f"backup-{run}.db"
        commands: list[tuple[str | Path, ...]] = [
            ("check",),
            ("duplicates",),
            ("backup", backup),
            ("restore", backup, "--yes"),
            ("move", scratch / f"moved-{run}"),
        ]
        for command in commands:
            name, started = str(command[0]), time.perf_counter()
            with library.spawn(*command) as process:
                peaks[name] = max(peaks[name], peak_until_exit(process))
            seconds[name].append(time.perf_counter() - started)
            remove_backups(library)
        backup.unlink()
        library.require_images(count)
    for name, samples in seconds.items():
        yield Row(f"`{name}` on {count:,} images", duration(median(samples)))
        yield Row("Its peak memory", megabytes(peaks[name]), "", "", *PEAK_MEMORY.judge(peaks[name], megabytes))


def remove_backups(library: Library) -> None:
    """A move takes them along, so each run would have more to copy than the last."""
    for backups in library.folder.parent.glob("*/backups"):
        shutil.rmtree(backups)


def time_edits(library: Library, runs: int) -> Iterator[Row]:
    waits: dict[str, list[float]] = defaultdict(list)
    with library.serve() as server:
        images = [image["id"] for image in server.get("images?limit=97")[1]["items"]]
        # The two cycles have no common factor, so each request changes a rating.
        edits = zip(itertools.cycle(images), itertools.cycle(range(1, 6)))
        for run in range(runs):
            jobs: list[tuple[str, str, Record | None]] = [
                ("a backup", "backups", None),
                ("a check", "system/health", None),
                ("a move", "move", {"folder": str(library.folder.parent / f"served-{run}")}),
            ]
            for name, route, body in jobs:
                for _ in server.busy_moments():
                    pass
                remove_backups(library)
                waits[name] += rate_during(server, server.send("POST", route, body)[1]["id"], edits)
    for name, samples in waits.items():
        yield Row(f"Rating during {name}, median of {len(samples):,} requests", duration(median(samples)))
        yield Row("Its longest wait", duration(max(samples)))


def rate_during(server: Server, job: int, edits: Iterator[tuple[int, int]]) -> Iterator[float]:
    """The wait for each rating. It includes asking after the job, since a pause may fall on either request."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        image, rating = next(edits)
        rated, _ = server.send("PUT", f"images/{image}/rating", {"rating": rating})
        asked, report = server.get(f"jobs/{job}")
        yield rated + asked
        summary = report["summary"]
        if summary["state"] == "finished":
            return
        if summary["state"] not in ("queued", "running"):
            raise RuntimeError(f"job {job} ended with: {summary['status_line']}")
    raise TimeoutError(f"job {job} does not end")
