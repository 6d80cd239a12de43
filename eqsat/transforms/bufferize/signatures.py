"""The attributes of functions and calls that describe how their buffers are passed."""

from collections.abc import Collection

from eqsat.dialects import control
from eqsat.ir import affine, attributes
from eqsat.ir.attributes import Attributes
from eqsat.ir.operation import Op
from eqsat.ir.types import TensorType, get_shape, is_tensor
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error

_BUFFER_LAYOUT = "bufferization.buffer_layout"


def check_buffer_layouts(function: Op) -> None:
    """Raise InputError if an argument of `function` asks for a layout other than the identity."""
    for index, argument_attributes in enumerate(function.get("arg_attrs", ())):
        layout, argument_type = (
            argument_attributes.value.get(_BUFFER_LAYOUT),
            function.get("function_type").inputs[index],
        )
        if (
            layout
            and is_tensor(argument_type)
            and layout.value != affine.get_identity_map(len(get_shape(argument_type)))
        ):
            raise create_bufferization_error(
                function,
                f"argument {index} has {_BUFFER_LAYOUT} = {layout}, "
                "but only the identity layout is supported; use --keep-signatures",
            )


def get_tied_results(function: Op) -> dict[int, int]:
    """Return, for each tensor result that `function` ties to an argument, the index of that argument."""
    function_type, blocks = function.get("function_type"), function.regions[0]
    # Callers from outside the module may rely on an unmarked argument being read-only.
    is_implied = not (blocks and control.is_public(function))
    tied: dict[int, int] = {}
    for index, (entry, result_type) in enumerate(
        zip(function.get("tied_operands", ()), function_type.results, strict=False)
    ):
        if entry.value < 0 or not is_tensor(result_type):
            continue
        is_static = isinstance(result_type, TensorType) and result_type.static
        is_writable = control.get_argument_attribute(function, entry.value, control.WRITABLE)
        requirements = {
            "the two have different types": function_type.inputs[entry.value] is result_type,
            "another result is tied to it": entry.value not in tied.values(),
            f"it is not marked {control.WRITABLE} = true": is_writable is True or (is_writable is None and is_implied),
            "the function has several blocks or a dynamic result": not blocks or (len(blocks) == 1 and is_static),
        }
        if reason := next((reason for reason, is_satisfied in requirements.items() if not is_satisfied), None):
            raise create_bufferization_error(function, f"cannot tie result {index} to argument {entry.value}: {reason}")
        tied[index] = entry.value
    return tied


def move_results_to_arguments(op_attributes: Attributes, argument_count: int, results: Collection[int]) -> Attributes:
    """Return the attributes of a function or call whose results at the indices `results` become arguments."""
    new_attributes = dict(op_attributes)
    if not results:
        return new_attributes
    for key in ("res_attrs", "tied_operands"):
        entries = new_attributes.pop(key).value if key in new_attributes else ()
        if remaining := [entry for index, entry in enumerate(entries) if index not in results]:
            new_attributes[key] = attributes.create_array(remaining)
    empty = attributes.create_dictionary({})
    argument_entries = op_attributes["arg_attrs"].value if "arg_attrs" in op_attributes else [empty] * argument_count
    if "arg_attrs" in op_attributes or "res_attrs" in op_attributes:
        result_entries = (
            op_attributes["res_attrs"].value[index] if "res_attrs" in op_attributes else empty for index in results
        )
        new_attributes["arg_attrs"] = attributes.create_array([*argument_entries, *result_entries])
    return new_attributes
