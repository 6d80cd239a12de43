"""The function that the equal structured ops of a module share, while it is being generated."""

from collections import Counter
from dataclasses import dataclass, field

from eqsat.cost.site import Site
from eqsat.ir import attributes, types
from eqsat.ir.operation import Block, Op, create_op
from eqsat.kernels.nest import LoopNest
from eqsat.transforms.loops.builder import KernelBuilder


class SymbolTable:
    def __init__(self, module: Op) -> None:
        self._names = {member.get("sym_name") for member in module.body.ops}
        self._counts = Counter[str]()

    def create_name(self, stem: str) -> str:
        while (name := f"__{stem}_{self._counts[stem]}") in self._names:
            self._counts[stem] += 1
        self._names.add(name)
        return name


@dataclass(eq=False)
class KernelFunction:
    function: Op
    builder: KernelBuilder
    nest: LoopNest
    site: Site
    """The first of the ops, as the cost model sees it."""
    calls: list[tuple[Block, Op]] = field(default_factory=list)

    def finish(self) -> None:
        """Terminate the function, and give it the type of its final parameters."""
        self.builder.emit_effect("func.return", ())
        function_type = types.get_function_type(tuple(argument.type for argument in self.function.body.arguments), ())
        self.function.attributes = {
            **self.function.attributes,
            "function_type": attributes.create_type_attribute(function_type),
        }


def create_function(name: str, entry: Block, location: object) -> Op:
    op_attributes = {
        "sym_name": attributes.create_string(name),
        "sym_visibility": attributes.create_string("private"),
        "no_inline": attributes.UNIT,
    }
    return create_op("func.func", attributes=op_attributes, regions=[[entry]], location=location)
