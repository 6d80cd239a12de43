"""The correspondence between the signature of a function and that of its optimised or bufferized form."""

from dataclasses import dataclass

from eqsat.interpret.functions import OUT_PARAMETER, find_arguments_with_attribute, get_signature
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, ShapedType, TensorType, Type
from eqsat.mlir.elements import split_shaped_type


@dataclass(frozen=True)
class Interface:
    out_parameters: tuple[int, ...]
    """The indices of the results of BEFORE that AFTER takes as trailing arguments."""
    returned: tuple[int, ...]
    """The indices of the results of BEFORE that AFTER returns."""


def match_signatures(before: Op, after: Op) -> Interface | None:
    """Return how the function `after` delivers the results of `before`, or None if the signatures do not correspond."""
    old, new = get_signature(before), get_signature(after)
    argument_count = len(old.inputs)
    extra_inputs = new.inputs[argument_count:]
    if len(new.inputs) < argument_count or not all(map(is_compatible_type, old.inputs, new.inputs, strict=False)):
        return None
    if not set(range(argument_count, len(new.inputs))).issubset(find_arguments_with_attribute(after, OUT_PARAMETER)):
        return None
    out_parameters: list[int] = []
    returned: list[int] = []
    for index, result_type in enumerate(old.results):
        next_input = extra_inputs[len(out_parameters) : len(out_parameters) + 1]
        is_out_parameter = (
            next_input
            and isinstance(result_type, ShapedType)
            and split_shaped_type(result_type) == split_shaped_type(next_input[0])
        )
        if is_out_parameter:
            out_parameters.append(index)
        else:
            returned.append(index)
    if len(out_parameters) != len(extra_inputs) or len(returned) != len(new.results):
        return None
    matches = all(
        is_compatible_type(old.results[index], result_type)
        for index, result_type in zip(returned, new.results, strict=True)
    )
    return Interface(tuple(out_parameters), tuple(returned)) if matches else None


def is_compatible_type(old: Type, new: Type) -> bool:
    """Return whether `new` can stand for `old`: a memref can replace a tensor, and either may be more static."""
    (old_shape, old_element), (new_shape, new_element) = split_shaped_type(old), split_shaped_type(new)
    if old_element is not new_element or (old is old_element) != (new is new_element):
        return False
    if isinstance(old, TensorType) and isinstance(new, TensorType) and old.encoding != new.encoding:
        return False
    sizes_agree = all(DYNAMIC in pair or pair[0] == pair[1] for pair in zip(old_shape, new_shape, strict=False))
    return len(old_shape) == len(new_shape) and sizes_agree
