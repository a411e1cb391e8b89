"""The host's folders."""

import argparse
import shutil
from pathlib import Path


class Folders:
    """Laid out as ComfyUI does, and answering the questions that packs put to `folder_paths`."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.base = Path(arguments.base_directory).absolute()
        self.output = Path(arguments.output_directory or self.base / "output").absolute()
        self.user = Path(arguments.user_directory or self.base / "user").absolute()
        self.temp = self.base / "temp"
        self.custom_nodes = self.base / "custom_nodes"
        self.base_path = str(self.base)
        self.models_dir = str(self.base / "models")
        shutil.rmtree(self.temp, ignore_errors=True)
        for folder in (self.base / "input", self.user, self.custom_nodes):
            folder.mkdir(parents=True, exist_ok=True)
        # The output folder is left out: a new ComfyUI base directory has none until the first save.

    def get_output_directory(self) -> str:
        return str(self.output)

    def get_input_directory(self) -> str:
        return str(self.base / "input")

    def get_temp_directory(self) -> str:
        return str(self.temp)

    def get_user_directory(self) -> str:
        return str(self.user)

    def get_folder_paths(self, kind: str) -> list[str]:
        return [str(self.custom_nodes if kind == "custom_nodes" else self.base / "models" / kind)]
