"""Compile MLIR to native code, run its `@main`, and measure its results, time and memory use.

Upstream MLIR and clang compile it, so the evaluation is independent of eqsat's rules, interpreter and backend.
Passes and compiled code run in child processes, because both can crash.
"""

from benchmarks.native.evaluation import Evaluation, Reference, evaluate
from benchmarks.native.executable import CallResult, Executable, ExpectedResult, Fault, HeapCounts, compile_program
from benchmarks.native.pipelines import PIPELINES, Bufferized, run_upstream_pipeline
from benchmarks.native.signature import Signature
from benchmarks.native.toolchain import NativeError, list_missing_tools

__all__ = [
    "PIPELINES",
    "Bufferized",
    "CallResult",
    "Evaluation",
    "Executable",
    "ExpectedResult",
    "Fault",
    "HeapCounts",
    "NativeError",
    "Reference",
    "Signature",
    "compile_program",
    "evaluate",
    "list_missing_tools",
    "run_upstream_pipeline",
]
