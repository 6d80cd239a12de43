"""Large temporaries of mixed element widths with disjoint lifetimes, which bufferization packs into arenas."""

from eqsat.fuzz.generate.builder import Builder
from eqsat.fuzz.generate.concrete_types import (
    ConcreteType,
    GeneratedValue,
    format_arguments,
    format_list,
    format_typed_values,
    format_types,
)
from eqsat.ir.types import get_byte_width, get_named_type

_ELEMENTS = ("i8", "i8", "f64", "f16", "i32", "complex<f32>")
_RARE_ELEMENTS = ("i1", "i4", "i24", "complex<f64>")
_BYTES_PER_GROUP = 16384
"""Groups of about equal size fill one arena well."""


def create_temporaries(builder: Builder) -> list[GeneratedValue]:
    """Return elements of the temporaries. A function call reads each group, so no rewrite removes them."""
    choices, results = builder.choices, []
    for _ in range(choices.choose_int("group_count", 3, 4)):
        elements = [
            choices.choose("element", _RARE_ELEMENTS if choices.choose_bool("rare_element", 0.06) else _ELEMENTS)
            for _ in range(choices.choose_int("group_size", 2, 3))
        ]
        byte_count = _BYTES_PER_GROUP // len(elements)
        sizes = [
            (byte_count + choices.choose_index("extra_bytes", 64)) // get_byte_width(get_named_type(element)) | 1
            for element in elements
        ]
        types = [ConcreteType(element, True, (size,), (False,)) for element, size in zip(elements, sizes, strict=True)]
        tensors = [
            builder.emit(f"tensor.splat {builder.add_argument(type_.scalar)} : {type_}", type_) for type_ in types
        ]
        scalars = [type_.scalar for type_ in types for _ in range(2)]
        call = f"func.call {_define_reader(builder, types)}({format_list(tensors)})"
        results += builder.emit_multi_result(f"{call} : ({format_types(tensors)}) -> ({format_list(scalars)})", scalars)
        for tensor in tensors:
            builder.hide_value(tensor)
    return results


def _define_reader(builder: Builder, types: list[ConcreteType]) -> str:
    """Define a function that returns the first and the last element of each argument, and return its name."""
    name, parameters = (
        f"@read{next(builder.numbers)}",
        [GeneratedValue(builder.create_name(), type_) for type_ in types],
    )
    with builder.enter_region() as body:
        ends = [
            builder.emit(f"tensor.extract {tensor}[{builder.emit_constant(index)}] : {tensor.type}", tensor.type.scalar)
            for tensor in parameters
            for index in (0, tensor.type.count - 1)
        ]
    header = f"func.func private {name}({format_arguments(parameters)}) -> ({format_types(ends)})"
    builder.callees.append(f"{header} {{\n{body}\nreturn {format_typed_values(ends)}\n}}")
    return name
