"""Promptarium's node pack: six nodes, and the server behind ComfyUI's own port."""

from .pack import host
from .pack.nodes import CLASSES as NODE_CLASS_MAPPINGS
from .pack.nodes import DISPLAY_NAMES as NODE_DISPLAY_NAME_MAPPINGS

__all__ = ["NODE_CLASS_MAPPINGS", "NODE_DISPLAY_NAME_MAPPINGS", "WEB_DIRECTORY"]

WEB_DIRECTORY = "./web"

host.join()
