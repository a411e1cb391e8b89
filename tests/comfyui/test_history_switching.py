"""Following a host through a restore or a move of the library."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from graphs import before_saving, text_to_image
from harness import BINARY, Host, Promptarium, eventually
from packed import Packed
from studio import Studio


def command(library: Path, *arguments: str | Path) -> None:
    subprocess.run([BINARY, "--library", library, *arguments], check=True)


@pytest.mark.parametrize("switch", ["restore", "move"])
def test_a_job_that_runs_through_a_switch_is_recorded_once(
    host: Host, promptarium: Promptarium, tmp_path: Path, switch: str
) -> None:
    studio = Studio.following(host, promptarium)
    first = studio.run(text_to_image("a fox"))["run"]["job_id"]
    eventually(lambda: all(job["finished_at"] for job in promptarium.get("/jobs")["items"]))
    command(promptarium.library, "backup", tmp_path / "backup.db")
    slow = host.submit(before_saving(text_to_image("an owl"), "Gate", name="slow"))
    eventually(lambda: studio.runs_of(slow))

    command(promptarium.library, switch, tmp_path / ("backup.db" if switch == "restore" else "new"), "--yes")
    host.open_gate("slow")
    later = studio.run(text_to_image("a hare"))["run"]["job_id"]

    assert studio.jobs() == [first, slow, later]
    assert {text: prompt["uses"] for text, prompt in studio.prompts().items()} == {"a fox": 1, "an owl": 1, "a hare": 1}


def test_the_pack_follows_a_move_at_once_and_after_a_restart(new_packed: Callable[..., Packed], tmp_path: Path) -> None:
    packed = new_packed().start()
    packed.api.post("/prompts", {"text": "a fox"})

    command(packed.host.root, "move", tmp_path / "new")
    packed.api.post("/prompts", {"text": "an owl"})
    assert len(packed.servers()) == 1

    packed.kill_server()
    eventually(lambda: len(packed.servers()) == 2)
    packed.wait("running")
    assert {prompt["text"] for prompt in packed.api.get("/prompts")["items"]} == {"a fox", "an owl"}
    assert not (packed.library / "library.db").exists()
