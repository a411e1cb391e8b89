"""The queue and the history, shared by the server and the executor's thread."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

ACCOUNT_KEYS = ("auth_token_comfy_org", "api_key_comfy_org")


class Job(NamedTuple):
    """A queue item, which the protocol writes as an array in this order."""

    number: float
    id: str
    graph: dict[str, Any]
    extra_data: dict[str, Any]
    output_nodes: list[str]


class Jobs:
    def __init__(self, history_size: int, announce: Callable[[], None]) -> None:
        self.changed = threading.Condition()
        self.pending: list[Job] = []
        self.running: list[Job] = []
        self.history: dict[str, Any] = {}
        self._history_size = history_size
        self._announce = announce

    def remaining(self) -> int:
        with self.changed:
            return len(self.pending) + len(self.running)

    def add(self, job: Job) -> None:
        with self.changed:
            self.pending = sorted([*self.pending, job], key=lambda job: job.number)
            self._notify()

    def withdraw(self, unwanted: Callable[[Job], bool]) -> None:
        with self.changed:
            self.pending = [job for job in self.pending if not unwanted(job)]
            self._notify()

    def start_next(self) -> Job:
        with self.changed:
            self.changed.wait_for(lambda: self.pending)
            self.running = [self.pending.pop(0)]
            self._notify()
            return self.running[0]

    def finish(self, job: Job, result: dict[str, Any]) -> None:
        extra_data = {key: value for key, value in job.extra_data.items() if key not in ACCOUNT_KEYS}
        with self.changed:
            self.running = []
            self.remember({job.id: {"prompt": job._replace(extra_data=extra_data), **result}})

    def remember(self, entries: dict[str, Any]) -> None:
        """An id that is used again replaces its entry and keeps its old place, as in ComfyUI."""
        with self.changed:
            self.history = dict(list((self.history | entries).items())[-self._history_size :])
            self._notify()

    def forget(self, unwanted: Callable[[str], bool]) -> None:
        """ComfyUI tells nobody of this."""
        with self.changed:
            self.history = {key: entry for key, entry in self.history.items() if not unwanted(key)}

    def page(self, max_items: int | None, offset: int) -> dict[str, Any]:
        entries = list(self.history.items())
        if offset < 0:
            offset = 0 if max_items is None else max(len(entries) - max_items, 0)
        return dict(entries[offset:][:max_items])

    def wait_until_idle(self) -> None:
        with self.changed:
            self.changed.wait_for(lambda: not self.remaining())

    def _notify(self) -> None:
        self._announce()
        self.changed.notify_all()
