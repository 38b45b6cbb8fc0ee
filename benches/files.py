#!/usr/bin/env python3
"""What real files cost: the size of an index, and converting PDFs beside pdftotext on the same cores.

benches/files.py target/release/boop
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import answers
from client import Server, command_of, index, megabytes


def pages_by_pdftotext(file: Path) -> int:
    return subprocess.check_output(["pdftotext", "-q", "-layout", file, "-"]).count(b"\f")


def measure_manual(command: list[str], home: Path) -> None:
    folder, questions = answers.aws()
    flags = ["--corpus", str(folder)]
    seconds = index(command, flags, home)
    print(f"{megabytes(folder):.0f} MB of guides: indexed in {seconds:.1f} s, into {megabytes(home):.0f} MB")
    with Server(command, flags, home) as server:
        server.call("get_context", query=questions[0].text)
        print(f"spawn to first answer: {time.perf_counter() - server.started:.2f} s")


def measure_pdfs(command: list[str], home: Path) -> None:
    folder, _ = answers.filings()
    start = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        pages = sum(pool.map(pages_by_pdftotext, folder.glob("*.pdf")))
    theirs = time.perf_counter() - start
    ours = index(command, ["--corpus", str(folder)], home)
    print(f"{pages} pages: boop converts and indexes {pages / ours:.0f} a second; pdftotext {pages / theirs:.0f}")


if __name__ == "__main__":
    for measure in (measure_manual, measure_pdfs):
        with tempfile.TemporaryDirectory() as scratch:
            measure(command_of(sys.argv[1]), Path(scratch))
