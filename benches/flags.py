#!/usr/bin/env python3
"""Are memories flagged when their code changes, and only then? Replays the history of three real repositories.

    benches/flags.py target/release/boop

It saves a memory about each of 100 definitions, drawn by lot, and moves on by 200 commits to the source, one at a time.
A definition has changed if no definition in the tree has its tokens any more, as this script's own lexers tell. A
flagged memory is confirmed, as a person would do, or forgotten if its definition is gone.
"""

import ast
import functools
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from client import Server, command_of
from sources import Checkout, Source

# Each with the folder of its source, and the pattern of its files.
REPOSITORIES = {
    Source("encode/httpx", "ae1b9f66238f75ced3ced5e4485408435de10768"): ("httpx", "*.py"),
    Source("gin-gonic/gin", "d3ffc9985281dcf4d3bef604cce4e662b1a327a6"): (".", "*.go"),
    Source("google/gson", "f4d371d29c04066dbe7fdb31f642831f9c7f40cd"): ("gson/src/main", "*.java"),
}
MEMORIES = 100
COMMITS = 200
TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|`[^`]*`|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S""")

Definition = tuple[str, str]
"""Its name after that of its owner, and its tokens."""


def in_python(body: list[ast.stmt], owner: str = "") -> Iterator[Definition]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield owner + node.name, ast.dump(node)
        if isinstance(node, ast.ClassDef):
            yield from in_python(node.body, f"{node.name}.")


def blocks(tokens: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The outermost pairs of braces that are in no parentheses: the tokens before each, and those within it."""
    depth = start = opening = 0
    for position, token in enumerate(tokens):
        if token == "{" and depth == 0:
            opening = position
        depth += (token in "({") - (token in ")}")
        if depth == 0 and token == "}":
            yield tokens[start:opening], tokens[opening + 1 : position]
        if depth == 0 and token in ";}":
            start = position + 1


def in_java(tokens: list[str], owner: str = "") -> Iterator[Definition]:
    for head, body in blocks(tokens):
        signature = re.sub(r"@ \w+(?: \( .*? \))?", "", " ".join(head))
        if named := re.search(r"\b(?:class|interface|enum) (\w+)", signature):
            yield owner + named[1], " ".join(head + body)
            yield from in_java(body, f"{named[1]}.")
        elif (named := re.search(r" ([a-z]\w*) \(", signature)) and "=" not in head:
            yield owner + named[1], " ".join(head + body)


def in_go(text: str) -> Iterator[Definition]:
    pattern = r"^(?:func (?:\(\w* ?\*?(\w+)\) )?(\w+)[(\[]|type (\w+) struct ).*\{\n[\s\S]*?^\}"
    for found in re.finditer(pattern, text, flags=re.MULTILINE):
        yield ".".join(filter(None, found.groups())), " ".join(code_tokens(found[0]))


def code_tokens(text: str) -> list[str]:
    return [token for token in TOKEN.findall(text) if not token.startswith(("//", "/*"))]


@functools.cache
def definitions(suffix: str, text: str) -> list[Definition]:
    if suffix == ".py":
        return list(in_python(ast.parse(text).body))
    return list(in_go(text) if suffix == ".go" else in_java(code_tokens(text)))


def tree_of(root: Path, pattern: str) -> dict[str, list[Definition]]:
    files = sorted(root.rglob(pattern))
    return {file.relative_to(root).as_posix(): definitions(file.suffix, file.read_text()) for file in files}


def replay(command: list[str], source: Source, home: Path) -> Counter[str]:
    folder, pattern = REPOSITORIES[source]
    log = source.git(
        "log", "--first-parent", f"-{COMMITS + 1}", "--format=%H", source.commit, "--", f"{folder}/{pattern}"
    )
    first, *later = reversed(log.decode().split())
    checkout = Checkout(source, home / "code")
    root = checkout.folder / folder
    (home / "boop.json").write_text(f'{{"corpus": [{{"path": "code/{folder}", "name": "code"}}]}}')
    flags = ["--config", "boop.json", "--journal", "journal.jsonl"]
    # By each memory's id: its definition's name, and the tokens that it was saved or confirmed against.
    watched: dict[str, tuple[str, set[str]]] = {}

    def remember(server: Server, file: str, name: str, tokens: str) -> None:
        text = f"Callers rely on `{name}` staying as it is."
        memory = server.call("booboo_remember", text=text, about=[f"code/{file}"])["node"]["id"]
        watched.setdefault(memory, (name, set()))[1].add(tokens)

    checkout.switch_to(first)
    known = [
        (file, *found) for file, in_file in tree_of(root, pattern).items() if "_test" not in file for found in in_file
    ]
    namesakes = Counter(name for _, name, _ in known)
    with Server(command, flags, home) as server:
        for chosen in random.Random(1).sample([found for found in known if namesakes[found[1]] == 1], MEMORIES):
            remember(server, *chosen)
    tally: Counter[str] = Counter()
    for commit in later:
        checkout.switch_to(commit)
        known = [(file, *found) for file, in_file in tree_of(root, pattern).items() for found in in_file]
        standing = {tokens for _, _, tokens in known}
        with Server(command, flags, home) as server:
            entries = server.call("recall", changed=True, limit=MEMORIES, max_tokens=25000)["entries"]
            flagged = {entry["id"] for entry in entries}
            for memory, (name, editions) in list(watched.items()):
                is_changed = editions.isdisjoint(standing)
                if not is_changed and memory not in flagged:
                    continue
                verdict = "missed" if memory not in flagged else "flagged" if is_changed else "false"
                tally[verdict] += 1
                if verdict != "flagged":
                    print(f"  {verdict}: {name} at {commit[:8]}")
                now = [found for found in known if found[1] == name]
                if len(now) == 1:
                    remember(server, *now[0])
                else:
                    server.call("forget", id=memory)
                    del watched[memory]
    return tally


def print_row(name: str, tally: Counter[str]) -> None:
    flagged, changes, flags = tally["flagged"], tally["flagged"] + tally["missed"], tally["flagged"] + tally["false"]
    print(f"{name:8}{flagged} of {changes} changes are flagged, and {flagged} of {flags} flags are changes", flush=True)


if __name__ == "__main__":
    total: Counter[str] = Counter()
    for repository in REPOSITORIES:
        with tempfile.TemporaryDirectory() as temporary:
            counts = replay(command_of(sys.argv[1]), repository, Path(temporary))
        print_row(repository.name, counts)
        total += counts
    print_row("all", total)
