#!/usr/bin/env python3
"""The hook on a read beside `boop --version`, and `recall` with `changed`, with 1,000 memories about Django.

    benches/hook.py target/release/boop

The memories are shared as files. The hook is timed again, and `recall` too, once the code has moved on by 200 commits.
"""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from client import Server, command_of, environment, index
from history import DJANGO
from sources import Checkout

MEMORIES = 1000
ROUNDS = 100


def milliseconds(command: list[str], folder: Path, event: dict[str, object]) -> float:
    start = time.perf_counter()
    variables = environment(folder.parent)
    subprocess.run(
        command, cwd=folder, env=variables, input=json.dumps(event).encode(), capture_output=True, check=True
    )
    return (time.perf_counter() - start) * 1000


def time_hook(command: list[str], folder: Path, with_memories: list[Path], others: list[Path]) -> None:
    dice = random.Random(1)
    times: dict[str, list[float]] = {"--version": [], "no memory": [], "memories": [], "said already": []}
    for _ in range(ROUNDS):
        file = dice.choice(with_memories)
        event = {"hook_event_name": "PreToolUse", "session_id": uuid.uuid4().hex, "tool_name": "Read"}
        times["--version"].append(milliseconds([*command, "--version"], folder, {}))
        for case, read in (("no memory", dice.choice(others)), ("memories", file), ("said already", file)):
            with_file: dict[str, object] = {**event, "tool_input": {"file_path": str(read)}}
            times[case].append(milliseconds([*command, "hook"], folder, with_file))
    for case, found in times.items():
        median, slow = statistics.median(found), statistics.quantiles(found, n=10)[-1]
        print(f"{case:14}{median:6.1f} ms  {median / statistics.median(times['--version']):.1f}x  (p90 {slow:.1f} ms)")


def main(command: list[str]) -> None:
    dice = random.Random(1)
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        checkout = Checkout(DJANGO, home / "django")
        checkout.switch_to(f"{DJANGO.commit}~200")
        folder = checkout.folder
        (folder / "boop.json").write_text('{"corpus": [{"path": ".", "name": ""}]}')
        flags = ["--config", str(folder / "boop.json")]
        index(command, flags, home)
        files = sorted(folder.glob("django/**/*.py"))
        defined = [(file, name) for file in files for name in re.findall(r"(?m)^ *def (\w+)", file.read_text())]
        chosen = dice.sample(defined, MEMORIES)
        with Server(command, flags, home) as server:
            for number, (file, name) in enumerate(chosen):
                server.call("booboo_remember", text=f"Note {chr(0x4E00 + number)} on `{name}`.", about=[str(file)])

        with_memories = sorted({file for file, _ in chosen})
        others = sorted(set(files) - set(with_memories))
        time_hook(command, folder, with_memories, others)

        checkout.switch_to(DJANGO.commit)
        print("200 commits on:")
        time_hook(command, folder, with_memories, others)
        index(command, flags, home)
        with Server(command, flags, home) as server:
            server.call("search", query="migration")
            flagged = server.call("recall", changed=True)["total"]
            print(f"recall finds the {flagged} changed memories in {server.last_seconds:.2f} s")


if __name__ == "__main__":
    main(command_of(sys.argv[1]))
