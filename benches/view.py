#!/usr/bin/env python3
"""How long each page of `boop view` takes, on a large graph with a long journal.

benches/view.py target/release/boop 1000000 100000
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import generate
from client import command_of, environment, index


def main(command: list[str], nodes: int, memories: int) -> None:
    query = generate.Words(2).phrase(3, 3).replace(" ", "+")
    pages = ["search", f"search?q={query}", "document?id=n0", "graph", "graph?neighbors=2000", f"graph?q={query[:4]}"]
    pages += [f"path?from=n{nodes - 1}&to=n{nodes // 2}", "org", "memory", f"memory?q={query}", "memory?changed=true"]
    pages += [f"memory?offset={memories // 2}", "entry?id=mem:core:000000000007", "health"]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        journal = shutil.copy(generate.cached(generate.journal, memories), home)
        flags = ["--snapshot", str(generate.cached(generate.graph, nodes)), "--journal", str(journal)]
        flags += ["--org", str(generate.cached(generate.org, max(3, nodes // 500)))]
        index(command, flags, home)
        view = [*command, "view", "--no-open", *flags]
        with subprocess.Popen(view, cwd=home, env=environment(home), stdout=subprocess.PIPE, text=True) as site:
            try:
                assert site.stdout
                address = site.stdout.readline().strip()
                print(f"{'':44}{'first':>8}{'then':>8} ms")
                for page in pages:
                    first, *later = (milliseconds(address + page) for _ in range(6))
                    print(f"{page:44}{first:8.0f}{statistics.median(later):8.0f}")
            finally:
                site.terminate()


def milliseconds(url: str) -> float:
    opener = build_opener(ProxyHandler({}))
    start = time.perf_counter()
    page = opener.open(url).read()
    assert b'role="alert"' not in page, page
    return (time.perf_counter() - start) * 1000


if __name__ == "__main__":
    main(command_of(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
