#!/usr/bin/env python3
"""What git's history costs, on Django: the same checkout with it and without it, by turns.

benches/history.py target/release/boop
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from client import Server, command_of, index
from sources import Checkout, Source

DJANGO = Source("django/django", "f8c43aca467b7b0c4bb0a7fa41362f90b610b8df")
ROUNDS = 5


def flags_for(folder: Path, has_history: bool) -> list[str]:
    config = folder.with_name(f"{has_history}.json")
    config.write_text(json.dumps({"corpus": [{"path": folder.name, "history": has_history}]}))
    return ["--config", str(config)]


def first_index(command: list[str], flags: list[str]) -> float:
    with tempfile.TemporaryDirectory() as home:
        return index(command, flags, Path(home))


def first_answer(command: list[str], flags: list[str]) -> float:
    """From the start of a server that has no index yet."""
    with tempfile.TemporaryDirectory() as home, Server(command, flags, Path(home)) as server:
        server.call("search", query="migration")
        return time.perf_counter() - server.started


def new_commit(server: Server, folder: Path, word: str) -> float:
    """How long after git has made a commit it is found."""
    identity = ["-c", "user.name=benches", "-c", "user.email=benches@example.org"]
    subprocess.run(["git", *identity, "commit", "--quiet", "--allow-empty", "-m", word], cwd=folder, check=True)
    start = time.perf_counter()
    while not server.call("search", query=word, kind="commit")["results"]:
        time.sleep(0.01)
    return time.perf_counter() - start


def main(command: list[str]) -> None:
    with tempfile.TemporaryDirectory() as home:
        checkout = Checkout(DJANGO, Path(home, "django"))
        checkout.switch_to(DJANGO.commit)
        both = [flags_for(checkout.folder, has_history) for has_history in (False, True)]
        for measure in (first_index, first_answer):
            rounds = [[measure(command, flags) for flags in both] for _ in range(ROUNDS)]
            without, with_it = map(statistics.median, zip(*rounds, strict=True))
            print(f"{measure.__name__:14}{without:.2f} s without, {with_it:.2f} s with: {with_it / without:.2f}x")
        index(command, both[1], Path(home))
        with Server(command, both[1], Path(home)) as server:
            server.call("search", query="migration")
            waits = [new_commit(server, checkout.folder, "okapi" + "z" * number) for number in range(ROUNDS)]
            print(f"a new commit is found after {statistics.median(waits):.2f} s, and at most {max(waits):.2f} s")


if __name__ == "__main__":
    main(command_of(sys.argv[1]))
