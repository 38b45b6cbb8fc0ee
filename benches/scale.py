#!/usr/bin/env python3
"""boop alone, on more than most people have: many records, or a folder of many files.

benches/scale.py target/release/boop records 1000000
benches/scale.py target/release/boop files 50000
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from string import ascii_lowercase

import generate
from client import Server, command_of, environment, index, private_mib


def index_and_watch(command: list[str], flags: list[str], home: Path) -> None:
    start = time.perf_counter()
    peak = 0.0
    arguments = [*command, "index", *flags]
    with subprocess.Popen(arguments, cwd=home, env=environment(home), stdout=subprocess.DEVNULL) as indexing:
        while indexing.poll() is None:
            peak = max(peak, private_mib(indexing.pid))
            time.sleep(0.02)
    if indexing.returncode:
        sys.exit("indexing failed")
    print(f"indexing: {time.perf_counter() - start:.1f} s, and {peak:.0f} MiB of private memory at its peak")


def measure_records(command: list[str], count: int, home: Path) -> None:
    flags = ["--corpus", str(generate.cached(generate.records, count))]
    words = generate.Words(2)
    index_and_watch(command, flags, home)
    with Server(command, flags, home) as server:
        server.call("search", query=words.phrase(2, 5))
        print(f"spawn to first answer: {(time.perf_counter() - server.started) * 1000:.0f} ms")
        for length in (30, 2000):
            times = []
            for _ in range(50):
                server.call("get_context", query=words.phrase(length, length))
                times.append(server.last_seconds * 1000)
            print(f"get_context with {length} words, p50: {statistics.median(times):.1f} ms")


def measure_files(command: list[str], count: int, home: Path) -> None:
    folder = home / "notes"
    files = [folder / str(number // 100) / f"{number}.md" for number in range(count)]
    for file, record in zip(files, map(json.loads, generate.records(count)), strict=True):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# {record['title']}\n\n{record['text']}\n")
    flags = ["--corpus", str(folder)]
    words = generate.Words(2)
    print(f"indexing: {index(command, flags, home):.1f} s")
    with Server(command, flags, home) as server:
        server.call("search", query=words.phrase(2, 5))
        print(f"spawn to first answer: {(time.perf_counter() - server.started) * 1000:.0f} ms")
        times = []
        for number, file in enumerate(words.dice.sample(files, 9)):
            time.sleep(1)
            word = f"edit{ascii_lowercase[number]}x"
            start = time.perf_counter()
            file.write_text(word)
            while not server.call("search", query=word)["results"]:
                if time.perf_counter() - start > 60:
                    sys.exit(f"the edit of {file} was not found in a minute")
                time.sleep(0.01)
            times.append((time.perf_counter() - start) * 1000)
        print(f"from an edit to finding it, p50: {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    measure = {"records": measure_records, "files": measure_files}[sys.argv[2]]
    with tempfile.TemporaryDirectory() as scratch:
        measure(command_of(sys.argv[1]), int(sys.argv[3]), Path(scratch))
