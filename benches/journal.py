#!/usr/bin/env python3
"""What recalling and remembering cost on a long journal, against a plain search of it in the same run.

benches/journal.py target/release/boop 100000
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import generate
from client import Json, Server, command_of, index


def main(command: list[str], entries: int) -> None:
    words = generate.Words(2)
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        flags = ["--journal", str(shutil.copy(generate.cached(generate.journal, entries), home))]
        index(command, flags, home)
        with Server(command, flags, home) as server:
            server.call("search", query=words.phrase(2, 5))
            print(f"{'spawn to first search':24}{(time.perf_counter() - server.started) * 1000:8.0f} ms")
            for _ in range(100):
                calls: list[tuple[str, str, Json]] = [
                    ("search", "search", {"query": words.phrase(2, 5)}),
                    ("recall", "recall", {}),
                    ("recall with a query", "recall", {"query": words.phrase(2, 5)}),
                    ("remember", "booboo_remember", {"text": words.phrase(10, 40)}),
                ]
                for name, tool, arguments in calls:
                    server.call(tool, **arguments)
                    times[name].append(server.last_seconds * 1000)
            print(f"{'private memory':24}{server.private_mib():8.0f} MiB")
    for name, taken in times.items():
        median = statistics.median(taken)
        print(f"{name:24}{median:8.2f} ms  {median / statistics.median(times['search']):5.1f}x a search")


if __name__ == "__main__":
    main(command_of(sys.argv[1]), int(sys.argv[2]))
