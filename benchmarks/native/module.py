"""A program that the harness edits before it passes it to an external tool."""

from eqsat.ir import types
from eqsat.ir.attributes import Attributes
from eqsat.ir.operation import Op, walk
from eqsat.mlir import Document, Printing, to_text
from eqsat.support.errors import InputError

WRITABLE = "bufferization.writable"


class Module:
    def __init__(self, text: str) -> None:
        self._document = Document(text, allow_unregistered=True)
        self.program = self._document.program
        self.main = _find_main(self.program)
        self.main_type: types.FunctionType = self.main.get("function_type")

    def format_text(self) -> str:
        return to_text(self._document.write(self.program), Printing())

    def list_argument_attributes(self) -> list[Attributes]:
        """Return the attributes of each argument of `@main`."""
        return [attribute.value for attribute in self.main.get("arg_attrs", ())] or [{} for _ in self.main_type.inputs]

    def uses_tensors(self) -> bool:
        result_types = [result.type for op in walk(self.program) for result in op.results]
        return any(map(types.is_tensor, [*self.main_type.inputs, *result_types]))


def _find_main(program: Op) -> Op:
    for op in program.body.ops:
        if op.name == "func.func" and op.get("sym_name") == "main" and op.regions[0]:
            return op
    raise InputError("the program does not define func.func @main")
