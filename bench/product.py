"""The binary, driven as a user would: through its commands and its HTTP API."""

import hashlib
import json
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

Record = dict[str, Any]

PATIENCE_SECONDS = 1800
# A scan is a chain of jobs, so a moment without one does not show that it is over.
SETTLE_SECONDS = 1
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Library:
    binary: Path
    folder: Path

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return [self.binary, "--library", self.folder, *arguments]

    def run(self, *arguments: str | Path) -> bytes:
        return subprocess.check_output(self.command(*arguments))

    def seconds(self, *arguments: str | Path) -> float:
        """The time of a whole command, from the start of its process to the end."""
        started = time.perf_counter()
        self.run(*arguments)
        return time.perf_counter() - started

    @contextmanager
    def spawn(self, *arguments: str | Path) -> Iterator[subprocess.Popen[bytes]]:
        """Starts a command, and kills it at the end of the block if it is still running."""
        with subprocess.Popen(self.command(*arguments), stdout=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def serve(self, *folders: Path) -> Iterator["Server"]:
        command = self.command("--json", "serve", *folders, "--port", "0", "--no-open")
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                if not (process.stdout and (announcement := process.stdout.readline())):
                    raise RuntimeError("the server ended without printing its address")
                address = urlsplit(json.loads(announcement)["url"]).netloc
                with closing(HTTPConnection(address, timeout=60)) as connection:
                    yield Server(process.pid, connection)
            finally:
                process.terminate()

    def require_images(self, expected: int) -> None:
        """Keeps a scan that skipped files from passing as a fast one."""
        if (found := int(self.run("search", "--count"))) != expected:
            raise RuntimeError(f"the library holds {found} images, not {expected}")

    def records(self) -> list[Record]:
        return [json.loads(line) for line in self.run("--json", "search", "--all").splitlines()]

    def documents(self, records: list[Record]) -> dict[tuple[Path, str], bytes]:
        """The digest of each stored document as the server sends it, by file and by `workflow` or `graph`."""
        digests = {}
        with self.serve() as server:
            for record in records:
                for kind in ("workflow", "graph"):
                    status, body = server.request(f"images/{record['id']}/{kind}")
                    if status == HTTPStatus.OK:
                        digests[Path(record["path"]), kind] = digest(body)
        return digests

    def database_size(self) -> int:
        files = (self.folder / "library.db", self.folder / "library.db-wal")
        return sum(file.stat().st_size for file in files if file.exists())

    def previews(self) -> dict[str, Path]:
        """The preview files, by the SHA-256 of their originals."""
        files = (self.folder / "previews").rglob("*.webp")
        return {file.stem: file for file in files if re.fullmatch("[0-9a-f]{64}", file.stem)}


@dataclass(frozen=True)
class Server:
    """A running server, reached over one kept-alive connection."""

    pid: int
    connection: HTTPConnection

    def request(self, route: str, method: str = "GET", body: bytes | None = None) -> tuple[int, bytes]:
        self.connection.request(method, f"/api/v1/{route}", body, {"Content-Type": "application/json"} if body else {})
        response = self.connection.getresponse()
        return response.status, response.read()

    def send(self, method: str, route: str, record: Record | None = None) -> tuple[float, Record]:
        """The seconds until the last byte of the answer, and the answer."""
        body = None if record is None else json.dumps(record).encode()
        started = time.perf_counter()
        status, answer = self.request(route, method, body)
        seconds = time.perf_counter() - started
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            raise RuntimeError(f"{method} {route} answered {status}: {answer!r}")
        return seconds, json.loads(answer or "{}")

    def get(self, route: str) -> tuple[float, Record]:
        return self.send("GET", route)

    def first_page(self, query: str) -> tuple[float, int]:
        """The seconds that the first 100 results take, and their total."""
        seconds, page = self.get(f"images?{urlencode({'q': query, 'limit': 100})}")
        if len(page["items"]) != min(page["total"], 100):
            raise RuntimeError(f"{query!r} gave {len(page['items'])} items of {page['total']}")
        return seconds, page["total"]

    def busy_moments(self) -> Iterator[None]:
        """Yields about 50 times a second while a job is unfinished, and ends once the server has settled."""
        started = last_busy = time.monotonic()
        while time.monotonic() - last_busy < SETTLE_SECONDS:
            if time.monotonic() - started > PATIENCE_SECONDS:
                raise TimeoutError("the server's jobs do not end")
            if any(job["state"] in ("queued", "running") for job in self.get("jobs")[1]["items"]):
                yield
                last_busy = time.monotonic()
            time.sleep(POLL_SECONDS)


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()
