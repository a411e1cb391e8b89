"""What tests can do to this host and not to ComfyUI, under `/stand-in/`."""

import asyncio

from aiohttp import web

from .executor import Interrupted
from .server import PromptServer


def add_routes(server: PromptServer) -> None:
    """Also adds the `Gate` node, which passes `value` on once the gate of its `name` is open."""
    reached: set[str] = set()
    opened: set[str] = set()
    changed = server.jobs.changed

    class Gate:
        RETURN_TYPES = ("*",)
        FUNCTION = "hold"

        @staticmethod
        def INPUT_TYPES() -> dict:
            return {"required": {"value": ("*",), "name": ("STRING",)}}

        def hold(self, value: object, name: str) -> tuple[object]:
            with changed:
                reached.add(name)
                changed.notify_all()
                changed.wait_for(lambda: name in opened or server.interrupted.is_set())
            if server.interrupted.is_set():
                raise Interrupted
            return (value,)

    server.nodes["Gate"] = Gate

    @server.routes.get("/stand-in/gates/{name}")
    async def wait_until_reached(request: web.Request) -> web.Response:
        def wait() -> None:
            with changed:
                changed.wait_for(lambda: request.match_info["name"] in reached)

        await asyncio.to_thread(wait)
        return web.Response()

    @server.routes.post("/stand-in/gates/{name}")
    async def open_gate(request: web.Request) -> web.Response:
        with changed:
            opened.add(request.match_info["name"])
            changed.notify_all()
        return web.Response()

    @server.routes.get("/stand-in/idle")
    async def wait_until_idle(_: web.Request) -> web.Response:
        await asyncio.to_thread(server.jobs.wait_until_idle)
        return web.Response()

    @server.routes.post("/stand-in/history")
    async def plant_entries(request: web.Request) -> web.Response:
        """Adds or replaces entries as given, however odd, and sends `status`."""
        server.jobs.remember(await request.json())
        return web.Response()
