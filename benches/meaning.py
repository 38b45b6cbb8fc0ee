#!/usr/bin/env python3
"""Search by meaning, beside onnxruntime with the same model on the same cores.

benches/meaning.py embed target/release/boop FOLDER    agreement and speed, on the folder's passages
benches/meaning.py search target/release/boop 100000   a query's time, against embedding it and a numpy scan
"""

import json
import os
import statistics
import struct
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation
from xxhash import xxh3_64_intdigest as xxh3

import generate
from client import Server, command_of, environment, index

Vectors: TypeAlias = NDArray[np.float32]
DIMENSIONS = 384
CORES = len(os.sched_getaffinity(0))
# The layout of src/retrieval/meaning/store.rs.
HEADER_BYTES = 12 + DIMENSIONS
ROW = np.dtype([("key", "<u8"), ("scale", "<f4"), ("checksum", "<u4"), ("values", "i1", DIMENSIONS)])


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)


class Peer:
    """The model that boop has downloaded, in onnxruntime."""

    def __init__(self, home: Path, threads: int) -> None:
        hub = Path(environment(home)["HF_HOME"], "hub/models--Xenova--all-MiniLM-L6-v2")
        model = next(hub.glob("snapshots/*/onnx/model_quantized.onnx"))
        self._tokenizer = Tokenizer.from_file(str(model.parent.parent / "tokenizer.json")).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(str(model), options)

    def embed(self, texts: list[str]) -> Vectors:
        encodings = self._tokenizer.encode_batch(texts, padding=Padding(), truncation=Truncation(256))
        ids = np.array([encoding.ids for encoding in encodings])
        mask = np.array([encoding.attention_mask for encoding in encodings])
        tokens = self._session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
        return unit((tokens * mask[..., None].astype(np.float32)).sum(axis=1))


def passages_of(command: list[str], corpus: Path, home: Path) -> list[str]:
    """The texts that boop embeds, as a server that stands in for a model is sent them."""
    batches: list[list[str]] = []

    class Recorder(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            batch = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
            batches.append(batch)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"data": [{"embedding": [1]}] * len(batch)}).encode())

        def log_request(self, code: int | str = "", size: int | str = "") -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Recorder)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    recorder = {"adapter": "openai", "url": f"http://127.0.0.1:{server.server_port}", "model": "recorder"}
    (home / "recorder.json").write_text(json.dumps({"embeddings": recorder}))
    index(command, ["--corpus", str(corpus), "--config", "recorder.json"], home)
    for stored in home.glob("cache/boop/vectors-*/*.vectors"):
        stored.unlink()
    # boop first tries a model on sentences of its own, and ends each later batch with one of them.
    return [text for batch in batches[1:] for text in batch[:-1]]


def embed_with_boop(command: list[str], corpus: Path, home: Path) -> tuple[Path, float]:
    seconds = index(command, ["--corpus", str(corpus), "--semantic"], home)
    return next(home.glob("cache/boop/vectors-*/*.vectors")), seconds


def compare_embedding(command: list[str], folder: Path, home: Path) -> None:
    texts = sorted(passages_of(command, folder, home), key=len)
    stored, seconds = embed_with_boop(command, folder, home)
    print(f"{len(texts)} passages on {CORES} cores\n{'boop':44}{len(texts) / seconds:6.0f} a second")

    for runners, batch in [(CORES, 1), (CORES, 8), (1, 32)]:
        peer = Peer(home, threads=CORES // runners)
        start = time.perf_counter()
        with ThreadPoolExecutor(runners) as pool:
            exact = np.vstack([*pool.map(peer.embed, (texts[at : at + batch] for at in range(0, len(texts), batch)))])
        taken = time.perf_counter() - start
        by_key = {int(row["key"]): row["values"] for row in np.fromfile(stored, ROW, offset=HEADER_BYTES)}
        cosines = (exact * unit(np.array([by_key[xxh3(text.encode())] for text in texts], np.float32))).sum(axis=1)
        print(
            f"{f'onnxruntime, {runners} at a time, in batches of {batch}':44}{len(texts) / taken:6.0f} a second;"
            f" boop has {taken / seconds:.2f} of that. Cosine: mean {cosines.mean():.4f}, least {cosines.min():.4f}"
        )


def append_rows(stored: Path, texts: list[str], vectors: Vectors) -> None:
    values = np.round(vectors / np.abs(vectors).max(axis=1, keepdims=True) * 127)
    with stored.open("ab") as out:
        for text, row, length in zip(texts, values.astype(np.int8), np.linalg.norm(values, axis=1), strict=True):
            key, scale = xxh3(text.encode()), struct.pack("<f", 1 / length)
            checksum = xxh3(row.tobytes(), key ^ int.from_bytes(scale, "little")) & 0xFFFF_FFFF
            out.write(struct.pack("<Q4sI", key, scale, checksum) + row.tobytes())


def compare_search(command: list[str], count: int, home: Path) -> None:
    corpus = generate.cached(generate.passages, count)
    texts = passages_of(command, corpus, home)
    # The model embeds a thousand passages, and the others' vectors are blends of theirs.
    stored, _ = embed_with_boop(command, generate.cached(generate.passages, 1000), home)
    real = unit(np.fromfile(stored, ROW, offset=HEADER_BYTES)["values"].astype(np.float32))
    dice = np.random.default_rng(1)
    vectors = unit(
        real[dice.integers(len(real), size=len(texts))] * 2 + real[dice.integers(len(real), size=len(texts))]
    )
    append_rows(stored, texts, vectors)

    words = generate.Words(2)
    queries = [words.phrase(3, 8) for _ in range(200)]
    ours = []
    with Server(command, ["--corpus", str(corpus), "--semantic"], home) as server:
        assert "gaps" not in server.call("search", query=queries[0])
        print(f"{len(texts)} passages\n{'spawn to first answer':24}{time.perf_counter() - server.started:8.2f} s")
        for query in queries:
            server.call("search", query=query)
            ours.append(server.last_seconds)
        print(f"{'private memory':24}{server.private_mib():8.0f} MiB")

    peer = Peer(home, threads=1)
    theirs = []
    for query in queries:
        start = time.perf_counter()
        np.argpartition(vectors @ peer.embed([query])[0], -10)
        theirs.append(time.perf_counter() - start)
    for name, times in [("boop", ours), ("onnxruntime and numpy", theirs)]:
        print(f"{name:24}{statistics.median(times) * 1000:8.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] == "embed":
            compare_embedding(command_of(sys.argv[2]), Path(sys.argv[3]).resolve(), Path(scratch))
        else:
            compare_search(command_of(sys.argv[2]), int(sys.argv[3]), Path(scratch))
