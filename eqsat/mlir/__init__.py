"""Reading and writing MLIR. The only package that imports the bindings."""

from eqsat.mlir.bytecode import to_bytecode
from eqsat.mlir.document import Document, Source
from eqsat.mlir.printing import Printing, print_to, to_text

__all__ = ["Document", "Printing", "Source", "print_to", "to_bytecode", "to_text"]
