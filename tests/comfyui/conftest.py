"""Fixtures that start processes and end them with the test."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import Host, Promptarium, Service  # noqa: E402


def services(kind: type[Service], folder: Path) -> Iterator[Callable[..., Service]]:
    made: list[Service] = []

    def make(*options: str | Path, env: dict[str, str] | None = None) -> Service:
        made.append(kind(folder / f"{kind.__name__.lower()}-{len(made)}", *options, env=env))
        return made[-1]

    yield make
    for service in made:
        if service.process:
            service.stop()
            print(f"--- {service.root.name}\n{service.log()}")


@pytest.fixture
def new_host(tmp_path: Path) -> Iterator[Callable[..., Host]]:
    """Makes hosts from options and `env`. They are not started yet."""
    yield from services(Host, tmp_path)


@pytest.fixture
def new_promptarium(tmp_path: Path) -> Iterator[Callable[..., Promptarium]]:
    """Makes servers from options of `serve` and `env`. They are not started yet."""
    yield from services(Promptarium, tmp_path)


@pytest.fixture
def host(new_host: Callable[..., Host]) -> Host:
    return new_host().start()


@pytest.fixture
def promptarium(new_promptarium: Callable[..., Promptarium]) -> Promptarium:
    return new_promptarium().start()
