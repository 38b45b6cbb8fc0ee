#!/usr/bin/env python3
"""From a bug report to the code that was then changed, on SWE-bench (Jimenez et al., MIT).

    benches/tasks.py target/release/boop verified.jsonl [--without lite.jsonl] [--every N]

The files are the test splits of SWE-bench_Verified and SWE-bench_Lite, as the `datasets` library's `to_json` writes
them. A task is asked of the repository as it was before its fix, with the history up to there.

top1    the first hit is a changed file
top5    all changed files are among the first five hits
line    a 2,000-token payload has a line that was changed, or the line above one that was added
"""

import argparse
import json
import re
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from client import Json, Server, command_of, index, path_of
from scoring import Score, means
from sources import Checkout, Source


def changed_lines(patch: str) -> dict[str, set[int]]:
    """By the path of each file that was there before, in the numbering that it had."""
    changed = defaultdict(set)
    for diff in re.split(r"^diff --git .*\n", patch, flags=re.MULTILINE):
        path = re.search(r"^--- a/(.*)", diff, flags=re.MULTILINE)
        hunks = re.findall(r"^@@ -(\d+).*\n((?:[-+ \\].*\n?)*)", diff, flags=re.MULTILINE)
        for start, lines in hunks if path else []:
            number = int(start) - 1
            for line in lines.splitlines():
                number += line.startswith((" ", "-"))
                if path and line.startswith(("-", "+")):
                    changed[path[1]].add(max(number, 1))
    return changed


def judge(server: Server, task: Json) -> Iterator[Score]:
    report, changed = task["problem_statement"], changed_lines(task["patch"])
    server.call("search", query="warm up")
    server.call("get_context", query=report.strip().split("\n")[0][:200])
    yield "title ms", server.last_seconds * 1000
    sent = server.call("get_context", query=report)["documents"]
    yield "report ms", server.last_seconds * 1000
    ranked = [path_of(hit) for hit in server.call("search", query=report, top_k=5)["results"]]
    yield "top1", bool(ranked) and ranked[0] in changed
    yield "top5", changed.keys() <= set(ranked)
    yield "line", any(hit["lines"][0] <= n <= hit["lines"][1] for hit in sent for n in changed.get(path_of(hit), []))


def scores(command: list[str], repository: str, tasks: list[Json]) -> Iterator[Score]:
    with tempfile.TemporaryDirectory() as home:
        checkout = Checkout(Source(repository, "HEAD"), Path(home, "project"))
        flags = ["--corpus", str(checkout.folder)]
        for task in sorted(tasks, key=lambda task: task["created_at"]):
            checkout.switch_to(task["base_commit"])
            index(command, flags, Path(home))
            with Server(command, flags, Path(home)) as server:
                yield from judge(server, task)


def print_row(name: str, found: list[Score]) -> None:
    shares = means(score for score in found if not score[0].endswith("ms"))
    titles, reports = ([ms for key, ms in found if key == wanted] for wanted in ("title ms", "report ms"))
    times = f"p50 {statistics.median(reports):.1f} ms, and {statistics.median(titles):.1f} ms for the title"
    print(f"{name:28}{len(reports):4}", *(f"  {key} {share:.3f}" for key, share in shares.items()), " ", times)


def read_tasks(file: Path | None) -> list[Json]:
    return [json.loads(line) for line in file.open()] if file else []


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("command", type=command_of)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--without", type=Path)
    parser.add_argument("--every", type=int, default=1)
    asked = parser.parse_args()
    left_out = {task["instance_id"] for task in read_tasks(asked.without)}
    by_repository = defaultdict(list)
    for task in [task for task in read_tasks(asked.tasks) if task["instance_id"] not in left_out][:: asked.every]:
        by_repository[task["repo"]].append(task)
    everything = []
    for repository, tasks in by_repository.items():
        found = list(scores(asked.command, repository, tasks))
        print_row(repository, found)
        everything += found
    print_row("all", everything)


if __name__ == "__main__":
    main()
