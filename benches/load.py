#!/usr/bin/env python3
"""`boop serve` under wrk, which shares its cores: 64 connections search while another client saves memories.

benches/load.py target/release/boop 100000
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.error import URLError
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


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def call(address: str, tool: str, **arguments: Json) -> None:
    request = Request(f"{address}/tools/{tool}", json.dumps(arguments).encode(), {"Content-Type": "application/json"})
    build_opener(ProxyHandler({})).open(request).close()


def wait_for(server: subprocess.Popen[bytes], address: str) -> None:
    while server.poll() is None:
        try:
            return call(address, "search", query="ready")
        except URLError:
            time.sleep(0.1)
    sys.exit("the server did not start")


def main(command: list[str], count: int, home: Path) -> None:
    words = generate.Words(2)
    (home / "bodies").write_text("".join(json.dumps({"query": words.phrase(3, 3)}) + "\n" for _ in range(100_000)))
    (home / "search.lua").write_text(WRK_SCRIPT)
    journal = home / "journal.jsonl"
    flags = ["--corpus", str(generate.cached(generate.records, count)), "--journal", str(journal)]
    index(command, flags, home)

    port = free_port()
    address = f"http://127.0.0.1:{port}"
    wrk = ["wrk", "-t1", "-c64", "-d30s", "--timeout", "30s", "--latency", "--script", "search.lua", address]
    acknowledged = 0
    with subprocess.Popen([*command, "serve", "--port", str(port), *flags], cwd=home, env=environment(home)) as server:
        try:
            wait_for(server, address)
            with subprocess.Popen(wrk, cwd=home) as searching:
                while searching.poll() is None:
                    due = time.perf_counter() + 1 / WRITES_A_SECOND
                    call(address, "booboo_remember", text=words.phrase(10, 40))
                    acknowledged += 1
                    time.sleep(max(0, due - time.perf_counter()))
        finally:
            server.terminate()
    print(f"{acknowledged} writes were acknowledged, and the journal has {len(journal.read_text().splitlines())}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(command_of(sys.argv[1]), int(sys.argv[2]), Path(scratch))
