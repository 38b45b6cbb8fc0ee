"""Public data, from GitHub at fixed commits.

A repository is cloned once, as OWNER+NAME/repo under $BOOP_BENCH_REPOSITORIES (default: ~/.cache/boop-benches).
"""

import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

CLONES = Path(os.environ.get("BOOP_BENCH_REPOSITORIES", Path.home() / ".cache/boop-benches"))
CHECKOUTS = Path(tempfile.gettempdir(), "boop-bench-checkouts")
MAX_FILE_BYTES = 4 << 20


@dataclass(frozen=True)
class Source:
    repository: str
    commit: str

    @property
    def name(self) -> str:
        return self.repository.split("/")[1]

    def clone(self) -> Path:
        clone = CLONES / self.repository.replace("/", "+") / "repo"
        if not clone.exists():
            subprocess.run(["git", "clone", "--bare", f"https://github.com/{self.repository}", clone], check=True)
        return clone

    def _git(self) -> list[str]:
        return ["git", "--git-dir", str(self.clone())]

    def git(self, *arguments: str) -> bytes:
        return subprocess.check_output([*self._git(), *arguments])

    def read(self, path: str) -> bytes:
        return self.git("cat-file", "blob", f"{self.commit}:{path}")

    def folder(self, is_wanted: Callable[[str], bool] = lambda path: True) -> Path:
        """Its plain files of under 4 MiB, kept among the temporary files for the next run."""
        target = CHECKOUTS / self.commit / self.name
        if not target.exists():
            draft = target.with_name("draft")
            with subprocess.Popen([*self._git(), "cat-file", "--batch"], stdin=PIPE, stdout=PIPE) as blobs:
                assert blobs.stdin and blobs.stdout
                for entry in self.git("ls-tree", "-rlz", self.commit).decode().split("\0")[:-1]:
                    mode, _, blob, size, path = entry.split(maxsplit=4)
                    if mode.startswith("100") and size.isdigit() and int(size) < MAX_FILE_BYTES and is_wanted(path):
                        blobs.stdin.write(f"{blob}\n".encode())
                        blobs.stdin.flush()
                        blobs.stdout.readline()
                        (draft / path).parent.mkdir(parents=True, exist_ok=True)
                        (draft / path).write_bytes(blobs.stdout.read(int(size) + 1)[:-1])
            draft.rename(target)
        return target


class Checkout:
    """A working tree on a source's objects. boop sees the history of its `HEAD`, and no later commit."""

    def __init__(self, source: Source, folder: Path) -> None:
        self.folder = folder
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        (folder / ".git/objects/info/alternates").write_text(str(source.clone().resolve() / "objects"))

    def end_history_at(self, commit: str) -> None:
        """Leaves the files as they are."""
        subprocess.run(["git", "-C", self.folder, "update-ref", "--no-deref", "HEAD", commit], check=True)

    def switch_to(self, commit: str) -> None:
        # A clone that lacks its largest files makes git complain, and write all the others.
        subprocess.run(["git", "-C", self.folder, "read-tree", "--reset", "-u", commit], check=False)
        self.end_history_at(commit)
