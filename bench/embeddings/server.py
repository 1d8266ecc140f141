"""Serves all-MiniLM-L6-v2 on loopback as an OpenAI-compatible embeddings API.

Vectors are cached on disk, so a benchmark pays for the CPU once.

    pip install -r bench/requirements.txt
    python server.py --port 8091
"""

import argparse
import hashlib
import json
import sqlite3
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer  # type: ignore[import-untyped]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WINDOW = 256  # tokens; the model's own limit in sentence-transformers

Vector = NDArray[np.float32]


class Model:
    """Mean-pooled, normalised sentence vectors, behind a cache."""

    def __init__(self, weights: str, cache: Path, threads: int) -> None:
        self.weights = weights
        self.tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self.tokenizer.enable_truncation(WINDOW)
        self.tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self.session = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, weights), options)
        cache.parent.mkdir(parents=True, exist_ok=True)
        self.cache = sqlite3.connect(cache, isolation_level=None, timeout=60)
        self.cache.executescript(
            "PRAGMA journal_mode = wal; PRAGMA synchronous = normal;"
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
        )

    def embed(self, text: str) -> Vector:
        tokens = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        key = hashlib.sha256(self.weights.encode() + tokens.tobytes()).digest()
        row = self.cache.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()
        if row:
            return np.frombuffer(row[0], dtype=np.float32)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        vector: Vector = self.session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        self.cache.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (key, vector.tobytes()))
        return vector


def serve(model: Model, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
            data = [
                {"object": "embedding", "index": i, "embedding": model.embed(text).tolist()}
                for i, text in enumerate(texts)
            ]
            body = json.dumps({"object": "list", "model": request["model"], "data": data}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    HTTPServer(("127.0.0.1", port), Handler).serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8091)
    parser.add_argument("--weights", default="onnx/model.onnx")
    parser.add_argument("--threads", type=int, default=0, help="0 uses every core")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/footnote-embeddings.db")
    args = parser.parse_args()
    serve(Model(args.weights, args.cache, args.threads), args.port)


if __name__ == "__main__":
    main()
