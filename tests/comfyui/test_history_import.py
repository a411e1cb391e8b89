"""History is never made up from another library's counters."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from harness import BINARY, Promptarium


def test_a_library_with_use_counts_and_no_history_brings_no_runs(promptarium: Promptarium, tmp_path: Path) -> None:
    with closing(sqlite3.connect(tmp_path / "prompts.db")) as old:
        old.executescript("""
            CREATE TABLE prompts (id INTEGER PRIMARY KEY, text TEXT, created_at, last_used_at, run_count INTEGER);
            INSERT INTO prompts VALUES (1, 'a fox', '2025-06-01 10:00:00', '2025-07-01 10:00:00', 12);
        """)

    subprocess.run([BINARY, "--library", promptarium.library, "import", tmp_path / "prompts.db"], check=True)

    assert [prompt["text"] for prompt in promptarium.get("/prompts")["items"]] == ["a fox"]
    assert promptarium.get("/runs")["total"] == 0
