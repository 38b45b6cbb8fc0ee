#!/usr/bin/env python3
"""Does a 2,000-token payload hold the answer? People's questions, about a manual and about PDFs.

    benches/answers.py target/release/boop [aws | filings]
    benches/answers.py 'benches/peers.py bm25s'

file     the share of questions whose payload has a passage of the labelled file
answer   the share of the labelled answer's word pairs in those passages; it is not always verbatim, so 1 is out of reach
page     the share whose payload has a labelled page of that file
"""

import csv
import io
import itertools
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from client import command_of, path_of, serving
from scoring import Score, print_table
from sources import Source


@dataclass
class Question:
    text: str
    file: str
    answer: str
    pages: list[int] = field(default_factory=list)


def aws() -> tuple[Path, list[Question]]:
    """AWS's guides, with the 100 questions of Gholami and Noori's AWS Documentation Dataset (CC BY 4.0)."""
    source = Source("siagholami/aws-documentation", "2d06ee9011f3192b2ff38c09f04e01f1ea9e0191")
    questions = []
    for row in csv.DictReader(io.StringIO(source.read("QA_true.csv").decode("utf-8-sig"))):
        file = row["Document_True"].strip().replace("/", "/doc_source/")
        questions.append(Question(row["Question"], file, row["Answer_True"]))
    return source.folder() / "documents", questions


def filings() -> tuple[Path, list[Question]]:
    """The company filings that the open questions of Patronus AI's FinanceBench (CC BY-NC 4.0) are about."""
    source = Source("patronus-ai/financebench", "cc39aeb4afdf33909ee1412188bf89035950c2eb")
    questions = []
    for row in map(json.loads, source.read("data/financebench_open_source.jsonl").splitlines()):
        answer = " ".join(part["evidence_text"] for part in row["evidence"])
        pages = [part["evidence_page_num"] + 1 for part in row["evidence"]]
        questions.append(Question(row["question"], f"{row['doc_name']}.pdf", answer, pages))
    named = {f"pdfs/{question.file}" for question in questions}
    folder = source.folder(named.__contains__) / "pdfs"
    return folder, [question for question in questions if (folder / question.file).exists()]


def pairs_in(text: str) -> set[tuple[str, ...]]:
    """Its words count too, for an answer that is one word."""
    words = re.findall(r"[^\W_]+", text.lower())
    return {*itertools.pairwise(words), *zip(words)}


def scores(command: list[str], folder: Path, questions: list[Question]) -> Iterator[Score]:
    with serving(command, folder) as server:
        for question in questions:
            payload = server.call("get_context", query=question.text)["documents"]
            passages = [passage for passage in payload if path_of(passage) == question.file]
            wanted = {pair for pair in pairs_in(question.answer) if len(pair) == 2} or pairs_in(question.answer)
            sent = {pair for passage in passages for pair in pairs_in(passage["text"])}
            yield "file", bool(passages)
            yield "answer", len(wanted & sent) / len(wanted)
            if question.pages:
                yield "page", any(passage.get("page") in question.pages for passage in passages)


if __name__ == "__main__":
    chosen = [load for load in (aws, filings) if load.__name__ in sys.argv[2:] or len(sys.argv) == 2]
    print_table((load.__name__, scores(command_of(sys.argv[1]), *load())) for load in chosen)
