#!/usr/bin/env python3
"""What boop is measured against, behind boop's own commands and tools.

    benches/peers.py bm25s index|mcp --corpus PATH
    benches/peers.py scan index|mcp --snapshot FILE

bm25s has English stemming and stopwords, and maps a saved index. It gets a folder by the usual recipe: pieces of
1,000 characters, each with its file's path, and PDFs through pdftotext. scan parses a snapshot at every start and
looks through it on every call, as Booboo does.
"""

import heapq
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any
SAVED = "bm25s"
PIECE = re.compile(r"(?s).{1,1000}\Z|.{400,1000}\n\n|.{400,1000}\s|.{1,1000}")


def compact(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def pieces_of(folder: Path) -> Iterator[Json]:
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        is_pdf = file.suffix == ".pdf"
        content = subprocess.check_output(["pdftotext", "-q", file, "-"]) if is_pdf else file.read_bytes()
        path = file.relative_to(folder).as_posix()
        line = page = 1
        for text in PIECE.findall(content.decode(errors="replace")) if b"\0" not in content[:8192] else []:
            place = {"page": page} if is_pdf else {"lines": [line, line + text.count("\n")]}
            yield {"id": f"{folder.name}/{path}", "title": path.replace("_", " "), "text": text, **place}
            line += text.count("\n")
            page += text.count("\f")


class Bm25s:
    def __init__(self) -> None:
        # The scan must not pay for these imports.
        import bm25s
        import Stemmer

        self._library = bm25s
        self._options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}

    def index(self, path: Path) -> None:
        records = list(pieces_of(path) if path.is_dir() else map(json.loads, path.open()))
        model = self._library.BM25()
        texts = [f"{record['title']} {record['text']}" for record in records]
        model.index(self._library.tokenize(texts, **self._options), show_progress=False)
        model.save(SAVED, corpus=records, show_progress=False)
        Path(SAVED, "categories.json").write_text(json.dumps([record.get("category", "") for record in records]))

    def load(self, _: Path) -> None:
        import numpy

        self._model = self._library.BM25.load(SAVED, mmap=True, load_corpus=True, show_progress=False)
        categories = numpy.array(json.loads(Path(SAVED, "categories.json").read_text()))
        self._masks = {name: categories == name for name in numpy.unique(categories)}

    def _best(self, query: str, count: int, category: str | None = None) -> list[Json]:
        [words] = self._library.tokenize(query, return_ids=False, **self._options)
        if not words:
            return []
        scores = self._model.get_scores(words)
        [numbers] = (scores * self._masks[category] if category else scores).nonzero()
        if len(numbers) > count:
            numbers = numbers[(-scores[numbers]).argpartition(count)[:count]]
        return [self._model.corpus[int(number)] for number in sorted(numbers, key=lambda at: (-scores[at], at))]

    def search(self, query: str, top_k: int = 5, category: str | None = None) -> Json:
        """Each document once, so pieces of one file may need a wider search."""
        count = top_k
        while True:
            found = self._best(query, count, category)
            documents: dict[str, Json] = {}
            for record in found:
                documents.setdefault(record["id"], record)
            if len(documents) >= top_k or len(found) < count:
                return {"results": list(documents.values())[:top_k]}
            count *= 4

    def get_context(self, query: str, max_tokens: int = 2000) -> Json:
        """As many whole records as fit, best first."""
        documents = []
        room = max_tokens * 4 - len(compact({"documents": []}))
        for record in self._best(query, 100):
            document = {key: record[key] for key in ("id", "title", "text", "lines", "page") if key in record}
            if (size := len(compact(document).encode()) + 1) <= room:
                documents.append(document)
                room -= size
        return {"documents": documents}


class Scan:
    def index(self, _: Path) -> None:
        pass

    def load(self, path: Path) -> None:
        snapshot = json.loads(path.read_bytes())
        self._nodes = {node["id"]: node for node in snapshot["nodes"]}
        self._neighbors = defaultdict(list)
        for link in snapshot["links"]:
            self._neighbors[link["source"]].append(link["target"])
            self._neighbors[link["target"]].append(link["source"])

    def booboo_node(self, id: str) -> Json:
        return self._nodes.get(id)

    def booboo_search(self, query: str) -> Json:
        def closeness(node: Json) -> tuple[bool, bool, float]:
            label = node["label"].lower()
            return label == query, label.startswith(query), node["weight"]

        matches = (node for node in self._nodes.values() if query in node["label"].lower() or query in node["id"])
        return heapq.nlargest(20, matches, closeness)

    def booboo_path(self, **ends: str) -> Json:
        before: dict[str, str | None] = {ends["from"]: None}
        queue = deque(before)
        while queue and ends["to"] not in before:
            node = queue.popleft()
            for neighbor in self._neighbors[node]:
                if neighbor not in before:
                    before[neighbor] = node
                    queue.append(neighbor)
        steps = []
        step = ends["to"] if ends["to"] in before else None
        while step:
            steps.append(self._nodes[step])
            step = before[step]
        return steps[::-1] or None

    def booboo_count(self, where: dict[str, str], groupBy: str, since: str) -> Json:
        groups: Counter[str] = Counter()
        for node in self._nodes.values():
            if (data := node.get("data")) and data["kind"] == where["data.kind"] and data["date"] >= since:
                groups[node[groupBy]] += 1
        return {"total": groups.total(), "groups": [{"key": key, "count": n} for key, n in groups.most_common(20)]}


def serve(peer: Bm25s | Scan) -> None:
    for request in map(json.loads, sys.stdin):
        result = {}
        if request["method"] == "tools/call":
            answer = getattr(peer, request["params"]["name"])(**request["params"]["arguments"])
            result = {"content": [{"type": "text", "text": compact(answer)}]}
        if "id" in request:
            print(compact({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


def main(name: str, command: str, _flag: str, path: str) -> None:
    peer = Bm25s() if name == "bm25s" else Scan()
    if command == "index":
        peer.index(Path(path))
    else:
        peer.load(Path(path))
        serve(peer)


if __name__ == "__main__":
    main(*sys.argv[1:])
