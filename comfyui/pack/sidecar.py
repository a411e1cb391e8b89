"""Keeping a server running for as long as ComfyUI does."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from .address import Address
from .binary import find_binary
from .client import Server, moved_to
from .errors import PromptariumError
from .process import ServerProcess, standalone_library
from .settings import Settings

log = logging.getLogger("promptarium")

# In seconds.
FIRST_RETRY = 0.5
LAST_RETRY = 30.0
STEADY_AFTER = 60.0
CHECK_EVERY = 1.0


class Sidecar:
    """One thread starts or finds the server. Other threads only read what it publishes."""

    def __init__(
        self, settings: Settings, describe: Callable[[], dict[str, object]], address: Callable[[], Address]
    ) -> None:
        self.server: Server | None = None
        self.problem: str | None = None
        """Why no server runs. With neither a server nor a problem, one is starting."""
        self.unfollowed: str | None = None
        """Why the server does not follow this ComfyUI."""
        self.offer: Path | None = None
        """A library that `serve` made, until the user has said whether to use it."""
        self._settings, self._describe, self._address = settings, describe, address
        self._wake = threading.Event()
        self._published = threading.Condition()
        self._is_switching = False
        self._shown_token: str | None = None
        self._last_warning: str | None = None

    def start(self) -> None:
        threading.Thread(target=self._supervise, name="promptarium", daemon=True).start()

    def wait(self, seconds: float) -> Server:
        """The server, after a wait if it is starting."""
        with self._published:
            self._published.wait_for(lambda: self.server or self.problem, seconds)
            if self.server:
                return self.server
            raise PromptariumError(self.problem or "Promptarium's server is still starting.")

    def answer_offer(self, accept: bool) -> None:
        offer = self.offer
        if offer:
            self._settings.choose_library(offer if accept else self._settings.folder)
            self.offer = None
            if accept:
                self._publish(None)
                self._is_switching = True
                self._wake.set()

    def show_token_link(self) -> None:
        """Prints the link for other devices, once."""
        server, address = self.server, self._address()
        if server and server.token != self._shown_token:
            self._shown_token = server.token
            link = f"{address.public_url or address.url}/promptarium/?token={server.token}"
            # ComfyUI hands what goes through `logging` or `sys.stderr` to anyone, at /internal/logs.
            with contextlib.suppress(OSError):
                os.write(2, f"[Promptarium] From another device or through a proxy, open {link}\n".encode())

    def _supervise(self) -> None:
        delay = FIRST_RETRY
        while True:
            began, self._is_switching = time.monotonic(), False
            try:
                self._serve(self._settings.library)
            except Exception as error:  # Whatever it is, the next attempt may do better.
                self._publish(None, str(error))
                self._warn(f"{error}\nComfyUI works without it, and the pack keeps trying.")
            if self._is_switching or time.monotonic() - began > STEADY_AFTER:
                delay = FIRST_RETRY
            if not self._is_switching:
                time.sleep(delay)
                delay = min(delay * 2, LAST_RETRY)

    def _serve(self, library: Path) -> None:
        """Returns when a server that worked has ended, and raises if there was none."""
        running = Server.last_of(library)
        if running and running.is_running():
            self._attend(running, library, lambda: Server.last_of(library) == running and running.is_running())
            return

        # A mistyped or unplugged folder must not become a new, empty library.
        if library != self._settings.folder and not library.is_dir():
            raise PromptariumError(f"The library {library} is not there. It is named in {self._settings.file}.")
        process = ServerProcess(find_binary(self._settings), library, on_change=self._wake.set)
        try:
            while not (process.is_ready or process.has_ended):
                self._pause()
            server = Server.last_of(library) if process.is_ready else None
            if server:
                self._attend(server, library, lambda: not process.has_ended)
        finally:
            process.stop()
        if not server:
            raise PromptariumError(process.last_words)
        if not self._is_switching:
            self._warn(f"{process.last_words} Starting it again.")

    def _attend(self, server: Server, library: Path, is_alive: Callable[[], bool]) -> None:
        self._look_for_offer(library)
        self._introduce(server)
        self._publish(server)
        address, folder = self._address(), moved_to(library)
        log.info("[Promptarium] The workspace is at %s/promptarium/ and its library in %s", address.url, folder)
        if address.public_url:
            self.show_token_link()
        introduced = time.monotonic()
        while not self._is_switching and is_alive():
            if self.unfollowed and time.monotonic() - introduced > LAST_RETRY:
                self._introduce(server)
                introduced = time.monotonic()
            self._pause()
        self._publish(None)

    def _introduce(self, server: Server) -> None:
        try:
            server.post("hosts", self._describe())
            self.unfollowed = self._last_warning = None
        except PromptariumError as error:
            self.unfollowed = str(error)
            self._warn(f"The server does not follow this ComfyUI: {error}")

    def _look_for_offer(self, library: Path) -> None:
        if self._settings.chosen_library or self.offer:
            return
        # A server that the user started needs no binary here.
        with contextlib.suppress(PromptariumError):
            found = standalone_library(find_binary(self._settings))
            if found and moved_to(found).resolve() != moved_to(library).resolve():
                self.offer = found
                log.info("[Promptarium] There is another library in %s. The editor asks whether to use it.", found)

    def _publish(self, server: Server | None, problem: str | None = None) -> None:
        with self._published:
            self.server, self.problem = server, problem
            self._published.notify_all()

    def _pause(self) -> None:
        self._wake.wait(CHECK_EVERY)
        self._wake.clear()

    def _warn(self, message: str) -> None:
        if message != self._last_warning:
            self._last_warning = message
            log.warning("[Promptarium] %s", message)
