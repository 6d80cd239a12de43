"""The table that `eqsat run --profile` prints."""

from collections.abc import Sequence
from typing import Any

from eqsat.driver.profile import measure_machine_limits, profile_kernels
from eqsat.runtime.executable import Executable
from eqsat.support.tables import Cell, Table

_COLUMNS = ("kernel", "calls", "ms", "% of time", "% of limit", "extents", "location")


def format_profile(executable: Executable, arguments: Sequence[Any], target_name: str) -> str:
    profiles = profile_kernels(executable, arguments)
    working_set_bytes = sum(argument.nbytes for argument in arguments) + executable.global_bytes
    limits = measure_machine_limits(target_name, working_set_bytes)
    total_seconds = sum(profile.seconds for profile in profiles)
    rows: list[list[Cell]] = []
    for profile in profiles:
        kernel, limit_share = profile.kernel, None
        if kernel.operation_count is not None and kernel.byte_count is not None and profile.seconds:
            min_seconds = limits.compute_min_seconds(kernel.operation_count, kernel.byte_count)
            limit_share = round(100 * profile.call_count * min_seconds / profile.seconds)
        milliseconds, time_share = round(1e3 * profile.seconds, 3), round(100 * profile.seconds / (total_seconds or 1))
        extents = "x".join("?" if extent is None else str(extent) for extent in kernel.extents)
        rows.append(
            [kernel.function, profile.call_count, milliseconds, time_share, limit_share, extents, kernel.location]
        )
    rates = f"{limits.operations_per_second / 1e9:.0f} GFLOP/s and {limits.bytes_per_second / 1e9:.0f} GB/s"
    return f"{Table(_COLUMNS, rows).format_text()}limit of one core: {rates}"
