"""The steps from a program in other dialects to linalg on tensors."""

from functools import partial
from typing import Any

from eqsat.frontend import jax_lowered, linalg_ext, stablehlo, torch_dialect, tosa
from eqsat.frontend.child import ModuleLoader, convert_module, parse_module
from eqsat.frontend.importer import Importer, create_import_error
from eqsat.ir.operation import Op, walk
from eqsat.mlir import Document, to_bytecode
from eqsat.options import Options
from eqsat.support.errors import InputError
from eqsat.support.extras import require_extra

_IMPORTERS = (stablehlo.IMPORTER, tosa.IMPORTER, torch_dialect.IMPORTER, torch_dialect.TM_TENSOR_IMPORTER)


def import_onnx_model(data: bytes, name: str) -> Document:
    require_extra("onnx", "reading an ONNX model", name)
    return _import_module(name, partial(_load_onnx_module, data, name), [torch_dialect.IMPORTER])


def import_jax_lowered(lowered: Any, name: str) -> Document:
    # Text, because the bytecode of StableHLO differs between the versions in JAX and in the wheel.
    load = partial(parse_module, lowered.as_text(debug_info=True))
    restore_signature = Importer(frozenset(), jax_lowered.Signature.from_lowered(lowered).restore)
    return _import_module(name, load, [stablehlo.IMPORTER, restore_signature])


def _import_module(name: str, load: ModuleLoader, importers: list[Importer]) -> Document:
    converted = Document(convert_module(name, load, importers), name)
    return _expand_remaining_ops(converted, importers, allow_unknown_ops=False)


def _load_onnx_module(data: bytes, name: str) -> Any:
    from eqsat.frontend.onnx_model import load_module

    return load_module(data, name)


def import_document(document: Document, options: Options) -> Document:
    """With `options.allow_unknown_ops`, what cannot be imported is left as it is."""
    dialects = {_get_dialect(op) for op in walk(document.program)}
    importers = [importer for importer in _IMPORTERS if importer.dialects & dialects]
    if importers:
        # Writing the program gives its locations the name of the input file.
        load = partial(parse_module, to_bytecode(document.write(document.program)))
        try:
            bytecode = convert_module(document.name, load, importers)
        except InputError:
            if not options.allow_unknown_ops:
                raise
            importers = []
        else:
            document = Document(bytecode, document.name, allow_unregistered=options.allow_unregistered_dialect)
    return _expand_remaining_ops(document, importers, options.allow_unknown_ops)


def _get_dialect(op: Op) -> str:
    """A function with torch types in its signature needs the conversion even if it has no torch op."""
    return "torch" if "!torch." in str(op.attributes.get("function_type")) else op.name.partition(".")[0]


def _expand_remaining_ops(document: Document, importers: list[Importer], allow_unknown_ops: bool) -> Document:
    for importer in importers:
        for correct in importer.corrections:
            correct(document.program)
    linalg_ext.expand_ops(document.program)
    if not allow_unknown_ops:
        dialects = {"iree_linalg_ext"}.union(*(importer.dialects for importer in importers))
        for op in walk(document.program):
            if op.results and _get_dialect(op) in dialects:
                raise create_import_error(document.name, op.name, op.location)
    return Document(document.write(document.program), document.name)
