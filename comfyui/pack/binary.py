"""Finding the `promptarium` program."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from .errors import PromptariumError
from .settings import Settings, read_object

INSTALL_RECORD = Path(__file__).parent.parent / "installed.json"


def find_binary(settings: Settings) -> Path:
    tried = []
    for place, path in _candidates(settings):
        if path and path.is_file() and os.access(path, os.X_OK):
            return path.absolute()
        tried.append(f"\n  - {place}: {f'{path} is not a program' if path else 'nothing'}")
    raise PromptariumError(
        f"Cannot find the promptarium program. Tried:{''.join(tried)}\n"
        f'Install its wheel in ComfyUI\'s Python, or set "binary" in {settings.file}.'
    )


def _candidates(settings: Settings) -> Iterator[tuple[str, Path | None]]:
    # A program that the user named is never replaced by another, which could upgrade the library.
    for place, named in [("PROMPTARIUM_BIN", _path(os.environ.get("PROMPTARIUM_BIN"))), ("pack.json", settings.binary)]:
        yield place, named
        if named:
            return
    yield "the program that installed this pack", _path(read_object(INSTALL_RECORD).get("binary"))
    yield "the promptarium wheel", _from_wheel()
    yield "PATH", _path(shutil.which("promptarium"))


def _from_wheel() -> Path | None:
    try:
        import promptarium_bin

        return promptarium_bin.find()
    except (ImportError, FileNotFoundError):
        return None


def _path(value: object) -> Path | None:
    return Path(value) if value and isinstance(value, str) else None
