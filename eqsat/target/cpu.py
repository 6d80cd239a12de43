"""The hardware numbers of each supported CPU family."""

from dataclasses import dataclass
from functools import cache

from eqsat.support.errors import ErrorCode, InputError

HOST = "host"


@dataclass(frozen=True)
class Target:
    """A CPU family. Schedules depend on these numbers alone, so `host` gives the output of the family that it names."""

    name: str
    vector_bytes: int
    vector_register_count: int
    llvm_cpu: str
    """The LLVM CPU name whose code runs on every member of the family."""
    required_features: frozenset[str] = frozenset()
    """LLVM feature names that a host needs to run the code."""
    l1_cache_bytes: int = 32 * 1024
    l2_cache_bytes: int = 512 * 1024
    max_scalar_trip_count: int = 16
    """LLVM leaves a loop with at most this many iterations scalar."""
    min_loop_copy_elements: int = 1024
    """From this size on, a strided copy is faster as a loop nest than as MLIR's element-by-element runtime call."""


_AVX2_FEATURES = frozenset({"avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"})
_AVX512_FEATURES = _AVX2_FEATURES | {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}

# `host` resolves to the first entry that it supports.
_TARGETS = {
    target.name: target
    for target in (
        Target("avx512", 64, 32, "x86-64-v4", _AVX512_FEATURES, l2_cache_bytes=1024 * 1024),
        Target("avx2", 32, 16, "x86-64-v3", _AVX2_FEATURES),
        Target("generic", 16, 16, "generic"),
    )
}
TARGET_NAMES = (HOST, *_TARGETS)
DEFAULT_TARGET = _TARGETS["generic"]
"""Supplies the hardware numbers of a run without a target."""


def resolve_target(name: str) -> Target:
    if name == HOST:
        return next(target for target in _TARGETS.values() if target.required_features <= get_host_features())
    if name not in _TARGETS:
        raise InputError(
            f"unknown target {name!r}; expected one of {', '.join(TARGET_NAMES)}", code=ErrorCode.INVALID_OPTION
        )
    return _TARGETS[name]


@cache
def get_host_features() -> frozenset[str]:
    from llvmlite import binding

    return frozenset(name for name, is_enabled in binding.get_host_cpu_features().items() if is_enabled)
