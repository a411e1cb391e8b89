"""The six nodes, as saved workflows and ComfyUI's history see them."""

import json
import subprocess

import pytest

from graphs import CLIP, manager, node, text_to_image
from harness import BINARY, eventually

DESCRIBER = """
from aiohttp import web
from nodes import NODE_CLASS_MAPPINGS
from server import PromptServer

@PromptServer.instance.routes.get("/describe/{name}")
async def describe(request):
    node = NODE_CLASS_MAPPINGS[request.match_info["name"]]
    return web.json_response([node.INPUT_TYPES(), getattr(node, "RETURN_NAMES", node.RETURN_TYPES), node.CATEGORY])
"""


@pytest.fixture
def serverless(new_packed):
    """The text nodes must need no server."""
    packed = new_packed(PROMPTARIUM_BIN="/nonexistent")
    packed.add_pack("describer", DESCRIBER)
    return packed.start(until="down").host


def shown(host, source, *slots):
    """What the outputs of the node `source` hold, and its own UI data."""
    graph = {"model": node("CheckpointLoaderSimple", ckpt_name="base"), "source": source}
    outputs = host.run(graph | {f"show{slot}": node("ShowText", text=["source", slot]) for slot in slots})["outputs"]
    return [outputs[f"show{slot}"]["text"] for slot in slots], outputs["source"]


def test_widgets_and_outputs_keep_the_order_that_saved_workflows_rely_on(serverless):
    classic = "text category tags search_text prepend_text append_text"
    expected = {
        "PromptManager": (classic, "clip", "CONDITIONING STRING"),
        "PromptManagerText": (classic, "", "STRING"),
        "PromptManagerFocused": (
            "text category tags search_text",
            "clip prepend_text append_text",
            "CONDITIONING STRING",
        ),
        "PromptManagerSplit": (
            "text category tags search_text",
            "clip prepend_text append_text",
            "CONDITIONING STRING",
        ),
        "PromptManagerPair": (
            "text negative_text category tags search_text",
            "clip prepend_text append_text",
            "positive negative positive_text negative_text",
        ),
        "PromptSearchList": ("text category tags min_rating limit skip_multipart", "", "prompts preview count"),
    }
    for name, layout in expected.items():
        declared, outputs, menu = serverless.get(f"/describe/{name}")
        inputs = declared["required"] | declared["optional"]
        sockets = [name for name, (kind, options) in inputs.items() if kind == "CLIP" or options.get("forceInput")]
        widgets = [name for name in inputs if name not in sockets]
        assert tuple(map(" ".join, [widgets, sockets, outputs])) == layout
        assert menu == "🫶 ComfyAssets/🧠 Prompts"


def test_pieces_are_joined_by_one_space_and_the_main_text_is_not_trimmed(serverless):
    for prepend, text, append, final in [
        (" pre, ", " mid  ", " post ", "pre,  mid   post"),
        ("a", "", "b", "a b"),
        ("  ", "狐 🦊", "\n", "狐 🦊"),
        (None, None, None, ""),
    ]:
        source = node("PromptManagerText", text=text, prepend_text=prepend, append_text=append)
        assert shown(serverless, source, 0)[0] == [[final]]


def test_the_encoders_encode_the_final_text_and_report_it(serverless):
    inputs = {"text": "a fox", "clip": CLIP, "prepend_text": "ink, ", "category": "wild", "tags": "red, ,fur"}
    report = {
        "version": 1,
        "positive": {"raw": "a fox", "final": "ink, a fox", "prepend": "ink, ", "append": ""},
        "category": "wild",
        "tags": "red, ,fur",
    }
    for name in ["PromptManager", "PromptManagerFocused", "PromptManagerSplit"]:
        outputs = [[["ink, a fox"]], ["ink, a fox"]]
        assert shown(serverless, node(name, **inputs), 0, 1) == (outputs, {"promptarium": [report]})

    outputs, ui = shown(serverless, node("PromptManagerPair", negative_text=" fog ", **inputs), 0, 1, 2, 3)
    assert outputs == [[["ink, a fox"]], [[" fog "]], ["ink, a fox"], [" fog "]]
    assert ui == {"promptarium": [report | {"negative": {"raw": " fog ", "final": " fog "}}]}


def test_saved_files_read_rightly_even_where_the_old_nodes_would_look_overwritten(serverless):
    serverless.run(text_to_image(manager("ink fox", prepend_text="ink"), manager("ink fox", append_text="fox")))
    [picture] = serverless.output.iterdir()
    record = json.loads(subprocess.run([BINARY, "--json", "inspect", picture], capture_output=True).stdout)
    assert [record[side]["text"] for side in ("positive", "negative")] == ["ink ink fox", "ink fox fox"]


def test_a_search_without_a_server_fails_the_job_and_generates_nothing(serverless):
    entry = serverless.run(text_to_image(["list", 0]) | {"list": node("PromptSearchList")})
    [error] = [data["exception_message"] for event, data in entry["status"]["messages"] if event == "execution_error"]
    assert "cannot search the library" in error and "/nonexistent is not a program" in error
    assert not serverless.output.exists()


def test_a_search_waits_for_a_server_that_is_starting_and_sees_later_prompts(new_packed):
    packed = new_packed()
    packed.hold.touch()
    host, search = packed.start(until="starting").host, node("PromptSearchList", text="fox")
    job = host.submit({"list": search})
    eventually(lambda: host.get("/queue")["queue_running"])
    packed.hold.unlink()
    host.wait_until_idle()
    assert host.get(f"/history/{job}")[job]["outputs"] == {"list": {"text": ["No results found"]}}
    assert shown(host, search, 0, 2)[0] == [[""], [0]]

    for text in ["a red\n fox", "an owl", "a grey fox"]:
        packed.api.post("/prompts", {"text": text})
    outputs = [["a grey fox", "a red fox"], ["[1] a grey fox\n[2] a red fox"], [2]]
    assert shown(host, search, 0, 1, 2) == (outputs, {"text": ["Found 2 prompts"]})
