"""The throughput and latency of arithmetic in generated native code, in cycles of a current x86 core."""

CYCLES_PER_OPERATION = 0.3
"""Of one addition, multiplication, comparison or bitwise operation, on a scalar or on a vector."""

_FREE_OPS = frozenset({"arith.constant", "arith.index_cast", "arith.bitcast", "linalg.index", "scf.yield"})
_OPERATION_COUNTS: dict[str, float] = {
    "math.fma": 1.6,
    **dict.fromkeys(("arith.maximumf", "arith.minimumf", "arith.maxnumf", "arith.minnumf"), 4),
    **dict.fromkeys(("math.absf", "math.absi", "math.floor", "math.ceil", "math.roundeven"), 1),
    **dict.fromkeys(("math.copysign", "math.fpowi", "arith.muli"), 3),
    **dict.fromkeys(("arith.divf", "math.sqrt"), 12),
    **dict.fromkeys(("math.exp", "math.exp2", "math.rsqrt"), 24),
    **dict.fromkeys(("math.erf", "math.tanh", "math.log", "math.log2", "math.log1p", "math.expm1"), 36),
    **dict.fromkeys(("math.sin", "math.cos"), 48),
    **dict.fromkeys(("arith.divsi", "arith.divui", "arith.remsi", "arith.remui", "arith.floordivsi"), 12),
}
_LIBRARY_CALL_CYCLES = 30.0
_LATENCIES = {
    "math.fma": 4.0,
    "arith.addf": 3.0,
    "arith.subf": 3.0,
    "arith.mulf": 3.0,
    "arith.maximumf": 5.0,
    "arith.minimumf": 5.0,
}


def _is_library_call(name: str) -> bool:
    return name not in _OPERATION_COUNTS and (name.startswith("math.") or name == "arith.remf")


def get_scalar_cycles(name: str) -> float:
    if name in _FREE_OPS:
        return 0.0
    return _LIBRARY_CALL_CYCLES if _is_library_call(name) else CYCLES_PER_OPERATION * _OPERATION_COUNTS.get(name, 1)


def get_vector_cycles(name: str, lane_count: int) -> float:
    return get_scalar_cycles(name) * (lane_count if _is_library_call(name) else 1)


def get_latency(name: str) -> float:
    return _LATENCIES.get(name, 3.0 * get_scalar_cycles(name))
