"""Normalizations of op order and control flow that precede bufferization. None changes what a program computes."""

from eqsat.ir.operation import Op, Region, get_blocks, walk
from eqsat.ir.types import TensorType, is_tensor
from eqsat.transforms.bufferize.control_flow import list_conditional_jumps, pass_as_block_arguments, split_edges
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error
from eqsat.transforms.bufferize.generators import convert_effectful_generators
from eqsat.transforms.bufferize.op_order import canonicalize_op_order

DEVICE_OPS = frozenset({"flow.tensor.transfer", "flow.tensor.barrier"})


def prepare_program(program: Op, *, keep_device_ops: bool) -> None:
    """A memref has no device, so each of `DEVICE_OPS` becomes a view unless `keep_device_ops` is true."""
    for op in list(walk(program)):
        for value in (*op.results, *(argument for block in get_blocks(op) for argument in block.arguments)):
            if isinstance(value.type, TensorType) and value.type.encoding.startswith("#sparse_tensor"):
                raise create_bufferization_error(op, f"cannot bufferize the sparse tensor {value.type}")
        for block in get_blocks(op):
            convert_effectful_generators(block)
            if op.maps is None and any(is_tensor(result.type) for nested in block.ops for result in nested.results):
                canonicalize_op_order(block)
        if op.name in DEVICE_OPS and not keep_device_ops:
            op.name, op.attributes, op.original = "flow.tensor.tie_shape", {}, None
        for region in op.regions:
            if len(region) > 1:
                _pass_tensors_as_arguments(region)


def _pass_tensors_as_arguments(region: Region) -> None:
    """Make each block own its tensors. All successors of a jump receive the same ones, and free or copy them."""
    pass_as_block_arguments(region, lambda value: is_tensor(value.type))
    for jump in list_conditional_jumps(region).values():
        if tensors := list(dict.fromkeys(value for value in jump.operands if is_tensor(value.type))):
            region += split_edges(jump, tensors)
