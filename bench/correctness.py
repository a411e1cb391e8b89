"""Whether a scanned library says what the files say."""

import random
from collections.abc import Iterator
from pathlib import Path

from inputs import Inputs, png_chunks
from product import digest
from table import Row, fault_row

COMMAND_SAMPLE = 50


def measure(inputs: Inputs) -> Iterator[Row]:
    truth = inputs.small.truth
    with inputs.new_library() as library:
        library.run("scan", "--quick", inputs.small.output)
        records = library.records()
        found = {Path(record["path"]): record for record in records}
        misplaced = len(found.keys() ^ truth.keys()) + len(records) - len(found)
        yield fault_row("Files missing, unexpected or listed twice", misplaced, len(truth))

        right = [(found[file], expected) for file, expected in truth.items() if file in found]
        positives = sum(record["positive"]["text"] == expected.positive for record, expected in right)
        seeds = sum(record["seed"] == expected.seed for record, expected in right)
        yield fault_row("Wrong positives", len(truth) - positives, len(truth))
        yield fault_row("Wrong seeds", len(truth) - seeds, len(truth))

        stored = library.documents(records)
        differs = [stored.get((file, kind)) != digest(text) for file in truth for kind, text in embedded(file).items()]
        yield fault_row("Workflows and graphs that differ, over HTTP", sum(differs), len(differs))

        differs = [
            library.run("workflow", file, *(["--graph"] if kind == "graph" else [])) != text
            for file in random.Random(inputs.seed).sample(list(truth), COMMAND_SAMPLE)
            for kind, text in embedded(file).items()
        ]
        yield fault_row("Workflows and graphs that differ, from `workflow`", sum(differs), len(differs))


def embedded(file: Path) -> dict[str, bytes]:
    texts = dict(chunk.split(b"\0", 1) for chunk in png_chunks(file, b"tEXt"))
    return {"workflow": texts[b"workflow"], "graph": texts[b"prompt"]}
