"""Which jobs become runs, and with what outcome."""

import sqlite3
import uuid
from contextlib import closing

from graphs import before_saving, node, text_to_image
from harness import eventually, request
from studio import Studio, entry, texts


def test_a_run_has_its_times_prompts_settings_and_picture(studio: Studio) -> None:
    job = studio.host.submit(text_to_image("a red fox", "blurry", seed=2**64 - 1), client_id="an-editor")

    detail = studio.recorded(job)

    run, [context] = detail["run"], detail["contexts"]
    times = {event: data["timestamp"] for event, data in studio.host.get("/history")[job]["status"]["messages"]}
    assert (run["started_at"], run["finished_at"]) == (times["execution_start"], times["execution_success"])
    assert (run["outcome"], run["cached"], run["contexts_state"]) == ("succeeded", False, "complete")
    assert context["positive"]["effective"] == {"text": "a red fox", "provenance": "inferred"}
    assert texts(context["negative"])["effective"] == "blurry"
    settings = [context[name] for name in ("seed", "model", "sampler", "scheduler", "steps", "cfg")]
    assert settings == [str(2**64 - 1), "base.safetensors", "euler", "normal", 20, 4.5]
    assert studio.outputs(detail) == [("ComfyUI_00001_.png", "present")]
    assert studio.gaps() == []


def test_one_job_id_submitted_twice_is_two_runs(studio: Studio) -> None:
    job = str(uuid.uuid4())
    studio.run(text_to_image("a fox"), prompt_id=job)
    # The host keeps the second entry in the place of the first, behind all of these.
    for seed in range(40):
        between = studio.host.submit(text_to_image("a hare", seed=seed))
    studio.recorded(between)

    studio.host.submit(before_saving(text_to_image("an owl"), "Gate", name="again"), prompt_id=job)
    eventually(lambda: studio.runs(outcome="running"))
    studio.host.open_gate("again")

    eventually(lambda: [run["outcome"] for run in studio.runs_of(job)] == ["succeeded", "succeeded"])
    assert [run["contexts"][0]["positive"]["text"] for run in studio.runs_of(job)] == ["an owl", "a fox"]


def test_a_job_seen_running_many_times_is_one_run(studio: Studio) -> None:
    job = studio.host.submit(before_saving(text_to_image("a fox"), "Gate", name="slow"))
    [running] = eventually(studio.runs)
    assert (running["outcome"], running["finished_at"], running["output_count"]) == ("running", None, None)
    for waiting in (1, 2):
        studio.host.submit(text_to_image("an owl", seed=waiting))
        eventually(lambda waiting=waiting: studio.status()["pending"] == waiting)

    studio.host.open_gate("slow")
    studio.catch_up()

    assert [(run["id"], run["outcome"]) for run in studio.runs_of(job)] == [(running["id"], "succeeded")]
    assert studio.prompts()["a fox"]["uses"] == 1


def test_rejected_and_withdrawn_jobs_are_not_runs(studio: Studio) -> None:
    held = studio.host.submit(before_saving(text_to_image("a fox"), "Gate", name="slow"))
    studio.host.wait_at_gate("slow")
    withdrawn = studio.host.submit(text_to_image("an owl"))
    eventually(lambda: studio.status()["pending"])

    assert request("POST", f"{studio.host.url}/prompt", {"prompt": {"1": node("Nonsense")}}).status == 400
    studio.host.post("/queue", {"delete": [withdrawn]})
    studio.host.open_gate("slow")
    studio.catch_up()

    assert studio.jobs() == [held]
    assert list(studio.prompts()) == ["a fox"]


def test_a_failed_run_names_its_node_and_exception(studio: Studio) -> None:
    detail = studio.run(before_saving(text_to_image("a fox"), "Fail", message="out of memory"))

    assert (detail["run"]["outcome"], detail["run"]["has_diagnostics"]) == ("failed", True)
    expected = {"node_id": "detour", "node_type": "Fail", "exception_type": "RuntimeError", "omitted": False}
    assert detail["diagnostics"] == expected
    assert texts(detail["contexts"][0]["positive"])["effective"] == "a fox"


def test_an_interrupted_run_keeps_the_picture_that_it_saved(studio: Studio) -> None:
    second_saver = {
        "gate": node("Gate", value=["decode", 0], name="between"),
        "again": node("SaveImage", images=["gate", 0], filename_prefix="never"),
    }
    job = studio.host.submit(text_to_image("a fox") | second_saver)
    studio.host.wait_at_gate("between")

    studio.host.post("/interrupt")

    detail = studio.recorded(job)
    assert (detail["run"]["outcome"], detail["run"]["outputs_state"]) == ("interrupted", "complete")
    assert studio.outputs(detail) == [("ComfyUI_00001_.png", "present")]


def test_a_success_without_files_has_none_rather_than_an_unknown_number(studio: Studio) -> None:
    run = studio.run({"note": node("ShowText", text="hello")})["run"]

    assert (run["outcome"], run["outputs_state"], run["output_count"]) == ("succeeded", "complete", 0)


def test_doubtful_evidence_gives_an_unknown_outcome_with_its_reason(studio: Studio) -> None:
    of_another_job = entry("start")
    of_another_job["status"]["messages"] += entry("success")["status"]["messages"]
    malformed = entry("start")
    malformed["status"]["messages"].append("execution_success")
    cases = {
        "conflicting_terminal": entry("start", "success", "error", "success"),
        "missing_terminal": of_another_job,
        "invalid_evidence": malformed,
        "evidence_limit": entry("start", *["cached"] * 1024, "success"),
    }

    runs = [studio.plant(doubtful)["run"] for doubtful in cases.values()]

    assert [(run["outcome"], run["reason"]) for run in runs] == [("unknown", reason) for reason in cases]


def test_a_later_report_without_evidence_changes_nothing(studio: Studio) -> None:
    before = studio.run(text_to_image("a fox"))
    [report] = studio.host.get("/history").values()
    report["status"]["messages"].pop()
    report["outputs"]["save"]["images"][0]["filename"] = "another.png"

    studio.host.plant(report)
    studio.catch_up()

    assert [run["outcome"] for run in studio.runs()] == ["succeeded"]
    assert studio.outputs(before) == [("ComfyUI_00001_.png", "present")]


def test_an_entry_that_makes_no_sense_does_not_hold_up_later_ones(studio: Studio) -> None:
    studio.host.post("/stand-in/history", {"empty": {}, "null": None, "odd": {"prompt": 7, "status": "?"}})

    assert studio.run(text_to_image("a fox"))["run"]["outcome"] == "succeeded"
    studio.catch_up()
    assert all(len(studio.runs_of(job)) <= 1 for job in ("empty", "null", "odd"))


def test_a_locked_library_neither_holds_up_a_job_nor_loses_its_run(studio: Studio) -> None:
    with closing(sqlite3.connect(studio.server.library / "library.db", timeout=30)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        finished = [studio.host.run(text_to_image("a fox", seed=seed)) for seed in range(3)]
        assert [job["status"]["completed"] for job in finished] == [True] * 3
        assert studio.runs() == []

    for number, job in enumerate(finished, start=1):
        assert studio.outputs(studio.recorded(job["prompt"][1])) == [(f"ComfyUI_{number:05}_.png", "present")]
    assert studio.gaps() == []
