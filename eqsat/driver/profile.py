"""The time of each kernel of an executable, against the arithmetic rate and the bandwidth that this machine reaches."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eqsat.cost.site import KernelSummary
from eqsat.driver.compile import compile
from eqsat.options import Options
from eqsat.runtime.executable import Executable
from eqsat.target import resolve_target

_MEASUREMENT_SECONDS = 0.2
_MIN_CALL_COUNT = 3
_ITERATION_COUNT = 200_000
_MIN_STREAM_BYTES, _MAX_STREAM_BYTES = 2**14, 2**28


@dataclass(frozen=True)
class MachineLimits:
    """Of one core."""

    operations_per_second: float
    """In independent f32 multiply-adds on whole vectors, each of which is two operations."""
    bytes_per_second: float
    """In reading a buffer of the size that was asked for, which may fit in a cache."""

    def compute_min_seconds(self, operation_count: int, byte_count: int) -> float:
        """Return the roofline bound."""
        return max(operation_count / self.operations_per_second, byte_count / self.bytes_per_second)


@dataclass(frozen=True)
class KernelProfile:
    kernel: KernelSummary
    call_count: int
    seconds: float
    """Of all its calls in one run of the program."""


def profile_kernels(executable: Executable, arguments: Sequence[Any]) -> list[KernelProfile]:
    """Return the kernels that run, slowest first. `executable` must be compiled with `profile=True`."""
    table = executable.profile_table
    if table is None:
        raise ValueError("the executable was not compiled with profile=True")
    nanoseconds = np.full(len(table), np.inf)

    def run_once() -> None:
        table[...] = 0
        executable.run(arguments)
        np.minimum(nanoseconds, table[:, 1], out=nanoseconds)

    _measure_min_seconds(run_once)
    rows = zip(executable.report.kernels, table[:, 0].tolist(), nanoseconds.tolist(), strict=True)
    profiles = [KernelProfile(kernel, call_count, total / 1e9) for kernel, call_count, total in rows if call_count]
    return sorted(profiles, key=lambda profile: profile.seconds, reverse=True)


def measure_machine_limits(target_name: str, working_set_bytes: int) -> MachineLimits:
    """Measure both limits with generated code for `target_name`."""
    target, options = resolve_target(target_name), Options(target=target_name, threads=1)
    lane_count, chain_count = target.vector_bytes // 4, target.vector_register_count - 4
    multiply_adds = compile(_format_multiply_adds(lane_count, chain_count, "fma" in target.required_features), options)
    operation_count = 2 * lane_count * chain_count * _ITERATION_COUNT
    stream = np.ones(min(max(working_set_bytes, _MIN_STREAM_BYTES), _MAX_STREAM_BYTES) // 4, np.int32)
    pass_count = math.ceil(_MAX_STREAM_BYTES / 16 / stream.nbytes)
    read_stream = compile(_STREAM_PROGRAM, options)
    return MachineLimits(
        operation_count / _measure_min_seconds(lambda: multiply_adds(np.float32(0), _ITERATION_COUNT)),
        pass_count * stream.nbytes / _measure_min_seconds(lambda: read_stream(stream, pass_count)),
    )


def _measure_min_seconds(call: Callable[[], object]) -> float:
    durations: list[float] = []
    while len(durations) < _MIN_CALL_COUNT or sum(durations) < _MEASUREMENT_SECONDS:
        start = time.perf_counter()
        call()
        durations.append(time.perf_counter() - start)
    return min(durations)


def _format_multiply_adds(lane_count: int, chain_count: int, has_fma: bool) -> str:
    """The chains start from different values, so that no two are merged."""
    vector, chains = f"vector<{lane_count}xf32>", range(chain_count)
    step = "%next{0} = math.fma %sum{0}, %x, %x : {1}"
    if not has_fma:
        step = "%product{0} = arith.mulf %sum{0}, %x : {1}\n%next{0} = arith.addf %product{0}, %x : {1}"
    vector_types = ", ".join([vector] * chain_count)
    return f"""func.func @main(%scalar: f32, %count: index) -> f32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %x = vector.broadcast %scalar : f32 to {vector}
      {"\n".join(f"%start{chain} = arith.constant dense<{chain}.0> : {vector}" for chain in chains)}
      %sums:{chain_count} = scf.for %i = %c0 to %count step %c1
          iter_args({", ".join(f"%sum{chain} = %start{chain}" for chain in chains)}) -> ({vector_types}) {{
        {"\n".join(step.format(chain, vector) for chain in chains)}
        scf.yield {", ".join(f"%next{chain}" for chain in chains)} : {vector_types}
      }}
      %total0 = arith.addf %x, %x : {vector}
      {"\n".join(f"%total{chain + 1} = arith.addf %total{chain}, %sums#{chain} : {vector}" for chain in chains)}
      %result = vector.reduction <add>, %total{chain_count} : {vector} into f32
      return %result : f32
    }}"""


_STREAM_PROGRAM = """func.func @main(%x: tensor<?xi32>, %count: index) -> tensor<i32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0> : tensor<i32>
  %total = scf.for %i = %c0 to %count step %c1 iter_args(%sum = %zero) -> tensor<i32> {
    %next = linalg.reduce { arith.addi } ins(%x : tensor<?xi32>) outs(%sum : tensor<i32>) dimensions = [0]
    scf.yield %next : tensor<i32>
  }
  return %total : tensor<i32>
}"""
