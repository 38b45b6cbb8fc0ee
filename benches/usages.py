#!/usr/bin/env python3
"""`usages` beside `rg -nw`, on a copy of a folder of Python code such as Django's source distribution.

    benches/usages.py FOLDER target/release/boop [ANOTHER_BUILD ...]

The symbols are drawn by lot from the functions and classes that Python's own parser finds outside the tests. Each is
given to both, in an order drawn by lot. Other builds are only timed as they index.
"""

import ast
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from client import Server, command_of, environment

SYMBOLS = 100
INDEXINGS = 5
EDITS = 10


def defined_names(folder: Path) -> list[str]:
    names = set()
    for file in folder.rglob("*.py"):
        if "test" not in str(file.relative_to(folder)):
            nodes = ast.walk(ast.parse(file.read_bytes()))
            names |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return sorted(names)


def first_index(command: list[str], folder: Path) -> tuple[float, float]:
    """The seconds that it takes, and the peak MiB of its largest process."""
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        arguments = [*command, "index", "--corpus", str(folder)]
        indexer = subprocess.Popen(arguments, cwd=home, env=environment(Path(home)), stdout=subprocess.DEVNULL)
        usage = os.wait4(indexer.pid, 0)[2]
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def grep_seconds(name: str, folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(["rg", "-nw", name, "."], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def edit_seconds(server: Server, file: Path, name: str) -> float:
    """How long after a file is saved its new call is among the uses."""
    with file.open("a") as opened:
        opened.write(f"\n\ndef {name}():\n    {name}()\n")
    start = time.perf_counter()
    while not server.call("usages", symbol=name)["uses"]:
        time.sleep(0.01)
    return time.perf_counter() - start


def main(original: Path, commands: list[list[str]]) -> None:
    dice = random.Random(1)
    with tempfile.TemporaryDirectory() as home:
        folder = Path(shutil.copytree(original, Path(home, original.name)))
        runs = [[first_index(command, folder) for command in commands] for _ in range(INDEXINGS)]
        for command, figures in zip(commands, zip(*runs, strict=True), strict=True):
            seconds, peak = (statistics.median(column) for column in zip(*figures, strict=True))
            print(f"first index   {seconds:6.2f} s {peak:6.0f} MiB   {command[0]}")

        with Server(commands[0], ["--corpus", str(folder)], Path(home)) as server:
            server.call("usages", symbol="warm_up")
            ours, theirs = [], []
            for name in dice.sample(defined_names(folder), SYMBOLS):
                for is_ours in dice.sample([True, False], 2):
                    if is_ours:
                        server.call("usages", symbol=name)
                        ours.append(server.last_seconds * 1000)
                    else:
                        theirs.append(grep_seconds(name, folder) * 1000)
            for label, times in (("usages", ours), ("rg -nw", theirs)):
                times.sort()
                print(f"{label:14}p50 {statistics.median(times):6.1f} ms   p95 {times[SYMBOLS * 95 // 100]:6.1f} ms")
            print(f"usages is {statistics.median(theirs) / statistics.median(ours):.1f} times as fast")

            files = dice.sample(sorted(folder.rglob("*.py")), EDITS)
            edits = [edit_seconds(server, file, f"newly_added_{number}") for number, file in enumerate(files)]
            print(f"an edit shows after {statistics.median(edits):.2f} s, and at most {max(edits):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), [command_of(written) for written in sys.argv[2:]])
