"""MLIR's diagnostics as messages for users."""

import re
from typing import Any

from eqsat.ir.operation import parse_location
from eqsat.mlir.source_map import UNNAMED_FILE, SourceMap
from eqsat.support.errors import InputError, SourceLocation

_REPLACEMENT_OPS = {
    "tensor.pack": "linalg.pack",
    "tensor.unpack": "linalg.unpack",
    "bufferization.to_memref": "bufferization.to_buffer",
    "linalg.init_tensor": "tensor.empty",
    "linalg.pad_tensor": "tensor.pad",
    "linalg.elemwise_unary": "linalg.elementwise",
    "linalg.elemwise_binary": "linalg.elementwise",
    "linalg.matmul_transpose_a": "linalg.matmul with indexing_maps",
    "linalg.matmul_transpose_b": "linalg.matmul with indexing_maps",
    "linalg.batch_matmul_transpose_a": "linalg.batch_matmul with indexing_maps",
    "linalg.batch_matmul_transpose_b": "linalg.batch_matmul with indexing_maps",
    "scf.foreach_thread": "scf.forall",
    "arith.maxf": "arith.maximumf",
    "arith.minf": "arith.minimumf",
}
_MISSING_DIALECTS = re.compile(r"""[#!'"`](sparse_tensor|dlti|async|omp)\b""")
_MAX_MESSAGE_LENGTH = 2000


def get_migration_advice(name: str) -> str | None:
    """Return the advice for the op `name` if MLIR has removed it, and otherwise None."""
    return f"MLIR has retired {name}; write {_REPLACEMENT_OPS[name]}" if name in _REPLACEMENT_OPS else None


def convert_mlir_error(error: Any, source_map: SourceMap) -> InputError:
    """Return an error for the first diagnostic of the `MLIRError` `error`, with the others as its details."""
    errors = []
    for diagnostic in error.error_diagnostics:
        message = diagnostic.message[:_MAX_MESSAGE_LENGTH]
        location = parse_location(diagnostic.location) or SourceLocation(source_map.name)
        if location.file == UNNAMED_FILE and location.line is not None and location.column is not None:
            location = SourceLocation(source_map.name, *source_map.get_position(location.line, location.column))
        errors.append(InputError(f"{message}{_format_advice(message)}", location))
    if not errors:
        return InputError(str(error), source_map.name)
    return InputError(errors[0].message, errors[0].location, details="\n".join(map(str, errors[1:])))


def _format_advice(message: str) -> str:
    if "unknown" in message or "unregistered" in message or "not found" in message:
        for name in re.findall(r"'([\w.]+)'", message):
            if advice := get_migration_advice(name):
                return f" ({advice})"
    if dialect := _MISSING_DIALECTS.search(message):
        return f" (the MLIR build that eqsat uses does not have the {dialect[1]} dialect)"
    if "AffineExpr work stack overflow" in message:
        return " (in bytecode, an affine expression can be at most 63 operators deep)"
    return ""
