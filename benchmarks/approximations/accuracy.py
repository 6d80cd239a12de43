"""Measure the native `math` functions against float64: `python -m benchmarks.approximations.accuracy [NAME...]`."""

import argparse
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import eqsat

MAX_ULP_ERROR = 4
FUNCTION_NAMES = (
    *("exp", "exp2", "expm1", "sinh", "cosh", "tanh", "log", "log2", "log10", "log1p"),
    *("erf", "erfc", "sin", "cos", "atan"),
    *(f"pow({exponent})" for exponent in (2, 3, -1, 0.5, -0.5, 1.5, 16, -15.5)),
)
LANE_COUNT = 8
_CHUNK_SIZE = 2**17


def _parse_exponent(name: str) -> float | None:
    return float(name.removeprefix("pow(").removesuffix(")")) if name.startswith("pow(") else None


def compile_functions(names: Sequence[str], target: str, *, is_vector: bool = True, element: str = "f32") -> Any:
    """Return an executable with one result for each name. The length of its input is a multiple of LANE_COUNT."""
    buffer_type = f"memref<?x{element}>"
    value_type = f"vector<{LANE_COUNT}x{element}>" if is_vector else element
    dialect, access_types = ("vector", f"{buffer_type}, {value_type}") if is_vector else ("memref", buffer_type)
    loops = ""
    for index, name in enumerate(names):
        computation = f"%y = math.{name} %x"
        if (exponent := _parse_exponent(name)) is not None:
            literal = f"dense<{exponent}>" if is_vector else exponent
            computation = f"%exponent = arith.constant {literal} : {value_type}\n%y = math.powf %x, %exponent"
        loops += f"""
          %output{index} = memref.alloc(%size) : {buffer_type}
          scf.for %i = %zero to %size step %step {{
            %x = {dialect}.load %input[%i] : {access_types}
            {computation} : {value_type}
            {dialect}.store %y, %output{index}[%i] : {access_types}
          }}"""
    result_types = ", ".join([buffer_type] * len(names))
    program = f"""func.func @main(%input: {buffer_type}) -> ({result_types}) {{
      %zero = arith.constant 0 : index
      %step = arith.constant {LANE_COUNT if is_vector else 1} : index
      %size = memref.dim %input, %zero : {buffer_type}
      {loops}
      return {", ".join(f"%output{index}" for index in range(len(names)))} : {result_types}
    }}"""
    return eqsat.compile(program, eqsat.Options(target=target, threads=1))


@np.errstate(all="ignore")
def compute_reference(name: str, inputs: NDArray[Any]) -> NDArray[np.float64]:
    wide = inputs.astype(np.float64)
    if (exponent := _parse_exponent(name)) is not None:
        # With a scalar exponent of 0.5, NumPy calls sqrt, which differs from pow for -0 and -inf.
        return np.power(wide, np.full_like(wide, exponent))
    return getattr(torch, name)(torch.from_numpy(wide)).numpy()


@np.errstate(all="ignore")
def measure_ulp_error(results: NDArray[Any], reference: NDArray[np.float64]) -> float:
    """Return the maximum error, and at least 0.5. It is infinite if a NaN, an infinity, a zero or a sign is wrong."""
    rounded = reference.astype(results.dtype)
    bits_type = f"u{results.itemsize}"
    differs = (results.view(bits_type) != rounded.view(bits_type)) & ~(np.isnan(results) & np.isnan(rounded))
    indices = np.flatnonzero(differs)
    results, rounded, reference = results[indices], rounded[indices], reference[indices]
    is_comparable = np.isfinite(results) & np.isfinite(rounded) & (reference != 0)
    if not np.all(is_comparable & (np.signbit(results) == np.signbit(rounded))):
        return math.inf
    float_format = np.finfo(results.dtype)
    exponents = np.maximum(np.frexp(reference)[1] - 1, float_format.minexp)
    return float(np.ldexp(np.abs(results - reference), float_format.nmant - exponents).max(initial=0.5))


def sweep_bit_patterns(name: str, targets: Sequence[str], stride: int) -> list[float]:
    """Return the maximum error for each target, over every `stride`-th f32 bit pattern."""
    executables = [compile_functions([name], target) for target in targets]
    max_errors = [0.0] * len(targets)
    offsets = (np.arange(_CHUNK_SIZE) * stride).astype(np.uint32)
    for start in range(0, 2**32, _CHUNK_SIZE * stride):
        inputs = (offsets + np.uint32(start)).view(np.float32)
        reference = compute_reference(name, inputs)
        for index, executable in enumerate(executables):
            max_errors[index] = max(max_errors[index], measure_ulp_error(executable(inputs), reference))
    return max_errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=FUNCTION_NAMES, metavar="NAME", help="such as exp or 'pow(3)'")
    parser.add_argument("--stride", type=int, default=1, help="test every N-th bit pattern (default: all)")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print("| Function | `host` | `generic` |\n|---|---|---|")
    status = 0
    for name in arguments.names:
        max_errors = sweep_bit_patterns(name, ("host", "generic"), arguments.stride)
        print(f"| `{name}` | {' | '.join(f'{error:.2f}' for error in max_errors)} |", flush=True)
        status |= max(max_errors) > MAX_ULP_ERROR
    return status


if __name__ == "__main__":
    raise SystemExit(main())
