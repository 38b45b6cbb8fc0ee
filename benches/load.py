#!/usr/bin/env python3
"""`boop serve` under wrk, which shares its cores: 64 connections search while another client saves memories.

benches/load.py target/release/boop 100000
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import generate
from client import Json, command_of, environment, index

WRK_SCRIPT = """
local bodies = {}
for line in io.lines("bodies") do bodies[#bodies + 1] = line end
local headers = {["Content-Type"] = "application/json"}
request = function() return wrk.format("POST", "/tools/search", headers, bodies[math.random(#bodies)]) end
"""
WRITES_A_SECOND = 25


def call(address: str, tool: str, **arguments: Json) -> None:
    request = Request(f"{address}/tools/{tool}", json.dumps(arguments).encode(), {"Content-Type": "application/json"})
    build_opener(ProxyHandler({})).open(request).close()


def main(command: list[str], count: int, home: Path) -> None:
    words = generate.Words(2)
    (home / "bodies").write_text("".join(json.dumps({"query": words.phrase(3, 3)}) + "\n" for _ in range(100_000)))
    (home / "search.lua").write_text(WRK_SCRIPT)
    journal = home / "journal.jsonl"
    flags = ["--corpus", str(generate.cached(generate.records, count)), "--journal", str(journal)]
    index(command, flags, home)

    serve = [*command, "serve", "--port", "0", *flags]
    wrk = ["wrk", "-t1", "-c64", "-d30s", "--timeout", "30s", "--latency", "--script", "search.lua"]
    acknowledged = 0
    with subprocess.Popen(serve, cwd=home, env=environment(home), stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            announcement = server.stderr.readline()
            address = announcement.partition("listening on ")[2].strip()
            if not address:
                sys.exit(f"the server did not start: {announcement}")
            call(address, "search", query="ready")
            with subprocess.Popen([*wrk, address], cwd=home) as searching:
                while searching.poll() is None:
                    due = time.perf_counter() + 1 / WRITES_A_SECOND
                    call(address, "booboo_remember", text=words.phrase(10, 40))
                    acknowledged += 1
                    time.sleep(max(0, due - time.perf_counter()))
        finally:
            server.terminate()
            sys.stderr.write(server.stderr.read())
    print(f"{acknowledged} writes were acknowledged, and the journal has {len(journal.read_text().splitlines())}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(command_of(sys.argv[1]), int(sys.argv[2]), Path(scratch))
