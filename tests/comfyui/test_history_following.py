"""Reaching a host, finding its folder, and finding runs that are not at the end of its history."""

import base64
import contextlib
import socket
import threading
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

import pytest

from graphs import node, text_to_image
from harness import Host, Promptarium, eventually
from studio import Studio

LOGIN = "me:hunter2"


def relay(client: socket.socket, port: int) -> None:
    """Passes on requests that are under `/comfy` and have the password."""
    with client, socket.create_connection(("127.0.0.1", port)) as upstream, contextlib.suppress(OSError):

        def answer() -> None:
            with contextlib.suppress(OSError):
                while data := upstream.recv(1 << 16):
                    client.sendall(data)

        threading.Thread(target=answer, daemon=True).start()
        while data := client.recv(1 << 16):
            is_admitted = data.startswith(b"GET /comfy/") and base64.b64encode(LOGIN.encode()) in data
            if data.startswith(b"GET ") and not is_admitted:
                client.sendall(b"HTTP/1.1 401 No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
                return
            upstream.sendall(data.replace(b"GET /comfy/", b"GET /", 1))


@pytest.fixture
def guarded(host: Host) -> Iterator[str]:
    """The address of a reverse proxy in front of the host."""
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def accept() -> None:
            with contextlib.suppress(OSError):
                while True:
                    arguments = (listener.accept()[0], urlsplit(host.url).port)
                    threading.Thread(target=relay, args=arguments, daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}/comfy"


def test_a_host_behind_a_prefix_and_a_password_is_remembered(
    host: Host, guarded: str, new_promptarium: Callable
) -> None:
    # The proxy named here would refuse the socket, so it must be ignored for loopback.
    server = new_promptarium("--verbose", env={"HTTP_PROXY": f"http://{guarded.split('/')[0]}", "NO_PROXY": ""}).start()
    server.post("/hosts", {"url": guarded})
    assert "password" in eventually(lambda: server.get("/hosts")["items"][0]["fault"])

    server.post("/hosts", {"url": f"http://{LOGIN}@{guarded}/"})
    Studio(host, server).run(text_to_image("a fox"))
    server.stop()
    server.start()
    Studio(host, server).run(text_to_image("an owl"))

    assert "hunter2" not in f"{server.get('/hosts')} {server.get('/runs')} {server.log()}"


def test_the_output_folder_is_found_within_a_source_by_time_and_not_by_name(
    host: Host, new_promptarium: Callable
) -> None:
    host.run(text_to_image("a fox"))
    host.post("/history", {"clear": True})
    decoy = host.root / "decoy"
    decoy.mkdir()
    (decoy / "ComfyUI_00002_.png").hardlink_to(host.output / "ComfyUI_00001_.png")
    studio = Studio(host, new_promptarium(decoy, host.root, "--comfyui", host.url).start())
    studio.wait_for_state("connected")
    assert studio.status()["output_source"] is None

    [image] = studio.run(text_to_image("an owl"))["run"]["images"]

    assert (image["path"], image["source_id"]) == ("output/ComfyUI_00002_.png", studio.status()["output_source"])


def test_an_id_used_again_is_found_far_back_in_the_history(host: Host, promptarium: Promptarium) -> None:
    graph = {"note": node("ShowText", text="again")}
    job = host.submit(graph)
    last = [host.submit(graph) for _ in range(40)][-1]
    studio = Studio.following(host, promptarium)
    studio.recorded(last)

    host.run(graph, prompt_id=job)

    eventually(lambda: [run["outcome"] for run in studio.runs_of(job)] == ["succeeded"] * 2)


def test_a_text_that_was_shown_on_its_way_to_the_encoder_is_the_pictures_prompt(studio: Studio) -> None:
    nodes = {"muse": node("Muse", seed=3), "shown": node("ShowText", text=["muse", 0])}

    studio.run(text_to_image(["muse", 0]) | nodes)

    assert studio.paths("moons") == ["ComfyUI_00001_.png"]
