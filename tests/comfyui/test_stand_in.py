"""Holds the stand-in to a real ComfyUI, and follows the real one through the same jobs.

PROMPTARIUM_COMFYUI names its folder, and PROMPTARIUM_COMFYUI_PYTHON the Python that runs it. Nothing is written there.
"""

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import aiohttp
import pytest

from graphs import Graph, node
from harness import Host, eventually, request
from studio import Studio

pytestmark = pytest.mark.skipif("PROMPTARIUM_COMFYUI" not in os.environ, reason="PROMPTARIUM_COMFYUI is not set")

# Loaded by both hosts. It fails, or holds a job for as long as a file exists.
OBSTACLE = """
import pathlib, time

class Obstacle:
    RETURN_TYPES = ("IMAGE",)
    FUNCTION = "run"
    INPUT_TYPES = staticmethod(lambda: {"required": {"value": ("IMAGE",), "latch": ("STRING",)}})

    def run(self, value, latch):
        if not latch:
            raise RuntimeError("no latch")
        pathlib.Path(latch).touch()
        while pathlib.Path(latch).exists():
            time.sleep(0.01)
        return (value,)

NODE_CLASS_MAPPINGS = {"Obstacle": Obstacle}
"""


class RealHost(Host):
    def start(self) -> "RealHost":
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        python = os.environ.get("PROMPTARIUM_COMFYUI_PYTHON", sys.executable)
        options = ["--cpu", "--disable-api-nodes", "--port", str(port), "--base-directory", self.root]
        options += ["--database-url", "sqlite:///:memory:"]
        with (self.root / "stderr.log").open("a") as log:
            self.process = subprocess.Popen(
                [python, "-B", "main.py", *options],
                cwd=os.environ["PROMPTARIUM_COMFYUI"],
                env=os.environ | self._env,
                stdout=log,
                stderr=log,
            )
        self.url = f"http://127.0.0.1:{port}"
        eventually(lambda: self.url in self.log() or self.process.poll() is not None, patience=180)
        assert self.process.poll() is None, self.log()
        return self


@pytest.fixture
def real_host(tmp_path: Path) -> Iterator[Host]:
    host = RealHost(tmp_path / "real")
    yield host
    host.stop()


def picture(color: int, latch: str | None = None) -> Graph:
    graph = {
        "text": node("PromptManagerText", text=f"study {color}", tags="plain", append_text="in ink"),
        "image": node("EmptyImage", width=16, height=16, batch_size=2, color=color),
        "save": node("SaveImage", images=["image", 0], filename_prefix="studies/a"),
    }
    if latch is not None:
        graph["obstacle"] = node("Obstacle", value=["image", 0], latch=latch)
        graph["late"] = node("SaveImage", images=["obstacle", 0], filename_prefix="late")
    return graph


async def observe(host: Host) -> list[dict[str, Any]]:
    """Runs a job that succeeds, is cached, is headless, fails and is interrupted. Gives what each left behind."""
    latch = host.root / "latch"
    editor = {"client_id": "editor", "extra_data": {"api_key_comfy_org": "key", "extra_pnginfo": {"workflow": {}}}}
    jobs = [(picture(1), editor), (picture(1), editor), (picture(2), {}), (picture(3, ""), editor)]
    observed = []
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(f"{host.url}/ws?clientId=editor") as submitter,
        session.ws_connect(f"{host.url}/ws") as bystander,
    ):
        greeting = await bystander.receive_json()
        await submitter.receive_json()
        for graph, fields in [*jobs, (picture(4, str(latch)), editor)]:
            job = host.submit(graph, **fields)
            if graph == picture(4, str(latch)):
                eventually(latch.exists)
                [running] = host.get("/queue")["queue_running"]
                host.post("/interrupt")
                latch.unlink()
            events = {"submitter": await events_of_job(submitter), "bystander": await events_of_job(bystander)}
            observed.append(events | {"entry": comparable(host.get(f"/history/{job}")[job])})
    return [*observed, shape(greeting), shape(running), shape(host.get("/prompt"))]


async def events_of_job(websocket: aiohttp.ClientWebSocketResponse) -> list[Any]:
    """Each `status` whole, and the other messages by name. The stand-in reports no progress."""
    events = []
    while {"status": {"exec_info": {"queue_remaining": 0}}} not in events:
        message = await websocket.receive_json(timeout=30)
        if message["type"] == "status":
            events.append(message["data"])
        elif message["type"].startswith("execution_"):
            events.append(message["type"])
    return events


def comparable(entry: dict[str, Any]) -> dict[str, Any]:
    """Ids, times, tracebacks and the order of sets differ from run to run."""
    number, _, graph, extra_data, output_nodes = entry["prompt"]
    stable = ("nodes", "node_id", "node_type", "exception_type")
    messages = [
        (event, {key: value if key in stable else type(value) for key, value in data.items()})
        for event, data in entry["status"]["messages"]
    ]
    prompt = [number, shape(graph), extra_data, sorted(output_nodes)]
    return entry | {"prompt": prompt, "status": entry["status"] | {"messages": messages}}


def shape(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    return [shape(item) for item in value] if isinstance(value, list) else type(value)


def statuses(host: Host) -> list[int]:
    origins = [host.url, host.url.replace("127.0.0.1", "localhost"), "http://127.0.0.1:1", "http://127.0.0.1"]
    return [
        *(request("GET", f"{host.url}/api/queue", headers={"Origin": origin}).status for origin in origins),
        request("POST", f"{host.url}/prompt", {"prompt": {"1": node("Nonsense")}}).status,
        request("GET", f"{host.url}/history/unknown").status,
    ]


def test_both_hosts_say_the_same_and_are_recorded_alike(real_host: Host, new_host: Callable) -> None:
    seen = []
    for host in (real_host, new_host()):
        (host.custom_nodes / "obstacle.py").write_text(OBSTACLE)
        studio = Studio.through_pack(host)
        seen.append([*asyncio.run(observe(host)), statuses(host)])

        runs = [studio.recorded(job) for job in host.get("/history")]
        assert [run["run"]["outcome"] for run in runs] == [*["succeeded"] * 3, "failed", "interrupted"]
        assert [run["run"]["cached"] for run in runs] == [False, True, False, False, False]
        for run, first in zip(runs, (1, 1, 3, 5, 7), strict=True):
            assert studio.outputs(run) == [(f"studies/a_{number:05}_.png", "present") for number in (first, first + 1)]
        uses = {text: prompt["uses"] for text, prompt in studio.prompts().items()}
        assert uses == {"study 1": 2, "study 2": 1, "study 3": 1, "study 4": 1}
        assert studio.gaps() == []

    real, stand_in = seen
    for from_real, from_stand_in in zip(real, stand_in, strict=True):
        assert from_stand_in == from_real
