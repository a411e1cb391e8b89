"""Importing a Python Prompt Manager library with inline workflows, with its files present and with them gone."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from inputs import Folder, Inputs, png_chunks
from memory import PEAK_MEMORY, peak_until_exit
from product import digest
from table import Row, Verdict, duration, megabytes

Digests = dict[tuple[Path, str], bytes]

SCHEMA = """
CREATE TABLE prompts (id INTEGER PRIMARY KEY, text TEXT, created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE generated_images (id INTEGER PRIMARY KEY, prompt_id INTEGER, image_path TEXT, file_size INTEGER,
    generation_time TIMESTAMP DEFAULT CURRENT_TIMESTAMP, workflow_data TEXT, prompt_metadata TEXT);
"""
KEYWORDS = {"workflow": b"workflow", "graph": b"prompt"}


def measure(inputs: Inputs) -> Iterator[Row]:
    folder = inputs.small
    for case, query in (("present", ""), ("gone", "is:missing")):
        with inputs.new_library() as library:
            old = library.folder.resolve().with_name("prompts.db")
            expected = build(old, folder, folder.output if case == "present" else old.with_name("output"))
            started = time.perf_counter()
            with library.spawn("import", old) as process:
                peak = peak_until_exit(process)
            seconds = time.perf_counter() - started
            sizes = megabytes(library.database_size()), megabytes(old.stat().st_size)
            records = [json.loads(line) for line in library.run("--json", "search", query, "--all").splitlines()]
            stored = library.documents(records)

        same = sum(stored.get(key) == value for key, value in expected.items())
        verdict = Verdict.NONE if same == len(expected) > 0 else Verdict.MISSED
        yield Row(f"Import of {len(folder.truth):,} images with inline workflows, files {case}", duration(seconds))
        yield Row("Its peak memory", megabytes(peak), "", "", *PEAK_MEMORY.judge(peak, megabytes))
        yield Row("The database, beside the old one", *sizes)
        yield Row("Documents whose hash is unchanged", f"{same:,} of {len(expected):,}", verdict=verdict)


def build(database: Path, folder: Folder, output: Path) -> Digests:
    """Writes an old library of `folder` as if that were at `output`, and gives the digest of each document."""
    digests: Digests = {}
    prompts: dict[str, int] = {}
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executescript(SCHEMA)
        for file, truth in folder.truth.items():
            path = output / file.relative_to(folder.output)
            chunks = {name: text for name, _, text in (chunk.partition(b"\0") for chunk in png_chunks(file, b"tEXt"))}
            documents = {kind: chunks[keyword] for kind, keyword in KEYWORDS.items() if keyword in chunks}
            digests.update({(path, kind): digest(text) for kind, text in documents.items()})
            prompt = prompts.setdefault(truth.positive, len(prompts) + 1)
            connection.execute(
                "INSERT INTO generated_images (prompt_id, image_path, file_size, workflow_data, prompt_metadata)"
                " VALUES (?, ?, ?, CAST(? AS TEXT), CAST(? AS TEXT))",
                (prompt, str(path), file.stat().st_size, *map(documents.get, KEYWORDS)),
            )
        connection.executemany("INSERT INTO prompts (text, id) VALUES (?, ?)", prompts.items())
    return digests
