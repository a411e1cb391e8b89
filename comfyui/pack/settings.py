"""The pack's settings, in `user/__promptarium/pack.json`."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from .errors import PromptariumError


@dataclass(frozen=True)
class Settings:
    """Read at each use, so that a corrected file needs no restart of ComfyUI."""

    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / "pack.json"

    @property
    def binary(self) -> Path | None:
        return self._path("binary")

    @property
    def chosen_library(self) -> Path | None:
        return self._path("library")

    @property
    def library(self) -> Path:
        return self.chosen_library or self.folder

    def choose_library(self, library: Path) -> None:
        # A relative path survives when a portable ComfyUI is moved.
        settings = read_object(self.file) | {"library": "." if library == self.folder else str(library)}
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.file.with_suffix(".tmp")
        with draft.open("w", encoding="utf-8") as file:
            print(json.dumps(settings, indent=2), file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(self.file)

    def _path(self, name: str) -> Path | None:
        value = read_object(self.file).get(name)
        if value is None:
            return None
        if not isinstance(value, str):
            raise PromptariumError(f'"{name}" in {self.file} must be a path in quotes.')
        return self.folder / value


def read_object(file: Path) -> dict[str, object]:
    """The JSON object in a file, which is empty if there is no file."""
    try:
        found = json.loads(file.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise PromptariumError(f"Cannot read {file}: {error}") from error
    if not isinstance(found, dict):
        raise PromptariumError(f"{file} must hold a JSON object.")
    return found
