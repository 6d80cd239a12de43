"""`jax.stages.Lowered` objects.

The StableHLO of such an object does not have the signature of its Python function: arrays that the function closes
over are leading arguments, and unused arguments are omitted. The import restores the Python signature.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from iree.compiler import ir
from numpy.typing import NDArray

from eqsat.frontend.importer import UNSIGNED_ATTRIBUTE, create_elements_attribute, get_signature_attributes

_TYPE_PREFIXES = {"bfloat": "bf", "float": "f", "int": "i", "uint": "i"}
_OTHER_TYPES = {"bool": "i1", "complex64": "complex<f32>", "complex128": "complex<f64>"}


@dataclass(frozen=True)
class Signature:
    constants: list[NDArray[Any]]
    unused_arguments: dict[int, tuple[tuple[int, ...], str]]
    """The shape and the name of the dtype, by index among the flattened arguments."""

    @classmethod
    def from_lowered(cls, lowered: Any) -> Signature:
        # JAX has no public accessor for these two.
        constants = [np.asarray(constant) for constant in lowered._lowering.const_args]
        kept_indices = lowered._lowering.compile_args["kept_var_idx"]
        unused_arguments = {
            index: (argument.shape, str(argument.dtype))
            for index, argument in enumerate(lowered.in_tree.flatten_up_to(lowered.args_info))
            if index + len(constants) not in kept_indices
        }
        return cls(constants, unused_arguments)

    def restore(self, module: Any) -> None:
        """Give `@main` of the converted `module` this signature."""
        function = ir.SymbolTable(module.operation)["main"]
        block = function.regions[0].blocks[0]
        attributes = function.attributes
        entries = get_signature_attributes(function, "arg_attrs")
        for array in self.constants:
            argument = block.arguments[0]
            value = {"value": create_elements_attribute(array, argument.type)}
            insertion_point = ir.InsertionPoint.at_block_begin(block)
            constant = ir.Operation.create("arith.constant", [argument.type], [], value, ip=insertion_point)
            argument.replace_all_uses_with(constant.result)
            block.erase_argument(0)
        used = list(zip(block.arguments, entries[len(self.constants) :], strict=True))
        # The bindings can only append an argument, so every argument is created again.
        new_entries, old_count = [], len(used)
        for index in range(old_count + len(self.unused_arguments)):
            if index in self.unused_arguments:
                shape, dtype = self.unused_arguments[index]
                block.add_argument(ir.RankedTensorType.get(shape, _parse_dtype(dtype)), function.location)
                new_entries.append(ir.DictAttr.get({UNSIGNED_ATTRIBUTE: ir.UnitAttr.get()} if "uint" in dtype else {}))
            else:
                argument, entry = used.pop(0)
                argument.replace_all_uses_with(block.add_argument(argument.type, argument.location))
                new_entries.append(entry)
        for _ in range(old_count):
            block.erase_argument(0)
        function_type = ir.FunctionType.get(list(block.arguments.types), attributes["function_type"].value.results)
        attributes["function_type"] = ir.TypeAttr.get(function_type)
        attributes["arg_attrs"] = ir.ArrayAttr.get(new_entries)


def _parse_dtype(dtype: str) -> Any:
    prefix = dtype.rstrip("0123456789")
    return ir.Type.parse(_OTHER_TYPES.get(dtype) or _TYPE_PREFIXES[prefix] + dtype.removeprefix(prefix))
