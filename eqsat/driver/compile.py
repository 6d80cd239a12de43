"""From a model to native code: `optimize` with buffers and schedules, followed by the backend."""

import os
from collections.abc import Callable
from dataclasses import replace

from eqsat.backend.machine import select_machine
from eqsat.backend.program import DEFAULT_SYMBOL_PREFIX, NativeProgram, compile_program
from eqsat.driver.pipeline import optimize
from eqsat.frontend import DEFAULT_NAME, ModelSource
from eqsat.options import Options
from eqsat.report import Report
from eqsat.runtime.executable import Executable
from eqsat.support.errors import ErrorCode, InputError
from eqsat.support.timer import StageTimer
from eqsat.target import HOST
from eqsat.target.cpu import get_host_features, resolve_target


def compile(
    source: ModelSource,
    options: Options | None = None,
    *,
    entry: str | None = None,
    name: str = DEFAULT_NAME,
    on_stage: Callable[[str], None] | None = None,
    profile: bool = False,
) -> Executable:
    """Compile `source` and load it into this process.

    `entry` names the function to compile: by default @main, or else the only public function.
    With `profile`, the code times its kernels for `profile_kernels`, and its calls run one at a time.
    """
    target = resolve_target((options and options.target) or HOST)
    if missing_features := target.required_features - get_host_features():
        feature_list = ", ".join(sorted(missing_features))
        raise InputError(
            f"this CPU cannot run code for the target {target.name!r}: it lacks {feature_list}",
            code=ErrorCode.CANNOT_COMPILE,
        )
    return Executable(
        *build_native_program(source, options, entry=entry, name=name, on_stage=on_stage, profile=profile)
    )


def build_native_program(
    source: ModelSource,
    options: Options | None = None,
    *,
    entry: str | None = None,
    name: str = DEFAULT_NAME,
    on_stage: Callable[[str], None] | None = None,
    symbol_prefix: str = DEFAULT_SYMBOL_PREFIX,
    profile: bool = False,
) -> tuple[NativeProgram, Report]:
    """Compile `source` to object code, for a target that need not be this machine."""
    options = options or Options()
    for option_name in ("keep_signatures", "allow_unknown_ops", "out_params"):
        if getattr(options, option_name):
            raise InputError(f"the option {option_name} does not apply to native code", code=ErrorCode.INVALID_OPTION)
    target_name = options.target or HOST
    thread_count = (os.process_cpu_count() or 1) if options.threads is None else options.threads
    options = replace(options, bufferize=True, target=target_name, threads=thread_count)
    result = optimize(source, options, name=name, on_stage=on_stage)
    timer = StageTimer(on_stage)
    with timer.measure_stage("codegen"):
        program = compile_program(
            result.program,
            select_machine(target_name),
            thread_count=thread_count,
            entry=entry,
            source_program=result.source_program,
            symbol_prefix=symbol_prefix,
            profiled_functions=[kernel.function for kernel in result.report.kernels] if profile else None,
        )
    result.report.seconds.update(timer.seconds)
    return program, result.report
