"""Whether killed scans, once finished, leave the same library as an undisturbed one."""

import json
import random
import signal
import subprocess
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from pathlib import Path

from inputs import Inputs
from product import Library, digest
from table import Row, fault_row


def measure(inputs: Inputs) -> Iterator[Row]:
    folder, moments = inputs.small, random.Random(inputs.seed)
    folder.warm_cache()
    with inputs.new_library() as library:
        first_pass = library.seconds("scan", "--quick", folder.output)
    with inputs.new_library() as library:
        both_passes = library.seconds("scan", folder.output)
        library.require_images(len(folder.truth))
        expected = contents(library)

    kills, faults = 0, Counter[str]()
    for _ in range(inputs.runs):
        with inputs.new_library() as library:
            # The first pass is short, so moments drawn from the whole scan would seldom fall in it.
            for window in (first_pass, first_pass, both_passes, both_passes / 2):
                kills += killed_after(library, folder.output, moments.uniform(0, window))
            library.run("scan", folder.output)
            for part, found in contents(library).items():
                faults[part] += (found - expected[part]).total() + (expected[part] - found).total()

    if not kills:
        raise RuntimeError("every scan ended before it could be killed")
    yield Row(f"Scans killed while running, in {inputs.runs} libraries", str(kills))
    for part, items in expected.items():
        yield fault_row(f"{part} that differ after a rescan", faults[part], items.total() * inputs.runs)


def killed_after(library: Library, folder: Path, seconds: float) -> bool:
    """Kills a scan, unless it has ended by then."""
    with library.spawn("scan", folder) as scan, suppress(subprocess.TimeoutExpired):
        scan.wait(seconds)
    if scan.returncode not in (0, -signal.SIGKILL):
        raise subprocess.CalledProcessError(scan.returncode, scan.args)
    return scan.returncode != 0


def contents(library: Library) -> dict[str, Counter[Hashable]]:
    """All that a library holds, less the ids, which depend on the order of arrival."""
    # Read before the server starts for the documents, since it would repair what the rescan had left undone.
    records = library.records()
    previews = [(name, digest(file.read_bytes())) for name, file in library.previews().items()]
    return {
        "Records": Counter(json.dumps(record | {"id": None}, sort_keys=True) for record in records),
        "Previews": Counter(previews),
        "Documents": Counter(library.documents(records).items()),
    }
