"""The peer of encoding: sentence-transformers on one of its backends. It runs in that backend's own environment.

`export BACKEND MODEL FOLDER` saves the model as the backend likes it best.
`encode BACKEND FOLDER BATCH_SIZE` reads texts as JSON, saves `embeddings.npy`, and prints the seconds after loading.
"""

import json
import sys
import time

import numpy as np
from sentence_transformers import SentenceTransformer, export_optimized_onnx_model

OPTIONS = {"onnx": {"file_name": "onnx/model_O3.onnx"}, "openvino": {}}


def export(backend: str, source: str, folder: str) -> None:
    model = SentenceTransformer(source, device="cpu", backend=backend)
    model.save_pretrained(folder)
    if backend == "onnx":
        export_optimized_onnx_model(model, "O3", folder)  # the highest level for a CPU


def encode(backend: str, folder: str, batch_size: str) -> None:
    """`backend` may also be one of torch's precisions."""
    if backend in OPTIONS:
        model = SentenceTransformer(folder, device="cpu", backend=backend, model_kwargs=OPTIONS[backend])
    else:
        model = SentenceTransformer(folder, device="cpu", model_kwargs={"dtype": backend})
    texts, start = json.load(sys.stdin), time.perf_counter()
    np.save("embeddings.npy", model.encode(texts, batch_size=int(batch_size)))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    {"export": export, "encode": encode}[sys.argv[1]](*sys.argv[2:])
