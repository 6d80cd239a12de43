"""Run pretrained models through eqsat, PyTorch Inductor and ONNX Runtime, and print a Markdown table.

The models are downloaded from Hugging Face. Weights are constants for every compiler. The exit status is 1 if a result
differs from the framework's own by more than 1e-4 of its largest value.
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import torch
import torch._inductor.config
import transformers
from huggingface_hub import hf_hub_download

import eqsat
from benchmarks.peers.accuracy import MAX_RELATIVE_ERROR, compute_relative_error
from benchmarks.peers.timing import measure_run_seconds

# An input of rank 2 holds token ids, and any other an image.
TORCH_MODELS = {
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", (1, 128)),
    "resnet50": ("microsoft/resnet-50", (1, 3, 224, 224)),
    "distilgpt2": ("distilbert/distilgpt2", (1, 64)),
}
ONNX_MODELS = {"minilm-onnx": ("Xenova/all-MiniLM-L6-v2", (1, 128))}


class Row(NamedTuple):
    peer: str
    seconds: float
    peer_seconds: float
    relative_error: float


def compare_with_inductor(model_id: str, shape: tuple[int, ...], thread_count: int) -> Row:
    torch.manual_seed(0)
    torch.set_num_threads(thread_count)
    torch.compiler.reset()
    argument = torch.randint(100, 5000, shape) if len(shape) == 2 else torch.randn(shape)
    calls: dict[str, Callable[[], torch.Tensor]] = {}
    with torch.no_grad(), torch._inductor.config.patch(freezing=True):
        model = transformers.AutoModel.from_pretrained(model_id).eval()
        model.config.use_cache = False
        expected = model(argument)[0]
        for backend in ("eqsat", "inductor"):
            function = torch.compile(model, backend=backend, fullgraph=True)
            calls[backend] = lambda function=function: function(argument)[0]
            calls[backend]()
        error = compute_relative_error([calls["eqsat"]().numpy()], [expected.numpy()])
        seconds = measure_run_seconds(calls)
    return Row("Inductor", seconds["eqsat"], seconds["inductor"], error)


def compare_with_onnx_runtime(model_id: str, shape: tuple[int, ...], thread_count: int) -> Row:
    path = hf_hub_download(model_id, "onnx/model.onnx")
    session_options = onnxruntime.SessionOptions()
    session_options.intra_op_num_threads = thread_count
    session = onnxruntime.InferenceSession(path, session_options, providers=["CPUExecutionProvider"])
    inputs = {
        "input_ids": np.random.default_rng(0).integers(100, 5000, shape),
        "attention_mask": np.ones(shape, np.int64),
        "token_type_ids": np.zeros(shape, np.int64),
    }
    executable = eqsat.compile(Path(path), eqsat.Options(threads=thread_count, fast_math=True))
    error = compute_relative_error([executable(**inputs)], session.run(None, inputs))
    seconds = measure_run_seconds({"eqsat": lambda: executable(**inputs), "peer": lambda: session.run(None, inputs)})
    return Row("ONNX Runtime", seconds["eqsat"], seconds["peer"], error)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", choices=[*TORCH_MODELS, *ONNX_MODELS], help="(default: all)")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    print("| Model | Run, ms | Peer | Run, ms | Ratio | Difference |\n|---|--:|---|--:|--:|--:|")
    rows = []
    for name in arguments.models or [*TORCH_MODELS, *ONNX_MODELS]:
        compare = compare_with_inductor if name in TORCH_MODELS else compare_with_onnx_runtime
        rows.append(row := compare(*(TORCH_MODELS | ONNX_MODELS)[name], arguments.threads))
        times = f"{1e3 * row.seconds:.1f} | {row.peer} | {1e3 * row.peer_seconds:.1f}"
        print(f"| {name} | {times} | {row.seconds / row.peer_seconds:.2f}x | {row.relative_error:.0e} |", flush=True)
    if ratios := [row.seconds / row.peer_seconds for row in rows if row.peer == "Inductor"]:
        print(f"| **Mean** | | Inductor | | **{statistics.geometric_mean(ratios):.2f}x** | |")
    return int(not all(row.relative_error <= MAX_RELATIVE_ERROR for row in rows))


if __name__ == "__main__":
    sys.exit(main())
