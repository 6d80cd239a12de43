"""Updates skeleton ops whose results have become fewer or more static, and the insertions of such an scf.forall."""

from eqsat.dialects.enodes import split_static_entries
from eqsat.dialects.tensor_slices import SLICE_ATTRIBUTES, get_slice_parameters, is_valid_static_offset
from eqsat.ir import attributes
from eqsat.ir.operation import Op, Value, create_op
from eqsat.ir.types import DYNAMIC, INDEX, Type, get_shape


def cast_to_type(value: Value, target_type: Type) -> list[Op]:
    """Return the cast of `value` to `target_type`, or no op if it has that type."""
    location = value.op.location if value.op else value.location
    return [] if value.type is target_type else [create_op("tensor.cast", [value], [target_type], location=location)]


def update_output_segments(loop: Op) -> None:
    *bounds, _ = loop.get("operandSegmentSizes")
    loop.attributes = {**loop.attributes, **attributes.create_segment_sizes(*bounds, len(loop.results))}


def update_size_segments(dispatch: Op) -> None:
    _, workload = dispatch.get("operandSegmentSizes")
    dispatch.attributes = {
        **dispatch.attributes,
        **attributes.create_segment_sizes(len(dispatch.operands) - workload, workload),
    }


def retype_insertion(insertion: Op, source: Value, destination: Value, ops: list[Op]) -> None:
    """Give `insertion` a `source` and a `destination` of more static types. New constants are appended to `ops`."""
    window = get_slice_parameters(insertion)
    offsets, sizes, strides = (list(entries) for entries in window[:3])
    for dim, length in zip(window.retained_dims, get_shape(source.type), strict=True):
        if length != DYNAMIC:
            sizes[dim] = length
    for dim, extent in enumerate(get_shape(destination.type)):
        offset, size, stride = (_get_static_entry(entries[dim]) for entries in (offsets, sizes, strides))
        # In dead code a slice may be out of bounds, which is legal only if it is not static.
        if offset is not None and not is_valid_static_offset(offset, size, stride, extent):
            value = {"value": attributes.create_integer(offset, INDEX)}
            ops.append(create_op("arith.constant", [], [INDEX], value, location=insertion.location))
            offsets[dim] = ops[-1].result
    lists = (offsets, sizes, strides)
    groups = [[entry for entry in entries if isinstance(entry, Value)] for entries in lists]
    statics = (split_static_entries(range(len(entries)), list(map(_get_static_entry, entries)))[0] for entries in lists)
    insertion.operands = [source, destination, *groups[0], *groups[1], *groups[2]]
    insertion.attributes = {
        **insertion.attributes,
        **dict(zip(SLICE_ATTRIBUTES, statics, strict=True)),
        **attributes.create_segment_sizes(1, 1, *map(len, groups)),
    }


def _get_static_entry(entry: object) -> int | None:
    return entry if isinstance(entry, int) else None
