"""Drives a server over MCP on stdio, as a client does, in a home folder of its own."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

Json = Any


def command_of(written: str) -> list[str]:
    """A command typed as one argument, with its files made absolute so that it runs from any folder."""
    return [os.path.abspath(word) if os.path.isfile(word) else word for word in shlex.split(written)]


def environment(home: Path) -> dict[str, str]:
    """boop's caches go under `home`. Hugging Face's stays where it is, so that the model is downloaded once."""
    own = {"XDG_CACHE_HOME": str(home / "cache"), "XDG_DATA_HOME": str(home / "data")}
    return {"HF_HOME": str(Path.home() / ".cache/huggingface"), **os.environ, **own}


def index(command: list[str], flags: list[str], home: Path) -> float:
    """Runs `index`, and gives the seconds that it took."""
    start = time.perf_counter()
    subprocess.run([*command, "index", *flags], cwd=home, env=environment(home), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def private_mib(pid: int) -> float:
    """Linux's RssAnon: what a process holds that is not a mapped file. One that has ended has none."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon")) / 1024


class Server:
    def __init__(self, command: list[str], flags: list[str], home: Path) -> None:
        self.started = time.perf_counter()
        self.last_seconds = 0.0
        self._last_id = 0
        self._process = subprocess.Popen(
            [*command, "mcp", *flags], cwd=home, env=environment(home), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        client = {"name": "benches", "version": "1"}
        self._request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def call(self, tool: str, **arguments: Json) -> Json:
        """The tool's answer. `last_seconds` is its round trip, without this client's parsing."""
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        text = result["content"][0]["text"]
        if result.get("isError"):
            raise RuntimeError(f"{tool} failed: {text}")
        return json.loads(text)

    def private_mib(self) -> float:
        return private_mib(self._process.pid)

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _request(self, method: str, params: Json) -> Json:
        assert self._process.stdout
        self._last_id += 1
        start = time.perf_counter()
        self._send({"id": self._last_id, "method": method, "params": params})
        line = self._process.stdout.readline()
        self.last_seconds = time.perf_counter() - start
        return json.loads(line)["result"]


@contextmanager
def serving(command: list[str], corpus: Path) -> Iterator[Server]:
    """A server on a finished index of one source."""
    flags = ["--corpus", str(corpus)]
    with tempfile.TemporaryDirectory() as home:
        index(command, flags, Path(home))
        with Server(command, flags, Path(home)) as server:
            yield server


def path_of(hit: Json) -> str:
    """Where a hit's file lies below its source, whose name starts its id."""
    return str(hit["id"].partition("/")[2])
