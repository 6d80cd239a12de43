"""Converts between MLIR versions, since each upstream tool parses the syntax of only one."""

from eqsat.mlir import Document, Printing, to_text


def convert_text(text: str, mlir_version: int, *, generic: bool = False) -> str:
    """Return the program `text` in the syntax of `mlir_version`."""
    document = Document(text, allow_unregistered=True)
    return to_text(document.write(document.program), Printing(generic=generic, mlir_version=mlir_version))
