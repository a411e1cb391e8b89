"""A host and the server that follows it, as the history tests see them."""

import itertools
import time
import uuid
from typing import Any, Self

from graphs import Graph, node, text_to_image
from harness import Client, Host, Promptarium, eventually

_errands = itertools.count()


class Studio:
    def __init__(self, host: Host, server: Client) -> None:
        self.host, self.server = host, server

    @classmethod
    def following(cls, host: Host, server: Promptarium) -> Self:
        server.follow(host)
        studio = cls(host, server)
        studio.wait_for_state("connected")
        return studio

    @classmethod
    def through_pack(cls, host: Host) -> Self:
        """Starts the host with the pack, which brings its own server."""
        host.install_pack()
        host.start()
        eventually(lambda: host.get("/promptarium/pack/status")["state"] == "running")
        studio = cls(host, Client(host.url, "/promptarium/api/v1"))
        studio.wait_for_state("connected")
        return studio

    def wait_for_state(self, state: str) -> None:
        eventually(lambda: self.status().get("state") == state)

    def status(self) -> dict[str, Any]:
        """What the server says of the host, if anything."""
        return next((host for host in self.server.get("/hosts")["items"] if host["url"] == self.host.url), {})

    def run(self, graph: Graph, **fields: Any) -> dict[str, Any]:
        """Runs a job, and gives the detail of its run."""
        return self.recorded(self.host.submit(graph, **fields))

    def plant(self, entry: dict[str, Any]) -> dict[str, Any]:
        self.host.plant(entry)
        return self.recorded(entry["prompt"][1])

    def recorded(self, job: str) -> dict[str, Any]:
        """Waits until the job's finish is recorded, and gives the detail of its run."""
        runs = eventually(lambda: [run for run in self.runs_of(job) if run["outcome"] not in ("running", "unfinished")])
        return self.server.get(f"/runs/{runs[0]['id']}")

    def catch_up(self) -> None:
        """Returns once the server has read all that the host has now, for tests that expect it to record nothing."""
        errand = self.run({"note": node("ShowText", text=f"errand {next(_errands)}")})
        self.server.call("DELETE", f"/runs/{errand['run']['id']}")

    def runs(self, **filters: Any) -> list[dict[str, Any]]:
        return self.server.get("/runs", limit=100, **filters)["items"]

    def runs_of(self, job: str) -> list[dict[str, Any]]:
        return [run for run in self.runs() if run["job_id"] == job]

    def jobs(self, **filters: Any) -> list[str]:
        """The job ids of the runs, oldest first."""
        return [run["job_id"] for run in reversed(self.runs(**filters))]

    def gaps(self) -> list[dict[str, Any]]:
        return self.server.get("/runs")["gaps"]

    def outputs(self, run: dict[str, Any]) -> list[tuple[str, str]]:
        """What each of a run's outputs is called, and its state now."""
        return [(output["path"], output["state"]) for output in self.server.get(f"/runs/{run['run']['id']}")["outputs"]]

    def paths(self, query: str) -> list[str]:
        return sorted(image["path"] for image in self.server.get("/images", q=query)["items"])

    def image(self, path: str) -> dict[str, Any]:
        found = eventually(lambda: [image for image in self.server.get("/images")["items"] if image["path"] == path])
        return self.server.get(f"/images/{found[0]['id']}")

    def prompts(self) -> dict[str, dict[str, Any]]:
        return {prompt["text"]: prompt for prompt in self.server.get("/prompts")["items"]}


def entry(*events: str, graph: Graph | None = None, files: tuple[dict[str, str], ...] = ()) -> dict[str, Any]:
    """A history entry with these `execution_…` messages, for what a well host would never write."""
    job, now = str(uuid.uuid4()), time.time_ns() // 1_000_000
    messages = [[f"execution_{event}", {"prompt_id": job, "timestamp": now}] for event in events]
    return {
        "prompt": [0, job, graph or text_to_image("a fox"), {}, ["save"]],
        "outputs": {"save": {"images": list(files)}} if files else {},
        "status": {"status_str": "success", "completed": True, "messages": messages},
        "meta": {},
    }


def texts(prompt: dict[str, Any]) -> dict[str, str | None]:
    """The texts of one role of a run, without their provenance."""
    return {name: text and text["text"] for name, text in prompt.items()}
