"""Writing a module of the bindings as text or bytecode."""

import io
from dataclasses import dataclass
from typing import Any, BinaryIO

from iree.compiler import ir

from eqsat.ir.operation import parse_location
from eqsat.mlir.bindings import enter_context
from eqsat.mlir.downgrade import Downgrader
from eqsat.mlir.metadata import EXTERNAL_RESOURCES, MLIR_VERSION, NAMED_OP, format_resources, split_metadata
from eqsat.mlir.versions import ELEMENTWISE, find_mlir_24_feature
from eqsat.support.errors import UNKNOWN_LOCATION, ErrorCode, InputError


@dataclass(frozen=True)
class Printing:
    """The printing options of mlir-opt, and the MLIR version whose spellings to use."""

    generic: bool = False
    debug_info: bool = False
    elide_larger_than: int | None = None
    mlir_version: int | None = None
    """22 or 24. By default 24 if the input or the result needs it, and otherwise 22."""

    def __post_init__(self) -> None:
        if self.mlir_version not in (None, 22, 24):
            raise InputError(
                f"mlir_version must be 22, 24 or None, not {self.mlir_version!r}", code=ErrorCode.INVALID_OPTION
            )


def to_text(module: Any, printing: Printing) -> str:
    written = io.BytesIO()
    print_to(module, printing, written)
    return written.getvalue().decode()


def print_to(module: Any, printing: Printing, stream: BinaryIO) -> None:
    with enter_context(module.context):
        location, metadata = split_metadata(module.operation.location)
        version = _select_version(module, printing.mlir_version, MLIR_VERSION in metadata)
        downgrader = Downgrader(printing.generic) if version == 22 else None

        def prepare_op(op: Any) -> Any:
            is_named_op = False
            if op.name == ELEMENTWISE:
                op.location, op_metadata = split_metadata(op.location)
                is_named_op = NAMED_OP in op_metadata
            if downgrader:
                downgrader.prepare_op(op, is_named_op)
            return ir.WalkResult.ADVANCE

        copy = module.operation.clone(ip=False).operation
        try:
            copy.location = location
            copy.walk(prepare_op)
            if downgrader:
                with downgrader.wrap_stream(stream) as converting_stream:
                    _print_op(copy, printing, converting_stream)
            else:
                _print_op(copy, printing, stream)
        finally:
            copy.erase()
    if resources := metadata.get(EXTERNAL_RESOURCES):
        stream.write(format_resources(resources))


def _select_version(module: Any, requested: int | None, input_needed_24: bool) -> int:
    if requested == 24 or (requested is None and input_needed_24):
        return 24
    feature = find_mlir_24_feature(module)
    if feature and requested == 22:
        description, location = feature
        source_location = parse_location(location) or UNKNOWN_LOCATION
        raise InputError(
            f"MLIR 22 does not have {description}; use --mlir-version 24",
            source_location,
            code=ErrorCode.INVALID_OPTION,
        )
    return 24 if feature else 22


def _print_op(op: Any, printing: Printing, stream: BinaryIO) -> None:
    op.print(
        file=stream,
        binary=True,
        print_generic_op_form=printing.generic,
        enable_debug_info=printing.debug_info,
        large_elements_limit=printing.elide_larger_than,
        assume_verified=True,
    )
