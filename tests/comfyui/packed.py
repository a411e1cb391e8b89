"""A stand-in host with the node pack in it, and ways to watch the server that the pack starts."""

import os
import signal
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from harness import BINARY, PATIENCE, Client, Host, Reply, eventually

# Notes the server's process id, and holds it back for as long as the file `hold` is there.
LAUNCHER = """#!/bin/sh
here=$(dirname "$0")
if [ "$1" = serve ]; then
    echo $$ >>"$here/pids"
    while [ -e "$here/hold" ]; do sleep 0.02; done
fi
exec "{binary}" "$@"
"""


class Packed:
    """The host is not started yet. With `env`, a variable can be replaced, or emptied."""

    def __init__(self, new_host: Callable[..., Host], folder: Path, *options: str | Path, **env: str) -> None:
        launcher = folder / "launcher"
        launcher.write_text(LAUNCHER.format(binary=BINARY))
        launcher.chmod(0o755)
        self.hold, self._pids = folder / "hold", folder / "pids"
        self.standalone_library = folder / "standalone"
        env = {"PROMPTARIUM_BIN": str(launcher), "PROMPTARIUM_LIBRARY": str(self.standalone_library)} | env
        self.host = new_host(*options, env=env)
        self.library = self.host.root / "user" / "__promptarium"
        self.pack = self.host.custom_nodes / "promptarium"
        self.host.install_pack()

    def start(self, until: str = "running") -> Self:
        self.host.start()
        self.wait(until)
        return self

    def wait(self, state: str) -> None:
        eventually(lambda: self.status()["state"] == state)

    @property
    def api(self) -> Client:
        return Client(self.host.url, "/promptarium/api/v1")

    @property
    def token(self) -> str:
        return (self.library / "token").read_text().strip()

    def status(self, **headers: str) -> dict[str, Any]:
        return self.send("GET", "/promptarium/pack/status", **headers).json()

    def notices(self, **headers: str) -> dict[str, str]:
        return {notice["id"]: notice["message"] for notice in self.status(**headers)["notices"]}

    def connect(self) -> HTTPConnection:
        return HTTPConnection(urlsplit(self.host.url).netloc, timeout=PATIENCE)

    def send(self, method: str, path: str, body: Any = None, **headers: str) -> Reply:
        """Sends the path as it is, and follows no redirect. `_` in a header's name stands for `-`."""
        connection = self.connect()
        try:
            connection.request(method, path, body, {name.replace("_", "-"): text for name, text in headers.items()})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def servers(self) -> list[int]:
        """The process ids of the servers started so far."""
        return [int(line) for line in self._pids.read_text().split()] if self._pids.exists() else []

    def kill_server(self) -> None:
        os.kill(self.servers()[-1], signal.SIGKILL)

    def add_pack(self, name: str, source: str) -> None:
        (self.host.custom_nodes / name).mkdir()
        (self.host.custom_nodes / name / "__init__.py").write_text(source)
