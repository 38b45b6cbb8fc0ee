#!/usr/bin/env python3
"""Search of twelve real repositories. The labels come from their own history and code, so nobody chose them.

    benches/commits.py target/release/boop
    benches/commits.py 'benches/peers.py bm25s'

source, docs, tests   nDCG@10 of a commit's subject, against the files of that sort that the commit changed
found                 the share of the commits to source for which a 2,000-token payload has one of those files
defined               the share of types, asked for by name, for which a payload has the line that defines them

The history that boop sees ends before the oldest commit that it is asked about.
"""

import random
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from client import command_of, path_of, serving
from scoring import Score, ndcg, print_table
from sources import Checkout, Source

# Each with the pattern of its own source files.
REPOSITORIES = {
    Source("tokio-rs/axum", "309d1bd9530eec2217134cb262760af1df42ee3b"): r"axum[^/]*/src/.*\.rs",
    Source("DapperLib/Dapper", "288730e69b05c32cac898d9b55ebea219ea8a2d1"): r"Dapper[^/]*/.*\.cs",
    Source("expressjs/express", "8e022edc9185f540a3fcecaf5e56b850d919cdac"): r"lib/.*\.js",
    Source("pallets/flask", "258d68b6ff5e2244386540f48b48bab90d6ab827"): r"src/.*\.py",
    Source("fmtlib/fmt", "382609a920d2c43c00f2951233bc0d578a783982"): r"(include|src)/.*\.(h|cc)",
    Source("gin-gonic/gin", "d3ffc9985281dcf4d3bef604cce4e662b1a327a6"): r".*\.go",
    Source("google/gson", "f4d371d29c04066dbe7fdb31f642831f9c7f40cd"): r"gson/src/main/.*\.java",
    Source("encode/httpx", "ae1b9f66238f75ced3ced5e4485408435de10768"): r"httpx/.*\.py",
    Source("libuv/libuv", "40178b916e5937ed43c557aa051bdb3f86f6ca93"): r"(include|src)/.*\.[ch]",
    Source("Seldaek/monolog", "68b974809baff3f071893de61447212e9e688ee7"): r"src/.*\.php",
    Source("rack/rack", "ca8a404704ed043797c4f9d482c97d722c0dc719"): r"lib/.*\.rb",
    Source("colinhacks/zod", "c7805073fef5b6b8857307c3d4b3597a70613bc2"): r"packages/zod/src/.*\.ts",
}
QUERIES_OF_A_SORT = 40
MAX_FILES = 3
CHORE = re.compile(r"(?i)\b(merge|revert|bump|release|typos?|lint\w*|clippy|format\w*|style|changelog|clean ?up)\b")
TYPE = re.compile(
    r"\s*(?:(?:pub|public|export|final|abstract|static) )*(?:class|struct|trait|interface|type) (\w{4,})\b"
)


def sort_of(path: str, source_pattern: str) -> str | None:
    if re.search(r"(^|/)tests?/|_test\.go$", path):
        return "tests"
    if re.search(r"(?i)change|history|release", path):
        return None
    if re.search(r"\.(mdx?|rst|rdoc)$", path):
        return "docs"
    return "source" if re.fullmatch(source_pattern, path) else None


def commits(source: Source, folder: Path) -> dict[str, dict[str, tuple[str, list[str]]]]:
    """The latest subjects of each sort, with their hashes and files. One counts as to tests only if it says so."""
    found: dict[str, dict[str, tuple[str, list[str]]]] = {"source": {}, "docs": {}, "tests": {}}
    options = ["-1500", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H%n%s"]
    for entry in source.git("log", *options, source.commit).decode(errors="replace").split("\0")[1:]:
        commit, subject, *paths = entry.splitlines()
        subject = re.sub(r"\(?#\d+\)?", "", subject).strip()
        changed = defaultdict(list)
        for path in paths:
            if (sort := sort_of(path, REPOSITORIES[source])) and (folder / path).is_file():
                changed[sort].append(path)
        sort = "source" if "source" in changed else "+".join(changed)
        is_telling = len(subject.split()) >= 4 and not CHORE.search(subject)
        has_room = sort in found and len(found[sort]) < QUERIES_OF_A_SORT and len(changed[sort]) <= MAX_FILES
        if has_room and is_telling and (sort != "tests" or "test" in subject.lower()):
            found[sort].setdefault(subject, (commit, changed[sort]))
    return found


def types(source: Source, folder: Path) -> list[tuple[str, str, int]]:
    """The name, file and line of some types that the source files define once."""
    places = defaultdict(list)
    for file in sorted(folder.rglob("*.*")):
        path = file.relative_to(folder).as_posix()
        if file.is_file() and sort_of(path, REPOSITORIES[source]) == "source":
            for number, line in enumerate(file.read_text(errors="replace").split("\n"), 1):
                if (match := TYPE.match(line)) and not re.search(r"[;,*]", line):
                    places[match[1]].append((path, number))
    once = [(name, *where[0]) for name, where in places.items() if len(where) == 1]
    return random.Random(1).sample(once, min(len(once), QUERIES_OF_A_SORT))


def scores(command: list[str], source: Source) -> Iterator[Score]:
    folder = source.folder()
    for sort, subjects in commits(source, folder).items():
        with tempfile.TemporaryDirectory() as home:
            checkout = Checkout(source, shutil.copytree(folder, Path(home, source.name)))
            parents = [f"{commit}^" for commit, _ in subjects.values()] or [source.commit]
            checkout.end_history_at(source.git("merge-base", "--octopus", *parents).decode().strip())
            with serving(command, checkout.folder) as server:
                for subject, (_, paths) in subjects.items():
                    hits = server.call("search", query=subject, top_k=10)["results"]
                    yield sort, ndcg([path_of(hit) for hit in hits], dict.fromkeys(paths, 1))
                    if sort == "source":
                        sent = server.call("get_context", query=subject)["documents"]
                        yield "found", any(path_of(hit) in paths for hit in sent)
    with serving(command, folder) as server:
        for name, path, line in types(source, folder):
            spans = [
                hit["lines"] for hit in server.call("get_context", query=name)["documents"] if path_of(hit) == path
            ]
            yield "defined", any(first <= line <= last for first, last in spans)


if __name__ == "__main__":
    print_table((source.name, scores(command_of(sys.argv[1]), source)) for source in REPOSITORIES)
