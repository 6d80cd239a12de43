"""Compiling and running a model with IREE on one CPU thread."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from iree import runtime
from iree.compiler.tools.binaries import find_tool

from benchmarks.peers.timing import measure_cpu_seconds

CONFIGURATIONS = {"default": (), "data tiling": ("--iree-opt-level=O3", "--iree-opt-data-tiling")}
_HOST_FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-scheduling-dump-statistics-format=json",
    "--mlir-disable-threading",
)


@dataclass(frozen=True)
class IreeBuild:
    call: Callable[[], object]
    results: list[np.ndarray]
    compile_seconds: float
    peak_bytes: int
    """Transient buffers and results."""


def build_with_iree(text: str, flags: Sequence[str], arguments: Sequence[np.ndarray]) -> IreeBuild | None:
    """Return None if IREE cannot compile `text` with `flags`."""
    with tempfile.TemporaryDirectory() as directory:
        statistics_path = Path(directory, "statistics.json")
        command = [find_tool("iree-compile"), "-", *_HOST_FLAGS, *flags]
        command.append(f"--iree-scheduling-dump-statistics-file={statistics_path}")
        process, compile_seconds = measure_cpu_seconds(
            lambda: subprocess.run(command, input=text.encode(), capture_output=True)
        )
        if process.returncode:
            return None
        transient_bytes = json.loads(statistics_path.read_text())["stream-aggregate"]["execution"][
            "transient-memory-size"
        ]
    config = runtime.Config("local-sync")
    module = runtime.load_vm_module(runtime.VmModule.copy_buffer(config.vm_instance, process.stdout), config)
    function, device_arguments = module["main"], [runtime.asdevicearray(config.device, array) for array in arguments]
    returned = function(*device_arguments)
    results = [np.array(array.to_host()) for array in (returned if isinstance(returned, tuple) else [returned])]
    peak_bytes = transient_bytes + sum(result.nbytes for result in results)
    return IreeBuild(lambda: function(*device_arguments), results, compile_seconds, peak_bytes)
