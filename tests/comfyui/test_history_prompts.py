"""Runs and the prompt library, and what history must never hold."""

import json
from collections.abc import Callable

from graphs import before_saving, node, text_to_image
from harness import Host, eventually
from studio import Studio


def test_a_burst_of_runs_is_one_prompt_with_a_use_for_each(studio: Studio) -> None:
    jobs = [studio.host.submit(text_to_image("a fox", "blurry", seed=seed)) for seed in range(8)]

    studio.recorded(jobs[-1])

    [prompt] = studio.prompts().values()
    [variant] = studio.server.get(f"/prompts/{prompt['id']}")["variants"]
    assert (prompt["uses"], variant["uses"]) == (8, 8)
    assert studio.jobs(prompt=prompt["id"]) == studio.jobs(variant=variant["id"]) == jobs


def test_an_empty_negative_differs_from_an_unknown_one(studio: Studio) -> None:
    empty = studio.run(text_to_image("a fox", ""))["run"]
    unknown = studio.run(text_to_image("a fox", ["muse", 0]) | {"muse": node("Muse", seed=1)})["run"]

    assert (empty["contexts"][0]["negative"], empty["contexts_state"]) == ({"text": "", "truncated": False}, "complete")
    assert (unknown["contexts"][0]["negative"], unknown["contexts_state"]) == (None, "partial")


def test_a_run_outlives_its_prompt_and_is_found_again_by_the_text(studio: Studio) -> None:
    graph = text_to_image("a fox") | {"save": node("PreviewImage", images=["decode", 0])}
    run = studio.run(graph)["run"]
    selection = {"prompts": [run["contexts"][0]["prompt_id"]]}

    assert studio.server.post("/prompts/delete", {"selection": selection, "with_variants": True})["prompts"] == 1

    [context] = studio.runs()[0]["contexts"]
    assert (context["positive"]["text"], context["prompt_id"], context["variant_id"]) == ("a fox", None, None)
    again = studio.server.post("/prompts", {"text": "A Fox"})["prompt"]
    assert studio.jobs(prompt=again["id"]) == [run["job_id"]]


def test_pages_hold_still_while_new_runs_arrive(studio: Studio) -> None:
    jobs = [studio.run(text_to_image("a fox", seed=seed))["run"]["job_id"] for seed in range(3)]
    first = studio.server.get("/runs", limit=2)

    studio.run(text_to_image("a fox", seed=9))

    second = studio.server.get("/runs", limit=2, cursor=first["next_cursor"])
    assert [run["job_id"] for run in first["items"] + second["items"]] == jobs[::-1]
    assert (first["total"], second["total"], second["next_cursor"]) == (3, 3, None)


def test_a_list_cuts_a_long_prompt_between_characters_and_the_detail_has_all_of_it(studio: Studio) -> None:
    text = "a" + "狐🦊" * 200

    detail = studio.run(text_to_image(text))

    assert detail["run"]["contexts"][0]["positive"] == {"text": text[:200], "truncated": True}
    assert detail["contexts"][0]["positive"]["raw"]["text"] == text


def test_secrets_reach_no_file_log_or_reply(host: Host, new_promptarium: Callable) -> None:
    secret = "sk-7f3a9c1e5b"
    server = new_promptarium(env={"RUST_LOG": "promptarium=trace"}).start()
    studio = Studio.following(host, server)
    graph = before_saving(text_to_image("a fox"), "Fail", message=f"the key {secret} was refused")
    graph["gate"] = node("Gate", value=["decode", 0], name="in-queue")
    graph["detour"]["inputs"]["value"] = ["gate", 0]
    extra_data = {"api_key_comfy_org": secret, "auth_token_comfy_org": secret, "another_service": {"key": secret}}

    job = host.submit(graph, extra_data=extra_data)
    replies = [eventually(studio.runs)]
    assert secret in json.dumps(host.get("/queue"))
    host.open_gate("in-queue")
    replies += [studio.recorded(job), *(server.get(path) for path in ("/runs", "/hosts", "/jobs", "/export"))]
    server.stop()

    assert secret in json.dumps(host.get("/history")[job]["status"])
    assert secret not in json.dumps(replies)
    stored = b"".join(path.read_bytes() for path in server.root.rglob("*") if path.is_file())
    assert job.encode() in stored, "the search must be able to see what is stored"
    assert secret.encode() not in stored
