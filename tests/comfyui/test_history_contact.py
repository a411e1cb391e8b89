"""What is remembered when the server or a host goes away, and of several hosts."""

from collections.abc import Callable

import pytest

from graphs import before_saving, text_to_image
from harness import Host, Promptarium, eventually
from studio import Studio


def test_runs_from_before_the_host_was_followed_are_read(host: Host, promptarium: Promptarium) -> None:
    jobs = [host.submit(text_to_image("a fox", seed=seed)) for seed in range(3)]
    host.wait_until_idle()

    studio = Studio.following(host, promptarium)

    assert studio.outputs(studio.recorded(jobs[-1])) == [("ComfyUI_00003_.png", "present")]
    assert studio.jobs() == jobs


def test_the_server_catches_up_after_being_down_and_shows_no_gap(studio: Studio) -> None:
    first = studio.run(text_to_image("a fox"))["run"]["job_id"]
    studio.server.stop()
    missed = [studio.host.submit(text_to_image("an owl", seed=seed)) for seed in range(70)]
    studio.host.wait_until_idle()

    studio.server.start()
    studio.catch_up()

    # Jobs that start in the same millisecond must still keep their order.
    assert studio.jobs() == [first, *missed]
    assert all(len(run["images"]) == 1 for run in studio.runs())
    assert studio.prompts()["an owl"]["uses"] == 70
    assert studio.gaps() == []


def test_a_server_killed_while_it_records_loses_no_run_and_counts_none_twice(studio: Studio) -> None:
    jobs = []
    for burst in range(3):
        jobs += [studio.host.submit(text_to_image("a fox", seed=20 * burst + seed)) for seed in range(20)]
        studio.recorded(jobs[-20])
        studio.server.stop()
        studio.server.start()

    studio.catch_up()

    assert studio.jobs() == jobs
    assert [len(run["images"]) for run in studio.runs()] == [1] * 60
    assert (studio.prompts()["a fox"]["uses"], studio.gaps()) == (60, [])


def test_a_job_that_outlasts_a_restart_of_the_server_is_one_run(studio: Studio) -> None:
    job = studio.host.submit(before_saving(text_to_image("a fox"), "Gate", name="slow"))
    [running] = eventually(studio.runs)
    studio.server.stop()
    studio.host.open_gate("slow")
    studio.host.wait_until_idle()

    studio.server.start()

    assert studio.recorded(job)["run"]["id"] == running["id"]
    assert studio.jobs() == [job]


@pytest.mark.parametrize("loss", ["cleared", "restarted", "overflowed"])
def test_history_lost_while_the_server_was_down_shows_as_a_gap(
    new_host: Callable[..., Host], promptarium: Promptarium, loss: str
) -> None:
    studio = Studio.following(new_host("--history-size", "1" if loss == "overflowed" else "100").start(), promptarium)
    before = studio.run(text_to_image("a fox"))["run"]
    studio.catch_up()
    studio.server.stop()
    lost = studio.host.run(text_to_image("a hare"))
    if loss == "cleared":
        studio.host.post("/history", {"clear": True})
    elif loss == "restarted":
        studio.host.stop()
        studio.host.start()
    job = studio.host.submit(text_to_image("an owl"))
    studio.host.wait_until_idle()

    studio.server.start()

    after = studio.recorded(job)["run"]
    [gap] = eventually(lambda: [gap for gap in studio.gaps() if gap["ended_at"]])
    assert gap["before"] == before["id"]
    assert gap["began_at"] <= lost["status"]["messages"][0][1]["timestamp"] <= gap["ended_at"]
    assert studio.jobs() == [before["job_id"], after["job_id"]]
    # The lost job's picture is found all the same, but no run is made up for it.
    assert studio.image("ComfyUI_00002_.png")["runs"] == []


def test_clearing_a_followed_hosts_history_loses_nothing(studio: Studio) -> None:
    before = studio.run(text_to_image("a fox"))["run"]

    studio.host.post("/history", {"clear": True})
    after = studio.run(text_to_image("an owl"))["run"]

    assert studio.jobs() == [before["job_id"], after["job_id"]]
    assert studio.gaps() == []


def test_a_host_killed_mid_run_leaves_an_unfinished_run_and_a_gap(studio: Studio) -> None:
    killed = studio.host.submit(before_saving(text_to_image("a fox"), "Gate", name="never"))
    eventually(studio.runs)

    studio.host.stop()
    studio.wait_for_state("unreachable")
    [open_gap] = eventually(studio.gaps)
    assert open_gap["ended_at"] is None
    studio.host.start()
    after = studio.run(text_to_image("an owl"))["run"]

    [run] = studio.runs_of(killed)
    assert (run["outcome"], run["finished_at"]) == ("unfinished", None)
    [gap] = eventually(lambda: [gap for gap in studio.gaps() if gap["ended_at"]])
    assert (gap["began_at"], gap["before"]) == (open_gap["began_at"], run["id"])
    assert studio.jobs() == [killed, after["job_id"]]


def test_erased_runs_stay_erased_though_the_host_still_lists_them(studio: Studio) -> None:
    runs = [studio.run(text_to_image(text))["run"] for text in ("a fox", "a hare", "an owl")]
    assert studio.server.post("/runs/erase", {"ids": [runs[0]["id"], runs[2]["id"]]})["runs"] == 2

    studio.server.stop()
    studio.server.start()
    studio.catch_up()
    assert studio.jobs() == [runs[1]["job_id"]]

    studio.server.post("/runs/erase", {"matching": {}})
    studio.server.call("DELETE", f"/hosts/{runs[0]['host_id']}")
    studio.server.follow(studio.host)
    studio.catch_up()
    assert studio.jobs() == []
    assert len(studio.paths("")) == 3


def test_two_hosts_keep_their_own_runs_and_pictures(studio: Studio, new_host: Callable[..., Host]) -> None:
    other = Studio.following(new_host().start(), studio.server)
    job = "00000000-0000-4000-8000-000000000000"

    studio.host.submit(text_to_image("a fox"), prompt_id=job)
    other.host.submit(text_to_image("an owl"), prompt_id=job)

    eventually(lambda: len(studio.runs(outcome="succeeded")) == 2)
    for host, text in zip(studio.server.get("/hosts")["items"], ("a fox", "an owl"), strict=True):
        [run] = studio.runs(host=host["id"])
        [image] = run["images"]
        assert (image["path"], image["source_id"]) == ("ComfyUI_00001_.png", host["output_source"])
        assert (image["excerpt"], run["contexts"][0]["positive"]["text"]) == (text, text)

    other.host.stop()
    other.wait_for_state("unreachable")
    later = studio.run(text_to_image("a hare"))["run"]
    assert later["host_id"] not in [gap["host_id"] for gap in eventually(studio.gaps)]
