"""One side of the FAQ's speed table, in a process of its own: python faq_side.py SIDE JOB ENCODER WORK TEXTS.

The peers are sentence-transformers with a cosine, on its torch default and on its ONNX int8 back end.
The side `reasons` is letdgl with each word's term, which the peers lack.
TEXTS is a JSON list. The job `ask` prints one question's milliseconds, and the questions a second in batches.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

_ONE_BY_ONE = 200


def _peer(side: str, encoder: str, work: Path) -> Any:
    if side == "onnx":
        from onnx_peer import load

        return load(encoder, work / "onnx-peer")
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(encoder, device="cpu", local_files_only=True)


def _asker(side: str, encoder: str, work: Path) -> Callable[[list[str]], object]:
    if side in ("letdgl", "reasons"):
        from letdgl import Faq

        return partial(Faq.load(work / "shop").ask_many, reasons=side == "reasons")
    import numpy as np

    model, vectors = _peer(side, encoder, work), np.load(work / f"{side}.npy")
    return lambda texts: (model.encode(texts, normalize_embeddings=True) @ vectors.T).argmax(axis=1)


def _seconds(ask: Callable[[list[str]], object], texts: list[str]) -> float:
    started = time.perf_counter()
    ask(texts)
    return time.perf_counter() - started


def main(side: str, job: str, encoder: str, work: Path, texts: list[str]) -> None:
    if job == "build":
        import numpy as np

        np.save(work / f"{side}.npy", _peer(side, encoder, work).encode(texts, normalize_embeddings=True))
        return
    ask = _asker(side, encoder, work)
    ask(texts[:1])
    if job == "ask":
        one = 1000 * median(_seconds(ask, [text]) for text in texts[1:_ONE_BY_ONE])
        print(json.dumps([one, len(texts[_ONE_BY_ONE:]) / _seconds(ask, texts[_ONE_BY_ONE:])]))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], Path(sys.argv[4]), json.loads(Path(sys.argv[5]).read_bytes()))
