"""sentence-transformers on its own ONNX int8 back end: python onnx_peer.py ENCODER FOLDER [cross].

That back end needs an older transformers than letdgl does, so this runs in an environment of its own.
For each line of input, a JSON list of pairs, it prints their cosines, or a CrossEncoder's scores.
"""

import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import sentence_transformers as peer

_FILE = "onnx/model_int8.onnx"


def load(encoder: str, folder: Path, kind: type = peer.SentenceTransformer) -> Any:
    if not (folder / _FILE).exists():
        model = kind(encoder, device="cpu", backend="onnx", model_kwargs={"export": True})
        model.save_pretrained(str(folder))
        target = "avx512_vnni" if "vnni" in Path("/proc/cpuinfo").read_text() else "avx2"
        peer.export_dynamic_quantized_onnx_model(model, target, str(folder), file_suffix="int8")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))  # or it counts the cores of the host
    settings = {"file_name": _FILE, "session_options": options}
    return kind(str(folder), device="cpu", backend="onnx", model_kwargs=settings)


def cosines(model: peer.SentenceTransformer, pairs: list[list[str]]) -> np.ndarray:
    vectors = model.encode([text for pair in pairs for text in pair], normalize_embeddings=True)
    return (vectors[::2] * vectors[1::2]).sum(axis=1)


def scores(model: peer.CrossEncoder, pairs: list[list[str]]) -> np.ndarray:
    """This version does not sort the pairs by length itself, so that is done for it."""
    order = np.argsort([len(a) + len(b) for a, b in pairs])
    return model.predict([pairs[row] for row in order])[np.argsort(order)]


if __name__ == "__main__":
    kind, score = (peer.CrossEncoder, scores) if sys.argv[3:] else (peer.SentenceTransformer, cosines)
    with redirect_stdout(sys.stderr):
        loaded = load(sys.argv[1], Path(sys.argv[2]), kind)
    for line in sys.stdin:
        print(json.dumps(score(loaded, json.loads(line)).tolist()), flush=True)
