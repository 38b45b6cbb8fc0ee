"""Seeded corpora, graphs and journals of any size, whose word frequencies fall as in real text."""

import itertools
import json
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from client import Json

SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
CATEGORIES = ["web", "crypto", "pwn", "forensics", "reverse", "misc"]
KINDS = ["incident", "decision", "absence", "note", "bugfix"]


class Words:
    """All seeds share one vocabulary, so that queries match documents."""

    def __init__(self, seed: int) -> None:
        speller = random.Random(0)
        spelled = ("".join(speller.choices(SYLLABLES, k=speller.randint(2, 4))) for _ in range(200_000))
        self.vocabulary = list(dict.fromkeys(spelled))
        self.dice = random.Random(seed)
        self._weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(self.vocabulary))))

    def phrase(self, fewest: int, most: int) -> str:
        return " ".join(
            self.dice.choices(self.vocabulary, cum_weights=self._weights, k=self.dice.randint(fewest, most))
        )

    def date(self) -> str:
        return f"202{self.dice.randint(3, 6)}-{self.dice.randint(1, 12):02}-{self.dice.randint(1, 28):02}T09:30:00Z"


def records(count: int, most_sentences: int = 18) -> Iterator[str]:
    """JSON Lines, of about 150 words each unless they are to be shorter."""
    words = Words(1)
    for number in range(count):
        text = " ".join(words.phrase(8, 22) + "." for _ in range(words.dice.randint(2, most_sentences)))
        record = {"id": f"d{number}", "title": words.phrase(3, 7), "category": words.dice.choice(CATEGORIES)}
        yield json.dumps({**record, "text": text}) + "\n"


def passages(count: int) -> Iterator[str]:
    """Records that are one passage each."""
    return records(count, most_sentences=4)


def graph(count: int) -> Iterator[str]:
    """A snapshot with the ids n0, n1 and so on. It has two links for each node, and the lowest numbers are hubs."""
    words = Words(1)
    dice = words.dice
    agents = max(3, count // 500)
    nodes: list[Json] = [{"id": "n0", "type": "root", "layer": "agents", "label": "Core", "weight": 1}]
    for number in range(1, count):
        node: Json = {"id": f"n{number}", "label": words.phrase(2, 5).capitalize(), "weight": round(dice.random(), 2)}
        if number <= agents:
            node.update(type="agent", layer="agents", parent=f"n{dice.randrange(number)}")
        else:
            owner = dice.randint(1, agents)
            node_type, layer = dice.choice([("observation", "memory"), ("memory", "memory"), ("entity", "knowledge")])
            data = {"kind": dice.choice(KINDS), "date": words.date(), "note": words.phrase(5, 15)}
            node.update(type=node_type, layer=layer, parent=f"n{owner}", cluster=f"a{owner}", data=data)
        nodes.append(node)
    links = [{"source": node["parent"], "target": node["id"], "type": "spine"} for node in nodes[1:]]
    for _ in range(count):
        ends = {"source": f"n{dice.randrange(count)}", "target": f"n{int(count * dice.random() ** 3)}"}
        links.append({**ends, "type": dice.choice(["cites", "uses", "mentions"])})
    meta = {"root": "n0", "layers": [{"name": name} for name in ("agents", "memory", "knowledge")]}
    yield json.dumps({"booboo": "1.0", "meta": meta, "nodes": nodes, "links": links})


def org(count: int) -> Iterator[str]:
    words = Words(1)
    agents = [{"id": f"a{number}", "rules": [words.phrase(5, 15)]} for number in range(count)]
    for number in range(1, count):
        agents[number]["parent"] = f"a{words.dice.randrange(number)}"
    yield json.dumps({"root": "a0", "agents": agents})


def journal(count: int) -> Iterator[str]:
    words = Words(1)
    for number in range(count):
        text = words.phrase(10, 40)
        data = {"text": text, "kind": words.dice.choice(KINDS), "date": words.date(), "agent": f"a{number % 20}"}
        node: Json = {"id": f"mem:core:{number:012x}", "type": "memory", "layer": "memory", "label": text[:80]}
        node.update(parent="core", data=data)
        yield json.dumps({"node": node, "link": {"source": "core", "target": node["id"], "type": "recalls"}}) + "\n"


def cached(make: Callable[[int], Iterator[str]], count: int) -> Path:
    """The file that `make` gives, which is kept among the temporary files for the next run."""
    path = Path(
        tempfile.gettempdir(), f"boop-bench-{make.__name__}-{count}.{'json' if make in (graph, org) else 'jsonl'}"
    )
    if not path.exists():
        draft = path.with_suffix(".draft")
        with draft.open("w") as out:
            out.writelines(make(count))
        draft.rename(path)
    return path
