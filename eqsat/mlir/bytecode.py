"""MLIR bytecode. It stores an op's properties by position, so only the version that wrote it reads it correctly."""

import io
import re
import shlex
import subprocess
import sys
from typing import Any

from iree.compiler import ir

from eqsat.mlir.metadata import EXTERNAL_RESOURCES, format_resources, split_metadata
from eqsat.mlir.screening import OwnBytecode
from eqsat.mlir.upgrade import plan_upgrade
from eqsat.support.errors import InputError

# The magic number, the format's version in one byte, and the producer's name.
_HEADER = re.compile(rb"ML\xefR.([ -~]{1,100})\0", re.DOTALL)
# StableHLO's portable artifacts version every op.
_READABLE_PRODUCERS = ("MLIR24.", "StableHLO_")
_RELEASED_PRODUCER = re.compile(r"MLIR(\d+)\.[\d.]+")
_IREE_3_11_PRODUCER = "MLIR23.0.0git"
# That wheel's iree-opt would misread the index dialect, which it does not load.
_IREE_3_11_COMMAND = (
    "python3 -m venv iree-3.11 && iree-3.11/bin/pip install --no-deps iree-base-compiler==3.11.0"
    " && iree-3.11/bin/python -c 'import sys; from iree.compiler import ir;"
    " c = ir.Context(); c.allow_unregistered_dialects = True;"
    " ir.Module.parse(sys.stdin.buffer.read(), c).operation.print(enable_debug_info=True)'"
)
# iree-opt has the index dialect only as a dependency of the transform dialect.
_LOAD_INDEX_DIALECT = b"!eqsat_unused = !transform.any_op\n"
_IREE_OPT = (sys.executable, "-P", "-m", "iree.compiler.tools.scripts.iree_opt")
_CONVERSION_FLAGS = ("--allow-unregistered-dialect", "--mlir-print-debuginfo")


def check_producer(data: bytes, name: str) -> None:
    """Raise InputError if `data` is bytecode of another version of MLIR."""
    header = _HEADER.match(data)
    if not header or (producer := header[1].decode()).startswith(_READABLE_PRODUCERS):
        return
    input_path, output_path = shlex.quote(name), shlex.quote(f"{name}.mlir")
    if producer == _IREE_3_11_PRODUCER:
        tool = "the build that wrote it; for iree-base-compiler 3.11, which earlier versions of eqsat used"
        command = f"{_IREE_3_11_COMMAND} < {input_path} > {output_path}"
    else:
        tool = "that version"
        released = _RELEASED_PRODUCER.fullmatch(producer)
        mlir_opt = f"mlir-opt-{released[1]}" if released else "mlir-opt"
        command = f"{mlir_opt} {' '.join(_CONVERSION_FLAGS)} < {input_path} > {output_path}"
    raise InputError(
        f"this bytecode was written by {producer}, and MLIR 24 could misread it."
        f" Convert it to text with {tool}:\n  {command}",
        name,
    )


def parse_bytecode(data: bytes) -> tuple[Any, dict[str, bytes]]:
    """Return the module, and the metadata that its output needs."""
    has_external_resources = False

    def handle_diagnostic(diagnostic: Any) -> bool:
        nonlocal has_external_resources
        is_handled = "ignoring unknown external resources" in diagnostic.message
        has_external_resources |= is_handled
        return is_handled

    with ir.Context.current.attach_diagnostic_handler(handle_diagnostic):
        module = ir.Module.parse(data)
    if not has_external_resources:
        return module, {}
    text = _run_iree_opt(data, "--mlir-print-op-generic", "--mlir-elide-elementsattrs-if-larger=1")
    return module, {EXTERNAL_RESOURCES: plan_upgrade(text).external_resources}


def to_bytecode(module: Any) -> bytes:
    resources = split_metadata(module.operation.location)[1].get(EXTERNAL_RESOURCES)
    if resources:
        text = module.operation.get_asm(binary=True, enable_debug_info=True, assume_verified=True)
        return OwnBytecode(_run_iree_opt(_LOAD_INDEX_DIALECT + text + format_resources(resources), "--emit-bytecode"))
    written = io.BytesIO()
    module.operation.write_bytecode(written)
    return OwnBytecode(written.getvalue())


def _run_iree_opt(data: bytes, *flags: str) -> bytes:
    """Unlike the bindings, iree-opt keeps external resources."""
    process = subprocess.run([*_IREE_OPT, *_CONVERSION_FLAGS, *flags], input=data, capture_output=True)
    if process.returncode:
        raise InputError(f"cannot convert the external resources: {process.stderr[:2000].decode(errors='replace')}")
    return process.stdout
