"""The time of each list, facet and edit route in a large library that has been worked in."""

import random
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from urllib.parse import urlencode

from inputs import Inputs
from product import Record, Server
from table import Row, Target, speed_row

ONE_SEARCH = Target(floor=1)
TEN_SEARCHES = Target(floor=0.1)
BULK = 10_000
TAGS = 300
IMAGES_A_TAG = 1000
REQUESTS = 3

PROMPT_SORTS = ("newest", "oldest", "name", "rating", "uses", "last-used", "images")
PROMPT_QUERIES = ("masterpiece", "lighthouse", '"portrait"', "-forest", "tag:kept", "neg:blurry", "model:safetensors")
FACET_QUERIES = ("", "masterpiece", "lighthouse", "model:safetensors", "tag:tag-7", "rating:>=4")
IMAGE_QUERIES = ("tag:tag-7", "rating:>=4", "is:favorite", "is:untagged", "category:work", "collection:best")
COMPLETIONS = ("mo", "model:", "lora:", "node:", "tag:t", "folder:")


class Timer:
    """Makes requests, and keeps their times by name."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.samples: dict[str, list[float]] = defaultdict(list)

    def get(self, route: str, **parameters: str) -> Record:
        seconds, answer = self.server.get(f"{route}?{urlencode(parameters)}")
        shown = "&".join(f"{name}={value}" for name, value in parameters.items())
        self.samples[f"`GET /{route}{'?' if shown else ''}{shown}`"].append(seconds)
        return answer

    def send(self, name: str, method: str, route: str, body: Record | None = None) -> Record:
        seconds, answer = self.server.send(method, route, body)
        self.samples[name].append(seconds)
        return answer


def measure(inputs: Inputs) -> Iterator[Row]:
    folder, chance = inputs.large, random.Random(inputs.seed)
    baselines: list[float] = []
    with inputs.new_library() as library:
        library.run("scan", folder.output)
        images = [record["id"] for record in library.records()]
        with library.serve() as server:
            for _ in server.busy_moments():
                pass
            work_in(server, images, chance)
            timer, bulk = Timer(server), Timer(server)
            for _ in range(inputs.runs):
                baselines.append(median(inputs.baseline("search", folder.truth_file).values()) / 1000)
                # The server may have closed the connection while it was idle.
                server.connection.close()
                server.get("health")
                for _ in range(REQUESTS):
                    # Edits come between the rounds of lists, so that no list is answered from before one.
                    edit_image(timer, chance.choice(images))
                    edit_prompt(timer, f"a new prompt {chance.random()}")
                    edit_names(timer, chance.sample(images, 100))
                    list_everything(timer)
                tag_many(bulk, chance.sample(images, BULK))

    for timed, target in ((timer, ONE_SEARCH), (bulk, TEN_SEARCHES)):
        for name, samples in timed.samples.items():
            yield speed_row(name, median(samples), median(baselines), target)


def mark(images: list[int], **change: object) -> Record:
    return {"selection": {"images": images}, "change": change}


def work_in(server: Server, images: list[int], chance: random.Random) -> None:
    changes: list[Record] = [{"add_tags": [f"tag-{number}"]} for number in range(TAGS)]
    changes += [{"rating": 1 + number % 5, "favorite": number % 4 == 0} for number in range(20)]
    changes += [{"category": "work"}, {"add_collections": ["best"]}] * 5
    for change in changes:
        server.send("POST", "edits", mark(chance.sample(images, IMAGES_A_TAG), **change))
    change = {"add_tags": ["kept"], "category": "scenes", "rating": 4}
    server.send("POST", "prompts/edit", {"selection": {"matching": {"q": "lighthouse"}}, "change": change})
    for _ in server.busy_moments():
        pass


def list_everything(timer: Timer) -> None:
    for query in FACET_QUERIES:
        timer.get("facets", q=query)
    for query in IMAGE_QUERIES:
        timer.get("images", q=query)
    for text in COMPLETIONS:
        timer.get("completions", q=text)
    for sort in PROMPT_SORTS:
        timer.get("prompts", sort=sort, limit="40")
    for query in PROMPT_QUERIES:
        timer.get("prompts", q=query, limit="40")
    for route in (
        "tags",
        "categories",
        "collections",
        "views",
        "trash",
        "edits",
        "sources",
        "folders",
        "review",
        "jobs",
    ):
        timer.get(route)
    prompt = timer.server.get("prompts?sort=images&limit=1")[1]["items"][0]["id"]
    timer.send("Open the prompt with most images", "GET", f"prompts/{prompt}")
    timer.send("List its images", "GET", f"images?q=prompt:{prompt}")


def edit_image(timer: Timer, image: int) -> None:
    timer.send("Rate an image", "PUT", f"images/{image}/rating", {"rating": 3})
    timer.send("Tag an image", "PATCH", f"images/{image}/marks", {"add_tags": ["seen"], "note": "a note"})
    timer.send("Trash an image", "POST", f"images/{image}/trash")
    timer.send("Put it back", "POST", f"images/{image}/restore")


def edit_prompt(timer: Timer, text: str) -> None:
    prompt = timer.send("Create a prompt", "POST", "prompts", {"text": text})["prompt"]["id"]
    change = {"change": {"title": "A title", "add_tags": ["kept"]}}
    timer.send("Edit a prompt", "PATCH", f"prompts/{prompt}", change)
    variant = timer.send("Add a negative", "POST", f"prompts/{prompt}/variants", {"negative": "blurry"})["variant"]
    timer.send("Edit a variant", "PATCH", f"variants/{variant['id']}", change)
    doomed = {"selection": {"prompts": [prompt]}, "with_variants": True}
    undo = timer.send("Delete a prompt", "POST", "prompts/delete", doomed)["undo"]
    timer.send("Undo that", "POST", "prompts/undo", undo)


def edit_names(timer: Timer, images: list[int]) -> None:
    timer.send("Tag 100 images", "POST", "edits", mark(images, add_tags=["slip"]))
    tag = f"tags/{timer.server.get('tags?q=slip')[1]['items'][0]['id']}"
    timer.send("Rename their tag", "PATCH", tag, {"name": "slipped"})
    token = timer.send("Ask what deleting it would do", "GET", f"{tag}/impact")["token"]
    timer.send("Delete it", "DELETE", f"{tag}?token={token}")
    view = timer.send("Save a view", "POST", "views", {"name": "Foxes", "state": {"q": "fox"}})["id"]
    timer.send("Update a view", "PATCH", f"views/{view}", {"state": {"q": "red fox"}})
    timer.send("Delete a view", "DELETE", f"views/{view}")


def tag_many(timer: Timer, images: list[int]) -> None:
    edit = timer.send(f"Tag {len(images):,} images", "POST", "edits", mark(images, add_tags=["bulk"]))
    if (tagged := timer.server.first_page("tag:bulk")[1]) != len(images):
        raise RuntimeError(f"{tagged} images had the tag when the edit was answered")
    timer.send("Undo that", "POST", f"edits/{edit['edit']}/undo")
