#!/usr/bin/env python3
"""Are memories flagged when their code changes, and only then? Steps through a Python repository's history.

    benches/flags.py target/release/boop GIT_DIR FOLDER COMMITS

It saves memories about twenty functions and constants in FOLDER, chosen by lot. Python's own parser says which
of them each later commit changes. A flagged memory is confirmed, as a person would.
"""

import ast
import io
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from client import Server, command_of

FUNCTIONS = 16
CONSTANTS = 4

Name = tuple[str, str]


def git(git_dir: str, *arguments: str) -> bytes:
    return subprocess.check_output(["git", "--git-dir", git_dir, *arguments])


def check_out(git_dir: str, commit: str, folder: str, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    with tarfile.open(fileobj=io.BytesIO(git(git_dir, "archive", f"{commit}:{folder}"))) as archive:
        archive.extractall(target, filter="data")


def definitions(root: Path) -> dict[Name, str]:
    """Each function, method and constant, without its layout, comments or decorators. Namesakes count as one."""
    found: dict[Name, str] = {}
    for path in sorted(root.rglob("*.py")):
        module = ast.parse(path.read_text())
        scopes = [("", module.body)] + [(f"{c.name}.", c.body) for c in module.body if isinstance(c, ast.ClassDef)]
        for owner, body in scopes:
            for node in body:
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                    node.decorator_list = []
                    key = path.relative_to(root).as_posix(), f"{owner}{node.name}()"
                    found[key] = found.get(key, "") + ast.dump(node)
                elif isinstance(node, ast.Assign | ast.AnnAssign) and not owner:
                    name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
                    if name.isupper():
                        found[path.relative_to(root).as_posix(), name] = ast.dump(node)
    return found


def main(command: list[str], git_dir: str, folder: str, count: int) -> None:
    log = git(git_dir, "log", "--first-parent", f"-{count + 1}", "--format=%H", "--", folder)
    first, *later = reversed(log.decode().split())
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        code = home / "code"
        check_out(git_dir, first, folder, code)
        known = definitions(code)
        lot = random.Random(1).sample(sorted(known), len(known))
        constants = [name for name in lot if not name[1].endswith(")")][:CONSTANTS]
        functions = [name for name in lot if name[1].endswith(")") and "__" not in name[1]]
        watched = constants + functions[: FUNCTIONS + CONSTANTS - len(constants)]
        texts = {name: f"Callers rely on `{name[1]}` in {name[0]} staying as it is." for name in watched}
        flags = ["--corpus", "code", "--journal", "journal.jsonl"]

        def remember(server: Server, name: Name) -> str:
            return str(server.call("booboo_remember", text=texts[name], about=[f"code/{name[0]}"])["node"]["id"])

        with Server(command, flags, home) as server:
            ids = {name: remember(server, name) for name in watched}
        for commit in later:
            check_out(git_dir, commit, folder, code)
            before, known = known, definitions(code)
            with Server(command, flags, home) as server:
                flagged = {entry["id"] for entry in server.call("recall", changed=True, max_tokens=25000)["entries"]}
                for name, memory in list(ids.items()):
                    is_changed = before[name] != known.get(name)
                    if is_changed or memory in flagged:
                        verdict = "missed" if memory not in flagged else "flagged" if is_changed else "false"
                        tally[verdict] += 1
                        if verdict != "flagged":
                            print(verdict, commit[:8], *name)
                        if name in known:
                            remember(server, name)
                        else:
                            server.call("forget", id=ids.pop(name))
    changes = tally["flagged"] + tally["missed"]
    print(f"{len(later)} commits: {tally['flagged']} of {changes} changes flagged, and {tally['false']} false flags")


if __name__ == "__main__":
    main(command_of(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]))
