"""A compiled program, and the observations of one call."""

import pickle
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.native.instrument import instrument
from benchmarks.native.module import Module
from benchmarks.native.pipelines import bufferize_with_copies
from benchmarks.native.signature import Array, Signature, ValueSpec
from benchmarks.native.toolchain import build_shared_library, run_tool

type Arguments = Sequence[ArrayLike]

POISON = 0xFF
"""The byte that fills new and freed memory. As a float it is a NaN."""
NO_POISON = 0
_OTHER_POISON = 0x42


class Fault(StrEnum):
    DOES_NOT_COMPILE = "compilation failed"
    DOES_NOT_RUN = "execution failed"
    WRONG_RESULT = "wrong result"
    LEAK = "memory leak"
    BAD_FREE = "invalid free"
    WRITES_ARGUMENT = "writes a read-only argument"
    BORROWED_RESULT = "a result aliases another buffer"


_FAULT_BY_COUNTER = {
    "leaks": Fault.LEAK,
    "bad_frees": Fault.BAD_FREE,
    "overwritten": Fault.WRITES_ARGUMENT,
    "borrowed": Fault.BORROWED_RESULT,
}


@dataclass(frozen=True)
class HeapCounts:
    """`allocs` is a count, and the others are bytes. They include results and exclude arguments."""

    allocs: int
    allocated: int
    peak: int
    copied: int


@dataclass(frozen=True)
class CallResult:
    results: tuple[Array, ...]
    counts: HeapCounts
    faults: tuple[Fault, ...]
    seconds: float


@dataclass(frozen=True)
class ExpectedResult:
    """One result of a program, and which of its elements the program defines."""

    values: Array
    defined: Array

    def matches(self, actual: Array) -> bool:
        if (actual.shape, actual.dtype) != (self.values.shape, self.values.dtype):
            return False
        return bool(_compare_bits(self.values, actual)[self.defined].all())


@dataclass(frozen=True)
class Executable:
    """Plain data, so one process can compile what another runs."""

    library: bytes = field(repr=False)
    signature: Signature
    uses_tensors: bool
    """If true, the counts are those of the reference bufferization, and no memory fault is reported."""

    def run(self, arguments: Arguments) -> CallResult:
        """Call `@main` on copies of the arguments. Raises `NativeError` if it crashes."""
        return self.run_calls([(arguments, POISON)])[0]

    def run_calls(self, calls: Sequence[tuple[Arguments, int]]) -> list[CallResult]:
        """Run `calls`, which are pairs of arguments and a poison byte, in one child process."""
        job = {
            "inputs": list(map(_get_layout, self.signature.inputs)),
            "results": list(map(_get_layout, self.signature.results)),
            "writable": self.signature.writable,
            "calls": [(self.signature.convert_arguments(arguments), poison) for arguments, poison in calls],
        }
        with tempfile.TemporaryDirectory() as directory:
            library, reply = Path(directory, "program.so"), Path(directory, "reply")
            library.write_bytes(self.library)
            caller = Path(__file__).with_name("caller.py")
            run_tool("the compiled program", [sys.executable, "-P", caller, library, reply], pickle.dumps(job))
            return list(map(self._parse_reply, pickle.loads(reply.read_bytes())))

    def compute_expected_results(self, argument_lists: Sequence[Arguments]) -> list[list[ExpectedResult]]:
        """Return the results for each of `argument_lists`. An element that depends on the poison byte is undefined."""
        runs = self.run_calls(
            [(arguments, poison) for poison in (POISON, _OTHER_POISON) for arguments in argument_lists]
        )
        count = len(argument_lists)
        return [
            [
                ExpectedResult(left, _compare_bits(left, right))
                for left, right in zip(first.results, second.results, strict=True)
            ]
            for first, second in zip(runs[:count], runs[count:], strict=True)
        ]

    def _parse_reply(self, reply: dict[str, Any]) -> CallResult:
        counts = HeapCounts(reply["allocs"], reply["allocated"], reply["peak"], reply["copied"])
        faults = () if self.uses_tensors else tuple(fault for name, fault in _FAULT_BY_COUNTER.items() if reply[name])
        return CallResult(tuple(reply["results"]), counts, faults, reply["seconds"])


def compile_program(text: str, *, optimize: bool = False, cache_directory: Path | None = None) -> Executable:
    """Compile `@main`, with -O2 if `optimize`. A program on tensors goes through the reference bufferization.

    -O2 takes up to a minute on a model. Builds are cached in `cache_directory`, if given.
    """
    module = Module(text)
    signature, uses_tensors = Signature.from_module(module), module.uses_tensors()
    if uses_tensors:
        module = bufferize_with_copies(module)
    instrument(module)
    return Executable(
        build_shared_library(module.format_text(), optimize=optimize, cache_directory=cache_directory),
        signature,
        uses_tensors,
    )


def _get_layout(spec: ValueSpec) -> tuple[str, int | None]:
    return spec.dtype, None if spec.shape is None else len(spec.shape)


def _compare_bits(left: Array, right: Array) -> Array:
    """For each element, whether the bits are equal. Any NaN equals any other: MLIR does not specify their payloads."""
    bits = f"u{left.itemsize}"
    return np.asarray((left.view(bits) == right.view(bits)) | (np.isnan(left) & np.isnan(right)))
