"""The stand-in host and the real binary, each as a process that a test talks to over HTTP."""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from email.message import Message
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar
from urllib.parse import urlencode, urlsplit

from graphs import Graph

HERE = Path(__file__).resolve().parent
PACK = HERE.parents[1] / "comfyui"
BINARY = Path(os.environ.get("PROMPTARIUM_BIN", HERE.parents[1] / "target/debug/promptarium")).absolute()
PATIENCE = 30
"""Seconds after which a test gives up waiting."""

T = TypeVar("T")

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Reply(NamedTuple):
    status: int
    headers: Message
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body) if self.body else None


def request(method: str, url: str, body: Any = None, headers: dict[str, str] | None = None) -> Reply:
    """Sends bytes as they are and any other body as JSON. Any status is a reply."""
    if body is not None and not isinstance(body, bytes):
        body, headers = json.dumps(body).encode(), {"Content-Type": "application/json", **(headers or {})}
    try:
        response = _direct.open(urllib.request.Request(url, body, headers or {}, method=method), timeout=PATIENCE)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return Reply(response.status, response.headers, response.read())


def eventually(check: Callable[[], T], patience: float = PATIENCE) -> T:
    """Repeats `check` until it gives something true, for what another process does in its own time."""
    deadline = time.monotonic() + patience
    while not (result := check()):
        assert time.monotonic() < deadline, f"still {result!r} after {patience} seconds"
        time.sleep(0.02)
    return result


class Client:
    """A JSON API under `url` + `prefix`. Its calls must succeed."""

    def __init__(self, url: str = "", prefix: str = "") -> None:
        self.url, self.prefix = url, prefix

    def call(self, method: str, path: str, body: Any = None) -> Any:
        reply = request(method, self.url + self.prefix + path, body)
        assert reply.status < 300, f"{method} {path}: {reply.status} {reply.body!r}"
        return reply.json()

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", f"{path}?{urlencode(query)}" if query else path)

    def post(self, path: str, body: Any = None) -> Any:
        return self.call("POST", path, body)


class Service(Client):
    """A process that prints `{"url": …}` when it is ready, and comes back on the same port after a `stop`."""

    def __init__(self, root: Path, command: list, prefix: str = "", env: dict[str, str] | None = None) -> None:
        super().__init__(prefix=prefix)
        root.mkdir(parents=True, exist_ok=True)
        self.root = root
        self.process: subprocess.Popen[str] | None = None
        self._command, self._env = command, env or {}

    def start(self) -> Self:
        command = [*self._command, "--port", str(urlsplit(self.url).port or 0)]
        with (self.root / "stderr.log").open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=HERE, env=os.environ | self._env, stdout=subprocess.PIPE, stderr=log, text=True
            )
        line = next((line for line in self.process.stdout if line.startswith("{")), None)
        assert line, f"{command[0]} ended early:\n{self.log()}"
        self.url = f"http://{urlsplit(json.loads(line)['url']).netloc}"
        return self

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        if self.process:
            self.process.send_signal(how)
            self.process.wait(PATIENCE)
            if self.process.stdout:
                self.process.stdout.close()
            self.process = None

    def log(self) -> str:
        return (self.root / "stderr.log").read_text()


class Host(Service):
    """A stand-in ComfyUI whose base directory is `root`. Put packs in `custom_nodes` before `start`."""

    def __init__(self, root: Path, *options: str | Path, env: dict[str, str] | None = None) -> None:
        super().__init__(root, [sys.executable, "-m", "stand_in", "--base-directory", root, *options], env=env)
        self.output = root / "output"
        self.custom_nodes = root / "custom_nodes"
        self.custom_nodes.mkdir(exist_ok=True)

    def install_pack(self) -> None:
        """The pack will start the binary under test, and find no library of the user's."""
        (self.custom_nodes / "promptarium").symlink_to(PACK)
        self._env = {"PROMPTARIUM_BIN": str(BINARY), "XDG_DATA_HOME": str(self.root / "data")} | self._env

    def submit(self, graph: Graph, **fields: Any) -> str:
        """Queues a job, and gives its id."""
        return self.post("/prompt", {"prompt": graph, **fields})["prompt_id"]

    def run(self, graph: Graph, **fields: Any) -> dict[str, Any]:
        """Runs a job to its end, and gives its history entry."""
        job = self.submit(graph, **fields)
        self.wait_until_idle()
        return self.get(f"/history/{job}")[job]

    def wait_until_idle(self) -> None:
        self.get("/stand-in/idle")

    def wait_at_gate(self, name: str) -> None:
        self.get(f"/stand-in/gates/{name}")

    def open_gate(self, name: str) -> None:
        self.post(f"/stand-in/gates/{name}")

    def plant(self, entry: dict[str, Any]) -> None:
        """Puts an entry in the host's history as if a job had left it."""
        self.post("/stand-in/history", {entry["prompt"][1]: entry})


class Promptarium(Service):
    """The real server, with a library of its own. Paths are relative to `/api/v1`."""

    def __init__(self, root: Path, *options: str | Path, env: dict[str, str] | None = None) -> None:
        self.library = root / "library"
        command = [BINARY, "--library", self.library, "--json", "serve", "--no-open", *options]
        super().__init__(root, command, "/api/v1", env)

    def follow(self, host: Host) -> Any:
        return self.post("/hosts", {"url": host.url, "folders": {"output": str(host.output)}})
