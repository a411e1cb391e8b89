"""Fixtures that start processes and end them with the test."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "studio")

from harness import Host, Promptarium, Service  # noqa: E402
from packed import Packed  # noqa: E402
from studio import Studio  # noqa: E402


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


@pytest.fixture
def studio(host: Host, promptarium: Promptarium) -> Studio:
    """A host that the server follows."""
    return Studio.following(host, promptarium)


@pytest.fixture
def new_packed(new_host: Callable[..., Host], tmp_path: Path) -> Callable[..., Packed]:
    """Makes a host that has the node pack, from options and variables. It is not started yet."""
    return partial(Packed, new_host, tmp_path)
