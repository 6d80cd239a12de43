"""Linking a compiled program, the runtime and the weights into one shared library, with the wheel's `iree-lld`."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from iree.compiler.tools.binaries import find_tool

from eqsat.backend.machine import compile_object, compile_runtime_objects
from eqsat.backend.program import GlobalData, NativeProgram
from eqsat.support.errors import EqsatError, ErrorCode

_SYSTEM_LIBRARIES = ("libm.so.6", "libpthread.so.0", "libc.so.6")


def link_shared_library(program: NativeProgram, build_directory: Path) -> Path:
    """Return the path of the library, which is written with its inputs to the empty `build_directory`."""
    objects = [program.object_code, *compile_runtime_objects(program.machine.triple)]
    object_names = [f"part_{index}.o" for index in range(len(objects))]
    for object_name, object_code in zip(object_names, objects, strict=True):
        (build_directory / object_name).write_bytes(object_code)

    # Empty stand-ins record the dependencies, so that linking needs no library of the target system.
    (build_directory / "empty.o").write_bytes(compile_object("", program.machine))
    for library_name in _SYSTEM_LIBRARIES:
        _run_linker(build_directory, "empty.o", "-soname", library_name, "-o", library_name)

    prefix = program.symbol_prefix
    (build_directory / "exports.map").write_text(f"{{ global: {prefix}_run; {prefix}_release_memory; local: *; }};")
    (build_directory / "globals.ld").write_text(_write_globals(program.globals, build_directory / "globals.bin"))
    _run_linker(
        build_directory,
        *object_names,
        *_SYSTEM_LIBRARIES,
        "--version-script=exports.map",
        "--script=globals.ld",
        "--no-relax",  # Globals may be more than 2 GiB away from the code.
        "-znodelete",  # The threads of the pool outlive `dlclose`.
        "-znoexecstack",
        "--format=binary",
        "globals.bin",
        "--output=library.so",
    )
    return build_directory / "library.so"


def _write_globals(global_data: Sequence[GlobalData], path: Path) -> str:
    """Concatenate the contents of the globals in `path`. Return the linker script that gives each its symbol."""
    assignments = []
    with path.open("wb") as stream:
        for data in global_data:
            stream.write(bytes(-stream.tell() % data.alignment))
            assignments.append(f"{data.symbol} = . + {stream.tell()};")
            stream.write(np.ascontiguousarray(data.contents).reshape(-1).view(np.uint8).data)
    alignment = max((data.alignment for data in global_data), default=1)
    section = f".globals : ALIGN({alignment}) {{ {' '.join(assignments)} {path.name}(.data) }}"
    return f"SECTIONS {{ {section} }} INSERT AFTER .bss;"


def _run_linker(build_directory: Path, *arguments: str) -> None:
    command = [find_tool("iree-lld"), "-flavor", "gnu", "-shared", *arguments]
    process = subprocess.run(command, cwd=build_directory, capture_output=True, text=True, errors="replace")
    if process.returncode:
        raise EqsatError(
            f"the linker ended with status {process.returncode}\n{process.stderr[-2000:]}",
            code=ErrorCode.CANNOT_COMPILE,
        )
