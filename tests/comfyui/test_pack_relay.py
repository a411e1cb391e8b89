"""What the proxy carries, seen from a server that only reports what reaches it."""

import asyncio
import gzip
import hashlib
import threading
from http.client import IncompleteRead

import aiohttp
import pytest
from aiohttp import web

from harness import PATIENCE


class Mirror:
    def __init__(self) -> None:
        self.arrived, self.abandoned = threading.Event(), threading.Event()

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path == "/socket":
            socket = web.WebSocketResponse()
            await socket.prepare(request)
            await socket.send_str(request.headers["X-Promptarium-Peer"])
            await socket.send_bytes(await socket.receive_bytes())
            await socket.close(code=4001, message=b"done")
            return socket
        if request.path == "/forbidden":
            return web.Response(status=403)
        if request.path == "/silence":
            self.arrived.set()
            try:
                await asyncio.Future()
            finally:
                self.abandoned.set()
        if request.path == "/half":
            response = web.StreamResponse()
            await response.prepare(request)
            await response.write(b"half")
            request.transport.close()
            return response
        digest = hashlib.sha256()
        async for chunk in request.content.iter_any():
            self.arrived.set()
            digest.update(chunk)
        seen = {"path": request.raw_path, "headers": list(request.headers.items()), "body": digest.hexdigest()}
        return web.json_response(seen)


@pytest.fixture
def mirror():
    mirror, loop = Mirror(), asyncio.new_event_loop()

    async def start():
        runner = web.ServerRunner(web.Server(mirror.handle, handler_cancellation=True))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    runner = loop.run_until_complete(start())
    mirror.url = f"http://127.0.0.1:{runner.addresses[0][1]}/"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield mirror
    asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def packed(mirror, new_packed):
    packed = new_packed("--max-upload-size", "1")
    packed.library.mkdir(parents=True)
    for name, text in {"server.url": mirror.url, "token": "the-token", "pack-secret": "the-secret"}.items():
        (packed.library / name).write_text(text)
    packed.start()
    mirror.arrived.clear()
    return packed


def test_paths_and_queries_arrive_as_they_were_sent(packed):
    for tail in ["/", "/a%2Fb/%25%20%0A%FF?q=a%26b+c%2B&q=%E7%8B%90&empty", "//twice/", "/api/promptarium/x"]:
        for alias in ["", "/api"]:
            assert packed.send("GET", f"{alias}/promptarium{tail}").json()["path"] == tail
            classic = f"{alias}/prompt_manager{tail}"
            assert packed.send("GET", classic).json()["path"] == classic


def test_the_server_hears_of_the_real_caller_once_and_never_gets_the_token_from_the_pack(packed):
    headers = packed.send("GET", "/promptarium/", Host="studio.example:81", X_Promptarium_Peer="::1").json()["headers"]
    assert sorted(pair for pair in headers if pair[0] not in ("Host", "Accept-Encoding")) == [
        ["X-Promptarium-Host", "studio.example:81"],
        ["X-Promptarium-Peer", "127.0.0.1"],
        ["X-Promptarium-Secret", "the-secret"],
    ]


def test_an_upload_is_streamed_past_comfyui_s_limit(packed, mirror):
    part = bytes(range(256)) * 8192

    def parts():
        yield part
        assert mirror.arrived.wait(PATIENCE)
        yield part

    expected = hashlib.sha256(part * 2).hexdigest()
    assert packed.send("POST", "/promptarium/", parts()).json()["body"] == expected
    assert packed.send("PUT", "/promptarium/", part * 2).json()["body"] == expected
    assert (
        packed.send("PUT", "/promptarium/", gzip.compress(part * 2), Content_Encoding="gzip").json()["body"] == expected
    )


def test_a_broken_connection_is_passed_on_both_ways(packed, mirror):
    connection = packed.connect()
    connection.request("GET", "/promptarium/silence")
    assert mirror.arrived.wait(PATIENCE)
    connection.close()
    assert mirror.abandoned.wait(PATIENCE)

    with pytest.raises((IncompleteRead, ConnectionResetError)):
        packed.send("GET", "/promptarium/half")
    assert "Traceback" not in packed.host.log()


def test_a_websocket_carries_messages_its_close_code_and_a_refusal(packed):
    async def talk():
        async with aiohttp.ClientSession(packed.host.url) as session:
            async with session.ws_connect("/promptarium/socket") as socket:
                assert await socket.receive_str() == "127.0.0.1"
                await socket.send_bytes(b"\0\xff")
                assert await socket.receive_bytes() == b"\0\xff"
                closing = await socket.receive()
                assert (closing.data, closing.extra) == (4001, "done")
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await session.ws_connect("/promptarium/forbidden")

    asyncio.run(talk())
