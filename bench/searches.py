"""The time of the first page of a search, with its total, in a large library."""

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from inputs import Folder, Inputs
from table import Row, Target, duration, fault_row, speed_row, times

SEARCH = Target(floor=5, goal=10)
# As many as the baseline makes in one of its runs.
REQUESTS = 5
# Forms that the baseline cannot answer.
OTHER_QUERIES = (
    "",
    "m",
    "portrait forest",
    '"detailed portrait"',
    "-masterpiece",
    "forest -portrait",
    "fox OR owl",
    "model:safetensors",
)
COMMAND_QUERY = "lighthouse"


def measure(inputs: Inputs) -> Iterator[Row]:
    folder = inputs.large
    baselines: dict[str, list[float]] = defaultdict(list)
    samples: dict[str, list[float]] = defaultdict(list)
    totals: dict[str, int] = {}
    with inputs.new_library() as library:
        library.run("scan", folder.output)
        with library.serve() as server:
            for _ in server.busy_moments():
                pass
            for _ in range(inputs.runs):
                for word, milliseconds in inputs.baseline("search", folder.truth_file).items():
                    baselines[word].append(milliseconds / 1000)
                # The server may have closed the connection while it was idle.
                server.connection.close()
                server.get("health")
                for query in [*baselines, *OTHER_QUERIES] * REQUESTS:
                    seconds, totals[query] = server.first_page(query)
                    samples[query].append(seconds)
        command = median(library.seconds("--json", "search", COMMAND_QUERY, "--limit=100") for _ in range(inputs.runs))

    def name(query: str) -> str:
        return f"Search {f'`{query}`' if query else 'for everything'} ({totals[query]:,} found)"

    words = {word: (median(samples[word]), median(baseline)) for word, baseline in baselines.items()}
    for word, (ours, theirs) in words.items():
        yield speed_row(name(word), ours, theirs)
    ratio = median(theirs / ours for ours, theirs in words.values())
    figure, baseline = (duration(median(side)) for side in zip(*words.values(), strict=True))
    title = f"Search of {len(folder.truth):,} files, median over those words"
    yield Row(title, figure, baseline, f"{times(ratio)} as fast", *SEARCH.judge(ratio, times))
    yield Row("First request for each of them, median", duration(median(samples[word][0] for word in words)))
    yield fault_row("Wrong totals among them", sum(totals[word] != matches(folder, word) for word in words), len(words))
    for query in OTHER_QUERIES:
        yield Row(name(query), duration(median(samples[query])))
    yield Row(f"The command `search {COMMAND_QUERY} --limit 100`", duration(command))


def matches(folder: Folder, word: str) -> int:
    """How many positives hold a Latin `word` at the start of a word, or a Japanese one anywhere."""
    boundary = r"(?<![^\W_])" if word.isascii() else ""
    pattern = re.compile(boundary + re.escape(word), re.IGNORECASE)
    return sum(bool(pattern.search(truth.positive)) for truth in folder.truth.values())
