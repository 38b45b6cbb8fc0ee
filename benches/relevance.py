#!/usr/bin/env python3
"""Relevance on six public collections of records.

    benches/relevance.py target/release/boop
    benches/relevance.py 'benches/peers.py bm25s'

nDCG@10 scores `search`. Evidence is the share of the relevant records' words that a 2,000-token payload holds.
"""

import json
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from client import command_of, serving
from labelled import COLLECTIONS, Corpus
from scoring import Score, ndcg, print_table


def scores(command: list[str], corpora: list[Corpus]) -> Iterator[Score]:
    for corpus in corpora:
        words = {record["id"]: Counter(record["text"].split()) for record in corpus.records}
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "records.jsonl")
            file.write_text("".join(json.dumps(record) + "\n" for record in corpus.records))
            with serving(command, file) as server:
                for query in corpus.queries:
                    hits = server.call("search", query=query.text, top_k=10)["results"]
                    yield "nDCG@10", ndcg([hit["id"] for hit in hits], query.gains)

                    sent: dict[str, Counter[str]] = defaultdict(Counter)
                    for passage in server.call("get_context", query=query.text)["documents"]:
                        sent[passage["id"]].update(passage["text"].split())
                    shares = ((words[key] & sent[key]).total() / max(1, words[key].total()) for key in query.gains)
                    yield "evidence", statistics.fmean(shares)


if __name__ == "__main__":
    print_table((name, scores(command_of(sys.argv[1]), load())) for name, load in COLLECTIONS.items())
