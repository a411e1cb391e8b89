"""Loads what is in `custom_nodes`, with the modules that a pack expects of its host."""

import argparse
import importlib.util
import logging
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

from .folders import Folders
from .server import PromptServer


def load_all(server: PromptServer, folders: Folders, arguments: argparse.Namespace) -> None:
    cli_args = SimpleNamespace(args=arguments)
    sys.modules.update(
        {
            "server": SimpleNamespace(PromptServer=PromptServer),
            "folder_paths": folders,
            "nodes": SimpleNamespace(NODE_CLASS_MAPPINGS=server.nodes, EXTENSION_WEB_DIRS=server.web_folders),
            "comfy": SimpleNamespace(cli_args=cli_args, __path__=[]),
            "comfy.cli_args": cli_args,
        }
    )
    core = set(server.nodes)
    for path in sorted(folders.custom_nodes.iterdir()):
        if path.name == "__pycache__" or path.suffix == ".disabled" or not (path.is_dir() or path.suffix == ".py"):
            continue
        try:
            pack = import_pack(path)
        except Exception:
            logging.exception("IMPORT FAILED: %s", path)
            continue
        classes = getattr(pack, "NODE_CLASS_MAPPINGS", {})
        server.nodes.update({name: node for name, node in classes.items() if name not in core})
        web_folder = getattr(pack, "WEB_DIRECTORY", None)
        if web_folder and (path / web_folder).is_dir():
            server.web_folders[path.name] = path / web_folder


def import_pack(path: Path) -> ModuleType:
    # As in ComfyUI, a pack cannot be imported by its folder's name, so its own imports must be relative.
    name = str(path).replace(".", "_")
    spec = importlib.util.spec_from_file_location(name, path / "__init__.py" if path.is_dir() else path)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]
