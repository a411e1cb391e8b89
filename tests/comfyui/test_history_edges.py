"""What history keeps of a run that is too large to read, and of the labels on a negative."""

from collections.abc import Callable

from graphs import manager, text_to_image
from studio import Studio, entry


def test_an_entry_that_is_too_large_is_one_run_without_details(studio: Studio) -> None:
    huge = entry("start", "success")
    huge["prompt"][3] = {"padding": "x" * (33 << 20)}

    run = studio.plant(huge)["run"]
    later = studio.run(text_to_image("an owl"))["run"]

    assert (run["outcome"], run["reason"]) == ("unknown", "evidence_limit")
    assert sorted(studio.jobs()) == sorted([run["job_id"], later["job_id"]])


def test_the_labels_on_a_negative_reach_its_prompt(new_host: Callable) -> None:
    studio = Studio.through_pack(new_host())

    studio.run(text_to_image(manager("a fox"), manager("blurry", tags="cleanup", category="negatives")))

    prompt = studio.prompts()["blurry"]
    assert (prompt["tags"], prompt["category"]) == (["cleanup"], "negatives")
