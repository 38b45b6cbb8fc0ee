#!/usr/bin/env python3
"""The hook on a read beside `boop --version`, and `recall` with `changed`, with 1,000 memories about Django.

    benches/hook.py target/release/boop

The memories are shared as files. `recall` is timed once the code has moved on by 200 commits.
"""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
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
        times: dict[str, list[float]] = {"--version": [], "no memory": [], "memories": [], "said already": []}
        for number in range(ROUNDS):
            file = dice.choice(with_memories)
            times["--version"].append(milliseconds([*command, "--version"], folder, {}))
            for case, read in (("no memory", dice.choice(others)), ("memories", file), ("said already", file)):
                event = {"hook_event_name": "PreToolUse", "session_id": str(number), "tool_name": "Read"}
                times[case].append(
                    milliseconds([*command, "hook"], folder, {**event, "tool_input": {"file_path": str(read)}})
                )
        for case, found in times.items():
            median = statistics.median(found)
            print(f"{case:14}{median:6.1f} ms  {median / statistics.median(times['--version']):.1f}x")

        checkout.switch_to(DJANGO.commit)
        index(command, flags, home)
        with Server(command, flags, home) as server:
            server.call("search", query="migration")
            flagged = server.call("recall", changed=True)["total"]
            print(f"recall finds the {flagged} changed memories in {server.last_seconds:.2f} s")


if __name__ == "__main__":
    main(command_of(sys.argv[1]))
