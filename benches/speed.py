#!/usr/bin/env python3
"""Servers side by side, on the same generated data and the same calls. Any build of boop may be a peer too.

    benches/speed.py search 100000 target/release/boop 'benches/peers.py bm25s'
    benches/speed.py graph 1000000 target/release/boop 'benches/peers.py scan'

Each call is new, and goes to the servers in an order drawn by lot, so neither a cache nor drift favours one.
"""

import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import generate
from client import Json, Server, command_of, index, megabytes

Call = tuple[str, str, Json]
"""What it is called in the table, its tool, and its arguments."""


def searches(_: int) -> Iterator[Call]:
    words = generate.Words(2)
    for _ in range(200):
        category = words.dice.choice(generate.CATEGORIES)
        yield "search", "search", {"query": words.phrase(2, 5), "top_k": 10}
        yield "filtered search", "search", {"query": words.phrase(2, 5), "top_k": 10, "category": category}
        yield "context", "get_context", {"query": words.phrase(2, 5)}


def graph_questions(nodes: int) -> Iterator[Call]:
    words = generate.Words(2)
    for word in words.dice.sample(words.vocabulary[:5000], 20):
        one, start, end = (f"n{words.dice.randrange(nodes)}" for _ in range(3))
        where = {"data.kind": words.dice.choice(generate.KINDS)}
        yield "node", "booboo_node", {"id": one}
        yield "search", "booboo_search", {"query": word}
        yield "path", "booboo_path", {"from": start, "to": end}
        yield "count", "booboo_count", {"where": where, "groupBy": "cluster", "since": words.date()}


def measure(commands: list[list[str]], flags: list[str], calls: list[Call]) -> dict[str, list[float]]:
    """Each figure, for each server."""
    figures = defaultdict(list)
    servers = []
    with ExitStack() as stack:
        for command in commands:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            indexing = index(command, flags, home)
            servers.append(stack.enter_context(Server(command, flags, home)))
            servers[-1].call(calls[0][1], **calls[0][2])
            starting = time.perf_counter() - servers[-1].started
            figures["index and first answer, s"].append(indexing + starting)
            figures["spawn to first answer, ms"].append(starting * 1000)
            figures["index on disk, MB"].append(megabytes(home))

        times: dict[str, dict[Server, list[float]]] = defaultdict(lambda: {server: [] for server in servers})
        dice = random.Random(3)
        for name, tool, arguments in calls[1:]:
            for server in dice.sample(servers, len(servers)):
                server.call(tool, **arguments)
                times[name][server].append(server.last_seconds * 1000)
        for name, by_server in times.items():
            figures[f"{name} p50, ms"] = [statistics.median(taken) for taken in by_server.values()]
        figures["private memory, MiB"] = [server.private_mib() for server in servers]
    return figures


def main(job: str, size: int, commands: list[list[str]]) -> None:
    if job == "search":
        flags, calls = ["--corpus", str(generate.cached(generate.records, size))], searches(size)
    else:
        flags, calls = ["--snapshot", str(generate.cached(generate.graph, size))], graph_questions(size)
    for name, (first, *others) in measure(commands, flags, list(calls)).items():
        print(f"{name:28}{first:10.2f}", *(f"{other:10.2f} ({other / first:7.2f}x)" for other in others))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), [command_of(written) for written in sys.argv[3:]])
