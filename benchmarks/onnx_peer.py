"""sentence-transformers on its own ONNX int8 back end: python onnx_peer.py ENCODER FOLDER.

That back end needs an older transformers than letdgl does, so this runs in an environment of its own.
For each line of input, a JSON list of pairs, it prints their cosines.
"""

import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

import onnxruntime
import sentence_transformers as peer

_FILE = "onnx/model_int8.onnx"


def load(encoder: str, folder: Path) -> peer.SentenceTransformer:
    if not (folder / _FILE).exists():
        model = peer.SentenceTransformer(encoder, device="cpu", backend="onnx", model_kwargs={"export": True})
        model.save(str(folder))
        kind = "avx512_vnni" if "vnni" in Path("/proc/cpuinfo").read_text() else "avx2"
        peer.export_dynamic_quantized_onnx_model(model, kind, str(folder), file_suffix="int8")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))  # or it counts the cores of the host
    settings = {"file_name": _FILE, "session_options": options}
    return peer.SentenceTransformer(str(folder), device="cpu", backend="onnx", model_kwargs=settings)


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        model = load(sys.argv[1], Path(sys.argv[2]))
    for line in sys.stdin:
        texts = [text for pair in json.loads(line) for text in pair]
        vectors = model.encode(texts, normalize_embeddings=True)
        cosines = (vectors[::2] * vectors[1::2]).sum(axis=1)
        print(json.dumps(cosines.tolist()), flush=True)
