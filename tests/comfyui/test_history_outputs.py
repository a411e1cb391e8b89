"""How a run's outputs are tied to images."""

import os
from collections.abc import Callable

from PIL import Image

from graphs import node, text_to_image
from harness import Host, Promptarium, eventually
from studio import Studio, entry

FIRST = "ComfyUI_00001_.png"


def runs_of_image(studio: Studio, path: str) -> list[int]:
    return sorted(run["id"] for run in studio.image(path)["runs"])


def test_a_batch_in_a_subfolder_is_tied_and_its_previews_are_transient(studio: Studio) -> None:
    graph = text_to_image("a fox", batch=2, prefix="狐/é 1/fox") | {"view": node("PreviewImage", images=["decode", 0])}

    run = studio.run(graph)

    saved = ["狐/é 1/fox_00001_.png", "狐/é 1/fox_00002_.png"]
    assert studio.outputs(run)[:2] == [(path, "present") for path in saved]
    assert [state for _, state in studio.outputs(run)[2:]] == ["transient", "transient"]
    assert studio.paths(f"run:{run['run']['id']}") == saved


def test_a_moved_file_keeps_its_run(studio: Studio) -> None:
    run = studio.run(text_to_image("a fox"))["run"]

    (studio.host.output / "best").mkdir()
    (studio.host.output / FIRST).rename(studio.host.output / "best/fox.png")

    eventually(lambda: studio.paths(f"run:{run['id']}") == ["best/fox.png"])
    assert runs_of_image(studio, "best/fox.png") == [run["id"]]


def test_a_reused_name_does_not_pass_to_the_earlier_run(studio: Studio) -> None:
    studio.run(text_to_image("a hare", prefix="kept"))
    fox = studio.run(text_to_image("a fox"))
    (studio.host.output / FIRST).unlink()
    eventually(lambda: studio.outputs(fox) == [(FIRST, "gone")])

    owl = studio.run(text_to_image("an owl"))

    assert studio.outputs(owl) == [(FIRST, "present")]
    assert studio.outputs(fox) == [(FIRST, "gone")]
    assert runs_of_image(studio, FIRST) == [owl["run"]["id"]]


def test_a_name_reused_while_the_server_was_down_goes_to_the_later_run_alone(studio: Studio) -> None:
    studio.server.stop()
    fox = studio.host.run(text_to_image("a fox"))["prompt"][1]
    (studio.host.output / FIRST).unlink()
    owl = studio.host.run(text_to_image("an owl"))["prompt"][1]

    studio.server.start()

    assert studio.outputs(studio.recorded(owl)) == [(FIRST, "present")]
    assert studio.outputs(studio.recorded(fox)) == [(FIRST, "untied")]


def test_a_cached_run_lists_the_earlier_picture_and_counts_as_a_use(studio: Studio) -> None:
    first = studio.run(text_to_image("a fox"))

    again = studio.run(text_to_image("a fox"))

    assert (first["run"]["cached"], again["run"]["cached"]) == (False, True)
    assert studio.outputs(again) == [(FIRST, "present")]
    assert runs_of_image(studio, FIRST) == [first["run"]["id"], again["run"]["id"]]
    assert (studio.prompts()["a fox"]["uses"], studio.prompts()["a fox"]["images"]) == (2, 1)


def test_a_cached_run_keeps_the_earlier_tie_when_another_file_has_the_name(studio: Studio) -> None:
    studio.run(text_to_image("a fox"))
    (studio.host.output / FIRST).rename(studio.host.output / "moved.png")
    Image.new("RGB", (8, 8)).save(studio.host.output / FIRST)

    again = studio.run(text_to_image("a fox"))["run"]

    eventually(lambda: studio.paths(f"run:{again['id']}") == ["moved.png"])
    assert runs_of_image(studio, FIRST) == []


def test_only_a_file_in_the_folder_and_written_during_the_run_is_tied(studio: Studio) -> None:
    studio.run(text_to_image("a fox"))
    outside, old = studio.host.root / "input/private.png", studio.host.output / "old.png"
    for path in (outside, old):
        Image.new("RGB", (8, 8)).save(path)
    os.utime(old, (0, 1_700_000_000))
    reported = (
        {"filename": "private.png", "subfolder": "../input", "type": "output"},
        {"filename": "../input/private.png", "subfolder": "", "type": "output"},
        {"filename": "private.png", "subfolder": str(outside.parent), "type": "output"},
        {"filename": "old.png", "subfolder": "", "type": "output"},
    )

    run = studio.plant(entry("start", "success", files=reported))

    assert run["run"]["outputs_state"] == "partial"
    assert studio.outputs(run) == [("old.png", "untied")]
    assert studio.paths("name:private") == []


def test_a_host_whose_folder_is_unknown_has_runs_with_untied_outputs(host: Host, promptarium: Promptarium) -> None:
    promptarium.post("/hosts", {"url": host.url})
    studio = Studio(host, promptarium)

    assert studio.outputs(studio.run(text_to_image("a fox"))) == [(FIRST, "untied")]


def test_serve_finds_a_hosts_output_folder_among_its_sources(host: Host, new_promptarium: Callable) -> None:
    host.output.mkdir()
    studio = Studio(host, new_promptarium(host.output, "--comfyui", host.url).start())

    assert studio.outputs(studio.run(text_to_image("a fox"))) == [(FIRST, "present")]


def test_a_run_gives_its_prompts_to_files_without_metadata(new_host: Callable, promptarium: Promptarium) -> None:
    studio = Studio.following(new_host("--disable-metadata").start(), promptarium)

    fox = studio.run(text_to_image("a red fox", "blurry", seed=7))
    studio.run(text_to_image("an owl"))

    with Image.open(studio.host.output / FIRST) as file:
        assert file.text == {}
    image = studio.image(FIRST)
    assert (image["positive"]["text"], image["positive"]["source"]) == ("a red fox", "run")
    assert (image["negative"]["text"], image["seed"], image["model"]) == ("blurry", "7", "base.safetensors")
    assert studio.paths("fox neg:blurry seed:7") == [FIRST]

    (studio.host.output / FIRST).rename(studio.host.output / "moved.png")
    eventually(lambda: studio.paths("fox") == ["moved.png"])

    promptarium.call("DELETE", f"/runs/{fox['run']['id']}")
    assert studio.paths("fox") == []
