#!/usr/bin/env python3
"""How many of the words that two other converters get from their own test files does boop read?

    benches/converters.py target/release/boop

It lists each file that loses more than a tenth, and whether boop warned of it. Markup and addresses are not counted.
"""

import html
import re
import shutil
import sys
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path

from client import Server, command_of, index
from sources import Source

DOCLING = Source("docling-project/docling", "e1cb2b234c48ff29746b0f2f843d07f8e23905a0")
MARKITDOWN = Source("microsoft/markitdown", "a51f725d7ff4cdfe3bb6ad2ce2c04d98bf5f1f00")
KINDS = re.compile(r"\.(pdf|docx?|docm|pptx?|xls[xm]?|od[tsp]|epub|html|eml|csv|ipynb|asciidoc|md)$")
MARKUP = re.compile(r"(?s)<!--.*?-->|!\[[^]]*\]\([^)]*\)|\]\([^)]*\)|\\[a-zA-Z]+")


def words(text: str) -> Counter[str]:
    plain = unicodedata.normalize("NFKC", html.unescape(MARKUP.sub(" ", text))).lower()
    return Counter(re.findall(r"[^\W_]+", plain))


def gather(folder: Path) -> dict[str, str | None]:
    """Copies the test files into `folder`, and gives each one's expected text, if it has one."""
    docling = DOCLING.folder(lambda path: path.startswith("tests/data/")) / "tests/data"
    markitdown = MARKITDOWN.folder(lambda path: "/test_files/" in path) / "packages/markitdown/tests/test_files"
    pairs = [(file, file.parent.parent / "groundtruth") for file in docling.glob("*/sources/*")]
    pairs += [(file, markitdown / "expected_outputs") for file in markitdown.iterdir()]
    expected = {}
    for file, outputs in pairs:
        if KINDS.search(file.name) and not file.parent.parent.name.startswith(("md_", "html_")):
            name = f"{outputs.parent.name}-{file.name}"
            shutil.copy(file, folder / name)
            stems = [file.name, file.stem] if file.suffix == ".pdf" else [file.name]
            output = next(filter(Path.exists, [outputs / f"{stem}.md" for stem in stems]), None)
            expected[name] = output.read_text() if output else None
    return expected


def whole_text(server: Server, name: str) -> str:
    text, place = "", {"from_line": 1}
    while True:
        try:
            part = server.call("read", id=f"files/{name}", max_tokens=25000, **place)
        except RuntimeError:
            return text
        text += f"{part['title'] if not text else ''}\n{part['text']}"
        if "next_line" not in part:
            return text
        place = {"from_line": part["next_line"], "from_column": part.get("next_column", 1)}


def main(command: list[str], home: Path) -> None:
    (home / "files").mkdir()
    expected = gather(home / "files")
    flags = ["--corpus", "files"]
    index(command, flags, home)
    with Server(command, flags, home) as server:
        warnings = server.call("status")["warnings"]
        texts = {name: whole_text(server, name) for name in expected}
    shares = {}
    for name, text in sorted(expected.items()):
        # A table's spanning cell may be written once or many times, so a word is lost only if it is nowhere.
        if wanted := words(text or ""):
            lost = wanted.keys() - words(texts[name]).keys()
            shares[name] = 1 - sum(wanted[word] for word in lost) / wanted.total()
            if shares[name] < 0.9:
                is_named = any(name in warning for warning in warnings)
                print(f"{shares[name]:.2f} {name}: {'warned' if is_named else ' '.join(sorted(lost)[:15])}")
    print(*warnings, sep="\n")
    print(f"{len(expected)} files; of the {len(shares)} with an expected text, ", end="")
    print(f"{sum(share >= 0.9 for share in shares.values())} keep nine tenths of its words")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(command_of(sys.argv[1]), Path(scratch))
