"""Reading a program from any supported source, and importing other dialects to linalg on tensors."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from eqsat import limits
from eqsat.ir.operation import walk
from eqsat.mlir import Document, Source
from eqsat.options import Options


@runtime_checkable
class JaxLowered(Protocol):
    """The part of `jax.stages.Lowered` that eqsat uses."""

    def compiler_ir(self, dialect: str | None = None) -> Any: ...


type ModelSource = Source | os.PathLike[str] | JaxLowered
"""`bytes` and a path may also hold an ONNX model."""

DEFAULT_NAME = "<input>"
ONNX_PREFIX = b"\x08"
"""A serialised `ModelProto` starts with the tag of its field `ir_version`. MLIR never starts with this byte."""
_IMPORTED_DIALECTS = ("chlo.", "iree_linalg_ext.", "stablehlo.", "tm_tensor.", "torch.", "torch_c.", "tosa.", "vhlo.")


def read_document(
    source: ModelSource, options: Options, name: str = DEFAULT_NAME, first_line: int = 1, context: Any = None
) -> Document:
    """Read `source`, and import it if `options` ask for that. An ONNX model and a JAX function are always imported."""
    if isinstance(source, os.PathLike):
        name = os.fspath(source) if name == DEFAULT_NAME else name
        limits.check_input_size(Path(source).stat().st_size, name)
        source = Path(source).read_bytes()
    elif isinstance(source, JaxLowered):
        from eqsat.frontend.conversion import import_jax_lowered

        return import_jax_lowered(source, name)
    if isinstance(source, bytes) and (source.startswith(ONNX_PREFIX) or name.lower().endswith(".onnx")):
        from eqsat.frontend.conversion import import_onnx_model

        return import_onnx_model(source, name)
    allow_unregistered = options.allow_unregistered_dialect
    document = Document(source, name, allow_unregistered=allow_unregistered, first_line=first_line, context=context)
    if (options.import_dialects or options.bufferize) and _needs_import(document):
        from eqsat.frontend.conversion import import_document

        return import_document(document, options)
    return document


def read_for_interpreter(
    source: ModelSource, name: str, allow_unregistered: bool = False, first_line: int = 1, opaque: Collection[str] = ()
) -> Document:
    """The interpreter runs only imported programs. Nothing is imported if `opaque` names an op that would be."""
    options = Options(
        import_dialects=not any(op_name.startswith(_IMPORTED_DIALECTS) for op_name in opaque),
        allow_unknown_ops=True,
        allow_unregistered_dialect=allow_unregistered,
    )
    return read_document(source, options, name, first_line)


def _needs_import(document: Document) -> bool:
    return any(
        op.name.startswith(_IMPORTED_DIALECTS) or "!torch." in str(op.attributes.get("function_type"))
        for op in walk(document.program)
    )
