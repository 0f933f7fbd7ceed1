"""python -m benchmarks.gpu: both models on a real GPU, against the CPU's results and a peer's speed."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from benchmarks.measuring import in_turns, letdgl
from benchmarks.training import BATCH_SIZE, our_side, peer_side
from letdgl import Matcher
from letdgl.cache.corpus import Corpus
from letdgl.cache.folder import Cache
from letdgl.config import Config, Settings
from letdgl.graph.pairs import PairTable
from letdgl.models.registry import make_config
from letdgl.runtime.devices import Runtime, has_native_bf16
from letdgl.runtime.nvidia import why_unused
from letdgl.runtime.run import fresh_model

MODELS: dict[str, Settings] = {
    "let": {},
    "aligned": {"model": {"kind": "aligned"}, "training": {"tune_encoder": True}},
}
# How far a probability may be from the CPU's in fp32, and a gradient as a share of its length.
_TOLERANCES = {"fp32": (1e-3, 0.01), "bf16": (0.05, 0.3)}
_SAMPLE = Path(str(files("letdgl") / "demo" / "train.tsv"))


def main(
    pairs: Annotated[Path, typer.Option(exists=True, help="Default: the sample's.")] = _SAMPLE,
    lexicon: str = "sample",
    segmenters: str = "jieba,pkuseg,thulac",
    rounds: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    gpu = Runtime.choose("auto", "fp32")
    if gpu.device.type == "cpu":
        raise SystemExit(
            f"Nothing was tested. {why_unused() or 'This machine has no GPU that torch can use.'}"
        )
    print(torch.cuda.get_device_name() if gpu.device.type == "cuda" else "Apple's GPU", torch.__version__)
    with tempfile.TemporaryDirectory() as folder:
        work, results = Path(folder), list[bool]()
        for name, settings in MODELS.items():
            recipe = ("--model", name, "--lexicon", lexicon, "--segmenters", segmenters)
            letdgl("build", pairs, *recipe, "--out", work / name)
            print(f"\n{name}")
            results += agreements(Cache(work / name), make_config(settings), gpu)
            results.append(_trains(work / name, name, pairs, gpu))
        print("\nTraining")
        _measure_speeds(work, gpu, rounds)
    if not all(results):
        raise SystemExit("The GPU's results differ from the CPU's.")


def agreements(cache: Cache, config: Config, gpu: Runtime) -> Iterator[bool]:
    """Tells, for each kernel and precision, whether a batch's scores and gradients are those of the CPU."""
    table = next(Corpus.of([cache]).shuffled_batches(BATCH_SIZE, [0, 0]))
    scores, gradient = _scores_and_gradient(cache, config, Runtime.choose("cpu", "fp32"), table)
    if gpu.kernel != "dgl":
        print("  DGL's kernel is not tested, as this DGL has no code for the GPU.")
    for runtime in _runtimes(gpu):
        own_scores, own_gradient = _scores_and_gradient(cache, config, runtime, table)
        gaps = (
            np.abs(own_scores - scores).max(),
            np.linalg.norm(own_gradient - gradient) / np.linalg.norm(gradient),
        )
        agrees = all(gap <= most for gap, most in zip(gaps, _TOLERANCES[runtime.precision], strict=True))
        print(
            f"{_verdict(agrees)} {_name(runtime)}: scores differ by {gaps[0]:.1e}, gradients by {gaps[1]:.1e}"
        )
        yield agrees


def _scores_and_gradient(
    cache: Cache, config: Config, runtime: Runtime, table: PairTable
) -> tuple[np.ndarray, np.ndarray]:
    model = runtime.place(fresh_model(config, cache.recipe))
    model.start_training(config.training)
    logits = model.eval()(model.batch(table))  # without dropout, whose draws differ by device
    torch.nn.functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(table.targets)).backward()
    gradients = [each.grad.flatten().cpu() for each in model.parameters() if each.grad is not None]
    return logits.detach().sigmoid().cpu().numpy(), torch.cat(gradients).numpy()


def _trains(cache: Path, model: str, pairs: Path, gpu: Runtime) -> bool:
    """Tells whether a run that the commands trained on the GPU scores there as it does on the CPU."""
    run, device = cache.with_suffix(".run"), ("--device", gpu.device)
    letdgl("train", "--model", model, "--train", cache, "--dev", cache, "--epochs", 1, "--out", run, *device)
    letdgl("eval", run, cache, *device)
    letdgl("explain", run, "苹果手机怎么截图", "苹果怎么吃", *device)
    on_gpu, on_cpu = (Matcher.load(run, device=each, precision="fp32") for each in (str(gpu.device), "cpu"))
    gap = float(np.abs(np.subtract(on_gpu.predict(pairs), on_cpu.predict(pairs))).max())
    agrees = gap <= _TOLERANCES["fp32"][0]
    print(f"{_verdict(agrees)} trained, evaluated and explained: scores differ by {gap:.1e}")
    return agrees


def _measure_speeds(work: Path, gpu: Runtime, rounds: int) -> None:
    """Each side is made in its turn, so that the GPU holds one model at a time."""

    def measure(name: str, side: Callable[[int], float]) -> None:
        side(0)  # a GPU's first steps are spent on starting
        in_turns({name: side}, rounds, "pairs/s")

    for name, settings in MODELS.items():
        cache = Cache(work / name)
        epoch = list(Corpus.of([cache]).shuffled_batches(BATCH_SIZE, [0, 0]))
        for runtime in _runtimes(gpu):
            measure(f"{name}, {_name(runtime)}", our_side(cache, make_config(settings), runtime, epoch))
    for precision in _precisions(gpu):
        peer = peer_side(
            work, Cache(work / "let"), bf16=precision == "bf16", grouped=True, device=gpu.device.type
        )
        measure(f"the CrossEncoder, grouping by length, {precision}", peer)


def _runtimes(gpu: Runtime) -> list[Runtime]:
    kernels = dict.fromkeys((gpu.kernel, "torch"))
    return [replace(gpu, kernel=kernel, precision=each) for kernel in kernels for each in _precisions(gpu)]


def _precisions(gpu: Runtime) -> list[str]:
    return ["fp32", "bf16"] if has_native_bf16(gpu.device) else ["fp32"]


def _name(runtime: Runtime) -> str:
    return f"{runtime.kernel} kernel, {runtime.precision}"


def _verdict(agrees: bool) -> str:
    return "agrees " if agrees else "DIFFERS"


if __name__ == "__main__":
    typer.run(main)
