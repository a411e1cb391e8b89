"""Locates the `promptarium` program that this wheel installed."""

from importlib import metadata
from pathlib import Path


def find() -> Path:
    """The program's path, from the installer's own record, so that it need not be on PATH."""
    files = metadata.files("promptarium") or []
    places = [Path(file.locate()).resolve() for file in files if file.name in ("promptarium", "promptarium.exe")]
    for place in places:
        if place.is_file():
            return place
    raise FileNotFoundError("The promptarium program is missing from its wheel's files. Install the wheel again.")
