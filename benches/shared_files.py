#!/usr/bin/env python3
"""Times the hook and a server's first `recall` on many shared files, beside one journal of the same entries.

shared_files.py target/release/boop 10000
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from client import Server, command_of, environment

ROUNDS = 21
WORDS = [f"{first}{second}" for first in ("pay", "ship", "queue", "cache", "log") for second in range(400)]


def write_journal(file: Path, count: int) -> None:
    chance = random.Random(1)
    with file.open("w") as journal:
        for number in range(count):
            key, text = f"mem:core:{number:012x}", " ".join(chance.choices(WORDS, k=20))
            data = {"agent": None, "at": "2026-01-01T00:00:00.000Z", "text": text, "kind": "context", "bucket": None}
            node = {"id": key, "type": "memory", "layer": "memory", "label": text[:80], "parent": "core", "data": data}
            link = {"source": "core", "target": key, "type": "recalls"}
            print(json.dumps({"node": node, "link": link, "shared": True}), file=journal)


def set_up(boop: list[str], folder: Path, count: int, as_files: bool) -> None:
    """A fresh clone: it has either the team's shared files or one named journal, and nothing of its own."""
    folder.mkdir()
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    (folder / ".gitignore").write_text("/cache\n/data\n")
    graph = {} if as_files else {"journal": "notes.jsonl"}
    (folder / "boop.json").write_text(json.dumps({"corpus": ["."], "graph": graph}))
    journal = folder / (".git/boop/project.journal.jsonl" if as_files else "notes.jsonl")
    journal.parent.mkdir(exist_ok=True)
    write_journal(journal, count)
    if as_files:
        run(boop, folder, "memory", "share")
        journal.unlink()
    run(boop, folder, "index")


def run(boop: list[str], folder: Path, *words: str, stdin: str = "") -> str:
    done = subprocess.run(
        [*boop, *words], cwd=folder, env=environment(folder), input=stdin, text=True, capture_output=True, check=True
    )
    return done.stdout


def main(written: str, count: int) -> None:
    boop = command_of(written)

    def hook(**event: str) -> Callable[[Path], object]:
        return lambda folder: run(boop, folder, "hook", stdin=json.dumps(event))

    def first_recall(folder: Path) -> None:
        with Server(boop, [], folder) as server:
            assert server.call("recall")["total"] == count

    jobs = {
        "hook, SessionStart": hook(hook_event_name="SessionStart"),
        "hook, UserPromptSubmit": hook(hook_event_name="UserPromptSubmit", prompt="why is pay7 slow with queue12?"),
        "spawn to first recall": first_recall,
    }
    with tempfile.TemporaryDirectory() as scratch:
        journal, files = Path(scratch, "journal"), Path(scratch, "files")
        set_up(boop, journal, count, as_files=False)
        set_up(boop, files, count, as_files=True)
        for name, job in jobs.items():
            times: dict[Path, list[float]] = {journal: [], files: []}
            for folder in [journal, files] * ROUNDS:
                start = time.perf_counter()
                job(folder)
                times[folder].append(1000 * (time.perf_counter() - start))
            one, many = statistics.median(times[journal]), statistics.median(times[files])
            print(f"{name}: one journal {one:.0f} ms, shared files {many:.0f} ms, {many / one:.1f} times")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
